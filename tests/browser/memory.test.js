import assert from "node:assert/strict";
import { eventually, fixture, sample, viewerTests } from "../support/viewer.js";

const test = viewerTests();
const section = (viewer, id) => viewer.text(`[data-section=${id}]`);
const inside = (viewer, id) => viewer.page.locator(`[data-section=${id}]`);
const snapshot = (name) => fixture(`snapshots/${name}.pickle`);

test("a snapshot opens on Memory, with its failure, its cause and the segments", async (viewer) => {
  await viewer.open(snapshot("fragmented"));
  assert.match(await section(viewer, "findings"), /train\.py:30:grow asked for 50\.0 kB.*fragmentation/);
  assert.equal(await inside(viewer, "segments").locator("rect").count(), 4);
  assert.deepEqual(await viewer.page.getByRole("tab").allInnerTexts(), ["Memory", "Query", "Compare", "Contents"]);
  await inside(viewer, "failures").locator("tr.linked").click();
  await eventually(() => viewer.state("moment"), "5");
});

test("a click chooses a moment, a drag zooms, and the flame graph opens a frame", async (viewer) => {
  await viewer.open(snapshot("leak-4"));
  const plot = viewer.page.locator(".ruled");
  await plot.scrollIntoViewIfNeeded();
  const { x, y, width } = await plot.boundingBox();
  await viewer.page.mouse.click(x + width * 0.2, y + 60);
  await eventually(() => section(viewer, "uses"), /at moment 3 [^]*activations\s+30\.0 kB/);
  await inside(viewer, "flame").locator("g.linked", { hasText: "train.py:9:main" }).click();
  await eventually(() => viewer.state("within"), "train.py:9:main");
  await plot.dragTo(plot, { sourcePosition: { x: width * 0.3, y: 60 }, targetPosition: { x: width * 0.6, y: 60 } });
  await eventually(() => viewer.state("events"), "6..13");
  await viewer.click("Clear Events");
  await eventually(() => viewer.state("events"), null);
});

test("the filters narrow the tree of live memory", async (viewer) => {
  await viewer.open(snapshot("leak-4"));
  assert.match(await section(viewer, "tree"), /forward/);
  await viewer.filter("hide_name_regexes", ".*forward");
  assert.doesNotMatch(await section(viewer, "tree"), /forward/);
});

test("two snapshots compare by their peaks", async (viewer) => {
  await viewer.open(snapshot("leak-longer"));
  await viewer.tab("Compare");
  await viewer.loading(() => viewer.page.getByLabel("Open a baseline").setInputFiles(snapshot("leak-4")));
  await eventually(() => section(viewer, "peak"), /85\.0 kB to 105 kB[^]*train\.py:log\s+20\.0 kB/i);
});

test("the graph opens a fusion, moves on by a click, zooms, and is in the link", async (viewer) => {
  await viewer.open(fixture("written/program.hlo"));
  const shape = (tip) => inside(viewer, "graph").locator("g.linked", { hasText: tip });
  await shape("Open fusion.1").click();
  await shape(/^narrow /).click();
  await shape(/^product /).waitFor();
  await eventually(async () => [await viewer.state("node"), await viewer.state("opened")], ["narrow", "fusion.1"]);
  const width = async () => (await inside(viewer, "graph").locator("svg").boundingBox()).width;
  const before = await width();
  await viewer.click("Zoom in");
  await eventually(async () => Math.round((100 * (await width())) / before), 125);
  await viewer.field("node").fill("prod");
  await viewer.keys("Enter");
  await eventually(() => viewer.text(".lines .chosen"), /%product = /);
  await viewer.page.locator(".lines .chosen").getByRole("button", { name: "%p1" }).click();
  await eventually(() => viewer.text(".lines .chosen"), /%p1 = .*parameter\(1\)/);
});

test("a buffer, and an operand in the details pane, lead to the graph", async (viewer) => {
  await viewer.open(sample("jax-transformer.response.pb"));
  await viewer.tab("Memory");
  const row = inside(viewer, "buffers").locator("tr.linked").first();
  const name = await row.locator("td").first().getAttribute("title");
  await row.click();
  await eventually(() => viewer.state("node"), name);
  await viewer.tab("Ops");
  await inside(viewer, "hlo_ops").locator("tr.linked").first().click();
  const operand = viewer.page.locator(".details .lines button").nth(1);
  const wanted = await operand.innerText();
  await operand.click();
  await eventually(async () => (await viewer.text(".lines .chosen")).includes(`${wanted} = `), true);
});
