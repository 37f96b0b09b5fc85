import assert from "node:assert/strict";
import { PS_PER_US, gpuTrace, slice, trace } from "../support/traces.js";
import { eventually, fixture, sample, viewerTests } from "../support/viewer.js";

const test = viewerTests();
const section = (viewer, id) => viewer.text(`[data-section=${id}]`);

async function ask(viewer, tab, ...files) {
  await viewer.open(...files);
  await viewer.tab(tab);
  await viewer.page.locator(".answer section").first().waitFor();
}

test("Compare shows before, after and change under the same filters, and as a flame graph", async (viewer) => {
  await viewer.open(gpuTrace(0, 1.5));
  await viewer.tab("Compare");
  await viewer.loading(() => viewer.page.getByLabel("Open a baseline").setInputFiles(gpuTrace()));
  await eventually(() => viewer.names(), ["Linear_0", "Linear_0/aten::addmm", "aten::relu"]);
  const values = await Promise.all(["before", "after", "ratio"].map(async (id) => (await viewer.column(id)).Linear_0));
  assert.deepEqual(values, [800 * PS_PER_US, 1200 * PS_PER_US, 0.5]);
  await viewer.filter("hide_name_regexes", "aten::relu");
  assert.deepEqual(await viewer.names(), ["Linear_0", "Linear_0/aten::addmm"]);
  assert.match(String((await viewer.saving(() => viewer.click("Save CSV"))).bytes), /Linear_0,1,800000000,1200000000/);
  await viewer.click("Flame graph");
  await eventually(() => viewer.page.getByTestId("flame").getAttribute("data-boxes"), "3");
  const [red, , blue] = await viewer.page.locator(".flame canvas").evaluate((canvas) => [...canvas.getContext("2d").getImageData(900, 24, 1, 1).data]);
  assert.ok(red > blue + 20);
});

test("Advice leads to its ops", async (viewer) => {
  await ask(viewer, "Advice", fixture("tfprof/tiny.tfprof"));
  await viewer.page.getByRole("button", { name: /top 1 operation type: MatMul/ }).click();
  await eventually(() => viewer.text("[role=row][aria-selected=true] .name"), "MatMul");
});
