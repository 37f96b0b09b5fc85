//! An `XEvent`, read in place.

use super::meanings::stat_bit;
use super::plane::Plane;
use super::stats::usual_stat;
use crate::import::Fault;
use crate::import::capture::{RawSlice, TrackIndex};
use crate::import::wire::{self, Value};
use crate::profile::Trouble;

#[derive(Default)]
struct Event {
    metadata_id: u64,
    start: i64,
    duration: i64,
    is_total: bool,
    /// The bytes left at the first stat, and after the last. Times are left out because they would not compress.
    before_stats: usize,
    after_stats: usize,
    stat_bits: u64,
}

impl Event {
    #[inline(always)]
    fn read(mut rest: &[u8]) -> Option<Self> {
        let mut event = Self::default();
        while !rest.is_empty() {
            let left = rest.len();
            let stat_id = if let Some((id, _)) = usual_stat(&mut rest) {
                id
            } else if let [tag @ (0x08 | 0x10 | 0x18), number @ ..] = rest {
                // A shortcut for the varints in fields 1 to 3.
                rest = number;
                event.take_number(u32::from(tag >> 3), wire::varint(&mut rest)?);
                continue;
            } else {
                match wire::field(&mut rest)? {
                    (4, _, stat) => wire::number_field(stat, 1),
                    (number, Value::Varint(value), _) => {
                        event.take_number(number, value);
                        continue;
                    }
                    _ => continue,
                }
            };
            (event.before_stats, event.after_stats) = (event.before_stats.max(left), rest.len());
            event.stat_bits |= stat_bit(stat_id);
        }
        Some(event)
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
    let (mut rest, mut taken) = (fields, 0);
    while let Some((4, Value::Bytes(_), event)) = wire::field(&mut rest) {
        add_event(plane, track, origin, event, offset + taken as u64)?;
        taken = fields.len() - rest.len();
    }
    Ok(taken)
}

#[inline(never)]
pub fn add_event(plane: &mut Plane, track: TrackIndex, origin: i128, bytes: &[u8], offset: u64) -> Result<(), Fault> {
    let event = Event::read(bytes).ok_or_else(|| Fault::Damaged(format!("the event at byte {offset} is garbled")))?;
    if event.is_total {
        plane.tables.notices.add(Trouble::UntimedTotal, Some(offset));
        return Ok(());
    }
    let stats = &bytes[bytes.len() - event.before_stats..bytes.len() - event.after_stats];
    let slice = RawSlice {
        start: plane.capture.clock.stamp(origin + i128::from(event.start)),
        duration: plane.tables.duration(Some(event.duration.into()), Some(offset)),
        label: plane.provisional_label(event.metadata_id),
        args: if stats.is_empty() { None } else { Some(plane.tables.args.push(stats)) },
        correlation: event.stat_bits,
    };
    plane.capture.push(track, slice);
    plane.tables.count_event(plane.capture)
}
