import assert from "node:assert/strict";
import { gpuTrace } from "../support/traces.js";
import { eventually, fixture, viewerTests } from "../support/viewer.js";

const test = viewerTests();
const result = (viewer) => viewer.text("[data-section=result]");

async function run(viewer, sql) {
  await viewer.tab("Query");
  await viewer.field("sql").fill(sql);
  await viewer.keys("Control+Enter");
}

test("a row leads to its slice, and a result is highlighted on the timeline", async (viewer) => {
  await viewer.open(gpuTrace());
  await run(viewer, "SELECT id, name, duration_ps FROM kernels WHERE name = 'gemm'");
  await eventually(() => result(viewer), /2 rows[^]*gemm\s+400 µs/);
  await viewer.page.locator("tr.linked").first().click();
  await eventually(() => viewer.text(".details h2"), /gemm/);
  await viewer.tab("Query");
  await viewer.click("Highlight on the timeline");
  await viewer.click("Next match");
  await eventually(() => viewer.text("[data-testid=matches]"), /of 2$/);
});

test("an example runs, the schema is listed, and an error points at its place", async (viewer) => {
  await viewer.open(gpuTrace());
  await viewer.tab("Query");
  await viewer.click("What does each step spend on each family?");
  await eventually(() => result(viewer), /matmul\s+400 µs/);
  assert.match(await viewer.text("summary"), /slices[^]*counters/);
  await run(viewer, "SELECT nmae FROM slices");
  await eventually(() => viewer.text("pre[role=alert]"), /no such column: nmae, at line 1, column 8/);
  await run(viewer, "ATTACH 'a' AS b");
  await eventually(() => viewer.text("pre[role=alert]"), /can only read/);
});

test("a long result is listed in part and saved in full", async (viewer) => {
  await viewer.open(gpuTrace());
  await run(viewer, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500) SELECT i FROM n");
  await eventually(() => result(viewer), /The first 2,000 rows/);
  const { bytes } = await viewer.saving(() => viewer.click("Save CSV"));
  assert.equal(String(bytes).trim().split("\n").length, 2501);
});

test("a link's query waits for a click, and an endless one can be cancelled", async (viewer) => {
  const sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n";
  await viewer.goto(`#${new URLSearchParams({ v: 1, tab: "query", sql })}`);
  await viewer.open(gpuTrace());
  assert.match(await viewer.text(".query"), /has not run/);
  await viewer.click("Run");
  await viewer.loading(() => viewer.click("Cancel"));
  assert.equal(await viewer.field("sql").inputValue(), sql);
  await run(viewer, "SELECT count(*) AS kernels FROM kernels");
  await eventually(() => result(viewer), /kernels\s+4/);
});

for (const name of ["nsight-old.sqlite", "perfetto-deflated.pftrace", "run.tar.zst"]) {
  test(`${name} opens in the page`, async (viewer) => {
    await viewer.open(fixture(`tools/${name}`));
    await viewer.tab("Kernels");
    await eventually(() => viewer.text("[data-section=names]"), /gemm\s+matmul\s+80\.0 µs/);
  });
}
