//! The treegrid. Only the rows on screen exist; the worker knows which are open and where the cursor is.

mod markup;

use crate::canvas::Repaint;
use crate::desk::Desk;
use crate::link::Latest;
use crate::marks;
use opscope_engine::tree::View;
use opscope_session::protocol::{GetRows, Pick, RowAction, RowWindow};
use std::ops::Range;
use web_sys::Element;
use yew::prelude::*;

/// As in the style sheet. The heading is one row too.
const ROW_HEIGHT: f64 = 24.0;
/// Of the bars above the rows.
const LEAST_HEIGHT_ABOVE: f64 = 140.0;
const SPARE_ROWS: u32 = 10;
/// Browsers cap an element's height. Past this, a scrolled pixel moves the rows by more than one.
const MAX_HEIGHT: f64 = 8e6;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub desk: Desk,
    pub view: Option<View>,
    pub is_comparison: bool,
}

pub enum Message {
    Scrolled,
    Act(RowAction),
    Rows {
        window: Result<RowWindow, String>,
        action: Option<RowAction>,
        is_current: Box<dyn Fn(&Desk) -> bool>,
    },
    Key(KeyboardEvent),
    /// A row's name, and where its menu goes.
    Menu(Option<(String, (i32, i32))>),
}

#[derive(Default)]
pub struct Grid {
    scroller: NodeRef,
    window: RowWindow,
    problem: Option<String>,
    menu: Option<(String, (i32, i32))>,
    must_show_cursor: bool,
    is_current: bool,
    asked_rows: Range<u32>,
    latest: Latest,
    _repaint: Option<Repaint>,
}

impl Component for Grid {
    type Message = Message;
    type Properties = Props;

    fn create(context: &Context<Self>) -> Self {
        // Asked for before there is anything to measure, the rows are in time for the first picture.
        let mut grid = Self::default();
        grid.fetch(context, None);
        grid
    }

    fn changed(&mut self, context: &Context<Self>, old: &Props) -> bool {
        let desk = &context.props().desk;
        if desk.basis() != old.desk.basis() {
            self.is_current = false;
            self.fetch(context, None);
        }
        let has_new_pick = desk.state.pick != old.desk.state.pick;
        if has_new_pick {
            self.reveal(context);
        }
        // For anything else, new rows are on their way.
        has_new_pick
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let Props { desk, is_comparison, .. } = context.props();
        match message {
            Message::Scrolled => {
                let wanted = self.wanted_rows();
                if wanted.start < self.asked_rows.start || wanted.end > self.asked_rows.end {
                    self.fetch(context, None);
                }
                let (.., stretch) = self.geometry();
                return stretch > 1.0;
            }
            Message::Act(action) => self.fetch(context, Some(action)),
            Message::Rows { window, action, is_current } => {
                (self.is_current, self.problem) = (is_current(desk), window.as_ref().err().cloned());
                self.window = window.unwrap_or_default();
                self.must_show_cursor |= action.is_some();
                let is_users = action.is_some_and(|action| !matches!(action, RowAction::Reveal(_)));
                if let Some((_, key)) = self.window.cursor.clone().filter(|_| is_users && !is_comparison) {
                    desk.change(|state| state.pick = Some(Pick::Row(key)));
                }
            }
            Message::Key(event) => self.press(context, &event),
            Message::Menu(menu) => self.menu = menu,
        }
        true
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if is_first {
            self._repaint = Repaint::new(&self.scroller, context.link().callback(|()| Message::Scrolled));
            self.reveal(context);
        }
        if std::mem::take(&mut self.must_show_cursor) {
            self.show_cursor();
        }
        if self.is_current {
            marks::view_drawn();
        }
    }

    fn view(&self, context: &Context<Self>) -> Html {
        self.markup(context)
    }
}

impl Grid {
    /// How far it is scrolled, the height that shows rows, and how many pixels the rows move for each one scrolled.
    fn geometry(&self) -> (f64, f64, f64) {
        let Some(scroller) = self.scroller.cast::<Element>() else {
            let window = gloo::utils::window().inner_height().ok().and_then(|height| height.as_f64());
            return (0.0, window.unwrap_or(0.0) - LEAST_HEIGHT_ABOVE, 1.0);
        };
        let (height, full) =
            (f64::from(scroller.client_height()) - ROW_HEIGHT, f64::from(self.window.row_count) * ROW_HEIGHT);
        (f64::from(scroller.scroll_top()), height, ((full - height) / (MAX_HEIGHT - height)).max(1.0))
    }

