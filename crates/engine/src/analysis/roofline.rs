//! Each op's arithmetic and memory traffic against what the device could do.

use super::build::{Listing, median};
use super::estimate::{self, Shaped};
use super::op_rows::{OpRow, OpRows, Sums};
use super::{ChartKind, Description, Entry, Fact, Link, Peaks, Point, Query, Section, Series, Unit};
use crate::batch::in_batches;
use crate::facts::{Cost, DataSheet, DeviceSheet, Precision, precision_of, touches_host};
use crate::profile::Metric;
use crate::sort;
use crate::units::PS_PER_SECOND;

const SECOND: f64 = PS_PER_SECOND as f64;
const MAX_POINTS: usize = 2000;
/// Nearly all ops imply the same peak, so more would not change their median.
const MAX_WITNESSES: usize = 50_000;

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
    /// The device's peak for its number type, per second.
    peak: Option<f64>,
    precision: Option<Precision>,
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
    /// With the peak of an op's own number type.
    fn over(self, op: &Measured) -> Self {
        Self(Cost { flops: op.peak.unwrap_or(self.0.flops), ..self.0 })
    }

    fn least_time(self, op: &Measured) -> f64 {
        (op.cost.flops / self.over(op).0.flops).max(op.cost.bytes / self.0.bytes) * SECOND
    }

    fn wasted(self, op: &Measured) -> f64 {
        (op.time - self.least_time(op)).max(0.0)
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

/// The ops that have costs, each with the peak that it is held to.
struct Costed<'a> {
    ops: Vec<Measured<'a>>,
    /// The user's peak or the file's, which holds for every number type.
    known: Option<f64>,
    sheet: Option<&'static DataSheet>,
    most_flops: f64,
    /// That of the op with most FLOPs.
    main_peak: Option<f64>,
}

impl<'a> Costed<'a> {
    #[inline(always)]
    fn add(&mut self, mut op: Measured<'a>) {
        if op.time > 0.0 && op.cost.flops + op.cost.bytes > 0.0 {
            if let (None, Some(_), Origin::Row(rows, row)) = (self.known, self.sheet, &op.op) {
                op.precision = rows.xla(row).and_then(|xla| precision_of(&xla.expression));
            }
            op.peak = self.known.or_else(|| self.sheet?.flops(op.precision?));
            if op.peak.is_some() && op.cost.flops >= self.most_flops {
                (self.most_flops, self.main_peak) = (op.cost.flops, op.peak);
            }
            self.ops.push(op);
        }
    }
}

/// The ops that have costs, and the device's peaks: the user's, or else the file's, or else its data sheet's.
fn measure<'a>(query: &Query, rows: Option<&'a OpRows>, shaped: &'a [Shaped]) -> (Vec<Measured<'a>>, Peaks) {
    let (given, stated) = (query.parameters.peaks, stated_peaks(query, rows));
    let from_shapes = shaped.iter().filter_map(|op| {
        let (time, runs, precision) = (op.time, op.runs, op.precision);
        Some(Measured { op: Origin::Shaped(op), time, runs, cost: op.cost?, is_estimate: true, peak: None, precision })
    });

    let (known, sheet) =
        (usable(given.flops_per_second).or(stated.flops_per_second), query.facts.data_sheet().and_then(|it| it.1));
    let room = rows.map_or(0, |ops| ops.rows.len()) + shaped.len();
    let mut all = Costed { ops: Vec::with_capacity(room), known, sheet, most_flops: 0.0, main_peak: None };
    if let Some(rows) = rows {
        in_batches(0..rows.rows.len(), |batch| {
            for row in &rows.rows[batch] {
                all.add(from_row(rows, row, stated));
            }
        });
    }
    from_shapes.for_each(|op| all.add(op));
    let bytes_per_second =
        usable(given.bytes_per_second).or(stated.bytes_per_second).or(sheet.map(|sheet| sheet.bandwidth()));
    let peaks = Peaks { flops_per_second: known.or(all.main_peak), bytes_per_second };
    (all.ops, peaks)
}

