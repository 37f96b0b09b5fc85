import assert from "node:assert/strict";
import { NESTED, PS_PER_US, gpuTrace, slice, trace } from "../support/traces.js";
import { eventually, viewerTests } from "../support/viewer.js";

const test = viewerTests();
/** From the canvas's top to the middle of the first track's first lane: the ruler, a process heading, padding. */
const FIRST_LANE = 22 + 24 + 2 + 8;
const LANE = 18;

/** Opens a trace with the time from 0 to `micros` across the canvas, and returns helpers that work in those terms. */
async function show(viewer, input, micros = 1000) {
  await viewer.goto(`#v=1&tab=timeline&at=0_${micros * PS_PER_US}`);
  await viewer.open(input);
  const canvas = viewer.page.locator(".stage canvas");
  /** Lanes count from the host's first track, which lies below a GPU's. */
  const point = async (time, lane) => {
    const [box, host] = [await canvas.boundingBox(), viewer.page.locator(".label", { hasText: /^(main|Thread 1)/ }).last()];
    const isBelow = (await viewer.page.locator(".label.process").allInnerTexts())[0]?.includes("GPU") && (await host.count()) > 0;
    return [box.x + (box.width * time) / micros, (isBelow ? (await host.boundingBox()).y + 10 : box.y + FIRST_LANE) + lane * LANE];
  };
  const color = (time, lane) =>
    canvas.evaluate((canvas, [across, y]) => {
      const pixel = canvas.getContext("2d").getImageData(canvas.width * across, y * devicePixelRatio, 1, 1);
      return [...pixel.data.slice(0, 3)];
    }, [time / micros, FIRST_LANE + lane * LANE + 7]);
  const isColored = async (time, lane) => ((rgb) => Math.max(...rgb) - Math.min(...rgb) > 45)(await color(time, lane));
  return { canvas, point, isColored };
}

const viewport = async (viewer) => (await viewer.state("at")).split("_").map((ps) => Math.round(ps / PS_PER_US / 5) * 5 + 0);
const labels = (viewer) => viewer.page.locator(".label span").allInnerTexts();

test("accelerators come first, and tracks in the producer's order, without the empty ones", async (viewer) => {
  await show(viewer, gpuTrace());
  assert.deepEqual(await labels(viewer), ["GPU 0", "stream 7", "python", "main", "queue"]);
});

test("slices are drawn nested, and a filter leaves their context dimmed", async (viewer) => {
  const { isColored } = await show(viewer, NESTED);
  const probe = () => Promise.all([[300, 0], [650, 0], [170, 2], [500, 2], [790, 1]].map((at) => isColored(...at)));
  assert.deepEqual(await probe(), [true, false, true, true, true]);
  await viewer.filter("show_name_regexes", "softmax");
  assert.deepEqual(await probe(), [false, false, true, false, false]);
});

test("slices that partly overlap are all drawn, sharp on a dense screen", async (viewer) => {
  const { canvas, isColored } = await show(viewer, trace([slice("a", 0, 600), slice("b", 400, 600), slice("c", 700, 1)]));
  assert.deepEqual(await Promise.all([isColored(500, 0), isColored(500, 1), isColored(700.5, 2)]), [true, true, true]);
  assert.equal(await canvas.evaluate((canvas) => canvas.width / canvas.getBoundingClientRect().width), 2);
}, { deviceScaleFactor: 2 });

test("hovering names a slice, clicking shows its arguments, and F frames it", async (viewer) => {
  const { point } = await show(viewer, NESTED);
  await viewer.page.mouse.move(...(await point(60, 2)));
  await eventually(() => viewer.text("[role=tooltip]"), "100 µs dot");
  await viewer.page.mouse.click(...(await point(60, 2)));
  await eventually(() => viewer.text(".details"), /Arguments\s+shape\s+64x64/);
  await viewer.keys("f");
  await eventually(() => viewport(viewer), [-5, 145]);
});

