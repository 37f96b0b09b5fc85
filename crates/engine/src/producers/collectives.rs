//! The libraries that move data between devices.

use super::{Evidence, Named, Producer, Purpose};

const LIBRARIES: [&str; 6] = ["nccl", "rccl", "mscclkernel", "gloo:", "horovod", "nvshmem"];
const OPERATIONS: [&str; 6] =
    ["collective", "crossdevicereduce", "allreduce", "allgather", "alltoall", "reducescatter"];

pub struct Collectives;

impl Producer for Collectives {
    fn name(&self) -> &'static str {
        "a library of collectives"
    }

    fn wrote(&self, evidence: &Evidence) -> bool {
        // Horovod's own timeline.
        evidence.is_machine_learning() || evidence.has_name_starting(&["NCCL_", "NEGOTIATE_", "ALLREDUCE", "nccl"])
    }

    fn purpose(&self, slice: &Named) -> Option<Purpose> {
        (slice.is_called(&LIBRARIES) || slice.is_called(&OPERATIONS)).then_some(Purpose::Communication)
    }
}
