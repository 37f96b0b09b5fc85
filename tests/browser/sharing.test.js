import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http2";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { scratch } from "../support/scratch.js";
import { ROOT, serve } from "../support/site.js";
import { NESTED, slice, trace } from "../support/traces.js";
import { COMMAND, eventually, file, fixture, viewerTests } from "../support/viewer.js";

const test = viewerTests();
const MARKUP = "=<img src=x onerror=alert(1)></script>";

test("the filtered view downloads in each form", async (viewer) => {
  await viewer.open(trace([slice("kept", 0, 70), slice(MARKUP, 100, 50), slice("small", 200, 1)]));
  await viewer.filter("min_micros", "10");
  const { children } = JSON.parse(await viewer.exported( "View as JSON"));
  assert.deepEqual(children.map((node) => [node.name, node.total_exec_micros]), [["kept", 70], [MARKUP, 50]]);
  assert.match(String(await viewer.exported( "View as tfprof text")), /\n {2}kept \(70us\/70us/);
  assert.ok(String(await viewer.exported( "View as CSV")).includes(`'${MARKUP}`));
  const { traceEvents } = JSON.parse(await viewer.exported( "View as Chrome trace"));
  assert.equal(traceEvents.find((event) => event.name === "kept").dur, 70);
  const pprof = gunzipSync(await viewer.exported( "View as pprof"));
  assert.deepEqual([pprof.includes("kept"), pprof.includes("small")], [true, false]);
});

test("the state copies as a link, a command line and Python", async (viewer) => {
  await viewer.open(NESTED);
  await viewer.filter("min_micros", "10");
  const forms = [["link", /#v=1&file=trace\.json&min_micros=10$/], ["as command line", /^opscope scope trace\.json .*min_micros.10/], ["as Python", /ProfileOptionBuilder[^]*10/]];
  for (const [form, text] of forms) {
    await viewer.click("Export");
    await viewer.choose(`Copy ${form}`);
    await eventually(() => viewer.page.evaluate(() => navigator.clipboard.readText()), text);
  }
});

test("a saved report opens offline from a file, with its view, and names stay text", async (viewer, t) => {
  const { buffer } = trace([slice(MARKUP, 0, 70), slice("small", 200, 1, { args: { padding: "x".repeat(3e6) } })]);
  await viewer.open(file("<b>.json.gz", gzipSync(buffer, { level: 0 })));
  await viewer.filter("min_micros", "10");
  const path = scratch(t)("report.html");
  writeFileSync(path, await viewer.exported( "Save report"));
  await viewer.page.context().setOffline(true);
  await viewer.page.goto(pathToFileURL(path).href);
  await eventually(() => viewer.names(), [MARKUP]);
  assert.equal(await viewer.page.locator("img").count(), 0);
  await viewer.click("Reset");
  await eventually(() => viewer.names(), [MARKUP, "small"]);
  assert.ok((await viewer.exported( "Save report")).length > 1e6);
});

test("the command's report opens from a file too", async (viewer, t) => {
  const path = scratch(t)("report.html");
  execFileSync(COMMAND, ["report", fixture("tf2.3-cnn.response.pb"), "-o", path, "--state", "v=1&tab=timeline"], { stdio: "pipe" });
  await viewer.page.goto(pathToFileURL(path).href);
  await eventually(() => viewer.shownSlices(), 2729);
});

test("after one visit the site picks up a new release, and works offline", async (viewer, t) => {
  const [site, { page }] = [await serve(), viewer];
  t.after(site.close);
  await page.goto(site.url);
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  site.overrides.set("style.css", `${readFileSync(join(ROOT, "dist/style.css"))} body { --release: two; }`);
  const release = () => page.evaluate(() => getComputedStyle(document.body).getPropertyValue("--release"));
  await page.reload();
  assert.equal(await release(), "two");
  site.close();
  await page.reload();
  await viewer.open(NESTED);
  assert.deepEqual([await release(), await viewer.eventCount()], ["two", 8]);
}, { serviceWorkers: "allow" });

/** A ProfilerService that replays a real response, and answers Monitor with a line of text. */
async function profilerServer(t) {
  const server = createServer().on("stream", (stream, headers) => {
    const isProfile = headers[":path"].endsWith("/Profile");
    const message = isProfile ? readFileSync(fixture("tf2.22-cnn.response.pb")) : Buffer.from("\n\x09idle: 12%");
    const frame = Buffer.alloc(5);
    frame.writeUInt32BE(message.length, 1);
    stream.on("error", () => {}).on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" }));
    stream.resume().respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.end(Buffer.concat([frame, message]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `127.0.0.1:${server.address().port}`;
}

test("opscope view opens what was named, and captures and monitors for the page", async (viewer, t) => {
  const view = spawn(COMMAND, ["view", fixture("tf1.15-cnn.response.pb"), "--port", "0"]);
  t.after(() => view.kill());
  const address = await profilerServer(t);
  await viewer.page.goto(String(await once(view.stdout, "data")).match(/http:\S+/)[0]);
  assert.equal(await viewer.eventCount(), 1862);

  await viewer.click("Capture");
  await viewer.field("address").fill("no port");
  await viewer.click("Start");
  await eventually(() => viewer.text("dialog [role=alert]"), /HOST:PORT/i);
  await viewer.field("address").fill(address);
  await viewer.loading(() => viewer.click("Start"));
  assert.equal(await viewer.eventCount(), 13135);
  const saved = await viewer.saving(() => viewer.click("Save capture"));
  assert.ok(saved.bytes.equals(readFileSync(fixture("tf2.22-cnn.response.pb"))));

  await viewer.click("Monitor");
  await viewer.field("duration_ms").fill("100");
  await viewer.click("Start");
  await eventually(() => viewer.text("dialog pre"), /idle: 12%[^]*idle: 12%/);
  await viewer.click("Stop");
});
