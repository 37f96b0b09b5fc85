//! One `XPlane`: its tables, and what they turn its events into.

use super::meanings::{Meaning, Relabeller, meaning, stat_bit, take};
use super::stats::{StatNames, StatValue, stat, stats_in};
use crate::HashMap;
use crate::import::capture::{Capture, Tables, TrackIndex};
use crate::import::wire::{self, Value, number_field, text_field};
use crate::import::{Fault, hlo};
use crate::producers::hints::Described;
use crate::producers::xla::program_id_in;
use crate::profile::Trouble;
use crate::timeline::{Arg, Label, LabelId};
use crate::units::PS_PER_NS;

use std::rc::Rc;

const HBM: u64 = 1;
const RECENT_LABELS: usize = 1024;

pub struct Plane<'a> {
    pub tables: &'a mut Tables,
    pub capture: &'a mut Capture,
    pub name: String,
    pub stats: Vec<Vec<u8>>,
    process: usize,
    first_track: usize,
    tracks: HashMap<u64, TrackIndex>,
    /// Encoded `XEventMetadata`, by id.
    event_metadata: HashMap<u64, Vec<u8>>,
    stat_names: HashMap<u64, String>,
    codec: Rc<StatNames>,
    /// The metadata id that each provisional label stands for, and the reverse.
    used_ids: Vec<u64>,
    provisional: HashMap<u64, LabelId>,
    /// Spares most events the look-up.
    recent_labels: Box<[Option<(u64, LabelId)>; RECENT_LABELS]>,
}

fn map_entry(entry: &[u8]) -> Result<(u64, &[u8]), Fault> {
    let (mut key, mut value, mut rest) = (0, &[][..], entry);
    while !rest.is_empty() {
        match wire::field(&mut rest).ok_or_else(|| Fault::damaged("a table of names is garbled"))? {
            (1, Value::Varint(number), _) => key = number,
            (2, _, bytes) => value = bytes,
            _ => {}
        }
    }
    Ok((key, value))
}

impl<'a> Plane<'a> {
    pub fn begin(tables: &'a mut Tables, capture: &'a mut Capture) -> Self {
        let codec = Rc::new(StatNames::default());
        tables.args.begin(codec.clone());
        let (process, first_track) = (capture.add_process(String::new(), None), capture.tracks.len());
        let (name, stats, tracks, event_metadata, stat_names, used_ids, provisional) = Default::default();
        Self {
            tables,
            capture,
            name,
            stats,
            process,
            first_track,
            tracks,
            event_metadata,
            stat_names,
            codec,
            used_ids,
            provisional,
            recent_labels: Box::new([None; RECENT_LABELS]),
        }
    }

    pub fn track(&mut self, line_id: u64, name: &str) -> TrackIndex {
        *self.tracks.entry(line_id).or_insert_with(|| {
            let name = if name.is_empty() { format!("Line {}", line_id as i64) } else { name.to_owned() };
            self.capture.add_track(self.process, name, None)
        })
    }

    #[inline(always)]
    pub fn provisional_label(&mut self, metadata_id: u64) -> LabelId {
        match self.recent_labels[metadata_id as usize % RECENT_LABELS] {
            Some((id, label)) if id == metadata_id => label,
            _ => self.look_up_label(metadata_id),
        }
    }

    #[inline(never)]
    fn look_up_label(&mut self, metadata_id: u64) -> LabelId {
        let label = *self.provisional.entry(metadata_id).or_insert_with(|| {
            self.used_ids.push(metadata_id);
            LabelId::new(self.used_ids.len() - 1)
        });
        self.recent_labels[metadata_id as usize % RECENT_LABELS].insert((metadata_id, label)).1
    }

    pub fn add_event_metadata(&mut self, entry: &[u8]) -> Result<(), Fault> {
        map_entry(entry).map(|(id, metadata)| _ = self.event_metadata.insert(id, metadata.to_vec()))
    }

    pub fn add_stat_metadata(&mut self, entry: &[u8]) -> Result<(), Fault> {
        let (id, metadata) = map_entry(entry)?;
        self.stat_names.insert(id, String::from_utf8_lossy(text_field(metadata, 2)).into_owned());
        Ok(())
    }

