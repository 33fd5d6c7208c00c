//! Linear regression by weighted least squares: β = (XᵀWX)⁻¹XᵀWy, with covariance s²(XᵀWX)⁻¹.

use faer::Mat;

use super::model::{AnalysisModel, GlmFit, Observations};
use crate::least_squares::{LeastSquares, dot};

/// The Gaussian family with the identity link.
pub struct Linear;

impl AnalysisModel for Linear {
    fn names(&self) -> [&'static str; 2] {
        ["gaussian", "linear"]
    }

    fn estimates_dispersion(&self) -> bool {
        true
    }

    fn fit(&self, Observations { x, y, weights }: Observations<'_>, ridge: f64) -> GlmFit {
        let line = LeastSquares::weighted(x, y, weights, ridge);
        let (rows, weight) = match weights {
            Some(weights) => (weights.iter().filter(|&&weight| weight > 0.0).count(), weights.iter().sum()),
            None => (y.len(), y.len() as f64),
        };
        let covariance = |freedom: usize| {
            let (inverse, with_means) = (line.factor.inverse(), line.factor.solve(&line.means));
            let share = |i: usize, j: usize| match i.min(j) {
                0 if i == j => 1.0 / weight + dot(&line.means, &with_means),
                0 => -with_means[i + j - 1],
                _ => inverse[(i - 1, j - 1)],
            };
            let noise = line.residual_squares / freedom as f64;
            Mat::from_fn(x.ncols() + 1, x.ncols() + 1, |i, j| share(i, j) * noise)
        };
        let freedom = rows.saturating_sub(line.factor.rank() + 1);
        let covariance = (ridge == 0.0 && freedom > 0).then(|| covariance(freedom));
        let set_aside = line.factor.set_aside();
        GlmFit { intercept: line.intercept, slopes: line.slopes, covariance, set_aside, separated: false }
    }

    fn mean(&self, linear: f64) -> f64 {
        linear
    }

    fn log_likelihood(&self, y: f64, linear: f64, deviation: f64) -> f64 {
        -0.5 * ((y - linear) / deviation).powi(2)
    }
}
