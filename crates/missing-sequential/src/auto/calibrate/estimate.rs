//! A value for one cell, with how far it can be trusted.

use missing_core::{Fill, Prediction, Source, Trust};

/// What is said of one cell.
#[derive(Clone, Copy, Debug)]
pub struct CellEstimate {
    pub prediction: Prediction,
    pub source: Source,
    pub trust: Trust,
    /// Which of the column's laws gave it.
    pub law: Option<usize>,
}

impl CellEstimate {
    /// The squared error, or the chance of a wrong label, that the model expects.
    pub fn expected_loss(&self) -> f64 {
        match self.prediction {
            Prediction::Quantity { spread, .. } => spread * spread,
            Prediction::Label { probability, .. } => 1.0 - probability,
            Prediction::None => f64::NAN,
        }
    }

    pub fn fill(&self, row: usize) -> Fill {
        Fill { row, value: self.value(), source: self.source, trust: self.trust }
    }

    pub fn value(&self) -> f64 {
        match self.prediction {
            Prediction::Quantity { value, .. } | Prediction::Label { value, .. } => value,
            Prediction::None => f64::NAN,
        }
    }
}
