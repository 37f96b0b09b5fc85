//! Each op once, over all devices, with the numbers that the scope view gives it.

use super::build::Listing;
use super::estimate;
use super::{Link, Query, Unit};
use crate::batch::in_batches;
use crate::facts::{ANNOTATION, Cost, MODULE};
use crate::profile::{Metric, Op, OpId, Ops, StrId, XlaOp};
use crate::query::Source;
use crate::tree::{NodeId, Tree, View};
use crate::{Explorer, HashMap, sort};
use std::cmp::Ordering;
use std::num::NonZeroU32;
use std::rc::Rc;

pub const NO_OPS: &str = "The file holds no ops. Capture while the job runs steps, with the host tracer at level 2 or \
                          more, or with PyTorch's ProfilerActivity.CPU and CUDA.";

/// The numbers of an op, or of several together.
#[derive(Clone, Copy, Default)]
pub struct Sums {
    /// Self time: on the accelerator if the profile has one, and else on the host.
    pub time: f64,
    pub host_time: f64,
    /// An op with kernels is on both the host's tracks and the device's.
    host_runs: f64,
    device_runs: f64,
    pub stated: Cost,
    pub estimated: Cost,
    /// What the stated costs would take at the file's peaks.
    pub compute_bound_time: f64,
    pub memory_bound_time: f64,
}

impl Sums {
    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        self.time += other.time;
        self.host_time += other.host_time;
        self.host_runs += other.runs();
        self.stated += other.stated;
        self.estimated += other.estimated;
    }

    /// Adds the same op on another device or thread.
    fn add_namesake(&mut self, other: &Self) {
        let host_runs = self.host_runs + other.host_runs;
        self.add(other);
        (self.host_runs, self.device_runs) = (host_runs, self.device_runs + other.device_runs);
        self.compute_bound_time += other.compute_bound_time;
        self.memory_bound_time += other.memory_bound_time;
    }

    pub fn runs(&self) -> f64 {
        if self.host_runs > 0.0 { self.host_runs } else { self.device_runs }
    }

    pub fn cost(&self) -> Cost {
        let mut cost = self.stated;
        cost += self.estimated;
        cost
    }
}

/// Where each op's numbers are read from.
struct Measures<'a> {
    columns: [&'a [i64]; Metric::ALL.len()],
    self_time: Metric,
    has_traffic: bool,
    estimates: Rc<HashMap<OpId, Cost>>,
}

impl Measures<'_> {
    #[inline(always)]
    fn get(&self, metric: Metric, op: OpId) -> f64 {
        self.columns[metric as usize].get(op.index()).map_or(0.0, |&value| value as f64)
    }

    #[inline(always)]
    fn of(&self, op: OpId) -> Sums {
        let (host_time, runs) = (self.get(Metric::CpuTime, op), self.get(Metric::Runs, op));
        let (host_runs, device_runs) = if host_time > 0.0 { (runs, 0.0) } else { (0.0, runs) };
        let bytes = if self.has_traffic { self.get(Metric::Bytes, op) } else { 0.0 };
        Sums {
            time: self.get(self.self_time, op),
            host_time,
            host_runs,
            device_runs,
            stated: Cost { flops: self.get(Metric::FloatOps, op), bytes },
            estimated: if self.estimates.is_empty() {
                Cost::default()
            } else {
                self.estimates.get(&op).copied().unwrap_or_default()
            },
            compute_bound_time: self.get(Metric::ComputeBoundTime, op),
            memory_bound_time: self.get(Metric::MemoryBoundTime, op),
        }
    }
}

/// Small, as every filter writes one for each op. [`OpRows::sums`] has its other numbers.
pub struct OpRow {
    pub op: OpId,
    /// For a row of several ops, the number of their sums, from 1.
    joint: Option<NonZeroU32>,
    pub time: f64,
    host_time: f64,
}

impl OpRow {
    fn add_namesake(&mut self, op: OpId, measures: &Measures, joint: &mut Vec<Sums>) {
        let number = self.joint.get_or_insert_with(|| {
            joint.push(measures.of(self.op));
            NonZeroU32::new(joint.len() as u32).expect("one was just added")
        });
        let sums = &mut joint[number.get() as usize - 1];
        sums.add_namesake(&measures.of(op));
        (self.time, self.host_time) = (sums.time, sums.host_time);
    }

    /// Sorts the one with more time first.
    #[inline(always)]
    pub fn by_weight(&self, other: &Self) -> Ordering {
        // Neither is ever NaN, and plain comparisons are quicker.
        let (own, other) =
            if self.time == other.time { (self.host_time, other.host_time) } else { (self.time, other.time) };
        other.partial_cmp(&own).unwrap_or(Ordering::Equal)
    }
}

