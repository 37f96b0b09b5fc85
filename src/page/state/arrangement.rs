//! How the user has arranged the timeline's tracks.

use opscope_session::protocol::{About, SliceKey};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Id {
    Process(u32),
    Track(u32),
    Counter(u32),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrangement {
    /// A sleeping thread is collapsed unless it is here.
    pub collapsed: BTreeSet<Id>,
    pub pinned: BTreeSet<Id>,
    /// Only tracks with this in their name, or in their process's, are listed. `|` parts alternatives.
    pub filter: String,
}

impl Arrangement {
    pub fn lists(&self, name: &str) -> bool {
        let (name, filter) = (name.to_lowercase(), self.filter.to_lowercase());
        let mut alternatives = filter.split('|').map(str::trim).filter(|text| !text.is_empty()).peekable();
        alternatives.peek().is_none() || alternatives.any(|text| name.contains(text))
    }

    /// Opens whatever is collapsed over a slice.
    pub fn reveal(&mut self, slice: SliceKey, about: &About) {
        let mut tracks = about.processes.iter().flat_map(|process| &process.tracks);
        if slice.depth > 0 && tracks.any(|track| track.id == slice.track && track.is_asleep) {
            self.collapsed.insert(Id::Track(slice.track));
        } else if slice.depth > 0 {
            self.collapsed.remove(&Id::Track(slice.track));
        }
        let holder =
            about.processes.iter().position(|process| process.tracks.iter().any(|track| track.id == slice.track));
        if let Some(process) = holder.filter(|_| !self.pinned.contains(&Id::Track(slice.track))) {
            self.collapsed.remove(&Id::Process(process as u32));
        }
    }
}
