//! What a family of generalised linear models must provide.

use faer::{Mat, MatRef};

use crate::least_squares::combine;

/// The rows of a regression.
#[derive(Clone, Copy, Debug)]
pub struct Observations<'a> {
    /// The predictors, without a column of ones.
    pub x: MatRef<'a, f64>,
    /// The outcome.
    pub y: &'a [f64],
    /// The weight of each row in the likelihood, as in R's `glm`; `None` for 1.
    pub weights: Option<&'a [f64]>,
}

/// A fitted regression with an intercept.
#[derive(Clone, Debug)]
pub struct GlmFit {
    /// The linear predictor at zero.
    pub intercept: f64,
    /// One slope a column; 0 for those set aside.
    pub slopes: Vec<f64>,
    /// The covariance of the intercept and the slopes, in that order. A penalised or a saturated fit has none.
    pub covariance: Option<Mat<f64>>,
    /// The columns that are constant, or a combination of earlier ones.
    pub set_aside: Vec<usize>,
    /// Whether the likelihood has no maximum, so that the fit is by Firth's.
    pub separated: bool,
}

impl GlmFit {
    /// The linear predictor of each row.
    pub fn linear(&self, x: MatRef<'_, f64>) -> impl Iterator<Item = f64> {
        combine(x, &self.slopes).into_iter().map(|sum| self.intercept + sum)
    }
}

/// A regression that copies can be analysed by.
pub trait AnalysisModel: Sync {
    /// The name of its family, then the usual name of the regression.
    fn names(&self) -> [&'static str; 2];

    /// Whether its outcome is 0 or 1, and not a quantity.
    fn is_binary(&self) -> bool {
        false
    }

    /// Whether it estimates the spread of its errors, so that tests use Student's distribution.
    fn estimates_dispersion(&self) -> bool {
        false
    }

    /// Fits by maximum likelihood or, with a `ridge` above 0, with the slopes drawn towards zero.
    fn fit(&self, observations: Observations<'_>, ridge: f64) -> GlmFit;

    /// The expected outcome at a linear predictor: the inverse of the link.
    fn mean(&self, linear: f64) -> f64;

    /// The log likelihood of one outcome, up to a term that does not depend on `linear`.
    fn log_likelihood(&self, y: f64, linear: f64, deviation: f64) -> f64;
}
