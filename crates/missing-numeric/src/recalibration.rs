//! Makes a method's figures true of some cells that were hidden from it, whatever the method.
//!
//! Corridors grow by the conformal quantile of how far the true values lay outside them (Romano, Patterson and
//! Candès 2019). Probabilities shrink by the share of right labels over the share that was claimed.

use missing_core::chance::{SURPRISING, surprise};
use missing_core::{ColumnFills, Fill, HeldOut, Kind, Trust};
use serde::{Deserialize, Serialize};

use crate::corridor::Promise;
use crate::scores;

/// A promise is broken if it fails this much more often than it allows.
const LEAST_SHORTFALL: f64 = 0.05;

/// A hidden cell's true value, and its fill.
pub type Scored = (f64, Fill);

/// The scores of the `rows` of a column that have one of these settled fills.
pub fn scored(fills: &ColumnFills, rows: &[usize], truth: impl Fn(usize) -> f64) -> Vec<Scored> {
    let fill =
        |&row: &usize| Some((truth(row), fills.fills[fills.fills.binary_search_by_key(&row, |fill| fill.row).ok()?]));
    rows.iter().filter_map(fill).collect()
}

/// Whether corridors or probabilities failed more often than chance explains.
pub fn breaks_promise(cells: &[Scored], confidence: f64) -> bool {
    let outcome = |&(truth, fill): &Scored| match fill.trust {
        Trust::Corridor { low, high } => Some((!(low..=high).contains(&truth), 1.0 - confidence)),
        Trust::Probability(probability) => Some((truth != fill.value, 1.0 - probability)),
        Trust::Unknown | Trust::Extrapolated => None,
    };
    let outcomes: Vec<(bool, f64)> = cells.iter().filter_map(outcome).collect();
    let allowed = outcomes.iter().map(|outcome| outcome.1).sum::<f64>() / outcomes.len().max(1) as f64;
    surprise(outcomes.iter().filter(|outcome| outcome.0).count(), outcomes.len(), allowed + LEAST_SHORTFALL)
        >= SURPRISING
}

/// The figures of one column.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Recalibration {
    /// The error of the cells.
    pub held_out: HeldOut,
    /// What each side of a corridor grows by; `None` if too few cells had one to tell.
    margin: Option<f64>,
    /// What a probability is multiplied by.
    certainty: f64,
}

impl Recalibration {
    /// `typical` is the column's mean or mode. `None` without cells.
    pub fn fit(kind: Kind, cells: &[Scored], typical: f64, promise: Promise) -> Option<Self> {
        let (mut outside, mut right, mut claimed) = (Vec::new(), 1.0, 1.0);
        for &(truth, fill) in cells {
            match fill.trust {
                Trust::Corridor { low, high } => outside.push((low - truth).max(truth - high).max(0.0)),
                Trust::Probability(own) => (right, claimed) = (right + f64::from(truth == fill.value), claimed + own),
                Trust::Unknown | Trust::Extrapolated => {}
            }
        }
        let held_out = scores::held_out(kind, cells.iter().map(|(truth, fill)| (*truth, fill.value)), typical)?;
        Some(Self { held_out, margin: promise.half_width(outside), certainty: f64::min(right / claimed, 1.0) })
    }

    /// Gives fills these figures.
    pub fn apply(&self, fills: &mut ColumnFills) {
        fills.held_out = Some(self.held_out);
        for fill in &mut fills.fills {
            fill.trust = match (fill.trust, self.margin) {
                (Trust::Corridor { low, high }, Some(margin)) => {
                    Trust::Corridor { low: low - margin, high: high + margin }
                }
                (Trust::Corridor { .. }, None) => Trust::Unknown,
                (Trust::Probability(probability), _) => Trust::Probability(probability * self.certainty),
                (other, _) => other,
            };
        }
    }
}