    fn wanted_rows(&self) -> Range<u32> {
        let (scrolled, height, stretch) = self.geometry();
        let top = (scrolled * stretch / ROW_HEIGHT) as u32;
        // At the top, where every profile opens, each spare row delays the first picture.
        let spare = SPARE_ROWS.min(top + 2);
        top.saturating_sub(spare)..top + (height / ROW_HEIGHT) as u32 + spare
    }

    fn fetch(&mut self, context: &Context<Self>, action: Option<RowAction>) {
        let (Props { desk, is_comparison, .. }, link) = (context.props(), context.link().clone());
        self.asked_rows = self.wanted_rows();
        let (first, count) = (self.asked_rows.start, self.asked_rows.len() as u32);
        let (is_action, basis) = (action.is_some(), desk.basis());
        let asked = desk.ask(GetRows { is_comparison: *is_comparison, first, count, action: action.clone() });
        let job = async move {
            link.send_message(Message::Rows {
                window: asked.await,
                action,
                is_current: Box::new(move |desk| desk.basis() == basis),
            })
        };
        // Every key press counts, but only the last scroll position does.
        if is_action { wasm_bindgen_futures::spawn_local(job) } else { self.latest.run(job) }
    }

    fn reveal(&mut self, context: &Context<Self>) {
        if let Some(Pick::Row(key)) = &context.props().desk.state.pick
            && self.window.cursor.as_ref().is_none_or(|(_, cursor)| cursor != key)
        {
            self.fetch(context, Some(RowAction::Reveal(key.clone())));
        }
    }

    fn show_cursor(&self) {
        let Some(((position, _), scroller)) = self.window.cursor.as_ref().zip(self.scroller.cast::<Element>()) else {
            return;
        };
        let (scrolled, height, stretch) = self.geometry();
        let top = f64::from(*position) * ROW_HEIGHT;
        let nearest = (scrolled * stretch).min(top).max(top + ROW_HEIGHT - height);
        let is_jump = (nearest - scrolled * stretch).abs() > height;
        scroller.set_scroll_top((if is_jump { top - height / 2.0 } else { nearest } / stretch).round() as i32);
    }

    fn press(&mut self, context: &Context<Self>, event: &KeyboardEvent) {
        if crate::browser::is_taken(event) || event.target_dyn_into::<Element>() != self.scroller.cast() {
            return;
        }
        let page = (self.geometry().1 / ROW_HEIGHT) as i32;
        let action = match (event.key().as_str(), self.window.cursor.clone()) {
            ("ArrowDown", _) => Some(RowAction::MoveBy(1)),
            ("ArrowUp", _) => Some(RowAction::MoveBy(-1)),
            ("PageDown", _) => Some(RowAction::MoveBy(page)),
            ("PageUp", _) => Some(RowAction::MoveBy(-page)),
            ("Home", _) => Some(RowAction::MoveTo(0)),
            ("End", _) => Some(RowAction::MoveTo(u32::MAX)),
            ("ArrowRight", _) => Some(RowAction::Right),
            ("ArrowLeft", _) => Some(RowAction::Left),
            ("*", _) => Some(RowAction::ExpandAll),
            (" ", Some((position, _))) => Some(RowAction::Toggle(position)),
            ("Enter", Some((_, key))) => {
                let desk = &context.props().desk;
                desk.change({
                    let key = key.clone();
                    |state| state.pick = Some(Pick::Row(key))
                });
                super::show_in_timeline(desk, Pick::Row(key));
                None
            }
            ("m" | "M" | "ContextMenu", Some((position @ 1.., key))) => {
                let row = gloo::utils::document()
                    .get_element_by_id(&format!("row-{position}"))
                    .map(|row| row.get_bounding_client_rect());
                self.menu = row.map(|row| (key.name, (row.left() as i32 + 60, row.bottom() as i32)));
                None
            }
            _ => return,
        };
        event.prevent_default();
        action.into_iter().for_each(|action| self.fetch(context, Some(action)));
    }
}
