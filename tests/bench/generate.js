// Benchmark inputs, written once to the temporary folder.
import { closeSync, existsSync, mkdirSync, openSync, renameSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const OPS = ["addmm", "softmax", "layer_norm", "gelu", "bmm", "add", "dropout", "view"];

/**
 * @param {string} name
 * @param {Iterable<Buffer>} chunks
 * @returns {string} the file's path
 */
function written(name, chunks) {
  const folder = join(tmpdir(), "opscope-bench");
  const path = join(folder, name);
  if (existsSync(path)) return path;
  mkdirSync(folder, { recursive: true });
  const file = openSync(`${path}.part`, "w");
  for (const chunk of chunks) writeFileSync(file, chunk);
  closeSync(file);
  renameSync(`${path}.part`, path);
  return path;
}

/** @param {Iterable<object>} events */
function* trace(events) {
  let pending = "[";
  for (const event of events) {
    pending += `${JSON.stringify(event)},\n`;
    if (pending.length < 1e6) continue;
    yield Buffer.from(pending);
    pending = "";
  }
  yield Buffer.from(`${pending}{}]`);
}

/**
 * @param {number} value
 * @returns {number[]}
 */
const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))]);

/**
 * A protobuf field: a double, a string, or a message of these fields.
 * @param {number} number
 * @param {number | string | Buffer[]} value
 */
function field(number, value) {
  if (typeof value === "number") return Buffer.from([number * 8 + 1, ...new Uint8Array(Float64Array.of(value).buffer)]);
  const bytes = typeof value === "string" ? Buffer.from(value) : Buffer.concat(value);
  return Buffer.concat([Buffer.from([number * 8 + 2, ...varint(bytes.length)]), bytes]);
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
  return written(`training-steps-${count}.json`, trace(events()));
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
  return written(`distinct-ops-${count}.json`, trace(events()));
}

/**
 * An op_profile of 100 categories, each with 100 groups of instructions that all have different names.
 * @param {number} count of instructions
 */
export function opProfile(count) {
  /** @typedef {{ time: number, fields: Buffer[] }} Node */
  /** @type {(name: string, time: number, more: Buffer[]) => Node} */
  const node = (name, time, more) => ({ time, fields: [field(1, name), field(2, [field(11, time), field(12, time * 3)]), ...more] });
  /** @type {(name: string, length: number, child: (index: number) => Node) => Node} */
  const group = (name, length, child) => {
    const children = Array.from({ length }, (_, index) => child(index));
    return node(name, children.reduce((sum, { time }) => sum + time, 0), children.map(({ fields }) => field(3, fields)));
  };
  let op = 0;
  /** @param {string} scope */
  const instruction = (scope) => {
    const [kind, operand] = [OPS[++op % OPS.length], `${OPS[(op - 1) % OPS.length]}_${op - 1}`];
    const text = `%${kind}_${op} = f32[128,512]{1,0} fusion(%${operand}), kind=kLoop`;
    const xla = [field(2, text), field(3, `${scope}/${kind}:`), field(4, kind[0].toUpperCase() + kind.slice(1))];
    return node(`${kind}_${op}`, (1 + ((op * 7919) % 97)) * 1e6, [field(5, xla)]);
  };
  function* bytes() {
    /** @param {number} tower */
    const layers = (tower) => group(`tower_${tower}`, 100, (layer) => group(`Layer_${layer}`, count / 10_000, () => instruction(`tower_${tower}/layer_${layer}`)));
    yield field(1, group("by_category", 100, layers).fields);
  }
  return written(`op-profile-${count}.pb`, bytes());
}
