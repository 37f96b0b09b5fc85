//! Finds who wrote each capture, and has them complete its labels.

use super::Capture;
use crate::producers::Evidence;
use crate::timeline::{ProducerSet, Timeline};
use std::collections::BTreeSet;

/// Sets [`Timeline::producers`].
pub fn producers(timeline: &mut Timeline, captures: &[Capture]) {
    let mut is_complete = vec![false; timeline.labels.len()];
    let mut last_user = vec![usize::MAX; timeline.labels.len()];
    for (place, capture) in captures.iter().enumerate() {
        let slices = || capture.tracks.iter().flat_map(|track| track.slices());
        let used: Vec<_> = match captures {
            [_] => (0..timeline.labels.len()).collect(),
            _ => (slices().map(|slice| slice.label.index()))
                .filter(|&label| std::mem::replace(&mut last_user[label], place) != place)
                .collect(),
        };
        let labels: Vec<_> = used.iter().map(|&label| &timeline.labels[label]).collect();
        let mut categories = BTreeSet::new();
        categories.extend(labels.iter().map(|label| label.category));
        let producers = ProducerSet::detect(Evidence {
            format: capture.format,
            host: &capture.host,
            strings: &timeline.strings,
            labels,
            categories: categories.into_iter().map(|category| &timeline.strings[category]).collect(),
            processes: capture.processes.iter().map(|process| &*process.name).collect(),
            tracks: capture.tracks.iter().map(|track| &*track.name).collect(),
            found: ProducerSet::default(),
        });
        for label in used.into_iter().filter(|&label| !std::mem::replace(&mut is_complete[label], true)) {
            producers.iter().for_each(|producer| producer.complete(&mut timeline.labels[label], &mut timeline.strings));
        }
        timeline.producers.push(producers);
    }
}
