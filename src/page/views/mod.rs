//! What each tab shows.

mod answer;
mod compare;
mod contents;
mod flame;
mod grid;
mod row_menu;
mod timeline;
mod view_bar;

pub use timeline::Setup as TimelineSetup;

use crate::desk::Desk;
use crate::state::Tab;
use crate::widgets::{button, empty};
use opscope_engine::analysis::Link;
use opscope_engine::timeline::Span;
use opscope_session::protocol::{GetPlace, GetSlice, Pick, Query, RowKey, Status};
use yew::prelude::*;

pub fn view(desk: &Desk, status: &Status, setup: &TimelineSetup) -> Html {
    let (about, desk) = (desk.about(), desk.clone());
    let (has_times, view) = (!about.processes.is_empty(), status.view.map(|(view, _)| view));
    match desk.state.tab {
        Tab::Contents => html! { <contents::Contents {desk} /> },
        Tab::Timeline if has_times => html! { <timeline::TimelineView {desk} setup={setup.clone()} /> },
        Tab::Analysis(analysis) if has_times || about.has_reports || !about.sources.is_empty() => {
            html! { <answer::AnalysisView key={analysis.name()} {desk} {analysis} /> }
        }
        _ if about.sources.is_empty() => {
            let reason = about.notices.first().map_or("This profile holds no ops or slices.", String::as_str);
            empty(reason, button("See what it holds", "", desk.on(|state| state.tab = Tab::Contents)))
        }
        Tab::Tree => {
            html! { <>{ view_bar::view_bar(&desk, status, true) }<grid::Grid desk={desk.clone()} {view} is_comparison=false /></> }
        }
        Tab::Compare => html! { <compare::Compare {desk} status={status.clone()} /> },
        Tab::Advice | Tab::Analysis(_) => html! { <answer::AdviceView {desk} /> },
        tab @ (Tab::Flame | Tab::Timeline) => html! {
            <>
                { view_bar::view_bar(&desk, status, true) }
                if tab == Tab::Timeline {
                    <p class="note">{ "This file has no timestamps, so here is its tree as an icicle chart. Widths are totals; order means nothing." }</p>
                }
                <flame::FlameView desk={desk.clone()} {view} is_comparison=false is_timeline={tab == Tab::Timeline} />
            </>
        },
    }
}

/// Names the filters in force, for a view that they have emptied.
fn all_hidden(desk: &Desk) -> Html {
    let (options, defaults) = (&desk.query().options, Query::default().options);
    let fields =
        options.differences(&defaults).map(|field| field.name()).filter(|name| !["order_by", "select"].contains(name));
    let fields: Vec<_> = fields.chain(desk.query().selection.span.map(|_| "the measured range")).collect();
    match fields.is_empty() {
        true => empty("This profile has nothing to show in this view. Try another.", Html::default()),
        false => empty(
            &format!("Everything is hidden by {}.", fields.join(" and ")),
            button("Clear the filters", "", desk.on(crate::shell::reset)),
        ),
    }
}

/// Frames a slice, or the longest slice of a row.
pub fn show_in_timeline(desk: &Desk, pick: Pick) {
    desk.ask_then(GetPlace { pick }, |desk, found| match found {
        Some(found) => desk.change(move |state| state.frame(found.key.span)),
        None => desk.app.emit(crate::app::Message::Say("None of its slices are shown".into())),
    });
}

/// Goes to where a number comes from.
pub fn follow(desk: &Desk, link: &Link) {
    match link.clone() {
        Link::Row { view, name } => desk.change(move |state| {
            (state.tab, state.query.view, state.query.is_bottom_up) = (Tab::Tree, Some(view), false);
            state.pick = Some(Pick::Row(RowKey { name, lineage: 0 }));
        }),
        Link::Range { start, end } => desk.change(move |state| {
            state.frame(Span { start, end });
            state.pick = None;
        }),
        Link::Slice(index) => desk.ask_then(GetSlice { index }, |desk, found| {
            let Some(found) = found else { return };
            desk.change(move |state| {
                state.frame(found.key.span);
                state.pick = Some(Pick::Slice(found.key));
            });
        }),
    }
}
