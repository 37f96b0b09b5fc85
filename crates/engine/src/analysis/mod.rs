//! Answers to an engineer's questions, in a form that the page and the command line both show as it is.

mod activity;
mod answer;
mod build;
mod estimate;
mod gaps;
mod hosts;
mod intervals;
mod kernels;
mod memory;
mod op_groups;
mod op_rows;
mod ops;
mod overview;
mod query;
mod reports;
mod roofline;
mod split;
mod value;

use crate::{
    Explorer,
    options::{Options, OptionsError},
    profile::Profile,
};
pub use answer::{
    Answer, Axis, Body, Chart, ChartKind, Column, Fact, Finding, Link, Point, Row, Section, Series, Table,
};
pub(crate) use intervals::Intervals;
pub(crate) use query::Cache;
use query::Query;
pub use reports::report_tables;
use serde::{Deserialize, Serialize};
pub use value::{Unit, Value};

/// A question to ask of a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Analysis {
    Overview,
    Ops,
    Kernels,
    Roofline,
    Memory,
    Reports,
    Hosts,
}

impl Analysis {
    pub const ALL: [Self; 7] =
        [Self::Overview, Self::Ops, Self::Kernels, Self::Roofline, Self::Memory, Self::Reports, Self::Hosts];

    /// Its name on the command line and in a URL.
    pub fn name(self) -> &'static str {
        match self {
            Self::Overview => "overview",
            Self::Ops => "ops",
            Self::Kernels => "kernels",
            Self::Roofline => "roofline",
            Self::Memory => "memory",
            Self::Reports => "reports",
            Self::Hosts => "hosts",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Ops => "Ops",
            Self::Kernels => "Kernels",
            Self::Roofline => "Roofline",
            Self::Memory => "Memory",
            Self::Reports => "Reports",
            Self::Hosts => "Hosts",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|analysis| analysis.name() == name)
    }
}

/// One device's peak rates as the user gives them. Each overrides the file's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Peaks {
    pub flops_per_second: Option<f64>,
    pub bytes_per_second: Option<f64>,
}

/// What an analysis is told besides the query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parameters {
    pub peaks: Peaks,
    /// A longer table keeps the rows that matter most, and says so.
    pub max_rows: usize,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { peaks: Peaks::default(), max_rows: build::MAX_ROWS }
    }
}

/// As [`Explorer::answer`], under these options alone. Only bad options are an error.
pub fn answer(profile: &Profile, analysis: Analysis, options: &Options, peaks: Peaks) -> Result<Answer, OptionsError> {
    let mut explorer = Explorer::of(profile);
    explorer.set_options(options.clone())?;
    Ok(explorer.answer(analysis, &Parameters { peaks, ..Parameters::default() }))
}

pub(crate) fn run(explorer: &Explorer, analysis: Analysis, parameters: &Parameters) -> Answer {
    let query = Query::new(explorer, parameters);
    let sections = match analysis {
        Analysis::Overview => overview::sections(&query),
        Analysis::Ops => ops::sections(&query),
        Analysis::Kernels => kernels::sections(&query),
        Analysis::Roofline => roofline::sections(&query),
        Analysis::Memory => memory::sections(&query),
        Analysis::Reports => reports::sections(query.profile),
        Analysis::Hosts => hosts::sections(&query),
    };
    Answer { sections: sections.into_iter().map(|section| section.cut(query.max_rows())).collect() }
}
