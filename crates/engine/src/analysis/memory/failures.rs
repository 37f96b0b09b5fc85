//! Requests that were not met, and whether fragmentation or real use was the cause.

use super::peaks::Peak;
use super::{ALLOCATOR, MOMENT, stack_text};
use crate::analysis::build::Listing;
use crate::analysis::drawing::choice;
use crate::analysis::{Block, Drawing, Finding, Ink, Outcome, Unit};
use crate::facts::{Allocator, Failure, MemoryBlock};
use crate::units::bytes;

/// Laying the segments out takes a pass over all blocks, so it is done for the last few failures only.
const LAID_OUT: usize = 20;
const DRAWN_SEGMENTS: usize = 40;
const LABEL_WIDTH: f32 = 80.0;
const BAR: [f32; 2] = [900.0, 13.0];

pub struct Failed<'a> {
    allocator: &'a Allocator,
    failure: &'a Failure,
    largest_gap: Option<f64>,
}

/// A segment's start and end, with its live blocks in the order of their addresses.
type Filled<'a> = ((u64, u64), Vec<&'a MemoryBlock>);

fn filled(allocator: &Allocator, moment: usize) -> Option<Vec<Filled<'_>>> {
    let segments = allocator.segments_at(moment)?;
    let mut blocks: Vec<_> = allocator.alive_at(moment).collect();
    blocks.sort_by_key(|block| block.address);
    let before = |address| blocks.partition_point(|block| block.address < address);
    Some(
        segments
            .into_iter()
            .map(|(start, end)| ((start, end), blocks[before(start)..before(end.max(start))].to_vec()))
            .collect(),
    )
}

fn largest_gap(((start, end), blocks): &Filled) -> f64 {
    let starts = blocks.iter().map(|block| block.address).chain([*end]);
    let ends = [*start].into_iter().chain(blocks.iter().map(|block| block.address.saturating_add(block.bytes as u64)));
    starts.zip(ends).map(|(next, last)| next.saturating_sub(last)).max().unwrap_or(0) as f64
}

impl Failed<'_> {
    fn in_use(&self) -> f64 {
        self.allocator.events[self.failure.moment].in_use
    }

    fn cached(&self) -> Option<f64> {
        let reserved = self.allocator.events[self.failure.moment].reserved;
        (reserved > 0.0).then(|| (reserved - self.in_use()).max(0.0))
    }

    /// The device had room, so something else said no.
    fn is_capped(&self) -> bool {
        self.failure.device_free >= Some(self.failure.bytes)
    }

    fn is_fragmentation(&self) -> Option<bool> {
        let on_device = self.failure.device_free.filter(|_| !self.is_capped()).unwrap_or(0.0);
        Some(self.cached()? + on_device >= self.failure.bytes)
    }

    fn place(&self) -> &str {
        &self.allocator.strings[self.allocator.owners[self.failure.owner as usize].place]
    }
}

/// In time order for each allocator.
pub fn all<'a>(peaks: &[Peak<'a>]) -> Vec<Failed<'a>> {
    let own = |peak: &Peak<'a>| {
        let (allocator, window) = (peak.allocator, peak.window.clone());
        let within = allocator.failures.iter().filter(move |failure| window.contains(&failure.moment));
        within.map(move |failure| Failed { allocator, failure, largest_gap: None })
    };
    let mut all: Vec<_> = peaks.iter().flat_map(own).collect();
    for failed in all.iter_mut().rev().take(LAID_OUT) {
        failed.largest_gap =
            filled(failed.allocator, failed.failure.moment).map(|all| all.iter().map(largest_gap).fold(0.0, f64::max));
    }
    all
}

/// Of the last, which is the one that ended the job if any did.
pub fn finding(all: &[Failed]) -> Option<Finding> {
    let last = all.last()?;
    let (asked, cached) = (bytes(last.failure.bytes), bytes(last.cached().unwrap_or(0.0)));
    let mut text = format!(
        "Out of memory on {}: {} asked for {asked}, with {} in use.",
        last.allocator.name,
        last.place(),
        bytes(last.in_use())
    );
    text += &match last.is_fragmentation() {
        Some(true) => {
            let pieces = last.largest_gap.map_or(String::new(), |gap| format!(", in pieces of at most {}", bytes(gap)));
            format!(
                " The cause is fragmentation: {cached} was reserved and unused{pieces}. Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."
            )
        }
        Some(false) => format!(
            " The cause is real use: only {cached} was reserved and unused. Hold less, starting with the largest owners below."
        ),
        None => " The file does not say what was free.".into(),
    };
    if let Some(free) = last.failure.device_free.filter(|_| last.is_capped()) {
        text += &format!(
            " The device still had {} free, so the process was likely capped, as by set_per_process_memory_fraction.",
            bytes(free)
        );
    }
    Some(Finding { text, link: last.allocator.events[last.failure.moment].slice.map(Into::into) })
}

