//! Keeps the picture sharp: asks for a frame when the last no longer covers the view, and draws the newest.

use super::layout::Row;
use super::paint::{self, Scene};
use super::viewport::Viewport;
use super::{Message, TimelineView};
use crate::marks;
use crate::state::Id;
use crate::viewer::{AnswerKey, Viewer};
use gloo::render::request_animation_frame;
use opscope_engine::timeline::Selection;
use opscope_session::protocol::{GetFrame, Pick, Window};
use web_sys::{HtmlCanvasElement, HtmlElement};
use yew::prelude::*;

/// A frame reaches this share of the view past each side, so that a short pan needs no new one.
const SIDE_MARGIN: f64 = 0.1;
const VERTICAL_MARGIN: f64 = 60.0;

/// How the picture was last put on the canvas. Doing the same again would take the processor from the worker.
#[derive(PartialEq)]
pub struct Painted {
    viewport: Viewport,
    size: (f64, f64),
    rows: Vec<Row>,
    picked: Option<Pick>,
    range: Selection,
}

impl TimelineView {
    /// What a frame must have to be sharp now, with margins around the view.
    fn needed(&self, viewer: &Viewer, side: f64, vertical: f64) -> GetFrame {
        let (width, rows) = (self.size().0, self.rows(vertical));
        let pixels = (width * gloo::utils::window().device_pixel_ratio()).round();
        let pixel = self.viewport.length / pixels;
        // On a grid of whole pixels, so that panning does not make thin slices shimmer.
        let start = (self.viewport.time_at(-side) / pixel).floor() * pixel;
        let lanes =
            rows.iter().flat_map(|row| row.lanes_between(row.band.start - vertical, row.band.end + vertical)).collect();
        let counters =
            rows.iter().filter_map(|row| if let Id::Counter(id) = row.id { Some(id) } else { None }).collect();
        let window = Window { start, pixel, width: (pixels * (1.0 + 2.0 * side)) as u32 + 1 };
        GetFrame { window, lanes, counters, pick: viewer.state.pick.clone(), search: viewer.state.search.clone() }
    }

    fn is_enough(&self, viewer: &Viewer, held: &Option<(AnswerKey, GetFrame)>) -> bool {
        let (Some((answer_key, held)), needed) = (held, self.needed(viewer, 0.0, 0.0)) else { return false };
        let end = |window: Window| window.start + window.pixel * f64::from(window.width);
        let covers = held.window.pixel == needed.window.pixel
            && held.window.start <= needed.window.start
            && end(held.window) >= end(needed.window);
        let has_rows = needed.lanes.iter().all(|lane| held.lanes.contains(lane))
            && needed.counters.iter().all(|id| held.counters.contains(id));
        covers
            && has_rows
            && *answer_key == viewer.answer_key()
            && (&held.pick, &held.search) == (&needed.pick, &needed.search)
    }

    /// Asks for a new frame if the last will not do, and meanwhile draws what there is.
    pub(super) fn refresh(&mut self, context: &Context<Self>) {
        let (viewer, link) = (&context.props().viewer, context.link().clone());
        // A filter changes which lanes are on screen, so a frame asked for sooner would often be wasted.
        let knows_lanes = self.lanes.as_ref().is_some_and(|(_, answer_key)| *answer_key == viewer.answer_key());
        if knows_lanes && !self.is_enough(viewer, &self.requested) {
            let asked = (viewer.answer_key(), self.needed(viewer, SIDE_MARGIN, VERTICAL_MARGIN));
            let (answer, link) = (viewer.ask(asked.1.clone()), link.clone());
            self.requested = Some(asked.clone());
            self.jobs.frame.run(async move {
                answer
                    .await
                    .into_iter()
                    .for_each(|frame| link.send_message(Message::Frame(frame, Box::new(asked.clone()))))
            });
        }
        self.next_paint.get_or_insert_with(|| request_animation_frame(move |_| link.send_message(Message::Paint)));
    }

    pub(super) fn paint(&mut self, context: &Context<Self>) {
        self.next_paint = None;
        let viewer = &context.props().viewer;
        let Some(((canvas, picture), (lanes, answer_key))) =
            self.canvas.cast::<HtmlCanvasElement>().zip(self.picture.as_ref()).zip(self.lanes.as_ref())
        else {
            return;
        };
        let range = self.measuring.as_ref().unwrap_or(&viewer.query().selection);
        let (viewport, scroll, picked) = (self.viewport, self.scroll(), viewer.state.pick.clone());
        let painted = Some(Painted {
            viewport,
            size: self.size(),
            rows: self.rows(0.0),
            picked: picked.clone(),
            range: range.clone(),
        });
        if painted != self.painted {
            paint::paint(&canvas, Scene { viewport, layout: &self.layout, scroll, picture, picked, range });
            self.painted = painted;
        }
        if let Some(brush) = self.brush.cast::<HtmlElement>() {
            let [left, right] = [0.0, 1.0]
                .map(|edge| Viewport::from(lanes.extent).across(self.viewport.time_at(edge)).clamp(0.0, 1.0) * 100.0);
            brush.style().set_css_text(&format!("left:{left}%;width:{}%", right - left));
        }
        if *answer_key == viewer.answer_key() && self.is_enough(viewer, &self.pictured) {
            marks::sharp_frame_drawn();
        }
    }
}
