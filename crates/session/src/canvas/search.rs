//! Finding slices by name. Matches are ordered by start, and then by lane.

use super::{Canvas, found};
use crate::protocol::{Matches, Search};
use opscope_engine::options::{Field, Patterns, escape};
use opscope_engine::profile::Profile;
use opscope_engine::timeline::{Bits, Lane, SliceId};

/// The slices whose name or op holds the text, in either case, or has a match of the regex.
pub fn matching(profile: &Profile, search: &Search) -> Result<Bits, String> {
    let regex = if search.is_regex { search.text.clone() } else { format!("(?i){}", escape(&search.text)) };
    let patterns = Patterns::new(Field::ShowNameRegexes, &[regex]).map_err(|error| error.message)?;
    Ok(profile.slices_named(&patterns.unanchored()))
}

impl Canvas<'_> {
    /// The first match that has not ended by `time`, or else the first of all.
    pub fn match_from(&self, matches: &Bits, time: i64) -> Matches {
        let (timeline, slices) = (self.timeline, &self.timeline.slices);
        let in_lane = |lane: &Lane| {
            let ended = slices.end[lane.slices.clone()].partition_point(|&end| end < time);
            matches.first_in(lane.slices.start + ended..lane.slices.end)
        };
        let first = timeline.lanes.iter().filter_map(in_lane).min_by_key(|&slice| (slices.start[slice], slice));
        first.map_or_else(|| self.next_match(matches, None, false), |slice| self.placed(matches, Some(slice)))
    }

    /// The first row of a lane that does not come before `slice`.
    fn split(&self, lane: &Lane, slice: usize) -> usize {
        let (starts, wins_ties) = (&self.timeline.slices.start, lane.slices.start < slice);
        let is_earlier = |&start: &i64| start < starts[slice] || (wins_ties && start == starts[slice]);
        if lane.slices.contains(&slice) {
            slice
        } else {
            lane.slices.start + starts[lane.slices.clone()].partition_point(is_earlier)
        }
    }

    fn placed(&self, matches: &Bits, slice: Option<usize>) -> Matches {
        let found = slice.map(|slice| {
            let before =
                self.timeline.lanes.iter().map(|lane| matches.count_in(lane.slices.start..self.split(lane, slice)));
            (before.sum::<usize>() as u32 + 1, found(self.timeline, SliceId::new(slice)))
        });
        Matches { count: matches.count() as u32, found }
    }

    /// The match after `from`, or before it, going round at the ends.
    pub fn next_match(&self, matches: &Bits, from: Option<SliceId>, is_backward: bool) -> Matches {
        let (timeline, starts) = (self.timeline, &self.timeline.slices.start);
        let order = |slice: usize| (starts[slice], slice);
        let nearest = |from: Option<usize>| {
            let in_lane = |lane: &Lane| match (from.map(|from| (from, self.split(lane, from))), is_backward) {
                (Some((_, at)), true) => matches.last_in(lane.slices.start..at),
                (Some((from, at)), false) => {
                    matches.first_in(at + usize::from(lane.slices.contains(&from))..lane.slices.end)
                }
                (None, true) => matches.last_in(lane.slices.clone()),
                (None, false) => matches.first_in(lane.slices.clone()),
            };
            let candidates = timeline.lanes.iter().filter_map(in_lane).map(order);
            if is_backward { candidates.max() } else { candidates.min() }
        };
        self.placed(matches, nearest(from.map(SliceId::index)).or_else(|| nearest(None)).map(|(_, slice)| slice))
    }
}