test("the wheel zooms at the pointer, and drags, keys and the minimap pan", async (viewer) => {
  const { point } = await show(viewer, NESTED);
  const { mouse } = viewer.page;
  await mouse.move(...(await point(800, 5)));
  await mouse.wheel(0, -Math.log(2) / 0.003);
  await eventually(() => viewport(viewer), [400, 900]);
  await mouse.down();
  await mouse.move(...(await point(1000, 5)), { steps: 3 });
  await mouse.up();
  await eventually(() => viewport(viewer), [300, 800]);
  await viewer.keys("a", "a", "a", "d");
  await eventually(() => viewport(viewer), [200, 700]);
  await viewer.page.getByTestId("minimap").click();
  await eventually(() => viewport(viewer), [250, 750]);
  await viewer.keys("w", "s", "s");
  await eventually(() => viewport(viewer), [175, 825]);
  assert.ok((await viewer.marks("opscope:frame")) > 0);
});

test("a row highlights its slices, and a slice leads back to its row", async (viewer) => {
  const { point, isColored } = await show(viewer, NESTED);
  await viewer.tab("Tree");
  await viewer.row("forward/mlp").click();
  await eventually(() => viewer.state("row"), "forward/mlp");
  await viewer.tab("Timeline");
  await eventually(() => Promise.all([isColored(540, 1), isColored(500, 2), isColored(100, 2)]), [true, true, false]);
  await viewer.page.mouse.click(...(await point(750, 1)));
  await viewer.click("Show in tree");
  await eventually(() => viewer.text("[role=row][aria-selected=true] .name"), "grad");
});

test("search counts its matches and steps through them", async (viewer) => {
  await show(viewer, NESTED);
  const matches = () => viewer.text("[data-testid=matches]");
  await viewer.keys("/", "D", "O");
  await eventually(matches, "1 of 2");
  await viewer.keys("Enter");
  await eventually(() => viewer.text(".details"), /150 µs/);
  await viewer.click("Previous match");
  await eventually(matches, "1 of 2");
  await viewer.click("Regex");
  await viewer.field("search").fill("^(mlp|grad|soft)");
  await eventually(matches, "1 of 3");
  await viewer.field("search").fill("(");
  await eventually(() => viewer.text("[role=alert]"), /unclosed group/i);
});

test("a dragged range has its own tree, of the tracks that it covers", async (viewer) => {
  const { point } = await show(viewer, gpuTrace(), 2000);
  const { mouse, keyboard } = viewer.page;
  await mouse.move(...(await point(1250, 0)));
  await keyboard.down("Shift");
  await mouse.down();
  await mouse.move(...(await point(1750, 2)), { steps: 3 });
  await mouse.up();
  await keyboard.up("Shift");
  await eventually(() => viewer.text("[data-testid=range]"), /Range (49\d|50\d) µs, 1 track/);
  await viewer.click("Show its tree");
  await eventually(async () => (await viewer.column("count"))["aten::relu"], 1);
  assert.equal((await viewer.column("count")).Linear_0, 0);
});

test("keys select slices, and follow a launch to its kernel and back", async (viewer) => {
  const { point } = await show(viewer, gpuTrace(), 2000);
  await viewer.page.mouse.click(...(await point(100, 2)));
  const steps = [[null, "aten::addmm"], ["ArrowDown", "cudaLaunchKernel"], ["]", "gemm"], ["ArrowRight", "relu_kernel"], ["[", "cudaLaunchKernel"], ["ArrowUp", "aten::relu"]];
  for (const [key, title] of steps) {
    if (key) await viewer.keys(key);
    await eventually(() => viewer.text(".details h2"), title);
  }
  await viewer.keys("m");
  await eventually(() => viewer.text("[data-testid=range]"), /Range 60\.0 µs, all tracks/);
});

test("a counter shows its value under the pointer", async (viewer) => {
  const { point } = await show(viewer, gpuTrace(), 2000);
  await viewer.page.mouse.move(...(await point(1500, 5)));
  await eventually(() => viewer.text("[role=tooltip]"), "4 queue");
});

test("thousands of tracks can be filtered, pinned and collapsed", async (viewer) => {
  await show(viewer, trace(Array.from({ length: 5000 }, (_, tid) => slice("work", 0, 1000, { tid }))));
  assert.ok((await labels(viewer)).length < 50);
  await viewer.field("tracks").fill("4321");
  await eventually(() => labels(viewer), ["Process 1", "Thread 4321"]);
  await viewer.page.locator(".label").last().hover();
  await viewer.click("Pin Thread 4321");
  await viewer.field("tracks").fill("");
  await viewer.click("Process 1");
  await eventually(() => labels(viewer), ["Thread 4321 · Process 1", "Process 1"]);
});

