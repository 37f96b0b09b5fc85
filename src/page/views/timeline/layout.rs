//! Where processes, tracks and counters go, from top to bottom, in CSS pixels.

use opscope_session::protocol::{About, SliceKey};
use std::collections::BTreeSet;
use std::ops::Range;

pub const RULER_HEIGHT: f64 = 22.0;
pub const LANE_HEIGHT: f64 = 18.0;
const TRACK_PADDING: f64 = 4.0;
const PROCESS_HEIGHT: f64 = 24.0;
const COUNTER_HEIGHT: f64 = 44.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Id {
    Process(u32),
    Track(u32),
    Counter(u32),
}

/// How the user has arranged the tracks.
#[derive(Default)]
pub struct Arrangement {
    pub collapsed: BTreeSet<Id>,
    pub pinned: BTreeSet<Id>,
    /// Only tracks with this in their name, or in their process's, are listed.
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub id: Id,
    pub name: String,
    pub top: f64,
    pub height: f64,
    /// Empty unless it is a track.
    pub lanes: Range<u32>,
    pub can_collapse: bool,
    pub is_pinned: bool,
    /// A counter's highest value.
    pub peak: f64,
}

/// Pinned rows are placed from the top of the canvas, and the others from the top of what scrolls.
#[derive(Default)]
pub struct Layout {
    pinned: Vec<Row>,
    scrolling: Vec<Row>,
}

fn stack(rows: &mut Vec<Row>, row: Row) {
    rows.push(Row { top: rows.last().map_or(0.0, |last| last.top + last.height), ..row });
}

impl Row {
    pub fn lane_top(&self, lane: u32) -> f64 {
        self.top + TRACK_PADDING / 2.0 + f64::from(lane - self.lanes.start) * LANE_HEIGHT
    }

    /// In a collapsed track, every slice is at the one lane that is left.
    fn lane_top_of(&self, slice: SliceKey) -> f64 {
        self.lane_top(self.lanes.start.saturating_add(slice.depth).min(self.lanes.end - 1))
    }

    /// Its lanes that lie between two heights.
    pub fn lanes_between(&self, top: f64, bottom: f64) -> Range<u32> {
        let lane =
            |y: f64| self.lanes.start.saturating_add(((y - self.top - TRACK_PADDING / 2.0) / LANE_HEIGHT) as u32);
        lane(top).min(self.lanes.end)..lane(bottom).saturating_add(1).min(self.lanes.end)
    }
}

impl Layout {
    /// `depths` is the number of lanes that each track needs.
    pub fn new(about: &About, depths: &[u32], arrangement: &Arrangement) -> Self {
        let mut layout = Self::default();
        let filter = arrangement.filter.to_lowercase();
        let is_wanted = |name: &str| filter.is_empty() || name.to_lowercase().contains(&filter);
        let row = |id, name: &str, height| Row {
            id,
            name: name.into(),
            top: 0.0,
            height,
            lanes: 0..0,
            can_collapse: false,
            is_pinned: arrangement.pinned.contains(&id),
            peak: 0.0,
        };
        for (process, number) in about.processes.iter().zip(0..) {
            let tracks = process.tracks.iter().filter_map(|track| {
                let (id, depth) =
                    (Id::Track(track.id), depths.get(track.id as usize).copied().filter(|&depth| depth > 0)?);
                let shown = if arrangement.collapsed.contains(&id) { 1 } else { depth };
                let height = f64::from(shown) * LANE_HEIGHT + TRACK_PADDING;
                Some(Row {
                    lanes: track.first_lane..track.first_lane + shown,
                    can_collapse: depth > 1,
                    ..row(id, &track.name, height)
                })
            });
            let counters = process.counters.iter().map(|counter| Row {
                peak: counter.peak,
                ..row(Id::Counter(counter.id), &counter.name, COUNTER_HEIGHT)
            });
            let mut heading =
                Some(Row { can_collapse: true, ..row(Id::Process(number), &process.name, PROCESS_HEIGHT) });
            for member in tracks.chain(counters) {
                if member.is_pinned {
                    stack(&mut layout.pinned, Row { name: format!("{} · {}", member.name, process.name), ..member });
                } else if is_wanted(&process.name) || is_wanted(&member.name) {
                    heading.take().into_iter().for_each(|heading| stack(&mut layout.scrolling, heading));
                    if !arrangement.collapsed.contains(&Id::Process(number)) {
                        stack(&mut layout.scrolling, member);
                    }
                }
            }
        }
        layout
    }

    pub fn is_empty(&self) -> bool {
        self.pinned.is_empty() && self.scrolling.is_empty()
    }

    /// Where the scrolling rows begin on a canvas of this height. Pinned rows leave them a third of it.
    pub fn split(&self, height: f64) -> f64 {
        RULER_HEIGHT + self.pinned.last().map_or(0.0, |last| last.top + last.height).min(height * 0.66).floor()
    }

    pub fn scrolling_height(&self) -> f64 {
        self.scrolling.last().map_or(0.0, |last| last.top + last.height)
    }

    /// The rows within `margin` of the canvas, placed on it. The pinned ones come last, as they lie on top.
    pub fn on_screen(&self, scrolled: f64, height: f64, margin: f64) -> Vec<Row> {
        let split = self.split(height);
        let first = self.scrolling.partition_point(|row| row.top + row.height < scrolled - margin);
        let scrolling =
            self.scrolling[first..].iter().map(|row| Row { top: row.top - scrolled + split, ..row.clone() });
        let pinned = self.pinned.iter().map(|row| {
            let top = row.top + RULER_HEIGHT;
            Row { top, height: row.height.min(split - top), ..row.clone() }
        });
        scrolling.take_while(|row| row.top < height + margin).chain(pinned.take_while(|row| row.height > 0.0)).collect()
    }

    /// The top of a slice's lane, in what scrolls. `None` if its track is pinned or not listed.
    pub fn offset_of(&self, slice: SliceKey) -> Option<f64> {
        self.scrolling.iter().find(|row| row.id == Id::Track(slice.track)).map(|row| row.lane_top_of(slice))
    }

    /// The top of a slice's lane on the canvas, on screen or not.
    pub fn top_of(&self, slice: SliceKey, scrolled: f64, height: f64) -> Option<f64> {
        let pinned = self
            .pinned
            .iter()
            .find(|row| row.id == Id::Track(slice.track))
            .map(|row| row.lane_top_of(slice) + RULER_HEIGHT);
        pinned.or_else(|| Some(self.offset_of(slice)? - scrolled + self.split(height)))
    }
}
