//! An ensemble of mixtures of one kind, each fitted without one fold of the rows (cross-fitting).
//!
//! A row draws rows like it into its component, so even a mixture from which its fold is
//! subtracted afterwards remembers its cells. Each mixture is therefore fitted from the start
//! without its fold. It alone predicts that fold's known cells; a gap gets the mean of all.

mod cholesky;
mod density;
mod em;
mod stored;

use missing_core::Run;
use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::simd::lanes::LANES;
use missing_numeric::simd::vectorised;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::auto::effort::Effort;
use crate::auto::sample::{CellPredictions, Holdout, ROWS_A_TASK, Sample, on_plain_scale};
use density::{Dimensions, Mixture, Points, RowPosterior};
use em::MixtureSettings;

const FEWEST_ROWS_FOR_MIXTURES: usize = 50;
const MOST_QUANTITIES_IN_MIXTURES: usize = 64;
const ROWS_A_COMPONENT: usize = 70;
/// The products that conditioning a mixture on one row may take.
const PRODUCTS_A_ROW: usize = 64_000;
const MOST_COMPONENTS: usize = 144;
/// For each mixture, what the greatest number of components is divided by, and the strength of its prior.
const SMALL_TABLE_MIXTURES: [(usize, f32); 4] = [(1, 0.35), (1, 2.0), (2, 2.0), (2, 0.35)];
const LARGE_TABLE_MIXTURES: [(usize, f32); 2] = [(1, 0.35), (3, 1.0)];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MixtureEnsemble {
    /// Whether it uses the robust scales.
    pub is_robust: bool,
    members: Vec<Mixture>,
}

/// Mixtures of several sizes, some loosely and some firmly held to the common shape, in turn
/// on robust and on plain scales.
pub fn settings_for(effort: Effort, encoding: &Encoding) -> Vec<MixtureSettings> {
    let dimensions = Dimensions::of(encoding);
    if effort.rows < FEWEST_ROWS_FOR_MIXTURES || dimensions.quantities > MOST_QUANTITIES_IN_MIXTURES {
        return Vec::new();
    }
    let affordable = PRODUCTS_A_ROW / (dimensions.quantities.pow(2) + 4 * encoding.codes.len());
    let largest = (effort.rows / ROWS_A_COMPONENT).min(affordable).min(MOST_COMPONENTS);
    let settings = |&(divisor, prior_strength): &(usize, f32)| {
        let components = (largest / divisor).max(2);
        let components = if components > LANES { (components + LANES / 2) / LANES * LANES } else { components };
        MixtureSettings { components, prior_strength, folds: if effort.is_small() { 4 } else { 3 } }
    };

    let members: &[(usize, f32)] = if effort.is_small() { &SMALL_TABLE_MIXTURES } else { &LARGE_TABLE_MIXTURES };
    members.iter().map(settings).collect()
}

impl MixtureEnsemble {
    /// Fits the ensemble with this index, which deals the rows in its own way.
    pub fn fit(
        index: usize,
        settings: MixtureSettings,
        (is_robust, encoding): (bool, &Encoding),
        (sample, holdout): (&Sample, &Holdout),
        run: &Run,
    ) -> Self {
        let (points, folds) = (Points::new(encoding, &sample.cells), holdout.folds(settings.folds, index));
        let member = |fold: usize| {
            settings.fit(&points, &folds.split(fold).0, &mut run.unit("committee", index).stream("member", fold))
        };
        Self { is_robust, members: (0..settings.folds).into_par_iter().map(member).collect() }
    }

    pub fn is_sound(&self, encoding: &Encoding) -> bool {
        let dimensions = &Dimensions::of(encoding);
        !self.members.is_empty() && self.members.iter().all(|member| member.has_dimensions(dimensions))
    }

    /// Predicts the wanted cells, as the ensemble with this index.
    pub fn predict(&self, sample: &Sample, own: &Encoding, plain: &Encoding, index: usize) -> CellPredictions {
        let mut predictions = CellPredictions::blank(own, sample.rows());
        let (places, width, folds) = (&predictions.places, predictions.width, self.members.len());
        let dealt = sample.holdout.map(|holdout| holdout.folds(folds, index));
        let task = |(task, numbers): (usize, &mut [f32])| {
            let first = task * ROWS_A_TASK;
            let points =
                Points::new(own, &sample.cells[first * sample.width..][..numbers.len() / width * sample.width]);
            let (mut fit, mut shares, mut probabilities) =
                (RowPosterior::default(), vec![0.0; sample.width], vec![0.0; width]);
            vectorised(
                #[inline(always)]
                || {
                    for (fold, member) in self.members.iter().enumerate() {
                        for (at, numbers) in numbers.chunks_exact_mut(width).enumerate() {
                            let (row, point) = (first + at, points.row(at));
                            let on_known =
                                dealt.as_ref().map_or(1.0 / folds as f32, |dealt| f32::from(dealt.of(row) == fold));
                            for (variable, share) in shares.iter_mut().enumerate() {
                                let if_wanted =
                                    if sample.cell(row, variable).is_nan() { 1.0 / folds as f32 } else { on_known };
                                *share = if sample.wants(row, variable) { if_wanted } else { 0.0 };
                            }
                            if shares.iter().all(|&share| share == 0.0) {
                                continue;
                            }
                            member.condition(point, &mut fit);
                            let (mut quantity, mut label, mut slot) = (0, 0, 0);
                            for ((codes, place), &share) in own.codes.iter().zip(&plain.codes).zip(places).zip(&shares)
                            {
                                let said = &mut probabilities[..place.len()];
                                if let (Code::Quantity(own), Code::Quantity(plain)) = codes {
                                    if share > 0.0 {
                                        let (mean, deviation) = member.quantity(point, quantity, &mut fit);
                                        said.copy_from_slice(&on_plain_scale(
                                            own,
                                            plain,
                                            mean.into(),
                                            deviation.into(),
                                        ));
                                    }
                                    quantity += 1;
                                } else {
                                    if share > 0.0 {
                                        member.classes(point.slots[label], slot, &mut fit, said);
                                    }
                                    (label, slot) = (label + 1, slot + place.len());
                                }
                                if share > 0.0 {
                                    numbers[place.clone()]
                                        .iter_mut()
                                        .zip(&*said)
                                        .for_each(|(sum, said)| *sum += share * said);
                                }
                            }
                        }
                    }
                },
            );
        };
        predictions.numbers.par_chunks_mut(ROWS_A_TASK * width).enumerate().for_each(task);
        predictions
    }
}
