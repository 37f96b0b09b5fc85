//! Where op time goes: by HLO op, category and program, and by the framework's types, scopes and passes.

use super::build::{Groups, Listing};
use super::op_rows::{NO_OPS, OpRow, OpRows, Sums};
use super::{Link, Query, Section};
use crate::HashMap;
use crate::options::OptionsError;
use crate::profile::{OpId, StrId};
use crate::timeline::{Arg, Call, Role};
use crate::tree::View;
use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Pass {
    Forward,
    Backward,
    Optimizer,
}

/// Id, title and definition, in the order of [`Pass`].
const PASSES: [(&str, &str, &str); 3] = [
    ("forward", "Forward", "Ops that their names mark neither as gradients nor as the optimizer's."),
    ("backward", "Backward", "Ops under transpose(…), gradient_tape, gradients, or an autograd node."),
    ("optimizer", "Optimizer", "Ops under an optimizer's scope, and those that apply an update."),
];

/// A row's group, if it is in one.
type Key = for<'r> fn(&'r OpRows, &'r OpRow, Pass) -> Option<Cow<'r, str>>;

struct Group<'a> {
    name: Cow<'a, str>,
    sums: Sums,
    by_pass: [f64; PASSES.len()],
    heaviest: &'a OpRow,
}

pub fn sections(query: &Query) -> Result<Vec<Section>, OptionsError> {
    let Some(ops) = OpRows::new(query)? else { return Ok(vec![Section::missing("ops", "Ops", NO_OPS)]) };
    let passes: Vec<_> = ops.rows.iter().map(|row| pass_of(ops.framework_op(row))).collect();
    let table = |id: &str, title: &str, column: [&str; 3], view: Option<View>, key: Key| {
        let groups = grouped(&ops, &passes, key);
        let listing = Listing::new(&groups).text(column[0], column[1], column[2], |group| &*group.name);
        let mut listing = ops.with_sums(listing, |group| &group.sums).links(|group| {
            Some(view.map_or_else(|| ops.link(group.heaviest), |view| Link::Row { view, name: group.name.to_string() }))
        });
        if id != "passes"
            && ops.has_durations()
            && groups.iter().any(|group| group.by_pass[Pass::Backward as usize] > 0.0)
        {
            for (pass, (id, title, definition)) in PASSES.into_iter().enumerate() {
                listing =
                    listing.time(id, title, definition, |group| Some(group.by_pass[pass]).filter(|&time| time > 0.0));
            }
        }
        listing.section(id, title)
    };

    let mut sections = Vec::new();
    let has_xla = query.profile.source_for(View::Category, None).is_some();
    if has_xla {
        let category = ["category", "Category", "The compiler's category, or else the opcode."];
        let program = ["program", "Program", "The compiled program, with its id."];
        sections.push(hlo_ops(query, &ops));
        sections.push(table("categories", "By HLO category", category, Some(View::Category), |ops, row, _| {
            Some(ops.xla(row)?.category.as_str().into())
        }));
        if query.profile.source_for(View::Program, None).is_some() {
            let of: Key =
                |ops, row, _| Some(&ops.xla(row)?.program).filter(|program| !program.is_empty()).map(Cow::from);
            sections.push(table("programs", "By program", program, Some(View::Program), of));
        }
    }
    if !has_xla || ops.rows.iter().any(|row| ops.xla(row).is_none()) {
        sections.push(ops.listing(usize::MAX).section("ops", "Ops"));
    }
    let op_type = ["type", "Type", "The framework op's type. An XLA op counts for the op that it was compiled from."];
    let scope = ["scope", "Scope", "The innermost name scope, without the marks of compiling and differentiating."];
    let pass = ["pass", "Pass", "Told from each op's name. Forward also holds whatever has no mark."];
    sections.extend([
        table("types", "By framework op type", op_type, (!has_xla).then_some(View::Op), |ops, row, _| {
            Some(ops.framework_op(row).1.into())
        }),
        table("scopes", "By name scope", scope, None, |ops, row, _| Some(scope_of(ops.framework_op(row).0).into())),
        table("passes", "Forward against backward", pass, None, |_, _, pass| Some(PASSES[pass as usize].1.into())),
    ]);
    Ok(sections)
}

fn grouped<'a>(ops: &'a OpRows, passes: &[Pass], key: Key) -> Vec<Group<'a>> {
    let mut groups = Groups::new();
    for (row, &pass) in ops.rows.iter().zip(passes) {
        let Some(name) = key(ops, row, pass) else { continue };
        let group =
            groups.entry(name.clone(), || Group { name, sums: Sums::default(), by_pass: [0.0; 3], heaviest: row });
        group.sums.add(&row.sums);
        group.by_pass[pass as usize] += row.sums.time;
    }
    groups.ranked(|group| group.sums.time)
}

/// By scope path and program. A TPU's slices are fitted to the host's clock, which can stretch some and shrink others.
pub type DeviceClock = HashMap<(String, String), f64>;

fn device_clock_times(query: &Query) -> DeviceClock {
    const MAX_DECODED: usize = 500_000;
    let (timeline, scopes) = (query.timeline, query.profile.table(View::Scope));
    let is_tpu_op = |call: &Call| call.role == Role::Kernel && timeline.label(call).hlo_category != StrId::EMPTY;
    let records: Vec<_> =
        timeline.calls.iter().zip(&scopes.records).map(|(call, record)| record.filter(|_| is_tpu_op(call))).collect();
    let (mut times, window) = (HashMap::<OpId, f64>::default(), query.window());
    let slices = || {
        query
            .slices_with(&records)
            .filter(|&(slice, _)| (window.start..window.end).contains(&timeline.span_of(slice).start))
    };
    if slices().nth(MAX_DECODED).is_none() {
        for (slice, record) in slices() {
            if let Some(time) =
                Arg::find(&timeline.args_of(slice), "device_duration_ps").and_then(|time| time.parse::<f64>().ok())
            {
                *times.entry(record).or_default() += time;
            }
        }
    }
    let mut by_name = HashMap::default();
    for (record, time) in times {
        let op = &scopes.ops[record];
        let program = op.xla().map(|xla| xla.program.clone()).unwrap_or_default();
        *by_name.entry((scopes.ops.strings[op.name].to_owned(), program)).or_default() += time;
    }
    by_name
}