/// The first `count` rows, by falling time.
pub fn heaviest<'r>(rows: impl Iterator<Item = &'r OpRow>, count: usize) -> Vec<&'r OpRow> {
    sort::leading(rows, count, |a, b| a.by_weight(b))
}

#[derive(Clone, Copy)]
struct Namesake {
    /// The first op that is shown as the same. `None` for what only holds ops, such as an annotation.
    first: Option<OpId>,
    /// For that first op, how many layers it stands for.
    layers: u32,
}

/// By op.
fn namesakes(explorer: &Explorer, ops: &Ops) -> Vec<Namesake> {
    let (mut first, mut seen, folds) = (HashMap::default(), HashMap::default(), explorer.folds(ops));
    let containers = [ANNOTATION, MODULE].map(|kind| ops.strings.find(kind));
    let mut namesakes = Vec::with_capacity(ops.records.len());
    for op in ops.ids() {
        let (name, program) = (ops[op].name, ops[op].xla().map(|xla| &xla.program));
        let first =
            *first.entry((if folds { Ok(explorer.shown_name(ops, name)) } else { Err(name) }, program)).or_insert(op);
        namesakes.push(Namesake { first: (!containers.contains(&Some(ops[op].kind))).then_some(first), layers: 0 });
        namesakes[first.index()].layers += u32::from(folds && seen.insert((name, program), ()).is_none());
    }
    namesakes
}

pub struct OpRows<'a> {
    tree: &'a Tree,
    explorer: &'a Explorer<'a>,
    namesakes: Rc<Vec<Namesake>>,
    measures: Measures<'a>,
    joint: Vec<Sums>,
    /// Those that the filters show, in the order of the tree's nodes.
    pub rows: Vec<OpRow>,
    /// The time of all accounted ops, shown or not.
    pub total_time: f64,
    is_on_accelerator: bool,
    /// Set for a TPU's timeline, where bytes include those in on-chip memory and memory-bound time does not.
    pub counts_on_chip_bytes: bool,
}

impl<'q> OpRows<'q> {
    /// `None` if the profile has no ops.
    pub fn new(query: &Query<'q>) -> Option<Self> {
        let tree = query.explorer.scopes()?;
        let (ops, metrics) = (tree.ops(), tree.op_metrics());
        let is_on_accelerator =
            metrics.column(Metric::AcceleratorTime).is_some_and(|times| times.iter().any(|&time| time > 0));
        let is_timeline = query.explorer.source_for(View::Scope) == Some(Source::Timeline);
        let estimate = || estimate::by_record(query);
        let estimates = is_timeline.then(|| query.kept(query.extent.clone(), estimate));
        let estimates = estimates.unwrap_or_default();
        let namesakes = query.kept((query.explorer.source_for(View::Scope), query.explorer.reading().1), || {
            namesakes(query.explorer, ops)
        });
        // Room for all at once, as growing would copy them.
        let (mut rows, mut total_time, mut has_timeless) = (Vec::<OpRow>::with_capacity(ops.records.len()), 0.0, false);
        // By op: the number of its row, from 1.
        let mut places: Vec<Option<NonZeroU32>> = vec![None; ops.records.len()];
        let measures = Measures {
            columns: Metric::ALL.map(|metric| metrics.column(metric).unwrap_or_default()),
            self_time: if is_on_accelerator { Metric::AcceleratorTime } else { Metric::Time },
            has_traffic: !tree.quirks().has_allocated_bytes,
            estimates,
        };
        let (mut joint, counts_hidden) = (Vec::<Sums>::new(), !query.options.account_displayed_op_only);
        let mut count = |op: OpId, is_shown: bool| {
            let Some(first) = namesakes[op.index()].first.filter(|_| is_shown || counts_hidden) else { return };
            let time = measures.get(measures.self_time, op);
            total_time += time;
            if !is_shown {
                return;
            }
            let host_time = measures.get(Metric::CpuTime, op);
            has_timeless |= time + host_time <= 0.0;
            match &mut places[first.index()] {
                Some(count) => rows[count.get() as usize - 1].add_namesake(op, &measures, &mut joint),
                place => {
                    rows.push(OpRow { op, joint: None, time, host_time });
                    *place = NonZeroU32::new(rows.len() as u32);
                }
            }
        };
        in_batches(1..tree.node_count(), |batch| {
            for node in batch.map(NodeId::new) {
                tree.accounted_members(node).for_each(|op| count(op, tree.is_shown(node)));
            }
        });
        if has_timeless {
            rows.retain(|row| row.time + row.host_time > 0.0);
        }
        let counts_on_chip_bytes = is_timeline && tree.has(Metric::MemoryBoundTime);
        Some(Self {
            tree,
            explorer: query.explorer,
            namesakes,
            measures,
            joint,
            rows,
            total_time,
            is_on_accelerator,
            counts_on_chip_bytes,
        })
    }

