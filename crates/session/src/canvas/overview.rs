//! Which lanes are needed, and the minimap.

use super::Canvas;
use crate::protocol::{Lanes, Window};
use opscope_engine::timeline::Lane;

const MINIMAP_BUCKETS: usize = 400;

impl Canvas<'_> {
    pub fn lanes(&self) -> Lanes {
        let (timeline, slices) = (self.timeline, self.slices);
        let is_needed = |lane: &Lane| {
            [&slices.shown, &slices.context].iter().any(|bits| bits.first_in(lane.slices.clone()).is_some())
        };
        let depth = |track| timeline.lanes_of(track).iter().rposition(is_needed).map_or(0, |last| last as u32 + 1);
        let extent = timeline.activity;
        let pixel = (extent.duration() as f64 / MINIMAP_BUCKETS as f64).max(1.0);
        let window = Window { start: extent.start as f64, pixel, width: MINIMAP_BUCKETS as u32 };
        let mut busy = [vec![0.0; MINIMAP_BUCKETS], vec![0.0; MINIMAP_BUCKETS]];
        for lane in &timeline.lanes {
            self.visit(lane, &slices.shown, window, |piece, left, right| {
                let role = timeline.calls[piece.call.index()].role;
                let buckets = &mut busy[usize::from(role.is_on_device())];
                if role.is_counted() {
                    let touched = buckets.iter_mut().zip(0..).take(right.ceil() as usize).skip(left as usize);
                    touched.for_each(|(busy, at)| {
                        *busy += (right.min(f64::from(at + 1)) - left.max(f64::from(at))) as f32
                    });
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