pub fn add(outcome: &mut Outcome, all: &[Failed], focus: &Peak) {
    let cause = |it: &Failed| it.is_fragmentation().map(|is| if is { "fragmentation" } else { "real use" });
    let table = Listing::new(all)
        .text("where", "Where", "The innermost line of your own code, or the op.", |it| it.place())
        .column("requested_bytes", "Asked for", Unit::Bytes, "The size of the request.", |it| it.failure.bytes)
        .text("cause", "Cause", "Fragmentation, if the free memory taken together would have been enough.", cause)
        .column("in_use_bytes", "In use", Unit::Bytes, "In live blocks.", Failed::in_use)
        .column(
            "unused_bytes",
            "Reserved, unused",
            Unit::Bytes,
            "Free within the allocator's segments.",
            Failed::cached,
        )
        .column("largest_free_bytes", "Largest piece", Unit::Bytes, "Of that.", |it| it.largest_gap)
        .column("device_free_bytes", "Free on the device", Unit::Bytes, "As its driver said.", |it| {
            it.failure.device_free
        })
        .column("moment", "Moment", Unit::Count, "Its place among the allocator's events.", |it| it.failure.moment)
        .text("allocator", "Allocator", "As the file names it.", |it| it.allocator.name.as_str())
        .text("stack", "Stack", "Its innermost frames, outermost first.", |it| {
            stack_text(it.allocator, it.failure.owner)
        })
        .section("failures", "Failed requests");
    let table =
        if all.is_empty() { crate::analysis::Section { note: "None is recorded.".into(), ..table } } else { table };
    outcome.add_chooser(table, choice([(ALLOCATOR.name, "allocator"), (MOMENT.name, "moment")]), Vec::new());
    let own = || all.iter().filter(|it| std::ptr::eq(it.allocator, focus.allocator));
    let shown = own().find(|it| it.failure.moment == focus.place).or(own().next_back());
    outcome.blocks.extend(shown.and_then(segments).map(Block::Drawing));
}

fn segments(Failed { allocator, failure, .. }: &Failed) -> Option<Drawing> {
    let mut all = filled(allocator, failure.moment)?;
    let size = |((start, end), _): &Filled| end.saturating_sub(*start) as f64;
    all.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let (scale, rows) =
        (f64::from(BAR[0]) / all.first().map_or(0.0, size).max(failure.bytes).max(1.0), all.len().min(DRAWN_SEGMENTS));
    let mut drawing =
        Drawing::new("segments", "Segments when it failed", [LABEL_WIDTH + BAR[0], (rows + 1) as f32 * (BAR[1] + 3.0)]);
    drawing.note = "A request must fit into one free piece.".into();
    drawing
        .note
        .extend((rows < all.len()).then(|| format!(" These are the largest {rows} segments of {}.", all.len())));
    let mut bar = |row: usize, from: f64, length: f64, ink, tip: String| {
        let corner = [LABEL_WIDTH + (from * scale) as f32, row as f32 * (BAR[1] + 3.0)];
        drawing.fill(corner, [((length * scale) as f32 - 0.5).max(0.5), BAR[1]], ink).explain(tip, None);
        if from == 0.0 && ink != Ink::Series(0) {
            drawing.write([LABEL_WIDTH - 6.0, corner[1] + BAR[1] / 2.0], 1.0, bytes(length), Ink::Faint);
        }
    };
    bar(0, 0.0, failure.bytes, Ink::Heat(1.0), "The request".into());
    for (segment, row) in all[..rows].iter().zip(1..) {
        bar(row, 0.0, size(segment), Ink::Rule, format!("The largest free piece is {}", bytes(largest_gap(segment))));
        let mut drawn_to = f64::NEG_INFINITY;
        for block in &segment.1 {
            let from = (block.address - segment.0.0) as f64;
            if (from + block.bytes - drawn_to) * scale >= 0.5 {
                let tip = format!("{}: {}", &allocator.strings[allocator.owner(block).place], bytes(block.bytes));
                bar(row, from, block.bytes, Ink::Series(0), tip);
                drawn_to = from + block.bytes;
            }
        }
    }
    drawing.legend =
        vec![("the request".into(), Ink::Heat(1.0)), ("in use".into(), Ink::Series(0)), ("free".into(), Ink::Rule)];
    Some(drawing)
}