test("the search, the tracks and the scroll position outlast a visit to another tab", async (viewer) => {
  const threads = Array.from({ length: 200 }, (_, tid) => ({ ...slice(tid % 2 ? "odd" : "even", 0, 1 + tid), tid }));
  await show(viewer, trace(threads));
  await viewer.field("search").fill("odd");
  await eventually(() => viewer.text("[data-testid=matches]"), "1 of 100");
  await viewer.page.getByTestId("timeline").focus();
  await viewer.keys("Escape");
  await viewer.field("tracks").fill("Thread 1");
  await viewer.page.getByTestId("timeline").evaluate((scroller) => scroller.scrollTo(0, 900));
  await eventually(async () => (await labels(viewer)).includes("Thread 140"), true);
  const before = await labels(viewer);
  await viewer.tab("Tree");
  await viewer.tab("Timeline");
  await eventually(() => labels(viewer), before);
  await eventually(() => viewer.text("[data-testid=matches]"), "100 matches");
  await viewer.filter("min_micros", "101");
  await eventually(() => viewer.text("[data-testid=matches]"), "50 matches");
});

test("the first view frames the work, not a stray timestamp", async (viewer) => {
  await viewer.goto("#v=1&tab=timeline");
  await viewer.open(trace([slice("stray", 0, 0), slice("work", 9e9, 1000)]));
  await viewer.page.locator(".stage canvas").hover({ position: { x: 60, y: FIRST_LANE } });
  await eventually(() => viewer.text("[role=tooltip]"), "1.00 ms work");
});

test("? shows the shortcuts", async (viewer) => {
  await viewer.keys("?");
  await eventually(() => viewer.text("dialog"), /Follow a flow/);
  await viewer.keys("Escape");
  await eventually(() => viewer.text("dialog"), "");
});

test("a search goes through slices that share their times, and begins where the view is", async (viewer) => {
  await show(viewer, trace([slice("a", 0, 1), ...["a", "b", "a", "a"].map((name) => slice(name, 500, 0)), slice("a", 900, 1)]));
  await viewer.page.evaluate(() => (location.hash = "v=1&tab=timeline&at=400000000_600000000"));
  await viewer.field("search").fill("a");
  for (const place of [2, 3, 4, 5, 1]) {
    await eventually(async () => [await viewer.text("[data-testid=matches]"), await viewer.text(".details h2")], [`${place} of 5`, "a"]);
    await viewer.keys("Enter");
  }
  await eventually(() => viewer.text("[data-testid=matches]"), "2 of 5");
  await viewer.field("search").evaluate((field) => {
    for (let press = 0; press < 3; press++) field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  });
  await eventually(() => viewer.text("[data-testid=matches]"), "5 of 5");
});

const threads = (count) => Array.from({ length: count }, (_, tid) => slice(`on ${tid}`, 0, 1000, { tid }));
const pin = async (viewer, name) => {
  await viewer.page.getByTitle(name, { exact: true }).hover();
  await viewer.click(`Pin ${name}`);
};

test("a range over pinned tracks takes none that is scrolled beneath them", async (viewer) => {
  const { canvas } = await show(viewer, trace(threads(80)));
  for (const name of ["Thread 0", "Thread 1"]) await pin(viewer, name);
  await viewer.page.getByTestId("timeline").evaluate((timeline) => (timeline.scrollTop = 300));
  const { x, y } = await canvas.boundingBox();
  await viewer.page.keyboard.down("Shift");
  await viewer.page.mouse.move(x + 100, y + 30);
  await viewer.page.mouse.down();
  await viewer.page.mouse.move(x + 300, y + 60);
  await viewer.page.mouse.up();
  await eventually(() => viewer.state("tracks"), "0_1");
});