fn hlo_ops(query: &Query, ops: &OpRows) -> Section {
    let device_clock = query.cache().device_clock.get(query.options.step, || device_clock_times(query));
    let rows: Vec<_> = ops.rows.iter().filter_map(|row| Some((row, ops.xla(row)?))).collect();
    let listing = Listing::new(&rows)
        .text("op", "HLO op", "The instruction's name.", |(_, xla)| xla.name.as_str())
        .text("category", "Category", "The compiler's category, or else the opcode.", |(_, xla)| xla.category.as_str());
    let section = (ops.with_sums(listing, |(row, _)| &row.sums))
        .time(
            "device_clock",
            "By device clock",
            "Its runs by the TPU's own clock, with the ops nested in them.",
            |(row, xla)| device_clock.get(&(ops.path(row).to_owned(), xla.program.clone())).copied(),
        )
        .text("shape", "Shape", "The result's shape and layout.", |(_, xla)| xla.shape.as_str())
        .text("framework_op", "Framework op", "The op that it was compiled from.", |(_, xla)| {
            xla.provenance.trim_end_matches(':')
        })
        .text("source", "Source", "The line that made it.", |(_, xla)| xla.source.as_str())
        .text("program", "Program", "The compiled program, with its id.", |(_, xla)| xla.program.as_str())
        .text("hlo", "HLO", "The instruction, with its operands and their shapes.", |(_, xla)| xla.expression.as_str())
        .links(|(row, _)| Some(ops.link(row)))
        .section("hlo_ops", "HLO ops");
    let lacks_programs = !rows.is_empty() && rows.iter().all(|(_, xla)| xla.expression.is_empty());
    section.noted(if lacks_programs {
        "For shapes and source lines, open the .xplane.pb, captured with enable_hlo_proto."
    } else {
        ""
    })
}

/// Whether a part of a path only says that what follows is a gradient.
fn marks_gradient(part: &str) -> bool {
    let is_autograd_node = part.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("Backward");
    is_autograd_node
        || part.starts_with("autograd::engine")
        || part.ends_with("AccumulateGrad")
        || ["gradient_tape", "gradients"].contains(&part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_'))
}

fn pass_of((path, op_type): (&str, &str)) -> Pass {
    const OPTIMIZERS: [&str; 8] = ["adam", "adamw", "sgd", "rmsprop", "adagrad", "adafactor", "lamb", "optax"];
    let is_optimizer = |part: &str| {
        part.get(..9).is_some_and(|start| start.eq_ignore_ascii_case("optimizer"))
            || OPTIMIZERS.iter().any(|name| name.eq_ignore_ascii_case(part))
    };
    if path.contains("transpose(") || path.split('/').any(marks_gradient) {
        Pass::Backward
    } else if op_type.trim_start_matches("Resource").starts_with("Apply") || path.split('/').any(is_optimizer) {
        Pass::Optimizer
    } else {
        Pass::Forward
    }
}

/// The same for an op and for its gradient: `jit(f)/transpose(jvp(block))/mlp/dot` is in `block/mlp`.
fn scope_of(path: &str) -> String {
    const TRANSFORMS: [&str; 5] = ["transpose(", "jvp(", "vmap(", "remat(", "checkpoint("];
    let unwrapped = path.rsplit_once('/').map_or("", |(scope, _)| scope).split('/').map(|mut part| {
        while let Some(inner) = TRANSFORMS.iter().find_map(|transform| part.strip_prefix(transform)) {
            part = inner.strip_suffix(')').unwrap_or(inner);
        }
        part
    });
    let is_scope = |part: &&str| {
        let is_op = ["jit(", "pjit(", "aten::"].iter().any(|start| part.starts_with(start))
            || part.ends_with("_grad") && !part.contains('.');
        !part.is_empty() && !is_op && !marks_gradient(part)
    };
    let scope = unwrapped.filter(is_scope).collect::<Vec<_>>().join("/");
    if scope.is_empty() { "(no scope)".into() } else { scope }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_op_and_its_gradient_share_a_scope() {
        for (path, scope, pass) in [
            ("jit(step)/jvp(block_0)/mlp/dot_general", "block_0/mlp", Pass::Forward),
            ("jit(step)/transpose(jvp(block_0))/mlp/transpose", "block_0/mlp", Pass::Backward),
            ("gradient_tape/model/dense/MatMul", "model/dense", Pass::Backward),
            ("training/gradients_1/dense/MatMul_grad/MatMul", "training/dense", Pass::Backward),
            ("autograd::engine::evaluate_function: MmBackward0/MmBackward0/aten::mm", "(no scope)", Pass::Backward),
            ("Linear_0/aten::linear/aten::transpose", "Linear_0", Pass::Forward),
            ("Optimizer.step#SGD.step/aten::add_", "Optimizer.step#SGD.step", Pass::Optimizer),
        ] {
            assert_eq!((&*scope_of(path), pass_of((path, ""))), (scope, pass), "{path}");
        }
    }
}
