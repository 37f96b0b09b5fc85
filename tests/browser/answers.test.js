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

test("Overview splits each step, and its chart has values and leads to the timeline", async (viewer) => {
  await ask(viewer, "Overview", gpuTrace());
  assert.match(await section(viewer, "summary"), /Step time\s+1\.00 ms[^]*Compute\s+50\.0%[^]*Idle\s+15\.0%\s+Unrecorded\s+35\.0%/);
  assert.match(await viewer.page.locator(".tiles > div", { hasText: "Idle" }).getAttribute("title"), /\w+ \w+/);
  const [chart, position] = [viewer.page.locator("figure canvas").first(), { x: 290, y: 200 }];
  await chart.hover({ position });
  await eventually(() => viewer.text("[role=tooltip]"), /^500 µs .*1 · Compute$/);
  await chart.click({ position });
  await eventually(() => viewer.state("at"), /^749999999_2250000001$/);
  assert.equal(await viewer.state("tab"), "timeline");
});

test("Ops leads from an HLO op to its text and source, and obeys the filters", async (viewer) => {
  await ask(viewer, "Ops", fixture("jax-transformer.xplane.pb"));
  await viewer.filter("show_name_regexes", ".*ynn_fusion\\.27");
  const rows = viewer.page.locator("[data-section=hlo_ops] tbody tr");
  assert.equal(await rows.count(), 1);
  assert.match(await rows.innerText(), /2\.86 ms/);
  await rows.click();
  await eventually(() => viewer.text(".details"), /Source\s+\S+\.py:\d+[^]*%ynn_fusion\.27 = f32\[8,32,256\]/);
});

test("Kernels ties each kernel to its op, sorts, saves CSV, and leads to a slice", async (viewer) => {
  await ask(viewer, "Kernels", gpuTrace());
  const table = viewer.page.locator("[data-section=kernels]");
  assert.match(await table.innerText(), /gemm\s+Linear_0\/aten::addmm\s+800 µs[^]*8,1,1\s+128,1,1/);
  await table.getByRole("button", { name: "Launch delay" }).click();
  const csv = await viewer.saving(() => table.getByRole("button", { name: "Save CSV" }).click());
  assert.match(String(csv.bytes).split("\n")[1], /^relu_kernel,aten::relu,200000000,/);
  await table.getByRole("button", { name: "gemm" }).click();
  await eventually(() => viewer.text(".details h2"), "gemm");
  assert.equal(await viewer.state("tab"), "timeline");
});

test("Roofline takes the user's peaks, and labels its estimates", async (viewer) => {
  await ask(viewer, "Roofline", gpuTrace());
  for (const [field, value] of [["peak_flops", "1"], ["peak_bandwidth", "100"]]) {
    await viewer.field(field).pressSequentially(value);
    await viewer.keys("Enter");
  }
  // Twice 2 × 512 × 256 × 1024 FLOPs take 537 µs at the peak, and took 800.
  await eventually(() => section(viewer, "roofline"), /800 µs\s+263 µs\s+67\.1%\s+compute[^]*estimated/);
});

test("Memory shows the peak and what was alive, or says what to switch on", async (viewer) => {
  const change = (ts, Addr, Bytes, total) => ({
    ...slice("[memory]", ts, 0, { ph: "i" }),
    args: { Addr, Bytes, "Total Allocated": total, "Device Type": 1, "Device Id": 0 },
  });
  const ops = ["aten::a", "aten::b"].map((name, n) => slice(name, n * 100, 50, { cat: "cpu_op" }));
  await ask(viewer, "Memory", trace([...ops, change(10, 1, 3000, 3000), change(110, 2, 1000, 4000), change(200, 1, -3000, 1000)]));
  assert.match(await section(viewer, "allocators"), /4\.00 kB\s+110 µs/);
  assert.match(await section(viewer, "alive"), /aten::a\s+3\.00 kB\s+75\.0%[^]*aten::b\s+1\.00 kB/);
  await viewer.open(gpuTrace());
  await eventually(() => viewer.text(".missing"), /profile_memory=True/);
});

