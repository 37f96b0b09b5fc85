//! XSpace. Planes and lines are walked as a stream, and events are never decoded into messages.
//!
//! A plane's tables follow its lines, so events first get provisional labels, which `plane` replaces.

mod plane;
mod stats;

use super::Fault;
use super::capture::{Capture, RawSlice, Tables, TrackIndex};
use super::stream::Reader;
use super::wire::{self, Value};
use crate::profile::Trouble;
use crate::units::PS_PER_NS;
use plane::Plane;

/// Lines that count from later than 2001 count from the Unix epoch.
const UNIX_TIMES_NS: i128 = 1_000_000_000_000_000_000;

pub async fn read(reader: &mut Reader<'_>, tables: &mut Tables, capture: &mut Capture) -> Result<(), Fault> {
    while let Some((number, value)) = reader.next_field(None).await? {
        match (number, value) {
            (1, Value::Bytes(len)) => {
                let mut plane = Plane::begin(tables, capture);
                let outcome = read_plane(reader, len, &mut plane).await;
                plane.finish(outcome.is_ok());
                outcome?;
                tables.check_limits(capture)?;
            }
            (2 | 3, Value::Bytes(len)) => {
                tables.notices.add_detailed(Trouble::FromProducer, &reader.field_text(len).await?, None);
            }
            (4, Value::Bytes(len)) => capture.host.name = reader.field_text(len).await?,
            _ => reader.skip_field(value).await?,
        }
    }
    if capture.clock.earliest() > UNIX_TIMES_NS * i128::from(PS_PER_NS) {
        capture.base = 0;
    }
    Ok(())
}

async fn read_plane(reader: &mut Reader<'_>, len: u64, plane: &mut Plane<'_>) -> Result<(), Fault> {
    let end = Some(reader.position() + len);
    while let Some((number, value)) = reader.next_field(end).await? {
        match (number, value) {
            (2, Value::Bytes(len)) => plane.name = reader.field_text(len).await?,
            (3, Value::Bytes(len)) => read_line(reader, len, plane).await?,
            (4, Value::Bytes(len)) => plane.add_event_metadata(reader.field_bytes(len).await?)?,
            (5, Value::Bytes(len)) => plane.add_stat_metadata(reader.field_bytes(len).await?)?,
            (6, Value::Bytes(len)) => plane.stats.push(reader.field_bytes(len).await?.to_vec()),
            _ => reader.skip_field(value).await?,
        }
    }
    Ok(())
}

/// Writers put fields in number order, so a line's id and origin come before its events.
async fn read_line(reader: &mut Reader<'_>, len: u64, plane: &mut Plane<'_>) -> Result<(), Fault> {
    let end = reader.position() + len;
    let (mut id, mut name, mut origin) = (0, String::new(), 0);
    while let Some((number, value)) = reader.next_field(Some(end)).await? {
        match (number, value) {
            (1, Value::Varint(value)) => id = value,
            (2, Value::Bytes(len)) => name = reader.field_text(len).await?,
            (3, Value::Varint(nanos)) => origin = i128::from(nanos as i64) * i128::from(PS_PER_NS),
            (4, Value::Bytes(len)) => {
                let (track, offset) = (plane.track(id, &name), reader.position());
                add_event(plane, track, origin, reader.field_bytes(len).await?, offset)?;
                // The events that are in the buffer already need no awaiting.
                let ahead =
                    &reader.available()[..(end - reader.position()).min(reader.available().len() as u64) as usize];
                let (mut rest, mut taken) = (ahead, 0);
                while let Some((4, Value::Bytes(_), event)) = wire::field(&mut rest) {
                    add_event(plane, track, origin, event, reader.position() + taken as u64)?;
                    taken = ahead.len() - rest.len();
                }
                reader.consume(taken);
            }
            (10, Value::Varint(display_id)) if display_id != 0 => {
                let track = plane.track(id, &name);
                plane.capture.tracks[track.index()].sort_index = Some(display_id as i64);
            }
            (11, Value::Bytes(len)) if len > 0 => {
                let track = plane.track(id, &name);
                plane.capture.tracks[track.index()].name = reader.field_text(len).await?;
            }
            _ => reader.skip_field(value).await?,
        }
    }
    Ok(())
}

#[inline]
fn add_event(plane: &mut Plane, track: TrackIndex, origin: i128, event: &[u8], offset: u64) -> Result<(), Fault> {
    let (mut metadata_id, mut start, mut duration, mut is_total) = (0, 0, 0, false);
    // From the first stat to the end of the last. Times are left out because they would not compress.
    let mut stats: Option<(usize, usize)> = None;
    let mut rest = event;
    while !rest.is_empty() {
        let at = event.len() - rest.len();
        match wire::field(&mut rest).ok_or_else(|| Fault::Damaged(format!("the event at byte {offset} is garbled")))? {
            (4, ..) => stats = Some((stats.map_or(at, |(first, _)| first), event.len() - rest.len())),
            (1, Value::Varint(value), _) => metadata_id = value,
            (2, Value::Varint(value), _) => (start, is_total) = (value as i64, false),
            (3, Value::Varint(value), _) => duration = value as i64,
            (5, Value::Varint(_), _) => is_total = true,
            _ => {}
        }
    }
    if is_total {
        plane.tables.notices.add(Trouble::UntimedTotal, Some(offset));
        return Ok(());
    }
    let slice = RawSlice {
        start: plane.capture.clock.stamp(origin + i128::from(start)),
        duration: plane.tables.duration(Some(duration.into()), Some(offset)),
        label: plane.provisional_label(metadata_id),
        args: stats.map(|(first, last)| plane.tables.args.push(&event[first..last])),
        correlation: 0,
    };
    plane.capture.push(track, slice);
    plane.tables.count_event(plane.capture)
}
