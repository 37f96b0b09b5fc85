//! Splits a device's time into compute, communication, transfer, input wait and idle.

use super::activity::{self, Activity};
use super::build::Listing;
use super::intervals::{Intervals, clipped};
use super::{ChartKind, Link, Query, Section, Series, Unit};
use crate::groups::Groups;
use crate::timeline::{ProcessId, Span, Step};

pub struct Part {
    pub id: &'static str,
    pub title: &'static str,
    pub definition: &'static str,
}

pub const COMPUTE: usize = 0;
pub const COMMUNICATION: usize = 1;
pub const TRANSFER: usize = 2;
pub const INPUT_WAIT: usize = 3;
pub const IDLE: usize = 4;
pub const PARTS: [Part; 5] = [
    Part { id: "compute", title: "Compute", definition: "Time in which at least one computing kernel or op ran." },
    Part {
        id: "communication",
        title: "Communication",
        definition: "Time in collectives and device-to-device sends that no compute overlapped.",
    },
    Part {
        id: "transfer",
        title: "Transfer",
        definition: "Time in copies and fills that no compute or communication overlapped.",
    },
    Part {
        id: "input_wait",
        title: "Input wait",
        definition: "Time in which the job waited for a batch (IteratorGetNext, DataLoader, infeed) and an \
                     accelerator had nothing else to run.",
    },
    Part { id: "idle", title: "Idle", definition: "The rest: no kernel or op ran, and no batch was awaited." },
];

/// Picoseconds for each of [`PARTS`]. They add up to the wall time.
#[derive(Clone, Copy, Default)]
pub struct Split(pub [f64; PARTS.len()]);

impl Split {
    pub fn wall(&self) -> f64 {
        self.0.iter().sum()
    }

    pub fn busy(&self) -> f64 {
        self.0[..INPUT_WAIT].iter().sum()
    }

    pub fn share(&self, part: usize) -> f64 {
        self.0[part] / self.wall()
    }

    pub fn mean(splits: impl IntoIterator<Item = Self>) -> Self {
        let (mut sum, mut count) = ([0.0; PARTS.len()], 0.0f64);
        for split in splits {
            sum.iter_mut().zip(split.0).for_each(|(sum, time)| *sum += time);
            count += 1.0;
        }
        Self(sum.map(|sum| sum / count.max(1.0)))
    }
}

/// An accelerator, or a host that has none.
pub struct Device {
    pub name: String,
    pub host: usize,
    /// `None` for a host.
    pub process: Option<ProcessId>,
    /// When it ran anything of its own.
    pub busy: Intervals,
    /// Hidden behind compute or not.
    pub communication: Intervals,
    /// Parts in order of precedence, each with its own moments and those of all before it.
    layers: Vec<(usize, Intervals)>,
}

type Spans = [Vec<Span>; Activity::Enclosing as usize + 1];

impl Device {
    fn new(name: String, host: usize, process: Option<ProcessId>, spans: Spans, host_waits: &Intervals) -> Self {
        let [compute, communication, transfer, input, enclosing] = spans.map(Intervals::new);
        let busy = compute.union(&communication).union(&transfer).union(&enclosing).union(&input);
        let input = input.union(host_waits);
        let mut order = [
            (COMPUTE, &compute),
            (COMMUNICATION, &communication),
            (TRANSFER, &transfer),
            (INPUT_WAIT, &input),
            (COMPUTE, &enclosing),
        ];
        if process.is_none() {
            // On a host the op that runs a whole function goes on while that function waits for its batch.
            order[..=INPUT_WAIT].rotate_right(1);
        }
        let mut layers: Vec<(usize, Intervals)> = Vec::new();
        for (part, own) in order.into_iter().filter(|(_, own)| own.extent().is_some()) {
            layers.push((part, layers.last().map_or_else(|| own.clone(), |(_, below)| below.union(own))));
        }
        Self { name, host, process, busy, communication, layers }
    }

    pub fn split(&self, span: Span) -> Split {
        let (mut split, mut claimed) = (Split::default(), 0);
        for (part, layer) in &self.layers {
            let length = layer.length_within(span);
            split.0[*part] += (length - claimed) as f64;
            claimed = length;
        }
        split.0[IDLE] = (span.duration() - claimed) as f64;
        split
    }

    /// Its own, and its host's.
    fn marked_steps<'a>(&self, query: &Query<'a>) -> impl Iterator<Item = &'a Step> {
        let processes = query.timeline.processes.iter().enumerate().filter(|&(index, process)| {
            self.process == Some(ProcessId::new(index)) || (process.host == self.host && !process.is_accelerator)
        });
        processes.flat_map(|(_, process)| &process.steps)
    }

    /// From its first work to its last, within the chosen step.
    pub fn active_span(&self, query: &Query) -> Option<Span> {
        clipped(self.busy.extent()?, query.window())
    }
}

/// Those that did any work, host by host.
pub fn devices<'a>(query: &Query<'a>) -> &'a [Device] {
    query.profile.derived.get_or_init::<Vec<Device>>(|| find_devices(query))
}

