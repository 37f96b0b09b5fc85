//! A grid of cells, each darker for more.

use super::{Drawing, Ink, Link};
use crate::names::shortened;
use crate::units::duration;

/// Beyond this many, neighbours share a cell, which shows the largest of them.
const MAX_CELLS: [usize; 2] = [160, 64];
const LABEL_WIDTH: f32 = 110.0;
const GRID_WIDTH: f32 = 880.0;
const ROW_HEIGHT: f32 = 18.0;
const WIDEST_CELL: f32 = 60.0;

pub struct HeatMap<'a> {
    pub columns: &'a [String],
    pub rows: &'a [String],
    /// By column and row: a time, and where it comes from.
    pub cell: &'a dyn Fn(usize, usize) -> Option<(f64, Link)>,
}

impl HeatMap<'_> {
    /// Times below `floor` stay pale, so that noise does not look like a finding.
    pub fn draw(&self, id: &str, title: &str, floor: f64) -> Drawing {
        let counts = [self.columns.len(), self.rows.len()];
        let strides = [0, 1].map(|axis| counts[axis].div_ceil(MAX_CELLS[axis]).max(1));
        let [across, down] = [0, 1].map(|axis| counts[axis].div_ceil(strides[axis]));
        let within = |axis: usize, cell: usize| cell * strides[axis]..counts[axis].min((cell + 1) * strides[axis]);
        let largest = |(x, y)| {
            let places = within(0, x).flat_map(|column| within(1, y).map(move |row| (column, row)));
            let found = places.filter_map(|(column, row)| Some(((self.cell)(column, row)?, column, row)));
            Some(((x, y), found.max_by(|a, b| a.0.0.total_cmp(&b.0.0))?))
        };
        let cells: Vec<_> = (0..across).flat_map(|x| (0..down).map(move |y| (x, y))).filter_map(largest).collect();
        let most = cells.iter().map(|(_, ((time, _), ..))| *time).fold(floor.max(1.0), f64::max);
        let width = (GRID_WIDTH / across.max(1) as f32).min(WIDEST_CELL);
        let mut drawing = Drawing::new(id, title, [LABEL_WIDTH + GRID_WIDTH, ROW_HEIGHT * (down + 1) as f32]);
        for ((x, y), ((time, link), column, row)) in cells {
            let corner = [LABEL_WIDTH + x as f32 * width, y as f32 * ROW_HEIGHT];
            let tip = format!("{}, {}: {}", self.rows[row], self.columns[column], duration(time));
            drawing
                .fill(corner, [width - 1.0, ROW_HEIGHT - 1.0], Ink::Heat((time / most) as f32))
                .explain(tip, Some(link));
        }
        for (y, name) in self.rows.iter().step_by(strides[1]).enumerate() {
            drawing.write([LABEL_WIDTH - 6.0, (y as f32 + 0.5) * ROW_HEIGHT], 1.0, shortened(name, 16), Ink::Text);
        }
        if let [first, .., last] = self.columns {
            let ends = format!("{} … {}", shortened(first, 50), shortened(last, 50));
            drawing.write([LABEL_WIDTH, (down as f32 + 0.5) * ROW_HEIGHT], 0.0, ends, Ink::Faint);
        }
        drawing.legend = vec![("0".into(), Ink::Heat(0.0)), (duration(most), Ink::Heat(1.0))];
        drawing
    }
}
