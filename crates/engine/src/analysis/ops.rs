//! Where op time goes: by HLO op, category and program, and by the framework's types, scopes and passes.

use super::build::Listing;
use super::op_groups::{Kind, OpGroups, PASSES, scope_row};
use super::op_rows::{NO_OPS, OpRow, OpRows, Sums, heaviest};
use super::{Description, Entry, Link, Query, Section, Unit};
use crate::batch::in_batches;
use crate::facts::Pass;
use crate::profile::{OpId, StrId, Strings};
use crate::timeline::{Call, Role};
use crate::tree::View;
use crate::{HashMap, sort};

/// The rows of one kind, added up.
struct Bundle<'a> {
    kind: Kind,
    sums: Sums,
    count: usize,
    /// The place of the heaviest, and that row.
    heaviest: (usize, &'a OpRow),
}

struct Group<'a> {
    name: &'a str,
    sums: Sums,
    by_pass: [f64; PASSES.len()],
    heaviest: (usize, &'a OpRow),
}

pub const ENTRY: Entry = Entry {
    description: Description::new("ops", "Ops", "Time, FLOPs and bytes by op, category, program, type, scope and pass")
        .also_of_digests(),
    applies: |profile| !profile.sources().is_empty(),
    run: |query| Ok(sections(query).into()),
};

