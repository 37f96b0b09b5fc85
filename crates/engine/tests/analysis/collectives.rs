//! Collectives across ranks.

use crate::sketch::{Sketch, ranks};
use crate::{ask_by_name, assert_near};
use opscope_engine::import::open_bytes;
use serde_json::json;

/// It waits `loading` for its batch and computes for 2 ms. The all-reduce of 4 MB is over at 10 ms, 1 ms after the last
/// rank can join it. Its clock is `ahead`.
fn rank(loading: impl Fn(u32) -> u32, ahead: u32) -> Sketch {
    let mut trace = Sketch::default();
    for step in 0..4 {
        let at = ahead + step * 10_000;
        let (ready, link) = (at + loading(step), 1000 + step);
        trace.mark(&format!("ProfilerStep#{step}"), [at, at + 10_000]);
        trace.mark("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", [at, ready - 10]);
        trace.kernel("gemm", ready - 5, 1, [ready, ready + 2000]);
        trace.slice([100, 1], "cuda_runtime", "cudaLaunchKernel", [ready, ready + 1], json!({"correlation": link}));
        let args = json!({
            "correlation": link, "Collective name": "allreduce", "In msg nelems": 1_000_000, "Out msg nelems": 1_000_000,
            "dtype": "Float", "Group size": 4,
        });
        trace.slice([0, 1], "kernel", "ncclDevKernel_AllReduce", [ready + 2000, at + 9995], args);
        trace.runtime("cudaStreamSynchronize", [ready + 5, at + 10_000]);
    }
    trace
}

fn loading(is_late: bool) -> u32 {
    if is_late { 6995 } else { 995 }
}

#[test]
fn waiting_is_apart_from_transfer_whatever_the_clocks_say() {
    for ahead in [0, 30_000] {
        let job = ranks((0..4).map(|own| rank(|_| loading(own == 2), if own == 1 { ahead } else { 0 })));
        let asked = ask_by_name(&job, "collectives");
        assert_eq!(asked.texts("collectives", "collective"), ["all_reduce"]);
        assert_eq!(["wait", "transfer"].map(|part| asked.micros("collectives", part)), [[18_000.0], [4000.0]]);
        assert_near(asked.numbers("collectives", "bus_bytes_per_second")[0], 4e6 * 1.5 / 1e-3, 1e-9);
        assert_eq!(asked.micros("ranks", "clock_offset"), [0.0, f64::from(ahead), 0.0, 0.0]);
        let finding = asked.says("findings");
        assert!(
            finding.starts_with("The others wait for rank 2") && finding.contains("waiting for input"),
            "{finding}"
        );

        let why = ask_by_name(&job, "why");
        let place = why.texts("causes", "cause").iter().position(|&cause| cause == "straggler").unwrap();
        assert_eq!(why.texts("causes", "where")[place], "rank 2");
        assert_near(why.numbers("causes", "gain")[place], 0.6, 0.01);
    }
}

#[test]
fn a_late_rank_that_rotates_is_not_one_ranks_fault() {
    let asked = ask_by_name(&ranks((0..4).map(|own| rank(|step| loading(step == own), 0))), "collectives");
    assert!(asked.says("findings").starts_with("The ranks take turns"));
    assert_eq!(asked.numbers("ranks", "last"), [1.0; 4]);
}

#[test]
fn one_rank_gives_sizes_and_says_what_more_would_tell() {
    let asked = ask_by_name(&rank(|_| 995, 0).open(), "collectives");
    assert_eq!(asked.numbers("collectives", "bytes"), [4e6]);
    assert!(asked.says("ranks").contains("Open several ranks"));
}

#[test]
fn ranks_that_were_merged_into_one_file_are_taken_apart() {
    let mut events = Vec::new();
    for own in 0..2 {
        for mut event in rank(|_| loading(own == 1), 0).events {
            event["pid"] = json!(event["pid"].as_u64().unwrap() + own * 1000);
            events.push(event);
        }
        for (pid, name) in [(0, "GPU 0"), (100, "python")] {
            let args = json!({"name": format!("RANK {own} - {name}")});
            events.push(json!({"ph": "M", "name": "process_name", "pid": pid + own * 1000, "args": args}));
        }
    }
    let merged = open_bytes("merged.json", json!(events).to_string().as_bytes()).unwrap();
    assert!(ask_by_name(&merged, "collectives").says("findings").starts_with("The others wait for rank 1"));
}