/// The time that the ops' FLOPs need at their peaks, and the time that they took.
pub fn arithmetic(query: &Query, rows: Option<&OpRows>) -> Option<(f64, f64)> {
    let has_peaks =
        query.facts.data_sheet().is_some() || query.facts.sheets().iter().any(|sheet| sheet.peak_flops.is_some());
    let shaped = has_peaks.then(|| estimate::shaped_ops(query))?;
    let (ops, _) = measure(query, rows.filter(|rows| rows.has_durations()), &shaped);
    let times =
        ops.iter().filter(|op| op.cost.flops > 0.0).filter_map(|op| Some((op.cost.flops / op.peak? * SECOND, op.time)));
    times.reduce(|a, b| (a.0 + b.0, a.1 + b.1))
}

fn sections(query: &Query) -> Vec<Section> {
    let (rows, shaped) = (OpRows::new(query).filter(OpRows::has_durations), estimate::shaped_ops(query));
    let unknown = shaped.iter().filter(|op| op.cost.is_none()).count();
    let (ops, Peaks { flops_per_second: flops, bytes_per_second: bytes }) = measure(query, rows.as_ref(), &shaped);
    if ops.is_empty() {
        return vec![Section::missing("roofline", "Roofline", NO_COSTS)];
    }

    let (device, sheet) = query.facts.data_sheet().unzip();
    let roof = flops.zip(bytes).map(|(flops, bytes)| Roof(Cost { flops, bytes }));
    let (time, all_flops) = ops.iter().fold((0.0, 0.0), |(time, flops), op| (time + op.time, flops + op.cost.flops));
    let facts = [
        Fact::new("Device", Unit::Text, "As the file names it.", device),
        Fact::new(
            "Peak compute",
            Unit::FlopsPerSecond,
            "Of one device: yours if given, else the file's, else its data sheet's for the number type of most FLOPs.",
            flops,
        ),
        Fact::new(
            "Peak bandwidth",
            Unit::BytesPerSecond,
            "Of one device's main memory: yours if given, else the file's, else its data sheet's.",
            bytes,
        ),
        Fact::new("Ridge", Unit::Plain, "FLOPs per byte above which compute is the limit.", roof.map(Roof::ridge)),
        Fact::new(
            "Achieved",
            Unit::FlopsPerSecond,
            "The listed ops' FLOPs over their time.",
            all_flops / time * SECOND,
        ),
        Fact::new(
            "Op time covered",
            Unit::Fraction,
            "The listed ops' share of all op time.",
            rows.as_ref().map(|ops| time / ops.total_time),
        ),
    ];
    let source = sheet.flatten().map(|sheet| {
        format!("Peaks that neither you nor the file give are from the {}, without sparsity.", sheet.source)
    });
    let mut sections = vec![Section::facts("summary", "Summary", facts).noted(&source.unwrap_or_default())];
    sections.extend(roof.is_none().then(|| Section::missing("peaks", "Peaks", NO_PEAKS)));
    sections.extend(
        chart(&ops, roof).map(|chart| chart.noted(&roof.and_then(|roof| above(&ops, roof)).unwrap_or_default())),
    );
    let left_out = format!("{unknown} ops are left out, as the file lacks their shapes or strides.");
    sections.push(table(&ops, roof, query.max_rows()).noted(if unknown > 0 { &left_out } else { "" }));
    sections
}

/// Why some points lie above the roof that is drawn.
fn above(ops: &[Measured], roof: Roof) -> Option<String> {
    let mut reasons = [
        (0, "in a narrower number type, which has a higher roof"),
        (0, "with fewer FLOPs than are counted, as under a causal mask"),
        (0, "with operands that were still in a cache"),
    ];
    for op in ops.iter().filter(|op| op.cost.flops > 0.0) {
        if op.per_second(op.cost.flops) > roof.0.flops {
            reasons[usize::from(op.peak <= Some(roof.0.flops))].0 += 1;
        } else if op.per_second(op.cost.bytes) > roof.0.bytes {
            reasons[2].0 += 1;
        }
    }
    let reasons: Vec<_> =
        reasons.iter().filter(|(count, _)| *count > 0).map(|(count, why)| format!("{count} {why}")).collect();
    (!reasons.is_empty()).then(|| format!("Ops above the roof likely ran: {}.", reasons.join("; ")))
}

fn usable(rate: Option<f64>) -> Option<f64> {
    rate.filter(|&rate| rate > 0.0 && rate.is_finite())
}

