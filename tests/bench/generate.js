// Benchmark inputs, written once to the temporary folder.
import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const OPS = ["addmm", "softmax", "layer_norm", "gelu", "bmm", "add", "dropout", "view"];

/**
 * @param {string} name
 * @param {Iterable<object>} events
 * @returns {string} the file's path
 */
function written(name, events) {
  const folder = join(tmpdir(), "opscope-bench");
  const path = join(folder, name);
  if (existsSync(path)) return path;
  mkdirSync(folder, { recursive: true });
  const file = openSync(`${path}.part`, "w");
  let pending = "[";
  for (const event of events) {
    pending += `${JSON.stringify(event)},\n`;
    if (pending.length > 1e6) pending = pending.slice(writeSync(file, pending));
  }
  writeSync(file, `${pending}{}]`);
  closeSync(file);
  renameSync(`${path}.part`, path);
  return path;
}

/**
 * Marks four steps, on a thread of their own.
 * @param {number} length of them all
 */
function steps(length) {
  const mark = { ph: "X", pid: 1, tid: 9, cat: "user_annotation", dur: length / 4 };
  return [0, 1, 2, 3].map((step) => ({ ...mark, name: `ProfilerStep#${step}`, ts: step * mark.dur }));
}

/**
 * Training steps on four threads, each op eight frames deep and with a kernel of its own.
 * @param {number} count
 */
export function training(count) {
  function* events() {
    yield* steps(count * 2.5);
    for (let op = 0; op * 10 < count; op++) {
      const [ts, length, name] = [op * 25, 20 + ((op * 7919) % 71), OPS[op % OPS.length]];
      const thread = { ph: "X", pid: 1, tid: op % 4 };
      for (let depth = 0; depth < 7; depth++) {
        const frame = depth ? `model.py(${depth}): block_${op % 12}` : `nn.Module: Layer_${op % 96}`;
        yield { ...thread, cat: "python_function", name: frame, ts: ts + depth, dur: length - 2 * depth };
      }
      yield { ...thread, cat: "cpu_op", name: `aten::${name}`, ts: ts + 7, dur: length - 14 };
      yield { ...thread, cat: "cuda_runtime", name: "cudaLaunchKernel", ts: ts + 8, dur: 3, args: { correlation: op } };
      yield { ph: "X", pid: 0, tid: 7, cat: "kernel", name: `${name}_kernel`, ts: ts + 30, dur: length / 4, args: { correlation: op } };
    }
  }
  return written(`training-steps-${count}.json`, events());
}

/**
 * Ops that all have different names, a hundred to a scope.
 * @param {number} count
 */
export function distinctOps(count) {
  function* events() {
    yield* steps(count * 100);
    for (let op = 0; op < count; op++) {
      const kind = OPS[op % OPS.length];
      const name = `tower_${Math.floor(op / 10_000)}/layer_${Math.floor(op / 100) % 100}/${kind}_${op % 100}`;
      yield { ph: "X", pid: 1, tid: 1, name: `${name}:${kind[0].toUpperCase()}${kind.slice(1)}`, ts: op * 100, dur: 1 + ((op * 7919) % 97) };
    }
  }
  return written(`distinct-ops-${count}.json`, events());
}