    /// `is_whole` is false if the plane was cut off, and so may lack its tables.
    pub fn finish(mut self, is_whole: bool) {
        let meanings: HashMap<_, _> =
            self.stat_names.iter().filter_map(|(&id, name)| Some((id, meaning(name)?))).collect();
        self.codec.0.get_or_init(|| std::mem::take(&mut self.stat_names));
        self.tables.args.seal();
        let used_ids = std::mem::take(&mut self.used_ids);
        let kinds: Vec<_> = used_ids.into_iter().map(|id| self.describe(id, &meanings, is_whole)).collect();
        self.relabel(&kinds, &meanings);
        self.read_programs();

        let facts: Vec<_> = self.stats.iter().map(|bytes| self.codec.arg(stat(bytes))).collect();
        if let Some(nanos) = Arg::find(&facts, "profile_start_time").and_then(|nanos| nanos.parse::<i64>().ok()) {
            self.capture.base = i128::from(nanos) * i128::from(PS_PER_NS);
        }
        if self.tracks.is_empty() && !self.name.starts_with("/device:") {
            self.capture.host.facts.extend(facts.iter().cloned());
        }
        let process = &mut self.capture.processes[self.process];
        (process.name, process.facts) = (self.name, facts);
    }

    /// What all the events with one metadata id share.
    fn describe(&mut self, id: u64, meanings: &HashMap<u64, Meaning>, is_whole: bool) -> (Described, LabelId) {
        let metadata = self.event_metadata.get(&id).map_or(&[][..], Vec::as_slice);
        let name = self.tables.intern(text_field(metadata, 2), None);
        let title = match text_field(metadata, 4) {
            [] if metadata.is_empty() && !is_whole => self.tables.strings.intern(&format!("event {id}")),
            [] => name,
            display_name => self.tables.intern(display_name, None),
        };
        let mut described = Described::new(Label { name, title, ..Label::default() });
        for (id, value) in stats_in(metadata, 5) {
            match (meanings.get(&id), value) {
                (Some(&Meaning::Hint(hint)), _) => take(&mut described, self.tables, &self.codec, hint, value),
                (_, StatValue::Bytes(accesses)) if self.codec.name(id) == Some("memory_access_breakdown") => {
                    let in_hbm = wire::fields(accesses).filter(|(.., access)| number_field(access, 2) == HBM);
                    let bytes = in_hbm.fold(0_u64, |sum, (.., access)| sum.saturating_add(number_field(access, 3)));
                    described.label.hbm_bytes = i64::try_from(bytes).ok();
                }
                _ => {}
            }
        }
        (described, self.tables.label(described.label))
    }

    fn relabel(&mut self, kinds: &[(Described, LabelId)], meanings: &HashMap<u64, Meaning>) {
        let wanted = meanings.keys().fold(0, |bits, &id| bits | stat_bit(id));
        let (tables, flows) = (&mut *self.tables, &mut self.capture.flows);
        let mut relabeller =
            Relabeller { tables, flows, names: &self.codec, kinds, meanings, wanted, record: Vec::new() };
        for (number, track) in self.capture.tracks.iter_mut().enumerate().skip(self.first_track) {
            track.chunks_mut().iter_mut().for_each(|slices| relabeller.relabel(slices, TrackIndex::new(number)));
        }
    }

    fn read_programs(&mut self) {
        let mut entries: Vec<_> = self.event_metadata.iter().collect();
        entries.sort_unstable_by_key(|&(id, _)| id);
        for (&id, metadata) in entries {
            for (stat_id, value) in stats_in(metadata, 5) {
                let (StatValue::Bytes(bytes), Some("Hlo Proto")) = (value, self.codec.name(stat_id)) else { continue };
                // The name, `jit_f(8)`, has the program's id even where the key is another number.
                let name = String::from_utf8_lossy(text_field(metadata, 2));
                let named_id = program_id_in(&name);
                match hlo::program(Some(named_id.unwrap_or(id)), bytes) {
                    Ok(program) => self.capture.programs.extend(program),
                    Err(_) => {
                        self.tables.notices.add_detailed(Trouble::Skipped, "an XLA program that is damaged", None)
                    }
                }
            }
        }
    }
}