/// A device's plane states its peaks. An op_profile implies them, by its utilisations.
fn stated_peaks(query: &Query, ops: Option<&OpRows>) -> Peaks {
    let stated = |rate: fn(&DeviceSheet) -> Option<f64>| query.facts.sheets().iter().find_map(rate);
    let implied = |bound, amount: fn(&Sums) -> f64, time: fn(&Sums) -> f64| {
        let ops = ops.filter(|ops| ops.has(bound))?;
        let sums = ops.rows.iter().map(|row| ops.sums(row));
        // It caps them at 1, which makes some ops imply too much.
        let rates = sums.filter_map(|sums| usable(Some(amount(&sums) / time(&sums) * SECOND)));
        median(&mut rates.take(MAX_WITNESSES).collect::<Vec<_>>())
    };
    Peaks {
        flops_per_second: stated(|sheet| sheet.peak_flops)
            .or_else(|| implied(Metric::ComputeBoundTime, |sums| sums.stated.flops, |sums| sums.compute_bound_time)),
        bytes_per_second: stated(|sheet| sheet.peak_bandwidth)
            .or_else(|| implied(Metric::MemoryBoundTime, |sums| sums.stated.bytes, |sums| sums.memory_bound_time)),
    }
}

#[inline(always)]
fn from_row<'a>(ops: &'a OpRows, row: &'a OpRow, stated: Peaks) -> Measured<'a> {
    let sums = ops.sums(row);
    let mut cost = sums.cost();
    // The bandwidth limits only the traffic to main memory.
    if let Some(bandwidth) = stated.bytes_per_second.filter(|_| ops.counts_on_chip_bytes) {
        cost.bytes = (sums.memory_bound_time / SECOND * bandwidth + sums.estimated.bytes).round();
    }
    // The link to the host has a far lower limit of its own.
    if cost.flops == 0.0 && cost.bytes > 0.0 && ops.xla(row).is_some_and(|xla| touches_host(&xla.expression)) {
        cost.bytes = 0.0;
    }
    let is_estimate = sums.estimated.flops > 0.0;
    Measured {
        op: Origin::Row(ops, row),
        time: sums.time,
        runs: sums.runs(),
        cost,
        is_estimate,
        peak: None,
        precision: None,
    }
}

/// The first `count` by time wasted, and then by time.
fn worst<'a>(ops: impl Iterator<Item = &'a Measured<'a>>, count: usize, roof: Option<Roof>) -> Vec<&'a Measured<'a>> {
    let keyed = ops.map(|op| (roof.map_or(0.0, |roof| roof.wasted(op)), op));
    let first = sort::leading(keyed, count, |a, b| b.0.total_cmp(&a.0).then_with(|| b.1.time.total_cmp(&a.1.time)));
    first.into_iter().map(|(_, op)| op).collect()
}

fn table(ops: &[Measured], roof: Option<Roof>, max_rows: usize) -> Section {
    let bound =
        |op: &Measured| roof.map(|roof| if op.intensity() >= roof.over(op).ridge() { "compute" } else { "memory" });
    let bytes = |op: &Measured| Some(op.cost.bytes).filter(|&bytes| bytes > 0.0);
    let listed = worst(ops.iter(), max_rows, roof);
    let has_estimates = listed.iter().any(|op| op.is_estimate);
    Listing::new(&listed)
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
            |op| roof.map(|roof| roof.least_time(op) / op.time),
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
        .text("type", "Number type", "The one whose peak it is held to.", |op| op.precision.map(Precision::name))
        .text("shapes", "Shapes", "An XLA op's result, or a PyTorch op's inputs.", |op| op.shapes())
        .links(|op| Some(op.link()))
        .section("roofline", if roof.is_some() { "Ops by time wasted" } else { "Ops by time" })
        .noted(if has_estimates { estimate::FLOPS_DEFINITION } else { "" })
}

fn chart(ops: &[Measured], roof: Option<Roof>) -> Option<Section> {
    // The longest come first, and get their labels drawn.
    let plotted = worst(ops.iter().filter(|op| op.cost.flops > 0.0 && op.cost.bytes > 0.0), MAX_POINTS, None);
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
