//! The root: it owns the state and the open profile, and carries out loads.

use crate::desk::{Desk, Open};
use crate::link::files::{Chosen, Origin};
use crate::link::{Worker, WorkerEvent, server, site};
use crate::shell::{self, Loading};
use crate::state::{Address, State, Tab, search_values};
use crate::{browser, marks};
use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use opscope_session::protocol::About;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::AbortController;
use yew::prelude::*;

const TOAST_MILLIS: u32 = 2000;
/// A worker that dies again this soon would only go on dying.
const MILLIS_BETWEEN_RECOVERIES: f64 = 30_000.0;

#[derive(Clone, PartialEq)]
pub enum Purpose {
    Profile,
    Baseline,
    /// Another run of the same folder.
    Run(String),
    /// The same files again, after their worker died.
    Recovery,
}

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

struct Load {
    purpose: Purpose,
    urls: Vec<String>,
    download: AbortController,
    reading: Option<(Vec<Chosen>, Rc<Worker>)>,
    shown: Loading,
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

    fn start(&mut self, context: &Context<Self>, origin: Origin, purpose: Purpose) {
        self.cancel();
        self.error.take_if(|_| purpose != Purpose::Recovery && self.loads > 1);
        let (number, download) = (self.loads, AbortController::new().unwrap_throw());
        let urls = match (&origin, &purpose) {
            (Origin::Urls(urls), _) => urls.clone(),
            (_, Purpose::Run(_) | Purpose::Recovery) => search_values("url"),
            _ => Vec::new(),
        };
        let shared = self.open.as_ref().filter(|_| purpose == Purpose::Baseline).map(|open| open.worker.clone());
        let (worker, events, signal) =
            (shared.or_else(|| self.spare.take()), context.link().callback(Message::Worker), download.signal());
        self.load = Some(Load {
            purpose,
            shown: Loading { name: urls.join(", "), ..Loading::default() },
            urls,
            download,
            reading: None,
        });
        context.link().send_future(async move {
            let worker = async { if let Some(worker) = worker { Ok(worker) } else { Worker::start(events).await } };
            match futures::future::try_join(origin.gather(&signal), worker).await {
                Ok((files, worker)) => Message::Gathered(number, files, worker),
                Err(message) => Message::Loaded(number, Err(message)),
            }
        });
    }

    fn read(&mut self, context: &Context<Self>, files: Vec<Chosen>, worker: Rc<Worker>) {
        let Some(load) = &mut self.load else { return };
        load.shown = Loading::of(&files);
        load.reading = Some((files.clone(), worker.clone()));
        let run = match &load.purpose {
            Purpose::Run(run) => Some(run.clone()),
            // A link names the run of the first profile that is opened with it.
            Purpose::Profile
                if self.open.is_none()
                    && files.iter().any(|chosen| chosen.is_in_folder || chosen.name.ends_with(".zip")) =>
            {
                self.state.run.clone()
            }
            Purpose::Recovery => self.state.run.clone(),
            _ => None,
        };
        let (number, is_baseline) = (self.loads, load.purpose == Purpose::Baseline);
        context.link().send_future(async move { Message::Loaded(number, worker.open(&files, run, is_baseline).await) });
    }

    fn finish(&mut self, outcome: Result<About, String>) {
        let Some(load) = self.load.take() else { return };
        let (about, (files, worker)) = match (outcome, load.reading) {
            (Ok(about), Some(reading)) => (Rc::new(about), reading),
            (outcome, _) => return self.error = outcome.err(),
        };
        marks::loaded();
        if let Some(open) = self.open.as_deref().filter(|_| load.purpose == Purpose::Baseline) {
            return self.open = Some(Rc::new(Open { baseline: Some(about), ..open.clone() }));
        }
        let mut state = (*self.state).clone();
        if let Some(replaced) = self.open.take().filter(|_| load.purpose != Purpose::Recovery) {
            replaced.worker.stop();
            state.leave_profile();
        }
        state.run = about.run.clone().filter(|_| !about.runs.is_empty());
        if about.sources.is_empty() && about.processes.is_empty() {
            state.tab =
                if about.has_reports { Tab::Analysis(opscope_engine::analysis::Analysis::Reports) } else { Tab::Tree };
        }
        worker.prepare(state.query.clone());
        Address::name_profile(&load.urls, &state);
        document().set_title(&format!("{} · opscope", load.shown.name));
        (self.state, self.generation) = (Rc::new(state), self.generation + 1);
        self.open = Some(Rc::new(Open { worker, about, files, baseline: None }));
    }

    fn cancel(&mut self) {
        self.loads += 1;
        let Some(load) = self.load.take() else { return };
        load.download.abort();
        match load.reading {
            Some((_, worker)) if load.purpose == Purpose::Baseline => worker.cancel(),
            Some((_, worker)) => worker.stop(),
            None => {}
        }
    }

    fn recover(&mut self, context: &Context<Self>, dead: *const Worker, cause: String) {
        self.spare.take_if(|spare| Rc::as_ptr(spare) == dead);
        if let Some(load) =
            self.load.take_if(|load| load.reading.as_ref().is_some_and(|(_, worker)| Rc::as_ptr(worker) == dead))
        {
            self.error =
                Some(format!("{} could not be opened. {cause} Try opscope on the command line.", load.shown.name));
        }
        let Some(open) = self.open.clone().filter(|open| Rc::as_ptr(&open.worker) == dead) else { return };
        let now = js_sys::Date::now();
        if now - std::mem::replace(&mut self.last_recovery, now) > MILLIS_BETWEEN_RECOVERIES {
            self.error = Some(format!("{cause} The profile was opened again."));
            self.start(context, Origin::Files(open.files.clone()), Purpose::Recovery);
        } else {
            self.error = Some(format!("{cause} That was the second time, so the profile was closed."));
            self.open = None;
            self.set_state(State::default());
        }
    }
}

fn listen(app: Callback<Message>) -> Vec<EventListener> {
    let on = |name: &'static str, handle: fn(&DragEvent) -> Option<Message>| {
        let app = app.clone();
        EventListener::new_with_options(&window(), name, EventListenerOptions::enable_prevent_default(), move |event| {
            handle(event.unchecked_ref()).into_iter().for_each(|message| app.emit(message));
        })
    };
    fn has_files(event: &DragEvent) -> bool {
        let has_files = event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0));
        // Otherwise the browser would leave the page for the file.
        has_files.then(|| event.prevent_default()).is_some()
    }
    vec![
        on("popstate", |_| Some(Message::Navigated)),
        on("dragover", |event| Some(Message::Dragging(has_files(event)))),
        on("dragleave", |event| {
            browser::property(event, "relatedTarget").is_null().then_some(Message::Dragging(false))
        }),
        on("drop", |_| Some(Message::Dragging(false))),
        on("drop", |event| {
            Some(Message::Load(
                Origin::dropped(&event.data_transfer().filter(|_| has_files(event))?)?,
                Purpose::Profile,
            ))
        }),
    ]
}
