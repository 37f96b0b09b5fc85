//! Opens files. Those of a large job are digested by several workers, side by side.

use super::Worker;
use super::files::Chosen;
use futures::future::{join, join_all};
use gloo::utils::window;
use opscope_session::protocol::{About, ByteBuf, Opened, Order, decode};
use std::cell::{Cell, RefCell};
use std::collections::{HashSet, VecDeque};
use std::rc::Rc;
use yew::Callback;

/// Fewer are read whole.
const MANY_RANKS: usize = 64;
/// Each holds a whole rank for a moment.
const MAX_HELPERS: usize = 5;

pub struct Progress {
    pub done: usize,
    pub all: usize,
    /// Of the first rank that was read.
    pub gist: String,
}

struct Pool {
    main: Rc<Worker>,
    waiting: RefCell<VecDeque<Chosen>>,
    all: Cell<usize>,
    done: Cell<usize>,
    gist: RefCell<Option<String>>,
    progress: Callback<Progress>,
}

impl Pool {
    /// A file whose worker dies is left for the main one.
    async fn work(&self, worker: &Worker) -> Result<(), String> {
        while let Some(file) = { self.waiting.borrow_mut().pop_front() }.filter(|_| !self.main.is_stopped()) {
            let (gist, digest): (Option<String>, ByteBuf) =
                decode(&worker.order(Order::Digest(file.name.clone()), &[file]).await?)?;
            drop(self.main.order(Order::AddDigest(digest), &[]));
            self.done.set(self.done.get() + 1);
            self.gist.replace(self.gist.take().or(gist));
            // Drawing takes time from the workers.
            if self.done.get() % 16 == 1 {
                self.progress.emit(Progress {
                    done: self.done.get(),
                    all: self.all.get(),
                    gist: self.gist.borrow().clone().unwrap_or_default(),
                });
            }
        }
        Ok(())
    }
}

/// The first order is posted at once. `progress` is `None` where no digests are wanted.
pub fn open(
    main: Rc<Worker>,
    files: &[Chosen],
    run: Option<String>,
    is_baseline: bool,
    progress: Option<Callback<Progress>>,
) -> impl Future<Output = Result<About, String>> + use<> {
    let (names, many_ranks) = (
        files.iter().map(|chosen| (chosen.name.clone(), chosen.is_in_folder)).collect(),
        progress.as_ref().map(|_| MANY_RANKS as u32),
    );
    let opened = main.order(Order::Open { files: names, run, is_baseline, many_ranks }, files);
    let files = if progress.is_some() && files.len() >= MANY_RANKS { files } else { &[] };
    let helpers =
        (window().navigator().hardware_concurrency() as usize).saturating_sub(1).clamp(1, MAX_HELPERS).min(files.len());
    let (waiting, all, (done, gist)) =
        (RefCell::new(files.iter().cloned().collect()), Cell::new(files.len()), Default::default());
    let pool = Pool { main, waiting, all, done, gist, progress: progress.unwrap_or_default() };
    async move {
        // They begin while the main worker is still sorting the files into runs.
        let helping =
            join_all((0..helpers).map(|_| async { pool.work(&*Worker::start(Callback::noop()).await?).await }));
        let leading = async {
            let opened = opened.await.and_then(|bytes| decode(&bytes));
            let wanted: HashSet<_> =
                if let Ok(Opened::Job(names)) = &opened { names.iter().collect() } else { HashSet::new() };
            pool.waiting.borrow_mut().retain(|file: &Chosen| wanted.contains(&file.name));
            pool.all.set(wanted.len());
            pool.work(&pool.main).await.and(opened)
        };
        match join(leading, helping).await.0? {
            Opened::Profile(about) => Ok(*about),
            Opened::Job(_) => decode(&pool.main.order(Order::FinishJob, &[]).await?),
        }
    }
}
