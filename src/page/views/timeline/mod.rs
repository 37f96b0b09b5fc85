//! The timeline. Panning and zooming draw straight to the canvas, and reach the state only once they pause.

mod frames;
mod keys;
mod layout;
mod markup;
mod minimap;
mod paint;
mod pointer;
mod viewport;

use crate::canvas::Repaint;
use crate::desk::{Basis, Desk};
use crate::link::Latest;
use crate::widgets::Tip;
use crate::{marks, shell};
use gloo::events::EventListener;
use gloo::render::AnimationFrame;
use gloo::timers::callback::Timeout;
use keys::Command;
use layout::{Arrangement, LANE_HEIGHT, Layout, Row};
use opscope_engine::timeline::{Selection, Span};
use opscope_session::protocol::{
    Found, Frame, GetFrame, GetLanes, GetMatch, GetPlace, Lanes, Matches, Pick, Search, SliceKey,
};
use paint::Picture;
use pointer::{Drag, Input};
use std::cell::Cell;
use std::rc::Rc;
use viewport::Viewport;
use web_sys::Element;
use yew::prelude::*;

const PAUSE_MILLIS: u32 = 250;

/// What the user has set up here, kept while another tab is shown.
#[derive(Clone, Default)]
pub struct Setup(Rc<Cell<(Arrangement, Search, f64)>>);

impl PartialEq for Setup {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    pub setup: Setup,
}

pub enum Message {
    Resized,
    Scrolled,
    Paint,
    Settled,
    Lanes(Lanes, Basis),
    Frame(Frame, Box<(Basis, GetFrame)>),
    Input(Input),
    Command(Command),
    Tip(Option<Tip>),
    /// A slice to select and to bring into view.
    Select(Option<Found>),
    Search(Search),
    /// A slice whose lane is to be scrolled into view.
    Reveal(Option<SliceKey>),
    Matches(Result<Matches, String>),
    Arrange(Box<dyn FnOnce(&mut Arrangement)>),
}

#[derive(Default)]
pub struct TimelineView {
    scroller: NodeRef,
    canvas: NodeRef,
    minimap: NodeRef,
    brush: NodeRef,
    viewport: Viewport,
    /// The viewport as the state last had it from here, to tell Back from our own echo.
    settled: Option<Span>,
    /// With the query that they answer.
    lanes: Option<(Lanes, Basis)>,
    arrangement: Arrangement,
    layout: Layout,
    picture: Option<Picture>,
    painted: Option<frames::Painted>,
    /// What the picture shows, and what was last asked for.
    pictured: Option<(Basis, GetFrame)>,
    requested: Option<(Basis, GetFrame)>,
    search: Search,
    matches: Option<Result<Matches, String>>,
    drag: Option<Drag>,
    /// The range while it is being dragged out.
    measuring: Option<Selection>,
    /// From 0 at the canvas's left edge to 1 at its right.
    pointer: Option<f64>,
    tip: Option<Tip>,
    /// A slice whose lane is to be scrolled into view, once the layout has it.
    must_reveal: Option<SliceKey>,
    /// The scroll position outlasts the element, and is given to the next one once it has its tracks.
    last_scrolled: f64,
    has_tracks: bool,
    must_draw_minimap: bool,
    jobs: Jobs,
    next_paint: Option<AnimationFrame>,
    pause: Option<Timeout>,
    _listeners: (Option<Repaint>, [Option<EventListener>; 2]),
}

#[derive(Default)]
struct Jobs {
    lanes: Latest,
    frame: Latest,
    hover: Latest,
    search: Latest,
}

fn wanted_viewport(desk: &Desk) -> Viewport {
    let step = desk.about().steps.iter().find(|step| step.number == desk.query().options.step).map(|step| step.span);
    desk.state.viewport.map_or_else(|| Viewport::around(step.unwrap_or(desk.about().activity)), Viewport::from)
}

