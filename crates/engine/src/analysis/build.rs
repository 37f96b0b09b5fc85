//! Shorthand for putting sections together.

use super::{
    Axis, Body, Chart, ChartKind, Column, Fact, Finding, Link, Point, Row, Section, Series, Table, Unit, Value,
};
use crate::timeline::{SliceId, Span};
use crate::units;

pub const MAX_ROWS: usize = 2000;
/// A curve keeps up to two points for each of these.
const CURVE_BUCKETS: usize = 1000;

impl Section {
    pub(super) fn new(id: &str, title: &str, body: Body) -> Self {
        Self { id: id.into(), title: title.into(), note: String::new(), body }
    }

    pub(super) fn missing(id: &str, title: &str, advice: impl Into<String>) -> Self {
        Self::new(id, title, Body::Missing(advice.into()))
    }

    /// Leaves out the facts that have no value.
    pub(super) fn facts(id: &str, title: &str, facts: impl IntoIterator<Item = Fact>) -> Self {
        Self::new(id, title, Body::Facts(facts.into_iter().filter(|fact| fact.value != Value::Absent).collect()))
    }

    pub(super) fn findings(id: &str, title: &str, findings: Vec<Finding>) -> Self {
        Self::new(id, title, Body::Findings(findings))
    }

    pub(super) fn chart(id: &str, title: &str, kind: ChartKind, axes: [(&str, Unit); 2], series: Vec<Series>) -> Self {
        let [x, y] = axes.map(|(title, unit)| Axis { title: title.into(), unit });
        Self::new(id, title, Body::Chart(Chart { kind, x, y, series }))
    }

    /// Leaves a table its first rows.
    pub(super) fn cut(mut self, max_rows: usize) -> Self {
        if let Body::Table(table) = &mut self.body
            && table.rows.len() > max_rows
        {
            self.note = format!("{} {}", self.note, first_rows(max_rows, table.rows.len())).trim().into();
            table.rows.truncate(max_rows);
        }
        self
    }

    /// Puts a sentence before the note so far.
    pub(super) fn noted(self, note: &str) -> Self {
        Self { note: format!("{note} {}", self.note).trim().into(), ..self }
    }
}

fn first_rows(listed: usize, total: usize) -> String {
    format!("The first {} rows of {}.", units::count(listed as i64), units::count(total as i64))
}

impl Fact {
    pub(super) fn new(label: &str, unit: Unit, definition: &str, value: impl Into<Value>) -> Self {
        Self { label: label.into(), definition: definition.into(), value: value.into(), unit, link: None }
    }

    pub(super) fn linked(self, link: Option<impl Into<Link>>) -> Self {
        Self { link: link.map(Into::into), ..self }
    }
}

impl From<Span> for Link {
    fn from(Span { start, end }: Span) -> Self {
        Self::Range { start, end }
    }
}

impl From<SliceId> for Link {
    fn from(slice: SliceId) -> Self {
        Self::Slice(slice.index() as u32)
    }
}

impl Series {
    /// A step curve through samples in time order, thinned so that every peak stays.
    pub(super) fn curve<T>(name: &str, samples: &[T], height: impl Fn(&T) -> f64, point: impl Fn(&T) -> Point) -> Self {
        let kept = samples.chunks(samples.len().div_ceil(CURVE_BUCKETS).max(1)).flat_map(|bucket| {
            let last = bucket.len() - 1;
            let peak = (0..bucket.len()).max_by(|&a, &b| height(&bucket[a]).total_cmp(&height(&bucket[b])));
            peak.filter(|&peak| peak < last).into_iter().chain([last]).map(|index| point(&bucket[index]))
        });
        Self { name: name.into(), is_line: true, points: kept.collect() }
    }

    /// One layer of stacked bars. `bar` gives a label, a height and a link.
    pub(super) fn bars<T>(name: &str, items: &[T], bar: impl Fn(&T) -> (String, f64, Option<Link>)) -> Self {
        let points =
            items.iter().map(bar).enumerate().map(|(x, (label, y, link))| Point { x: x as f64, y, label, link });
        Self { name: name.into(), is_line: false, points: points.collect() }
    }
}

/// A table with a row for each item, built a column at a time.
pub struct Listing<'a, T> {
    items: &'a [T],
    total: usize,
    table: Table,
}

impl<'a, T> Listing<'a, T> {
    /// The items that matter most come first, as a long table is cut.
    pub fn new(items: &'a [T]) -> Self {
        let rows = vec![Row { cells: Vec::new(), link: None }; items.len()];
        Self { items, total: items.len(), table: Table { columns: Vec::new(), rows } }
    }

    /// For items that are only the first of `total`.
    pub fn out_of(self, total: usize) -> Self {
        Self { total, ..self }
    }

    /// A column without any value is left out.
    pub fn column<V: Into<Value>>(
        mut self,
        id: &str,
        title: &str,
        unit: Unit,
        definition: &str,
        cell: impl Fn(&'a T) -> V,
    ) -> Self {
        let cells = self.items.iter().map(|item| cell(item).into()).collect();
        self.table.add(Column { id: id.into(), title: title.into(), definition: definition.into(), unit }, cells);
        self
    }

    pub fn text<V: Into<Value>>(self, id: &str, title: &str, definition: &str, cell: impl Fn(&'a T) -> V) -> Self {
        self.column(id, title, Unit::Text, definition, cell)
    }

    pub fn time<V: Into<Value>>(self, id: &str, title: &str, definition: &str, cell: impl Fn(&'a T) -> V) -> Self {
        self.column(&format!("{id}_ps"), title, Unit::Picos, definition, cell)
    }

    pub fn links<L: Into<Link>>(mut self, link: impl Fn(&'a T) -> Option<L>) -> Self {
        self.table.rows.iter_mut().zip(self.items).for_each(|(row, item)| row.link = link(item).map(Into::into));
        self
    }

    pub fn section(self, id: &str, title: &str) -> Section {
        let note = match self.total {
            0 => "There is nothing to list, or the filters hide it all.".into(),
            total if total > self.items.len() => first_rows(self.items.len(), total),
            _ => String::new(),
        };
        Section::new(id, title, Body::Table(self.table)).noted(&note)
    }
}

impl Table {
    fn add(&mut self, column: Column, cells: Vec<Value>) {
        if cells.is_empty() || cells.iter().any(|cell| *cell != Value::Absent) {
            self.columns.push(column);
            self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.cells.push(cell));
        }
    }
}

/// Largest first. Ties keep their order.
pub fn rank<T>(items: &mut [T], size: impl Fn(&T) -> f64) {
    items.sort_by(|a, b| size(b).total_cmp(&size(a)));
}

/// For a table in an order of its own, so that a limit on rows does not cut off those that matter.
pub fn rank_if_cut<T>(query: &super::Query, items: &mut [T], size: impl Fn(&T) -> f64) {
    if items.len() > query.max_rows() {
        rank(items, size);
    }
}

/// Of an even number of values, the mean of the two in the middle.
pub fn median(values: &mut [f64]) -> Option<f64> {
    let (is_even, middle) = (values.len().is_multiple_of(2), values.len().checked_sub(1)? / 2);
    let (_, &mut lower, above) = values.select_nth_unstable_by(middle, f64::total_cmp);
    Some(if is_even { lower.midpoint(above.iter().copied().fold(f64::INFINITY, f64::min)) } else { lower })
}
