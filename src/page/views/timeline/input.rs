//! What the wheel, the pointer and the keys do.

use super::layout::{Id, RULER_HEIGHT, Row};
use super::viewport::Viewport;
use super::{Message, TimelineView, picked};
use crate::browser::position;
use crate::views::show_in_timeline;
use gloo::events::{EventListener, EventListenerOptions};
use opscope_engine::timeline::{Selection, Span, TrackId};
use opscope_engine::units;
use opscope_session::protocol::{Direction, GetCounterAt, GetNeighbour, GetSliceAt, Pick, SliceKey};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

const KEYS: [&str; 16] = [
    "w",
    "a",
    "s",
    "d",
    "f",
    "0",
    "m",
    "n",
    "[",
    "]",
    "arrowleft",
    "arrowright",
    "arrowup",
    "arrowdown",
    "pageup",
    "pagedown",
];
const ZOOM_PER_KEY: f64 = 1.3;
const PAN_PER_KEY: f64 = 0.1;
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
    /// In lower case, and whether Shift was held.
    Key(String, bool),
    Reveal(Option<SliceKey>),
}

#[derive(Clone, Copy)]
pub struct Drag {
    from: (f64, f64),
    viewport: Viewport,
    scrolled: f64,
    is_measuring: bool,
    has_moved: bool,
}

