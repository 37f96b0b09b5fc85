//! The filters, the current view, and the details pane.

use super::details::DetailsPane;
use super::filters::Filters;
use crate::desk::{DeskProps, use_answer};
use crate::state::Tab;
use crate::{browser, views};
use opscope_engine::Names;
use opscope_engine::analysis::Analysis;
use opscope_session::protocol::{GetStatus, Status};
use std::rc::Rc;
use yew::prelude::*;

#[component]
pub fn Workspace(DeskProps { desk }: &DeskProps) -> Html {
    let names = match desk.state.tab {
        Tab::Timeline => Names::Slices,
        Tab::Analysis(analysis) => Names::of(analysis),
        _ => Names::Rows,
    };
    let question = GetStatus { names };
    let status = use_answer(desk, Some(question), desk.about().sources.is_empty());
    let status = Rc::new(status.and_then(|status| status.answer.clone().ok()).unwrap_or_default());
    let (tab, keyed) = (desk.state.tab, desk.clone());
    use_memo(super::top_bar::visible_tabs(desk), move |tabs| {
        let tabs = tabs.clone();
        super::listen(move |event| {
            let key = event.key();
            match (key.as_str(), key.parse::<usize>().ok().and_then(|number| tabs.get(number.checked_sub(1)?))) {
                (_, Some(&tab)) => keyed.change(move |state| state.tab = tab),
                ("/", _) => ["[name=show_name_regexes]", "[name=search]"].into_iter().for_each(browser::focus),
                ("Escape", _) => keyed.change(|state| state.pick = None),
                _ => return false,
            }
            true
        })
    });
    let is_filtered = !matches!(tab, Tab::Contents | Tab::Advice | Tab::Analysis(Analysis::Reports));
    let has_details = matches!(tab, Tab::Tree | Tab::Timeline | Tab::Flame) && !desk.about().sources.is_empty();
    html! {
        <main>
            <h1 class="unseen">{ tab.title() }</h1>
            if is_filtered && !desk.about().sources.is_empty() {
                <Filters desk={desk.clone()} status={status.clone()} />
            }
            <div class="panes">
                <div class="view" role="tabpanel" aria-labelledby={format!("tab-{}", tab.title())}><ContextProvider<Rc<Status>> context={status.clone()}>{ views::view(desk, &status) }</ContextProvider<Rc<Status>>></div>
                if has_details {
                    <DetailsPane desk={desk.clone()} />
                }
            </div>
        </main>
    }
}
