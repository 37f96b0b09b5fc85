//! How long a step takes, what its time goes to, and what to look at first.

use super::build::{self, Listing, rank};
use super::op_rows::{NO_OPS, OpRow, OpRows, heaviest};
use super::split::{self, COMMUNICATION, Device, IDLE, INPUT_WAIT, PARTS, Period, TRANSFER};
use super::{Description, Entry, Fact, Finding, Query, Section, Unit, hosts};
use crate::units::{duration, percent};

const TOP_OPS: usize = 10;
const MAX_FINDINGS: usize = 5;
/// An op with this share of all op time is worth naming.
const DOMINANT_SHARE: f64 = 0.15;
/// A step this many times the median is worth naming.
const SLOW_STEP: f64 = 1.5;

const NO_STEPS: &str = "No steps are marked, so the shares above cover the whole capture. Mark steps with \
                        jax.profiler.StepTraceAnnotation, tf.profiler.experimental.Trace(step_num=…), or PyTorch's \
                        profiler.step() under a schedule.";
const NO_WHOLE_STEP: &str = "No whole step lies in this range, so the shares above cover the range.";
const NO_TIMELINE: &str = "Step times need ops on a timeline. Open the run's .xplane.pb or trace file, captured while \
                           the job ran steps.";

pub const ENTRY: Entry = Entry {
    description: Description::new("overview", "Overview", "Step times, what they go to, and what to look at first"),
    applies: |profile| !profile.sources().is_empty(),
    run: |query| Ok(sections(query).into()),
};

fn sections(query: &Query) -> Vec<Section> {
    let (ops, devices) = (OpRows::new(query), split::devices(query));
    let steps = split::steps(query, devices);
    let typical = split::typical(query, devices, &steps, String::new());

    let top_ops = heaviest(&mut ops.iter().flat_map(|ops| &ops.rows), TOP_OPS);
    let mut findings: Vec<_> = ops.iter().filter_map(|ops| dominant_op(ops, top_ops.first()?)).collect();
    let mut sections = Vec::new();
    if let Some(typical) = &typical {
        let is_on_accelerator = devices.iter().any(|device| device.process.is_some());
        findings.extend(costly_parts(typical, !steps.is_empty(), is_on_accelerator));
        findings.extend(slow_step(&steps).into_iter().chain(hosts::straggler(&hosts::periods(query, devices))));
        sections.push(summary(devices, &steps, typical));
        sections.extend(step_sections(query, &steps));
        sections.push(device_table(query, devices));
    } else if query.has_range() {
        sections.push(Section::missing("summary", "Summary", "Nothing ran in this range."));
    } else if query.selection.span.is_some() {
        sections.push(Section::missing("summary", "Summary", format!("Nothing ran in step {}.", query.options.step)));
    } else {
        sections.push(Section::missing("summary", "Summary", NO_TIMELINE));
    }
    rank(&mut findings, |(weight, _)| *weight);
    let findings: Vec<_> = findings.into_iter().map(|(_, finding)| finding).take(MAX_FINDINGS).collect();
    if !findings.is_empty() {
        sections.insert(1, Section::findings("findings", "Findings", findings));
    }
    sections.push(match &ops {
        Some(ops) => ops.listing(&top_ops).section("top_ops", "Top ops"),
        None => Section::missing("top_ops", "Top ops", NO_OPS),
    });
    sections
}

fn slowest(steps: &[Period]) -> Option<&Period> {
    steps.iter().max_by(|a, b| a.split.wall().total_cmp(&b.split.wall()))
}

fn median(steps: &[Period]) -> Option<f64> {
    build::median(&mut steps.iter().map(|step| step.split.wall()).collect::<Vec<_>>())
}

fn summary(devices: &[Device], steps: &[Period], typical: &Period) -> Section {
    let (wall, whole, slowest) = (typical.split.wall(), Some(typical.span), slowest(steps));
    let has_steps = !steps.is_empty();
    let facts = [
        Fact::new("Devices", Unit::Count, "Accelerators that ran anything, and hosts that have none.", devices.len()),
        Fact::new("Steps", Unit::Count, "Steps that the job marked.", has_steps.then_some(steps.len())).linked(whole),
        Fact::new(
            "Step time",
            Unit::Picos,
            "The mean over steps, each on its slowest device.",
            has_steps.then_some(wall),
        )
        .linked(whole),
        Fact::new("Median step", Unit::Picos, "Half of the steps take no longer.", median(steps)),
        Fact::new("Slowest step", Unit::Picos, "The longest step's time.", slowest.map(|step| step.split.wall()))
            .linked(slowest.map(|step| step.span)),
        Fact::new(
            "Duration",
            Unit::Picos,
            "From the first work on any device to the last.",
            (!has_steps).then_some(wall),
        )
        .linked(whole),
    ];
    let shares = PARTS.iter().enumerate().map(|(index, part)| {
        Fact::new(part.title, Unit::Fraction, part.definition, typical.split.share(index)).linked(whole)
    });
    Section::facts("summary", "Summary", facts.into_iter().chain(shares))
        .noted("Shares are of wall time. Of the filters, only the step and a range's time change them.")
}

