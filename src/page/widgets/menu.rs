use gloo::utils::{body, document};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

const WIDTH: i32 = 280;
const ITEM_HEIGHT: i32 = 28;

#[derive(Clone, PartialEq)]
pub struct Item(pub String, pub Callback<()>);

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    /// Its corner, in the window.
    pub at: (i32, i32),
    pub items: Vec<Item>,
    pub onclose: Callback<()>,
}

fn focus(element: Option<Element>) {
    element.map(|element| element.unchecked_into::<HtmlElement>().focus());
}

#[component]
pub fn Menu(props: &MenuProps) -> Html {
    let menu = use_node_ref();
    use_effect_with(menu.clone(), |menu| {
        let opener = document().active_element();
        focus(menu.cast::<Element>().and_then(|menu| menu.first_element_child()));
        move || focus(opener)
    });
    let (onclose, list) = (props.onclose.clone(), menu.clone());
    let onkeydown = Callback::from(move |event: KeyboardEvent| {
        let (item, list): (Element, _) = (event.target_unchecked_into(), list.cast::<Element>());
        event.stop_propagation();
        match event.key().as_str() {
            "ArrowDown" => focus(item.next_element_sibling().or_else(|| list?.first_element_child())),
            "ArrowUp" => focus(item.previous_element_sibling().or_else(|| list?.last_element_child())),
            "Escape" | "Tab" => onclose.emit(()),
            _ => return,
        }
        event.prevent_default();
    });
    let item = |Item(label, action): &Item| {
        let (action, onclose) = (action.clone(), props.onclose.clone());
        let onclick = Callback::from(move |_| [&onclose, &action].into_iter().for_each(|callback| callback.emit(())));
        html! { <button type="button" role="menuitem" {onclick}>{ label }</button> }
    };
    let left = props.at.0.min(body().client_width() - WIDTH).max(0);
    let top = props.at.1.min(body().client_height() - ITEM_HEIGHT * (props.items.len() as i32 + 1)).max(0);
    html! {
        <>
            <div class="backdrop" onpointerdown={props.onclose.reform(drop)} />
            <div ref={menu} role="menu" style={format!("left:{left}px;top:{top}px")} {onkeydown}>{ for props.items.iter().map(item) }</div>
        </>
    }
}

#[derive(Properties, PartialEq)]
pub struct ButtonProps {
    pub label: AttrValue,
    pub items: Vec<Item>,
}

#[component]
pub fn MenuButton(props: &ButtonProps) -> Html {
    let at = use_state(|| None);
    let (open, close) = (at.setter(), at.setter());
    let onclick = Callback::from(move |event: MouseEvent| {
        let button = event.target_unchecked_into::<Element>().get_bounding_client_rect();
        open.set(Some((button.left() as i32, button.bottom() as i32 + 2)));
    });
    html! {
        <>
            <button type="button" class="opens" aria-haspopup="menu" aria-expanded={at.is_some().to_string()} {onclick}>{ &props.label }</button>
            if let Some(at) = *at {
                <Menu {at} items={props.items.clone()} onclose={move |()| close.set(None)} />
            }
        </>
    }
}
