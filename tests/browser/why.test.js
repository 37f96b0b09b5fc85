import assert from "node:assert/strict";
import { gpuTrace, slice, trace } from "../support/traces.js";
import { eventually, fixture, viewerTests } from "../support/viewer.js";

const test = viewerTests();
const section = (viewer, id) => viewer.text(`[data-section=${id}]`);

test("Overview leads with the cause, and a click selects its slice", async (viewer) => {
  await viewer.open(fixture("planted/cpu-input.json.gz"));
  await viewer.tab("Overview");
  await viewer.page.locator("[data-section=findings]").getByRole("button", { name: /input.*num_workers/ }).click();
  await eventually(() => viewer.text(".details h2"), /DataLoader/);
  assert.equal(await viewer.state("tab"), "timeline");
});

test("a row's menu asks what a faster op would gain", async (viewer) => {
  await viewer.open(fixture("h100-compiled.pt.trace.json.gz"));
  await viewer.page.locator("[aria-level='2']").first().click({ button: "right" });
  await viewer.choose("What if it were faster");
  await eventually(() => section(viewer, "summary"), /Predicted step time/);
  await viewer.field("faster").fill("matmul=1000");
  await viewer.keys("Enter");
  await eventually(() => section(viewer, "summary"), /Step time\s+60\.5 ms[^]*Predicted step time\s+2\d\.\d ms/);
  assert.equal(await viewer.state("faster"), "matmul=1000");
});

test("C brings out the critical path, and N walks it", async (viewer) => {
  await viewer.open(gpuTrace());
  await viewer.tab("Timeline");
  await viewer.page.getByTestId("timeline").waitFor();
  await viewer.keys("c");
  await eventually(() => viewer.state("critical_path"), "1");
  await viewer.keys("n");
  await eventually(async () => (await viewer.state("slice")) !== null, true);
});

test("Collectives names the late rank, and its heat map leads to a collective", async (viewer) => {
  await viewer.open(...[0, 1].map((rank) => fixture(`planted/cpu-straggler/rank${rank}.json.gz`)));
  await viewer.tab("Collectives");
  await eventually(() => section(viewer, "findings"), /wait for rank 1[^]*waiting for input/);
  await viewer.page.locator("[data-section=lateness] g.linked").first().click();
  await eventually(() => viewer.text(".details h2"), /all_reduce/);
});

test("repeated layers are one row until they are opened", async (viewer) => {
  const layer = (n) => [slice(`nn.Module: Block_${n}`, n * 100, 90, { cat: "python_function" }), slice("aten::mm", n * 100, 50, { cat: "cpu_op" })];
  await viewer.open(trace([0, 1, 2, 3, 4, 5, 6, 7].flatMap(layer)));
  await eventually(async () => (await viewer.names())[0], "Block ×8");
  await viewer.click("Fold layers");
  await eventually(async () => (await viewer.names()).filter((name) => !name.includes("/")).length, 8);
  assert.equal(await viewer.state("layers"), "each");
});

test("a pattern moves kernels to a family", async (viewer) => {
  await viewer.open(gpuTrace());
  await viewer.tab("Kernels");
  await viewer.page.getByRole("button", { name: "More filters" }).click();
  await viewer.field("family").fill("communication=relu");
  await viewer.keys("Enter");
  await eventually(() => section(viewer, "families"), /communication\s+200 µs/);
});

test("the timeline opens on the accelerator, by its name", async (viewer) => {
  await viewer.open(fixture("h100-compiled.pt.trace.json.gz"));
  await viewer.tab("Timeline");
  await eventually(() => viewer.page.locator(".label.process").first().innerText(), /H100/);
});

test("Compare leads with the step time, and takes another run as its baseline", async (viewer) => {
  await viewer.open(fixture("planted/alignment-fixed.pt.trace.json.gz"), fixture("planted/alignment.pt.trace.json.gz"));
  await viewer.tab("Compare");
  await viewer.loading(() => viewer.field("baseline").selectOption("0"));
  await eventually(() => section(viewer, "step"), /step time: (50\.3 ms to 24\.7|24\.7 ms to 50\.3) ms.*beyond the noise/i);
});
