//! The events of one traced step, as tfprof counts them.

use super::nodes::{Node, Nodes, before_colon};
use crate::{
    profile::{Run, StepRecord},
    proto::tensorflow::{NodeExecStats, StepStats},
};

impl Nodes {
    pub fn add_step(&mut self, step: i64, stats: &StepStats) {
        self.steps.insert(step);
        for events in &stats.dev_stats {
            let lane_name = events.device.to_ascii_lowercase();
            let lane = self.ops.strings.intern(&lane_name);
            let (is_kernel, is_device) = (lane_name.contains("stream:all"), is_device(&lane_name));
            for event in &events.node_stats {
                let Some(node) = self.node_for(before_colon(&event.node_name)) else { continue };
                if is_device && *node.device.get_or_insert(lane) != lane {
                    continue;
                }
                let record = node.measures.records.entry(step).or_default();
                if event.all_start_micros <= 0 || !(is_kernel || is_device) {
                    continue;
                }
                let duration = if event.op_end_rel_micros == 0 { 1 } else { event.op_end_rel_micros };
                record.runs.push(Run { lane, is_kernel, start: event.all_start_micros, duration });
                if is_device {
                    record.run_count = record.run_count.saturating_add(1);
                    add_memory(record, event);
                }
            }
        }
    }

    /// The runtime adds nodes of its own to a graph. Their op type is unknown, so their name stands in for it.
    fn node_for(&mut self, name: &str) -> Option<&mut Node> {
        let is_plumbing = name == "_SOURCE" || name == "RecvTensor" || name.contains("MEMCPY");
        if !is_plumbing && !self.by_name.contains_key(name) {
            self.by_name.insert(name.to_owned(), Node { kind: self.ops.strings.intern(name), ..Node::default() });
        }
        self.by_name.get_mut(name)
    }
}

/// Whether the lane is a device itself, such as `…/device:gpu:0`, and not one of its streams.
fn is_device(lane: &str) -> bool {
    let Some((_, last)) = lane.rsplit_once('/') else { return false };
    let kind_and_number = last.strip_prefix("device:").unwrap_or(last).split_once(':');
    matches!(kind_and_number, Some(("cpu" | "gpu", number)) if number.parse::<u64>().is_ok())
}

fn add_memory(record: &mut StepRecord, event: &NodeExecStats) {
    if let Some(stats) = &event.memory_stats {
        let both = stats.temp_memory_size.saturating_add(stats.persistent_memory_size);
        record.add_bytes([both, both, stats.persistent_memory_size, 0]);
    }
    for output in &event.output {
        if let Some(block) = output.tensor_description.as_ref().and_then(|it| it.allocation_description.as_ref()) {
            record.add_bytes([0, 0, 0, block.requested_bytes.max(block.allocated_bytes)]);
        }
    }
    let mut level = 0;
    for used in &event.memory {
        record.add_bytes([used.total_bytes, used.peak_bytes, used.live_bytes, 0]);
        if used.allocator_name.contains("GPU") {
            level = level.max(used.allocator_bytes_in_use);
            let changes = used.allocation_records.iter().map(|change| (change.alloc_micros, change.alloc_bytes));
            record.allocations.extend(changes);
        }
    }
    if level > 0 {
        record.levels.push((event.all_start_micros.saturating_add(event.op_end_rel_micros), level));
    }
}