fn sections(query: &Query) -> Vec<Section> {
    let Some(ops) = OpRows::new(query) else { return vec![Section::missing("ops", "Ops", NO_OPS)] };
    let scopes = query.facts.scopes();
    let by = query
        .kept((query.explorer.source_for(View::Scope), query.explorer.reading().1), || OpGroups::new(&ops, scopes));
    let AddedUp { bundles, by_scope, heaviest_xla } = added_up(&ops, &by, query.max_rows());
    let by_kind = |group: fn(&Kind) -> Option<StrId>| {
        let mut groups = Grouping::new(&by.names);
        for bundle in &bundles {
            group(&bundle.kind).inspect(|&name| groups.add(name, &bundle.kind, &bundle.sums, bundle.heaviest));
        }
        groups.groups
    };
    let table = |id: &str, title: &str, column: [&str; 3], view: Option<View>, groups: Vec<Group>| {
        let first = sort::leading(groups.iter(), query.max_rows(), |a, b| {
            b.sums.time.total_cmp(&a.sums.time).then_with(|| a.heaviest.1.by_weight(b.heaviest.1))
        });
        let listing =
            Listing::new(&first).out_of(groups.len()).text(column[0], column[1], column[2], |group| group.name);
        let mut listing = ops.with_sums(listing, |group| group.sums).links(|group| {
            Some(match view {
                Some(View::Scope) => Link::Row {
                    view: View::Scope,
                    name: scope_row(ops.ops(), &ops.ops()[group.heaviest.1.op], scopes)?.into(),
                },
                Some(view) => Link::Row { view, name: group.name.into() },
                None => ops.link(group.heaviest.1),
            })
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
    let xla_count = bundles.iter().filter(|bundle| bundle.kind.category.is_some()).map(|bundle| bundle.count).sum();

    let mut sections = Vec::new();
    let has_xla = query.profile.source_for(View::Category, None).is_some();
    if has_xla {
        let category = ["category", "Category", "The compiler's category, or else the opcode."];
        let program = ["program", "Program", "The compiled program, with its id."];
        sections.push(hlo_ops(query, &ops, &heaviest_xla, xla_count));
        sections.push(table(
            "categories",
            "By HLO category",
            category,
            Some(View::Category),
            by_kind(|kind| kind.category),
        ));
        if query.profile.source_for(View::Program, None).is_some() {
            sections.push(table("programs", "By program", program, Some(View::Program), by_kind(|kind| kind.program)));
        }
    }
    if !has_xla || xla_count < ops.rows.len() {
        let first = heaviest(ops.rows.iter(), query.max_rows());
        sections.push(ops.listing(&first).out_of(ops.rows.len()).section("ops", "Ops"));
    }
    let op_type = ["type", "Type", "The framework op's type. An XLA op counts for the op that it was compiled from."];
    let scope = ["scope", "Scope", "The innermost name scope, without the marks of compiling and differentiating."];
    let pass = ["pass", "Pass", "Told from each op's name. Forward also holds whatever has no mark."];
    sections.extend([
        table(
            "types",
            "By framework op type",
            op_type,
            (!has_xla).then_some(View::Op),
            by_kind(|kind| Some(kind.op_type)),
        ),
        table("scopes", "By name scope", scope, Some(View::Scope), by_scope),
        table("passes", "Forward against backward", pass, None, by_kind(|kind| Some(kind.pass.1))),
    ]);
    sections
}

struct AddedUp<'a> {
    bundles: Vec<Bundle<'a>>,
    by_scope: Vec<Group<'a>>,
    heaviest_xla: Vec<&'a OpRow>,
}

/// The rows of one of [`OpGroups::cells`], added up.
struct Cell<'a> {
    kind: usize,
    scope: StrId,
    is_xla: bool,
    sums: Sums,
    count: usize,
    heaviest: (usize, &'a OpRow),
}

/// Of two rows that weigh the same, the earlier one counts as heavier.
#[inline(always)]
fn is_heavier(row: (usize, &OpRow), than: (usize, &OpRow)) -> bool {
    row.1.by_weight(than.1).then(row.0.cmp(&than.0)).is_lt()
}

/// A row is added to its cell alone, as there are fewer cells than rows.
fn added_up<'a>(ops: &'a OpRows, by: &'a OpGroups, max_rows: usize) -> AddedUp<'a> {
    let mut xla = sort::Leading::new(max_rows, |a: &&OpRow, b| a.by_weight(b));
    // By cell: its number among those that have rows, from 1.
    let (mut cells, mut numbers) = (Vec::with_capacity(by.cells.len()), vec![0_u32; by.cells.len()]);
    in_batches(0..ops.rows.len(), |batch| {
        for (place, row) in batch.clone().zip(&ops.rows[batch]) {
            let id = by.cell_of[row.op.index()] as usize;
            if numbers[id] == 0 {
                let (kind, scope) = (by.cells[id].0 as usize, by.cells[id].1);
                let is_xla = by.kinds[kind].category.is_some();
                cells.push(Cell { kind, scope, is_xla, sums: Sums::default(), count: 0, heaviest: (place, row) });
                numbers[id] = cells.len() as u32;
            }
            let cell = &mut cells[numbers[id] as usize - 1];
            cell.sums.add(&ops.sums(row));
            cell.count += 1;
            if cell.is_xla {
                xla.offer(row);
            }
            if row.by_weight(cell.heaviest.1).is_lt() {
                cell.heaviest = (place, row);
            }
        }
    });
    let (mut bundles, mut places, mut scopes) = (Vec::new(), vec![None; by.kinds.len()], Grouping::new(&by.names));
    in_batches(0..cells.len(), |batch| {
        for &Cell { kind, scope, ref sums, count, heaviest, .. } in &cells[batch] {
            let place = *places[kind].get_or_insert_with(|| {
                bundles.push(Bundle { kind: by.kinds[kind], sums: Sums::default(), count: 0, heaviest });
                bundles.len() - 1
            });
            let bundle = &mut bundles[place];
            scopes.add(scope, &bundle.kind, sums, heaviest);
            bundle.sums.add(sums);
            bundle.count += count;
            if is_heavier(heaviest, bundle.heaviest) {
                bundle.heaviest = heaviest;
            }
        }
    });
    AddedUp { bundles, by_scope: scopes.groups, heaviest_xla: xla.into_sorted() }
}

struct Grouping<'a> {
    names: &'a Strings,
    groups: Vec<Group<'a>>,
    /// By name.
    places: Vec<Option<usize>>,
}

impl<'a> Grouping<'a> {
    fn new(names: &'a Strings) -> Self {
        Self { names, groups: Vec::new(), places: vec![None; names.len()] }
    }

    #[inline(always)]
    fn add(&mut self, name: StrId, kind: &Kind, sums: &Sums, heaviest: (usize, &'a OpRow)) {
        let place = *self.places[name.index()].get_or_insert_with(|| {
            self.groups.push(Group { name: &self.names[name], sums: Sums::default(), by_pass: [0.0; 3], heaviest });
            self.groups.len() - 1
        });
        let group = &mut self.groups[place];
        group.sums.add(sums);
        group.by_pass[kind.pass.0] += sums.time;
        if is_heavier(heaviest, group.heaviest) {
            group.heaviest = heaviest;
        }
    }
}

/// By scope path and program. A TPU's slices are fitted to the host's clock, which can stretch some and shrink others.
type DeviceClock = HashMap<(String, String), f64>;

fn device_clock_times(query: &Query) -> DeviceClock {
    const MAX_DECODED: usize = 500_000;
    let (timeline, scopes) = (query.timeline, query.profile.table(View::Scope));
    let is_tpu_op = |call: &Call| call.role == Role::Kernel && timeline.label(call).hlo_category != StrId::EMPTY;
    let records: Vec<_> =
        timeline.calls.iter().zip(&scopes.records).map(|(call, record)| record.filter(|_| is_tpu_op(call))).collect();
    let (mut times, selected) = (HashMap::<OpId, f64>::default(), query.selected());
    let begins_inside = |slice| {
        let window = timeline.extent_on(&query.extent, timeline.lanes[timeline.lane_of(slice)].track);
        window.is_none_or(|window| (window.start..window.end).contains(&timeline.span_of(slice).start))
    };
    let slices = || {
        timeline.slices_with(&records).filter(|&(slice, _)| selected.contains(slice.index()) && begins_inside(slice))
    };
    if slices().nth(MAX_DECODED).is_none() {
        for (slice, record) in slices() {
            if let Some(time) = query.facts.device_clock(slice) {
                *times.entry(record).or_default() += time;
            }
        }
    }
    let mut by_name = HashMap::default();
    for (record, time) in times {
        let op = &scopes.ops[record];
        let program = op.xla().map(|xla| xla.program.clone()).unwrap_or_default();
        *by_name.entry((query.explorer.shown_name(&scopes.ops, op.name).to_owned(), program)).or_default() += time;
    }
    by_name
}

fn hlo_ops(query: &Query, ops: &OpRows, first: &[&OpRow], total: usize) -> Section {
    let device_clock = query.kept((query.extent.clone(), query.explorer.reading().1), || device_clock_times(query));
    let rows: Vec<_> = first.iter().filter_map(|&row| Some((row, ops.xla(row)?))).collect();
    let listing = Listing::new(&rows)
        .out_of(total)
        .text("op", "HLO op", "The instruction's name.", |(_, xla)| xla.name.as_str())
        .column("layers", "Layers", Unit::Count, "How many layers' instructions it adds up.", |(row, _)| {
            ops.copies(row)
        })
        .text("category", "Category", "The compiler's category, or else the opcode.", |(_, xla)| xla.category.as_str());
    let section = (ops.with_sums(listing, |(row, _)| ops.sums(row)))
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
    let lacks_programs =
        total > 0 && ops.rows.iter().filter_map(|row| ops.xla(row)).all(|xla| xla.expression.is_empty());
    section.noted(if lacks_programs {
        "For shapes and source lines, open the .xplane.pb, captured with enable_hlo_proto."
    } else {
        ""
    })
}
