//! Each op's arithmetic and memory traffic against what the device could do.

use super::build::{Listing, median};
use super::estimate::{self, Shaped};
use super::op_rows::{OpRow, OpRows, Sums};
use super::{ChartKind, Description, Entry, Fact, Link, Peaks, Point, Query, Section, Series, Unit};
use crate::facts::{Cost, DeviceSheet};
use crate::sort;
use crate::units::PS_PER_SECOND;

const SECOND: f64 = PS_PER_SECOND as f64;
const MAX_POINTS: usize = 2000;

const NO_COSTS: &str = "No op shown has FLOPs, or shapes to estimate them from. Capture with PyTorch's \
                        record_shapes=True, or for XLA with enable_hlo_proto and open the .xplane.pb.";
const NO_PEAKS: &str = "The file lacks a peak rate, so ops are ranked by time. Give one device's peaks, from its data \
                        sheet and for the number type in use: in the page, or as --peak-tflops and --peak-gbps.";

struct Measured<'a> {
    op: Origin<'a>,
    time: f64,
    runs: f64,
    cost: Cost,
    is_estimate: bool,
}

/// Its texts are read only for the few ops that are shown.
enum Origin<'a> {
    Row(&'a OpRows<'a>, &'a OpRow),
    Shaped(&'a Shaped),
}

/// Both peaks, per second.
#[derive(Clone, Copy)]
struct Roof(Cost);

impl Roof {
    fn least_time(self, cost: Cost) -> f64 {
        (cost.flops / self.0.flops).max(cost.bytes / self.0.bytes) * SECOND
    }

    fn wasted(self, op: &Measured) -> f64 {
        (op.time - self.least_time(op.cost)).max(0.0)
    }

    /// The intensity above which arithmetic is the limit.
    fn ridge(self) -> f64 {
        self.0.flops / self.0.bytes
    }
}

impl Measured<'_> {
    fn name(&self) -> &str {
        match self.op {
            Origin::Row(ops, row) => ops.path(row),
            Origin::Shaped(op) => &op.path,
        }
    }

    fn shapes(&self) -> &str {
        match self.op {
            Origin::Row(ops, row) => ops.xla(row).map_or("", |xla| &xla.shape),
            Origin::Shaped(op) => &op.shapes,
        }
    }

    fn link(&self) -> Link {
        match self.op {
            Origin::Row(ops, row) => ops.link(row),
            Origin::Shaped(op) => op.slice.into(),
        }
    }

    fn intensity(&self) -> f64 {
        self.cost.flops / self.cost.bytes
    }

    fn per_second(&self, amount: f64) -> f64 {
        amount / self.time * SECOND
    }
}

pub const ENTRY: Entry = Entry {
    description: Description {
        takes_peaks: true,
        ..Description::new("roofline", "Roofline", "Ops against the device's peaks, by time wasted")
    },
    applies: |profile| profile.op_profile.is_some() || profile.graph.is_some() || profile.timeline.has_ops(),
    run: |query| Ok(sections(query).into()),
};

