//! An `XEvent`, read in place.

use super::meanings::stat_bit;
use super::plane::Plane;
use super::stats::{ID_TAG, STAT_TAG};
use crate::import::Fault;
use crate::import::capture::{RawSlice, Spare, TrackIndex};
use crate::import::wire::{self, Value};
use crate::profile::Trouble;

const EVENT_TAG: u8 = 4 << 3 | 2;
/// A mask, and what it leaves of the first bytes of a stat that is short and begins with its id, as most do.
const USUAL_STAT: (u32, u32) = (0x00ff_80ff, u32::from_le_bytes([STAT_TAG, 0, ID_TAG, 0]));

#[derive(Default)]
struct Event {
    metadata_id: u64,
    start: i64,
    duration: i64,
    is_total: bool,
    /// From the first stat to the end of the last. Times are left out because they would not compress.
    stats_start: usize,
    stats_end: usize,
    stat_bits: u64,
}

impl Event {
    /// Reads the first `len` of `bytes`. Looking past its end spares checks, and changes no result.
    #[inline(always)]
    fn read(bytes: &[u8], len: usize) -> Option<Self> {
        let (mut event, mut at) = (Self { stats_start: len, ..Self::default() }, 0);
        while at < len {
            let (mut rest, field_start) = (&bytes[at..], at);
            let head = rest.first_chunk().map_or(0, |&head| u32::from_le_bytes(head));
            let stat_id = if head & USUAL_STAT.0 == USUAL_STAT.1 {
                at += 2 + usize::from((head >> 8) as u8);
                // The first byte of an id has all that `stat_bit` reads.
                u64::from(head >> 24)
            } else if let tag @ (0x08 | 0x10 | 0x18) = head as u8 {
                // A shortcut for the varints in fields 1 to 3.
                rest = &rest[1..];
                event.take_number(u32::from(tag >> 3), wire::varint(&mut rest)?);
                at = bytes.len() - rest.len();
                continue;
            } else {
                let field = wire::field(&mut rest)?;
                at = bytes.len() - rest.len();
                match field {
                    (4, _, stat) => wire::number_field(stat, 1),
                    (number, Value::Varint(value), _) => {
                        event.take_number(number, value);
                        continue;
                    }
                    _ => continue,
                }
            };
            (event.stats_start, event.stats_end) = (event.stats_start.min(field_start), at);
            event.stat_bits |= stat_bit(stat_id);
        }
        (at == len).then_some(event)
    }

    #[inline(always)]
    fn take_number(&mut self, field: u32, value: u64) {
        match field {
            1 => self.metadata_id = value,
            2 => (self.start, self.is_total) = (value as i64, false),
            3 => self.duration = value as i64,
            5 => self.is_total = true,
            _ => {}
        }
    }
}

/// Adds the whole events that `fields` of a line begins with, which need no awaiting. Returns their length.
#[inline(never)]
pub fn add_events(
    plane: &mut Plane,
    track: TrackIndex,
    origin: i128,
    fields: &[u8],
    offset: u64,
) -> Result<usize, Fault> {
    let mut taken = 0;
    while let [EVENT_TAG, rest @ ..] = &fields[taken..]
        && let mut rest = rest
        && let Some(len) = wire::varint(&mut rest).filter(|&len| len <= rest.len() as u64)
    {
        add(plane, track, origin, (rest, len as usize), offset + taken as u64)?;
        taken = fields.len() - rest.len() + len as usize;
    }
    Ok(taken)
}

#[inline(never)]
pub fn add_event(plane: &mut Plane, track: TrackIndex, origin: i128, bytes: &[u8], offset: u64) -> Result<(), Fault> {
    add(plane, track, origin, (bytes, bytes.len()), offset)
}

#[inline(always)]
fn add(
    plane: &mut Plane,
    track: TrackIndex,
    origin: i128,
    (bytes, len): (&[u8], usize),
    offset: u64,
) -> Result<(), Fault> {
    let Some(event) = Event::read(bytes, len) else { return Err(garbled(offset)) };
    if event.is_total {
        plane.tables.notices.add(Trouble::UntimedTotal, Some(offset));
        return Ok(());
    }
    let args = match event.stats_end.saturating_sub(event.stats_start) {
        0 => None,
        len => Some(plane.tables.args.push_start_of(&bytes[event.stats_start..], len)),
    };
    let slice = RawSlice {
        start: plane.capture.clock.stamp(origin + i128::from(event.start)),
        duration: plane.tables.duration(Some(event.duration.into()), Some(offset)),
        label: plane.provisional_label(event.metadata_id),
        args,
        spare: Spare::of_stats(event.stat_bits),
    };
    plane.capture.push(track, slice);
    plane.tables.count_event(plane.capture)
}

#[cold]
fn garbled(offset: u64) -> Fault {
    Fault::Damaged(format!("the event at byte {offset} is garbled"))
}
