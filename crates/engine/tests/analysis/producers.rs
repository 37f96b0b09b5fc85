//! A producer's rules hold for its own captures, and for no others.

use crate::ask;
use crate::sketch::Sketch;
use opscope_engine::analysis::Analysis;
use opscope_engine::import::{self, Input, open_bytes};
use serde_json::json;

fn plain(names: &[(&str, u32, u32)]) -> Vec<u8> {
    let event = |&(name, ts, dur): &(&str, u32, u32)| json!({"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": ts, "dur": dur});
    json!(names.iter().map(event).collect::<Vec<_>>()).to_string().into()
}

#[test]
fn one_name_like_an_op_leaves_a_plain_trace_plain() {
    for name in ["db:Query", "%x = y", "$HOME", "Iterator::next"] {
        let profile = open_bytes("plain", &plain(&[("main", 0, 100), (name, 10, 1)])).unwrap();
        assert_eq!(ask(&profile, Analysis::Ops).micros("ops", "self_time"), [99.0, 1.0], "{name}");
    }
}

#[test]
fn each_capture_has_its_own_producers() {
    let tensorflow = plain(&[("dense/MatMul:MatMul", 0, 5), ("dense/Relu:Relu", 5, 5)]);
    let inputs = [("a", tensorflow), ("b", plain(&[("main", 0, 100), ("db:Query", 10, 1)]))];
    let inputs = inputs.map(|(name, bytes)| Input::from_bytes(name, bytes));
    let profile = pollster::block_on(import::open(inputs.into(), Some(import::ALL_RUNS))).unwrap();
    assert_eq!(ask(&profile, Analysis::Ops).texts("ops", "type"), ["MatMul", "Relu"]);
}

#[test]
fn only_tensorflow_applies_updates_by_name() {
    let mut sketch = Sketch::default();
    sketch.op("ApplyRotaryEmb", [0, 10], json!({}));
    assert_eq!(ask(&sketch.open(), Analysis::Ops).texts("passes", "pass"), ["Forward"]);
    let update = open_bytes("tf", &plain(&[("w/update:ResourceApplyMomentum", 0, 5)])).unwrap();
    assert_eq!(ask(&update, Analysis::Ops).texts("passes", "pass"), ["Optimizer"]);
}
