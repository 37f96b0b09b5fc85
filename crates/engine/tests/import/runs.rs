//! Which files are one run: told by rank, worker and time, wherever they lie.

use super::files::*;
use opscope_engine::import::{self, Input};
use opscope_engine::profile::Format;

const EPOCH_SECONDS: i64 = 1_800_000_000;

/// A PyTorch trace of 1 µs.
fn torch(rank: Option<i64>, pid: i64, seconds: i64) -> Vec<u8> {
    let rank = rank.map(|rank| format!(r#""distributedInfo": {{"rank": {rank}}},"#)).unwrap_or_default();
    let ts = (EPOCH_SECONDS + seconds) * 1_000_000;
    format!(r#"{{"schemaVersion": 1, {rank} "traceEvents": [{{"ph": "X", "name": "op", "pid": {pid}, "ts": {ts}, "dur": 1}}]}}"#).into()
}

fn xspace() -> Vec<u8> {
    wire(Format::XSpace, &written("gpu.xspace.txtpb"))
}

/// Each run's name, and then its files by their places among those given.
fn runs(files: &[(&str, Vec<u8>)]) -> Vec<String> {
    let plan = |run| {
        let input = |(name, bytes): &(&str, Vec<u8>)| {
            let input = Input::from_bytes(*name, &bytes[..]);
            if name.contains('/') { input.found_in_folder() } else { input }
        };
        pollster::block_on(import::plan(files.iter().map(input).collect(), run)).unwrap()
    };
    let described = |plan: import::Plan| {
        let places = plan.inputs.iter().map(|input| files.iter().position(|(name, _)| *name == input.name).unwrap());
        format!("{} {:?}", plan.run.unwrap_or_default(), places.collect::<Vec<_>>())
    };
    let names = plan(None).runs;
    if names.is_empty() {
        vec![described(plan(None))]
    } else {
        names.iter().map(|name| described(plan(Some(name)))).collect()
    }
}

#[test]
fn cycles_of_one_worker_are_runs_to_choose_from() {
    let files =
        [("logs/b.json", torch(None, 7, 0)), ("logs/a.json", torch(None, 7, 1)), ("logs/notes.txt", "notes".into())];
    assert_eq!(runs(&files), ["logs/b.json [0, 2]", "logs/a.json [1, 2]"]);
    assert_eq!(runs(&[("a", torch(Some(0), 1, 0)), ("b", torch(Some(0), 2, 1))]), ["a [0]", "b [1]"]);
}

#[test]
fn a_rerun_is_told_from_a_second_process_by_time() {
    let saved = |pid, seconds| format!("logs/host_{pid}.{}000000000.pt.trace.json", EPOCH_SECONDS + seconds);
    let (first, second) = (saved(9, 5), saved(3, 20));
    assert_eq!(runs(&[(&first, torch(None, 9, 0)), (&second, torch(None, 3, 4))]), ["logs [1, 0]"]);
    assert_eq!(
        runs(&[(&first, torch(None, 9, 0)), (&second, torch(None, 3, 6))]),
        [format!("{first} [0]"), format!("{second} [1]")]
    );
    assert_eq!(runs(&[("logs/a", torch(None, 1, 0)), ("logs/b", torch(None, 2, 30))]).len(), 2);
    assert_eq!(runs(&[("a", torch(None, 1, 0)), ("b", torch(None, 2, 30))]), [" [0, 1]"], "the user put them together");
}

#[test]
fn ranks_are_one_run_wherever_they_lie() {
    let job = |folder: &str, seconds| {
        (0..2).map(|rank| (format!("{folder}/gpu{rank}/t"), torch(Some(rank), 1, seconds))).collect::<Vec<_>>()
    };
    let files = [job("logs/monday", 0), job("logs/tuesday", 86_400)].concat();
    let files: Vec<_> = files.iter().map(|(name, bytes)| (name.as_str(), bytes.clone())).collect();
    assert_eq!(runs(&files), ["logs/monday [0, 1]", "logs/tuesday [2, 3]"]);
    assert_eq!(runs(&[files[0].clone(), files[3].clone()]), ["logs/monday/gpu0 [0]", "logs/tuesday/gpu1 [1]"]);
    assert_eq!(
        open_all(&files, Some("monday/gpu1")).unwrap().files,
        [files[1].0],
        "a folder still names its own files"
    );
}

#[test]
fn cycles_of_several_ranks_pair_up_despite_skew_or_a_lost_file() {
    let cycles = |starts: [(i64, i64); 4]| {
        Vec::from_iter(["l/a", "l/b", "l/c", "l/d"].into_iter().zip(starts.map(|(rank, at)| torch(Some(rank), 1, at))))
    };
    assert_eq!(runs(&cycles([(0, 0), (0, 2), (1, 5), (1, 7)])), ["l/a [0, 2]", "l/b [1, 3]"]);
    assert_eq!(runs(&cycles([(0, 0), (2, 20), (0, 21), (1, 21)])), ["l/a [0]", "l/b [1, 2, 3]"]);
}

#[test]
fn hosts_that_each_made_a_folder_within_moments_are_one_run() {
    let files = [
        ("p/2026_01_31_09_30_59/a.xplane.pb", xspace()),
        ("p/2026_01_31_09_31_01/b.xplane.pb", xspace()),
        ("p/2026_01_31_09_31_40/a.xplane.pb", xspace()),
        ("sweep/2026_01_31_09_31_00/c.xplane.pb", xspace()),
    ];
    assert_eq!(runs(&files), ["p [0, 1]", "p/2026_01_31_09_31_40 [2]", "sweep/2026_01_31_09_31_00 [3]"]);
}

#[test]
fn copies_and_what_a_mac_leaves_are_passed_over_in_silence() {
    let (plain, ranked) = (trace(&[event("op", 0, 1)]).into_bytes(), torch(Some(0), 1, 0));
    let litter = ("logs/._t.json", b"\0\x05\x16\x07".to_vec());
    let profile = open_all(&[("logs/t.json", plain.clone()), ("logs/t.json.gz", gzip(&plain)), litter], None).unwrap();
    assert_eq!((profile.event_count(), troubles(&profile)), (1, Vec::new()));
    assert_eq!(runs(&[("logs/t", ranked.clone()), ("logs/t (1)", ranked)]), ["logs [0]"]);
    let hidden = ["a/.ipynb_checkpoints/t.json", "a/.DS_Store", "__MACOSX/t", "../a/t.json", "a.b/t"];
    assert_eq!(hidden.map(import::is_clutter), [true, true, true, false, false]);
}

#[test]
fn a_rank_is_found_behind_a_long_header() {
    let padded = |rank| {
        String::from_utf8(torch(Some(rank), 1, 0))
            .unwrap()
            .replace("\"rank\"", &format!("\"groups\": \"{}\", \"rank\"", "x".repeat(200_000)))
    };
    assert_eq!(runs(&[("logs/a/t", padded(0).into()), ("logs/b/t", padded(1).into())]), ["logs [0, 1]"]);
}