test("Reports shows the producer's own tables and charts", async (viewer) => {
  await ask(viewer, "Reports", sample("tf2.3-cnn.response.pb"));
  assert.match(await section(viewer, "tf_stats"), /convnet\/conv1\/Relu/);
  assert.equal(await viewer.page.locator("[data-section=input_chart] canvas").count(), 1);
});

test("Hosts puts the ranks on one timeline, and names the one that the others wait for", async (viewer) => {
  const rank = (rank, computing) => {
    const kernel = (name, ts, dur) => slice(name, ts, dur, { cat: "kernel", pid: 0 });
    const events = [slice("ProfilerStep#1", 0, 1000), kernel("gemm", 0, computing), kernel("ncclKernel_AllReduce", computing, 1000 - computing)];
    return trace(events, `${rank}.json`, { distributedInfo: { rank } });
  };
  await ask(viewer, "Hosts", rank(0, 400), rank(1, 900), rank(2, 400));
  assert.match(await section(viewer, "findings"), /rank 1/);
  await viewer.tab("Timeline");
  await eventually(() => viewer.text(".label.process"), /^rank 0[^]*rank 1[^]*rank 2/);
});

test("Hosts draws each step's lag, and a cell leads to its step", async (viewer) => {
  await ask(viewer, "Hosts", gpuTrace(0), gpuTrace(1, 1.5));
  const cells = viewer.page.locator("[data-section=lag] g.linked");
  assert.equal(await cells.count(), 4);
  assert.match(await cells.last().locator("title").textContent(), /^rank 1, step 1: /);
  await cells.last().click();
  await eventually(() => viewer.state("tab"), "timeline");
});

test("a tab that the file cannot fill is not shown", async (viewer) => {
  await viewer.open(gpuTrace());
  const tabs = await viewer.page.getByRole("tab").allInnerTexts();
  assert.deepEqual(["Kernels", "Memory", "Reports", "Hosts"].filter((tab) => tabs.includes(tab)), ["Kernels"]);
});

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

test("a row closed in Compare stays closed when a filter changes", async (viewer) => {
  await viewer.open(gpuTrace(0, 1.5));
  await viewer.tab("Compare");
  await viewer.loading(() => viewer.page.getByLabel("Open a baseline").setInputFiles(gpuTrace()));
  await viewer.row("Linear_0").locator(".twisty").click();
  await eventually(() => viewer.names(), ["Linear_0", "aten::relu"]);
  await viewer.filter("hide_name_regexes", "aten::relu");
  assert.deepEqual(await viewer.names(), ["Linear_0"]);
});

test("Advice leads to its ops", async (viewer) => {
  await ask(viewer, "Advice", fixture("tfprof/tiny.tfprof"));
  await viewer.page.getByRole("button", { name: /top 1 operation type: MatMul/ }).click();
  await eventually(() => viewer.text("[role=row][aria-selected=true] .name"), "MatMul");
});

test("a peak's box follows Back, refuses what is no rate, and does not outlast its profile", async (viewer) => {
  await viewer.goto("#v=1&tab=roofline");
  await viewer.open(gpuTrace());
  await viewer.field("peak_flops").fill("7");
  await eventually(() => viewer.text("[data-section=summary]"), /7\.00 TFLOP/);
  await viewer.page.goBack();
  await eventually(() => viewer.field("peak_flops").inputValue(), "");
  await viewer.field("peak_flops").fill("-5");
  assert.match(await viewer.text("[role=alert]"), /above 0/);
  await viewer.field("peak_flops").fill("7");
  await viewer.open(gpuTrace(1));
  assert.deepEqual([await viewer.field("peak_flops").inputValue(), await viewer.state("peak_flops")], ["", null]);
});
