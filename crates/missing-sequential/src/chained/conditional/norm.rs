//! Bayesian linear regression (Rubin 1987, p. 167): a draw is x·β* + σ*·z, with z standard normal and
//! β*, σ* from their posterior. It may leave the observed range, but not the declared bounds.

use faer::{MatRef, RowRef};
use missing_core::{ColumnSpec, Stream};
use missing_numeric::glm::AnalysisModel;
use missing_numeric::glm::linear::Linear;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::interface::{ConditionalModel, Description, Regressors, Training};
use super::linear::{LinearPredictor, PosteriorDraw};

/// `centre + spread · (line + noise · z)`, kept within the bounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Norm {
    line: LinearPredictor,
    noise: f64,
    centre: f64,
    spread: f64,
    bounds: Option<(f64, f64)>,
}

impl ConditionalModel for Norm {
    const DESCRIPTION: Description = Description {
        name: "norm",
        about: "A random draw around a linear prediction",
        donors: None,
        draws_labels: false,
        uses_predictors: true,
    };
    type Kept = ();

    fn fit(training: Training<'_>, (): &mut (), buffer: &mut Vec<f64>) -> Self {
        let Regressors { x, y, means } = Regressors::new(&training, buffer);
        let PosteriorDraw { drawn, noise, set_aside, .. } = PosteriorDraw::draw(x.as_ref(), &y, training.stream);
        training.diagnostics.set_aside = set_aside;
        let (line, variable) = (LinearPredictor { weights: drawn, means }, training.variable);
        Self { line, noise, centre: variable.centre, spread: variable.spread, bounds: training.column.spec().bounds }
    }

    fn draw(&self, x: MatRef<'_, f64>, stream: &mut Stream) -> Vec<f64> {
        let (low, high) = self.bounds.unwrap_or((f64::MIN, f64::MAX));
        let value =
            |mean: f64| self.centre + self.spread * (mean + self.noise * stream.sample::<f64, _>(StandardNormal));
        let bounded = |value: f64| value.max(low.max(f64::MIN)).min(high.min(f64::MAX));
        self.line.predict(x).into_iter().map(value).map(bounded).collect()
    }

    fn log_likelihood(&self, row: RowRef<'_, f64>, value: f64) -> f64 {
        Linear.log_likelihood((value - self.centre) / self.spread, self.line.at(row), self.noise.max(1e-9))
    }

    fn is_sound(&self, width: usize, spec: &ColumnSpec) -> bool {
        self.line.fits(width) && spec.kind.is_quantity()
    }
}