test("every lane of a deep pinned track can be reached", async (viewer) => {
  const { canvas } = await show(viewer, trace([...Array.from({ length: 90 }, (_, depth) => slice(`depth ${depth}`, depth, 1000 - 2 * depth)), slice("x", 0, 1, { tid: 2 })]));
  await pin(viewer, "Thread 1");
  await viewer.page.locator(".pins").hover();
  await viewer.page.mouse.wheel(0, 5000);
  const [box, pins] = [await canvas.boundingBox(), await viewer.page.locator(".pins").boundingBox()];
  await eventually(async () => {
    await viewer.page.mouse.click(box.x + box.width / 2, pins.y + pins.height - 10);
    return viewer.text(".details h2");
  }, "depth 89");
});

test("a step's picker leaves the keys to the timeline, and Fit frames the step", async (viewer) => {
  await show(viewer, gpuTrace(), 2000);
  await viewer.field("step").focus();
  await viewer.field("step").selectOption("1");
  await eventually(() => Promise.all([viewer.state("step"), viewer.state("at")]), ["1", null]);
  await viewer.keys("w");
  await eventually(() => viewer.state("at").then(Boolean), true);
  assert.equal(await viewer.state("step"), "1");
  await viewer.click("Fit");
  await eventually(() => viewport(viewer), [990, 2010]);
});

test("a flow leads into a track that is collapsed or filtered away, and a kernel has its stack", async (viewer) => {
  const { point } = await show(viewer, gpuTrace());
  await viewer.click("GPU 0");
  await viewer.field("tracks").fill("main");
  await viewer.filter("hide_name_regexes", "gemm|relu_kernel");
  await viewer.page.mouse.click(...(await point(50, 3)));
  await eventually(() => viewer.text(".details h2"), "cudaLaunchKernel");
  await viewer.keys("]");
  await eventually(() => labels(viewer), ["GPU 0", "stream 7", "python", "main"]);
  await eventually(() => viewer.text(".details"), /Launched from.*\s+cudaLaunchKernel\naten::addmm\nnn\.Module: Linear_0/);
});

test("Down and Up go on into the next track", async (viewer) => {
  const { point } = await show(viewer, trace(threads(3)));
  await viewer.page.mouse.click(...(await point(500, 0)));
  for (const [name, key] of [["on 0", "ArrowDown"], ["on 1", "ArrowDown"], ["on 2", "ArrowUp"], ["on 1", "Escape"]]) {
    await eventually(() => viewer.text(".details h2"), name);
    await viewer.keys(key);
  }
});

test("a graph's launch counts and lists all its kernels", async (viewer) => {
  const args = { correlation: 1 };
  const kernels = Array.from({ length: 421 }, (_, n) => slice(`k${n}`, 100 + 2 * n, 1, { cat: "kernel", pid: 2, args }));
  const gpu = { ph: "M", name: "process_name", pid: 2, args: { name: "GPU 0" } };
  const { point } = await show(viewer, trace([gpu, slice("cudaGraphLaunch", 0, 90, { cat: "cuda_runtime", args }), ...kernels]));
  await viewer.page.mouse.click(...(await point(40, 0)));
  await eventually(() => viewer.text(".details"), /421 kernels, 421 µs[^]*421 flows[^]*To k420/);
});

test("labels keep their device, and tracks filter by alternatives", async (viewer) => {
  const named = (name, more) => ({ ph: "M", name: more.tid ? "thread_name" : "process_name", pid: 1, args: { name }, ...more });
  const streams = [7, 84, 203].flatMap((tid) => [named(`stream ${tid}`, { tid }), slice("k", 0, 1, { tid })]);
  await show(viewer, trace([named("a_trainer_with_a_long_name_for_its_process (GPU 5)", {}), ...streams]));
  await viewer.field("tracks").fill("84|203");
  await eventually(() => labels(viewer), ["a_trainer_with_a_lo…(GPU 5)", "stream 84", "stream 203"]);
});

test("a counter's value is rounded, and a click gives its details", async (viewer) => {
  const { point } = await show(viewer, trace([[0, 0.1 + 0.2], [1000, 4]].map(([ts, value]) => ({ ph: "C", name: "load", pid: 1, ts, args: { value } })).concat(slice("op", 0, 1, { pid: 2 }))));
  await viewer.page.mouse.move(...(await point(500, 0)));
  await eventually(() => viewer.text("[role=tooltip]"), "0.3 load");
  await viewer.page.mouse.click(...(await point(500, 0)));
  await eventually(() => viewer.text(".details"), /Value\s+0\.3\n[^]*Highest\s+4/);
});
