//! Mixtures of one kind, each fitted without one fold of the rows.
//!
//! A row draws rows like it into its component, so even a mixture from which its fold is
//! subtracted afterwards remembers its cells. Each mixture is therefore fitted from the start
//! without its fold. It alone predicts that fold's known cells; a gap gets the mean of all.

use missing_core::Run;
use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::simd::vectorised;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::mixture::{Mixture, Points, RowFit, Shape};
use super::mixture_fit::MixtureSettings;
use super::sheet::{Opinions, ROWS_A_TASK, Sheet, on_plain_scale};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Committee {
    /// The index of the view whose scales it uses.
    pub view: usize,
    members: Vec<Mixture>,
}

/// Which member has not seen a training row. Each committee deals the rows in its own way.
fn fold_of(row: usize, committee: usize, folds: usize) -> usize {
    row / (committee + 1) % folds
}

impl Committee {
    /// Fits the committee with this index, on the scales of `view`.
    pub fn fit(
        index: usize,
        settings: MixtureSettings,
        (view, encoding): (usize, &Encoding),
        sheet: &Sheet,
        run: &Run,
    ) -> Self {
        let points = Points::new(encoding, &sheet.cells);
        let member = |fold: usize| {
            let rows: Vec<usize> =
                (0..sheet.rows()).filter(|&row| fold_of(row, index, settings.folds) != fold).collect();
            settings.fit(&points, &rows, &mut run.unit("committee", index).stream("member", fold))
        };
        Self { view, members: (0..settings.folds).into_par_iter().map(member).collect() }
    }

    pub fn has_shape(&self, shape: &Shape) -> bool {
        !self.members.is_empty() && self.members.iter().all(|member| member.has_shape(shape))
    }

    /// Predicts the wanted cells. `fitted_as` is the committee's index if it was fitted on this sheet.
    pub fn predict(&self, sheet: &Sheet, own: &Encoding, plain: &Encoding, fitted_as: Option<usize>) -> Opinions {
        let mut opinions = Opinions::blank(own, sheet.rows());
        let (places, width, folds) = (&opinions.places, opinions.width, self.members.len());
        let task = |(task, numbers): (usize, &mut [f32])| {
            let first = task * ROWS_A_TASK;
            let points = Points::new(own, &sheet.cells[first * sheet.width..][..numbers.len() / width * sheet.width]);
            let (mut fit, mut shares, mut probabilities) =
                (RowFit::default(), vec![0.0; sheet.width], vec![0.0; width]);
            vectorised(
                #[inline(always)]
                || {
                    for (fold, member) in self.members.iter().enumerate() {
                        for (at, numbers) in numbers.chunks_exact_mut(width).enumerate() {
                            let (row, point) = (first + at, points.row(at));
                            let on_known = fitted_as
                                .map_or(1.0 / folds as f32, |index| f32::from(fold_of(row, index, folds) == fold));
                            for (variable, share) in shares.iter_mut().enumerate() {
                                let if_wanted =
                                    if sheet.cell(row, variable).is_nan() { 1.0 / folds as f32 } else { on_known };
                                *share = if sheet.wants(row, variable) { if_wanted } else { 0.0 };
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
        opinions.numbers.par_chunks_mut(ROWS_A_TASK * width).enumerate().for_each(task);
        opinions
    }
}
