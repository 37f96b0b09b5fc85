//! What a profile's producers mean, as typed facts. Each is made when it is first asked for, and kept.
//!
//! Analyses read these, and never a slice's arguments or a producer's words.

mod allocators;
mod costs;
mod passes;

pub use crate::producers::{Allocation, Cost, DeviceSheet, KernelSettings, Pass, Purpose, ShapedCase};
pub use allocators::{Allocator, MemoryEvent};
pub use costs::instruction_cost;
pub use passes::Scopes;

use crate::producers::Named;
use crate::profile::Profile;
use crate::timeline::{Call, ProducerSet, SliceId, Timeline};
use std::cell::OnceCell;

/// The types of the rows that only hold ops.
pub const ANNOTATION: &str = "annotation";
pub const MODULE: &str = "nn.Module";

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    profile: &'a Profile,
    timeline: &'a Timeline,
}

/// By label.
struct Purposes(Vec<OnceCell<Option<Purpose>>>);

impl Profile {
    pub(crate) fn facts(&self) -> Facts<'_> {
        Facts { profile: self, timeline: &self.timeline }
    }
}

impl<'a> Facts<'a> {
    pub fn purpose(self, call: &Call) -> Option<Purpose> {
        let timeline = self.timeline;
        let known = self.profile.derived.get_or_init(|| Purposes(vec![OnceCell::new(); timeline.labels.len()]));
        *known.0[call.label.index()].get_or_init(|| {
            let named = Named::new(timeline.label(call), &timeline.strings);
            ProducerSet::of_profile(self.profile).ask(|producer| producer.purpose(&named))
        })
    }

    pub fn is_blocked(self, call: &Call) -> bool {
        self.purpose(call) == Some(Purpose::Blocked)
    }

    fn producers_of(self, slice: SliceId) -> ProducerSet {
        ProducerSet::of_call(self.timeline, self.timeline.call_of(slice))
    }

    pub fn kernel_settings(self, kernel: SliceId) -> KernelSettings {
        let args = self.timeline.args_of(kernel);
        self.producers_of(kernel).ask(|producer| producer.kernel_settings(&args)).unwrap_or_default()
    }

    /// A run's duration by its device's own clock, in picoseconds.
    pub fn device_clock(self, slice: SliceId) -> Option<f64> {
        let args = self.timeline.args_of(slice);
        self.producers_of(slice).ask(|producer| producer.device_clock(&args))
    }

    /// By process.
    pub fn sheets(self) -> &'a [DeviceSheet] {
        self.profile.derived.get_or_init::<Vec<DeviceSheet>>(|| sheets(self.timeline))
    }
}

/// By process.
pub fn sheets(timeline: &Timeline) -> Vec<DeviceSheet> {
    let sheets = (timeline.processes.iter())
        .map(|process| timeline.producers[process.host].ask(|producer| producer.device(timeline, process)));
    sheets.map(Option::unwrap_or_default).collect()
}

/// Its name in the trees.
pub fn row_name<'a>(timeline: &'a Timeline, call: &Call) -> &'a str {
    let title = timeline.title(call);
    ProducerSet::of_call(timeline, call).ask(|producer| producer.row_name(call.role, title)).unwrap_or(title)
}