fn step_sections(query: &Query, steps: &[Period]) -> Vec<Section> {
    if steps.is_empty() {
        return vec![Section::missing("steps", "Steps", if query.has_range() { NO_WHOLE_STEP } else { NO_STEPS })];
    }
    let listing = Listing::new(steps)
        .text("step", "Step", "The number that the job gave it.", |step| step.name.as_str())
        .time("time", "Time", "From its start to its end, on its slowest device.", |step| step.split.wall());
    vec![split::chart("step_chart", "Step time", "Step", steps), split::with_parts(listing).section("steps", "Steps")]
}

fn device_table(query: &Query, devices: &[Device]) -> Section {
    let period = |device: &Device| {
        let span = device.active_span(query)?;
        Some(Period { name: device.name.clone(), span, split: device.split(span) })
    };
    let periods: Vec<_> = devices.iter().filter_map(period).collect();
    let listing = Listing::new(&periods)
        .text("device", "Device", "Its process on the timeline.", |device| device.name.as_str())
        .time("span", "Span", "From its own first work to its last.", |device| device.split.wall())
        .column("busy", "Busy", Unit::Fraction, "Compute, communication and transfer, over the span.", |device| {
            device.split.busy() / device.split.wall()
        });
    split::with_parts(listing).section("devices", "Devices")
}

/// Each finding comes with the share of time at stake, by which they are ranked.
fn costly_parts(typical: &Period, has_steps: bool, is_on_accelerator: bool) -> impl Iterator<Item = (f64, Finding)> {
    let idle = match is_on_accelerator {
        true => "The host is not keeping the device fed: Kernels lists the longest gaps, and what the host was doing.",
        false => "That time goes to Python, dispatch or waiting: see the calls view, with the Python tracer on.",
    };
    let rules = [
        (INPUT_WAIT, 0.05, "waiting for input", "Prefetch batches, or give the loader more workers."),
        (
            COMMUNICATION,
            0.1,
            "communication that no compute hides",
            "Overlap it with compute, and check Hosts for a slow rank.",
        ),
        (
            TRANSFER,
            0.1,
            "copies that no compute hides",
            "Keep data on the device, or copy ahead of time from pinned memory.",
        ),
        (IDLE, 0.15, "idle", idle),
    ];
    let whole = if has_steps { "a step" } else { "the capture" };
    rules.into_iter().filter(|&(part, least, ..)| typical.split.share(part) >= least).map(
        move |(part, _, what, advice)| {
            let (share, time) = (typical.split.share(part), duration(typical.split.0[part]));
            let text = format!("{} of {whole} ({time}) is {what}. {advice}", percent(share));
            (share, Finding { text, link: Some(typical.span.into()) })
        },
    )
}

fn slow_step(steps: &[Period]) -> Option<(f64, Finding)> {
    let (step, median) = (slowest(steps)?, median(steps)?);
    let (time, total) = (step.split.wall(), steps.iter().map(|step| step.split.wall()).sum::<f64>());
    let text = format!(
        "Step {} takes {}, against a median of {}. Look in it for compiling, a checkpoint or a late batch.",
        step.name,
        duration(time),
        duration(median)
    );
    (time > median * SLOW_STEP).then(|| ((time - median) / total, Finding { text, link: Some(step.span.into()) }))
}

fn dominant_op(ops: &OpRows, row: &OpRow) -> Option<(f64, Finding)> {
    let share = row.sums.time / ops.total_time;
    let text = format!("{} of op time is in one op, {}.", percent(share), ops.path(row));
    // It is a share of busy time only, and some op has to be first.
    (share >= DOMINANT_SHARE).then(|| (share / 4.0, Finding { text, link: Some(ops.link(row)) }))
}
