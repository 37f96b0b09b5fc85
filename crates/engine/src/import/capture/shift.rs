//! Puts ranks whose clocks disagree on one, by the ends of their collectives.

use super::landmarks;
use crate::profile::{Notice, Profile, Trouble};
use crate::timeline::Timeline;
use crate::units::{PS_PER_US, Picos, duration};

/// A smaller disagreement cannot be seen at the scale of a step, and is left as the files have it.
const LEAST_SHIFT: Picos = 1000 * PS_PER_US;

pub fn align_by_collectives(profile: &mut Profile) {
    if profile.timeline.hosts.len() < 2 {
        return;
    }
    let offsets = profile.facts().exchanges().offsets.clone();
    let offsets: Vec<_> =
        offsets.into_iter().map(|offset| if offset.abs() < LEAST_SHIFT { 0 } else { offset }).collect();
    if offsets.iter().all(|&offset| offset == 0) {
        return;
    }
    for (host, &offset) in profile.timeline.hosts.iter().zip(&offsets).filter(|&(_, &offset)| offset != 0) {
        let detail = format!("it is {} {}", duration(offset.abs() as f64), if offset > 0 { "ahead" } else { "behind" });
        profile.notices.push(Notice {
            file: host.title(),
            kind: Trouble::ShiftedClock,
            detail,
            count: 1,
            offset: None,
        });
    }
    shift(&mut profile.timeline, &offsets);
    profile.derived = Default::default();
}

fn shift(timeline: &mut Timeline, offsets: &[Picos]) {
    let Timeline { processes, tracks, lanes, slices, counters, flows, .. } = timeline;
    let of_process: Vec<_> = processes.iter().map(|process| offsets[process.host]).collect();
    let of_track: Vec<_> = tracks.iter().map(|track| of_process[track.process.index()]).collect();
    let starts = lanes.iter().map(|lane| slices.start[lane.slices.start] - of_track[lane.track.index()]);
    let samples =
        counters.iter().filter_map(|counter| Some(counter.times.first()? - of_process[counter.process.index()]));
    let origin = starts.chain(samples).min().unwrap_or(0);
    for lane in lanes {
        for times in [&mut slices.start, &mut slices.end] {
            times[lane.slices.clone()].iter_mut().for_each(|time| *time -= of_track[lane.track.index()] + origin);
        }
    }
    for counter in counters {
        counter.times.iter_mut().for_each(|time| *time -= of_process[counter.process.index()] + origin);
    }
    flows.shift(|track| -of_track[track.index()] - origin);
    timeline.clock_shifts = offsets.iter().map(|offset| -offset).collect();
    landmarks::find(timeline);
}