impl TimelineView {
    pub(super) fn listen(&self, context: &Context<Self>) -> Vec<EventListener> {
        let (on_key, on_wheel) = (context.link().callback(Message::Input), context.link().callback(Message::Input));
        let keys = crate::shell::listen(move |event| {
            let key = event.key().to_lowercase();
            KEYS.contains(&key.as_str()).then(|| on_key.emit(Input::Key(key, event.shift_key()))).is_some()
        });
        // Yew's wheel listeners are passive, and could not keep the page from scrolling or zooming.
        let wheel = self.canvas.get().map(|canvas| {
            EventListener::new_with_options(
                &canvas,
                "wheel",
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    event.prevent_default();
                    on_wheel.emit(Input::Wheel(event.clone().unchecked_into()));
                },
            )
        });
        [keys].into_iter().chain(wheel).collect()
    }

    /// Returns whether the markup has changed.
    pub(super) fn handle(&mut self, context: &Context<Self>, input: Input) -> bool {
        match input {
            Input::Wheel(event) => self.wheel(context, &event),
            Input::Key(key, is_shifted) => self.press(context, &key, is_shifted),
            Input::Down(event) if event.button() == 0 => {
                let from = position(&event, &self.canvas);
                self.canvas.cast::<Element>().map(|canvas| canvas.set_pointer_capture(event.pointer_id()));
                let is_measuring = event.shift_key() || from.1 < RULER_HEIGHT;
                self.drag = Some(Drag {
                    from,
                    viewport: self.viewport,
                    scrolled: self.scrolled(),
                    is_measuring,
                    has_moved: false,
                });
            }
            Input::Down(_) => {}
            Input::Move(event) => {
                let at = position(&event, &self.canvas);
                self.pointer = Some(at.0 / self.size().0);
                let Some(drag) = self.drag else {
                    self.hover(context, at, (event.client_x(), event.client_y()));
                    return false;
                };
                self.drag_to(context, drag, at);
            }
            Input::Up(event) => self.release(context, position(&event, &self.canvas)),
            Input::Leave => (self.pointer, self.drag, self.measuring) = (None, None, None),
            Input::Minimap(event) => self.jump(context, &event),
            Input::Reveal(slice) => {
                self.must_reveal = slice;
                return true;
            }
        }
        self.tip.take().is_some()
    }

    fn scroll_to(&self, top: f64) {
        self.scroller.cast::<Element>().inspect(|scroller| scroller.set_scroll_top(top as i32));
    }

    fn wheel(&mut self, context: &Context<Self>, event: &WheelEvent) {
        let scale = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { PIXELS_PER_LINE };
        let (sideways, down, width) = (event.delta_x() * scale, event.delta_y() * scale, self.size().0);
        if event.alt_key() {
            self.scroll_to(self.scrolled() + down);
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
            self.scroll_to(drag.scrolled + drag.from.1 - y);
            return self.move_to(context, drag.viewport.panned((drag.from.0 - x) / width));
        }
        let [start, end] = [x.min(drag.from.0), x.max(drag.from.0)].map(|x| self.viewport.time_at(x / width) as i64);
        let is_crossed = |row: &Row| {
            drag.from.1 >= RULER_HEIGHT && row.top < y.max(drag.from.1) && row.top + row.height > y.min(drag.from.1)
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
        let desk = &context.props().desk;
        match (self.drag.take(), self.measuring.take(), self.slice_under(at)) {
            (_, Some(range), _) => desk.change(|state| state.query.selection = range),
            (Some(Drag { has_moved: false, .. }), _, Some(question)) => {
                desk.ask_then(question, |desk, found| {
                    desk.change(|state| state.pick = found.map(|found| Pick::Slice(found.key)))
                });
            }
            (Some(Drag { has_moved: false, .. }), ..) => desk.change(|state| state.pick = None),
            _ => {}
        }
    }

    fn row_at(&self, y: f64) -> Option<Row> {
        self.rows(0.0).into_iter().rfind(|row| y >= RULER_HEIGHT && (row.top..row.top + row.height).contains(&y))
    }

    fn slice_under(&self, (x, y): (f64, f64)) -> Option<GetSliceAt> {
        let (lane, width) = (self.row_at(y)?.lanes_between(y, y).next()?, self.size().0);
        Some(GetSliceAt { lane, time: self.viewport.time_at(x / width), reach: self.viewport.length * SLOP / width })
    }

    fn hover(&self, context: &Context<Self>, at: (f64, f64), in_window: (i32, i32)) {
        let (desk, link) = (context.props().desk.clone(), context.link().clone());
        let (slice, row, time) = (self.slice_under(at), self.row_at(at.1), self.viewport.time_at(at.0 / self.size().0));
        self.jobs.hover.run(async move {
            let tip = match (slice, row) {
                (Some(slice), _) => desk
                    .ask(slice)
                    .await
                    .ok()
                    .flatten()
                    .map(|found| (in_window, found.title, units::duration(found.key.span.duration() as f64))),
                (_, Some(Row { id: Id::Counter(counter), name, .. })) => {
                    let text =
                        |value: f64| if value.fract() == 0.0 { units::count(value as i64) } else { value.to_string() };
                    desk.ask(GetCounterAt { counter, time })
                        .await
                        .ok()
                        .flatten()
                        .map(|value| (in_window, name, text(value)))
                }
                _ => None,
            };
            link.send_message(Message::Tip(tip));
        });
    }

    fn press(&mut self, context: &Context<Self>, key: &str, is_shifted: bool) {
        let (desk, link) = (&context.props().desk, context.link().clone());
        let (viewport, across, (_, height)) = (self.viewport, self.pointer.unwrap_or(0.5), self.size());
        match (key, desk.state.pick.clone(), desk.query().selection.span) {
            ("w", ..) => self.move_to(context, viewport.zoomed(1.0 / ZOOM_PER_KEY, across)),
            ("s", ..) => self.move_to(context, viewport.zoomed(ZOOM_PER_KEY, across)),
            ("a", ..) => self.move_to(context, viewport.panned(-PAN_PER_KEY)),
            ("d", ..) => self.move_to(context, viewport.panned(PAN_PER_KEY)),
            ("f", Some(pick), _) => show_in_timeline(desk, pick),
            ("f", None, Some(range)) => desk.change(move |state| state.frame(range)),
            ("f" | "0", ..) => self.move_to(context, Viewport::around(desk.about().activity)),
            ("m", ..) => {
                let span =
                    picked(desk).map(|slice| slice.span).filter(|span| span.duration() > 0).unwrap_or(viewport.span());
                desk.change(move |state| state.query.selection = Selection { span: Some(span), tracks: Vec::new() });
            }
            ("n", ..) => link.send_message(Message::NextMatch { is_backward: is_shifted }),
            ("pageup", ..) => self.scroll_to(self.scrolled() - height * 0.8),
            ("pagedown", ..) => self.scroll_to(self.scrolled() + height * 0.8),
            (_, Some(Pick::Slice(of)), _) => {
                let direction = match key {
                    "arrowleft" => Direction::Previous,
                    "arrowright" => Direction::Next,
                    "arrowup" => Direction::Outer,
                    "arrowdown" => Direction::Inner,
                    "[" => Direction::FlowSource,
                    _ => Direction::FlowTarget,
                };
                desk.ask_then(GetNeighbour { of, direction }, move |_, found| {
                    link.send_message(Message::Select(found))
                });
            }
            // With nothing selected, an arrow starts from the first lane in view.
            _ => {
                let Some(lane) = self.rows(0.0).iter().find_map(|row| row.lanes_between(RULER_HEIGHT, height).next())
                else {
                    return;
                };
                let question = GetSliceAt { lane, time: viewport.time_at(0.5), reach: viewport.length / 2.0 };
                desk.ask_then(question, move |_, found| link.send_message(Message::Select(found)));
            }
        }
    }
}
