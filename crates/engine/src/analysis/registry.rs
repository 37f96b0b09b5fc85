//! Every analysis. The command's subcommands and the page's tabs are made from this table.

use super::{
    Outcome, Query, SettingError, collectives, dataflow, hosts, kernels, memory, ops, overview, ranks, reports,
    roofline, why,
};
use crate::Names;
use crate::profile::Profile;

const REGISTRY: &[Entry] = &[
    overview::ENTRY,
    why::ENTRY,
    ops::ENTRY,
    kernels::ENTRY,
    roofline::ENTRY,
    memory::ENTRY,
    dataflow::ENTRY,
    reports::ENTRY,
    hosts::ENTRY,
    ranks::ENTRY,
    collectives::ENTRY,
];

/// Every analysis, in the order of the page's tabs.
// Made at compile time, so that a program which only lists them holds none of their code.
pub const ANALYSES: &[Description] = &{
    let mut all = [Description::new("", "", ""); REGISTRY.len()];
    let mut place = 0;
    while place < all.len() {
        all[place] = REGISTRY[place].description;
        place += 1;
    }
    all
};

pub(super) struct Entry {
    pub description: Description,
    /// Whether the profile has what it needs. This is asked on every load, so it must be quick.
    pub applies: fn(&Profile) -> bool,
    pub run: fn(&Query) -> Result<Outcome, SettingError>,
}

/// An analysis, as people and programs choose it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// On the command line and in a URL.
    pub name: &'static str,
    pub title: &'static str,
    /// What it answers, in a line.
    pub about: &'static str,
    /// The names that its filters go by. `None` if it obeys no filter.
    pub names: Option<Names>,
    /// Whether it reads [`super::Parameters::peaks`].
    pub takes_peaks: bool,
    pub settings: &'static [Setting],
    /// Whether it can answer for a [`crate::job::Job`], which keeps only a digest of each rank.
    pub reads_digests: bool,
    /// The table that is exported when none is named, where that is not the first.
    pub main_table: Option<&'static str>,
}

/// A text that one analysis can be given, in [`super::Parameters::settings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setting {
    /// As a flag, and as a key in a URL.
    pub name: &'static str,
    pub label: &'static str,
    /// The form of its value, such as `REGEX=FACTOR`.
    pub form: &'static str,
    pub help: &'static str,
    /// Empty if any text will do. The first is the default.
    pub choices: &'static [&'static str],
    /// In a page it is chosen by clicking on the answer, and needs no box to type in.
    pub is_clicked: bool,
}

impl Setting {
    pub(super) const fn new(name: &'static str, label: &'static str, form: &'static str, help: &'static str) -> Self {
        Self { name, label, form, help, choices: &[], is_clicked: false }
    }

    pub(super) const fn among(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self }
    }

    pub(super) const fn clicked(self) -> Self {
        Self { is_clicked: true, ..self }
    }
}

impl Description {
    pub(super) const fn new(name: &'static str, title: &'static str, about: &'static str) -> Self {
        Self {
            name,
            title,
            about,
            names: Some(Names::Ops),
            takes_peaks: false,
            settings: &[],
            reads_digests: false,
            main_table: None,
        }
    }

    pub(super) const fn also_of_digests(self) -> Self {
        Self { reads_digests: true, ..self }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ANALYSES.iter().find(|description| description.name == name)
    }

    /// Whether the profile has what it needs. One that has not still gets an answer, which says what is missing.
    pub fn applies_to(&self, profile: &Profile) -> bool {
        (self.reads_digests || !profile.is_digested()) && (self.entry().applies)(profile)
    }

    pub(super) fn entry(&self) -> &'static Entry {
        REGISTRY.iter().find(|entry| entry.description.name == self.name).expect("only the registry makes descriptions")
    }
}
