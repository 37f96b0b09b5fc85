import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT } from "../support/site.js";
import { NESTED, gpuTrace, slice, trace } from "../support/traces.js";
import { eventually, file, fixture, viewerTests } from "../support/viewer.js";

const test = viewerTests();
const CORPUS = join(ROOT, "../shared/corpus");

test("each sample opens in one click, and again on reload", async (viewer) => {
  for (const [title, events] of [["JAX transformer", 4841], ["PyTorch CNN", 833], ["TensorFlow CNN", 2729]]) {
    await viewer.goto("");
    await viewer.loading(() => viewer.page.getByRole("button", { name: title }).click());
    assert.equal(await viewer.eventCount(), events);
    assert.ok((await viewer.names()).length > 3);
  }
  await viewer.page.reload();
  assert.equal(await viewer.eventCount(), 2729);
});

test("a response opens by drop, and gzipped under another name by the picker", async (viewer) => {
  await viewer.drop(fixture("tf1.15-cnn.response.pb"));
  assert.equal(await viewer.eventCount(), 1862);
  await viewer.open(file("notes.txt", gzipSync(readFileSync(fixture("tf2.22-cnn.response.pb")))));
  assert.equal(await viewer.eventCount(), 13135);
});

test("a large gzip opens whole, and a cut one gives what it has", async (viewer) => {
  // Stored without compression, it is large enough to be inflated by a second worker.
  const packed = gzipSync(trace(Array.from({ length: 60_000 }, (_, n) => slice("op", n, 1))).buffer, { level: 0 });
  await viewer.open(file("whole.gz", packed));
  assert.equal(await viewer.eventCount(), 60_000);
  await viewer.open(file("cut.gz", packed.subarray(0, -500_000)));
  assert.ok((await viewer.eventCount()) > 50_000);
  await viewer.click("1 notice");
  assert.match(await viewer.text("dialog"), /cut\.gz: The file is cut off/);
});

test("every response and op_profile of the corpus opens by drop and by picker", async (viewer) => {
  const answers = readdirSync(CORPUS, { recursive: true }).filter((name) => name.endsWith(".expected.json"));
  const cases = answers
    .map((name) => [join(CORPUS, name.replace(".expected.json", "")), JSON.parse(readFileSync(join(CORPUS, name)))])
    .filter(([, answer]) => ["profile_response", "op_profile"].includes(answer.format));
  assert.ok(cases.length > 10);
  for (const [path, answer] of cases) {
    for (const open of [viewer.drop, viewer.open]) {
      await open.call(viewer, path);
      assert.equal(await viewer.eventCount(), answer.events ?? 0, path);
      assert.equal((await viewer.names()).length > 0, Boolean(answer.events || answer.roots), path);
    }
  }
}, { skip: !existsSync(CORPUS) });

test("a bad file is named with its cause, and what was open stays open", async (viewer) => {
  await viewer.open(NESTED);
  const bad = [
    [file("empty.pb", ""), /empty\.pb: the file is empty/],
    [file("login.json", "<!DOCTYPE html><html>"), /login\.json: this is a web page/],
    [file("short.pb", readFileSync(fixture("jax-transformer.op_profile.pb")).subarray(0, 40)), /short\.pb: .*cut off/],
    [file("package.json", '{"name": "x"}'), /package\.json: this is not a profile/],
  ];
  for (const [input, message] of bad) {
    await viewer.pick(input);
    await eventually(() => viewer.text("[role=alert]"), message);
  }
  await viewer.filter("show_name_regexes", "backward");
  assert.deepEqual(await viewer.names(), ["backward"]);
  await viewer.click("Dismiss");
  assert.equal(await viewer.text("[role=alert]"), "");
});

test("a cut-off trace gives what it has, with a notice", async (viewer) => {
  await viewer.open(file("cut.json", NESTED.buffer.subarray(0, -20)));
  assert.equal(await viewer.eventCount(), 7);
  await viewer.click("1 notice");
  assert.match(await viewer.text("dialog"), /cut\.json: The file is cut off/);
});

test("an empty trace is explained, with what to try", async (viewer) => {
  await viewer.open(fixture("tf2.22-idle.response.pb"));
  assert.match(await viewer.text("[role=tabpanel]"), /recorded nothing.*capture for longer/);
});

