//! Which lanes are needed, and the minimap.

use super::Canvas;
use crate::protocol::{Lanes, Window};
use opscope_engine::timeline::Lane;

const MINIMAP_BUCKETS: usize = 400;
/// Strays that stretch the whole to more than this many times the activity would flatten the minimap.
const MAX_EMPTY_FACTOR: i64 = 5;

impl Canvas<'_> {
    pub fn lanes(&self) -> Lanes {
        let (timeline, slices) = (self.timeline, self.slices);
        let is_needed = |lane: &Lane| [&slices.shown, &slices.context].iter().any(|bits| bits.first_in(lane.slices.clone()).is_some());
        let depth = |track| timeline.lanes_of(track).iter().rposition(is_needed).map_or(0, |last| last as u32 + 1);
        let is_mostly_empty = timeline.span.duration() / MAX_EMPTY_FACTOR > timeline.activity.duration();
        let extent = if is_mostly_empty { timeline.activity } else { timeline.span };

        let pixel = (extent.duration() as f64 / MINIMAP_BUCKETS as f64).max(1.0);
        let window = Window { start: extent.start as f64, pixel, width: MINIMAP_BUCKETS as u32 };
        let mut busy = [vec![0.0; MINIMAP_BUCKETS], vec![0.0; MINIMAP_BUCKETS]];
        for lane in &timeline.lanes {
            let process = &timeline.processes[timeline.tracks[lane.track.index()].process.index()];
            let buckets = &mut busy[usize::from(process.is_accelerator)];
            self.visit(lane, &slices.shown, window, |piece, left, right| {
                if timeline.calls[piece.call.index()].role.is_counted() {
                    for bucket in left.max(0.0) as usize..(right.ceil().max(0.0) as usize).min(MINIMAP_BUCKETS) {
                        buckets[bucket] += (right.min(bucket as f64 + 1.0) - left.max(bucket as f64)) as f32;
                    }
                }
            });
        }
        Lanes {
            depths: timeline.tracks.iter().map(depth).collect(),
            shown_slices: slices.shown.count() as u32,
            all_slices: timeline.slice_count() as u32,
            extent,
            busy,
        }
    }
}
