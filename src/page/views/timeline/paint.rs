//! Draws the timeline from the last frame that the worker sent, stretched if the view has moved since.
//!
//! Layout is in CSS pixels, and everything drawn is rounded to device pixels.

use super::layout::{LANE_HEIGHT, Layout, RULER_HEIGHT, Row, Scroll};
use super::viewport::Viewport;
use crate::canvas::{fit, pen, write_label};
use crate::palette::{FONT, Palette, Rgb, css, mix};
use crate::state::Id;
use opscope_engine::timeline::Selection;
use opscope_engine::units;
use opscope_session::protocol::{COUNTER_STEP, Frame, Pick, SliceKey, paint};
use wasm_bindgen::{Clamped, JsCast, UnwrapThrowExt};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData};

const TICK_SPACING: f64 = 130.0;

/// A frame, with its thin slices as an image of one row of pixels for each lane.
pub struct Picture {
    pub frame: Frame,
    strips: HtmlCanvasElement,
    palette: Palette,
    /// By paint.
    inks: Vec<String>,
}

impl Picture {
    pub fn new(frame: Frame, recycled: Option<Self>) -> Self {
        let palette = Palette::current();
        let fills: Vec<_> = (0..=u8::MAX >> 1).map(|painted| palette.fill(painted)).collect();
        let (strips, inks) = match recycled.filter(|old| old.palette == palette) {
            Some(old) => (old.strips, old.inks),
            None => (
                gloo::utils::document().create_element("canvas").unwrap_throw().unchecked_into(),
                fills.iter().copied().map(css).collect(),
            ),
        };
        let mut colors: Vec<_> = fills.iter().map(|&[red, green, blue]| [red, green, blue, u8::MAX]).collect();
        colors[0] = [0; 4];
        let mut rgba = vec![[0; 4]; frame.pixels.len()];
        for (pixel, &painted) in rgba.iter_mut().zip(frame.pixels.iter()) {
            *pixel = colors[usize::from(painted & 0x7f)];
        }
        if strips.width() < frame.window.width || (strips.height() as usize) < frame.lanes.len() {
            strips.set_width(frame.window.width);
            strips.set_height(frame.lanes.len() as u32);
        }
        // Without lanes there is no image, and nothing to draw.
        if let Ok(image) = ImageData::new_with_u8_clamped_array(Clamped(rgba.as_flattened()), frame.window.width) {
            pen(&strips).put_image_data(&image, 0.0, 0.0).ok();
        }
        Self { frame, strips, palette, inks }
    }
}

pub struct Scene<'a> {
    pub viewport: Viewport,
    pub layout: &'a Layout,
    pub scroll: Scroll,
    pub picture: &'a Picture,
    pub picked: Option<Pick>,
    pub range: &'a Selection,
}

struct Painter<'a> {
    scene: Scene<'a>,
    pen: CanvasRenderingContext2d,
    palette: Palette,
    ratio: f64,
    /// In device pixels.
    width: f64,
    /// In CSS pixels.
    height: f64,
}

pub fn paint(canvas: &HtmlCanvasElement, scene: Scene) {
    let ratio = fit(canvas);
    let (width, height) = (f64::from(canvas.width()), f64::from(canvas.height()) / ratio);
    let painter = Painter { palette: scene.picture.palette, scene, pen: pen(canvas), ratio, width, height };
    painter.pen.set_image_smoothing_enabled(false);
    painter.pen.set_font(&format!("{}px {FONT}", 11.5 * ratio));
    painter.pen.set_text_baseline("middle");

    let ticks = painter.scene.viewport.ticks(width / ratio / TICK_SPACING);
    let rows = painter.scene.layout.on_screen(painter.scene.scroll, height, 0.0);
    painter.ground(0.0, height, &ticks);
    for part in rows.chunk_by(|a, b| a.band == b.band) {
        painter.within(&part[0].band, || part.iter().for_each(|row| painter.row(row)));
    }
    painter.range(&rows);
    painter.selection();
    painter.ruler(&ticks);
}

