//! Keeps up with the files of `opscope view`, to which a running job adds.

use super::{App, Message, Purpose};
use crate::link::Origin;
use crate::link::server::{self, Entry};
use crate::viewer::Open;
use gloo::timers::callback::Interval;
use opscope_session::protocol::About;
use std::rc::Rc;
use web_sys::RequestInit;
use yew::prelude::*;

const MILLIS_BETWEEN_LISTINGS: u32 = 3000;

/// Lists them now, and again for as long as the result is kept.
pub fn watch(context: &Context<App>) -> Option<Interval> {
    server::token()?;
    let link = context.link().clone();
    link.send_future(async { server::entries().await.map_or_else(Message::Fail, Message::Served) });
    Some(Interval::new(MILLIS_BETWEEN_LISTINGS, move || {
        if !gloo::utils::document().hidden() {
            // A server that has been stopped takes nothing from the profile that is open.
            link.send_future_batch(async { server::entries().await.ok().map(Message::Served) });
        }
    }))
}

impl App {
    /// Returns whether anything has changed.
    pub(super) fn list(&mut self, context: &Context<Self>, entries: Vec<Entry>) -> bool {
        if entries == *self.served {
            return false;
        }
        if entries.len() == 1 && self.loads == 0 {
            self.start(context, Origin::Served(0), Purpose::Addressed);
        } else if let Some(&Origin::Served(index)) = self.open.as_ref().map(|open| &open.origin) {
            let generation = self.generation;
            context.link().send_future_batch(async move {
                let runs = Entry::gather(index, None, &RequestInit::new()).await.ok()?.runs?;
                Some(Message::Runs(
                    generation,
                    if runs.all.is_empty() { Vec::from_iter(runs.chosen) } else { runs.all },
                ))
            });
        }
        self.served = Rc::new(entries);
        true
    }

    pub(super) fn offer_runs(&mut self, mut runs: Vec<String>) {
        let Some(open) = self.open.as_deref() else { return };
        if runs.iter().eq(&open.about.run) {
            runs.clear();
        }
        let run = open.about.run.clone().filter(|_| !runs.is_empty());
        self.open = Some(Rc::new(Open { about: Rc::new(About { runs, ..(*open.about).clone() }), ..open.clone() }));
        // Or a reload would open the newest run in its place.
        self.state = Rc::new(crate::state::State { run, ..(*self.state).clone() });
        self.address.amend(&self.state);
    }
}
