//! One axis of a chart.

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;
use std::ops::Range;

pub struct Scale {
    pub range: Range<f64>,
    /// Its values are logarithms.
    pub is_log: bool,
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(value, pixels)
    }

    /// Ticks fall on round amounts, not on round logarithms, wherever there are enough of those.
    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let times = |multiples: &[f64]| -> Vec<f64> {
            let powers = (self.range.start.floor() as i32..=self.range.end.ceil() as i32).map(f64::from);
            let ticks = powers.flat_map(|power| multiples.iter().map(move |multiple| power + multiple.log10()));
            ticks.filter(|tick| self.range.contains(tick)).collect()
        };
        let choices: &[&[f64]] = if self.is_log { &[&[1.0, 2.0, 5.0], &[1.0, 3.0], &[1.0]] } else { &[] };
        let round = choices.iter().copied().map(times).find(|ticks| (2..=hint.max_num_points()).contains(&ticks.len()));
        round.unwrap_or_else(|| RangedCoordf64::from(self.range()).key_points(hint))
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_axis_has_round_ticks() {
        let ticks = |range| Scale { range, is_log: true }.key_points(6).into_iter().map(|log| 10_f64.powf(log).round());
        assert_eq!(Vec::from_iter(ticks(0.5..1.6)), [5.0, 10.0, 20.0]);
        assert_eq!(Vec::from_iter(ticks(-0.2..3.5)), [1.0, 10.0, 100.0, 1000.0]);
    }
}
