// Profiles that come by address: from a link, and from `opscope view`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, rmSync } from "node:fs";
import { scratch, zip } from "../support/scratch.js";
import { NESTED, gpuTrace, slice, trace } from "../support/traces.js";
import { COMMAND, eventually, file, viewerTests } from "../support/viewer.js";

const test = viewerTests();
const EVENTS = `${JSON.stringify(slice("x", 1, 1))},`.repeat(20_000);
const runs = (viewer) => viewer.field("run").locator("option").allInnerTexts();

test("a server's refusal, or a broken connection, is named as that", async (viewer) => {
  for (const status of [403, 404, 500]) {
    viewer.site.overrides.set("t.json", (_, response) => response.writeHead(status).end());
    await viewer.goto("?url=t.json");
    await eventually(() => viewer.text("[role=alert]"), new RegExp(`^t\\.json could not be fetched: the server answered ${status} [\\w ]+\\.\\s+×$`));
  }
  viewer.site.overrides.set("t.json", (_, response) => response.writeHead(200, { "content-length": 1e9 }).write(`[${EVENTS}`, () => response.destroy()));
  await viewer.goto("?url=t.json");
  await eventually(() => viewer.text("[role=alert]"), /t\.json could not be fetched: the connection broke off/);
});

test("a profile is read while it arrives", async (viewer) => {
  let finish;
  viewer.site.overrides.set("slow.json", (_, response) => {
    const dribble = setInterval(() => response.write(EVENTS), 100);
    response.on("close", () => clearInterval(dribble)).writeHead(200).write("[");
    finish = () => (clearInterval(dribble), response.end("]"));
  });
  await viewer.goto("?url=slow.json");
  await eventually(() => viewer.text(".loading"), /Reading slow\.json: [\d.]+ MB/);
  await viewer.loading(finish);
  assert.equal((await viewer.eventCount()) % 20_000, 0);
});

test("a zip opens from a server that sends ranges, and from one that does not", async (viewer) => {
  const [archive, ranges] = [zip([gpuTrace(0), gpuTrace(1)]), []];
  viewer.site.overrides.set("whole.zip", archive).set("ranged.zip", (request, response) => {
    const start = Number(request.headers.range?.match(/\d+/)[0] ?? 0);
    ranges.push(start);
    response.writeHead(request.headers.range ? 206 : 200, { "content-length": archive.length - start }).end(archive.subarray(start));
  });
  for (const name of ["whole.zip", "ranged.zip"]) {
    await viewer.goto(`?url=${name}`);
    assert.equal(await viewer.eventCount(), 32);
  }
  assert.ok(ranges.some((start) => start > 0));
  assert.ok((await viewer.exported("Save report")).length > 1e6);
});

test("a picked file that has since changed says so", async (viewer, t) => {
  const path = scratch(t)("t.json", NESTED.buffer);
  await viewer.open(path);
  await viewer.open(gpuTrace());
  appendFileSync(path, " ");
  await viewer.page.goBack();
  await eventually(() => viewer.text("[role=alert]"), /t\.json: .*the file changed after it was chosen/);
});

test("a picked folder has its ranks together, its cycles apart, and no word of hidden files", async (viewer, t) => {
  const path = scratch(t);
  for (const rank of [0, 1]) path(`logs/rank${rank}/t.json`, gpuTrace(rank).buffer);
  for (const name of [".DS_Store", "rank0/._t.json", ".ipynb_checkpoints/t.json"]) path(`logs/${name}`, NESTED.buffer);
  await viewer.loading(() => viewer.page.getByLabel("Folder").setInputFiles(path("logs")));
  assert.deepEqual([await viewer.eventCount(), await viewer.text(".warning"), await runs(viewer)], [32, "", []]);

  const cycle = (number) => trace([slice(`cycle${number}`, number * 1e6, 5)], `w.${number}.pt.trace.json`);
  await viewer.open(cycle(1), cycle(2));
  assert.deepEqual([await viewer.names(), await runs(viewer)], [["cycle2"], ["w.1.pt.trace.json", "w.2.pt.trace.json", "All together"]]);
  await viewer.loading(() => viewer.field("run").selectOption({ index: 0 }));
  assert.deepEqual(await viewer.names(), ["cycle1"]);
  await viewer.loading(() => viewer.page.goBack());
  assert.deepEqual([await viewer.names(), await viewer.state("run")], [["cycle2"], "w.2.pt.trace.json"]);
});

test("a cut file has a banner, with a way back to the profile before", async (viewer) => {
  await viewer.open(NESTED);
  await viewer.row("backward").click();
  await viewer.open(file("cut.json", gpuTrace().buffer.subarray(0, -300)));
  assert.match(await viewer.text(".banner"), /cut\.json: The file is cut off.*Totals cover only what was read/);
  await viewer.loading(() => viewer.click("Back to trace.json"));
  assert.deepEqual([await viewer.eventCount(), await viewer.state("row"), await viewer.text(".banner")], [8, "backward", ""]);
});

test("opscope view sends one run, follows the folder, and keeps the profile over a reload", async (viewer, t) => {
  const [path, fetched] = [scratch(t), new Set()];
  const save = (run) => path(`logs/plugins/profile/run${run}/h.json`, trace([slice(`op${run}`, 0, 1)]).buffer);
  [1, 2, 3].forEach(save);
  const view = spawn(COMMAND, ["view", path("t.json", NESTED.buffer), path("logs")]);
  t.after(() => view.kill());
  viewer.page.context().on("request", (request) => fetched.add(request.url().match(/\/api\/profiles\/.*(run\d)/)?.[1]));
  await viewer.page.goto(String(await once(view.stdout, "data")).match(/http:\S+/)[0]);
  await viewer.loading(() => viewer.click(path("logs")));
  assert.deepEqual([await viewer.names(), [...fetched].filter(Boolean)], [["op3"], ["run3"]]);

  save(4);
  rmSync(path("logs/plugins/profile/run1"), { recursive: true });
  await eventually(() => runs(viewer), ["run2", "run3", "run4", "All together"]);
  await viewer.loading(() => viewer.field("run").selectOption({ label: "run2" }));
  await viewer.page.reload();
  await eventually(() => viewer.names(), ["op2"]);
});
