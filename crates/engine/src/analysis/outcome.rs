use super::{Answer, Drawing, Section};
use serde::{Deserialize, Serialize};

/// What an analysis found, in reading order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Block {
    Section(Section),
    Drawing(Drawing),
}

/// A value in [`super::Parameters::settings`] that the analysis cannot use.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{setting}: {problem}")]
#[non_exhaustive]
pub struct SettingError {
    pub setting: String,
    pub problem: String,
}

impl Outcome {
    /// Without its drawings. A table beside each has its numbers.
    pub fn into_answer(self) -> Answer {
        let section = |block| if let Block::Section(section) = block { Some(section) } else { None };
        Answer { sections: self.blocks.into_iter().filter_map(section).collect() }
    }
}

impl From<Vec<Section>> for Outcome {
    fn from(sections: Vec<Section>) -> Self {
        Self { blocks: sections.into_iter().map(Block::Section).collect() }
    }
}
