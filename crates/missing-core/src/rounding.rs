//! How finely a column is written, and rounding to that.

use serde::{Deserialize, Serialize};

use crate::Kind;

const SIGNIFICANT_DIGITS: i32 = 6;
const MOST_DECIMALS: u8 = 12;

/// How the fills of a column are rounded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Grain {
    /// To a multiple of a whole step, halves to even: whole numbers, days, minutes.
    Step(u32),
    /// To 6 significant digits, or to this many decimals if that is finer.
    Decimals(u8),
    /// Not at all: the column's own values use every digit.
    Full,
}

impl Grain {
    /// The coarsest grain that keeps every known value of a column.
    pub(crate) fn of(kind: Kind, values: &[f64]) -> Self {
        let known = || values.iter().copied().filter(|value| !value.is_nan());
        match kind {
            Kind::Integer | Kind::Date => Self::Step(1),
            Kind::Number => decimals_of(values),
            Kind::DateTime | Kind::Time | Kind::Duration => [86_400, 60, 1]
                .into_iter()
                .find(|&step| known().all(|value| value % f64::from(step) == 0.0))
                .map_or_else(|| decimals_of(values), Self::Step),
            Kind::Boolean | Kind::Categorical | Kind::Other => Self::Full,
        }
    }

    /// The nearest value of this grain.
    pub fn round(self, value: f64) -> f64 {
        self.round_by(value, f64::round_ties_even)
    }

    /// The narrowest range of this grain that holds `low..=high`.
    pub fn outward(self, low: f64, high: f64) -> (f64, f64) {
        (self.round_by(low, |scaled| snapped(scaled).floor()), self.round_by(high, |scaled| snapped(scaled).ceil()))
    }

    /// The widest range within `low..=high` whose ends are possible fills.
    pub fn inward(self, low: f64, high: f64) -> (f64, f64) {
        match self {
            Self::Step(_) => (self.round_by(low, f64::ceil), self.round_by(high, f64::floor)),
            Self::Decimals(_) | Self::Full => (low, high),
        }
    }

    pub(crate) fn is_valid(self) -> bool {
        self != Self::Step(0)
    }

    fn round_by(self, value: f64, to_whole: impl Fn(f64) -> f64) -> f64 {
        let rounded = match self {
            Self::Step(step) => to_whole(value / f64::from(step)) * f64::from(step),
            Self::Decimals(own) if value.is_normal() => {
                let significant = SIGNIFICANT_DIGITS - 1 - value.abs().log10().floor() as i32;
                let decimals = significant.max(i32::from(own));
                let scale = 10f64.powi(decimals);
                // Past 10^22 the scale is inexact, and past 2^53 there is nothing to round.
                if decimals > 22 || (value * scale).abs() > 9e15 { value } else { to_whole(value * scale) / scale }
            }
            Self::Decimals(_) | Self::Full => value,
        };
        // Adding zero turns -0 into 0.
        rounded + 0.0
    }
}

/// Keeps a value that scaling has moved off a whole number from being pushed a further step.
fn snapped(scaled: f64) -> f64 {
    if (scaled - scaled.round()).abs() <= 1e-13 * scaled.abs() { scaled.round() } else { scaled }
}

fn decimals_of(values: &[f64]) -> Grain {
    /// Adding this rounds a smaller number to a whole one, with no call into the maths library.
    const NO_FRACTION: f64 = (1u64 << 52) as f64;
    let (mut decimals, mut scale) = (0, 1.0);
    // Without a branch for each value, the test of a run becomes vector instructions.
    for run in values.chunks(256) {
        let is_finer = |value: f64, scale: f64| {
            (value * scale < NO_FRACTION) & ((value * scale + NO_FRACTION - NO_FRACTION) / scale != value)
        };
        while run.iter().fold(false, |found, value| found | is_finer(value.abs(), scale)) {
            if decimals == MOST_DECIMALS {
                return Grain::Full;
            }
            decimals += 1;
            scale *= 10.0;
        }
    }
    Grain::Decimals(decimals)
}
