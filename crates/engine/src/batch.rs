//! Long loops, as many short calls.
//!
//! A browser first runs WebAssembly unoptimised, and swaps in a function's optimised code only between calls. One
//! long loop would run to its end at a third of the speed.

use std::ops::Range;

pub const BATCH: usize = 4096;

/// Calls `work` with consecutive parts of `range`.
pub fn in_batches(range: Range<usize>, mut work: impl FnMut(Range<usize>)) {
    for start in range.clone().step_by(BATCH) {
        apart(&mut work, start..range.end.min(start + BATCH));
    }
}

#[inline(never)]
fn apart(work: &mut impl FnMut(Range<usize>), batch: Range<usize>) {
    work(batch);
}
