//! Reads a job's ranks side by side, on every core.

use crate::input::{self, Files};
use indicatif::ProgressBar;
use opscope_engine::import::{self, Input};
use opscope_engine::job::{Detail, Digest, Job};
use opscope_engine::profile::Profile;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Mutex, mpsc};
use std::thread;

/// Fewer are read whole.
const MANY_RANKS: usize = 16;
const STACK_BYTES: usize = 8 << 20;

pub fn load(files: &Files, detail: Detail) -> anyhow::Result<Profile> {
    let bar = input::progress_bar()?;
    let inputs = input::inputs(&files.paths, &bar)?;
    let names = inputs
        .iter()
        .map(|input| input.name.clone())
        .filter(|name| inputs.len() >= MANY_RANKS && PathBuf::from(name).is_file());
    let (queue, (sender, digests)) = (Mutex::new(VecDeque::from_iter(names)), mpsc::channel());
    let queue = || queue.lock().expect("nothing panics with it");
    let (queue, next) = (&queue, &|| queue().pop_front());
    let profile = thread::scope(|scope| -> anyhow::Result<Profile> {
        // They begin while the files are still being sorted into runs.
        for sender in vec![sender; thread::available_parallelism().map_or(1, usize::from)] {
            let bar = bar.clone();
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                std::iter::from_fn(next).for_each(|name| _ = sender.send(digest(name, &bar, detail)));
            })?;
        }
        let plan = pollster::block_on(import::plan(inputs, files.run.as_deref())).inspect_err(|_| queue().clear())?;
        if plan.ranks < MANY_RANKS {
            queue().clear();
            return Ok(pollster::block_on(import::open_planned(plan))?);
        }
        let mut job = Job::planned(plan, detail);
        queue().retain(|name| job.wants(name));
        digests.into_iter().for_each(|digest| job.add(digest));
        Ok(pollster::block_on(job.finish())?)
    });
    bar.finish_and_clear();
    profile.inspect(|profile| input::tell(profile, files.run.as_deref()))
}

fn digest(name: String, bar: &ProgressBar, detail: Detail) -> Digest {
    let bar = bar.clone();
    pollster::block_on(Digest::read(Input::from_path_through(name, move |file| bar.wrap_read(file)), detail))
}
