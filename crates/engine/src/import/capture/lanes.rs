//! Finds each slice of a track a lane in which it overlaps no other.

use crate::units::Picos;

/// Bounds the search for a free lane where very many slices overlap.
const MAX_LANE_PROBES: usize = 128;

/// A lane, and how many slices come before one in it.
#[derive(Clone, Copy)]
pub struct Seat {
    pub lane: u32,
    pub place: u32,
}

/// The end of the last slice in each lane, and how many slices it has.
#[derive(Default)]
pub struct Lanes {
    lanes: Vec<(Picos, u32)>,
    cursor: usize,
}

impl Lanes {
    /// In lane `from` if that is free, and otherwise below it. Slices must come in time order.
    #[inline(always)]
    pub fn seat(&mut self, from: usize, start: Picos, end: Picos) -> Seat {
        let lane =
            if self.lanes.get(from).is_some_and(|lane| lane.0 <= start) { from } else { self.free_lane(from, start) };
        let place = self.lanes[lane].1;
        self.lanes[lane] = (end, place + 1);
        Seat { lane: lane as u32, place }
    }

    pub fn lengths(&self) -> impl Iterator<Item = usize> {
        self.lanes.iter().map(|&(_, len)| len as usize)
    }

    #[inline(never)]
    fn free_lane(&mut self, from: usize, start: Picos) -> usize {
        let count = self.lanes.len();
        let is_free = |lane: &usize| self.lanes[*lane].0 <= start;
        let near = (from..count).take(MAX_LANE_PROBES).find(is_free);
        let far = || (self.cursor.max(from)..count).chain(from..count).take(MAX_LANE_PROBES).find(is_free);
        let lane = near.or_else(far).unwrap_or(count);
        if near.is_none() {
            self.cursor = if lane < count { lane } else { (self.cursor + MAX_LANE_PROBES) % (count + 1) };
        }
        if lane == count {
            self.lanes.push((0, 0));
        }
        lane
    }
}
