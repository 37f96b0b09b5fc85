//! A drawing that is moved and zoomed.

use crate::browser::position;
use crate::widgets::button;
use web_sys::Element;
use yew::prelude::*;

const ZOOM_STEP: f32 = 1.25;
const SCALES: [f32; 2] = [0.05, 4.0];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: String,
    pub size: [f32; 2],
    pub centre: [f32; 2],
    pub children: Html,
}

/// A point of the drawing, and where in the frame it is to be. `None` is the middle.
type Anchor = ([f32; 2], Option<[f32; 2]>);

fn room(frame: &Element) -> [f32; 2] {
    [frame.client_width() as f32, frame.client_height() as f32]
}

#[component]
pub fn Map(Props { title, size, centre, children }: &Props) -> Html {
    let (frame, scale, anchor) = (use_node_ref(), use_state(|| 1.0_f32), use_mut_ref(|| None::<Anchor>));
    let begun = anchor.clone();
    use_memo((*centre, *size), move |&(centre, _)| begun.replace(Some((centre, None))));
    let (element, wanted, now) = (frame.clone(), anchor.clone(), *scale);
    use_effect(move || {
        if let Some((frame, (point, place))) = element.cast::<Element>().zip(wanted.take()) {
            let place = place.unwrap_or(room(&frame).map(|length| length / 2.0));
            frame.scroll_to_with_x_and_y((point[0] * now - place[0]).into(), (point[1] * now - place[1]).into());
        }
    });
    let (element, setter) = (frame.clone(), scale.setter());
    let zoom = Callback::from(move |(factor, place): (f32, Option<[f32; 2]>)| {
        let Some(frame) = element.cast::<Element>() else { return };
        let [x, y] = place.unwrap_or(room(&frame).map(|length| length / 2.0));
        anchor.replace(Some(([(frame.scroll_left() as f32 + x) / now, (frame.scroll_top() as f32 + y) / now], place)));
        setter.set((now * factor).clamp(SCALES[0], SCALES[1]));
    });
    let (element, by_wheel) = (frame.clone(), zoom.clone());
    let onwheel = move |event: WheelEvent| {
        if event.ctrl_key() || event.meta_key() {
            event.prevent_default();
            let (x, y) = position(&event, &element);
            by_wheel.emit((
                ZOOM_STEP.powf(-event.delta_y().clamp(-100.0, 100.0) as f32 / 100.0),
                Some([x as f32, y as f32]),
            ));
        }
    };
    let element = frame.clone();
    let onmousemove = move |event: MouseEvent| {
        if let Some(frame) = element.cast::<Element>().filter(|_| event.buttons() == 1) {
            frame.scroll_by_with_x_and_y((-event.movement_x()).into(), (-event.movement_y()).into());
        }
    };
    let (element, [width, height]) = (frame.clone(), *size);
    let fit = zoom.reform(move |_| {
        (
            element.cast().map(|it| room(&it)).map_or(1.0, |[x, y]| (x / width).min(y / height).min(1.0) * 0.98) / now,
            None,
        )
    });
    html! {
        <div class="map">
            <div ref={frame} tabindex="0" role="group" aria-label={title.clone()} {onwheel} {onmousemove}>
                <div style={format!("width:{}px", width * now)}>{ children.clone() }</div>
            </div>
            <div class="tools">
                { button("+", "Zoom in", zoom.reform(|_| (ZOOM_STEP, None))) }
                { button("−", "Zoom out", zoom.reform(|_| (1.0 / ZOOM_STEP, None))) }
                { button("Fit", "Show all of it", fit) }
            </div>
        </div>
    }
}
