//! `ProfileProto`, in which tfprof has already joined the parts.

use super::{
    nodes::{Input, Node, Nodes, is_channels_last},
    stacks::read_stack,
};
use crate::{
    profile::{GraphNode, Run, StepRecord, Strings},
    proto::tensorflow::tfprof::{ExecProfile, ProfileNode, ProfileProto},
};

impl Nodes {
    pub fn add_profile(&mut self, profile: &ProfileProto) {
        self.steps.extend(&profile.steps);
        let strings = &mut self.ops.strings;
        for saved in profile.nodes.values() {
            let node = self.by_name.entry(saved.name.clone()).or_insert_with(|| read_node(saved, profile, strings));
            for (&step, exec) in &saved.execs {
                self.steps.insert(step);
                add_exec(node.measures.records.entry(step).or_default(), exec, strings);
            }
        }
    }
}

fn read_node(saved: &ProfileNode, profile: &ProfileProto, strings: &mut Strings) -> Node {
    let input = |(&position, id)| Input {
        position,
        producer: profile.nodes.get(id).map(|producer| producer.name.clone()).unwrap_or_default(),
        slot: saved.src_output_index.get(id).copied().unwrap_or(0),
    };
    Node {
        kind: strings.intern(&saved.op),
        device: (!saved.canonical_device.is_empty()).then(|| strings.intern(&saved.canonical_device)),
        types: saved.op_types.iter().map(|name| strings.intern(name)).collect(),
        shape: saved.shape.clone(),
        output_shapes: saved.output_shapes.iter().map(|(&slot, shape)| (slot, shape.int64_values.clone())).collect(),
        inputs: saved.inputs.iter().map(input).collect(),
        stack: read_stack(saved.trace.as_ref(), &profile.id_to_string, strings),
        measures: GraphNode {
            float_ops: saved.float_ops,
            is_channels_last: is_channels_last(&saved.attrs),
            ..GraphNode::default()
        },
    }
}

fn add_exec(record: &mut StepRecord, exec: &ExecProfile, strings: &mut Strings) {
    record.run_count = record.run_count.saturating_add(exec.run_count);
    for (lanes, is_kernel) in [(&exec.cpu_execs, false), (&exec.accelerator_execs, true)] {
        for (lane, runs) in lanes {
            let lane = strings.intern(lane);
            let times = runs.times.iter().filter_map(|pair| pair.int64_values.first_chunk());
            record.runs.extend(times.map(|&[start, duration]| Run { lane, is_kernel, start, duration }));
        }
    }
    for memory in &exec.memory_execs {
        record.add_bytes([memory.requested_bytes, memory.peak_bytes, memory.residual_bytes, memory.output_bytes]);
        if memory.allocator_bytes_in_use > 0 {
            record.levels.push((memory.memory_micros, memory.allocator_bytes_in_use));
        }
    }
    record.allocations.extend(exec.allocations.iter().map(|change| (change.alloc_micros, change.alloc_bytes)));
}
