//! Kernels added up by their name, op, shapes, family or layer.

use super::build::Listing;
use super::{Query, Section, Setting, Unit};
use crate::facts::Family;
use crate::groups::Groups;
use crate::timeline::{Call, SliceId};
use crate::tree::View;

pub const BY: Setting = Setting::new("by", "Group by", "GROUPING", "What the first table adds kernels up by")
    .among(&["kernel", "op", "shape", "family", "layer"]);

struct Group {
    name: String,
    family: Option<Family>,
    time: f64,
    runs: usize,
    longest: (i64, SliceId),
}

/// Kernel runs that no table tells apart.
struct Runs {
    first: SliceId,
    time: f64,
    count: usize,
    longest: (i64, SliceId),
}

impl Runs {
    fn of(query: &Query, slice: SliceId) -> Self {
        let longest = (query.timeline.span_of(slice).duration(), slice);
        Self { first: slice, time: query.time_of(slice) as f64, count: 1, longest }
    }
}

/// The tables by name and by family, and before them the one that was asked for.
pub fn sections(query: &Query, kernels: &[SliceId]) -> Vec<Section> {
    let (timeline, scopes) = (query.timeline, query.profile.table(View::Scope));
    let record =
        |slice: SliceId| scopes.records[timeline.slices.call[slice.index()].index()].map(|record| &scopes.ops[record]);
    let op = |slice| record(slice).map_or("", |op| &scopes.ops.strings[op.kind]).to_owned();
    let layer = |slice| {
        let op = record(slice)?;
        let path =
            query.explorer.shown_name(&scopes.ops, op.xla().map_or(Some(op.name), |_| scopes.ops.scope_of(op.name))?);
        Some(query.facts.scopes().scope_of(path)).filter(|scope| !scope.is_empty())
    };
    let shape = |slice| {
        let stated = query.facts.ops_of(slice).find_map(|op| query.facts.op_shape(op));
        let stated = stated.map(|shape| {
            shape.tensors.iter().map(|sizes| format!("{sizes:?}").replace(' ', "")).collect::<Vec<_>>().join(" ")
        });
        let shapes = stated.or_else(|| Some(record(slice)?.xla()?.shape.clone()));
        format!("{} {}", op(slice), shapes.as_deref().unwrap_or("(no shapes recorded)"))
    };
    let family = |call: &Call| query.explorer.family(call).unwrap_or(Family::Other).name().to_owned();
    let by = query.settings(BY.name).last().unwrap_or_default();
    let calls = by_call(query, kernels);
    let table_of =
        |ids, runs: &[Runs], name: &dyn Fn(SliceId) -> String| table(query, ids, &grouped(query, runs, name));
    let table = |ids, name: &dyn Fn(SliceId) -> String| table_of(ids, &calls, name);
    let names =
        table(["names", "By kernel", "kernel", "Kernel"], &|slice| timeline.title(timeline.call_of(slice)).into());
    let families = table(["families", "By family", "family", "Family"], &|slice| family(timeline.call_of(slice)));
    match by {
        "op" => vec![table(["groups", "By op", "op", "Op"], &op), families, names],
        "shape" => {
            let each = Vec::from_iter(kernels.iter().map(|&slice| Runs::of(query, slice)));
            vec![table_of(["groups", "By op and shapes", "shape", "Op and shapes"], &each, &shape), families, names]
        }
        "layer" => vec![
            table(["groups", "By layer", "layer", "Layer"], &|slice| layer(slice).unwrap_or("(no layer)".into())),
            families,
            names,
        ],
        "family" => vec![families, names],
        _ => vec![names, families],
    }
}

fn by_call(query: &Query, kernels: &[SliceId]) -> Vec<Runs> {
    let (mut calls, mut places) = (Vec::new(), vec![None; query.timeline.calls.len()]);
    for &slice in kernels {
        let run = Runs::of(query, slice);
        let place = *places[query.timeline.slices.call[slice.index()].index()].get_or_insert_with(|| {
            calls.push(Runs { time: 0.0, count: 0, ..run });
            calls.len() - 1
        });
        let runs = &mut calls[place];
        (runs.time, runs.count) = (runs.time + run.time, runs.count + 1);
        if run.longest.0 > runs.longest.0 {
            runs.longest = run.longest;
        }
    }
    calls
}

fn grouped(query: &Query, all: &[Runs], name: &dyn Fn(SliceId) -> String) -> Vec<Group> {
    let (families, mut groups) = (query.explorer.families(), Groups::new());
    for &Runs { first, time, count, longest } in all {
        let (name, family) = (name(first), families[query.timeline.slices.call[first.index()].index()]);
        let group = groups.entry(name.clone(), || Group { name, family, time: 0.0, runs: 0, longest });
        (group.time, group.runs) = (group.time + time, group.runs + count);
        if longest.0.cmp(&group.longest.0).then(group.longest.1.cmp(&longest.1)).is_gt() {
            (group.longest, group.family) = (longest, family);
        }
    }
    groups.ranked(|group| group.time)
}

fn table(query: &Query, [id, title, column, heading]: [&str; 4], groups: &[Group]) -> Section {
    let total: f64 = groups.iter().map(|group| group.time).sum();
    let mut listing = Listing::new(&groups[..groups.len().min(query.max_rows())]).out_of(groups.len());
    listing = listing.text(column, heading, "Over all layers and devices.", |group| group.name.as_str());
    if column == "kernel" {
        listing = listing.text("family", "Family", "That of its longest run.", |group| group.family.map(Family::name));
    }
    (listing.time("time", "Time", "Its runs' durations added up.", |group| group.time))
        .column("share", "Share", Unit::Fraction, "Of the time of all kernels listed.", |group| group.time / total)
        .column("runs", "Runs", Unit::Count, "On all devices.", |group| group.runs)
        .time("mean", "Mean", "Time over runs.", |group| group.time / group.runs as f64)
        .links(|group| Some(group.longest.1))
        .section(id, title)
}
