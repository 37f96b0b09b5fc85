//! What each phase of a trace event adds to a capture.

use super::decimal::picoseconds;
use super::event::{Event, members};
use super::json::Token;
use super::pairs::{Group, Half, Pairs};
use crate::HashMap;
use crate::import::Fault;
use crate::import::capture::{Capture, Described, Hint, RawFlow, RawSlice, Tables, TrackIndex, digest};
use crate::profile::{StrId, Trouble};
use crate::timeline::{ArgsId, Label, LabelId};

pub struct Phases<'a> {
    pub tables: &'a mut Tables,
    pub capture: &'a mut Capture,
    pub has_seen_a_phase: bool,
    pairs: Pairs,
    latest: i128,
    processes: HashMap<StrId, usize>,
    /// By process, thread or name, and whether it is an async track.
    tracks: HashMap<(usize, StrId, bool), TrackIndex>,
    /// Runs of events share a thread, so this spares most of them three look-ups.
    last_thread: Option<(Vec<u8>, Vec<u8>, TrackIndex)>,
}

impl<'a> Phases<'a> {
    pub fn new(tables: &'a mut Tables, capture: &'a mut Capture) -> Self {
        let (pairs, processes, tracks) = Default::default();
        Self {
            tables,
            capture,
            has_seen_a_phase: false,
            pairs,
            latest: i128::MIN,
            processes,
            tracks,
            last_thread: None,
        }
    }

    #[inline]
    pub fn add(&mut self, event: &Event, hints: &[(Hint, Token)], offset: u64) -> Result<(), Fault> {
        let &[phase] = event.phase.raw else {
            if event.has_keys {
                self.tables.notices.add(Trouble::UnreadableEvent, Some(offset));
            }
            return Ok(());
        };
        self.has_seen_a_phase = true;
        if phase == b'M' {
            self.metadata(event);
        } else if !b"XiIBEbeSFCstf".contains(&phase) {
            self.tables.notices.add_detailed(Trouble::UndrawnPhase, &phase.escape_ascii().to_string(), Some(offset));
        } else if let Some(time) = picoseconds(event.ts.raw) {
            self.latest = self.latest.max(time);
            match phase {
                b'X' => self.complete(event, hints, time, picoseconds(event.dur.raw), offset),
                b'i' | b'I' => self.complete(event, hints, time, Some(0), offset),
                b'C' => self.counter(event, time, offset),
                b's' | b't' | b'f' => self.flow(event, phase, time),
                _ => self.half(event, hints, phase, time, offset),
            }
        } else {
            self.tables.notices.add(Trouble::NoTimestamp, Some(offset));
        }
        self.tables.count_event(self.capture)
    }

    pub fn finish(self) -> Result<(), Fault> {
        self.pairs.finish(self.tables, self.capture, self.latest)
    }

    #[inline]
    fn complete(&mut self, event: &Event, hints: &[(Hint, Token)], time: i128, duration: Option<i128>, offset: u64) {
        let track = self.thread(event);
        let (label, correlation) = self.describe(event, hints, offset);
        let (start, duration) = (self.capture.clock.stamp(time), self.tables.duration(duration, Some(offset)));
        self.latest = self.latest.max(time + i128::from(duration));
        let args = self.store(event.args);
        self.capture.push(track, RawSlice { start, duration, label, args, correlation });
        if !event.bind_id.raw.is_empty() {
            let id = digest(event.bind_id.raw);
            self.capture.flows.push(RawFlow {
                id,
                track,
                time: start,
                is_start: event.flows_out,
                binds_to_next: false,
            });
        }
    }

    fn half(&mut self, event: &Event, hints: &[(Hint, Token)], phase: u8, time: i128, offset: u64) {
        let is_async = !matches!(phase, b'B' | b'E');
        let group = match is_async {
            true => Group::Async(digest([event.category.raw, event.scope.raw, event.id.raw, event.name.raw])),
            false => Group::Thread(self.thread(event)),
        };
        let mut half = Half { time, offset, args: self.store(event.args), begins: None, correlation: 0 };
        if matches!(phase, b'B' | b'b' | b'S') {
            let track = if let Group::Thread(track) = group { track } else { self.track(event.pid, event.name, true) };
            let (label, correlation) = self.describe(event, hints, offset);
            (half.begins, half.correlation) = (Some((track, label)), correlation);
        }
        self.pairs.add(group, half);
    }

