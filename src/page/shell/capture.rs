//! The Capture and Monitor panels, which `opscope view` carries out for the page.

use crate::app::{Message, Purpose};
use crate::browser::{self, property};
use crate::link::files::{Chosen, Content};
use crate::link::{Origin, server};
use crate::widgets::{Dialog, button};
use js_sys::{Object, Reflect};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, AbortSignal};
use yew::prelude::*;

const CAPTURE_NAME: &str = "capture.response.pb";
const KEPT_READINGS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Capture,
    Monitor,
}

impl Panel {
    fn title(self) -> &'static str {
        if self == Self::Capture { "Capture" } else { "Monitor" }
    }

    /// Each number's name in the API, its label, and its first value.
    fn numbers(self) -> &'static [(&'static str, &'static str, u32)] {
        match self {
            Self::Capture => &[
                ("duration_ms", "Duration in ms", 2000),
                ("host_tracer_level", "Host level, 0 to 3", 2),
                ("device_tracer_level", "Device level, 0 or 1", 1),
                ("python_tracer_level", "Python level, 0 or 1", 0),
            ],
            Self::Monitor => &[("duration_ms", "Interval in ms", 1000), ("level", "Level, 1 or 2", 1)],
        }
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub app: Callback<Message>,
}

pub enum Event {
    Show(Option<Panel>),
    Start(Panel, JsValue),
    Stop,
    Captured(Chosen),
    Reading(String),
    Failed(String),
    Save,
}

#[derive(Default)]
pub struct CapturePanel {
    panel: Option<Panel>,
    address: String,
    running: Option<AbortController>,
    readings: Vec<String>,
    problem: Option<String>,
    captured: Option<Rc<Chosen>>,
}

impl Component for CapturePanel {
    type Message = Event;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, event: Event) -> bool {
        if !matches!(event, Event::Reading(_) | Event::Save) {
            self.running.take().inspect(|running| running.abort());
        }
        match event {
            Event::Show(panel) => (self.panel, self.problem, self.readings) = (panel, None, Vec::new()),
            Event::Start(panel, form) => {
                let value = |name| property(&property(&form, name), "value");
                let body = Object::new();
                Reflect::set(&body, &"address".into(), &value("address")).ok();
                panel.numbers().iter().for_each(|(name, ..)| {
                    _ = Reflect::set(&body, &(*name).into(), &value(name).unchecked_into_f64().into())
                });
                (self.address, self.problem) = (value("address").as_string().unwrap_or_default(), None);
                let signal = self.running.insert(AbortController::new().unwrap_throw()).signal();
                let tell = context.link().callback(|event| event);
                wasm_bindgen_futures::spawn_local(async move {
                    if let Err(problem) = call(panel, &body, &signal, &tell).await
                        && !signal.aborted()
                    {
                        tell.emit(Event::Failed(problem));
                    }
                });
            }
            Event::Stop => {}
            Event::Captured(chosen) => {
                context.props().app.emit(Message::Load(Origin::Files(vec![chosen.clone()]), Purpose::Profile));
                (self.panel, self.captured) = (None, Some(Rc::new(chosen)));
            }
            Event::Reading(text) => {
                self.readings.insert(0, text);
                self.readings.truncate(KEPT_READINGS);
            }
            Event::Failed(problem) => self.problem = Some(problem),
            Event::Save => {
                let Some(captured) = self.captured.clone() else { return false };
                wasm_bindgen_futures::spawn_local(async move {
                    _ = captured.bytes(|_| Ok(())).await.map(|bytes| browser::save(CAPTURE_NAME, &bytes))
                });
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        html! {
            <>
                { for [Panel::Capture, Panel::Monitor].map(|panel| button(panel.title(), "", link.callback(move |_| Event::Show(Some(panel))))) }
                if self.captured.is_some() {
                    { button("Save capture", "", link.callback(|_| Event::Save)) }
                }
                if let Some(panel) = self.panel {
                    <Dialog title={panel.title()} onclose={link.callback(|()| Event::Show(None))}>{ self.form(context, panel) }</Dialog>
                }
            </>
        }
    }
}

impl CapturePanel {
    fn form(&self, context: &Context<Self>, panel: Panel) -> Html {
        let onsubmit = context.link().callback(move |event: SubmitEvent| {
            event.prevent_default();
            Event::Start(panel, event.target().into())
        });
        let number = |&(name, label, first): &(&'static str, &str, u32)| {
            html! { <label><span>{ label }</span><input {name} type="number" min="0" required=true ~defaultValue={first.to_string()} /></label> }
        };
        html! {
            <form class="form" {onsubmit}>
                <label><span>{ "Profiler address" }</span><input name="address" placeholder="localhost:9999" required=true ~defaultValue={self.address.clone()} /></label>
                { for panel.numbers().iter().map(number) }
                <div class="tools">
                    <button disabled={self.running.is_some()}>{ "Start" }</button>
                    if self.running.is_some() {
                        { button("Stop", "", context.link().callback(|_| Event::Stop)) }
                        <progress aria-label="Waiting for the profiler" />
                    }
                </div>
                if let Some(problem) = &self.problem {
                    <p role="alert" class="problem">{ problem }</p>
                }
                { for self.readings.iter().map(|reading| html! { <pre>{ reading }</pre> }) }
            </form>
        }
    }
}

async fn call(panel: Panel, body: &Object, signal: &AbortSignal, tell: &Callback<Event>) -> Result<(), String> {
    if panel == Panel::Capture {
        let content = Content::Blob(server::post("capture", body, signal).await?);
        tell.emit(Event::Captured(Chosen { name: CAPTURE_NAME.into(), is_in_folder: false, content }));
        return Ok(());
    }
    loop {
        // A server can answer before its sampling window is over.
        let interval = property(body, "duration_ms").as_f64().unwrap_or(0.0).max(200.0);
        let pause = yew::platform::time::sleep(std::time::Duration::from_millis(interval as u64));
        let (reading, ()) = futures::future::join(server::post("monitor", body, signal), pause).await;
        tell.emit(Event::Reading(property(&server::json(&reading?).await?, "text").as_string().unwrap_or_default()));
    }
}
