use crate::canvas::{self, Canvas};
use crate::emphasis::{Emphasis, Subject};
use crate::filtered::{Change, Filtered};
use crate::protocol::*;
use crate::rows::{self, BottomUp, Callers, Compared, Outline, Rows, TopDown};
use crate::{about, details, files};
use opscope_engine::compare::{Comparison, Side};
use opscope_engine::options::Options;
use opscope_engine::profile::{Part, Profile};
use opscope_engine::timeline::SliceId;
use opscope_engine::tree::NodeId;
use opscope_engine::{advice, analysis};
use std::cell::OnceCell;

/// One open profile, with a baseline if the user is comparing.
pub struct Session {
    open: Filtered,
    baseline: Option<Filtered>,
    comparison: Option<Comparison>,
    /// Whether it has followed the last change of the query.
    is_compared: bool,
    /// For the view, its bottom-up form, and the comparison.
    outlines: [Outline; 3],
    callers: Callers,
    colors: OnceCell<Vec<u8>>,
    emphasis: Emphasis,
    /// The last row that was looked for in this view.
    found_row: Option<(RowKey, Option<NodeId>)>,
}

impl Session {
    pub fn new(profile: Profile) -> Self {
        let (baseline, comparison, is_compared, outlines, callers, colors, emphasis, found_row) = Default::default();
        Self {
            open: Filtered::new(profile),
            baseline,
            comparison,
            is_compared,
            outlines,
            callers,
            colors,
            emphasis,
            found_row,
        }
    }

    pub fn about(&self) -> About {
        about::about(&self.open.profile)
    }

    pub fn set_baseline(&mut self, profile: Profile) -> About {
        self.comparison = None;
        about::about(&self.baseline.insert(Filtered::new(profile)).profile)
    }

    /// The encoded answer, or a message for the user.
    pub async fn answer(&mut self, query: &Query, request: &Request) -> Result<Vec<u8>, String> {
        /// Holds each arm to the answer type that its question declares.
        fn reply<Q: Question>(_: &Q, answer: Q::Answer) -> Result<Vec<u8>, String> {
            Ok(encode(&answer))
        }
        self.update(query);
        let (profile, timeline) = (&self.open.profile, &self.open.profile.timeline);
        let found = |slice: Option<SliceId>| slice.map(|slice| canvas::found(timeline, slice));
        match request {
            Request::GetStatus(ask) => reply(ask, self.open.status(ask.is_for_timeline)),
            Request::GetRows(ask) => reply(
                ask,
                self.with_rows(query, ask.is_comparison, |rows, outline| {
                    outline.window(rows, query.sort.as_ref(), ask.first, ask.count, ask.action.as_ref())
                })?,
            ),
            Request::GetFlame(ask) => {
                reply(ask, self.with_rows(query, ask.is_comparison, |rows, _| rows::flame(rows, ask.focus, ask.width))?)
            }
            Request::GetDetails(ask) => reply(ask, self.details(&ask.pick)),
            Request::GetLanes(ask) => reply(ask, self.canvas().lanes()),
            Request::GetFrame(ask) => reply(ask, self.frame(ask)),
            Request::GetSliceAt(ask) => reply(ask, found(self.canvas().slice_at(ask.lane, ask.time, ask.reach))),
            Request::GetCounterAt(ask) => reply(
                ask,
                timeline.counters.get(ask.counter as usize).and_then(|counter| counter.value_at(ask.time as i64)),
            ),
            Request::GetSlice(ask) => reply(
                ask,
                found(Some(ask.index as usize).filter(|&index| index < timeline.slice_count()).map(SliceId::new)),
            ),
            Request::GetNeighbour(ask) => reply(
                ask,
                found(canvas::find(timeline, ask.of).and_then(|slice| self.canvas().neighbour(slice, ask.direction))),
            ),
            Request::GetPlace(ask) => reply(ask, self.place(&ask.pick)?),
            Request::GetMatch(ask) => reply(ask, self.next_match(ask)?),
            Request::GetAnalysis(ask) => reply(
                ask,
                analysis::answer(profile, ask.analysis, &self.open.options, ask.peaks)
                    .map_err(|error| error.to_string())?,
            ),
            Request::GetAdvice(ask) => reply(ask, advice::advise(profile, &Default::default()).to_answer()),
            Request::GetCsv(ask) => reply(ask, ask.table.to_csv().into_bytes().into()),
            Request::GetComparisonCsv(ask) => reply(ask, self.compare(query)?.to_csv().into_bytes().into()),
            Request::GetExport(ask) => reply(ask, files::export(&self.open, ask.form)?.into()),
            Request::ReadOptions(ask) => reply(ask, Options::read(&ask.file).map_err(|error| error.to_string())?),
            Request::GetPartPreview(ask) => reply(ask, files::preview(self.part(ask.part)?).await),
            Request::GetPart(ask) => reply(ask, files::part_bytes(self.part(ask.part)?).await?),
            Request::GetReport(ask) => reply(ask, files::report(&ask.assets, &ask.files, &ask.state)?),
        }
    }

    fn update(&mut self, query: &Query) {
        match self.open.update(query) {
            Change::None => return,
            Change::Filter => {
                self.outlines[0].refresh();
                self.callers.refresh();
                self.emphasis.refresh();
            }
            Change::View => (self.outlines[0], self.callers, self.emphasis, self.found_row) = Default::default(),
        }
        (self.outlines[1], self.is_compared) = Default::default();
    }

