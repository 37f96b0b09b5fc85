// Small traces whose answers can be worked out by eye. Times are microseconds.
import { file } from "./viewer.js";

export const PS_PER_US = 1e6;

export const slice = (name, ts, dur, more = {}) => ({ ph: "X", name, pid: 1, tid: 1, ts, dur, ...more });
export const trace = (events, name = "trace.json", header = {}) =>
  file(name, JSON.stringify({ ...header, traceEvents: events }));

//  0        100       200       300  ...  700       800       1000
//  [ forward ..........................]  [ backward ..........]
//   [ attention .....]  [ mlp ....]        [ grad ]
//    [dot]  [softmax]    [dot]
export const NESTED = trace([
  { ph: "M", name: "process_name", pid: 1, args: { name: "trainer" } },
  { ph: "M", name: "thread_name", pid: 1, tid: 1, args: { name: "main" } },
  slice("forward", 0, 600),
  slice("attention", 10, 300),
  slice("dot", 20, 100, { args: { shape: "64x64" } }),
  slice("softmax", 150, 40),
  slice("mlp", 350, 200),
  slice("dot", 360, 150),
  slice("backward", 700, 300),
  slice("grad", 710, 90),
]);

const kernel = (name, ts, dur, correlation) =>
  slice(name, ts, dur, { cat: "kernel", pid: 0, tid: 7, args: { correlation, grid: [8, 1, 1], block: [128, 1, 1] } });

/** Two steps of 1000 µs. In each, a linear layer launches a kernel of 400 µs and a ReLU one of 100 µs. */
export function gpuTrace(rank = 0, slowdown = 1) {
  const step = (number) => {
    const [at, id] = [number * 1000, number * 2 + 1];
    const shapes = { "Input Dims": [[1024], [512, 256], [256, 1024]], "Input type": ["float", "float", "float"] };
    return [
      slice(`ProfilerStep#${number}`, at, 1000, { cat: "user_annotation" }),
      slice("nn.Module: Linear_0", at + 10, 200, { cat: "python_function" }),
      slice("aten::addmm", at + 20, 100, { cat: "cpu_op", args: shapes }),
      slice("cudaLaunchKernel", at + 30, 50, { cat: "cuda_runtime", args: { correlation: id } }),
      slice("aten::relu", at + 300, 60, { cat: "cpu_op" }),
      slice("cudaLaunchKernel", at + 310, 20, { cat: "cuda_runtime", args: { correlation: id + 1 } }),
      kernel("gemm", at + 100, 400 * slowdown, id),
      kernel("relu_kernel", at + 850, 100, id + 1),
      { ph: "C", name: "queue", pid: 1, ts: at, args: { value: 3 + number } },
    ];
  };
  const names = [
    { ph: "M", name: "process_name", pid: 1, args: { name: "python" } },
    { ph: "M", name: "process_sort_index", pid: 1, args: { sort_index: -1 } },
    { ph: "M", name: "thread_name", pid: 1, tid: 1, args: { name: "main" } },
    { ph: "M", name: "thread_name", pid: 1, tid: 2, args: { name: "empty" } },
    { ph: "M", name: "process_name", pid: 0, args: { name: "GPU 0" } },
    { ph: "M", name: "thread_name", pid: 0, tid: 7, args: { name: "stream 7" } },
  ];
  return trace([...names, ...step(0), ...step(1)], `rank${rank}.json`, { distributedInfo: { rank } });
}