fn sections(query: &Query) -> Vec<Section> {
    let (rows, given) = (OpRows::new(query).filter(OpRows::has_durations), query.parameters.peaks);
    let stated = stated_peaks(query, rows.as_ref().map_or(&[], |ops| &ops.rows));
    let shaped = estimate::shaped_ops(query);
    let unknown = shaped.iter().filter(|op| op.cost.is_none()).count();
    let from_shapes = shaped.iter().filter_map(|op| {
        Some(Measured { op: Origin::Shaped(op), time: op.time, runs: op.runs, cost: op.cost?, is_estimate: true })
    });
    let ops: Vec<_> = (rows.iter().flat_map(|ops| ops.rows.iter().map(|row| from_row(ops, row, stated))))
        .chain(from_shapes)
        .filter(|op| op.time > 0.0 && op.cost.flops + op.cost.bytes > 0.0)
        .collect();
    if ops.is_empty() {
        return vec![Section::missing("roofline", "Roofline", NO_COSTS)];
    }

    let flops = usable(given.flops_per_second).or(stated.flops_per_second);
    let bytes = usable(given.bytes_per_second).or(stated.bytes_per_second);
    let roof = flops.zip(bytes).map(|(flops, bytes)| Roof(Cost { flops, bytes }));
    let sum = |measure: fn(&Measured) -> f64| ops.iter().map(measure).sum::<f64>();
    let time = sum(|op| op.time);
    let facts = [
        Fact::new("Peak compute", Unit::FlopsPerSecond, "Of one device: yours if given, else the file's.", flops),
        Fact::new(
            "Peak bandwidth",
            Unit::BytesPerSecond,
            "Of one device's main memory: yours if given, else the file's.",
            bytes,
        ),
        Fact::new("Ridge", Unit::Plain, "FLOPs per byte above which compute is the limit.", roof.map(Roof::ridge)),
        Fact::new(
            "Achieved",
            Unit::FlopsPerSecond,
            "The listed ops' FLOPs over their time.",
            sum(|op| op.cost.flops) / time * SECOND,
        ),
        Fact::new(
            "Op time covered",
            Unit::Fraction,
            "The listed ops' share of all op time.",
            rows.as_ref().map(|ops| time / ops.total_time),
        ),
    ];
    let mut sections = vec![Section::facts("summary", "Summary", facts)];
    sections.extend(roof.is_none().then(|| Section::missing("peaks", "Peaks", NO_PEAKS)));
    sections.extend(chart(&ops, roof));
    let left_out = format!("{unknown} ops are left out, as the file lacks their shapes or strides.");
    sections.push(table(&ops, roof, query.max_rows()).noted(if unknown > 0 { &left_out } else { "" }));
    sections
}

fn usable(rate: Option<f64>) -> Option<f64> {
    rate.filter(|&rate| rate > 0.0 && rate.is_finite())
}

/// A device's plane states its peaks. An op_profile implies them, by its utilisations.
fn stated_peaks(query: &Query, rows: &[OpRow]) -> Peaks {
    let stated = |rate: fn(&DeviceSheet) -> Option<f64>| query.facts.sheets().iter().find_map(rate);
    let implied = |amount: fn(&Sums) -> f64, time: fn(&Sums) -> f64| {
        // It caps them at 1, which makes some ops imply too much.
        let rates = rows.iter().filter_map(|row| usable(Some(amount(&row.sums) / time(&row.sums) * SECOND)));
        median(&mut rates.collect::<Vec<_>>())
    };
    Peaks {
        flops_per_second: stated(|sheet| sheet.peak_flops)
            .or_else(|| implied(|sums| sums.stated.flops, |sums| sums.compute_bound_time)),
        bytes_per_second: stated(|sheet| sheet.peak_bandwidth)
            .or_else(|| implied(|sums| sums.stated.bytes, |sums| sums.memory_bound_time)),
    }
}

fn from_row<'a>(ops: &'a OpRows, row: &'a OpRow, stated: Peaks) -> Measured<'a> {
    let (sums, mut cost) = (&row.sums, row.sums.cost());
    // The bandwidth limits only the traffic to main memory.
    if let Some(bandwidth) = stated.bytes_per_second.filter(|_| ops.counts_on_chip_bytes) {
        cost.bytes = (sums.memory_bound_time / SECOND * bandwidth + sums.estimated.bytes).round();
    }
    let is_estimate = sums.estimated.flops > 0.0;
    Measured { op: Origin::Row(ops, row), time: sums.time, runs: sums.runs(), cost, is_estimate }
}

/// The first `count` by time wasted, and then by time.
fn worst<'a>(
    ops: &mut dyn Iterator<Item = &'a Measured<'a>>,
    count: usize,
    roof: Option<Roof>,
) -> Vec<&'a Measured<'a>> {
    let keyed = ops.map(|op| (roof.map_or(0.0, |roof| roof.wasted(op)), op));
    let first = sort::leading(keyed, count, |a, b| b.0.total_cmp(&a.0).then_with(|| b.1.time.total_cmp(&a.1.time)));
    first.into_iter().map(|(_, op)| op).collect()
}