    fn part(&self, index: u32) -> Result<&Part, String> {
        self.open.profile.parts.get(index as usize).ok_or_else(|| "There is no such part.".into())
    }

    fn with_rows<T>(
        &mut self,
        query: &Query,
        is_comparison: bool,
        read: impl FnOnce(&dyn Rows, &mut Outline) -> T,
    ) -> Result<T, String> {
        if is_comparison {
            self.compare(query)?;
        }
        let tree = self.open.tree.as_ref().ok_or("This profile holds no ops.")?;
        Ok(match self.comparison.as_ref().filter(|_| is_comparison) {
            Some(comparison) => read(&Compared(comparison), &mut self.outlines[2]),
            None if query.is_bottom_up => read(&BottomUp::new(tree, &mut self.callers), &mut self.outlines[1]),
            None => read(&TopDown::new(tree), &mut self.outlines[0]),
        })
    }

    fn compare(&mut self, query: &Query) -> Result<&Comparison, String> {
        let baseline = self.baseline.as_mut().ok_or("Open a baseline to compare with.")?;
        if let Some(comparison) = self.comparison.take_if(|_| self.is_compared) {
            return Ok(self.comparison.insert(comparison));
        }
        if query.selection != Default::default() {
            return Err("A measured range belongs to one profile. Clear it to compare.".into());
        }
        let (view, source) = self.open.view.unzip();
        baseline.update(&Query { view, source, options: self.open.options.clone(), ..Query::default() });
        fn side(filtered: &Filtered) -> Option<Side<'_>> {
            Some(Side::new(&filtered.profile, Some(filtered.view?.1), filtered.tree.as_ref()?))
        }
        let sides =
            side(baseline).zip(side(&self.open)).filter(|(before, after)| before.tree.view() == after.tree.view());
        let (before, after) = sides.ok_or("The two profiles do not both have this view.")?;
        let refusal = |error| format!("Cannot compare: {error}.");
        let (comparison, has_same_nodes) = match self.comparison.take() {
            Some(mut comparison) => comparison.update(before, after).map(|is_kept| (comparison, is_kept)),
            None => Comparison::new(before, after).map(|comparison| (comparison, false)),
        }
        .map_err(refusal)?;
        if has_same_nodes {
            self.outlines[2].refresh()
        } else {
            self.outlines[2] = Outline::default()
        }
        self.is_compared = true;
        Ok(self.comparison.insert(comparison))
    }

    fn row(&mut self, key: &RowKey) -> Option<NodeId> {
        let tree = self.open.tree.as_ref()?;
        self.found_row.take_if(|(known, _)| known != key);
        self.found_row.get_or_insert_with(|| (key.clone(), rows::find(&TopDown::new(tree), key))).1
    }

    fn details(&mut self, pick: &Pick) -> Option<Details> {
        Some(match pick {
            Pick::Row(key) => {
                let row = self.row(key)?;
                details::of_row(&self.open, self.open.tree.as_ref()?, row)
            }
            Pick::Slice(key) => details::of_slice(&self.open, canvas::find(&self.open.profile.timeline, *key)?),
        })
    }

    fn canvas(&self) -> Canvas<'_> {
        let timeline = &self.open.profile.timeline;
        Canvas { timeline, slices: self.open.slices(), colors: self.colors.get_or_init(|| canvas::colors(timeline)) }
    }

    /// The root would bring out everything.
    fn row_subject(&mut self, key: &RowKey) -> Option<Subject> {
        self.row(key).filter(|&row| row != NodeId::ROOT).map(Subject::Row)
    }

    fn frame(&mut self, ask: &GetFrame) -> Frame {
        let subject = Subject::searched(&ask.search).or_else(|| match &ask.pick {
            Some(Pick::Row(key)) => self.row_subject(key),
            _ => None,
        });
        // A bad regex is explained where matches are asked for. Here it only brings nothing out.
        self.emphasis.set(subject, &self.open).ok();
        let timeline = &self.open.profile.timeline;
        let picked = if let Some(Pick::Slice(key)) = ask.pick { canvas::find(timeline, key) } else { None };
        let arrows = picked.into_iter().flat_map(|slice| canvas::arrows_at(timeline, slice));
        let arrows = arrows.map(|(from, to)| (canvas::key_of(timeline, from), canvas::key_of(timeline, to))).collect();
        Frame { arrows, ..self.canvas().frame(ask.window, &ask.lanes, &ask.counters, self.emphasis.slices()) }
    }

    fn place(&mut self, pick: &Pick) -> Result<Option<Found>, String> {
        let slice = match pick {
            Pick::Slice(key) => canvas::find(&self.open.profile.timeline, *key),
            Pick::Row(key) => {
                let subject = self.row_subject(key);
                self.emphasis.set(subject, &self.open)?;
                self.emphasis.slices().and_then(|bits| self.canvas().longest(bits))
            }
        };
        Ok(slice.map(|slice| canvas::found(&self.open.profile.timeline, slice)))
    }

    fn next_match(&mut self, ask: &GetMatch) -> Result<Matches, String> {
        self.emphasis.set(Subject::searched(&ask.search), &self.open)?;
        let from = ask.from.and_then(|key| canvas::find(&self.open.profile.timeline, key));
        Ok(self.emphasis.slices().map(|bits| self.canvas().next_match(bits, from, ask.is_backward)).unwrap_or_default())
    }
}
