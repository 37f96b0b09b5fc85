//! What each phase of a trace event adds to a capture.

use super::decimal::picoseconds;
use super::event::Field::*;
use super::event::{Event, members};
use super::json::Token;
use super::pattern::Filling;
use super::record::Template;
use crate::HashMap;
use crate::bytes::are_equal;
use crate::import::Fault;
use crate::import::capture::{
    Capture, Group, Half, Pairs, RawFlow, RawSlice, Spare, Stamp, Tables, TrackIndex, digest,
};
use crate::producers::hints::Described;
use crate::profile::{StrId, Trouble};
use crate::timeline::{ArgsId, Label, LabelId};
use crate::units::Picos;

/// What all events with one pattern share.
#[derive(Clone, Copy)]
pub enum Known {
    Slice { track: TrackIndex, label: LabelId, is_instant: bool },
    Flow(FlowKind),
}

#[derive(Clone, Copy)]
pub struct FlowKind {
    track: TrackIndex,
    /// A digest of what confines its id.
    scope: u64,
    is_start: bool,
    binds_to_next: bool,
}

pub struct Phases<'a> {
    pub tables: &'a mut Tables,
    pub capture: &'a mut Capture,
    pub has_seen_a_phase: bool,
    has_seen_a_control_byte: bool,
    pairs: Pairs,
    latest: i128,
    processes: HashMap<StrId, usize>,
    /// By process, thread or name, and whether it is an async track.
    tracks: HashMap<(usize, StrId, bool), TrackIndex>,
    /// Runs of events share a thread, so this spares most of them three look-ups.
    last_thread: Option<(Vec<u8>, Vec<u8>, TrackIndex)>,
    last_category: StrId,
}

impl<'a> Phases<'a> {
    pub fn new(tables: &'a mut Tables, capture: &'a mut Capture) -> Self {
        let (pairs, processes, tracks) = Default::default();
        Self {
            tables,
            capture,
            has_seen_a_phase: false,
            has_seen_a_control_byte: false,
            pairs,
            latest: i128::MIN,
            processes,
            tracks,
            last_thread: None,
            last_category: StrId::EMPTY,
        }
    }

    /// Returns what its repeats will share with it, unless it calls for a notice, which each of them must then get.
    #[inline]
    pub fn add(&mut self, event: &Event, offset: u64) -> Result<Option<Known>, Fault> {
        let &[phase] = event[Phase].raw else {
            if event.has_keys() {
                self.tables.notices.add(Trouble::UnreadableEvent, Some(offset));
            }
            return Ok(None);
        };
        self.has_seen_a_phase = true;
        let (mut known, notices) = (None, self.tables.notices.total());
        if phase == b'M' {
            self.metadata(event);
        } else if !matches!(
            phase,
            b'X' | b'i' | b'I' | b'B' | b'E' | b'b' | b'e' | b'S' | b'F' | b'C' | b's' | b't' | b'f'
        ) {
            self.tables.notices.add_detailed(Trouble::UndrawnPhase, &phase.escape_ascii().to_string(), Some(offset));
        } else if let Some(time) = picoseconds(event[Ts].raw) {
            self.latest = self.latest.max(time);
            match phase {
                b'X' | b'i' | b'I' => known = Some(self.complete(event, phase != b'X', time, offset)),
                b'C' => self.counter(event, time, offset),
                b's' | b't' | b'f' => known = Some(self.flow(event, phase, time)),
                _ => self.half(event, phase, time, offset),
            }
        } else {
            self.tables.notices.add(Trouble::NoTimestamp, Some(offset));
        }
        match phase {
            b'X' | b'i' | b'I' | b'B' | b'b' | b'S' => self.tables.count_event(self.capture)?,
            _ => self.tables.count_point(self.capture)?,
        }
        Ok(known.filter(|_| self.tables.notices.total() == notices))
    }

    /// Adds a repeat of an earlier event. False if its time is none.
    #[inline(always)]
    pub fn add_again(
        &mut self,
        known: Known,
        template: Option<Template>,
        filling: &mut Filling,
        offset: u64,
    ) -> Result<bool, Fault> {
        let Some(time) = picoseconds(filling.ts) else { return Ok(false) };
        match known {
            Known::Slice { track, label, is_instant } => {
                let (start, duration) = self.times(time, filling.dur, is_instant, offset);
                let mut args = None;
                if let Some(template) = template {
                    let (bytes, len) = filling.args.record(template);
                    args = Some(self.tables.args.push_start_of(bytes, len));
                }
                let spare = Spare::of_correlation(filling.correlation);
                self.capture.push(track, RawSlice { start, duration, label, args, spare });
                self.tables.count_event(self.capture)?;
            }
            Known::Flow(kind) => {
                self.latest = self.latest.max(time);
                self.push_flow(kind, filling.id, time);
                self.tables.count_point(self.capture)?;
            }
        }
        Ok(true)
    }

    pub fn finish(self) -> Result<(), Fault> {
        self.pairs.finish(self.tables, self.capture, self.latest)
    }

    #[inline(always)]
    fn times(&mut self, time: i128, dur: &[u8], is_instant: bool, offset: u64) -> (Stamp, Picos) {
        let duration = if is_instant { 0 } else { self.tables.duration(picoseconds(dur), Some(offset)) };
        self.latest = self.latest.max(time + i128::from(duration));
        (self.capture.clock.stamp(time), duration)
    }

