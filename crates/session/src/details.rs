//! The details pane.

use crate::canvas::{self, arrows_at};
use crate::filtered::Filtered;
use crate::measures::{amount, quantity, with_share};
use crate::names::{color, shortened};
use crate::protocol::Details;
use crate::rows::{Rows, TopDown, key_of};
use opscope_engine::profile::{Metric, OpId, XlaOp};
use opscope_engine::sort;
use opscope_engine::timeline::SliceId;
use opscope_engine::tree::{NodeId, Tree, View};
use opscope_engine::units::{self, PS_PER_SECOND};
use std::cmp::Reverse;
use std::collections::HashMap;

const MAX_LISTED: usize = 12;
const MAX_LINES: usize = 200;
const MAX_VALUE_CHARACTERS: usize = 20_000;

impl Details {
    fn fact(&mut self, label: &str, value: &str) {
        self.facts.extend((!value.is_empty()).then(|| (label.to_owned(), value.to_owned())));
    }

    fn block(&mut self, title: &str, lines: &[String]) {
        let mut text = lines[..lines.len().min(MAX_LINES)].join("\n");
        if lines.len() > MAX_LINES {
            text += &format!("\n… and {} more", lines.len() - MAX_LINES);
        }
        self.blocks.extend((!text.is_empty()).then(|| (title.to_owned(), text)));
    }

    fn heaviest(&mut self, title: &str, metric: Metric, values: HashMap<&str, i64>) {
        let mut values: Vec<_> = values.into_iter().filter(|&(_, value)| value > 0).collect();
        sort::by_key(&mut values, |&(name, value)| (Reverse(value), name));
        let listed =
            values.iter().take(MAX_LISTED).map(|&(name, value)| (shortened(name), amount(metric, value as f64)));
        self.lists.extend((!values.is_empty()).then(|| (title.to_owned(), listed.collect())));
    }

    fn xla(&mut self, xla: &XlaOp) {
        self.fact("Category", &xla.category);
        self.fact("Program", &xla.program);
        self.fact("Provenance", xla.provenance.trim_end_matches(':'));
        self.fact("Shape and layout", &xla.shape);
        self.fact("Source", &xla.source);
        self.block("Expression", std::slice::from_ref(&xla.expression));
        self.block("Layout, innermost first", &xla.layout);
        self.block("Fused instructions", &xla.fused);
    }
}

pub fn of_row(open: &Filtered, tree: &Tree, node: NodeId) -> Details {
    let (profile, rows, ops) = (&open.profile, TopDown::new(tree), tree.ops());
    let mut details =
        Details { title: tree.name(node).to_owned(), color: color(rows.label(node)), ..Details::default() };
    let time = rows.total(Metric::Time, node) as f64;
    for metric in Metric::ALL {
        let (total, own) = (rows.total(metric, node) as f64, tree.own(metric, node) as f64);
        // Host and accelerator run side by side, so where there are both, their sum is left out.
        let is_split = tree.total(Metric::AcceleratorTime, NodeId::ROOT) > 0;
        let repeats_time = if is_split { metric == Metric::Time } else { metric == Metric::CpuTime };
        let value = match metric {
            _ if total == 0.0 || repeats_time => continue,
            Metric::ComputeBoundTime | Metric::MemoryBoundTime => units::bounded_percent(total / time.max(1.0)),
            Metric::Runs => amount(metric, if own > 0.0 { own } else { total }),
            _ => with_share(tree, metric, total, total / tree.total(metric, NodeId::ROOT).max(1) as f64),
        };
        details.fact(quantity(metric).1, &value);
        if matches!(metric, Metric::Time | Metric::CpuTime | Metric::AcceleratorTime)
            && own > 0.0
            && own != total
            && !ops.has_shares_only
        {
            details.fact("of which self", &amount(metric, own));
        }
        if metric == Metric::FloatOps && time > 0.0 {
            details.fact("FLOP/s", &units::magnitude(total / time * PS_PER_SECOND as f64));
        }
    }
    if !tree.is_shown(node) {
        details.fact("Filters", "They hide this row");
    }
    details.fact("Device", &rows.text("device", node));
    if matches!(tree.view(), View::Op | View::Code) {
        let mut members = HashMap::new();
        for op in tree.accounted_members(node) {
            let sum: &mut i64 = members.entry(&ops.strings[ops[op].name]).or_default();
            *sum = sum.saturating_add(tree.op_metrics().get(rows.primary.metric, op.index()));
        }
        details.heaviest("Heaviest ops", rows.primary.metric, members);
    } else if let Some(&op) = tree.members(node).first() {
        details.fact("Input shapes", &rows.text("input_shapes", node));
        describe_op(&mut details, tree, op);
    }

    let (timeline, is_under) = (&profile.timeline, open.calls_under(node));
    details.has_slices = is_under.contains(&true);
    if details.has_slices
        && timeline.processes.iter().any(|process| process.is_accelerator)
        && tree.view() != View::Calls
    {
        let (totals, mut kernels) = (profile.call_totals(tree.options().step), HashMap::new());
        for (index, call) in
            timeline.calls.iter().enumerate().filter(|&(index, call)| is_under[index] && call.role.is_on_device())
        {
            let sum: &mut i64 = kernels.entry(timeline.title(call)).or_default();
            *sum = sum.saturating_add(totals.self_time[index]);
        }
        details.heaviest("On the accelerator", Metric::Time, kernels);
    }
    details
}

