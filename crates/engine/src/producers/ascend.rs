//! Huawei's Ascend profiler, for PyTorch on an NPU.

use super::{Evidence, Named, Producer, Purpose, RuntimeCall, TrackKind};

const HARDWARE: &str = "ascend hardware";

pub struct Ascend;

impl Producer for Ascend {
    fn name(&self) -> &'static str {
        "Ascend"
    }

    fn wrote(&self, evidence: &Evidence) -> bool {
        evidence.processes.iter().any(|name| name.eq_ignore_ascii_case(HARDWARE))
    }

    fn track_kind(&self, process: &str, _: &str) -> Option<TrackKind> {
        match process {
            HARDWARE => Some(TrackKind::Stream),
            "overlap analysis" | "hccl" | "communication" => Some(TrackKind::Derived),
            _ => None,
        }
    }

    fn purpose(&self, slice: &Named) -> Option<Purpose> {
        slice.is_called(&["hcom", "hccl"]).then_some(Purpose::Communication)
    }

    fn runtime_call(&self, title: &str) -> Option<RuntimeCall> {
        title.starts_with("AscendCL@aclrtSynchronize").then_some(RuntimeCall::Sync)
    }

    fn launches_by_flows(&self) -> bool {
        true
    }
}
