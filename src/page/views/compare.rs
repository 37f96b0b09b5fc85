use super::answer::Changes;
use super::flame::FlameView;
use super::grid::Grid;
use crate::app::{Message, Purpose};
use crate::link::Origin;
use crate::viewer::Viewer;
use crate::widgets::{button, empty, picker, select, toggle};
use opscope_session::protocol::{GetRowsCsv, Status};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub viewer: Viewer,
    pub status: Status,
}

/// The other runs of the open files, and the other profiles that `opscope view` serves.
fn other_baselines(viewer: &Viewer) -> Html {
    let (about, origin) = (viewer.about(), &viewer.open.origin);
    let runs = about
        .runs
        .iter()
        .filter(|&run| Some(run) != about.run.as_ref())
        .map(|run| (run.clone(), origin.clone(), Some(run.clone())));
    let served = viewer
        .served
        .iter()
        .enumerate()
        .filter(|&(index, _)| !matches!(*origin, Origin::Served(open) if open == index));
    let choices: Vec<_> =
        runs.chain(served.map(|(index, entry)| (entry.name.clone(), Origin::Served(index), None))).collect();
    if choices.is_empty() {
        return Html::default();
    }
    let names = choices.iter().enumerate().map(|(place, choice)| (place.to_string(), choice.0.clone()));
    let names = [(String::new(), "choose…".into())].into_iter().chain(names).collect();
    let onchange = viewer.handler(move |viewer, place: String| {
        if let Some((_, origin, run)) = place.parse().ok().and_then(|place: usize| choices.get(place)) {
            viewer.app.emit(Message::Load(origin.clone(), Purpose::Baseline(run.clone())));
        }
    });
    select("baseline", "Or compare with", names, "", onchange)
}

#[component]
pub fn Compare(Props { viewer, status }: &Props) -> Html {
    let is_flame = viewer.state.compares_flames;
    let has_baseline = viewer.open.baseline.is_some();
    use_effect(move || _ = (!has_baseline).then(crate::marks::view_drawn));
    let open = viewer.app.reform(|files| Message::Load(Origin::Files(files), Purpose::Baseline(None)));
    let Some((name, baseline)) = &viewer.open.baseline else {
        let pickers = html! { <div class="tools">{ picker("Open a baseline", false, open.clone()) }{ picker("Baseline folder", true, open) }{ other_baselines(viewer) }</div> };
        let advice = match &viewer.state.baseline {
            Some(name) => &format!("This view compares the profile with {name}. Open that as the baseline."),
            None => "Open an earlier profile of the same model to see what changed since, under the same filters.",
        };
        return empty(advice, pickers);
    };
    let (view, has_trees) = (status.view.map(|(view, _)| view), !viewer.about().sources.is_empty());
    let save = viewer.handler(|viewer, _| {
        viewer.download(format!("{}.diff.csv", viewer.stem()), GetRowsCsv { is_comparison: true, folds: Vec::new() })
    });
    html! {
        <>
            if has_trees { { super::view_bar::view_bar(viewer, status, false) } }
            <div class="tools bar">
                <span>{ "Baseline: " }<b>{ baseline.run.as_ref().filter(|_| !baseline.runs.is_empty()).unwrap_or(name) }</b></span>
                { picker("Change", false, open) }
            { other_baselines(viewer) }
                if has_trees {
                    { toggle("Flame graph", "Red is slower, and blue is faster", is_flame, viewer.on(|state| state.compares_flames ^= true)) }
                    { button("Save CSV", "", save) }
                }
            </div>
            { for baseline.notices.iter().take(3).map(|notice| html! { <p class="note">{ notice }</p> }) }
            <Changes viewer={viewer.clone()} />
            if has_trees && is_flame {
                <FlameView viewer={viewer.clone()} {view} is_comparison=true />
            } else if has_trees {
                <Grid viewer={viewer.clone()} {view} is_comparison=true />
            }
        </>
    }
}