fn describe_op(details: &mut Details, tree: &Tree, op: OpId) {
    let ops = tree.ops();
    match ops[op].xla() {
        Some(xla) => details.xla(xla),
        None if ops[op].kind != ops[op].name => details.fact("Type", &ops.strings[ops[op].kind]),
        None => {}
    }
    let shape = ops[op].details.iter().flat_map(|details| &details.shape).map(i64::to_string);
    details.fact("Shape", &shape.collect::<Vec<_>>().join("×"));
    let frames = std::iter::successors(ops[op].frame, |frame| ops.frames[frame.index()].caller);
    let stack: Vec<_> =
        frames.take(MAX_LINES).map(|frame| ops.strings[ops.frames[frame.index()].name].to_owned()).collect();
    details.block("Source stack, innermost first", &stack);
}

pub fn of_slice(open: &Filtered, slice: SliceId) -> Details {
    let (profile, timeline) = (&open.profile, &open.profile.timeline);
    let (call, span, track) = (timeline.call_of(slice), timeline.span_of(slice), timeline.track_of(slice));
    let (label, title, call_index) =
        (timeline.label(call), timeline.title(call), timeline.slices.call[slice.index()].index());
    let mut details = Details { title: title.to_owned(), color: color(title), has_slices: true, ..Details::default() };
    let nanos = |ps: i64| format!("{}.{:03} ns", units::count(ps / 1000), ps % 1000).replace(".000 ", " ");
    let both = |ps: i64| format!("{} ({})", units::duration(ps as f64), nanos(ps));
    details.fact(
        "Duration",
        &if label.is_derived && label.step.is_none() { "It never ended".into() } else { both(span.duration()) },
    );
    details.fact("Start", &both(span.start));
    details.fact("Track", &format!("{} › {}", timeline.processes[track.process.index()].name, track.name));
    details.fact("Kind", &timeline.strings[label.category]);

    let scopes = profile.table(View::Scope);
    if let Some(op) = scopes.records[call_index].map(|record| &scopes.ops[record]) {
        details.fact("Op", Some(&scopes.ops.strings[op.name]).filter(|&path| path != title).unwrap_or_default());
        op.xla().into_iter().for_each(|xla| details.xla(xla));
    }
    let args = timeline.args_of(slice).into_iter().filter(|arg| !arg.name.starts_with('_'));
    let args: Vec<_> =
        args.take(MAX_LINES).map(|arg| (arg.name, arg.value.chars().take(MAX_VALUE_CHARACTERS).collect())).collect();
    details.lists.extend((!args.is_empty()).then(|| ("Arguments".to_owned(), args)));
    details.row = open.tree.as_ref().and_then(|tree| Some(key_of(&TopDown::new(tree), open.call_rows()[call_index]?)));
    let flows = arrows_at(timeline, slice).take(MAX_LISTED).map(|(from, to)| {
        let (word, other) = if to == slice { ("From", from) } else { ("To", to) };
        let other = canvas::found(timeline, other);
        (format!("{word} {}", other.title), other.key)
    });
    details.flows = flows.collect();
    details
}
