use serde::{Deserialize, Serialize};

/// A row, named so that a link finds it again whatever its position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowKey {
    pub name: String,
    /// A hash of its ancestors' names, which tells rows of one name apart. Without a match, the heaviest is meant.
    pub lineage: u32,
    /// Only for a bottom-up row: a hash of each name, from its top row down to itself.
    pub callers: Vec<u32>,
}

impl RowKey {
    /// The heaviest top-down row of this name.
    pub fn named(name: String) -> Self {
        Self { name, lineage: 0, callers: Vec::new() }
    }
}

/// A row that the user opened or closed. Of several that bear on a row, the latest holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fold {
    /// A hash of the view, of the row's name and of its ancestors'.
    pub row: u32,
    /// How many siblings of the same name come before it.
    pub namesake: u32,
    pub kind: FoldKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FoldKind {
    Open,
    Closed,
    /// With everything below it.
    Unfolded,
}

/// The rows as a link has them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowSetting {
    pub folds: Vec<Fold>,
    /// The cursor goes here, and the way to it is opened.
    pub row: Option<RowKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub column: String,
    pub is_ascending: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowAction {
    MoveTo(u32),
    MoveBy(i32),
    Toggle(u32),
    /// Opens the cursor's row, or enters it.
    Right,
    /// Closes the cursor's row, or goes to its parent.
    Left,
    ExpandAll,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowWindow {
    pub columns: Vec<TreeColumn>,
    pub row_count: u32,
    pub first: u32,
    pub rows: Vec<TreeRow>,
    pub cursor: Option<(u32, RowKey)>,
    pub folds: Vec<Fold>,
    /// How to read these rows.
    pub note: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeColumn {
    pub id: String,
    pub title: String,
    pub definition: String,
    pub is_text: bool,
    /// The `order_by` word that sorts by it.
    pub order_by: Option<String>,
    /// Whether the rows ascend, if they are sorted by it.
    pub is_ascending: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeRow {
    pub name: String,
    pub label: String,
    pub color: u8,
    pub depth: u32,
    /// `None` for a leaf.
    pub is_expanded: Option<bool>,
    /// One for each column after the name.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub text: String,
    /// Unrounded, in picoseconds, bytes or as a fraction.
    pub value: Option<f64>,
    /// From -1 to 1. Negative for an improvement.
    pub bar: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flame {
    pub boxes: Vec<FlameBox>,
    /// What the widths stand for.
    pub measure: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FlameBox {
    pub node: u32,
    pub depth: u32,
    /// Fractions of the width.
    pub left: f32,
    pub width: f32,
    pub label: String,
    pub value: String,
    pub color: u8,
    /// In a comparison, from -1 (gone) to 1 (new).
    pub change: Option<f32>,
    pub key: RowKey,
}
