//! A timeline's calls as op records, so that the one tree filter serves timelines too.

mod calls;
mod names;
mod scopes;
mod xla_ops;

pub(crate) use names::is_waiting;
pub use names::short_kernel_name;

use crate::profile::{Metric, Metrics, OpId, Ops, StrId};
use crate::timeline::{CallTotals, Role, Selection, Timeline};
use crate::tree::View;
use crate::units::PS_PER_SECOND;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;
use xla_ops::XlaOps;

/// Op records, and the record that each call's self time goes to.
#[derive(Default)]
pub struct Table {
    pub ops: Rc<Ops>,
    /// By call. `None` for what the view leaves out.
    pub records: Vec<Option<OpId>>,
    /// By call: whether its slices are runs of its record, and not only a part of one.
    pub is_run: Vec<bool>,
}

/// Tables are built when a view first needs them.
#[derive(Default)]
pub struct TableCache {
    tables: [OnceCell<Rc<Table>>; 5],
    xla_ops: OnceCell<XlaOps>,
    supported: OnceCell<[bool; View::ALL.len()]>,
    whole: OnceCell<Rc<CallTotals>>,
    last: RefCell<Option<(Selection, Rc<CallTotals>)>>,
}

impl TableCache {
    pub fn get(&self, timeline: &Timeline, view: View) -> Rc<Table> {
        let xla = self.xla_ops.get_or_init(|| XlaOps::new(timeline));
        let (place, build): (_, &dyn Fn() -> Table) = match view {
            View::Scope | View::Op => (0, &|| scopes::build(timeline, xla)),
            View::Calls | View::Code => (1, &|| calls::build(timeline, xla)),
            View::Category => (2, &|| xla.grouped(timeline, false)),
            View::Program => (3, &|| xla.grouped(timeline, true)),
            View::Graph => (4, &|| xla.linked(timeline)),
        };
        self.tables[place].get_or_init(|| Rc::new(build())).clone()
    }

    pub fn supports(&self, timeline: &Timeline, view: View) -> bool {
        self.supported.get_or_init(|| {
            let xla = self.xla_ops.get_or_init(|| XlaOps::new(timeline));
            View::ALL.map(|view| match view {
                View::Scope | View::Op | View::Calls => !timeline.calls.is_empty(),
                View::Category | View::Program => xla.all().next().is_some(),
                View::Graph => xla.all().any(|op| !op.operands.is_empty()),
                View::Code => {
                    xla.all().any(|op| !op.source.is_empty())
                        || timeline.calls.iter().any(|call| call.role == Role::Python)
                }
            })
        })[View::ALL.iter().position(|&known| known == view).unwrap_or(0)]
    }

    pub fn totals(&self, timeline: &Timeline, selection: &Selection) -> Rc<CallTotals> {
        if *selection == Selection::default() {
            return self.whole.get_or_init(|| Rc::new(timeline.totals(selection))).clone();
        }
        let mut last = self.last.borrow_mut();
        last.take_if(|(known, _)| known != selection);
        last.get_or_insert_with(|| (selection.clone(), Rc::new(timeline.totals(selection)))).1.clone()
    }
}

impl Table {
    fn new(ops: Ops, assigned: Vec<Option<(OpId, bool)>>) -> Self {
        let is_run = assigned.iter().map(|record| record.is_some_and(|(_, is_run)| is_run)).collect();
        Self { ops: Rc::new(ops), records: assigned.into_iter().map(|record| Some(record?.0)).collect(), is_run }
    }

    /// Which metrics are present does not depend on the totals, so that columns do not come and go with a step.
    pub fn metrics(&self, timeline: &Timeline, totals: &CallTotals) -> Metrics {
        let peaks: Vec<_> = timeline.processes.iter().map(|it| (it.peak_flops(), it.peak_bandwidth())).collect();
        // The costs of a loop repeat those of its body.
        let mut holds_ops = vec![false; timeline.calls.len()];
        // An op of no length can fall within its neighbour, which makes that no loop.
        let timed = timeline.calls.iter().zip(&totals.time).filter(|&(_, &time)| time > 0);
        for (call, _) in timed.filter(|(call, _)| timeline.label(call).flops.is_some()) {
            call.parent.into_iter().for_each(|parent| holds_ops[parent.index()] = true);
        }

        let mut metrics = Metrics::new(self.ops.records.len());
        metrics.column_mut(Metric::Time);
        metrics.column_mut(Metric::Runs);
        for (index, call) in timeline.calls.iter().enumerate() {
            let Some(row) = self.records[index].map(OpId::index) else { continue };
            let side = if call.role.is_on_device() { Metric::AcceleratorTime } else { Metric::CpuTime };
            metrics.add(side, row, totals.self_time[index]);
            metrics.add(Metric::Time, row, totals.self_time[index]);
            if !self.is_run[index] {
                continue;
            }
            metrics.add(Metric::Runs, row, totals.runs[index]);
            let (label, (peak_flops, peak_bytes)) = (timeline.label(call), peaks[call.process.index()]);
            let runs = if holds_ops[index] { 0 } else { totals.runs[index] };
            let at_peak = |amount: Option<i64>, peak: Option<f64>| {
                Some((amount? as f64 / peak? * PS_PER_SECOND as f64).round() as i64)
            };
            let costs = [
                (Metric::FloatOps, label.flops),
                (Metric::Bytes, label.bytes),
                (Metric::ComputeBoundTime, at_peak(label.flops, peak_flops)),
                (Metric::MemoryBoundTime, at_peak(label.hbm_bytes.or(label.bytes), peak_bytes)),
            ];
            for (metric, each) in costs.into_iter().filter_map(|(metric, each)| Some((metric, each?))) {
                metrics.add(metric, row, each.saturating_mul(runs));
            }
        }
        metrics
    }
}

/// Whether each role's time enters the trees. A file with nothing but markers, such as async spans, shows those.
fn counts(timeline: &Timeline) -> impl Fn(Role) -> bool + use<> {
    let has_work = timeline.calls.iter().any(|call| call.role.is_counted());
    move |role| role.is_counted() || !has_work
}

/// A string of the timeline, in the table's own pool. `None` if it is empty.
fn copied(ops: &mut Ops, timeline: &Timeline, id: StrId) -> Option<StrId> {
    (id != StrId::EMPTY).then(|| ops.strings.intern(&timeline.strings[id]))
}
