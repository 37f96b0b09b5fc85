//! The history across profiles. Each entry knows its visit, so Back brings back the profile that its address names.

use super::{App, Purpose};
use crate::link::Origin;
use crate::state::{Address, State};
use crate::viewer::Open;
use gloo::utils::document;
use std::rc::Rc;
use yew::prelude::*;

impl App {
    /// Puts a profile on screen, or the first screen, and makes the address say so.
    pub(super) fn arrive(&mut self, open: Option<Open>, state: State, is_new_step: bool) {
        let origin = open.as_ref().map(|open| open.origin.clone());
        let visit =
            self.address.arrive(&origin.as_ref().map(Origin::to_address).unwrap_or_default(), &state, is_new_step);
        self.visits.extend(origin.map(|origin| (visit, origin)));
        self.show(open, state);
    }

    fn show(&mut self, open: Option<Open>, state: State) {
        document().set_title(&open.as_ref().map_or("opscope".into(), |open| format!("{} · opscope", open.title())));
        if let Some(closed) = std::mem::replace(&mut self.open, open.map(Rc::new)) {
            closed.worker.stop();
        }
        (self.state, self.generation, self.is_banner_dismissed) = (Rc::new(state), self.generation + 1, false);
    }

    /// Back, Forward or the user has changed the address.
    pub(super) fn navigated(&mut self, context: &Context<Self>) {
        let (left, visit) = (self.address.visit(), self.address.navigated());
        let (state, problem) = State::from_fragment(&Address::fragment());
        self.is_return = true;
        let is_same_run = state.run.is_none() || state.run == self.state.run || self.open.is_none();
        if visit == left && is_same_run {
            self.error = problem.or(self.error.take());
            return self.amend(state);
        }
        self.cancel();
        (self.error, self.previous) = (problem, None);
        self.show(None, state);
        let known = self.visits.iter().rfind(|(known, _)| *known == visit).map(|(_, origin)| origin.clone());
        if let Some(origin) = known.or_else(Origin::from_address) {
            self.start(context, origin, Purpose::Addressed);
        }
    }

    /// Changes the state without a step for Back. What it says of the open files is made true.
    pub(super) fn amend(&mut self, mut state: State) {
        if let Some(open) = &self.open {
            (state.files, state.run) = (self.state.files.clone(), self.state.run.clone());
            (state.is_digested, state.rank) = (self.state.is_digested, state.rank.filter(|_| self.state.is_digested));
            state.baseline = open.baseline.as_ref().map(|(name, _)| name.clone()).or(state.baseline);
        }
        self.address.amend(&state);
        self.set_state(state);
    }
}
