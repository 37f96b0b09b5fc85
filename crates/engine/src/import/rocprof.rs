//! What `rocprofv3 --output-format json` writes.

use super::capture::{ArgList, Capture, ListedArgs, Tables, TrackIndex};
use super::chrome::top_level_keys;
use super::stream::Reader;
use super::{Fault, limits, repair};
use crate::HashMap;
use crate::timeline::Arg;
use serde::Deserialize;
use std::rc::Rc;

const GPU: u32 = 2;

#[derive(Deserialize)]
struct Results {
    #[serde(rename = "rocprofiler-sdk-tool")]
    processes: Vec<Process>,
}

/// Declares records whose fields can all be absent.
macro_rules! records {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {
        $(#[derive(Default, Deserialize)] #[serde(default)] struct $name { $($field: $type),* })*
    };
}

records! {
    Process { metadata: Metadata, agents: Vec<Agent>, strings: Texts, kernel_symbols: Vec<Symbol>, buffer_records: Records }
    Metadata { pid: i64, node: Node }
    Node { hostname: String }
    Handle { handle: u64 }
    Agent { id: Handle, r#type: u32, logical_node_type_id: i64, product_name: String }
    Texts { buffer_records: Vec<Kind>, marker_api: Vec<Message> }
    Kind { operations: Vec<String> }
    Message { key: u64, value: String }
    Symbol { kernel_id: u64, kernel_name: String, formatted_kernel_name: String, arch_vgpr_count: u64 }
    Records { kernel_dispatch: Vec<Dispatch>, memory_copy: Vec<Call>, hip_api: Vec<Call>, hsa_api: Vec<Call>, rccl_api: Vec<Call>, marker_api: Vec<Call> }
    Correlation { internal: u64 }
    Call { kind: usize, operation: i64, thread_id: i64, correlation_id: Correlation, start_timestamp: i64, end_timestamp: i64, src_agent_id: Handle, dst_agent_id: Handle, stream_id: Handle, bytes: u64 }
    Dispatch { correlation_id: Correlation, start_timestamp: i64, end_timestamp: i64, stream_id: Handle, dispatch_info: Launch }
    Launch { agent_id: Handle, queue_id: Handle, kernel_id: u64, group_segment_size: u64, workgroup_size: Sizes, grid_size: Sizes }
    Sizes { x: u64, y: u64, z: u64 }
}

pub fn is_results(head: &[u8]) -> bool {
    top_level_keys(head.trim_ascii_start())
        .is_some_and(|(keys, _)| keys.iter().any(|key| key == "rocprofiler-sdk-tool"))
}

struct Places<'a> {
    capture: &'a mut Capture,
    pid: i64,
    /// By device.
    processes: HashMap<Option<i64>, usize>,
    tracks: HashMap<(usize, &'static str, u64), TrackIndex>,
}

impl Places<'_> {
    fn track(&mut self, device: Option<i64>, noun: &'static str, id: u64) -> TrackIndex {
        let process = *self.processes.entry(device).or_insert_with(|| {
            let owner = format!("process {}", self.pid);
            let process =
                self.capture.add_process(device.map_or(owner.clone(), |device| format!("GPU {device}")), device);
            self.capture.processes[process].owner = Some(owner);
            process
        });
        *self
            .tracks
            .entry((process, noun, id))
            .or_insert_with(|| self.capture.add_track(process, format!("{noun} {id}"), None))
    }
}

fn add_process(process: &Process, tables: &mut Tables, capture: &mut Capture) -> Result<(), Fault> {
    let Process { metadata, agents, strings, kernel_symbols, buffer_records: records } = process;
    let gpus = || agents.iter().filter(|agent| agent.r#type == GPU);
    let devices: HashMap<_, _> = gpus().map(|gpu| (gpu.id.handle, gpu.logical_node_type_id)).collect();
    let listed = gpus().map(|gpu| serde_json::json!({"id": gpu.logical_node_type_id, "name": gpu.product_name}));
    capture.host.facts =
        vec![Arg::new("gpus", serde_json::Value::from_iter(listed)), Arg::new("hostname", &metadata.node.hostname)];
    let mut places = Places { capture, pid: metadata.pid, processes: HashMap::default(), tracks: HashMap::default() };
    let symbols: HashMap<_, _> = kernel_symbols.iter().map(|symbol| (symbol.kernel_id, symbol)).collect();
    for Dispatch { correlation_id, start_timestamp, end_timestamp, stream_id, dispatch_info: launch } in
        &records.kernel_dispatch
    {
        let (device, symbol) =
            (devices.get(&launch.agent_id.handle).copied().unwrap_or(0), symbols.get(&launch.kernel_id));
        let [grid, block] = [&launch.grid_size, &launch.workgroup_size].map(|sizes| [sizes.x, sizes.y, sizes.z]);
        let mut args = ArgList::default();
        args.add("device", device);
        args.add("stream", stream_id.handle);
        args.add("correlation", correlation_id.internal);
        // ROCm counts a grid in threads, and CUDA in blocks.
        args.add("grid", format_args!("{:?}", [0, 1, 2].map(|axis| grid[axis].div_ceil(block[axis].max(1)))));
        args.add("block", format_args!("{block:?}"));
        args.add("shared memory", launch.group_segment_size);
        args.add_known("registers per thread", symbol.map(|symbol| symbol.arch_vgpr_count));
        let name = symbol
            .and_then(|it| [&it.formatted_kernel_name, &it.kernel_name].into_iter().find(|name| !name.is_empty()));
        let (name, track) = (
            name.map_or("(unnamed kernel)", String::as_str),
            places.track(Some(device), "queue", launch.queue_id.handle),
        );
        args.add_slice(tables, places.capture, track, [name, "kernel_dispatch"], [*start_timestamp, *end_timestamp])?;
    }
    let messages: HashMap<_, _> = strings.marker_api.iter().map(|message| (message.key, &message.value)).collect();
    let calls = [
        ("memory_copy", &records.memory_copy),
        ("marker_api", &records.marker_api),
        ("rccl_api", &records.rccl_api),
        ("hip_api", &records.hip_api),
        ("hsa_api", &records.hsa_api),
    ];
    for (category, call) in
        calls.into_iter().flat_map(|(category, calls)| calls.iter().map(move |call| (category, call)))
    {
        let operation =
            strings.buffer_records.get(call.kind).and_then(|kind| kind.operations.get(call.operation as usize));
        let name =
            messages.get(&call.correlation_id.internal).copied().filter(|_| category == "marker_api").or(operation);
        let mut args = ArgList::default();
        args.add_known(
            "correlation",
            matches!(category, "hip_api" | "memory_copy").then_some(call.correlation_id.internal),
        );
        let track = if category == "memory_copy" {
            let device = [&call.dst_agent_id, &call.src_agent_id]
                .into_iter()
                .find_map(|agent| devices.get(&agent.handle).copied())
                .unwrap_or(0);
            args.add("device", device);
            args.add("bytes", call.bytes);
            places.track(Some(device), "copies of stream", call.stream_id.handle)
        } else {
            places.track(None, "thread", call.thread_id as u64)
        };
        args.add_slice(
            tables,
            places.capture,
            track,
            [name.map_or(category, String::as_str), category],
            [call.start_timestamp, call.end_timestamp],
        )?;
    }
    Ok(())
}

pub async fn read(reader: &mut Reader<'_>, tables: &mut Tables, capture: &mut Capture) -> Result<(), Fault> {
    let text = String::from_utf8_lossy(reader.rest(&limits::MESSAGE_BYTES).await?);
    let (results, wholeness): (Results, _) = match serde_json::from_str(&text) {
        Ok(results) => (results, Ok(())),
        Err(error) if error.is_eof() => {
            let closed = repair::text(&text).and_then(|closed| serde_json::from_str(&closed.text).ok());
            let mut results: Results = closed.ok_or(Fault::Cut)?;
            // The record at the cut may lack its times.
            results.processes.iter_mut().for_each(|it| it.buffer_records.drop_untimed());
            (results, Err(Fault::Cut))
        }
        Err(error) => return Err(limits::undecodable(error)),
    };
    tables.args.begin(Rc::new(ListedArgs));
    results.processes.iter().try_for_each(|process| add_process(process, tables, capture))?;
    wholeness
}

impl Records {
    fn drop_untimed(&mut self) {
        self.kernel_dispatch.pop_if(|last| last.end_timestamp == 0 || last.dispatch_info.kernel_id == 0);
        for calls in
            [&mut self.memory_copy, &mut self.hip_api, &mut self.hsa_api, &mut self.rccl_api, &mut self.marker_api]
        {
            calls.pop_if(|last| last.end_timestamp == 0);
        }
    }
}
