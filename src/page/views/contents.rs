//! The files that were opened, and the fields of a response.

use crate::viewer::{ViewerProps, use_answer};
use crate::widgets::{DataTable, button};
use opscope_engine::units;
use opscope_session::protocol::{GetPart, GetPartPreview, PartInfo};
use std::rc::Rc;
use yew::prelude::*;

#[component]
pub fn Contents(ViewerProps { viewer }: &ViewerProps) -> Html {
    let chosen = use_state(|| None);
    let preview = use_answer(viewer, chosen.map(|part| GetPartPreview { part }), false);
    use_effect(crate::marks::view_drawn);
    let about = viewer.about();
    let row = |(info, part): (&PartInfo, u32)| {
        // What is saved of a whole file is its unpacked content.
        let name = if info.is_field { &info.name } else { info.name.trim_end_matches(".gz") }.to_owned();
        let (choose, save) =
            (chosen.setter(), viewer.handler(move |viewer, _| viewer.download(name.clone(), GetPart { part })));
        html! {
            <tr class={(*chosen == Some(part)).then_some("chosen")}>
                <td class={info.is_field.then_some("inner")}><button type="button" class="link" onclick={move |_| choose.set(Some(part))}>{ &info.name }</button></td>
                <td>{ &info.format }</td>
                <td class="number" title={format!("{} bytes", units::count(info.size as i64))}>{ units::bytes(info.size as f64) }</td>
                <td>{ button("Save", &format!("Save {}", info.name), save) }</td>
            </tr>
        }
    };
    let shown = preview.as_ref().map(|answered| {
        let name = about.parts.get(answered.question().part as usize).map_or("", |info| &info.name);
        let content = match &answered.answer {
            Err(problem) => html! { <p role="alert" class="problem">{ problem }</p> },
            Ok(preview) => html! {
                <>
                    <p class="faint">{ &preview.note }</p>
                    { for preview.tables.iter().map(|(title, table)| html! { <><h3>{ title }</h3><DataTable viewer={viewer.clone()} name={title.clone()} table={Rc::new(table.clone())} /></> }) }
                    if !preview.text.is_empty() { <pre tabindex="0" class="text">{ &preview.text }</pre> }
                </>
            },
        };
        html! { <section data-testid="preview"><h2>{ name }</h2>{ content }</section> }
    });
    html! {
        <div class="answer" tabindex="0">
            { for about.notices.iter().take(50).map(|notice| html! { <p class="missing">{ notice }</p> }) }
            <div class="table">
                <table>
                    <thead><tr><th>{ "Part" }</th><th>{ "Holds" }</th><th class="number">{ "Size" }</th><th><span class="unseen">{ "Save" }</span></th></tr></thead>
                    <tbody>{ for about.parts.iter().zip(0..).map(row) }</tbody>
                </table>
            </div>
            { shown }
        </div>
    }
}
