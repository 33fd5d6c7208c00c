//! k nearest neighbours, weighted by inverse squared distance (Shepard 1968): Σ yᵢ/dᵢ² / Σ 1/dᵢ².
//!
//! A quantity gets a second candidate: the blend of the earlier learners, plus the same mean of what
//! that missed the neighbours by.

use missing_core::packed;
use missing_numeric::encoding::Code;
use serde::{Deserialize, Serialize};

use super::blend::Blend;
use super::joint::Joint;
use super::learner::{BaseLearner, Predictions};
use crate::auto::joint::{DonorPool, JointModels, NearestDonors};
use crate::auto::query::{NamedValues, Query, Training};

pub const NEIGHBOURS: &str = "neighbours";
/// A hint: how far the nearest row that knows the cell is.
pub const NEIGHBOUR_DISTANCE: &str = "neighbour distance";
/// The rows among which neighbours are sought, at most. Rare labels need more, to meet their like.
const MOST_DONORS: usize = 8_000;
const MOST_DONORS_WITH_RARE_LABELS: usize = 20_000;
/// The search is quadratic. Past this many rows, a variable gets it only if on `TRIAL_ROWS` rows it
/// leaves no more than `TRIAL_SHARE` of the joint models' squared error.
const MOST_ROWS_UNTRIED: usize = 4000;
const TRIAL_ROWS: usize = 700;
const TRIAL_SHARE: f64 = 0.75;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Neighbours {
    earlier: Blend,
    /// By donor, its quantity or class.
    #[serde(with = "packed")]
    cells: Vec<f32>,
    /// By donor, what `earlier` missed its quantity by; empty for labels.
    #[serde(with = "packed")]
    residuals: Vec<f32>,
}

impl BaseLearner for Neighbours {
    fn fit(known: Query<'_>, _: Training<'_>, so_far: &mut Predictions) -> Option<Self> {
        let (donors, is_quantity) = (known.joint.donors_for(known.variable)?, known.outputs() == 1);
        let earlier = Blend::fit(&so_far.candidates, &known.truth(), known.outputs());
        let (mut cells, mut residuals) = (vec![0.0; donors], vec![0.0; if is_quantity { donors } else { 0 }]);
        let rows = known.rows.iter().zip(known.cells()).zip(earlier.of(&so_far.candidates, known));
        for ((&row, cell), blended) in rows.filter(|it| *it.0.0 < donors) {
            cells[row] = cell;
            residuals.get_mut(row).into_iter().for_each(|residual| *residual = cell - blended);
        }
        Some(Self { earlier, cells, residuals }).inspect(|neighbours| neighbours.predict(known, so_far))
    }

    fn predict(&self, query: Query<'_>, so_far: &mut Predictions) {
        let Some(nearest) = query.nearest() else { return };
        self.add_candidates(query, nearest, &mut so_far.candidates);
        let distance = |&row: &usize| nearest.of(row, query.variable).next().map_or(3.0, |found| found.1.sqrt());
        so_far.hints.push(NEIGHBOUR_DISTANCE, query.rows.iter().map(distance).collect());
    }

    fn is_sound(&self, joint: &JointModels, variable: usize) -> bool {
        let is_quantity = matches!(joint.plain().codes[variable], Code::Quantity(_));
        joint.donors_for(variable) == Some(self.cells.len())
            && (!is_quantity || self.residuals.len() == self.cells.len())
    }
}

impl Neighbours {
    /// A row without donors keeps the earlier blend.
    fn add_candidates(&self, query: Query<'_>, nearest: &NearestDonors, candidates: &mut NamedValues) {
        let (outputs, mut adjusted) = (query.outputs(), self.earlier.of(candidates, query));
        let mut direct = adjusted.clone();
        for (at, &row) in query.rows.iter().enumerate() {
            let found = nearest.of(row, query.variable).map(|(donor, distance)| (donor, distance.max(1e-6).powi(-2)));
            let total: f32 = found.clone().map(|found| found.1).sum();
            if total > 0.0 {
                let direct = &mut direct[at * outputs..][..outputs];
                direct.fill(0.0);
                for (donor, weight) in found {
                    if outputs == 1 {
                        direct[0] += self.cells[donor] * weight / total;
                        adjusted[at] += self.residuals[donor] * weight / total;
                    } else {
                        direct[(self.cells[donor] as usize).min(outputs - 1)] += weight / total;
                    }
                }
            }
        }
        candidates.push(NEIGHBOURS, direct);
        if outputs == 1 {
            candidates.push("neighbours' residuals", adjusted);
        }
    }
}

/// The donors of a group, if any variable has a use for them. `any` asks about its training rows.
pub fn useful_donors(any: Query<'_>) -> Option<DonorPool> {
    let sample = any.sample;
    let has_rare_labels = any.encoding().codes.iter().any(|code| matches!(code, Code::Labels(it) if it.has_rare()));
    let most = if has_rare_labels { MOST_DONORS_WITH_RARE_LABELS } else { MOST_DONORS };
    let mut pool = DonorPool::new(any.joint.robust(), sample, most);
    if sample.rows() > MOST_ROWS_UNTRIED {
        let nearest = pool.search(sample, TRIAL_ROWS);
        for variable in (0..sample.width).filter(|&variable| sample.targets[variable]) {
            let rows: Vec<usize> = (0..TRIAL_ROWS).filter(|&row| !sample.cell(row, variable).is_nan()).collect();
            let trial = Query { variable, rows: &rows, ..any };
            pool.serves[variable] = share_left(trial, &nearest, pool.donors.rows()) <= TRIAL_SHARE;
        }
    }
    (has_rare_labels || pool.serves.contains(&true)).then_some(pool)
}

/// The share of the joint models' squared error that is left once neighbours join their blend.
fn share_left(trial: Query<'_>, nearest: &NearestDonors, donors: usize) -> f64 {
    let (truth, mut so_far) = (trial.truth(), Predictions::default());
    Joint {}.predict(trial, &mut so_far);
    let blended = |candidates: &NamedValues| {
        let blend = Blend::fit(candidates, &truth, trial.outputs());
        let errors = blend.of(candidates, trial).into_iter().zip(&truth).map(|(guess, truth)| f64::from(guess - truth));
        (errors.map(|error| error.powi(2)).sum::<f64>(), blend)
    };
    let (before, earlier) = blended(&so_far.candidates);
    let cells = Query { rows: &Vec::from_iter(0..donors), ..trial }.cells();
    Neighbours { earlier, cells, residuals: vec![0.0; donors] }.add_candidates(trial, nearest, &mut so_far.candidates);
    blended(&so_far.candidates).0 / before
}
