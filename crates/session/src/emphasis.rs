//! The slices that a search or a selected row brings out. Finding them takes longer than filtering them anew.

use crate::protocol::Search;
use crate::selected::Selected;
use crate::{canvas, filtered::Filtered, sql::Sql};
use opscope_engine::Explorer;
use opscope_engine::timeline::Bits;

#[derive(PartialEq)]
pub enum Subject {
    Search(Search),
    Rows(Selected),
}

/// It holds for one view.
#[derive(Default)]
pub struct Emphasis {
    /// The last subject, with all its slices.
    found: Option<(Subject, Bits)>,
    shown: Option<Bits>,
}

impl Emphasis {
    /// To be called when the filters have changed.
    pub fn refresh(&mut self) {
        self.shown = None;
        // The path is that through the chosen steps.
        self.found.take_if(|(subject, _)| matches!(subject, Subject::Search(search) if search.is_critical_path));
    }

    /// Those of the subject's slices that are shown. `None` without a subject.
    pub fn slices(&self) -> Option<&Bits> {
        self.shown.as_ref()
    }

    pub fn set(
        &mut self,
        subject: Option<Subject>,
        Filtered { explorer: open, sql, .. }: &Filtered,
    ) -> Result<(), String> {
        if self.found.as_ref().map(|(known, _)| known) != subject.as_ref() {
            *self = Self::default();
            self.found = subject.map(|subject| subject.slices(open, sql).map(|bits| (subject, bits))).transpose()?;
        }
        if let Some((_, all)) = self.found.as_ref().filter(|_| self.shown.is_none()) {
            self.shown.insert(all.clone()).intersect(&open.slices().shown);
        }
        Ok(())
    }
}

impl Subject {
    /// `None` while nothing is typed.
    pub fn searched(search: &Search) -> Option<Self> {
        (!search.is_empty()).then(|| Self::Search(search.clone()))
    }

    fn slices(&self, open: &Explorer, sql: &Sql) -> Result<Bits, String> {
        match self {
            Self::Search(search) if !search.sql.is_empty() => sql.slices(&search.sql),
            Self::Search(search) if search.is_critical_path => Ok(open.critical_path()),
            Self::Search(search) => canvas::matching(open.profile(), search),
            Self::Rows(rows) => Ok(open.profile().timeline.slices_of(&rows.calls(open))),
        }
    }
}
