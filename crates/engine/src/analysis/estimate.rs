//! Adds up the costs that follow from shapes, for files that state none.

use super::Query;
use crate::HashMap;
use crate::facts::{Cost, KernelTrait, Precision, instruction_cost};
use crate::groups::Groups;
use crate::profile::{OpId, StrId};
use crate::timeline::{LabelId, Role, SliceId};
use crate::tree::View;

pub const FLOPS_DEFINITION: &str =
    "Estimated from shapes, for matrix products and convolutions only: two operations for each multiply and add.";
pub const BYTES_DEFINITION: &str = "Estimated from shapes: each operand read once, and the result written once.";

/// The runs of one op on inputs of one shape.
pub struct Shaped {
    pub path: String,
    pub shapes: String,
    pub precision: Option<Precision>,
    /// That of the kernels that it launched, or on a CPU its own, with the ops in it.
    pub time: f64,
    pub runs: f64,
    /// Of all runs. `None` if the file does not say enough.
    pub cost: Option<Cost>,
    pub slice: SliceId,
}

pub fn shaped_ops(query: &Query) -> Vec<Shaped> {
    let (cases, runs) = query.facts.shaped_runs();
    if runs.is_empty() {
        return Vec::new();
    }
    let (shown, scopes, mut groups) = (query.shown(), query.profile.table(View::Scope), Groups::new());
    let on_tensor_cores = query.kept((), || on_tensor_cores(query));
    for run in runs.iter().filter(|run| shown.contains(run.slice.index())) {
        let Some(record) = scopes.records[query.timeline.slices.call[run.slice.index()].index()] else { continue };
        let (name, case) = (query.explorer.shown_name(&scopes.ops, scopes.ops[record].name), &cases[run.case as usize]);
        let op = groups.entry((name, run.case), || {
            let is_tf32 = case.precision == Some(Precision::Single)
                && on_tensor_cores.0[query.timeline.slices.call[run.slice.index()].index()];
            let precision = if is_tf32 { Some(Precision::Tf32) } else { case.precision };
            Shaped {
                path: name.into(),
                shapes: case.shapes.clone(),
                precision,
                time: 0.0,
                runs: 0.0,
                cost: None,
                slice: run.slice,
            }
        });
        op.time += run.time as f64;
        op.runs += 1.0;
        op.cost = case.cost.map(|cost| cost.times(op.runs));
    }
    groups.items
}

/// By call: whether a kernel that it launched says so.
struct OnTensorCores(Vec<bool>);

fn on_tensor_cores(query: &Query) -> OnTensorCores {
    let mut found = vec![false; query.timeline.calls.len()];
    for (index, call) in query.timeline.calls.iter().enumerate().rev() {
        found[index] |= call.role == Role::Kernel && query.facts.has_trait(call, KernelTrait::TensorCores);
        if let Some(parent) = call.parent.filter(|_| found[index]) {
            found[parent.index()] = true;
        }
    }
    OnTensorCores(found)
}

/// The cost of all runs of each XLA op that states none, by its record in the scope view.
pub fn by_record(query: &Query) -> HashMap<OpId, Cost> {
    let (timeline, scopes) = (query.timeline, query.profile.table(View::Scope));
    let totals = query.explorer.call_totals();
    // (time, runs) of each kernel of each op.
    let mut kernels = HashMap::<(OpId, StrId), (i64, i64, LabelId)>::default();
    for (index, call) in
        timeline.calls.iter().enumerate().filter(|(_, call)| matches!(call.role, Role::Op | Role::Kernel))
    {
        let label = timeline.label(call);
        if let Some(record) = scopes.records[index].filter(|_| label.hlo_op != StrId::EMPTY && label.flops.is_none()) {
            let (time, runs, _) = kernels.entry((record, label.name)).or_insert((0, 0, call.label));
            (*time, *runs) = (time.saturating_add(totals.time[index]), *runs + totals.runs[index]);
        }
    }
    // One run of an op can launch several kernels, so its runs are those of its main one.
    let mut main = HashMap::default();
    for ((record, _), kernel) in kernels {
        main.entry(record).and_modify(|known| *known = kernel.max(*known)).or_insert(kernel);
    }
    let estimate = |(record, (_, runs, label)): (OpId, (i64, i64, LabelId))| {
        Some((record, instruction_cost(timeline, &timeline.labels[label.index()])?.times(runs as f64)))
    };
    main.into_iter().filter_map(estimate).collect()
}
