//! The `Trace` proto of TensorFlow 1.x.

use super::Fault;
use super::capture::{Capture, RawSlice, Spare, Tables, TrackIndex};
use super::stream::Reader;
use super::wire::{self, Value};
use crate::HashMap;
use crate::producers::hints::{Described, Hint};
use crate::proto::tensorflow::profiler::Device;
use crate::timeline::{Arg, ArgsCodec, Label};
use prost::Message;
use std::rc::Rc;

const ARGS_FIELD: u32 = 11;

#[derive(Message)]
struct DeviceEntry {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, required, tag = "2")]
    device: Device,
}

/// Devices and their resources, which events can name before the file does.
struct Places<'a> {
    capture: &'a mut Capture,
    processes: HashMap<u64, usize>,
    tracks: HashMap<(u64, u64), TrackIndex>,
}

pub async fn read(reader: &mut Reader<'_>, tables: &mut Tables, capture: &mut Capture) -> Result<(), Fault> {
    tables.args.begin(Rc::new(TraceArgs));
    let mut places = Places { capture, processes: HashMap::default(), tracks: HashMap::default() };
    while let Some((number, value)) = reader.next_field(None).await? {
        let offset = reader.position();
        match (number, value) {
            (1, Value::Bytes(len)) => {
                places.name(reader.field_message(len).await?);
                tables.check_limits(places.capture)?;
            }
            (4, Value::Bytes(len)) => add_event(reader.field_bytes(len).await?, offset, tables, &mut places)?,
            _ => reader.skip_field(value).await?,
        }
    }
    Ok(())
}

impl Places<'_> {
    fn process(&mut self, device: u64) -> usize {
        let add = || self.capture.add_process(format!("Device {device}"), Some(device as i64));
        *self.processes.entry(device).or_insert_with(add)
    }

    fn track(&mut self, device: u64, resource: u64) -> TrackIndex {
        let process = self.process(device);
        let add = || self.capture.add_track(process, format!("Resource {resource}"), Some(resource as i64));
        *self.tracks.entry((device, resource)).or_insert_with(add)
    }

    fn name(&mut self, DeviceEntry { id, device }: DeviceEntry) {
        let process = self.process(id);
        self.capture.processes[process].name = device.name;
        for (resource_id, resource) in device.resources {
            let track = self.track(id, resource_id);
            let track = &mut self.capture.tracks[track.index()];
            track.name = resource.name;
            track.sort_index = (resource.sort_index > 0).then_some(resource.sort_index.into());
        }
    }
}

fn add_event(event: &[u8], offset: u64, tables: &mut Tables, places: &mut Places) -> Result<(), Fault> {
    let (mut device, mut resource, mut name, mut start, mut duration) = (0, 0, &[][..], 0, 0);
    let mut args = None;
    let mut rest = event;
    while !rest.is_empty() {
        let from_here = rest;
        match wire::field(&mut rest).ok_or_else(|| Fault::Damaged(format!("the event at byte {offset} is garbled")))? {
            (1, Value::Varint(value), _) => device = value,
            (2, Value::Varint(value), _) => resource = value,
            (3, _, text) => name = text,
            (9, Value::Varint(value), _) => start = value,
            (10, Value::Varint(value), _) => duration = value,
            (ARGS_FIELD, ..) => args = args.or(Some(from_here)),
            _ => {}
        }
    }
    let name = tables.intern(name, Some(offset));
    let mut described = Described::new(Label { name, title: name, ..Label::default() });
    for (key, value) in arguments(args.unwrap_or_default()) {
        if let Some(hint) = Hint::named(key) {
            described.take(&mut tables.strings, hint, value);
        }
    }
    let slice = RawSlice {
        start: places.capture.clock.stamp(start.into()),
        duration: tables.duration(Some(duration.into()), Some(offset)),
        label: tables.label(described.label),
        args: args.map(|args| tables.args.push(args)),
        spare: Spare::of_correlation(described.correlation),
    };
    let track = places.track(device, resource);
    places.capture.push(track, slice);
    tables.count_event(places.capture)
}

fn arguments(event: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    let entries = wire::fields(event).filter(|field| field.0 == ARGS_FIELD);
    entries.map(|(.., entry)| (wire::text_field(entry, 1), wire::text_field(entry, 2)))
}

struct TraceArgs;

impl ArgsCodec for TraceArgs {
    fn decode(&self, record: &[u8]) -> Vec<Arg> {
        arguments(record)
            .map(|(key, value)| Arg::new(String::from_utf8_lossy(key), String::from_utf8_lossy(value)))
            .collect()
    }
}
