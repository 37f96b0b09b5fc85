//! Reads an event by comparing it with one that came before.
//!
//! A model runs the same ops in the same order, layer after layer and step after step. So a trace has about a thousand
//! patterns, and what followed the last two of them before mostly follows them again.

use super::event::Event;
use super::pattern::{Filling, Gap, Pattern, pieces};
use super::phases::{Known, Phases};
use super::record::{JsonArgs, Template};
use crate::HashMap;
use crate::import::Fault;
use foldhash::fast::FixedState;
use std::hash::{BuildHasher, Hasher};
use std::rc::Rc;

/// A file that needs more is scanned where it is new.
const MAX_PATTERN_BYTES: usize = 8_000_000;
/// How many events, pairs of them, and patterns that were seen only once, are remembered.
const MEMORY: usize = 1 << 15;
/// In the place of a pattern's number, for an event that has none.
const NONE: u16 = u16::MAX;

struct Learnt {
    pattern: Pattern,
    known: Known,
    /// Its arguments' template, if it has any.
    template: Option<Template>,
}

pub struct Repeats {
    learnt: Vec<Learnt>,
    by_hash: HashMap<u64, u16>,
    /// Most patterns that are seen once are never seen again.
    seen_once: Box<[u16]>,
    room: usize,
    args: Rc<JsonArgs>,
    history: History,
}

/// The patterns of the latest events, in a ring.
struct History {
    patterns: Box<[u16]>,
    next: usize,
    /// The place of the event that the next one is expected to be like.
    echo: usize,
    /// The last two patterns.
    pair: u32,
    /// By a hash of two patterns: the place of what last followed them.
    after_pair: Box<[u16]>,
}

impl History {
    #[inline(always)]
    fn pair_slot(&self) -> usize {
        (self.pair.wrapping_mul(0x9e37_79b9) >> 16) as usize % MEMORY
    }

    /// The places of the events that the next one may be like, the likelier first.
    #[inline(always)]
    fn guesses(&self) -> [usize; 2] {
        [self.echo, self.after_pair[self.pair_slot()].into()]
    }

    /// `like` is the place of an earlier event with the same pattern.
    #[inline(always)]
    fn add(&mut self, pattern: u16, like: usize) {
        self.patterns[self.next] = pattern;
        self.after_pair[self.pair_slot()] = self.next as u16;
        self.pair = self.pair << 16 | u32::from(pattern);
        (self.next, self.echo) = ((self.next + 1) % MEMORY, (like + 1) % MEMORY);
    }
}

impl Repeats {
    pub fn new(args: Rc<JsonArgs>) -> Self {
        let table = || vec![0; MEMORY].into_boxed_slice();
        let history = History { patterns: table(), next: 0, echo: 0, pair: 0, after_pair: table() };
        let (learnt, by_hash) = Default::default();
        Self { learnt, by_hash, seen_once: table(), room: MAX_PATTERN_BYTES, args, history }
    }

    /// Adds the events that `bytes` begins with, for as long as they can be guessed. Returns their length.
    #[inline(never)]
    pub fn add_guessed<'a>(
        &mut self,
        bytes: &'a [u8],
        offset: u64,
        filling: &mut Filling<'a>,
        phases: &mut Phases,
    ) -> Result<usize, Fault> {
        let mut rest = bytes;
        loop {
            while let [b',' | 0..=b' ', after @ ..] = rest {
                rest = after;
            }
            let taken = bytes.len() - rest.len();
            let [first, second] = self.history.guesses();
            let mut fit = |place: usize| {
                let number = self.history.patterns[place];
                let learnt = self.learnt.get(usize::from(number))?;
                Some((place, number, learnt, learnt.pattern.fit(rest, filling)?))
            };
            let Some((place, number, learnt, len)) = fit(first).or_else(|| fit(second)) else { return Ok(taken) };
            if !phases.add_again(learnt.known, learnt.template, filling, offset + taken as u64)? {
                return Ok(taken);
            }
            self.history.add(number, place);
            rest = &rest[len..];
        }
    }

    /// Adds an event that had to be scanned, and learns from it. `bytes` begins with it.
    #[inline(never)]
    pub fn add_scanned<'a>(
        &mut self,
        (event, bytes): (&Event, &'a [u8]),
        offset: u64,
        filling: &mut Filling<'a>,
        phases: &mut Phases,
    ) -> Result<(), Fault> {
        let hash = event.may_repeat().then(|| hash_of(event.text, &event.gaps));
        let mut number = hash.and_then(|hash| self.by_hash.get(&hash).copied()).unwrap_or(NONE);
        let is_added = match self.learnt.get(usize::from(number)) {
            Some(learnt) if learnt.pattern.fit(bytes, filling).is_some() => {
                phases.add_again(learnt.known, learnt.template, filling, offset)?
            }
            _ => false,
        };
        if !is_added
            && let Some(known) = phases.add(event, offset)?
            && let Some(hash) = hash.filter(|_| number == NONE)
        {
            number = self.learn(event, hash, known);
        }
        self.history.add(number, self.history.echo);
        Ok(())
    }

    fn learn(&mut self, event: &Event, hash: u64, known: Known) -> u16 {
        let seen = std::mem::replace(&mut self.seen_once[hash as usize % MEMORY], (hash >> 48) as u16);
        if seen != (hash >> 48) as u16 || self.room < event.text.len() || self.learnt.len() == usize::from(NONE) {
            return NONE;
        }
        self.room -= event.text.len();
        let number = self.learnt.len() as u16;
        let template = event.args().map(|args| self.args.add_template(args, &event.gaps));
        self.learnt.push(Learnt { pattern: Pattern::new(event.text, &event.gaps), known, template });
        self.by_hash.insert(hash, number);
        number
    }
}

fn hash_of(text: &[u8], gaps: &[Gap]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    for piece in pieces(text, gaps) {
        hasher.write(piece);
    }
    hasher.finish()
}