test("a load shows progress and can be cancelled", async (viewer) => {
  await viewer.open(NESTED);
  const events = `${JSON.stringify(slice("x", 1, 1))},`.repeat(20_000);
  // A file of 5 GB whose parts are all the same blob, so that it cannot finish first.
  await viewer.page.evaluate((events) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["[", ...Array(4000).fill(new Blob([events]))], "huge.json"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, events);
  await eventually(() => viewer.text(".loading"), /Reading huge\.json: [\d.]+ MB of/);
  await viewer.click("Cancel");
  await eventually(() => viewer.page.workers().length, 1);
  assert.equal(await viewer.text(".loading, [role=alert]"), "");
  assert.equal(await viewer.eventCount(), 8);
});

test("a link opens a hosted profile, and names one that is missing", async (viewer) => {
  await viewer.goto("?url=samples/torch-cnn.pt.trace.json.gz#v=1&view=op&show_name_regexes=aten::addmm");
  await eventually(() => viewer.names(), ["aten::addmm"]);
  await viewer.goto("?url=gone.pb");
  await eventually(() => viewer.text("[role=alert]"), /gone\.pb could not be fetched: .*404/);
});

test("a log folder opens its last run, and offers the others", async (viewer, t) => {
  const logs = mkdtempSync(join(tmpdir(), "opscope-"));
  t.after(() => rmSync(logs, { recursive: true }));
  for (const [run, inputs] of [["first", [NESTED]], ["second", [gpuTrace(0), gpuTrace(1)]]]) {
    mkdirSync(join(logs, "plugins/profile", run), { recursive: true });
    inputs.forEach((input) => writeFileSync(join(logs, "plugins/profile", run, input.name), input.buffer));
  }
  await viewer.loading(() => viewer.page.getByLabel("Folder").setInputFiles(logs));
  assert.equal(await viewer.eventCount(), 32);
  await viewer.loading(() => viewer.field("run").selectOption({ label: "first" }));
  assert.equal(await viewer.eventCount(), 8);
});

test("when the worker dies the page says so, and opens the profile again", async (viewer) => {
  await viewer.open(NESTED);
  await viewer.filter("min_micros", "400");
  const crash = () => void setTimeout(() => { throw new Error("out of luck"); });
  await viewer.loading(() => viewer.page.workers()[0].evaluate(crash));
  assert.match(await viewer.text("[role=alert]"), /The worker stopped: .*out of luck.*opened again/);
  assert.deepEqual(await viewer.names(), ["forward"]);
}, { mayThrow: true });

test("50,000 nested slices open in every view", async (viewer) => {
  await viewer.open(trace(Array.from({ length: 50_000 }, (_, depth) => slice("f", depth, 100_000 - 2 * depth))));
  await viewer.click("calls");
  await eventually(() => viewer.text("[data-testid=hidden-rows]"), "50,000 rows");
  await viewer.tab("Timeline");
  await eventually(() => viewer.shownSlices(), 50_000);
  await viewer.tab("Flame");
  await eventually(() => viewer.page.getByTestId("flame").getAttribute("data-boxes"), "201");
});

test("an op_profile with too many nodes is refused with the way out, and what was open stays open", async (viewer) => {
  await viewer.open(fixture("written/c.op_profile.json"));
  const rows = await viewer.names();
  // A root of 4 MiB: sixteen children that have a time, and then empty ones.
  const timed = Buffer.from("1a0b120959000000000000f03f".repeat(16), "hex");
  const root = Buffer.concat([timed, Buffer.alloc(2 ** 22 - timed.length, "1a00", "hex")]);
  await viewer.pick(file("vast.pb", Buffer.concat([Buffer.from([0x0a, 0x80, 0x80, 0x80, 0x02]), root])));
  await eventually(() => viewer.text("[role=alert]"), /^vast\.pb: .*2,000,000 nodes.*command line/);
  assert.deepEqual(await viewer.names(), rows);
});

test("Contents lists a response's parts, shows them, and saves them byte for byte", async (viewer) => {
  await viewer.open(fixture("all-fields.response.pb"));
  await viewer.tab("Contents");
  assert.match(await viewer.text("table"), /computation_graph\.pb\s+GraphDef\s+41\.9 kB/);
  const saved = await viewer.saving(() => viewer.page.getByTitle("Save op_profile.pb").click());
  assert.deepEqual(saved, { name: "op_profile.pb", bytes: readFileSync(fixture("jax-transformer.op_profile.pb")) });
  await viewer.click("memory_profile.json.gz");
  await eventually(() => viewer.text("[data-testid=preview] pre"), /\n {2}"numHosts": 1/);
  await viewer.click("tensorflow_stats.pb");
  await eventually(() => viewer.text("[data-testid=preview] table"), /_FusedConv2D/);
});
