// The address, an export and a copied command all say what is on screen.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { scratch } from "../support/scratch.js";
import { NESTED, PS_PER_US, gpuTrace, slice, trace } from "../support/traces.js";
import { COMMAND, eventually, file, fixture, viewerTests } from "../support/viewer.js";

const test = viewerTests();
const screen = async (viewer) => [await viewer.names(), await viewer.text("[role=row][aria-selected=true] .row-label"), await viewer.text(".details")];
const csvColumn = (bytes, column) => String(bytes).trim().split("\n").slice(1).map((line) => line.split(",")[column]);

/** Checks that the link and a report both bring back the rows, the selection and its details. */
async function assertShared(viewer, t) {
  const [seen, link, report] = [await screen(viewer), await viewer.copied("link"), await viewer.exported("Save report")];
  for (const address of [link, pathToFileURL(scratch(t)("report.html", report)).href]) {
    await viewer.page.goto("about:blank");
    await viewer.page.goto(address);
    await eventually(() => screen(viewer), seen);
  }
}

test("Back and Forward bring back the profile that the address names", async (viewer) => {
  await viewer.loading(() => viewer.page.getByRole("button", { name: "PyTorch CNN" }).click());
  await viewer.open(NESTED);
  assert.match(await viewer.copied("link"), /where\/#v=1&file=trace\.json$/);
  await viewer.loading(() => viewer.page.goBack());
  assert.equal(await viewer.eventCount(), 833);
  assert.match(await viewer.copied("link"), /\?url=samples%2Ftorch-cnn[\w.]+$/);
  await viewer.page.goBack();
  assert.equal(await viewer.text(".welcome h1"), "Drop a profile here");
  await viewer.loading(() => viewer.page.evaluate(() => history.go(2)));
  assert.equal(await viewer.eventCount(), 8);
  await viewer.click("opscope");
  await viewer.page.getByRole("button", { name: "JAX transformer" }).waitFor();
});

test("a link to a dropped file tells both sides which file it needs", async (viewer) => {
  await viewer.open(NESTED);
  await viewer.row("backward").click();
  await eventually(() => viewer.state("row"), "backward");
  const link = await viewer.copied("link");
  await eventually(() => viewer.text(".toast"), /send trace\.json with it/);
  await viewer.goto(link.slice(viewer.site.url.length));
  assert.equal(await viewer.text(".welcome h1"), "Drop trace.json here");
  await viewer.open(NESTED);
  await eventually(() => viewer.text(".details h2"), "backward");
});

test("rows that were opened and closed are shared so", async (viewer, t) => {
  viewer.site.overrides.set("t.json", NESTED.buffer);
  await viewer.goto("?url=t.json");
  await viewer.expandAll();
  await viewer.row("forward/attention").locator(".twisty").click();
  await eventually(() => viewer.names(), ["forward", "forward/attention", "forward/mlp", "forward/mlp/dot", "backward", "backward/grad"]);
  await eventually(() => viewer.text(".details h2"), "forward/attention");
  await assertShared(viewer, t);
});

test("a caller in Bottom up is shared, and a row there stands for all its runs", async (viewer, t) => {
  viewer.site.overrides.set("t.json", NESTED.buffer);
  await viewer.goto("?url=t.json#v=1&bottom_up=1");
  await viewer.row("dot").locator(".twisty").click();
  await eventually(() => viewer.text(".details"), /250 µs[^]*Runs\s+2/);
  await viewer.keys("ArrowDown", "ArrowDown");
  await eventually(() => viewer.text(".details"), /100 µs[^]*Reached through[^]*attention/);
  assert.deepEqual(csvColumn(await viewer.exported("View as CSV"), 0).slice(1), await viewer.names());
  await assertShared(viewer, t);
  await viewer.row("dot").click({ button: "right" });
  await viewer.choose("Hide");
  await eventually(async () => (await viewer.names()).includes("dot"), false);
});

test("a link of version 1 to a row in Bottom up still selects it", async (viewer) => {
  await viewer.goto("#v=1&bottom_up=1&row=forward%2Fmlp%2Fdot");
  await viewer.open(NESTED);
  await eventually(() => viewer.text("[role=row][aria-selected=true] .row-label"), "dot");
});

test("a copied command gives the numbers on screen", async (viewer, t) => {
  const path = scratch(t)("rank 0.json", gpuTrace().buffer);
  const run = async (flag) => String(execSync(`${(await viewer.copied("as command line")).replace("opscope", COMMAND)} ${flag}`, { cwd: dirname(path) }));
  await viewer.goto(`#v=1&source=timeline&range=${300 * PS_PER_US}_${900 * PS_PER_US}&tracks=1`);
  await viewer.open(path);
  assert.equal(JSON.parse(await run("--json")).total_accelerator_exec_micros, 250);
  assert.equal((await viewer.column("accelerator_micros"))._TFProfRoot, 250 * PS_PER_US);
  await viewer.tab("Kernels");
  await eventually(() => viewer.text("[data-section=summary]"), /Kernel time\s+250 µs/);
  assert.match(await run(""), /Kernel time +250 µs/);
});

test("a CSV has every row of what is on screen, in its order", async (viewer) => {
  const many = (factor) => trace(Array.from({ length: 2100 }, (_, n) => slice(`op${n}`, n * 1e4, 1 + n * factor)));
  await viewer.goto("#v=1&sort=self_micros");
  await viewer.open(many(2));
  assert.deepEqual(csvColumn(await viewer.exported("View as CSV"), 0).slice(0, 3), ["_TFProfRoot", "op0", "op1"]);
  await viewer.tab("Ops");
  await viewer.page.locator("[data-section=ops] th button").first().click();
  const names = csvColumn(await viewer.exported("View as CSV"), 0);
  assert.deepEqual([names.length, names[2], await viewer.state("table_sort")], [2100, "op2", "ops|op"]);
  await viewer.tab("Compare");
  await viewer.loading(() => viewer.page.getByLabel("Open a baseline").setInputFiles({ ...many(1), name: "old.json" }));
  assert.match(String(await viewer.exported("View as CSV")), /^name,depth,before_ps,after_ps,change\n.*\nop2099,/);
  assert.match(await viewer.copied("as command line"), /^opscope diff old\.json trace\.json/);
});

test("downloads are named for the whole of a file's name", async (viewer) => {
  await viewer.open(fixture("tf2.3-cnn.response.pb"));
  await viewer.click("Export");
  assert.equal((await viewer.saving(() => viewer.choose("View as CSV"))).name, "tf2.3-cnn.csv");
});

test("saved options give the same view, and a partial file changes only its fields", async (viewer) => {
  const importing = (content) => viewer.page.getByLabel("Import options").setInputFiles(file("o.txt", content));
  await viewer.open(file("t.pb", readFileSync(fixture("jax-transformer.op_profile.pb"))));
  await viewer.filter("min_occurrence", "1");
  const seen = [await viewer.text("[role=columnheader]"), viewer.page.url()];
  await viewer.click("Save options");
  const { bytes } = await viewer.saving(() => viewer.choose("As text proto"));
  await viewer.click("Reset");
  await importing(bytes);
  await eventually(async () => [await viewer.text("[role=columnheader]"), viewer.page.url()], seen);
  await importing("max_depth: 2");
  await eventually(async () => [await viewer.state("max_depth"), await viewer.state("min_occurrence")], ["2", "1"]);
  await importing("# nothing");
  await eventually(() => viewer.text("[role=alert]"), /o\.txt: it sets no option/);
});

test("replacing or deleting a preset can be undone", async (viewer) => {
  const stored = () => viewer.page.evaluate(() => localStorage.getItem("opscope.preset.mine"));
  await viewer.open(NESTED);
  for (const least of ["1", "2"]) {
    await viewer.filter("min_occurrence", least);
    await viewer.field("preset").fill("mine");
    await viewer.click("Save preset");
  }
  await viewer.click("Undo");
  assert.equal(await stored(), "v=1&min_occurrence=1");
  await viewer.click("Delete the preset mine");
  await viewer.click("Undo");
  assert.equal(await stored(), "v=1&min_occurrence=1");
});
