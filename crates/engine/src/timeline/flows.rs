use super::{Role, SliceId, Span, Timeline, TrackId};
use crate::units::Picos;
use std::cell::OnceCell;

/// Slices that partly overlap can leave a few empty lanes above a nested one.
const MAX_EMPTY_LANES: usize = 4;

/// A place that a flow passes through.
#[derive(Clone, Copy, Debug)]
pub struct FlowPoint {
    pub id: u64,
    pub track: TrackId,
    pub time: Picos,
    /// It begins a new flow, even if its id was used before.
    pub is_start: bool,
    /// It belongs to the next slice to begin, not to the one around it.
    pub binds_to_next: bool,
}

/// Arrows between slices. They are tied to their slices when first asked for, as most sessions never ask.
#[derive(Default)]
pub struct Flows {
    points: Vec<FlowPoint>,
    arrows: OnceCell<Vec<(SliceId, SliceId)>>,
}

impl Flows {
    pub(crate) fn shift(&mut self, by: impl Fn(TrackId) -> Picos) {
        self.points.iter_mut().for_each(|point| point.time += by(point.track));
    }

    pub fn new(points: Vec<FlowPoint>) -> Self {
        Self { points, arrows: OnceCell::new() }
    }
}

impl Timeline {
    /// Every arrow as (from, to), launches included.
    pub fn arrows(&self) -> &[(SliceId, SliceId)] {
        self.flows.arrows.get_or_init(|| {
            let mut points: Vec<_> = self.flows.points.iter().collect();
            points.sort_by_key(|point| (point.id, point.time, !point.is_start));
            let pairs = points.windows(2).filter(|pair| pair[0].id == pair[1].id && !pair[1].is_start);
            let bound = pairs.filter_map(|pair| Some((self.slice_at(pair[0])?, self.slice_at(pair[1])?)));
            let mut arrows: Vec<_> = bound.filter(|(from, to)| from != to).chain(self.launches.clone()).collect();
            arrows.sort_unstable();
            arrows.dedup();
            arrows
        })
    }

    fn slice_at(&self, point: &FlowPoint) -> Option<SliceId> {
        let lanes = self.lanes_of(&self.tracks[point.track.index()]);
        let start = &self.slices.start;
        if point.binds_to_next {
            let next = lanes.iter().filter_map(|lane| {
                let later = start[lane.slices.clone()].partition_point(|&start| start < point.time);
                lane.slices.clone().nth(later)
            });
            return next.min_by_key(|&slice| start[slice]).map(SliceId::new);
        }
        let mut innermost = None;
        let mut empty_lanes = 0;
        for lane in lanes {
            match self.overlapping(lane, Span { start: point.time, end: point.time }).next_back() {
                // A slice that is just ending is not around the point.
                Some(slice) if self.slices.end[slice] > point.time || start[slice] == point.time => {
                    // An annotation that PyTorch repeats on a stream can lie below the one kernel that it covers.
                    let is_marker = self.call_of(SliceId::new(slice)).role == Role::Marker;
                    (innermost, empty_lanes) = (innermost.filter(|_| is_marker).or(Some(SliceId::new(slice))), 0);
                }
                _ if empty_lanes == MAX_EMPTY_LANES => break,
                _ => empty_lanes += 1,
            }
        }
        innermost
    }
}
