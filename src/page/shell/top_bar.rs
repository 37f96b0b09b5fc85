use super::capture::CapturePanel;
use super::shortcuts::Shortcuts;
use crate::app::{Message, Purpose};
use crate::desk::Desk;
use crate::link::Origin;
use crate::link::server::{self, Entry};
use crate::state::Tab;
use crate::widgets::{Dialog, Item, MenuButton, button, picker, select};
use opscope_engine::analysis::Analysis;
use opscope_engine::import::ALL_RUNS;
use opscope_engine::units;
use std::rc::Rc;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub app: Callback<Message>,
    pub desk: Option<Desk>,
    pub served: Rc<Vec<Entry>>,
}

#[component]
pub fn TopBar(Props { app, desk, served }: &Props) -> Html {
    let open = app.reform(|files| Message::Load(Origin::Files(files), Purpose::Profile));
    let served_item = |entry: &Entry| {
        let origin = Origin::Served(entry.index);
        Item(entry.name.clone(), app.reform(move |()| Message::Load(origin.clone(), Purpose::Profile)))
    };
    html! {
        <header>
            <button type="button" class="logo" title="The first screen, with the samples" disabled={desk.is_none()} onclick={app.reform(|_| Message::Home)}>{ "opscope" }</button>
            { picker("Open", false, open.clone()) }
            { picker("Folder", true, open) }
            if !served.is_empty() {
                <MenuButton label="Server" items={served.iter().map(served_item).collect::<Vec<_>>()} />
            }
            if server::token().is_some() {
                <CapturePanel app={app.clone()} />
            }
            if let Some(desk) = desk {
                <OpenFile desk={desk.clone()} />
                { tabs(desk) }
                <MenuButton label="Export" items={super::export::items(desk)} />
            } else {
                <span class="spring" />
            }
            <Shortcuts />
        </header>
    }
}

#[component]
fn OpenFile(crate::desk::DeskProps { desk }: &crate::desk::DeskProps) -> Html {
    let shows_notices = use_state(|| false);
    let (about, show, hide) = (desk.about(), shows_notices.setter(), shows_notices.setter());
    let name = desk.open.title();
    let short = |run: &String| {
        let within = run.strip_prefix(&name).map_or(run.as_str(), |rest| rest.trim_start_matches('/'));
        let label = format!("/{within}").replace("/plugins/profile", "");
        (run.clone(), Some(label.trim_start_matches('/')).filter(|label| !label.is_empty()).unwrap_or(run).to_owned())
    };
    let gone = about.run.iter().filter(|run| !about.runs.contains(run) && *run != ALL_RUNS).map(short);
    let gone = gone.map(|(run, label)| (run, label + " (deleted)"));
    let runs = about.runs.iter().map(short).chain(gone).chain([(ALL_RUNS.into(), "All together".into())]).collect();
    let on_run = desk.handler(|desk, run| desk.app.emit(Message::Load(desk.open.origin.clone(), Purpose::Run(run))));
    let notices = format!("{} notice{}", about.notices.len(), if about.notices.len() == 1 { "" } else { "s" });
    html! {
        <div class="file">
            <b title={format!("{}\n{}", about.format, about.files.join("\n"))}>{ name }</b>
            <span class="faint" data-testid="event-count" data-count={about.event_count.to_string()}>
                { if about.event_count > 0 { format!("{} events", units::count(about.event_count as i64)) } else { about.format.clone() } }
            </span>
            if !about.runs.is_empty() {
                { select("run", "Run", runs, about.run.as_deref().unwrap_or_default(), on_run) }
            }
            if !about.notices.is_empty() {
                <span class="warning">{ button(&notices, &about.notices[0], Callback::from(move |_| show.set(true))) }</span>
            }
            if *shows_notices {
                <Dialog title="What was skipped, repaired or guessed" onclose={move |()| hide.set(false)}>
                    <ul>{ for about.notices.iter().take(500).map(|notice| html! { <li>{ notice }</li> }) }</ul>
                </Dialog>
            }
        </div>
    }
}

/// Tabs for several hosts and for reports appear only with such files.
pub fn visible_tabs(desk: &Desk) -> Vec<Tab> {
    let is_visible = |tab: &Tab| match tab {
        _ if *tab == desk.state.tab => true,
        Tab::Analysis(Analysis::Reports) => desk.about().has_reports,
        Tab::Analysis(Analysis::Hosts) => desk.about().host_count > 1,
        _ => true,
    };
    Tab::all().filter(is_visible).collect()
}

fn tabs(desk: &Desk) -> Html {
    let (tabs, current) = (visible_tabs(desk), desk.state.tab);
    let tab = |&tab: &Tab| {
        let (is_current, onclick) = (tab == current, desk.on(move |state| state.tab = tab));
        html! {
            <button type="button" role="tab" key={tab.title()} id={format!("tab-{}", tab.title())} aria-selected={is_current.to_string()}
                tabindex={if is_current { "0" } else { "-1" }} {onclick}>{ tab.title() }</button>
        }
    };
    let order = tabs.clone();
    let onkeydown = desk.handler(move |desk, event: KeyboardEvent| {
        let step = match event.key().as_str() {
            "ArrowRight" => 1,
            "ArrowLeft" => order.len() - 1,
            _ => return,
        };
        let next = order[(order.iter().position(|&tab| tab == current).unwrap_or(0) + step) % order.len()];
        event.prevent_default();
        crate::browser::focus(&format!("#tab-{}", next.title()));
        desk.change(move |state| state.tab = next);
    });
    html! { <div role="tablist" aria-label="Views" {onkeydown}>{ for tabs.iter().map(tab) }</div> }
}
