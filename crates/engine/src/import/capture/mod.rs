//! What the timeline importers fill, in file order, and how that becomes a `Timeline`.

mod assemble;
mod backlog;
mod clock;
mod command_buffers;
mod correlations;
mod detect;
mod graphs;
mod landmarks;
mod lanes;
mod launches;
mod listed_args;
mod merged;
mod nest;
mod order;
mod pairs;
mod shift;
mod spare;
mod steps;
mod tables;

pub use assemble::assemble;
pub use clock::{Clock, Stamp};
pub use listed_args::{ArgList, ListedArgs};
pub use pairs::{Group, Half, Pairs};
pub use shift::align_by_collectives;
pub use spare::Spare;
pub use tables::Tables;

use crate::HashMap;
use crate::profile::flight::RankLog;
use crate::profile::{Format, Snapshot, define_id};
use crate::timeline::{Arg, ArgsId, Host, LabelId, Program};
use crate::units::Picos;
use std::hash::{BuildHasher, Hash};

/// Slices grow in chunks: doubling one vector would leave holes as large as itself in WebAssembly's heap.
const CHUNK_SLICES: usize = 4096;

define_id!(
    /// An entry of [`Capture::tracks`].
    TrackIndex
);

/// The timeline of one file, or of one part of a response.
#[derive(Default)]
pub struct Capture {
    pub file: String,
    pub format: Option<Format>,
    pub host: Host,
    pub clock: Clock,
    /// The Unix time in picoseconds from which the file counts, if it says.
    pub base: i128,
    pub processes: Vec<RawProcess>,
    pub tracks: Vec<RawTrack>,
    pub flows: Vec<RawFlow>,
    pub programs: Vec<Program>,
    pub snapshot: Option<Snapshot>,
    pub rank_log: Option<RankLog>,
    counters: Vec<RawCounter>,
    counter_places: HashMap<(usize, String), usize>,
}

#[derive(Default)]
pub struct RawProcess {
    pub name: String,
    pub labels: String,
    /// In a file that holds several programs: the one that it belongs to.
    pub owner: Option<String>,
    pub id: Option<i64>,
    pub sort_index: Option<i64>,
    pub facts: Vec<Arg>,
}

#[derive(Default)]
pub struct RawTrack {
    pub process: usize,
    pub name: String,
    pub id: Option<i64>,
    pub sort_index: Option<i64>,
    pub is_async: bool,
    chunks: Vec<Vec<RawSlice>>,
}

#[derive(Clone, Copy)]
pub struct RawSlice {
    pub start: Stamp,
    pub duration: Picos,
    pub label: LabelId,
    pub args: Option<ArgsId>,
    pub spare: Spare,
}

pub struct RawFlow {
    pub id: u64,
    pub track: TrackIndex,
    pub time: Stamp,
    pub is_start: bool,
    pub binds_to_next: bool,
}

pub struct RawCounter {
    process: usize,
    name: String,
    /// Set if its values are this allocator's bytes in use.
    pub allocator: Option<String>,
    samples: Vec<(Stamp, f64)>,
}

/// An id of several parts, as one number.
pub fn digest(parts: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(parts)
}

impl RawTrack {
    pub fn chunks_mut(&mut self) -> &mut [Vec<RawSlice>] {
        &mut self.chunks
    }

    fn slices(&self) -> impl Iterator<Item = &RawSlice> {
        self.chunks.iter().flatten()
    }

    #[inline(always)]
    fn slice(&self, index: u32) -> &RawSlice {
        &self.chunks[index as usize / CHUNK_SLICES][index as usize % CHUNK_SLICES]
    }

    #[inline(always)]
    fn slice_mut(&mut self, index: u32) -> &mut RawSlice {
        &mut self.chunks[index as usize / CHUNK_SLICES][index as usize % CHUNK_SLICES]
    }

    fn len(&self) -> usize {
        self.chunks.iter().map(Vec::len).sum()
    }
}

impl Capture {
    pub fn add_process(&mut self, name: String, id: Option<i64>) -> usize {
        self.processes.push(RawProcess { name, id, ..RawProcess::default() });
        self.processes.len() - 1
    }

    pub fn add_track(&mut self, process: usize, name: String, id: Option<i64>) -> TrackIndex {
        self.tracks.push(RawTrack { process, name, id, ..RawTrack::default() });
        TrackIndex::new(self.tracks.len() - 1)
    }

    #[inline(always)]
    pub fn push(&mut self, track: TrackIndex, slice: RawSlice) {
        let chunks = &mut self.tracks[track.index()].chunks;
        match chunks.last_mut() {
            Some(chunk) if chunk.len() < CHUNK_SLICES => chunk.push(slice),
            last => {
                let mut chunk = Vec::with_capacity(if last.is_some() { CHUNK_SLICES } else { 4 });
                chunk.push(slice);
                chunks.push(chunk);
            }
        }
    }

    pub fn sample(&mut self, process: usize, counter: &str, time: i128, value: f64) -> &mut RawCounter {
        let place = *self.counter_places.entry((process, counter.to_owned())).or_insert_with(|| {
            self.counters.push(RawCounter { process, name: counter.to_owned(), allocator: None, samples: Vec::new() });
            self.counters.len() - 1
        });
        self.counters[place].samples.push((self.clock.stamp(time), value));
        &mut self.counters[place]
    }

    pub fn slice_count(&self) -> u64 {
        self.tracks.iter().map(|track| track.len() as u64).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.slice_count() == 0 && self.counters.is_empty()
    }
}
