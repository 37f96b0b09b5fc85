//! Each allocator's use over time, its peak, and what was alive then.

use super::build::{Listing, rank};
use super::{ChartKind, Description, Entry, Point, Query, Section, Series, Unit};
use crate::HashMap;
use crate::facts::{Allocation, Allocator, MemoryEvent};
use crate::groups::Groups;
use crate::timeline::{SliceId, Span};
use crate::tree::View;

const NO_EVENTS: &str = "The file has no allocation events. Capture with PyTorch's profile_memory=True. TensorFlow and \
                         JAX record them for accelerators' allocators, with the host tracer at level 2 or more.";

/// Blocks of one op and shape that were alive at a peak.
struct Holding<'a> {
    allocator: &'a str,
    op: String,
    shape: String,
    bytes: f64,
    blocks: Option<usize>,
    peak: f64,
    slice: Option<SliceId>,
}

pub const ENTRY: Entry = Entry {
    description: Description::new("memory", "Memory", "Each allocator's peak, and what was alive at it"),
    applies: |profile| profile.facts().has_allocators(),
    run: |query| Ok(sections(query).into()),
};

fn sections(query: &Query) -> Vec<Section> {
    let allocators = query.facts.allocators();
    if allocators.is_empty() {
        return vec![Section::missing("allocators", "Memory", NO_EVENTS)];
    }
    let mut peaks: Vec<_> = allocators.iter().filter_map(|allocator| allocator.peak_in(query.window())).collect();
    rank(&mut peaks, |peak| peak.event().in_use);

    let curves = peaks.iter().map(|peak| {
        let point = |event: &MemoryEvent| Point {
            x: event.time as f64,
            y: event.in_use,
            label: String::new(),
            link: event.slice.map(Into::into),
        };
        Series::curve(&peak.allocator.name, peak.window, |event| event.in_use, point)
    });
    let axes = [("Time", Unit::Picos), ("In use", Unit::Bytes)];
    let table = Listing::new(&peaks)
        .text("allocator", "Allocator", "As the file names it.", |peak| peak.allocator.name.as_str())
        .column(
            "peak_bytes",
            "Peak",
            Unit::Bytes,
            "The most in use at once. Where the file has no totals, the most above the level at the start.",
            |peak| peak.event().in_use,
        )
        .time("peak_time", "At", "When the peak was first reached, from the profile's origin.", |peak| {
            peak.event().time
        })
        .column("final_bytes", "At the end", Unit::Bytes, "In use after the last event.", |peak| {
            peak.window.last().map(|event| event.in_use)
        })
        .column(
            "reserved_bytes",
            "Reserved",
            Unit::Bytes,
            "The most that PyTorch's cache held, in use or not.",
            |peak| peak.allocator.reserved,
        )
        .column("capacity_bytes", "Capacity", Unit::Bytes, "What the allocator may use.", |peak| {
            peak.allocator.capacity
        })
        .column("events", "Events", Unit::Count, "Allocations and releases.", |peak| peak.window.len())
        .links(|peak| peak.event().slice);
    let mut holdings: Vec<_> = peaks.iter().flat_map(|peak| peak.holdings(query)).collect();
    rank(&mut holdings, |holding| holding.bytes);
    let alive = Listing::new(&holdings)
        .text("op", "Op", "The op that made the allocation.", |holding| holding.op.as_str())
        .column("bytes", "Bytes", Unit::Bytes, "Allocated before the peak, and not yet released.", |holding| {
            holding.bytes
        })
        .column("share", "Share", Unit::Fraction, "Of its allocator's peak.", |holding| holding.bytes / holding.peak)
        .column("blocks", "Blocks", Unit::Count, "Separate allocations.", |holding| holding.blocks)
        .text("shape", "Shape", "Of the tensor, where the file has it.", |holding| holding.shape.as_str())
        .text("allocator", "Allocator", "As the file names it.", |holding| holding.allocator)
        .links(|holding| holding.slice);
    vec![
        table.section("allocators", "Allocators").noted("Of the filters, only the step and a range's time apply."),
        Section::chart("memory_chart", "Memory in use", ChartKind::Steps, axes, curves.collect()),
        alive.section("alive", "Alive at the peak"),
    ]
}

struct Peak<'a> {
    allocator: &'a Allocator,
    /// The events of the chosen step.
    window: &'a [MemoryEvent],
    /// Among all of the allocator's events.
    place: usize,
}

impl Allocator {
    fn peak_in(&self, span: Span) -> Option<Peak<'_>> {
        let first = self.events.partition_point(|event| event.time < span.start);
        let last = self.events.partition_point(|event| event.time <= span.end);
        let place = (first..last).rev().max_by(|&a, &b| self.events[a].in_use.total_cmp(&self.events[b].in_use))?;
        Some(Peak { allocator: self, window: &self.events[first..last], place })
    }
}

impl<'a> Peak<'a> {
    fn event(&self) -> &'a MemoryEvent {
        &self.allocator.events[self.place]
    }

    fn holdings(&self, query: &Query) -> Vec<Holding<'a>> {
        let mut blocks = HashMap::<u64, Vec<(SliceId, f64)>>::default();
        for (slice, event) in
            self.allocator.events[..=self.place].iter().filter_map(|event| Some((event.slice?, event)))
        {
            let alive = blocks.entry(event.block).or_default();
            if event.bytes > 0.0 {
                alive.push((slice, event.bytes))
            } else {
                alive.truncate(alive.len().saturating_sub(1))
            }
        }
        let mut alive: Vec<_> = blocks.into_values().flatten().collect();
        alive.sort_by_key(|&(slice, _)| slice);

        let (timeline, scopes) = (query.timeline, query.profile.table(View::Scope));
        let (allocator, peak) = (self.allocator.name.as_str(), self.event().in_use);
        let mut holdings = Groups::new();
        for &(slice, bytes) in &alive {
            let Allocation { op, shape, .. } = query.facts.allocation(slice).unwrap_or_default();
            let enclosing = timeline.call_of(slice).parent.map(|parent| match scopes.records[parent.index()] {
                Some(record) => &scopes.ops.strings[scopes.ops[record].name],
                None => timeline.title(&timeline.calls[parent.index()]),
            });
            let op = if op.is_empty() { enclosing.unwrap_or("(outside any op)").to_owned() } else { op };
            let key = (op.clone(), shape.clone());
            let holding = holdings.entry(key, || Holding {
                allocator,
                op,
                shape,
                bytes: 0.0,
                blocks: None,
                peak,
                slice: Some(slice),
            });
            holding.bytes += bytes;
            *holding.blocks.get_or_insert(0) += 1;
        }
        let stack = self.event().stack;
        let earlier = peak - stack - alive.iter().map(|(_, bytes)| bytes).sum::<f64>();
        for (op, bytes) in [("(reserved for running programs)", stack), ("(allocated before the capture)", earlier)] {
            if bytes > 0.0 && self.event().slice.is_some() {
                holdings.items.push(Holding {
                    allocator,
                    op: op.into(),
                    shape: String::new(),
                    bytes,
                    blocks: None,
                    peak,
                    slice: None,
                });
            }
        }
        holdings.items
    }
}
