// How smooth the page is on large inputs: `npm --prefix tests run bench [-- FILE...]`, after `./run build`.
import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { ROOT, launch, serve } from "../support/site.js";
import { distinctOps, opProfile, training } from "./generate.js";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Each field's values in turn. The last one clears it.
 * @type {[string, string[]][]}
 */
const ONE_AT_A_TIME = [
  ["min_micros", ["5", "20", "60", ""]],
  // With a literal, in either case, with nothing to search for, and matching no whole name.
  ["show_name_regexes", [".*add.*", ".*(norm|gelu)_?\\d*", "(?i).*SOFT.*", ".*[a-m].\\d+", "softmax", ""]],
  // The last regex hides every scope, which makes all ops siblings.
  ["hide_name_regexes", [".*view.*", ".*block_[0-5].*", "(tower|Layer)_\\d+(/layer_\\d+)?", ""]],
  ["max_depth", ["3", "5", ""]],
  ["account_type_regexes", ["kernel|Addmm|Bmm", ""]],
  ["start_name_regexes", [".*ayer_7.*", ""]],
  ["trim_name_regexes", [".*ayer_\\d", ""]],
  ["min_occurrence", ["2", ""]],
  ["step", ["1", "-1"]],
];

/**
 * Changes that each leave the ones before in force.
 * @type {[string, string][]}
 */
const PILED_UP = [
  ["hide_name_regexes", "(tower|Layer)_\\d+(/layer_\\d+)?"],
  ["order_by", "name"],
  ["show_name_regexes", ".*(add|norm).*"],
  ["min_micros", "3"],
  ["account_type_regexes", "kernel|cpu_op|Add.*"],
  ["order_by", "occurrence"],
];

/** @param {number[]} values */
function spread(values) {
  const sorted = values.toSorted((a, b) => a - b);
  /** @param {number} share */
  const at = (share) => Number(sorted[Math.ceil(share * sorted.length) - 1].toFixed(1));
  return { median: at(0.5), p95: at(0.95), worst: at(1), samples: values.length };
}

/**
 * Acts, waits for the page's own measure of that, and returns it in milliseconds.
 * @param {Page} page
 * @param {string} name
 * @param {() => Promise<unknown>} act
 * @returns {Promise<number>}
 */
async function measured(page, name, act) {
  // It listens from before the act. Polling would take the processor from what is being timed.
  const watch = await page.evaluateHandle((name) => ({
    duration: new Promise((done) => {
      new PerformanceObserver((list, observer) => {
        const [entry] = list.getEntriesByName(name);
        if (!entry) return;
        observer.disconnect();
        done(entry.duration);
      }).observe({ type: "measure" });
    }),
  }), name);
  await act();
  return watch.evaluate((watch) => watch.duration);
}

/** @param {Page} page */
async function filters(page) {
  const times = [];
  const slow = [];
  const more = page.getByRole("button", { name: "More filters" });
  await more.click();
  const alone = ONE_AT_A_TIME.flatMap(([field, values]) => values.map((value) => [field, value]));
  for (const [field, value] of [...alone, ...PILED_UP]) {
    const input = page.locator(`[name=${field}]`);
    // A file need not mark steps, or have this one.
    if (field === "step" && !(await input.locator("[value='1']").count())) continue;
    const isChoice = field === "step" || field === "order_by";
    const time = await measured(page, "opscope:filter", () => (isChoice ? input.selectOption(value) : input.fill(value)));
    times.push(time);
    if (time > 100) slow.push(`${field}=${value}: ${Math.round(time)}`);
  }
  times.push(await measured(page, "opscope:filter", () => page.getByTitle("Clear every filter").click()));
  await more.click();
  return { ...spread(times), over100Ms: slow };
}

/**
 * Clicks its way to another view first, and leaves that time to appear.
 * @param {Page} page
 * @param {import("playwright-core").Locator[]} controls
 */
async function filtersAfter(page, ...controls) {
  for (const control of controls) await control.click();
  await page.waitForTimeout(1000);
  return filters(page);
}

/**
 * The same changes in each analysis that obeys the filters.
 * @param {Page} page
 */
async function analyses(page) {
  /** @type {Record<string, unknown>} */
  const spreads = {};
  for (const name of ["Overview", "Ops", "Kernels", "Roofline"]) {
    const tab = page.getByRole("tab", { name });
    if (!(await tab.count())) continue;
    await tab.click();
    await page.locator(".answer").waitFor();
    spreads[name] = await filtersAfter(page);
  }
  return spreads;
}