impl Painter<'_> {
    fn x(&self, time: f64) -> f64 {
        self.scene.viewport.across(time) * self.width
    }

    /// Its edges, cut to just beyond the canvas, and at least a pixel apart.
    fn edges(&self, start: f64, end: f64) -> (f64, f64) {
        let [left, right] =
            [start, end].map(|time| self.x(time).round().clamp(-4.0 * self.ratio, self.width + 4.0 * self.ratio));
        (left, (right - left).max(1.0))
    }

    fn y(&self, css_pixels: f64) -> f64 {
        (css_pixels * self.ratio).round()
    }

    fn fill(&self, color: Rgb, (left, width): (f64, f64), top: f64, height: f64) {
        self.pen.set_fill_style_str(&css(color));
        self.pen.fill_rect(left, self.y(top), width, self.y(top + height) - self.y(top));
    }

    fn within(&self, band: &std::ops::Range<f64>, draw: impl FnOnce()) {
        self.pen.save();
        self.pen.begin_path();
        self.pen.rect(0.0, self.y(band.start), self.width, self.y(band.end) - self.y(band.start));
        self.pen.clip();
        draw();
        self.pen.restore();
    }

    fn ground(&self, top: f64, height: f64, ticks: &[(f64, String)]) {
        self.fill(self.palette.background, (0.0, self.width), top, height);
        ticks
            .iter()
            .for_each(|&(time, _)| self.fill(self.palette.band, (self.x(time).round(), self.ratio), top, height));
    }

    fn row(&self, row: &Row) {
        match row.id {
            Id::Process(_) => self.fill(self.palette.band, (0.0, self.width), row.top, row.height),
            Id::Counter(id) => self.counter(row, id),
            Id::Track(_) => {
                row.lanes_between(row.band.start, row.band.end).for_each(|lane| self.lane(lane, row.lane_top(lane)));
            }
        }
        self.fill(self.palette.line, (0.0, self.width), row.top + row.height - 1.0, 1.0);
    }

    fn lane(&self, lane: u32, top: f64) {
        let Picture { frame, strips, inks, .. } = self.scene.picture;
        let Ok(strip) = frame.lanes.binary_search(&lane) else { return };
        let (y, height, window) = (self.y(top), self.y(LANE_HEIGHT - 1.0), frame.window);
        let (pixels, left) = (f64::from(window.width), self.x(window.start).round());
        let drawn = (pixels * window.pixel / self.scene.viewport.length * self.width).round();
        if frame.pixels[strip * window.width as usize..][..window.width as usize].iter().any(|&painted| painted != 0) {
            let copy =
                CanvasRenderingContext2d::draw_image_with_html_canvas_element_and_sw_and_sh_and_dx_and_dy_and_dw_and_dh;
            copy(&self.pen, strips, 0.0, strip as f64, pixels, 1.0, left, y, drawn, height).ok();
        }
        let blocks = &frame.blocks[frame.blocks.partition_point(|block| block.lane < lane)..];
        let placed = blocks
            .iter()
            .take_while(|block| block.lane == lane)
            .map(|block| (block, self.edges(block.start, block.end)));
        let placed: Vec<_> = placed.filter(|(_, (left, width))| *left < self.width && left + width > 0.0).collect();
        for (block, (left, width)) in &placed {
            self.pen.set_fill_style_str(&inks[usize::from(block.paint & 0x7f)]);
            self.pen.fill_rect(*left, y, (width - 1.0).max(1.0), height);
        }
        for (flag, color) in [(0, self.palette.text), (paint::DIMMED, self.palette.faint)] {
            self.pen.set_fill_style_str(&css(color));
            for (block, (left, width)) in placed.iter().filter(|(block, _)| block.paint & paint::DIMMED == flag) {
                let corner = (left.max(0.0), y + height / 2.0 + self.ratio / 2.0);
                write_label(
                    &self.pen,
                    &frame.titles[block.title as usize],
                    corner,
                    left + width - corner.0,
                    self.ratio,
                );
            }
        }
    }

    fn counter(&self, row: &Row, id: u32) {
        let Frame { counters, window, .. } = &self.scene.picture.frame;
        let Some((_, peaks)) = counters.iter().find(|(counter, _)| *counter == id) else { return };
        let lowest = f64::from(peaks.iter().copied().fold(0.0, f32::min));
        let (floor, reach) = (self.y(row.top + row.height - 1.0), self.y(row.height - 5.0));
        let x = |step: usize| self.x(window.start + (step as u32 * COUNTER_STEP) as f64 * window.pixel).round();
        self.pen.set_fill_style_str(&css(mix(self.palette.accent, self.palette.background, 0.55)));
        let mut step = 0;
        for level in peaks.chunk_by(|a, b| a == b) {
            let height = ((f64::from(level[0]) - lowest) / (row.peak - lowest).max(f64::MIN_POSITIVE) * reach)
                .round()
                .clamp(1.0, reach.max(1.0));
            if !level[0].is_nan() {
                self.pen.fill_rect(x(step), floor - height, x(step + level.len()) - x(step), height);
            }
            step += level.len();
        }
        if let Some(Pick::Counter(_, time)) =
            self.scene.picked.as_ref().filter(|pick| matches!(pick, Pick::Counter(picked, _) if *picked == id))
        {
            self.fill(self.palette.text, (self.x(*time as f64).round(), 1.5 * self.ratio), row.top, row.height);
        }
        self.pen.set_fill_style_str(&css(self.palette.faint));
        self.pen
            .fill_text(&format!("peak {}", units::magnitude(row.peak)), 4.0 * self.ratio, self.y(row.top + 9.0))
            .ok();
    }

    fn range(&self, rows: &[Row]) {
        let Selection { span: Some(span), tracks } = self.scene.range else { return };
        let edges = self.edges(span.start as f64, span.end as f64);
        let is_measured =
            |row: &&Row| tracks.is_empty() || tracks.iter().any(|track| Id::Track(track.index() as u32) == row.id);
        self.pen.set_global_alpha(0.16);
        for seen in rows.iter().filter(is_measured).map(Row::visible).filter(|seen| !seen.is_empty()) {
            self.fill(self.palette.accent, edges, seen.start, seen.end - seen.start);
        }
        self.pen.set_global_alpha(1.0);
        [edges.0, edges.0 + edges.1]
            .into_iter()
            .for_each(|x| self.fill(self.palette.accent, (x, self.ratio), 0.0, self.height));
    }

    fn selection(&self) {
        let place = |slice: SliceKey| self.scene.layout.place_of(slice, self.scene.scroll, self.height);
        self.pen.set_stroke_style_str(&css(self.palette.text));
        self.pen.set_fill_style_str(&css(self.palette.text));
        self.pen.set_line_width(1.5 * self.ratio);
        if let Some(Pick::Slice(slice)) = self.scene.picked
            && let Some((top, band)) = place(slice)
        {
            let (left, width) = self.edges(slice.span.start as f64, slice.span.end as f64);
            let height = self.y(LANE_HEIGHT - 1.0) + 2.0;
            self.within(&band, || self.pen.stroke_rect(left - 1.0, self.y(top) - 1.0, width + 1.0, height));
        }
        // An end that is scrolled out of view is at the edge where it left.
        let anchor = |slice: SliceKey, time: i64| {
            let (top, band) = place(slice)?;
            let middle = (top + LANE_HEIGHT / 2.0).max(band.start).min(band.end);
            Some((self.x(time as f64).clamp(-1e4, 1e4 + self.width), self.y(middle)))
        };
        for &(from, to) in &self.scene.picture.frame.arrows {
            let leaves = to.span.start.clamp(from.span.start, from.span.end);
            let Some((tail, head)) = anchor(from, leaves).zip(anchor(to, to.span.start)) else { continue };
            let (bend, barb) = (((head.0 - tail.0).abs() / 2.0).max(30.0 * self.ratio), 4.0 * self.ratio);
            self.pen.begin_path();
            self.pen.move_to(tail.0, tail.1);
            self.pen.bezier_curve_to(tail.0 + bend, tail.1, head.0 - bend, head.1, head.0 - barb, head.1);
            self.pen.stroke();
            self.pen.begin_path();
            [(0.0, 0.0), (-2.0 * barb, -barb), (-2.0 * barb, barb)]
                .into_iter()
                .for_each(|(x, y)| self.pen.line_to(head.0 + x, head.1 + y));
            self.pen.fill();
        }
    }

    fn ruler(&self, ticks: &[(f64, String)]) {
        let middle = self.y(RULER_HEIGHT / 2.0);
        self.fill(self.palette.background, (0.0, self.width), 0.0, RULER_HEIGHT);
        self.fill(self.palette.line, (0.0, self.width), RULER_HEIGHT - 1.0, 1.0);
        for (time, label) in ticks {
            self.fill(self.palette.line, (self.x(*time).round(), self.ratio), 0.0, RULER_HEIGHT);
            self.pen.set_fill_style_str(&css(self.palette.faint));
            self.pen.fill_text(label, self.x(*time) + 4.0 * self.ratio, middle).ok();
        }
        if let Some(span) = self.scene.range.span {
            let (left, width) = self.edges(span.start as f64, span.end as f64);
            let room = width.max(64.0 * self.ratio);
            self.fill(self.palette.accent, (left, room), 2.0, RULER_HEIGHT - 4.0);
            self.pen.set_fill_style_str(&css(self.palette.background));
            self.pen
                .fill_text(&units::duration(span.duration() as f64), left + room / 2.0 - 22.0 * self.ratio, middle)
                .ok();
        }
    }
}
