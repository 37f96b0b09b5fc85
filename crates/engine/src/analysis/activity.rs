//! What kind of work a slice is.

use super::Query;
use crate::profile::xla::split_framework_op;
use crate::timeline::{Call, Label, Role, Selection, Timeline};
use crate::tree::View;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Compute,
    Communication,
    Transfer,
    InputWait,
    /// A loop or call on a device. The ops in it say what kind its time is, and the rest is compute.
    Enclosing,
}

/// What a name says of a slice, before its place is considered.
#[derive(Clone, Copy, PartialEq)]
enum Named {
    Work(Activity),
    /// `tf.data` preparing batches, which the step need not be waiting for.
    Prefetch,
}

/// Matched against the start of a name, in lower case and without `-`, `_` and spaces.
const COLLECTIVES: [&str; 21] = [
    "nccl",
    "rccl",
    "mscclkernel",
    "gloo:",
    "c10d::",
    "horovod",
    "collective",
    "crossreplicasum",
    "crossdevicereduce",
    "allreduce",
    "allgather",
    "alltoall",
    "raggedalltoall",
    "reducescatter",
    "asynccollective",
    "nvshmem",
    "senddone",
    "recvdone",
    "megascale",
    "memcpyp2p",
    "memcpyptop",
];
const TRANSFERS: [&str; 9] = [
    "copystart",
    "copydone",
    "asynccopy",
    "outfeed",
    "hostsend",
    "hostrecv",
    "amdrocclrcopybuffer",
    "amdrocclrfillbuffer",
    "memcpy",
];
const INPUT_WAITS: [&str; 8] = [
    "iteratorgetnext",
    "enumerate(dataloader)",
    "dataload",
    "##dataload",
    "loaddata",
    "infeeddequeue",
    "queuedequeue",
    "multideviceiteratorgetnext",
];

fn named(timeline: &Timeline, label: &Label) -> Named {
    let text = |id| &timeline.strings[id];
    let op_type = split_framework_op(text(label.framework_op)).1;
    if op_type == "Dataset" {
        return Named::Prefetch;
    }
    // A TensorFlow op's title is its scope, in which the user can have any word.
    let title = if label.name == label.framework_op { "" } else { text(label.title) };
    let names = [title, crate::query::short_kernel_name(title), text(label.hlo_category), text(label.hlo_op), op_type];
    let letters = |name: &str| name.chars().take(40).filter(|c| !"-_ ".contains(*c)).collect::<String>().to_lowercase();
    let names = names.map(letters);
    let is_any = |prefixes: &[&str]| names.iter().any(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)));
    Named::Work(match () {
        _ if is_any(&COLLECTIVES) => Activity::Communication,
        _ if is_any(&INPUT_WAITS) || text(label.hlo_category).ends_with("infeed") => Activity::InputWait,
        _ if is_any(&TRANSFERS) => Activity::Transfer,
        _ => Activity::Compute,
    })
}

/// By call. On a host that has an accelerator, only waiting for input counts.
pub fn of_calls(query: &Query, has_accelerator: &[bool]) -> Vec<Option<Activity>> {
    let timeline = query.timeline;
    let by_label: Vec<_> = timeline.labels.iter().map(|label| named(timeline, label)).collect();
    // A trace that knows no ops, such as a compiler's, is busy in whatever its trees count.
    let generic = (!timeline.has_ops()).then(|| query.profile.table(View::Scope));

    let totals = query.profile.tables.totals(timeline, &Selection::default());
    let mut activities = Vec::with_capacity(timeline.calls.len());
    // Whether a call is, or is nested in, the input pipeline.
    let mut is_input = Vec::with_capacity(timeline.calls.len());
    for (index, call) in timeline.calls.iter().enumerate() {
        let named = by_label[call.label.index()];
        let outer = timeline.enclosers[index].map(|outer| outer.index());
        let is_in_input = outer.is_some_and(|outer| is_input[outer]);
        is_input.push(is_in_input || matches!(named, Named::Prefetch | Named::Work(Activity::InputWait)));
        let is_op = call.role == Role::Op
            || generic.as_ref().is_some_and(|table| call.role != Role::Step && table.records[index].is_some());
        activities.push(match named {
            _ if call.role.is_on_device() => Some(on_device(call, named)),
            _ if is_in_input || !call.role.is_counted() => None,
            Named::Work(Activity::InputWait) => Some(Activity::InputWait),
            _ if has_accelerator[query.host_of(call)] => None,
            Named::Work(Activity::Communication) if call.role == Role::Annotation => Some(Activity::Communication),
            Named::Work(activity) => is_op.then_some(activity),
            Named::Prefetch => None,
        });
        // An op of no length can fall within its neighbour, which makes that no loop.
        if let Some(outer) = outer.filter(|&outer| timeline.calls[outer].role.is_on_device() && totals.time[index] > 0)
        {
            activities[outer] = Some(Activity::Enclosing);
        }
    }
    activities
}

fn on_device(call: &Call, named: Named) -> Activity {
    match named {
        Named::Work(Activity::Communication) => Activity::Communication,
        _ if call.role == Role::Transfer => Activity::Transfer,
        Named::Work(activity) => activity,
        Named::Prefetch => Activity::Compute,
    }
}
