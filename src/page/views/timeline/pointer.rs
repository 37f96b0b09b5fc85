//! What the pointer and the wheel do.

use super::layout::{RULER_HEIGHT, Row, Scroll};
use super::viewport::Viewport;
use super::{Message, TimelineView};
use crate::browser::position;
use crate::state::Id;
use crate::widgets::Tip;
use gloo::events::{EventListener, EventListenerOptions};
use opscope_engine::timeline::{Selection, Span, TrackId};
use opscope_engine::units;
use opscope_session::protocol::{GetCounterAt, GetSliceAt, Pick};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

const ZOOM_PER_WHEEL_PIXEL: f64 = 0.003;
/// Firefox's wheel counts lines.
const PIXELS_PER_LINE: f64 = 32.0;
/// A press that moves less is a click, and a slice this near the pointer is under it.
const SLOP: f64 = 3.0;

pub enum Input {
    Wheel(WheelEvent),
    Down(PointerEvent),
    Move(PointerEvent),
    Up(PointerEvent),
    Leave,
    Minimap(PointerEvent),
}

#[derive(Clone, Copy)]
pub struct Drag {
    from: (f64, f64),
    viewport: Viewport,
    scroll: Scroll,
    is_measuring: bool,
    has_moved: bool,
}

impl TimelineView {
    /// Yew's wheel listeners are passive, and could not keep the page from scrolling or zooming.
    pub(super) fn listen_to_wheel(&self, context: &Context<Self>) -> Option<EventListener> {
        let (on_wheel, options) =
            (context.link().callback(Message::Input), EventListenerOptions::enable_prevent_default());
        Some(EventListener::new_with_options(&self.canvas.get()?.into(), "wheel", options, move |event| {
            event.prevent_default();
            on_wheel.emit(Input::Wheel(event.clone().unchecked_into()));
        }))
    }

    /// Returns whether the markup has changed.
    pub(super) fn handle(&mut self, context: &Context<Self>, input: Input) -> bool {
        match input {
            Input::Wheel(event) => self.wheel(context, &event),
            Input::Down(event) if event.button() == 0 => {
                let from = position(&event, &self.canvas);
                self.canvas.cast::<Element>().map(|canvas| canvas.set_pointer_capture(event.pointer_id()));
                let is_measuring = event.shift_key() || from.1 < RULER_HEIGHT;
                self.drag =
                    Some(Drag { from, viewport: self.viewport, scroll: self.scroll(), is_measuring, has_moved: false });
            }
            Input::Down(_) => {}
            Input::Move(event) => {
                let at = position(&event, &self.canvas);
                self.pointer = Some(at.0 / self.size().0);
                let Some(drag) = self.drag else {
                    self.hover(context, at, event);
                    return false;
                };
                self.drag_to(context, drag, at);
            }
            Input::Up(event) => self.release(context, position(&event, &self.canvas)),
            Input::Leave => (self.pointer, self.drag, self.measuring) = (None, None, None),
            Input::Minimap(event) => self.jump(context, &event),
        }
        self.tip.take().is_some()
    }

    fn wheel(&mut self, context: &Context<Self>, event: &WheelEvent) {
        let scale = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { PIXELS_PER_LINE };
        let (sideways, down, width) = (event.delta_x() * scale, event.delta_y() * scale, self.size().0);
        if event.alt_key() {
            self.scroll_by(self.scroll(), down, position(event, &self.canvas).1);
        } else if event.shift_key() || sideways.abs() > down.abs() {
            self.move_to(context, self.viewport.panned(if sideways == 0.0 { down } else { sideways } / width));
        } else {
            // A pinch arrives as a wheel with Ctrl, in small steps.
            let steps = if event.ctrl_key() { (down * 4.0).clamp(-120.0, 120.0) } else { down };
            self.move_to(
                context,
                self.viewport.zoomed((steps * ZOOM_PER_WHEEL_PIXEL).exp(), position(event, &self.canvas).0 / width),
            );
        }
    }

