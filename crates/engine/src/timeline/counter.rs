use super::ProcessId;
use crate::units::Picos;
use std::ops::Range;

const BLOCK: usize = 64;

/// A value that holds from each sample until the next.
#[derive(Clone, Debug)]
pub struct Counter {
    pub name: String,
    pub process: ProcessId,
    /// Ascending.
    pub times: Vec<Picos>,
    pub values: Vec<f64>,
    /// Set where the file says that its values are this allocator's bytes in use.
    pub(crate) allocator: Option<String>,
    block_peaks: Vec<f64>,
}

fn peak(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

impl Counter {
    pub fn new(name: String, process: ProcessId, mut samples: Vec<(Picos, f64)>) -> Self {
        samples.sort_by_key(|&(time, _)| time);
        let (times, values): (_, Vec<f64>) = samples.into_iter().unzip();
        Self { name, process, times, allocator: None, block_peaks: values.chunks(BLOCK).map(peak).collect(), values }
    }

    pub fn value_at(&self, time: Picos) -> Option<f64> {
        self.times.partition_point(|&sampled| sampled <= time).checked_sub(1).map(|sample| self.values[sample])
    }

    /// The highest value that holds at some time from `start` up to `end`.
    pub fn peak_between(&self, start: Picos, end: Picos) -> Option<f64> {
        let first = self.times.partition_point(|&sampled| sampled <= start).saturating_sub(1);
        let last = self.times.partition_point(|&sampled| sampled < end.max(start.saturating_add(1)));
        (first < last).then(|| self.peak_of(first..last))
    }

    fn peak_of(&self, samples: Range<usize>) -> f64 {
        let blocks = samples.start.div_ceil(BLOCK)..samples.end / BLOCK;
        if blocks.is_empty() {
            return peak(&self.values[samples]);
        }
        let (head, tail) = (samples.start..blocks.start * BLOCK, blocks.end * BLOCK..samples.end);
        peak(&self.values[head]).max(peak(&self.block_peaks[blocks])).max(peak(&self.values[tail]))
    }
}
