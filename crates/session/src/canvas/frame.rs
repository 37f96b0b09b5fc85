//! One picture. Thin slices become pixels here, so that the page's work never depends on how many there are.

use super::Canvas;
use crate::names::shortened;
use crate::protocol::{Block, ByteBuf, COUNTER_STEP, Frame, Window, paint};
use opscope_engine::timeline::{Bits, LabelId, Lane, Piece, SliceId, Span};
use std::collections::HashMap;

/// From this width on, a slice has room for the start of its name.
const BLOCK_PIXELS: f64 = 24.0;
const MAX_WIDTH: u32 = 1 << 15;

/// Slices to bring out, by dimming all the others.
pub type Emphasis<'a> = Option<&'a Bits>;

impl Canvas<'_> {
    pub fn frame(&self, window: Window, lanes: &[u32], counters: &[u32], emphasis: Emphasis) -> Frame {
        let window = Window { width: window.width.clamp(1, MAX_WIDTH), ..window };
        let mut lanes: Vec<_> =
            lanes.iter().copied().filter(|&lane| (lane as usize) < self.timeline.lanes.len()).collect();
        lanes.sort_unstable();
        lanes.dedup();
        let mut pixels = vec![0; lanes.len() * window.width as usize];
        let mut weights = vec![0.0; window.width as usize];
        let mut frame = Frame { window, ..Frame::default() };
        let mut titles = HashMap::<LabelId, u32>::new();
        let shown_flags = if emphasis.is_some() { paint::DIMMED } else { 0 };
        let layers = [
            Some((&self.slices.context, paint::DIMMED)),
            Some((&self.slices.shown, shown_flags)),
            emphasis.map(|bits| (bits, 0)),
        ];

        for (&number, row) in lanes.iter().zip(pixels.chunks_mut(window.width as usize)) {
            for (layer, (bits, flags)) in layers.into_iter().flatten().enumerate() {
                weights.fill(-1.0);
                self.visit(&self.timeline.lanes[number as usize], bits, window, |piece, left, right| {
                    let paint = self.colors[piece.call.index()] | flags;
                    if right - left < BLOCK_PIXELS {
                        return paint_pixels(row, &mut weights, (left, right), piece.weight, paint);
                    }
                    if layer < 2 && emphasis.is_some_and(|bits| bits.contains(piece.slice)) {
                        return;
                    }
                    let call = &self.timeline.calls[piece.call.index()];
                    let title = *titles.entry(call.label).or_insert_with(|| {
                        frame.titles.push(shortened(self.timeline.title(call)));
                        frame.titles.len() as u32 - 1
                    });
                    frame.blocks.push(Block {
                        lane: number,
                        start: piece.start as f64,
                        end: piece.end as f64,
                        paint,
                        title,
                    });
                });
            }
        }
        let counters = counters.iter().filter_map(|&id| Some((id, self.timeline.counters.get(id as usize)?)));
        let time = |step: u32| (window.start + f64::from(step * COUNTER_STEP) * window.pixel) as i64;
        let peaks = |counter: &opscope_engine::timeline::Counter| {
            let steps = (0..window.width / COUNTER_STEP).take_while(|&step| time(step) <= self.timeline.span.end);
            steps
                .map(|step| counter.peak_between(time(step), time(step + 1)).map_or(f32::NAN, |peak| peak as f32))
                .collect()
        };
        frame.counters = counters.map(|(id, counter)| (id, peaks(counter))).collect();
        Frame { lanes, pixels: ByteBuf::from(pixels), ..frame }
    }

    /// Adds a slice that the filters hide, such as the selected end of a flow.
    pub fn add_hidden(&self, frame: &mut Frame, slice: SliceId) {
        if self.slices.shown.contains(slice.index()) || self.slices.context.contains(slice.index()) {
            return;
        }
        let (lane, span) = (self.timeline.lane_of(slice) as u32, self.timeline.span_of(slice));
        let (paint, title) = (self.colors[self.timeline.slices.call[slice.index()].index()], frame.titles.len() as u32);
        frame.titles.push(shortened(self.timeline.title(self.timeline.call_of(slice))));
        let place = frame.blocks.partition_point(|block| block.lane <= lane);
        frame.blocks.insert(place, Block { lane, start: span.start as f64, end: span.end as f64, paint, title });
    }

    /// Calls `draw` with each piece and its two edges, in pixels.
    #[inline]
    pub(super) fn visit(&self, lane: &Lane, bits: &Bits, window: Window, mut draw: impl FnMut(Piece, f64, f64)) {
        let end = window.start + window.pixel * f64::from(window.width);
        let range =
            self.timeline.overlapping(lane, Span { start: window.start.floor() as i64, end: end.ceil() as i64 });
        let scale = 1.0 / window.pixel;
        self.timeline.lod().visit(&self.timeline.slices, range, bits, window.pixel as i64, |piece| {
            draw(piece, (piece.start as f64 - window.start) * scale, (piece.end as f64 - window.start) * scale);
        });
    }
}

/// Every piece gets at least a pixel. Where pieces share one, the heaviest shows.
#[inline]
fn paint_pixels(row: &mut [u8], weights: &mut [f32], (left, right): (f64, f64), weight: f32, paint: u8) {
    let first = left.floor() as i32;
    let end = ((right + 0.5).floor() as i32).max(first.saturating_add(1));
    for pixel in first.max(0)..end.min(row.len() as i32) {
        let at = pixel as usize;
        if weight > weights[at] {
            weights[at] = weight;
            row[at] = if pixel == end - 1 && end - first >= 4 { paint | paint::EDGE } else { paint };
        }
    }
}
