//! The libraries that move data between devices.

use super::arithmetic::{element_bytes, elements};
use super::families::Rules;
use super::{Collective, Evidence, Named, Producer, Purpose, number};
use crate::timeline::Arg;
use std::sync::LazyLock;

const LIBRARIES: [&str; 6] = ["nccl", "rccl", "mscclkernel", "gloo:", "horovod", "nvshmem"];
const OPERATIONS: [&str; 6] =
    ["collective", "crossdevicereduce", "allreduce", "allgather", "alltoall", "reducescatter"];
/// Symmetric memory, DeepEP and its kin, and the serving engines' own.
const OTHER_KERNELS: &str = "^[^(]*(all_?reduce|all_?gather|reduce_?scatter|all_?to_?all|multimem|cross_device_reduce|\
    quickreduce|symmetric_memory|deep_ep::|(inter|intra)node(_ll)?::|pplx::|nvshmem)";
/// Each kind, with how its names are spelled.
const KINDS: [(&str, &str); 11] = [
    ("reduce_scatter", "reduce[-_]?scatter"),
    ("all_reduce", "all[-_]?reduce|cross_?(device_?reduce|replica_?sum)|psum|quickreduce"),
    ("all_gather", "all[-_]?gather"),
    ("all_to_all", "all[-_]?to[-_]?all"),
    ("broadcast", "broadcast"),
    ("barrier", "barrier"),
    ("permute", "permute"),
    ("send_recv", "send|recv"),
    ("dispatch", "dispatch"),
    ("combine", "combine"),
    ("reduce", "reduce"),
];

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
        static OTHERS: LazyLock<Rules> = LazyLock::new(|| Rules::new([OTHER_KERNELS]));
        let is_other = || {
            let title = slice.title().replace("(anonymous namespace)", "");
            // A compiler names a kernel after every op that it touches.
            !title.starts_with("triton_") && OTHERS.first(&title).is_some()
        };
        (slice.is_called(&LIBRARIES)
            || slice.is_called(&OPERATIONS)
            || (slice.is_in(&["kernel", "kernel_dispatch"]) && is_other()))
        .then_some(Purpose::Communication)
    }

    fn collective(&self, title: &str, args: &[Arg]) -> Option<Collective> {
        static RULES: LazyLock<Rules> = LazyLock::new(|| Rules::new(KINDS.map(|kind| kind.1)));
        let kind = Arg::find(args, "Collective name").into_iter().chain([title]).find_map(|name| RULES.first(name));
        let count =
            ["In msg nelems", "Out msg nelems"].into_iter().filter_map(|key| number(args, &[key])).reduce(f64::max);
        let stated = count.zip(Arg::find(args, "dtype").and_then(scalar_bytes));
        let group = ["Process Group Name", "Process Group Ranks"].into_iter().filter_map(|key| Arg::find(args, key));
        Some(Collective {
            kind: kind.map_or("", |kind| KINDS[kind].0),
            group: group.collect::<Vec<_>>().join(" "),
            group_size: number(args, &["Group size"]).map(|size| size as u32).filter(|&size| size > 0),
            bytes: stated.or_else(|| first_input(args)).map(|(count, size)| (count * size) as u64),
        })
    }
}

/// For one of PyTorch's scalar types.
fn scalar_bytes(name: &str) -> Option<f64> {
    match name {
        "Byte" | "Char" => Some(1.0),
        "Short" => Some(2.0),
        _ => element_bytes(name).or_else(|| element_bytes(&name.to_lowercase())),
    }
}

/// Its elements, and the size of one.
fn first_input(args: &[Arg]) -> Option<(f64, f64)> {
    let dimensions: Vec<Vec<i64>> = serde_json::from_str(Arg::find(args, "Input Dims")?).ok()?;
    let types: Vec<String> = serde_json::from_str(Arg::find(args, "Input type")?).ok()?;
    Some((elements(dimensions.first().filter(|sizes| !sizes.is_empty())?), element_bytes(types.first()?)?))
}

/// The kind of this name, for one that was stored as text.
pub fn kind_named(name: &str) -> &'static str {
    KINDS.iter().map(|(kind, _)| *kind).find(|&kind| kind == name).unwrap_or("other")
}
