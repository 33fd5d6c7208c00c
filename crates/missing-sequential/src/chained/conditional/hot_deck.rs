//! The approximate Bayesian bootstrap (Rubin and Schenker 1986): any donor in a bootstrap sample of the
//! known values. It ignores the other columns, so relations between them come out too weak.

use faer::MatRef;
use missing_core::{ColumnSpec, Stream, packed};
use serde::{Deserialize, Serialize};

use super::interface::{ConditionalModel, Description, Training};
use crate::chained::resample::{are_donors, bootstrap, pick};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HotDeck {
    #[serde(with = "packed")]
    donors: Vec<f64>,
}

impl ConditionalModel for HotDeck {
    const DESCRIPTION: Description = Description {
        name: "hot-deck",
        about: "A random draw from the column's known values",
        donors: None,
        draws_labels: true,
        uses_predictors: false,
    };
    type Kept = ();

    fn fit(training: Training<'_>, (): &mut (), _: &mut Vec<f64>) -> Self {
        Self { donors: bootstrap(training.values, training.stream) }
    }

    fn draw(&self, x: MatRef<'_, f64>, stream: &mut Stream) -> Vec<f64> {
        (0..x.nrows()).map(|_| pick(&self.donors, stream)).collect()
    }

    fn is_sound(&self, _: usize, spec: &ColumnSpec) -> bool {
        are_donors(&self.donors, spec)
    }
}
