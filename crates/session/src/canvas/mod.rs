//! The timeline as the page draws it: only what is on screen, at the screen's resolution.

mod frame;
mod navigate;
mod overview;
mod search;

pub use search::matching;

use crate::names::color;
use crate::protocol::{Found, SliceKey};
use opscope_engine::query::ShownSlices;
use opscope_engine::timeline::{SliceId, Timeline};

/// A timeline under the current filters.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub timeline: &'a Timeline,
    pub slices: &'a ShownSlices,
    /// By call.
    pub colors: &'a [u8],
}

pub fn colors(timeline: &Timeline) -> Vec<u8> {
    let by_label: Vec<_> = timeline.labels.iter().map(|label| color(&timeline.strings[label.title])).collect();
    timeline.calls.iter().map(|call| by_label[call.label.index()]).collect()
}

pub fn key_of(timeline: &Timeline, slice: SliceId) -> SliceKey {
    let lane = timeline.lane_of(slice);
    let track = timeline.lanes[lane].track.index();
    SliceKey {
        track: track as u32,
        depth: (lane - timeline.tracks[track].lanes.start) as u32,
        span: timeline.span_of(slice),
    }
}

pub fn find(timeline: &Timeline, key: SliceKey) -> Option<SliceId> {
    let lane = timeline.lanes_of(timeline.tracks.get(key.track as usize)?).get(key.depth as usize)?;
    timeline.overlapping(lane, key.span).map(SliceId::new).find(|&slice| timeline.span_of(slice) == key.span)
}

pub fn found(timeline: &Timeline, slice: SliceId) -> Found {
    Found { key: key_of(timeline, slice), title: crate::names::shortened(timeline.title(timeline.call_of(slice))) }
}

/// The arrows that end at a slice or start from it.
pub fn arrows_at(timeline: &Timeline, slice: SliceId) -> impl Iterator<Item = (SliceId, SliceId)> + '_ {
    const MAX_ARROWS: usize = 200;
    timeline.arrows().iter().copied().filter(move |&(from, to)| from == slice || to == slice).take(MAX_ARROWS)
}
