use super::{Answer, Choice, Drawing, Section};
use serde::{Deserialize, Serialize};

/// What an analysis found, in reading order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    pub blocks: Vec<Block>,
    pub choosers: Vec<Chooser>,
}

/// Makes a click on a table's row a [`Choice`]. A row's own link comes first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chooser {
    pub table: String,
    /// Each setting, with the column whose cell it gets.
    pub from_columns: Vec<(String, String)>,
    /// What every row changes besides.
    pub fixed: Choice,
}

/// Lines of code or of an outline, parts of which can be clicked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lines {
    pub id: String,
    pub title: String,
    pub note: String,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Line {
    /// What stands beside it, such as a time.
    pub aside: String,
    pub depth: usize,
    pub parts: Vec<(String, Choice)>,
    pub is_chosen: bool,
}

impl Line {
    /// With its indentation.
    pub fn text(&self) -> String {
        self.parts.iter().fold("  ".repeat(self.depth), |text, (part, _)| text + part)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Block {
    Section(Section),
    Drawing(Drawing),
    Lines(Lines),
}

/// A value in [`super::Parameters::settings`] that the analysis cannot use.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{setting}: {problem}")]
#[non_exhaustive]
pub struct SettingError {
    pub setting: String,
    pub problem: String,
}

impl SettingError {
    pub(super) fn new(setting: &super::Setting, problem: impl Into<String>) -> Self {
        Self { setting: setting.name.into(), problem: problem.into() }
    }
}

impl Outcome {
    pub(super) fn add(&mut self, section: Section) {
        self.blocks.push(Block::Section(section));
    }

    /// `from_columns` pairs settings with columns.
    pub(super) fn add_chooser(&mut self, table: Section, from_columns: Choice, fixed: Choice) {
        self.choosers.push(Chooser { table: table.id.clone(), from_columns, fixed });
        self.add(table);
    }
    /// Without its drawings. A table beside each has its numbers.
    pub fn into_answer(self) -> Answer {
        let section = |block| if let Block::Section(section) = block { Some(section) } else { None };
        Answer { sections: self.blocks.into_iter().filter_map(section).collect() }
    }
}

impl From<Vec<Section>> for Outcome {
    fn from(sections: Vec<Section>) -> Self {
        Self { blocks: sections.into_iter().map(Block::Section).collect(), choosers: Vec::new() }
    }
}