    fn jump(&mut self, context: &Context<Self>, event: &PointerEvent) {
        let Some(((lanes, _), minimap)) =
            self.lanes.as_ref().zip(self.minimap.cast::<Element>()).filter(|_| event.buttons() == 1)
        else {
            return;
        };
        minimap.set_pointer_capture(event.pointer_id()).ok();
        let time =
            Viewport::from(lanes.extent).time_at(position(event, &self.minimap).0 / f64::from(minimap.client_width()));
        self.move_to(context, self.viewport.panned(self.viewport.across(time) - 0.5));
    }

    fn drag_to(&mut self, context: &Context<Self>, drag: Drag, (x, y): (f64, f64)) {
        if !drag.has_moved && (x - drag.from.0).hypot(y - drag.from.1) < SLOP {
            return;
        }
        self.drag = Some(Drag { has_moved: true, ..drag });
        let width = self.size().0;
        if !drag.is_measuring {
            self.scroll_by(drag.scroll, drag.from.1 - y, drag.from.1);
            return self.move_to(context, drag.viewport.panned((drag.from.0 - x) / width));
        }
        let [start, end] = [x.min(drag.from.0), x.max(drag.from.0)].map(|x| self.viewport.time_at(x / width) as i64);
        let is_crossed = |row: &Row| {
            let seen = row.visible();
            drag.from.1 >= RULER_HEIGHT
                && !seen.is_empty()
                && seen.start < y.max(drag.from.1)
                && seen.end > y.min(drag.from.1)
        };
        let tracks = self
            .rows(0.0)
            .into_iter()
            .filter(is_crossed)
            .filter_map(|row| if let Id::Track(id) = row.id { Some(TrackId::new(id as usize)) } else { None });
        self.measuring =
            Some(Selection { span: Some(Span { start, end: end.max(start + 1) }), tracks: tracks.collect() });
        self.refresh(context);
    }

    fn release(&mut self, context: &Context<Self>, at: (f64, f64)) {
        let viewer = &context.props().viewer;
        match (self.drag.take(), self.measuring.take(), self.slice_under(at)) {
            (_, Some(range), _) => viewer.change(|state| state.query.selection = range),
            (Some(Drag { has_moved: false, .. }), _, Some(question)) => {
                viewer.ask_then(question, |viewer, found| {
                    viewer.change(|state| state.pick = found.map(|found| Pick::Slice(found.key)))
                });
            }
            (Some(Drag { has_moved: false, .. }), ..) => {
                let time = self.viewport.time_at(at.0 / self.size().0) as i64;
                let counter =
                    self.row_at(at.1).and_then(|row| if let Id::Counter(id) = row.id { Some(id) } else { None });
                viewer.change(move |state| state.pick = counter.map(|id| Pick::Counter(id, time)));
            }
            _ => {}
        }
    }

    fn row_at(&self, y: f64) -> Option<Row> {
        self.rows(0.0).into_iter().find(|row| row.visible().contains(&y))
    }

    fn slice_under(&self, (x, y): (f64, f64)) -> Option<GetSliceAt> {
        let (lane, width) = (self.row_at(y)?.lanes_between(y, y).next()?, self.size().0);
        Some(GetSliceAt { lane, time: self.viewport.time_at(x / width), reach: self.viewport.length * SLOP / width })
    }

    fn hover(&self, context: &Context<Self>, at: (f64, f64), event: PointerEvent) {
        let (viewer, link) = (context.props().viewer.clone(), context.link().clone());
        let (slice, row, time) = (self.slice_under(at), self.row_at(at.1), self.viewport.time_at(at.0 / self.size().0));
        self.jobs.hover.run(async move {
            let tip = match (slice, row) {
                (Some(slice), _) => {
                    let found = viewer.ask(slice).await.ok().flatten();
                    found.map(|found| Tip::new(&event, found.title, units::duration(found.key.span.duration() as f64)))
                }
                (_, Some(Row { id: Id::Counter(counter), name, .. })) => {
                    let value = viewer.ask(GetCounterAt { counter, time }).await.ok().flatten();
                    value.map(|value| Tip::new(&event, name, units::rounded(value)))
                }
                _ => None,
            };
            link.send_message(Message::Tip(tip));
        });
    }
}