fn picked(desk: &Desk) -> Option<SliceKey> {
    if let Some(Pick::Slice(key)) = desk.state.pick { Some(key) } else { None }
}

impl Component for TimelineView {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        let desk = &context.props().desk;
        let mut view = Self { viewport: wanted_viewport(desk), settled: desk.state.viewport, ..Self::default() };
        (view.arrangement, view.search, view.last_scrolled) = context.props().setup.0.take();
        view.fetch_lanes(context);
        view.recount(context);
        view.reveal_pick(context);
        view
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let (desk, old) = (&context.props().desk, &old.desk);
        let is_moved = desk.state.viewport != old.state.viewport && desk.state.viewport != self.settled;
        if is_moved || desk.query().options.step != old.query().options.step {
            (self.viewport, self.settled, self.pause) = (wanted_viewport(desk), desk.state.viewport, None);
            self.reveal_pick(context);
        }
        if desk.basis() != old.basis() {
            self.fetch_lanes(context);
            self.recount(context);
        }
        if let Some(slice) = picked(desk).filter(|_| desk.state.pick != old.state.pick) {
            self.must_reveal = Some(slice);
            self.pan_to(context, slice.span);
        }
        true
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let desk = &context.props().desk;
        match message {
            Message::Resized => (self.must_draw_minimap, self.requested) = (true, None),
            Message::Scrolled => {
                self.last_scrolled = self.scrolled();
                marks::viewport_moved();
            }
            Message::Paint => {
                self.paint(context);
                return false;
            }
            Message::Settled => {
                let span = Some(self.viewport.span());
                self.settled = span;
                desk.change(move |state| state.viewport = span);
                return false;
            }
            Message::Lanes(lanes, basis) => {
                self.layout = Layout::new(desk.about(), &lanes.depths, &self.arrangement);
                (self.lanes, self.must_draw_minimap) = (Some((lanes, basis)), true);
            }
            Message::Frame(frame, asked) => {
                self.picture = Some(Picture::new(frame, self.picture.take()));
                (self.pictured, self.painted) = (Some(*asked), None);
                self.paint(context);
                return false;
            }
            Message::Input(input) => return self.handle(context, input),
            Message::Command(command) => {
                self.obey(context, command);
                return self.tip.take().is_some();
            }
            Message::Tip(tip) => self.tip = tip.filter(|_| self.pointer.is_some() && self.drag.is_none()),
            Message::Select(found) => {
                found.into_iter().for_each(|found| desk.change(move |state| state.pick = Some(Pick::Slice(found.key))))
            }
            Message::Search(search) => {
                self.search = search;
                self.find(context, None, false);
            }
            Message::Reveal(slice) => self.must_reveal = slice,
            Message::Matches(matches) => {
                context.link().send_message(Message::Select(
                    matches.as_ref().ok().and_then(|matches| Some(matches.found.clone()?.1)),
                ));
                self.matches = Some(matches).filter(|_| !self.search.text.is_empty());
            }
            Message::Arrange(arrange) => {
                arrange(&mut self.arrangement);
                self.layout = Layout::new(
                    desk.about(),
                    self.lanes.as_ref().map_or(&[], |(lanes, _)| &lanes.depths),
                    &self.arrangement,
                );
            }
        }
        true
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if is_first {
            let obey = context.link().callback(Message::Command);
            let keys = shell::listen(move |event| Command::of(event).map(|command| obey.emit(command)).is_some());
            let repaint = Repaint::new(&self.scroller, context.link().callback(|()| Message::Resized));
            self._listeners = (repaint, [Some(keys), self.listen_to_wheel(context)]);
        }
        if self.lanes.is_some() && !std::mem::replace(&mut self.has_tracks, true) {
            self.scroll_to(self.last_scrolled);
        }
        if let Some(offset) = self.must_reveal.and_then(|slice| self.layout.offset_of(slice)) {
            let room = self.size().1 - self.layout.split(self.size().1);
            if offset < self.scrolled() || offset + LANE_HEIGHT > self.scrolled() + room {
                self.scroll_to(offset - room / 2.0);
            }
            self.must_reveal = None;
        }
        if std::mem::take(&mut self.must_draw_minimap) {
            self.minimap.cast().zip(self.lanes.as_ref()).and_then(|(canvas, (lanes, _))| minimap::draw(&canvas, lanes));
        }
        self.refresh(context);
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.markup(context)
    }

    fn destroy(&mut self, context: &Context<Self>) {
        let (arrangement, search) = (std::mem::take(&mut self.arrangement), std::mem::take(&mut self.search));
        context.props().setup.0.set((arrangement, search, self.last_scrolled));
    }
}

