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
    /// The match after `from`, or before it, going round at the ends.
    pub fn next_match(&self, matches: &Bits, from: Option<SliceId>, is_backward: bool) -> Matches {
        let (timeline, starts) = (self.timeline, &self.timeline.slices.start);
        let order = |slice: usize| (starts[slice], slice);
        // The first row of a lane that does not come before `slice`.
        let split = |lane: &Lane, slice: usize| {
            let earlier = |tie: bool| {
                starts[lane.slices.clone()]
                    .partition_point(|&start| start < starts[slice] || (tie && start == starts[slice]))
            };
            if lane.slices.contains(&slice) { slice } else { lane.slices.start + earlier(lane.slices.start < slice) }
        };
        let nearest = |from: Option<usize>| {
            let in_lane = |lane: &Lane| match (from.map(|from| (from, split(lane, from))), is_backward) {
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
        let found = nearest(from.map(SliceId::index)).or_else(|| nearest(None)).map(|(_, slice)| {
            let before: usize =
                timeline.lanes.iter().map(|lane| matches.count_in(lane.slices.start..split(lane, slice))).sum();
            (before as u32 + 1, found(timeline, SliceId::new(slice)))
        });
        Matches { count: matches.count() as u32, found }
    }
}
