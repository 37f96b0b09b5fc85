//! From a point or a slice to another slice.

use super::{Canvas, arrows_at};
use crate::protocol::Direction;
use opscope_engine::timeline::{Bits, Lane, SliceId, Span, Timeline};

impl Canvas<'_> {
    pub fn slice_at(&self, lane: u32, time: f64, reach: f64) -> Option<SliceId> {
        let (timeline, lane) = (self.timeline, self.timeline.lanes.get(lane as usize)?);
        let near = timeline.overlapping(lane, Span { start: (time - reach) as i64, end: (time + reach) as i64 });
        let split = near.start + timeline.slices.start[near.clone()].partition_point(|&start| start as f64 <= time);
        let sides = |bits: &Bits| [bits.last_in(near.start..split), bits.first_in(split..near.end)];
        let distance = |slice: &SliceId| {
            let span = timeline.span_of(*slice);
            (span.start as f64 - time).max(time - span.end as f64).max(0.0) as i64
        };
        [&self.slices.shown, &self.slices.context]
            .into_iter()
            .flat_map(sides)
            .flatten()
            .map(SliceId::new)
            .min_by_key(distance)
    }

    pub fn neighbour(&self, slice: SliceId, direction: Direction) -> Option<SliceId> {
        let (timeline, shown) = (self.timeline, &self.slices.shown);
        let (number, span) = (timeline.lane_of(slice), timeline.span_of(slice));
        let (lane, track) = (&timeline.lanes[number], timeline.track_of(slice));
        let overlapping = |lane: &Lane| {
            shown.members_in(timeline.overlapping(lane, span)).find(|&other| timeline.slices.end[other] > span.start)
        };
        match direction {
            Direction::Previous => shown.last_in(lane.slices.start..slice.index()).map(SliceId::new),
            Direction::Next => shown.first_in(slice.index() + 1..lane.slices.end).map(SliceId::new),
            Direction::Outer => {
                timeline.lanes[track.lanes.start..number].iter().rev().find_map(overlapping).map(SliceId::new)
            }
            Direction::Inner => {
                timeline.lanes[number + 1..track.lanes.end].iter().find_map(overlapping).map(SliceId::new)
            }
            Direction::FlowSource => arrows_at(timeline, slice).find(|&(_, to)| to == slice).map(|(from, _)| from),
            Direction::FlowTarget => arrows_at(timeline, slice).find(|&(from, _)| from == slice).map(|(_, to)| to),
        }
    }

    pub fn longest(&self, among: &Bits) -> Option<SliceId> {
        let timeline: &Timeline = self.timeline;
        let slices = among.members_in(0..timeline.slice_count());
        slices.map(SliceId::new).max_by_key(|&slice| timeline.span_of(slice).duration())
    }
}
