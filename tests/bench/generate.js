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
 * Training steps on four threads, each op eight frames deep and with a kernel of its own.
 * @param {number} count
 */
export function training(count) {
  function* events() {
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
  return written(`training-${count}.json`, events());
}

/**
 * Ops that all have different names, a hundred to a scope.
 * @param {number} count
 */
export function distinctOps(count) {
  function* events() {
    for (let op = 0; op < count; op++) {
      const name = `tower_${Math.floor(op / 10_000)}/layer_${Math.floor(op / 100) % 100}/${OPS[op % OPS.length]}_${op % 100}:MatMul`;
      yield { ph: "X", pid: 1, tid: 1, name, ts: op * 100, dur: 1 + ((op * 7919) % 97) };
    }
  }
  return written(`ops-${count}.json`, events());
}
