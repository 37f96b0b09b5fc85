use super::{Unit, Value};
use crate::{export::csv_text, names::natural_order, tree::View, units::Picos};
use serde::{Deserialize, Serialize};

/// What an analysis found, in reading order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Unique within its answer.
    pub id: String,
    pub title: String,
    /// How to read the section, and what was left out of it. Can be empty.
    pub note: String,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Body {
    Facts(Vec<Fact>),
    Findings(Vec<Finding>),
    Table(Table),
    Chart(Chart),
    /// What the file lacks, and what to switch on when capturing.
    Missing(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fact {
    pub label: String,
    pub definition: String,
    pub value: Value,
    pub unit: Unit,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub text: String,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// Its name in JSON and CSV.
    pub id: String,
    pub title: String,
    pub definition: String,
    pub unit: Unit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// One for each column.
    pub cells: Vec<Value>,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    pub kind: ChartKind,
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    /// Every series has a point for each bar, at x = 0, 1, …; a point's label names its bar.
    StackedBars,
    /// Each value holds until the next point.
    Steps,
    /// Both axes are logarithmic, and every coordinate is positive.
    LogScatter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub title: String,
    pub unit: Unit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    /// Whether its points are joined.
    pub is_line: bool,
    pub points: Vec<Point>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    pub label: String,
    pub link: Option<Link>,
}

/// Where a number comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    /// A row of a tree, by its full name.
    Row {
        view: View,
        name: String,
    },
    /// A slice, by the index of its `SliceId`.
    Slice(u32),
    Range {
        start: Picos,
        end: Picos,
    },
}

impl Answer {
    /// The table with this id, or else the first.
    pub fn table(&self, id: Option<&str>) -> Option<(&Section, &Table)> {
        let meant = self.sections.iter().filter(|section| id.is_none_or(|id| section.id == id));
        meant
            .filter_map(|section| if let Body::Table(table) = &section.body { Some((section, table)) } else { None })
            .next()
    }
}

impl Table {
    /// By the column with this id, if there is one. Numbers within text go by their value, and ties keep their order.
    pub fn sort(&mut self, column: &str, is_ascending: bool) {
        let Some(column) = self.columns.iter().position(|known| known.id == column) else { return };
        self.rows.sort_by(|a, b| {
            let (a, b) = if is_ascending { (a, b) } else { (b, a) };
            match (&a.cells[column], &b.cells[column]) {
                (Value::Text(a), Value::Text(b)) => natural_order(a, b),
                (Value::Number(a), Value::Number(b)) => a.total_cmp(b),
                (a, b) => a.rank().cmp(&b.rank()),
            }
        });
    }
    /// Column ids, then the rows, with numbers in base units. No cell can be taken for a formula.
    pub fn to_csv(&self) -> String {
        let cell = |value: &Value| match value {
            Value::Absent => String::new(),
            Value::Number(number) => number.to_string(),
            Value::Text(text) => text.clone(),
        };
        let header = self.columns.iter().map(|column| column.id.clone()).collect();
        csv_text([header].into_iter().chain(self.rows.iter().map(|row| row.cells.iter().map(cell).collect())))
    }
}
