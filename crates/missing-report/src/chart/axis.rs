//! From values to pixels, with round numbers for ticks.

use missing_core::Kind;
use missing_core::text::{brief, value_text};

/// A range of values laid along a range of pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axis {
    low: f64,
    high: f64,
    from: f64,
    to: f64,
}

impl Axis {
    /// The axis that holds all finite `values`, with the least at pixel `from`.
    pub fn spanning(values: impl IntoIterator<Item = f64>, from: f64, to: f64) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), v| (low.min(v), high.max(v)));
        let margin = (low.abs() / 100.0).max(0.5);
        let (low, high) = match high - low {
            span if span > 0.0 => (low, high),
            0.0 => (if low == 0.0 { low } else { low - margin }, high + margin),
            _ => (0.0, 1.0),
        };
        Self { low, high, from, to }
    }

    /// The pixel of a value.
    pub fn at(&self, value: f64) -> f64 {
        // Halving first keeps the span finite.
        let share = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        self.from + if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) } * (self.to - self.from)
    }

    /// At most about `most` round values with their text.
    pub fn ticks(&self, most: usize, kind: Kind) -> Vec<(f64, String)> {
        let least_step = (self.high / most as f64 - self.low / most as f64).max(f64::MIN_POSITIVE);
        let power = 10f64.powf(least_step.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= least_step);
        let step = step.unwrap_or(10.0 * power).max(if kind == Kind::Number { 0.0 } else { 1.0 });
        let first = (self.low / step).ceil();
        let values = (0..=most).map(|index| (first + index as f64) * step);
        values
            .filter(|&value| value - self.high <= step * 1e-9)
            .map(|value| (value, tick_text(value, step, kind)))
            .collect()
    }
}

fn tick_text(value: f64, step: f64, kind: Kind) -> String {
    match kind {
        Kind::DateTime if step >= 86_400.0 => value_text(Kind::Date, &[], (value / 86_400.0).floor()),
        Kind::Date | Kind::DateTime | Kind::Time => value_text(kind, &[], value),
        _ if value == 0.0 => "0".into(),
        _ if (1e5..1e12).contains(&step) => format!("{}M", brief(value / 1e6, 12)),
        _ if (1e4..1e5).contains(&step) => format!("{}k", brief(value / 1e3, 12)),
        _ => brief(value, 12),
    }
}