    fn counter(&mut self, event: &Event, time: i128, offset: u64) {
        let process = self.process(event.pid);
        let name = [event.name.text(), event.id.text()].join(" ");
        for (series, value) in members(event.args) {
            let Some(value) = value.number::<f64>().filter(|value| value.is_finite()) else {
                self.tables.notices.add_detailed(Trouble::Skipped, "a counter's value that is no number", Some(offset));
                continue;
            };
            let series = Some(series.text()).filter(|series| series != name.trim_end() && series != "value");
            let name = format!("{} {}", name.trim_end(), series.unwrap_or_default());
            self.capture.sample(process, name.trim_end(), time, value);
        }
    }

    fn flow(&mut self, event: &Event, phase: u8, time: i128) {
        let flow = RawFlow {
            id: digest([event.category.raw, event.name.raw, event.id.raw]),
            track: self.thread(event),
            time: self.capture.clock.stamp(time),
            is_start: phase == b's',
            binds_to_next: phase == b'f' && event.binding_point.raw != b"e",
        };
        self.capture.flows.push(flow);
    }

    fn metadata(&mut self, event: &Event) {
        let argument = |name: &[u8]| members(event.args).find(|(key, _)| key.raw == name).map(|(_, value)| value);
        let sort_index = argument(b"sort_index").and_then(Token::number);
        let process = self.process(event.pid);
        match (event.name.raw, argument(b"name").or(argument(b"labels")).map(Token::text)) {
            (b"process_name", Some(name)) => self.capture.processes[process].name = name,
            (b"process_labels", Some(labels)) => self.capture.processes[process].labels = labels,
            (b"process_sort_index", _) => self.capture.processes[process].sort_index = sort_index,
            (b"thread_name", Some(name)) => {
                let track = self.thread(event);
                self.capture.tracks[track.index()].name = name;
            }
            (b"thread_sort_index", _) => {
                let track = self.thread(event);
                self.capture.tracks[track.index()].sort_index = sort_index;
            }
            _ => {}
        }
    }

    #[inline]
    fn describe(&mut self, event: &Event, hints: &[(Hint, Token)], offset: u64) -> (LabelId, u64) {
        let known_strings = self.tables.strings.len();
        let name = self.tables.intern(&event.name.unescaped(), Some(offset));
        if name.index() >= known_strings && event.name.raw.iter().any(|&byte| byte < b' ') {
            self.tables.notices.add(Trouble::ControlByte, Some(offset));
        }
        let category = self.tables.intern(&event.category.unescaped(), Some(offset));
        if hints.is_empty() {
            return (self.tables.plain_label(name, category), 0);
        }
        let mut described = Described::new(Label { name, title: name, category, ..Label::default() });
        for &(hint, value) in hints {
            described.take(self.tables, hint, &value.unescaped());
        }
        (self.tables.label(described.label), described.correlation)
    }

    #[inline(always)]
    fn store(&mut self, args: &[u8]) -> Option<ArgsId> {
        (args.len() > "{}".len()).then(|| self.tables.args.push(args))
    }

    fn process(&mut self, pid: Token) -> usize {
        let pid = without_zero_fraction(pid);
        let key = self.tables.intern(&pid.unescaped(), None);
        *self.processes.entry(key).or_insert_with(|| self.capture.add_process(id_title("Process", pid), pid.number()))
    }

    #[inline(always)]
    fn thread(&mut self, event: &Event) -> TrackIndex {
        match &self.last_thread {
            Some((pid, tid, track)) if pid == event.pid.raw && tid == event.tid.raw => *track,
            _ => {
                let track = self.track(event.pid, without_zero_fraction(event.tid), false);
                self.last_thread = Some((event.pid.raw.to_vec(), event.tid.raw.to_vec(), track));
                track
            }
        }
    }

    fn track(&mut self, pid: Token, id: Token, is_async: bool) -> TrackIndex {
        let process = self.process(pid);
        let key = (process, self.tables.intern(&id.unescaped(), None), is_async);
        *self.tracks.entry(key).or_insert_with(|| {
            let name = if is_async { format!("{} (async)", id.text()) } else { id_title("Thread", id) };
            let track = self.capture.add_track(process, name, id.number());
            self.capture.tracks[track.index()].is_async = is_async;
            track
        })
    }
}

/// A trace that went through a data frame has `5.0` on some events for the `5` on others.
fn without_zero_fraction(id: Token) -> Token {
    let whole = id.raw.strip_suffix(b".0").filter(|whole| whole.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-')));
    Token { raw: whole.unwrap_or(id.raw), ..id }
}

/// `Thread 7` for a number, and a word as it is.
fn id_title(noun: &str, id: Token) -> String {
    if id.raw.is_empty() || id.number::<f64>().is_some() {
        format!("{noun} {}", id.text()).trim_end().into()
    } else {
        id.text()
    }
}
