//! Each allocator's events, in time order.

use super::{Allocation, Facts, Purpose};
use crate::groups::Groups;
use crate::timeline::{Call, Counter, Role, SliceId};
use crate::units::Picos;

#[derive(Clone, Copy)]
pub struct MemoryEvent {
    pub time: Picos,
    /// Negative for a release.
    pub bytes: f64,
    /// Afterwards. Where the file has no totals, a running sum from the capture's start.
    pub in_use: f64,
    /// The part of that which XLA holds for running its programs.
    pub stack: f64,
    /// The address, or else the size: what pairs a release with its allocation.
    pub block: u64,
    /// `None` for a sample of a counter.
    pub slice: Option<SliceId>,
}

pub struct Allocator {
    pub name: String,
    pub events: Vec<MemoryEvent>,
    pub capacity: Option<f64>,
    pub reserved: Option<f64>,
}

impl<'a> Facts<'a> {
    pub fn allocation(self, slice: SliceId) -> Option<Allocation> {
        let (title, args) = (self.timeline.title(self.timeline.call_of(slice)), self.timeline.args_of(slice));
        self.producers_of(slice).ask(|producer| producer.allocation(title, &args))
    }

    /// Quicker than finding them.
    pub fn has_allocators(self) -> bool {
        let is_event = |call: &Call| call.role == Role::Runtime && self.purpose(call) == Some(Purpose::MemoryEvent);
        self.timeline.counters.iter().any(|counter| self.allocator_of(counter).is_some())
            || self.timeline.calls.iter().any(is_event)
    }

    fn allocator_of(self, counter: &'a Counter) -> Option<&'a str> {
        let process = &self.timeline.processes[counter.process.index()];
        let named = || {
            self.timeline.producers[process.host]
                .ask(|producer| producer.allocator_of_counter(&process.name, &counter.name))
        };
        counter.allocator.as_deref().or_else(named)
    }

    pub fn allocators(self) -> &'a [Allocator] {
        self.profile.derived.get_or_init::<Vec<Allocator>>(|| self.find_allocators())
    }

    fn find_allocators(self) -> Vec<Allocator> {
        let timeline = self.timeline;
        let new = |host: usize, name: &str| {
            let name = if timeline.hosts.len() > 1 {
                format!("{}: {name}", timeline.hosts[host].title())
            } else {
                name.into()
            };
            Allocator { name, events: Vec::new(), capacity: None, reserved: None }
        };
        let mut allocators = Groups::new();
        let hosts: Vec<_> = (timeline.calls.iter())
            .map(|call| (self.purpose(call) == Some(Purpose::MemoryEvent)).then(|| timeline.host_of(call)))
            .collect();
        for (slice, host) in timeline.slices_with(&hosts) {
            let Some(Allocation { allocator: name, bytes, in_use, stack, capacity, reserved, address, .. }) =
                self.allocation(slice)
            else {
                continue;
            };
            let allocator = allocators.entry((host, name.clone()), || new(host, &name));
            allocator.capacity = capacity.or(allocator.capacity);
            allocator.reserved =
                reserved.filter(|&held| held > allocator.reserved.unwrap_or(0.0)).or(allocator.reserved);
            let (time, block) = (timeline.span_of(slice).start, address.unwrap_or(bytes.abs() as u64));
            let in_use = in_use.unwrap_or(f64::NAN);
            allocator.events.push(MemoryEvent { time, bytes, in_use, stack, block, slice: Some(slice) });
        }
        for counter in &timeline.counters {
            let process = &timeline.processes[counter.process.index()];
            let Some(name) = self.allocator_of(counter) else { continue };
            let sample = |(&time, &in_use)| MemoryEvent { time, bytes: 0.0, in_use, stack: 0.0, block: 0, slice: None };
            let allocator = allocators.entry((process.host, name.to_owned()), || new(process.host, name));
            allocator.events.extend(counter.times.iter().zip(&counter.values).map(sample));
        }
        for allocator in &mut allocators.items {
            allocator.events.sort_by_key(|event| event.time);
            let mut level = 0.0;
            for event in &mut allocator.events {
                level = if event.in_use.is_nan() { level + event.bytes } else { event.in_use };
                event.in_use = level;
            }
        }
        allocators.items
    }
}

#[cfg(test)]
mod tests {
    use crate::import::open_bytes;

    #[test]
    fn step_statistics_give_each_allocator_its_levels() {
        let text = "step_stats { dev_stats { device: '/gpu:0' node_stats { node_name: 'a' all_start_micros: 5 \
                    memory { allocator_name: 'GPU_0_bfc' allocator_bytes_in_use: 700 } } } }";
        let profile = open_bytes("run.pbtxt", text.as_bytes()).unwrap();
        let found = profile.facts().allocators().iter();
        let levels: Vec<_> = found.map(|allocator| (&*allocator.name, allocator.events[0].in_use)).collect();
        assert_eq!(levels, [("GPU_0_bfc", 700.0)]);
    }
}