/**
 * The time to the scope view, for a file that opens in another.
 * @param {Page} page
 */
async function firstScopeView(page) {
  /** @param {string} name */
  const view = (name) => page.getByRole("button", { name, exact: true });
  if ((await view("scope").getAttribute("aria-pressed")) === "true") return undefined;
  const time = await view("scope").evaluate(async (/** @type {HTMLElement} */ button) => {
    const names = () => [...document.querySelectorAll("[data-name]")].map((row) => row.getAttribute("data-name")).join();
    const [before, start] = [names(), performance.now()];
    button.click();
    while ([before, ""].includes(names())) await new Promise(requestAnimationFrame);
    await new Promise((painted) => setTimeout(painted));
    return performance.now() - start;
  });
  await view("category").click();
  await page.waitForTimeout(1000);
  return Math.round(time);
}

/**
 * Compares the open file with itself.
 * @param {Page} page
 * @param {string} path
 */
async function comparedFilters(page, path) {
  await page.getByRole("tab", { name: "Compare" }).click();
  await page.getByLabel("Open a baseline").setInputFiles(path);
  await page.locator("#row-1").waitFor();
  return filtersAfter(page);
}

/**
 * Zooms from everything down to single slices, and pans at each level.
 * @param {Page} page
 */
async function frames(page) {
  const times = [];
  await page.locator(".stage canvas").hover();
  for (let level = 0; level < 40; level++) {
    for (const [sideways, down] of [[0, -120], [300, 0], [-300, 0]]) {
      times.push(await measured(page, "opscope:frame", () => page.mouse.wheel(sideways, down)));
    }
  }
  await page.getByRole("button", { name: "Fit" }).click();
  return spread(times);
}

/**
 * @param {string} url
 * @param {string} path
 */
async function run(url, path) {
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width: 1600, height: 900 }, serviceWorkers: "block" });
    page.setDefaultTimeout(300_000);
    await page.goto(url);
    await page.waitForTimeout(2000);
    /** @type {number[]} */
    const longTasks = [];
    await page.exposeFunction("onLongTask", (/** @type {number} */ duration) => longTasks.push(duration));
    await page.evaluate("new PerformanceObserver((list) => list.getEntries().forEach((task) => onLongTask(task.duration))).observe({ type: 'longtask' })");
    const start = performance.now();
    await page.locator("input[type=file]").first().setInputFiles(path);
    await page.waitForFunction(() => performance.getEntriesByName("opscope:ready").length, null, { polling: 50 });
    const load = { seconds: Number(((performance.now() - start) / 1000).toFixed(2)), tasksOver50Ms: [...longTasks] };
    /** @param {string} name */
    const tab = (name) => page.getByRole("tab", { name });
    const invert = page.getByRole("button", { name: "Bottom up" });
    const firstScope = await firstScopeView(page);
    const tree = await filters(page);
    const bottomUp = await filtersAfter(page, invert);
    const flame = await filtersAfter(page, invert, tab("Flame"));
    const timeline = await filtersAfter(page, tab("Timeline"));
    // A file without timestamps has an icicle chart there.
    const frame = (await page.locator(".stage").count()) ? await frames(page) : undefined;
    const treeWithRow = await filtersAfter(page, tab("Tree"), page.locator("#row-2 .row-label"));
    const timelineWithRow = await filtersAfter(page, tab("Timeline"));
    const analysisFilter = await analyses(page);
    const filter = { tree, bottomUp, flame, timeline, treeWithRow, timelineWithRow, compare: await comparedFilters(page, path) };
    return { file: basename(path), load, firstScope, frame, filter, analysisFilter };
  } finally {
    await browser.close();
  }
}

/** @param {string[]} names */
const kilobytes = (names) => Math.round(names.reduce((sum, name) => sum + gzipSync(readFileSync(join(ROOT, "dist", name))).length, 0) / 1000);

const firstScreen = kilobytes(["index.html", "style.css", "page.js", "page_bg.wasm"]);
console.dir({ gzippedKilobytes: { firstScreen, withWorker: firstScreen + kilobytes(["worker.js", "worker_bg.wasm"]) } });
const named = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? ".", path));
const site = await serve();
try {
  for (const path of named.length ? named : [training(10_000_000), distinctOps(1_000_000), opProfile(1_000_000)]) {
    console.dir(await run(site.url, path), { depth: null, breakLength: 160 });
  }
} finally {
  site.close();
}
