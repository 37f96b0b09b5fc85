//! What a capture shows of who wrote it.

use super::Producer;
use crate::profile::{Format, Strings};
use crate::timeline::{Arg, Host, Label, ProducerSet};

pub struct Evidence<'a> {
    pub format: Option<Format>,
    pub host: &'a Host,
    pub strings: &'a Strings,
    pub labels: Vec<&'a Label>,
    /// Each once.
    pub categories: Vec<&'a str>,
    pub processes: Vec<&'a str>,
    pub tracks: Vec<&'a str>,
    /// The producers that were detected so far.
    pub found: ProducerSet,
}

impl Evidence<'_> {
    pub fn has_category(&self, categories: &[&str]) -> bool {
        self.categories.iter().any(|found| categories.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(|label| &self.strings[label.name])
    }

    pub fn has_name_starting(&self, prefixes: &[&str]) -> bool {
        self.names().any(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
    }

    pub fn has_header(&self, key: &str) -> bool {
        Arg::find(&self.host.facts, key).is_some()
    }

    pub fn is_by(&self, producer: &dyn Producer) -> bool {
        self.found.iter().any(|found| found.name() == producer.name())
    }

    /// Whether a framework or an accelerator's tracer wrote it.
    pub fn is_machine_learning(&self) -> bool {
        self.found != ProducerSet::default()
    }
}
