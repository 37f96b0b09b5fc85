use crate::desk::Desk;
use crate::widgets::Item;
use opscope_engine::options::escape;
use opscope_engine::tree::View;

/// What can be done with a row. Each filter shows up in its field, where it can be edited.
pub fn items(desk: &Desk, view: Option<View>, name: &str) -> Vec<Item> {
    let exact = escape(name);
    // A scope stands for all that is in it.
    let with_contents = if view == Some(View::Scope) { format!("{exact}(/.*)?") } else { exact.clone() };
    let (hidden, name) = (with_contents.clone(), name.to_owned());
    vec![
        Item("Hide".into(), desk.on(move |state| state.query.options.hide_name_regexes.push(hidden.clone()))),
        Item(
            "Show only".into(),
            desk.on(move |state| state.query.options.show_name_regexes = vec![with_contents.clone()]),
        ),
        Item("Start here".into(), desk.on(move |state| state.query.options.start_name_regexes = vec![exact.clone()])),
        Item("Copy name".into(), desk.handler(move |desk, ()| desk.copy(name.clone()))),
    ]
}
