use web_sys::HtmlDialogElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: AttrValue,
    pub onclose: Callback<()>,
    pub children: Html,
}

/// The browser's own modal dialog, which keeps the focus in and closes on Escape.
#[component]
pub fn Dialog(props: &Props) -> Html {
    let dialog = use_node_ref();
    use_effect_with(dialog.clone(), |dialog| _ = dialog.cast::<HtmlDialogElement>().map(|dialog| dialog.show_modal()));
    let close = dialog.clone();
    let close = Callback::from(move |_| _ = close.cast::<HtmlDialogElement>().map(|dialog| dialog.close()));
    html! {
        <dialog ref={dialog} aria-label={&props.title} onclose={props.onclose.reform(drop)}>
            <div class="heading"><h2>{ &props.title }</h2>{ super::button("×", "Close", close) }</div>
            { props.children.clone() }
        </dialog>
    }
}
