//! The stretch of time on screen, in picoseconds. A float keeps a slow zoom from sticking on whole numbers.

use opscope_engine::timeline::Span;
use opscope_engine::units;

const SHORTEST: f64 = 100.0;
/// How far past its ends the timeline can be moved, as a share of the view.
const SLACK: f64 = 0.4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Viewport {
    pub start: f64,
    pub length: f64,
}

impl From<Span> for Viewport {
    fn from(span: Span) -> Self {
        Self { start: span.start as f64, length: (span.duration() as f64).max(SHORTEST) }
    }
}

impl Viewport {
    pub fn around(span: Span) -> Self {
        Self::from(span).zoomed(1.02, 0.5)
    }

    pub fn span(self) -> Span {
        Span { start: self.start.round() as i64, end: (self.start + self.length).round() as i64 }
    }

    /// `across` is 0 at the left edge and 1 at the right.
    pub fn time_at(self, across: f64) -> f64 {
        self.start + self.length * across
    }

    pub fn across(self, time: f64) -> f64 {
        (time - self.start) / self.length
    }

    /// The time at `across` stays where it is.
    pub fn zoomed(self, factor: f64, across: f64) -> Self {
        // Far from the origin, a float cannot tell the pixels of a shorter view apart.
        let length = (self.length * factor).max(SHORTEST).max(self.start.abs() * 1e-12);
        Self { start: self.time_at(across) - length * across, length }
    }

    pub fn panned(self, views: f64) -> Self {
        Self { start: self.time_at(views), ..self }
    }

    pub fn within(self, whole: Span) -> Self {
        let whole = Self::from(whole);
        let length = self.length.min(whole.length * (1.0 + SLACK));
        let (earliest, latest) = (whole.start - length * SLACK, whole.time_at(1.0) - length * (1.0 - SLACK));
        Self { start: self.start.min(latest).max(earliest), length }
    }

    /// About `count` round times, each with a label precise enough to tell it from the next.
    pub fn ticks(self, count: f64) -> Vec<(f64, String)> {
        let rough = (self.length / count.max(1.0)).max(1.0);
        let decade = 10_i64.pow(rough.log10().clamp(0.0, 17.0) as u32);
        let step =
            [1, 2, 5].into_iter().map(|times| times * decade).find(|&step| step as f64 >= rough).unwrap_or(10 * decade);
        let (unit, name) = [(1e12, "s"), (1e9, "ms"), (1e6, "µs"), (1e3, "ns")]
            .into_iter()
            .find(|&(unit, _)| self.time_at(1.0) >= unit)
            .unwrap_or((1.0, "ps"));
        let (unit, decimals) = (unit as i64, (unit as i64).ilog10().saturating_sub(step.ilog10()) as usize);
        let label = |time: i64| {
            let fraction = format!(".{:0width$}", time % unit, width = unit.ilog10() as usize);
            format!("{}{} {name}", units::count(time / unit), if decimals == 0 { "" } else { &fraction[..=decimals] })
        };
        let numbers =
            (self.start / step as f64).ceil().max(0.0) as i64..=(self.time_at(1.0) / step as f64).floor() as i64;
        numbers.map(|number| number.saturating_mul(step)).map(|time| (time as f64, label(time))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_keeps_the_time_under_the_pointer() {
        let zoomed = Viewport { start: 1000.0, length: 8000.0 }.zoomed(0.25, 0.75);
        assert_eq!(zoomed, Viewport { start: 5500.0, length: 2000.0 });
    }

    #[test]
    fn ticks_far_from_the_origin_stay_distinct() {
        let labels: Vec<_> =
            Viewport { start: 2.5e12, length: 4e6 }.ticks(2.0).into_iter().map(|(_, label)| label).collect();
        assert_eq!(labels, ["2.500000 s", "2.500002 s", "2.500004 s"]);
    }
}
