use crate::state::Tab;
use crate::viewer::{Viewer, ViewerProps, use_answer};
use crate::views::show_in_timeline;
use crate::widgets::{button, swatch};
use opscope_engine::units;
use opscope_session::protocol::{Details, GetDetails, Pick};
use yew::prelude::*;

const MAX_WRAPPED_PARTS: usize = 64;
/// A longer value goes below its name, where it has the pane's whole width.
const NARROW_BYTES: usize = 60;

#[component]
pub fn DetailsPane(ViewerProps { viewer }: &ViewerProps) -> Html {
    let answered = use_answer(viewer, viewer.state.pick.clone().map(|pick| GetDetails { pick }), false);
    let content = match answered.as_ref().map(|answered| (&answered.answer, &answered.question().pick)) {
        Some((Ok(Some(details)), pick)) => describe(viewer, details, pick),
        Some(_) => html! { <p class="faint">{ "The selection is not in this view." }</p> },
        None => html! { <p class="faint">{ "Select a row or a slice to see it here. Press ? for the shortcuts." }</p> },
    };
    html! { <aside class={classes!("details", answered.is_none().then_some("idle"))} aria-label="Details" tabindex="0">{ content }</aside> }
}

/// A path wraps between its parts.
fn wrapping(text: &str) -> Html {
    text.splitn(MAX_WRAPPED_PARTS, '/')
        .enumerate()
        .map(|(index, part)| html! { <>if index > 0 { { "/" }<wbr /> }{ part }</> })
        .collect()
}

fn pairs(pairs: &[(String, String)], class: &'static str) -> Html {
    html! { <dl {class}>{ for pairs.iter().map(|(name, value)| html! { <><dt title={name.clone()}>{ name }</dt><dd class={(value.len() > NARROW_BYTES).then_some("long")}>{ wrapping(value) }</dd></> }) }</dl> }
}

fn flows_heading(details: &Details) -> String {
    let [listed, all] = [details.flows.len() as i64, details.flow_count.into()].map(units::count);
    match details.flow_count {
        1 => "Flow".into(),
        _ if listed == all => format!("{all} flows"),
        _ => format!("The first {listed} of {all} flows"),
    }
}

fn describe(viewer: &Viewer, details: &Details, pick: &Pick) -> Html {
    let (title, pick) = (details.title.clone(), pick.clone());
    let to_row = details.row.clone().map(|row| {
        let go = move |state: &mut crate::state::State| {
            (state.tab, state.pick, state.query.is_bottom_up) = (Tab::Tree, Some(Pick::Row(row.clone())), false)
        };
        button("Show in tree", "", viewer.on(go))
    });
    let flow = |(caption, key): &(String, _)| {
        let key = *key;
        html! { <li><button type="button" class="link" title={caption.clone()} onclick={viewer.handler(move |viewer, _| viewer.select_slice(key))}>{ caption }</button></li> }
    };
    let list = |(title, entries): &(String, Vec<_>)| html! { <><h3>{ title }</h3>{ pairs(entries, if title == "Arguments" { "facts" } else { "ranked" }) }</> };
    html! {
        <>
            <h2>{ swatch(details.color) }{ wrapping(&details.title) }</h2>
            <div class="tools">
                { to_row }
                if details.has_slices {
                    { button("Show in timeline", "", viewer.handler(move |viewer, _| show_in_timeline(viewer, pick.clone()))) }
                }
                { button("Copy name", "", viewer.handler(move |viewer, _| viewer.copy(title.clone()))) }
            </div>
            { pairs(&details.facts, "facts") }
            if !details.flows.is_empty() {
                <h3>{ flows_heading(details) }</h3>
                <ul class="flows">{ for details.flows.iter().map(flow) }</ul>
            }
            if !details.instruction.is_empty() {
                <h3>{ "Expression" }</h3>
                { crate::views::lines(viewer, "Expression", &details.instruction) }
            }
            { for details.lists.iter().map(list) }
            { for details.blocks.iter().map(|(title, text)| html! { <><h3>{ title }</h3><pre>{ text }</pre></> }) }
        </>
    }
}