    #[inline]
    fn complete(&mut self, event: &Event, is_instant: bool, time: i128, offset: u64) -> Known {
        let track = self.thread(event);
        let (label, correlation) = self.describe(event, offset);
        let (start, duration) = self.times(time, event[Dur].raw, is_instant, offset);
        let args = self.store(event);
        self.capture.push(track, RawSlice { start, duration, label, args, spare: Spare::of_correlation(correlation) });
        if !event[BindId].raw.is_empty() {
            let id = digest(event[BindId].raw);
            self.capture.flows.push(RawFlow {
                id,
                track,
                time: start,
                is_start: event[FlowOut].raw == b"true",
                binds_to_next: false,
            });
        }
        Known::Slice { track, label, is_instant }
    }

    fn half(&mut self, event: &Event, phase: u8, time: i128, offset: u64) {
        let is_async = !matches!(phase, b'B' | b'E');
        let group = match is_async {
            true => {
                let (id, process) = event.id();
                Group::Async(digest([event[Category].raw, event[Scope].raw, id.raw, process, event[Name].raw]))
            }
            false => Group::Thread(self.thread(event)),
        };
        let mut half = Half { time, offset, args: self.store(event), begins: None, correlation: 0 };
        if matches!(phase, b'B' | b'b' | b'S') {
            let track =
                if let Group::Thread(track) = group { track } else { self.track(event[Pid], event[Name], true) };
            let (label, correlation) = self.describe(event, offset);
            (half.begins, half.correlation) = (Some((track, label)), correlation);
        }
        self.pairs.add(group, half);
    }

    fn counter(&mut self, event: &Event, time: i128, offset: u64) {
        let process = self.process(event[Pid]);
        let name = [event[Name].text(), event.id().0.text()].join(" ");
        for (series, value) in members(event[Args].raw) {
            let Some(value) = value.number::<f64>().filter(|value| value.is_finite()) else {
                self.tables.notices.add_detailed(Trouble::Skipped, "a counter's value that is no number", Some(offset));
                continue;
            };
            let series = Some(series.text()).filter(|series| series != name.trim_end() && series != "value");
            let name = format!("{} {}", name.trim_end(), series.unwrap_or_default());
            self.capture.sample(process, name.trim_end(), time, value);
        }
    }

    fn flow(&mut self, event: &Event, phase: u8, time: i128) -> Known {
        let (id, process) = event.id();
        let kind = FlowKind {
            track: self.thread(event),
            scope: digest([event[Category].raw, event[Name].raw, process]),
            is_start: phase == b's',
            binds_to_next: phase == b'f' && event[BindingPoint].raw != b"e",
        };
        self.push_flow(kind, id.raw, time);
        Known::Flow(kind)
    }

    #[inline(always)]
    fn push_flow(&mut self, FlowKind { track, scope, is_start, binds_to_next }: FlowKind, id: &[u8], time: i128) {
        let time = self.capture.clock.stamp(time);
        self.capture.flows.push(RawFlow { id: digest((scope, id)), track, time, is_start, binds_to_next });
    }

    fn metadata(&mut self, event: &Event) {
        let argument = |name: &[u8]| members(event[Args].raw).find(|(key, _)| key.raw == name).map(|(_, value)| value);
        let sort_index = argument(b"sort_index").and_then(Token::number);
        let process = self.process(event[Pid]);
        match (event[Name].raw, argument(b"name").or(argument(b"labels")).map(Token::text)) {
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

    #[inline(always)]
    fn describe(&mut self, event: &Event, offset: u64) -> (LabelId, u64) {
        let known_strings = self.tables.strings.len();
        let name = self.tables.intern(&event[Name].unescaped(), Some(offset));
        let may_have_controls = name.index() >= known_strings || self.has_seen_a_control_byte;
        if may_have_controls && event[Name].raw.iter().any(|&byte| byte < b' ') {
            self.has_seen_a_control_byte = true;
            self.tables.notices.add(Trouble::ControlByte, Some(offset));
        }
        let category = event[Category].unescaped();
        if !are_equal(&category, self.tables.strings.bytes(self.last_category)) {
            self.last_category = self.tables.intern(&category, Some(offset));
        }
        let category = self.last_category;
        if event.hints.is_empty() {
            return (self.tables.plain_label(name, category), 0);
        }
        let plain = Label { name, title: name, category, ..Label::default() };
        let mut described = Described::new(plain);
        for &(hint, value) in &event.hints {
            described.take(&mut self.tables.strings, hint, &value.unescaped());
        }
        let label = if described.label == plain {
            self.tables.plain_label(name, category)
        } else {
            self.tables.label(described.label)
        };
        (label, described.correlation)
    }

    #[inline(always)]
    fn store(&mut self, event: &Event) -> Option<ArgsId> {
        event.args().map(|args| self.tables.args.push(args))
    }

    fn process(&mut self, pid: Token) -> usize {
        let pid = without_zero_fraction(pid);
        let key = self.tables.intern(&pid.unescaped(), None);
        *self.processes.entry(key).or_insert_with(|| self.capture.add_process(id_title("Process", pid), pid.number()))
    }

    #[inline(always)]
    fn thread(&mut self, event: &Event) -> TrackIndex {
        match &self.last_thread {
            Some((pid, tid, track)) if are_equal(pid, event[Pid].raw) && are_equal(tid, event[Tid].raw) => *track,
            _ => {
                let track = self.track(event[Pid], without_zero_fraction(event[Tid]), false);
                let (mut pid, mut tid, _) = self.last_thread.take().unwrap_or((Vec::new(), Vec::new(), track));
                event[Pid].raw.clone_into(&mut pid);
                event[Tid].raw.clone_into(&mut tid);
                self.last_thread = Some((pid, tid, track));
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