fn table(ops: &[Measured], roof: Option<Roof>, max_rows: usize) -> Section {
    let bound = |op: &Measured| roof.map(|roof| if op.intensity() >= roof.ridge() { "compute" } else { "memory" });
    let bytes = |op: &Measured| Some(op.cost.bytes).filter(|&bytes| bytes > 0.0);
    let has_estimates = ops.iter().any(|op| op.is_estimate);
    Listing::new(&worst(&mut ops.iter(), max_rows, roof))
        .out_of(ops.len())
        .text("op", "Op", "Its full name in the scope view.", |op| op.name())
        .time("time", "Time", "On the accelerator if there is one. For a PyTorch op, with the ops in it.", |op| op.time)
        .time("wasted", "Wasted", "Time beyond what its FLOPs or its bytes need at the peak.", |op| {
            roof.map(|roof| roof.wasted(op))
        })
        .column(
            "efficiency",
            "Of roof",
            Unit::Fraction,
            "The time that it needs at the peaks, over the time that it took.",
            |op| roof.map(|roof| roof.least_time(op.cost) / op.time),
        )
        .text("bound", "Bound by", "The peak that limits an op of its intensity.", |op| bound(op))
        .column("intensity", "FLOPs per byte", Unit::Plain, "Its operational intensity.", |op| op.intensity())
        .column("flops_per_second", "Compute rate", Unit::FlopsPerSecond, "FLOPs over time.", |op| {
            op.per_second(op.cost.flops)
        })
        .column("bytes_per_second", "Bandwidth", Unit::BytesPerSecond, "Bytes over time.", |op| {
            bytes(op).map(|bytes| op.per_second(bytes))
        })
        .column("flops", "FLOPs", Unit::Magnitude, "Floating-point operations in all runs.", |op| op.cost.flops)
        .column("bytes", "Bytes", Unit::Bytes, "To and from the device's main memory, in all runs.", |op| bytes(op))
        .column("runs", "Runs", Unit::Count, "Slices of the op.", |op| Some(op.runs).filter(|&runs| runs > 0.0))
        .text("costs", "Costs", "Stated by the file, or estimated from shapes.", |op| {
            if op.is_estimate { "estimated" } else { "stated" }
        })
        .text("shapes", "Shapes", "An XLA op's result, or a PyTorch op's inputs.", |op| op.shapes())
        .links(|op| Some(op.link()))
        .section("roofline", if roof.is_some() { "Ops by time wasted" } else { "Ops by time" })
        .noted(if has_estimates { estimate::FLOPS_DEFINITION } else { "" })
}

fn chart(ops: &[Measured], roof: Option<Roof>) -> Option<Section> {
    let plotted = worst(&mut ops.iter().filter(|op| op.cost.flops > 0.0 && op.cost.bytes > 0.0), MAX_POINTS, roof);
    let least = plotted.iter().map(|op| op.intensity()).reduce(f64::min)?;
    let most = plotted.iter().map(|op| op.intensity()).fold(least, f64::max);
    let dots = [("Ops", false), ("Ops (estimated)", true)].map(|(name, is_estimate)| {
        let points = plotted.iter().filter(|op| op.is_estimate == is_estimate).map(|op| {
            let label = format!("{} {}", op.name(), op.shapes()).trim_end().into();
            Point { x: op.intensity(), y: op.per_second(op.cost.flops), label, link: Some(op.link()) }
        });
        Series { name: name.into(), is_line: false, points: points.collect() }
    });
    let line = roof.map(|roof| {
        let corners = [least.min(roof.ridge()) / 2.0, roof.ridge(), most.max(roof.ridge()) * 2.0];
        let point = |x: f64| Point { x, y: roof.0.flops.min(x * roof.0.bytes), label: "Roof".into(), link: None };
        Series { name: "Roof".into(), is_line: true, points: corners.map(point).into() }
    });
    let series = dots.into_iter().filter(|series| !series.points.is_empty()).chain(line).collect();
    let axes = [("FLOPs per byte", Unit::Plain), ("Compute rate", Unit::FlopsPerSecond)];
    Some(Section::chart("roofline_chart", "Roofline", ChartKind::LogScatter, axes, series))
}