    #[inline(always)]
    pub fn sums(&self, row: &OpRow) -> Sums {
        match row.joint {
            Some(number) => self.joint[number.get() as usize - 1],
            None => self.measures.of(row.op),
        }
    }

    pub fn has(&self, metric: Metric) -> bool {
        self.tree.has(metric)
    }

    /// All of them, shown or not.
    pub fn ops(&self) -> &Ops {
        self.tree.ops()
    }

    fn op(&self, row: &OpRow) -> &Op {
        &self.tree.ops()[row.op]
    }

    /// Its full name in the scope view, with its layers folded if they are.
    pub fn path(&self, row: &OpRow) -> &str {
        self.explorer.shown_name(self.ops(), self.op(row).name)
    }

    /// `None` unless layers are folded.
    pub fn folded(&self, name: Option<StrId>) -> Option<&str> {
        name.filter(|_| self.explorer.folds(self.ops())).map(|name| self.explorer.shown_name(self.ops(), name))
    }

    /// How many layers a row adds up, if several.
    pub fn copies(&self, row: &OpRow) -> Option<usize> {
        Some(self.namesakes[self.namesakes[row.op.index()].first?.index()].layers as usize).filter(|&count| count > 1)
    }

    /// Its row in the op view.
    pub fn kind(&self, row: &OpRow) -> &str {
        &self.tree.ops().strings[self.op(row).kind]
    }

    pub fn xla(&self, row: &OpRow) -> Option<&XlaOp> {
        self.op(row).xla()
    }

    pub fn link(&self, row: &OpRow) -> Link {
        Link::Row { view: View::Scope, name: self.ops().strings[self.op(row).name].into() }
    }

    /// Whether times are real, and not only shares of an unknown whole.
    pub fn has_durations(&self) -> bool {
        !self.tree.ops().has_shares_only
    }

    /// Adds the columns that every table of ops has.
    pub fn with_sums<'a, T>(&self, listing: Listing<'a, T>, sums: impl Fn(&T) -> Sums) -> Listing<'a, T> {
        let positive = |number: f64| Some(number).filter(|&number| number > 0.0);
        let time = match self.is_on_accelerator {
            true => "Accelerator time in the op itself and the kernels that it launched, summed over devices.",
            false => "Time in the op itself, without the ops nested in it, summed over threads.",
        };
        listing
            .time("self_time", "Self time", time, |item| self.has_durations().then(|| sums(item).time))
            .column("share", "Share", Unit::Fraction, "Of the self time of all ops. Idle time is in neither.", |item| {
                sums(item).time / self.total_time
            })
            .time("host_time", "Host time", "Self time on the host, summed over threads.", |item| {
                positive(sums(item).host_time).filter(|_| self.is_on_accelerator)
            })
            .column("runs", "Runs", Unit::Count, "Slices of the op. For an XLA op on a GPU, its kernels.", |item| {
                positive(sums(item).runs())
            })
            .column(
                "flops",
                "FLOPs",
                Unit::Magnitude,
                "Floating-point operations in all runs, as the file states.",
                |item| positive(sums(item).stated.flops),
            )
            .column("bytes", "Bytes", Unit::Bytes, "Bytes read and written in all runs, as the file states.", |item| {
                positive(sums(item).stated.bytes)
            })
            .column("estimated_flops", "FLOPs (est.)", Unit::Magnitude, estimate::FLOPS_DEFINITION, |item| {
                positive(sums(item).estimated.flops)
            })
            .column("estimated_bytes", "Bytes (est.)", Unit::Bytes, estimate::BYTES_DEFINITION, |item| {
                positive(sums(item).estimated.bytes)
            })
    }

    /// A table of some rows, by path and type.
    pub fn listing<'a>(&'a self, rows: &'a [&'a OpRow]) -> Listing<'a, &'a OpRow> {
        let listing = Listing::new(rows)
            .text("op", "Op", "Its full name in the scope view.", |row| self.path(row))
            .text("type", "Type", "Its op type or HLO category.", |row| self.kind(row));
        self.with_sums(listing, |row| self.sums(row)).links(|row| Some(self.link(row)))
    }
}
