//! The root: it owns the state and the open profile.

mod loads;
mod window_events;

pub use loads::Purpose;

use crate::desk::{Desk, Open};
use crate::link::files::{Chosen, Origin};
use crate::link::{Worker, WorkerEvent, server, site};
use crate::state::{Address, State, search_values};
use crate::{marks, shell};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use loads::Load;
use opscope_session::protocol::About;
use std::rc::Rc;
use window_events::listen;
use yew::prelude::*;

const TOAST_MILLIS: u32 = 2000;

pub enum Message {
    Change(Box<dyn FnOnce(&mut State)>),
    Navigated,
    Load(Origin, Purpose),
    /// With the number of the load that it belongs to.
    Gathered(u32, Vec<Chosen>, Rc<Worker>),
    Loaded(u32, Result<About, String>),
    Cancel,
    Worker(WorkerEvent),
    Spare(Rc<Worker>),
    Served(Vec<server::Entry>),
    Dragging(bool),
    Fail(String),
    Dismiss,
    Say(String),
}

#[derive(Default)]
pub struct App {
    state: Rc<State>,
    address: Address,
    open: Option<Rc<Open>>,
    /// Counts the profiles opened, so that each gets fresh views.
    generation: u32,
    load: Option<Load>,
    loads: u32,
    /// Started ahead, so that the first load need not wait for it.
    spare: Option<Rc<Worker>>,
    served: Rc<Vec<server::Entry>>,
    last_recovery: f64,
    is_dragging: bool,
    error: Option<String>,
    toast: Option<(String, Timeout)>,
    _listeners: Vec<EventListener>,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        let (link, report) = (context.link(), site::report());
        let fragment = report.as_ref().map(|(_, state)| state.clone()).filter(|_| Address::fragment().is_empty());
        let (state, error) = State::from_fragment(&fragment.unwrap_or_else(Address::fragment));
        let urls = search_values("url");
        if let Some((files, _)) = report {
            let chosen =
                |file: web_sys::File| Chosen { name: file.name(), is_in_folder: file.name().contains('/'), file };
            link.send_message(Message::Load(Origin::Files(files.into_iter().map(chosen).collect()), Purpose::Profile));
        } else if !urls.is_empty() {
            link.send_message(Message::Load(Origin::Urls(urls), Purpose::Profile));
        } else {
            let events = link.callback(Message::Worker);
            link.send_future(async { Worker::start(events).await.map_or_else(Message::Fail, Message::Spare) });
        }
        if server::token().is_some() {
            link.send_future(async { server::entries().await.map_or_else(Message::Fail, Message::Served) });
        }
        Self { state: Rc::new(state), error, _listeners: listen(link.callback(|message| message)), ..Self::default() }
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Change(change) => {
                let mut state = (*self.state).clone();
                change(&mut state);
                if state == *self.state {
                    return false;
                }
                self.address.record(&self.state, &state);
                self.set_state(state);
            }
            Message::Navigated => {
                self.address.navigated();
                let (state, problem) = State::from_fragment(&Address::fragment());
                self.error = problem.or(self.error.take());
                self.set_state(State { run: self.state.run.clone(), ..state });
            }
            Message::Load(origin, purpose) => self.start(context, origin, purpose),
            Message::Gathered(number, files, worker) if number == self.loads => self.read(context, files, worker),
            Message::Loaded(number, outcome) if number == self.loads => self.finish(outcome),
            Message::Gathered(..) | Message::Loaded(..) => return false,
            Message::Cancel => self.cancel(),
            Message::Worker(WorkerEvent::Progress { bytes_read }) => {
                let Some(load) = &mut self.load else { return false };
                load.shown.bytes_read = bytes_read as f64;
            }
            Message::Worker(WorkerEvent::Died(worker, cause)) => self.recover(context, worker.as_ptr(), cause),
            Message::Spare(worker) if self.loads == 0 => self.spare.insert(worker).rehearse(),
            Message::Spare(_) => return false,
            Message::Served(entries) => {
                if let ([only], 0) = (&entries[..], self.loads) {
                    self.start(context, Origin::Served(only.clone()), Purpose::Profile);
                }
                self.served = Rc::new(entries);
            }
            Message::Dragging(is_dragging) => {
                return std::mem::replace(&mut self.is_dragging, is_dragging) != is_dragging;
            }
            Message::Fail(message) => self.error = Some(message),
            Message::Dismiss => self.error = None,
            Message::Say(text) => {
                let link = context.link().clone();
                let clear = move || link.send_message(Message::Say(String::new()));
                self.toast = (!text.is_empty()).then(|| (text, Timeout::new(TOAST_MILLIS, clear)));
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let app = context.link().callback(|message| message);
        let desk = self.open.clone().map(|open| Desk { open, state: self.state.clone(), app: app.clone() });
        let toast = self.toast.as_ref().map(|(text, _)| text.as_str());
        html! {
            <div class={classes!("app", self.is_dragging.then_some("dragging"))}>
                <shell::TopBar app={app.clone()} desk={desk.clone()} served={self.served.clone()} />
                { shell::messages(&app, self.error.as_deref(), self.load.as_ref().map(|load| &load.shown), toast) }
                if let Some(desk) = desk {
                    { for [html! { <shell::Workspace key={self.generation} {desk} /> }] }
                } else {
                    { shell::welcome(&app, &self.served) }
                }
            </div>
        }
    }
}

impl App {
    fn set_state(&mut self, state: State) {
        if state.query.options != self.state.query.options {
            marks::filter_changed();
        }
        self.state = Rc::new(state);
    }
}
