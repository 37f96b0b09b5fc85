//! Each allocator's use over time, its peak, and what was alive then.

use super::build::{Groups, Listing, rank};
use super::{ChartKind, Point, Query, Section, Series, Unit};
use crate::HashMap;
use crate::sort;
use crate::timeline::{Arg, Call, SliceId, Span};
use crate::tree::View;
use crate::units::Picos;

const NO_EVENTS: &str = "The file has no allocation events. Capture with PyTorch's profile_memory=True. TensorFlow and \
                         JAX record them for accelerators' allocators, with the host tracer at level 2 or more.";

#[derive(Clone, Copy)]
struct Event {
    time: Picos,
    /// Negative for a release.
    bytes: f64,
    /// Afterwards. Until the allocator's events are in order, NaN where the file does not say.
    in_use: f64,
    /// The part of that which XLA holds for running its programs.
    stack: f64,
    /// The address, or else the size: what pairs a release with its allocation.
    block: u64,
    /// `None` for a sample of a counter.
    slice: Option<SliceId>,
}

struct Allocator {
    name: String,
    events: Vec<Event>,
    capacity: Option<f64>,
    reserved: Option<f64>,
}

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

pub fn sections(query: &Query) -> Vec<Section> {
    let allocators = allocators(query);
    if allocators.is_empty() {
        return vec![Section::missing("allocators", "Memory", NO_EVENTS)];
    }
    let mut peaks: Vec<_> = allocators.iter().filter_map(|allocator| allocator.peak_in(query.window())).collect();
    rank(&mut peaks, |peak| peak.event().in_use);

    let curves = peaks.iter().map(|peak| {
        let point = |event: &Event| Point {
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

fn allocators(query: &Query) -> Vec<Allocator> {
    let timeline = query.timeline;
    // With the sign of its size: PyTorch's sizes have their own.
    let of_call = |call: &Call| match timeline.title(call) {
        "[memory]" | "MemoryAllocation" => Some((query.host_of(call), 1.0)),
        "MemoryDeallocation" => Some((query.host_of(call), -1.0)),
        _ => None,
    };
    let new = |host: usize, name: &str| {
        let name = if timeline.hosts.len() > 1 { format!("{}: {name}", query.host_name(host)) } else { name.into() };
        Allocator { name, events: Vec::new(), capacity: None, reserved: None }
    };
    let mut allocators = Groups::new();
    for (slice, (host, sign)) in query.slices_with(&timeline.calls.iter().map(of_call).collect::<Vec<_>>()) {
        let args = timeline.args_of(slice);
        let text = |names: &[&str]| names.iter().find_map(|name| Arg::find(&args, name));
        let number = |names: &[&str]| text(names)?.parse::<f64>().ok().filter(|number| number.is_finite());
        let name = match (text(&["allocator_name"]), text(&["Device Type"]), text(&["Device Id", "index_on_host"])) {
            (Some(name), ..) => name.to_owned(),
            (_, Some("0"), _) => "CPU".into(),
            (_, Some("1"), Some(id)) => format!("GPU {id}"),
            (.., id) => format!("device {}", id.unwrap_or("0")),
        };
        let allocator = allocators.entry((host, name.clone()), || new(host, &name));
        let bytes = number(&["Bytes", "allocation_bytes"]).unwrap_or(0.0) * sign;
        let stack = number(&["bytes_reserved"]).unwrap_or(0.0);
        let in_use = number(&["Total Allocated", "bytes_allocated"]).map(|heap| heap + stack);
        allocator.capacity =
            in_use.zip(number(&["bytes_available"])).map(|(used, free)| used + free).or(allocator.capacity);
        allocator.reserved =
            number(&["Total Reserved"]).filter(|&held| held > allocator.reserved.unwrap_or(0.0)).or(allocator.reserved);
        let block = text(&["Addr", "addr"])
            .and_then(|address| address.parse::<i128>().ok())
            .map_or(bytes.abs() as u64, |address| address as u64);
        let time = timeline.span_of(slice).start;
        allocator.events.push(Event {
            time,
            bytes,
            in_use: in_use.unwrap_or(f64::NAN),
            stack,
            block,
            slice: Some(slice),
        });
    }
    // TensorFlow 1 has counters instead: by device in a saved profile, and by allocator in step statistics and JSON.
    for counter in &timeline.counters {
        let process = &timeline.processes[counter.process.index()];
        let name = match counter.name.strip_suffix(" bytes in use") {
            _ if counter.name.starts_with("Allocator") => process.name.as_str(),
            Some(allocator) => allocator,
            _ if process.name.ends_with("Allocators") && !counter.name.is_empty() => &counter.name,
            _ => continue,
        };
        let samples = counter.times.iter().zip(&counter.values);
        let events =
            samples.map(|(&time, &in_use)| Event { time, bytes: 0.0, in_use, stack: 0.0, block: 0, slice: None });
        allocators.entry((process.host, name.to_owned()), || new(process.host, name)).events.extend(events);
    }
    for allocator in &mut allocators.items {
        sort::by_key(&mut allocator.events, |event| event.time);
        let mut level = 0.0;
        for event in &mut allocator.events {
            level = if event.in_use.is_nan() { level + event.bytes } else { event.in_use };
            event.in_use = level;
        }
    }
    allocators.items
}

struct Peak<'a> {
    allocator: &'a Allocator,
    /// The events of the chosen step.
    window: &'a [Event],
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
    fn event(&self) -> &'a Event {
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
        sort::by_key(&mut alive, |&(slice, _)| slice);

        let (timeline, scopes) = (query.timeline, query.profile.table(View::Scope));
        let (allocator, peak) = (self.allocator.name.as_str(), self.event().in_use);
        let mut holdings = Groups::new();
        for &(slice, bytes) in &alive {
            let args = timeline.args_of(slice);
            let enclosing = timeline.call_of(slice).parent.map(|parent| match scopes.records[parent.index()] {
                Some(record) => &scopes.ops.strings[scopes.ops[record].name],
                None => timeline.title(&timeline.calls[parent.index()]),
            });
            let op = Arg::find(&args, "tf_op")
                .filter(|op| !op.is_empty())
                .or(enclosing)
                .unwrap_or("(outside any op)")
                .to_owned();
            let shape = Arg::find(&args, "shape").unwrap_or_default().to_owned();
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

#[cfg(test)]
mod tests {
    use super::{Query, allocators};
    use crate::{Explorer, import::open_bytes};

    #[test]
    fn step_statistics_give_each_allocator_its_levels() {
        let text = "step_stats { dev_stats { device: '/gpu:0' node_stats { node_name: 'a' all_start_micros: 5 \
                    memory { allocator_name: 'GPU_0_bfc' allocator_bytes_in_use: 700 } } } }";
        let profile = open_bytes("run.pbtxt", text.as_bytes()).unwrap();
        let found = allocators(&Query::new(&Explorer::of(&profile), &Default::default()));
        let levels: Vec<_> = found.iter().map(|allocator| (&*allocator.name, allocator.events[0].in_use)).collect();
        assert_eq!(levels, [("GPU_0_bfc", 700.0)]);
    }
}