impl TimelineView {
    /// The canvas's size in CSS pixels.
    fn size(&self) -> (f64, f64) {
        let width = self.canvas.cast::<Element>().map_or(0.0, |canvas| canvas.get_bounding_client_rect().width());
        (width.max(1.0), self.scroller.cast::<Element>().map_or(0.0, |scroller| scroller.client_height().into()))
    }

    fn scrolled(&self) -> f64 {
        self.scroller.cast::<Element>().map_or(0.0, |scroller| scroller.scroll_top().into())
    }

    fn scroll_to(&self, top: f64) {
        self.scroller.cast::<Element>().inspect(|scroller| scroller.set_scroll_top(top as i32));
    }

    fn rows(&self, margin: f64) -> Vec<Row> {
        self.layout.on_screen(self.scrolled(), self.size().1, margin)
    }

    fn fetch_lanes(&self, context: &Context<Self>) {
        let (desk, link) = (context.props().desk.clone(), context.link().clone());
        self.jobs.lanes.run(async move {
            match desk.ask(GetLanes {}).await {
                Ok(lanes) => link.send_message(Message::Lanes(lanes, desk.basis())),
                Err(message) => desk.fail(message),
            }
        });
    }

    /// Scrolls to the selected slice, or to the longest slice of the selected row.
    fn reveal_pick(&mut self, context: &Context<Self>) {
        let (desk, link) = (&context.props().desk, context.link().clone());
        self.must_reveal = picked(desk);
        if let Some(pick @ Pick::Row(_)) = desk.state.pick.clone() {
            desk.ask_then(GetPlace { pick }, move |_, found| {
                link.send_message(Message::Reveal(found.map(|found| found.key)))
            });
        }
    }

    fn find(&self, context: &Context<Self>, from: Option<SliceKey>, is_backward: bool) {
        let (asked, link) = (
            context.props().desk.ask(GetMatch { search: self.search.clone(), from, is_backward }),
            context.link().clone(),
        );
        self.jobs.search.run(async move { link.send_message(Message::Matches(asked.await)) });
    }

    /// Counts the search's matches again, and leaves the selection alone.
    fn recount(&self, context: &Context<Self>) {
        if !self.search.text.is_empty() {
            let question = GetMatch { search: self.search.clone(), from: None, is_backward: false };
            let (asked, link) = (context.props().desk.ask(question), context.link().clone());
            let counted = async { asked.await.map(|matches| Matches { found: None, ..matches }) };
            self.jobs.search.run(async move { link.send_message(Message::Matches(counted.await)) });
        }
    }

    fn move_to(&mut self, context: &Context<Self>, viewport: Viewport) {
        let link = context.link().clone();
        self.viewport = viewport.within(context.props().desk.about().span);
        self.pause = Some(Timeout::new(PAUSE_MILLIS, move || link.send_message(Message::Settled)));
        marks::viewport_moved();
        self.refresh(context);
    }

    /// Moves only if none of the span is in view.
    fn pan_to(&mut self, context: &Context<Self>, span: Span) {
        if self.viewport.across(span.end as f64) < 0.0 || self.viewport.across(span.start as f64) > 1.0 {
            self.move_to(context, self.viewport.panned(self.viewport.across(span.start as f64) - 0.4));
        }
    }
}
