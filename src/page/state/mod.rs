//! Everything that a link restores and that Back undoes.

mod address;
mod fragment;
pub mod presets;

pub use address::{Address, search_values};

use opscope_engine::analysis::{Analysis, Peaks};
use opscope_engine::timeline::Span;
use opscope_session::protocol::{Pick, Query};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub tab: Tab,
    pub query: Query,
    pub pick: Option<Pick>,
    /// `None` frames the chosen step, or else the activity.
    pub viewport: Option<Span>,
    pub peaks: Peaks,
    pub run: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Tree,
    Timeline,
    Flame,
    Analysis(Analysis),
    Advice,
    Compare,
    Contents,
}

impl Tab {
    pub fn all() -> impl Iterator<Item = Self> {
        let analyses = Analysis::ALL.map(Self::Analysis);
        [Self::Tree, Self::Timeline, Self::Flame].into_iter().chain(analyses).chain([
            Self::Advice,
            Self::Compare,
            Self::Contents,
        ])
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Tree => "Tree",
            Self::Timeline => "Timeline",
            Self::Flame => "Flame",
            Self::Analysis(analysis) => analysis.title(),
            Self::Advice => "Advice",
            Self::Compare => "Compare",
            Self::Contents => "Contents",
        }
    }

    /// Its name in a URL.
    fn name(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Timeline => "timeline",
            Self::Flame => "flame",
            Self::Analysis(analysis) => analysis.name(),
            Self::Advice => "advice",
            Self::Compare => "compare",
            Self::Contents => "contents",
        }
    }
}

impl State {
    /// Drops what points into one profile, before another replaces it. The filters stay.
    pub fn leave_profile(&mut self) {
        (self.pick, self.viewport, self.query.selection, self.query.source) = Default::default();
        self.query.options.step = -1;
    }

    /// Goes to the timeline, with a span in the middle of it.
    pub fn frame(&mut self, span: Span) {
        const NARROWEST_MARGIN: i64 = 1_000_000;
        let margin = if span.duration() == 0 { NARROWEST_MARGIN } else { span.duration() / 4 + 1 };
        self.viewport = Some(Span { start: span.start.saturating_sub(margin), end: span.end.saturating_add(margin) });
        self.tab = Tab::Timeline;
    }
}
