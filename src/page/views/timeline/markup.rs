//! The timeline's toolbar and track labels.

use super::keys::Command;
use super::layout::{RULER_HEIGHT, Row};
use super::pointer::Input;
use super::{Message, TimelineView};
use crate::browser::value_of;
use crate::state::{Arrangement, Id};
use crate::viewer::Viewer;
use crate::widgets::{button, empty, toggle, tooltip};
use opscope_engine::units;
use opscope_session::protocol::{Lanes, Search};
use std::collections::BTreeSet;
use yew::html::Scope;
use yew::prelude::*;

/// About what a label has room for.
const LABEL_CHARACTERS: usize = 27;

fn flip(viewer: &Viewer, id: Id, set: fn(&mut Arrangement) -> &mut BTreeSet<Id>) -> Callback<MouseEvent> {
    viewer.on(move |state| _ = set(&mut state.arrangement).remove(&id) || set(&mut state.arrangement).insert(id))
}

/// A rank begins a label and a device ends it, as in `rank 1: python3 (GPU 5)`, so a long one loses its middle.
fn shortened(name: &str) -> String {
    let characters: Vec<_> = name.chars().collect();
    if characters.len() <= LABEL_CHARACTERS {
        return name.into();
    }
    let bracketed = characters.iter().rev().position(|&character| character == '(').map(|place| place + 1);
    let tail = bracketed.filter(|&len| len <= LABEL_CHARACTERS / 2).unwrap_or(LABEL_CHARACTERS / 2);
    let (head, tail) = (&characters[..LABEL_CHARACTERS - 1 - tail], &characters[characters.len() - tail..]);
    head.iter().chain(&['…']).chain(tail).collect()
}

impl TimelineView {
    pub(super) fn markup(&self, context: &Context<Self>) -> Html {
        let (viewer, link, (_, height)) = (&context.props().viewer, context.link(), self.size());
        let pointer = |input: fn(PointerEvent) -> Input| link.callback(move |event| Message::Input(input(event)));
        let lanes = self.lanes.as_ref().map(|(lanes, _)| lanes);
        let (pinned, scrolling): (Vec<_>, Vec<_>) = self.rows(0.0).into_iter().partition(|row| row.is_pinned);
        let (pinned_room, pinned_shift) =
            (self.layout.split(height) - RULER_HEIGHT, self.scroll().pinned - RULER_HEIGHT);
        let overflow = (self.layout.split(height) + self.layout.scrolling_height() - height).max(0.0);
        html! {
            <>
                { self.toolbar(viewer, link, lanes) }
                <div class="minimap" title="Busy lanes over the capture: hosts in blue, accelerators in green">
                    <canvas ref={&self.minimap} data-testid="minimap" onpointerdown={pointer(Input::Minimap)} onpointermove={pointer(Input::Minimap)} />
                    <div ref={&self.brush} />
                </div>
                <div ref={&self.scroller} class="timeline" data-testid="timeline" data-shown={lanes.map(|lanes| lanes.shown_slices.to_string())} tabindex="0"
                    role="application" aria-label="Timeline. The arrow keys select slices; press ? for the other keys." onscroll={link.callback(|_| Message::Scrolled)}>
                    <div class="stage" style={format!("height:{height}px")}>
                        <div class="labels">
                            <div ref={&self.pins} class="pins" style={format!("top:{RULER_HEIGHT}px;height:{pinned_room}px")} onscroll={link.callback(|_| Message::Scrolled)}>
                                <div style={format!("height:{}px", self.layout.pinned_height())}>{ for pinned.iter().map(|row| label(viewer, row, pinned_shift)) }</div>
                            </div>
                            <div>{ for scrolling.iter().map(|row| label(viewer, row, 0.0)) }</div>
                        </div>
                        <canvas ref={&self.canvas} onpointerdown={pointer(Input::Down)} onpointermove={pointer(Input::Move)} onpointerup={pointer(Input::Up)}
                            onpointerleave={pointer(|_| Input::Leave)} ondblclick={link.callback(|_| Message::Command(Command::FrameSelection))} />
                    </div>
                    <div style={format!("height:{overflow}px")} />
                </div>
                if lanes.is_some_and(|lanes| lanes.shown_slices == 0 && lanes.all_slices > 0) {
                    { crate::views::all_hidden(viewer) }
                } else if lanes.is_some() && self.layout.is_empty() {
                    { empty("No track has that in its name.", Html::default()) }
                }
                { tooltip(self.tip.as_ref()) }
            </>
        }
    }

