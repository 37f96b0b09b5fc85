//! Small PyTorch traces, with times in microseconds.

use opscope_engine::{import, profile::Profile};
use serde_json::{Value, json};

#[derive(Default)]
pub struct Sketch(Vec<Value>);

impl Sketch {
    pub fn slice(&mut self, [pid, tid]: [u32; 2], category: &str, name: &str, [start, end]: [u32; 2], args: Value) {
        self.0.push(json!({
            "ph": "X", "pid": pid, "tid": tid, "cat": category, "name": name,
            "ts": start, "dur": end - start, "args": args,
        }));
    }

    pub fn op(&mut self, name: &str, times: [u32; 2], args: Value) {
        self.slice([100, 1], "cpu_op", name, times, args);
    }

    pub fn mark(&mut self, name: &str, times: [u32; 2]) {
        self.slice([100, 1], "user_annotation", name, times, json!({}));
    }

    /// Its launch begins at `launch` and takes 1 µs.
    pub fn kernel(&mut self, name: &str, launch: u32, stream: u32, times: [u32; 2]) {
        let correlation = self.0.len() + 1;
        self.slice(
            [100, 1],
            "cuda_runtime",
            "cudaLaunchKernel",
            [launch, launch + 1],
            json!({"correlation": correlation}),
        );
        let args = json!({
            "correlation": correlation, "grid": [times[1] - times[0], 1, 1], "block": [128, 1, 1],
            "registers per thread": 32, "est. achieved occupancy %": 50,
        });
        self.slice([0, stream], if name.starts_with("Memcpy") { "gpu_memcpy" } else { "kernel" }, name, times, args);
    }

    pub fn memory(&mut self, time: u32, args: Value) {
        self.0.push(json!({"ph": "i", "pid": 100, "tid": 1, "name": "[memory]", "ts": time, "args": args}));
    }

    pub fn open(self) -> Profile {
        ranks([self])
    }
}

pub fn ranks(sketches: impl IntoIterator<Item = Sketch>) -> Profile {
    let inputs = sketches.into_iter().enumerate().map(|(rank, sketch)| {
        let trace = json!({"distributedInfo": {"rank": rank}, "traceEvents": sketch.0});
        import::Input::from_bytes(format!("rank{rank}.json"), trace.to_string().into_bytes())
    });
    pollster::block_on(import::open(inputs.collect(), None)).unwrap()
}
