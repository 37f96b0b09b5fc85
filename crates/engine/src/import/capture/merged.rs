//! Takes a file apart into which the traces of several ranks were merged. Their correlation ids repeat.

use super::{Capture, RawCounter, RawFlow, RawTrack, TrackIndex};
use crate::groups::Groups;
use crate::producers::ranks::rank_of_process;
use crate::profile::Format;
use crate::timeline::{ArgStore, Host};

/// A capture for each rank, or the one that it was. What names no rank goes with the first.
pub fn ranks(capture: Capture, args: &ArgStore) -> Vec<Capture> {
    if !matches!(capture.format, Some(Format::ChromeTrace | Format::Nsight | Format::Perfetto | Format::Rocprof)) {
        return vec![capture];
    }
    let mut first_args = vec![None; capture.processes.len()];
    for track in &capture.tracks {
        first_args[track.process] = first_args[track.process].or_else(|| track.slices().next()?.args);
    }
    let mut ranks = Groups::new();
    let place = |(process, first): (&super::RawProcess, Option<_>)| {
        let (name, args) = (format!("{} {}", process.name, process.labels), first.map(|id| args.decode(id)));
        process
            .owner
            .clone()
            .or_else(|| rank_of_process(&name, &args.unwrap_or_default()))
            .map_or(0, |rank| ranks.place(rank.clone(), || rank))
    };
    let places: Vec<_> = capture.processes.iter().zip(first_args).map(place).collect();
    if ranks.items.len() < 2 {
        return vec![capture];
    }

    let Capture { file, format, host, clock, base, processes, tracks, flows, counters, .. } = capture;
    let empty = |name: String| Capture {
        host: Host { rank: name.parse().ok(), name, facts: host.facts.clone() },
        file: file.clone(),
        clock: clock.clone(),
        format,
        base,
        ..Capture::default()
    };
    let mut parts: Vec<_> = ranks.items.into_iter().map(empty).collect();
    let (mut new_processes, mut new_tracks) = (Vec::new(), Vec::new());
    for (process, &part) in processes.into_iter().zip(&places) {
        new_processes.push(parts[part].processes.len());
        parts[part].processes.push(process);
    }
    for track in tracks {
        let (part, process) = (places[track.process], new_processes[track.process]);
        new_tracks.push((part, TrackIndex::new(parts[part].tracks.len())));
        parts[part].tracks.push(RawTrack { process, ..track });
    }
    for flow in flows {
        let (part, track) = new_tracks[flow.track.index()];
        parts[part].flows.push(RawFlow { track, ..flow });
    }
    for counter in counters {
        parts[places[counter.process]].counters.push(RawCounter { process: new_processes[counter.process], ..counter });
    }
    parts.retain(|part| !part.is_empty());
    parts
}
