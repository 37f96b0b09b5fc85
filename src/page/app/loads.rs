//! A load, from the choice of files to an open profile or an error.

use super::{App, Message};
use crate::desk::Open;
use crate::link::Worker;
use crate::link::files::{Chosen, Origin};
use crate::marks;
use crate::shell::Loading;
use crate::state::{Address, State, Tab, search_values};
use gloo::utils::document;
use opscope_engine::analysis::Analysis;
use opscope_session::protocol::About;
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use web_sys::AbortController;
use yew::prelude::*;

/// A larger view gains nothing from a head start, and would take the processor from the page.
const QUICK_VIEW_CALLS: u32 = 100_000;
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

pub struct Load {
    purpose: Purpose,
    urls: Vec<String>,
    download: AbortController,
    reading: Option<(Vec<Chosen>, Rc<Worker>)>,
    pub shown: Loading,
}

impl App {
    pub(super) fn start(&mut self, context: &Context<Self>, origin: Origin, purpose: Purpose) {
        self.cancel();
        self.error.take_if(|_| purpose != Purpose::Recovery && self.loads > 1);
        let (number, download) = (self.loads, AbortController::new().unwrap_throw());
        let urls = match (&origin, &purpose) {
            (Origin::Urls(urls), _) => urls.clone(),
            (_, Purpose::Run(_) | Purpose::Recovery) => search_values("url"),
            _ => Vec::new(),
        };
        let shared = self.open.as_ref().filter(|_| purpose == Purpose::Baseline).map(|open| open.worker.clone());
        // A new worker starts sooner than a rehearsal ends.
        let (worker, events, signal) = (
            shared.or_else(|| self.spare.take().filter(|spare| spare.is_idle())),
            context.link().callback(Message::Worker),
            download.signal(),
        );
        self.load = Some(Load {
            purpose,
            shown: Loading { name: urls.join(", "), ..Loading::default() },
            urls,
            download,
            reading: None,
        });
        // The worker then starts before the page has drawn anything.
        if let (Origin::Files(files), Some(worker)) = (&origin, &worker) {
            return self.read(context, files.clone(), worker.clone());
        }
        context.link().send_future(async move {
            let worker = async { if let Some(worker) = worker { Ok(worker) } else { Worker::start(events).await } };
            match futures::future::try_join(origin.gather(&signal), worker).await {
                Ok((files, worker)) => Message::Gathered(number, files, worker),
                Err(message) => Message::Loaded(number, Err(message)),
            }
        });
    }

    pub(super) fn read(&mut self, context: &Context<Self>, files: Vec<Chosen>, worker: Rc<Worker>) {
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
        let opened = worker.open(&files, run, is_baseline);
        context.link().send_future(async move { Message::Loaded(number, opened.await) });
    }

    pub(super) fn finish(&mut self, outcome: Result<About, String>) {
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
            state.tab = if about.has_reports { Tab::Analysis(Analysis::Reports) } else { Tab::Tree };
        }
        if about.call_count <= QUICK_VIEW_CALLS {
            worker.prepare(state.query.clone());
        }
        Address::name_profile(&load.urls, &state);
        document().set_title(&format!("{} · opscope", load.shown.name));
        (self.state, self.generation) = (Rc::new(state), self.generation + 1);
        self.open = Some(Rc::new(Open { worker, about, files, baseline: None }));
    }

    pub(super) fn cancel(&mut self) {
        self.loads += 1;
        let Some(load) = self.load.take() else { return };
        load.download.abort();
        match load.reading {
            Some((_, worker)) if load.purpose == Purpose::Baseline => worker.cancel(),
            Some((_, worker)) => worker.stop(),
            None => {}
        }
    }

    pub(super) fn recover(&mut self, context: &Context<Self>, dead: *const Worker, cause: String) {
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
