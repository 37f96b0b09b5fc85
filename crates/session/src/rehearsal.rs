//! Made-up profiles for a worker to read while the user is still choosing a file.
//!
//! A browser compiles each function when it is first called, and optimises it only once it has run for a while. Without
//! a rehearsal, the first load would share the processor with all that compiling, and begin at a third of the speed.

use crate::Session;
use crate::protocol::{GetRows, GetStatus, Query};
use flate2::{Compression, read::GzEncoder};
use opscope_engine::Names;
use opscope_engine::profile::Profile;
use opscope_engine::proto::tensorflow::profiler::{
    XEvent, XEventMetadata, XLine, XPlane, XSpace, XStat, XStatMetadata, x_event, x_stat,
};
use opscope_engine::units::PS_PER_US;
use prost::Message;
use std::io::Read;

/// Enough for a browser to optimise what runs for each event.
const EVENTS: i64 = 20_000;
const NAMES: i64 = 1000;
const GPU_STEPS: usize = 1000;
const KERNELS_IN_STEP: usize = 4;

/// Each event's name, start and duration. They nest four deep, and the innermost come last.
fn events() -> impl Iterator<Item = (i64, i64, i64)> {
    (0..4).flat_map(|depth| (0..EVENTS / 4).map(move |turn| ((turn + depth) % NAMES, turn * 10 + depth, 9 - 2 * depth)))
}

fn chrome_trace() -> Vec<u8> {
    let event = |(name, ts, dur)| {
        // Only an event that is no repeat is scanned, and only long arguments are compressed.
        let sizes = if dur < 7 { vec![ts; 12] } else { vec![dur] };
        let args = format!(r#"{{"correlation":{ts},"sizes":[{sizes:?},"any"]}}"#);
        format!(r#"{{"ph":"X","name":"rehearsed op number {name}","ts":{ts}.5,"dur":{dur},"args":{args}}},"#)
    };
    let text: String = ["[".to_owned()].into_iter().chain(events().map(event)).collect();
    let mut gzipped = Vec::new();
    GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut gzipped).expect("reading memory cannot fail");
    gzipped
}

fn xspace() -> Vec<u8> {
    let event = |(metadata_id, start, duration)| XEvent {
        metadata_id,
        data: Some(x_event::Data::OffsetPs(start * PS_PER_US)),
        duration_ps: duration * PS_PER_US,
        stats: vec![XStat { metadata_id: 1, value: Some(x_stat::Value::Int64Value(start)) }],
    };
    let named = |id| (id, XEventMetadata { name: format!("op {id}"), ..XEventMetadata::default() });
    let plane = XPlane {
        lines: vec![XLine { id: 1, events: events().map(event).collect(), ..XLine::default() }],
        event_metadata: (0..NAMES).map(named).collect(),
        stat_metadata: [(1, XStatMetadata { name: "correlation_id".into(), ..XStatMetadata::default() })].into(),
        ..XPlane::default()
    };
    XSpace { planes: vec![plane], ..XSpace::default() }.encode_to_vec()
}

/// Steps on a GPU, so that finding steps and the rules for families are ready too.
fn gpu_trace() -> Vec<u8> {
    let mut text = String::from("[");
    let mut add = |category: &str, name: &str, pid: u32, [ts, dur]: [usize; 2], correlation: usize| {
        let place = format!(r#""pid":{pid},"tid":7,"ts":{ts},"dur":{dur}"#);
        text += &format!(
            r#"{{"ph":"X","cat":"{category}","name":"{name}",{place},"args":{{"correlation":{correlation}}}}},"#
        );
    };
    for kernel in 0..GPU_STEPS * KERNELS_IN_STEP {
        let start = kernel * 100;
        if kernel % KERNELS_IN_STEP == 0 {
            let mark = format!("ProfilerStep#{}", kernel / KERNELS_IN_STEP);
            add("user_annotation", &mark, 1, [start, KERNELS_IN_STEP * 100], 0);
        }
        add("cpu_op", "aten::mm", 1, [start + 10, 30], 0);
        add("cuda_runtime", "cudaLaunchKernel", 1, [start + 20, 10], kernel + 1);
        add("kernel", "gemm", 0, [start + 40, 40], kernel + 1);
    }
    text.into()
}

pub fn files() -> impl Iterator<Item = Vec<u8>> {
    [xspace, chrome_trace, gpu_trace].into_iter().map(|file| file())
}

/// Asks what the page asks first, and then filters by a regex.
pub async fn look_at(profile: Profile) -> Result<(), String> {
    let (mut session, mut query) = (Session::new(profile), Query::default());
    session.about();
    session
        .answer(&query, &GetRows { is_comparison: false, first: 0, count: 20, setting: None, action: None }.into())
        .await?;
    query.options.show_name_regexes = vec![r".*(op|number) \d+".into()];
    session.answer(&query, &GetStatus { names: Names::Rows }.into()).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_files_are_sound() {
        let expected =
            [(EVENTS as u64, 0), (EVENTS as u64, 0), ((GPU_STEPS * (1 + 3 * KERNELS_IN_STEP)) as u64, GPU_STEPS)];
        for (file, events_and_steps) in files().zip(expected) {
            let profile = opscope_engine::import::open_bytes("rehearsal", &file).unwrap();
            assert_eq!((profile.event_count(), profile.timeline.steps.len()), events_and_steps);
            assert_eq!(profile.notices, []);
            assert_eq!(pollster::block_on(look_at(profile)), Ok(()));
        }
    }
}