fn find_devices(query: &Query) -> Vec<Device> {
    let timeline = query.timeline;
    let mut has_accelerator = vec![false; timeline.hosts.len()];
    timeline.processes.iter().for_each(|process| has_accelerator[process.host] |= process.is_accelerator);

    // Accelerators have their process's place, and hosts come after all processes.
    let first_host = timeline.processes.len();
    let activities = activity::of_calls(query, &has_accelerator);
    let places = timeline.calls.iter().zip(&activities).zip(&timeline.enclosers).map(|((call, &activity), outer)| {
        let is_repeat = outer.is_some_and(|outer| activities[outer.index()] == activity);
        let place = if call.role.is_on_device() { call.process.index() } else { first_host + timeline.host_of(call) };
        activity.filter(|_| !is_repeat).map(|activity| (place, activity))
    });
    let mut spans = vec![Spans::default(); first_host + timeline.hosts.len()];
    for (slice, (place, activity)) in timeline.slices_with(&places.collect::<Vec<_>>()) {
        spans[place][activity as usize].push(timeline.span_of(slice));
    }

    let mut on_hosts = spans.split_off(first_host);
    let take_waits = |spans: &mut Spans| Intervals::new(std::mem::take(&mut spans[Activity::InputWait as usize]));
    let waits: Vec<_> = on_hosts.iter_mut().map(take_waits).collect();
    let accelerators =
        timeline.processes.iter().zip(spans).enumerate().filter(|(_, (process, _))| process.is_accelerator);
    let accelerators = accelerators.map(|(index, (process, spans))| {
        Device::new(process.name.clone(), process.host, Some(ProcessId::new(index)), spans, &waits[process.host])
    });
    let hosts = on_hosts.into_iter().enumerate().filter(|&(host, _)| !has_accelerator[host]).map(|(host, spans)| {
        let name = if timeline.hosts.len() > 1 { format!("{}: CPU", query.host_name(host)) } else { "CPU".into() };
        Device::new(name, host, None, spans, &waits[host])
    });
    let mut devices: Vec<_> = accelerators.chain(hosts).filter(|device| device.busy.extent().is_some()).collect();
    devices.sort_by_key(|device| device.host);
    devices
}

/// A named stretch of time, split.
pub struct Period {
    pub name: String,
    pub span: Span,
    pub split: Split,
}

/// The steps that the options leave. Each lasts as long as on its slowest devices, and has their mean split.
pub fn steps(query: &Query, devices: &[Device]) -> Vec<Period> {
    let mut steps = Groups::new();
    for device in devices {
        let is_chosen = |step: &&Step| match query.selection.span {
            Some(range) if query.has_range() => range.union(step.span) == range,
            Some(_) => step.number == query.options.step,
            None => true,
        };
        for &step in device.marked_steps(query).filter(is_chosen) {
            let (longest, splits) = steps.entry(step.number, || (step, Vec::new()));
            if step.span.duration() > longest.span.duration() {
                (*longest, *splits) = (step, Vec::new());
            }
            splits.extend((step.span.duration() == longest.span.duration()).then(|| device.split(step.span)));
        }
    }
    steps.items.sort_by_key(|(step, _)| step.span.start);
    let period = |(step, splits): (Step, _)| Period {
        name: step.number.to_string(),
        span: step.span,
        split: Split::mean(splits),
    };
    steps.items.into_iter().map(period).collect()
}

/// The mean step. Without steps, the time from the devices' first work to their last.
pub fn typical(query: &Query, devices: &[Device], steps: &[Period], name: String) -> Option<Period> {
    if let Some(span) = steps.iter().map(|step| step.span).reduce(Span::union) {
        return Some(Period { name, span, split: Split::mean(steps.iter().map(|step| step.split)) });
    }
    let span = devices.iter().filter_map(|device| device.active_span(query)).reduce(Span::union)?;
    Some(Period { name, span, split: Split::mean(devices.iter().map(|device| device.split(span))) })
}

/// Adds a column for each part, and links each row to its stretch of the timeline.
pub fn with_parts(listing: Listing<'_, Period>) -> Listing<'_, Period> {
    let listing = PARTS.iter().enumerate().fold(listing, |listing, (index, part)| {
        listing.time(part.id, part.title, part.definition, |period| period.split.0[index])
    });
    listing.links(|period| Some(period.span))
}

/// A bar for each period. Of many, each bar is the longest among its neighbours.
pub fn chart(id: &str, title: &str, x_title: &str, periods: &[Period]) -> Section {
    const MAX_BARS: usize = 500;
    let stride = periods.len().div_ceil(MAX_BARS).max(1);
    let longest =
        periods.chunks(stride).filter_map(|run| run.iter().max_by(|a, b| a.split.wall().total_cmp(&b.split.wall())));
    let bars: Vec<_> = longest.collect();
    let series = PARTS.iter().enumerate().map(|(index, part)| {
        Series::bars(part.title, &bars, |bar| (bar.name.clone(), bar.split.0[index], Some(Link::from(bar.span))))
    });
    let axes = [(x_title, Unit::Text), ("Time", Unit::Picos)];
    let section = Section::chart(id, title, ChartKind::StackedBars, axes, series.collect());
    if stride > 1 { section.noted(&format!("Each bar is the longest of {stride}.")) } else { section }
}