    fn toolbar(&self, viewer: &Viewer, link: &Scope<Self>, lanes: Option<&Lanes>) -> Html {
        let Search { text, is_regex, is_critical_path, sql } = viewer.state.search.clone();
        let oninput = link.callback(move |event: InputEvent| {
            Message::Search(Search { text: value_of(&event), is_regex, ..Search::default() })
        });
        let onkeydown = link.batch_callback(|event: KeyboardEvent| match event.key().as_str() {
            "Enter" => Some(Message::Command(Command::NextMatch { is_backward: event.shift_key() })),
            "Escape" => {
                crate::browser::focus(".timeline");
                None
            }
            _ => None,
        });
        let switched = Search { text: text.clone(), is_regex: !is_regex, is_critical_path, sql: sql.clone() };
        let on_tracks = viewer.handler(|viewer, event: InputEvent| {
            let filter = value_of(&event);
            viewer.amend(|state| state.arrangement.filter = filter)
        });
        let obey = |command| link.callback(move |_| Message::Command(command));
        let count = |number: u32| units::count(number.into());
        let matches = match &self.matches {
            Some(Err(problem)) => html! { <small role="alert" class="problem">{ problem }</small> },
            Some(Ok(matches)) => {
                let text = match (&matches.found, matches.count) {
                    (Some((place, _)), all) => format!("{} of {}", count(*place), count(all)),
                    (None, 0) => "No matches".into(),
                    (None, 1) => "1 match".into(),
                    (None, all) => format!("{} matches", count(all)),
                };
                html! { <span role="status" data-testid="matches">{ text }</span> }
            }
            None => Html::default(),
        };
        let hidden = lanes.filter(|lanes| lanes.shown_slices < lanes.all_slices);
        html! {
            <div class="tools bar">
                <input name="search" placeholder="Search slices" aria-label="Search slices" value={text} autocomplete="off" spellcheck="false" {oninput} {onkeydown} />
                { toggle("Regex", "Search by regex", is_regex, link.callback(move |_| Message::Search(switched.clone()))) }
                if viewer.about().analyses.iter().any(|name| name == "why") {
                    { toggle("Critical path", "Bring out what the step time depends on (C). N walks it", is_critical_path, obey(Command::CriticalPath)) }
                }
                if !sql.is_empty() {
                    { toggle("Query result", &sql, true, link.callback(|_| Message::Search(Search::default()))) }
                }
                { button("‹", "Previous match", obey(Command::NextMatch { is_backward: true })) }
                { button("›", "Next match", obey(Command::NextMatch { is_backward: false })) }
                { matches }
                <span class="spring" />
                <span class="faint" data-testid="hidden-slices">
                    { hidden.map(|lanes| format!("{} of {} slices hidden", count(lanes.all_slices - lanes.shown_slices), count(lanes.all_slices))) }
                </span>
                <input name="tracks" placeholder="Filter tracks" aria-label="Filter tracks" value={viewer.state.arrangement.filter.clone()} autocomplete="off" oninput={on_tracks} />
                { button("−", "Zoom out", obey(Command::ZoomOut)) }
                { button("+", "Zoom in", obey(Command::ZoomIn)) }
                { button("Fit", "Frame the step, or everything", obey(Command::FrameEverything)) }
            </div>
        }
    }
}

/// `shift` is from the canvas to what holds the label.
fn label(viewer: &Viewer, row: &Row, shift: f64) -> Html {
    // A tall track keeps its label in view.
    let (seen, name) = (row.visible(), shortened(&row.name));
    let is_process = matches!(row.id, Id::Process(_));
    let is_open = !row.is_collapsed;
    html! {
        <div key={format!("{:?}", row.id)} class={classes!("label", is_process.then_some("process"))} title={row.name.clone()}
            style={format!("top:{}px;height:{}px", seen.start + shift, (seen.end - seen.start).max(0.0))}>
            if row.can_collapse {
                <button type="button" aria-expanded={is_open.to_string()} onclick={flip(viewer, row.id, |all| &mut all.collapsed)}><i class="twisty" /><span>{ name }</span></button>
            } else {
                <span>{ name }</span>
            }
            if !is_process {
                <button type="button" class="pin" aria-label={format!("Pin {}", row.name)} title="Keep at the top" aria-pressed={row.is_pinned.to_string()}
                    onclick={flip(viewer, row.id, |all| &mut all.pinned)}>{ "Pin" }</button>
            }
        </div>
    }
}
