//! The stats that say what an event is. Their names come only after the events, so they need a second pass.

use super::stats::{StatNames, StatValue, next_stat, stat};
use crate::HashMap;
use crate::import::capture::{RawFlow, RawSlice, Spare, Tables, TrackIndex, digest};
use crate::producers::hints::{Described, Hint};
use crate::timeline::LabelId;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Hint(Hint),
    LinkType { is_producer: bool },
    LinkId { is_producer: bool },
}

/// Until the second pass, a slice keeps these bits for its stats, so that most need not be read again.
#[inline]
pub fn stat_bit(id: u64) -> u64 {
    1 << (id % 64)
}

pub fn meaning(name: &str) -> Option<Meaning> {
    match name {
        "_pt" | "_ct" => Some(Meaning::LinkType { is_producer: name == "_pt" }),
        "_p" | "_c" => Some(Meaning::LinkId { is_producer: name == "_p" }),
        _ => Hint::named(name.as_bytes()).map(Meaning::Hint),
    }
}

pub fn take(described: &mut Described, tables: &mut Tables, names: &StatNames, hint: Hint, value: StatValue) {
    match value {
        StatValue::Integer(number) => described.take_number(hint, number),
        StatValue::Double(number) => described.take_number(hint, number as i128),
        StatValue::Text(text) => described.take(&mut tables.strings, hint, text),
        StatValue::Reference(id) => {
            described.take(&mut tables.strings, hint, names.name(id).unwrap_or_default().as_bytes())
        }
        StatValue::Bytes(_) => {}
    }
}

pub struct Relabeller<'a> {
    pub tables: &'a mut Tables,
    pub flows: &'a mut Vec<RawFlow>,
    pub names: &'a StatNames,
    /// By provisional label: what its events share.
    pub kinds: &'a [(Described, LabelId)],
    pub meanings: &'a HashMap<u64, Meaning>,
    /// The bits of the stats that have a meaning.
    pub wanted: u64,
    pub record: Vec<u8>,
}

impl Relabeller<'_> {
    /// A call for each chunk: see `batch`.
    #[inline(never)]
    pub fn relabel(&mut self, slices: &mut [RawSlice], track: TrackIndex) {
        for slice in slices {
            let (shared, label) = &self.kinds[slice.label.index()];
            slice.label = *label;
            let stat_bits = std::mem::take(&mut slice.spare).stats();
            if let Some(args) = slice.args.filter(|_| stat_bits & self.wanted != 0) {
                self.record.clear();
                self.tables.args.with_record(args, |stats| self.record.extend_from_slice(stats));
                self.apply_stats(slice, shared, track);
            }
        }
    }

    fn apply_stats(&mut self, slice: &mut RawSlice, shared: &Described, track: TrackIndex) {
        let mut described = *shared;
        let mut links = [(0, None); 2];
        let mut rest = &self.record[..];
        while let Some((id, bytes)) = next_stat(&mut rest) {
            if stat_bit(id) & self.wanted == 0 {
                continue;
            }
            let Some(&meaning) = self.meanings.get(&id) else { continue };
            match (meaning, stat(bytes).1) {
                (Meaning::Hint(hint), value) => take(&mut described, self.tables, self.names, hint, value),
                (Meaning::LinkType { is_producer }, StatValue::Integer(n)) => links[is_producer as usize].0 = n,
                (Meaning::LinkId { is_producer }, StatValue::Integer(n)) => {
                    links[is_producer as usize].1 = Some(n as u64)
                }
                _ => {}
            }
        }
        slice.spare = Spare::of_correlation(described.correlation);
        if described.label != shared.label {
            slice.label = self.tables.label(described.label);
        }
        for ((link_type, id), is_start) in links.into_iter().zip([false, true]) {
            let flow =
                |id| RawFlow { id: digest((link_type, id)), track, time: slice.start, is_start, binds_to_next: false };
            self.flows.extend(id.map(flow));
        }
    }
}
