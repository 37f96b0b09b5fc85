//! The whole capture at a glance: how busy the hosts are above, and the accelerators below.

use crate::canvas::{fit, pen};
use crate::palette::Palette;
use opscope_session::protocol::Lanes;
use plotters::prelude::*;
use plotters_canvas::CanvasBackend;
use web_sys::HtmlCanvasElement;

pub fn draw(canvas: &HtmlCanvasElement, lanes: &Lanes) -> Option<()> {
    fit(canvas);
    pen(canvas).clear_rect(0.0, 0.0, canvas.width().into(), canvas.height().into());
    let highest = |busy: &[f32]| f64::from(busy.iter().copied().fold(0.0, f32::max));
    let sides: Vec<_> = lanes.busy.iter().zip([0, 2]).filter(|(busy, _)| highest(busy) > 0.0).collect();
    let area = CanvasBackend::with_canvas_object(canvas.clone())?.into_drawing_area();
    for ((busy, series), area) in sides.iter().zip(area.split_evenly((sides.len().max(1), 1))) {
        let [red, green, blue] = Palette::current().series(*series);
        let plot = ChartBuilder::on(&area)
            .margin_top(2)
            .build_cartesian_2d(0.0..busy.len() as f64, 0.0..highest(busy))
            .ok()?;
        let outline = busy
            .iter()
            .zip(0..)
            .flat_map(|(&lanes, bucket)| [bucket, bucket + 1].map(|edge| (f64::from(edge), f64::from(lanes))));
        let outline: Vec<_> = [(0.0, 0.0)].into_iter().chain(outline).chain([(busy.len() as f64, 0.0)]).collect();
        plot.plotting_area().draw(&Polygon::new(outline, RGBColor(red, green, blue).mix(0.6))).ok()?;
    }
    Some(())
}
