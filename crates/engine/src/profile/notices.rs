use crate::{HashMap, units};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A kind of thing that an import skipped, repaired or guessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    #[error("The file is cut off. What came before the cut was kept")]
    CutOff,
    #[error("The file is damaged. Only what came before the damage was kept")]
    Damaged,
    #[error("Skipped text that is no readable event")]
    UnreadableEvent,
    #[error("Read an unescaped quote as part of its string")]
    BareQuote,
    #[error("Read a bare word, such as N/A or NaN, as text")]
    BareWord,
    #[error("Kept a raw control character in a name")]
    ControlByte,
    #[error("Replaced bytes that are not UTF-8 in a name")]
    NotUtf8,
    #[error("Skipped an event that has no readable timestamp")]
    NoTimestamp,
    #[error("Took a missing, negative or impossible duration as 0")]
    BadDuration,
    #[error("Skipped an end that has no begin")]
    StrayEnd,
    #[error("A begin has no end. It is drawn to the end of the capture, and not counted")]
    UnclosedBegin,
    #[error("Skipped events of a phase that is no slice, counter or flow")]
    UndrawnPhase,
    #[error("Skipped a total that has no place in time")]
    UntimedTotal,
    #[error("Moved an event that lies days from the rest to the start of the timeline")]
    FarTimestamp,
    #[error("Its clock is far from that of the other files, so it is aligned by its start")]
    UnrelatedClock,
    #[error(
        "It has about a million events, where TensorFlow and JAX cap their JSON export, so events may be \
         missing. Open the .xplane.pb instead"
    )]
    LooksCapped,
    #[error(
        "The profiler recorded nothing. Capture while the job is running steps (not starting or compiling), \
         capture for longer, and check that the host and device tracer levels are above 0"
    )]
    EmptyTrace,
    #[error("The profiler reported a problem")]
    FromProducer,
    #[error("Skipped")]
    Skipped,
    #[error("The files hold several runs")]
    OtherRuns,
    #[error(
        "A launch has no kernel: the profiler lost it, or stopped before it ran. Its time counts as unrecorded, not as idle"
    )]
    MissingKernels,
    #[error("The device was busy with work that the file does not show. That time counts as unrecorded, not as idle")]
    UnrecordedWork,
    #[error("It records the capture of graphs, and is read only to give their replayed kernels their ops")]
    GraphCapture,
    #[error("Its clock disagrees with the first rank's, so it is aligned by the ends of their collectives")]
    ShiftedClock,
    #[error("Some of the job's ranks are missing, so the one that the others wait for may be among them")]
    MissingRanks,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub file: String,
    pub kind: Trouble,
    pub detail: String,
    pub count: u64,
    /// Where it first happened, in bytes of the unpacked content.
    pub offset: Option<u64>,
}

impl fmt::Display for Notice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}", self.file, self.kind)?;
        if !self.detail.is_empty() {
            write!(out, ": {}", self.detail.trim_end_matches('.'))?;
        }
        let times = units::count(self.count as i64);
        match (self.count, self.offset.map(|offset| units::count(offset as i64))) {
            (1, None) => write!(out, "."),
            (1, Some(offset)) => write!(out, " (at byte {offset})."),
            (_, None) => write!(out, " ({times} times)."),
            (_, Some(offset)) => write!(out, " ({times} times, first at byte {offset})."),
        }
    }
}

/// Counts trouble by file and kind.
#[derive(Default)]
pub(crate) struct Notices {
    /// The file being read.
    pub file: String,
    pub list: Vec<Notice>,
    places: HashMap<(String, Trouble, String), usize>,
    total: u64,
}

impl Notices {
    /// How often trouble has been added.
    pub fn total(&self) -> u64 {
        self.total
    }

    pub fn add(&mut self, kind: Trouble, offset: Option<u64>) {
        self.add_detailed(kind, "", offset);
    }

    pub fn add_detailed(&mut self, kind: Trouble, detail: &str, offset: Option<u64>) {
        let Self { file, list, places, total } = self;
        *total += 1;
        // The same trouble often comes by the thousand.
        if let Some(last) =
            list.last_mut().filter(|last| (last.kind, &*last.detail, &last.file) == (kind, detail, file))
        {
            last.count += 1;
            return;
        }
        let place = *places.entry((file.clone(), kind, detail.to_owned())).or_insert_with(|| {
            list.push(Notice { file: file.clone(), kind, detail: detail.to_owned(), count: 0, offset });
            list.len() - 1
        });
        list[place].count += 1;
    }
}
