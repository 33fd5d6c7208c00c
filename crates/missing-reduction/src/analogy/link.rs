//! The straight line from one standardised column to another, over some donors.

use serde::{Deserialize, Serialize};

const LEAST_DONORS: f64 = 5.0;
/// The least residual variance: a line that reaches it is exact.
pub(super) const EXACT: f64 = 1e-12;

/// Sums over pairs `(x, y)`, from which a pair can be taken out again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Link([f64; 6]);

impl Link {
    pub fn over(pairs: impl Iterator<Item = (f64, f64)>) -> Self {
        pairs.fold(Self::default(), |link, pair| link.with(pair, 1.0))
    }

    /// The link with a pair counted `times` more; a pair with a gap changes nothing.
    pub fn with(self, (x, y): (f64, f64), times: f64) -> Self {
        if x.is_nan() || y.is_nan() {
            return self;
        }
        let parts = [1.0, x, y, x * x, x * y, y * y];
        Self(std::array::from_fn(|at| self.0[at] + times * parts[at]))
    }

    /// The line's value at `x` and its residual variance, if enough donors vary in `x`.
    pub fn predict(&self, x: f64) -> Option<(f64, f64)> {
        let [count, xs, ys, xx, xy, yy] = self.0;
        let (variation, covariation) = (xx - xs * xs / count, xy - xs * ys / count);
        let slope = covariation / variation;
        let variance = (yy - ys * ys / count - slope * covariation) / (count - 2.0);
        let value = ys / count + slope * (x - xs / count);
        (count >= LEAST_DONORS && variation > 1e-10 * xx && value.is_finite()).then_some((value, variance.max(EXACT)))
    }
}
