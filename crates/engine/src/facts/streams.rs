//! The waits between streams that a file states.

use super::Facts;
use crate::HashMap;
use crate::timeline::{Role, SliceId};

impl Facts<'_> {
    /// For each kernel that waited for an event, the kernel that came before that event. `streams` are in time order.
    pub fn stream_waits(self, streams: &[&[SliceId]]) -> HashMap<SliceId, SliceId> {
        let timeline = self.timeline;
        let queued =
            |kernel: SliceId| self.producers_of(kernel).ask(|producer| producer.queued_as(&timeline.args_of(kernel)));
        let before = |kernels: &[SliceId], call: u64| {
            kernels.partition_point(|&kernel| queued(kernel).is_none_or(|(_, own)| own < call))
        };
        let mut waits = HashMap::default();
        for &kernels in streams {
            let track = timeline.track_of(kernels[0]);
            let markers = timeline.slices_on(track).filter(|&slice| timeline.call_of(slice).role == Role::Marker);
            for marker in markers {
                let args = timeline.args_of(marker);
                let Some(wait) = self.producers_of(marker).ask(|producer| producer.stream_wait(&args)) else {
                    continue;
                };
                let is_awaited = |other: &&&[SliceId]| {
                    timeline.call_of(other[0]).process == track.process
                        && queued(other[0]).is_some_and(|(stream, _)| stream == wait.stream)
                };
                let awaited =
                    streams.iter().find(is_awaited).and_then(|other| other[..before(other, wait.recorded_at)].last());
                waits.extend(kernels.get(before(kernels, wait.awaited_at)).copied().zip(awaited.copied()));
            }
        }
        waits
    }
}
