//! One multivariate normal model of all variables, from which any one is left out in closed form.
//!
//! With P the precision, C = P_gg⁻¹ the covariance of a row's gaps g, and d the row less the mean, a
//! known block b has, given the other known cells, the precision S = P_bb − P_bg·C·P_gb and the mean
//! x_b − S⁻¹·(P·d)_b (Sundararajan and Keerthi 2001). The gaps move with it, so a training row looks
//! exactly like a row that lacks the cell. Labels follow by linear discriminant analysis.

use std::ops::Range;

use missing_numeric::encoding::{Classes, Code, Encoding};
use missing_numeric::folds::Folds;
use missing_numeric::gaussian::{Conditioned, Em, Gaussian, Rows};
use missing_numeric::least_squares::{Cholesky, dot};
use missing_numeric::simd::vectorised;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sparse;
use crate::auto::sample::{CellPredictions, ROWS_A_TASK, Sample, on_plain_scale};

/// The rows that an early step of EM reads, for each encoded column.
const ROWS_A_COLUMN: usize = 40;
const EARLY_STEPS: usize = 9;
/// Each variance is raised by this share times encoded columns over rows.
const RIDGE: f64 = 0.075;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GaussianModel {
    pub encoding: Encoding,
    pub model: Gaussian,
}

/// A row with its gaps filled, and how those fills move when a variable is left out.
#[derive(Clone, Default)]
pub struct CompletedRow {
    cells: Vec<f32>,
    gaps: Vec<u16>,
    /// For each variable, a shift for each gap.
    shifts: Vec<f32>,
}

impl CompletedRow {
    /// Writes the encoded row as it would be filled without `variable`, whose own cells stay.
    #[inline]
    pub fn write_without(&self, variable: usize, features: &mut [f32]) {
        features[..self.cells.len()].copy_from_slice(&self.cells);
        for (&gap, shift) in self.gaps.iter().zip(&self.shifts[variable * self.gaps.len()..]) {
            features[usize::from(gap)] += shift;
        }
    }
}

impl GaussianModel {
    /// The model of all rows, and one without each fold.
    pub fn fit(
        encoding: Encoding,
        sample: &Sample,
        folds: &Folds,
        degrees_of_freedom: Option<f64>,
    ) -> (Self, Vec<Gaussian>) {
        let cells = encoding.encode_rows(&sample.cells);
        let rows = Rows { cells: &cells, width: encoding.width() };
        let count = rows.count();
        let ridge = |count: usize| RIDGE * rows.width as f64 / count as f64;
        let mut model = Gaussian::unit(rows.width);
        let length = count.min(1000.max(ROWS_A_COLUMN * rows.width));
        for step in 0..EARLY_STEPS {
            let chosen: Vec<usize> = (0..length).map(|at| (step * length + at) % count).collect();
            model = model.moments(rows, &chosen, degrees_of_freedom).model(ridge(length));
        }
        // The last steps weigh each fold by a model of the others, so that no row vouches for itself.
        let mut models = vec![model.clone(); folds.count()];
        let em_for = |count: usize| Em { steps: 1, tolerance: 0.0, ridge: ridge(count), degrees_of_freedom };
        for _ in 0..if 2 * length < count { 1 } else { 3 } {
            (model, models) = Gaussian::without_each_fold(&models, rows, folds, em_for(count));
        }
        let (model, models) = sparse::refit((model, models), &encoding.blocks(), rows, folds, em_for);
        (Self { encoding, model }, models)
    }

    /// Labels are predicted by linear discriminant analysis. By Bayes' rule, the density of the other
    /// cells given a class is that of its indicators given those cells, over their marginal one.
    /// This is the part that no row changes: each class's log share, less that marginal.
    fn class_priors(&self, model: &Gaussian, places: &[Range<usize>], width: usize) -> Vec<f32> {
        let (mut priors, mut work) = (vec![0.0; width], LeaveOut::default());
        for ((code, block), place) in self.encoding.codes.iter().zip(self.encoding.blocks()).zip(places) {
            let Code::Labels(classes) = code else { continue };
            work.factor
                .refactor(block.len(), |i, j| model.covariance[(block.start + i) * model.width() + block.start + j]);
            work.factor.write_inverse(&mut work.precision_of_block);
            work.offsets = vec![0.0; block.len()];
            let priors = &mut priors[place.clone()];
            work.class_scores(&model.mean[block], classes, priors);
            priors.iter_mut().zip(classes.shares()).for_each(|(prior, share)| *prior = share.ln() as f32 - *prior);
        }
        priors
    }

    /// Predicts the wanted cells; those of training rows by the model without their fold.
    pub fn predict(
        &self,
        out_of_fold: Option<(&Folds, &[Gaussian])>,
        sample: &Sample,
        plain: &Encoding,
        completes: bool,
    ) -> (CellPredictions, Vec<CompletedRow>) {
        let mut predictions = CellPredictions::blank(plain, sample.rows());
        let models = out_of_fold.map_or(std::slice::from_ref(&self.model), |(_, models)| models);
        let fold_of = |row: usize| out_of_fold.map_or(0, |(folds, _)| folds.of(row));
        let (blocks, places, width) = (self.encoding.blocks(), &predictions.places, predictions.width);
        let priors: Vec<Vec<f32>> = models.iter().map(|model| self.class_priors(model, places, width)).collect();
        let task = |(task, numbers): (usize, &mut [f32])| {
            let first = task * ROWS_A_TASK;
            let encoded = self
                .encoding
                .encode_rows(&sample.cells[first * sample.width..][..numbers.len() / width * sample.width]);
            let (mut work, mut completed) = (LeaveOut::default(), Vec::new());
            vectorised(
                #[inline(always)]
                || {
                    for (at, numbers) in numbers.chunks_exact_mut(width).enumerate() {
                        let (row, model) = (first + at, &models[fold_of(first + at)]);
                        model.condition(&encoded[at * model.width()..][..model.width()], &mut work.row);
                        let gaps = work.row.gaps.len();
                        let mut shifts = vec![0.0; if completes { gaps * blocks.len() } else { 0 }];
                        for variable in (0..sample.width).filter(|&variable| sample.wants(row, variable)) {
                            let block = blocks[variable].clone();
                            work.leave_out(
                                model,
                                block.clone(),
                                shifts.get_mut(variable * gaps..(variable + 1) * gaps),
                            );
                            let numbers = &mut numbers[places[variable].clone()];
                            match (&self.encoding.codes[variable], &plain.codes[variable]) {
                                (Code::Quantity(own), Code::Quantity(plain)) => {
                                    let mean = model.mean[block.start] + work.offsets[0];
                                    numbers.copy_from_slice(&on_plain_scale(
                                        own,
                                        plain,
                                        mean,
                                        work.precision_of_block[0].recip().sqrt(),
                                    ));
                                }
                                (Code::Labels(classes), _) => {
                                    work.class_scores(&model.mean[block], classes, numbers);
                                    let priors = &priors[fold_of(row)][places[variable].clone()];
                                    numbers.iter_mut().zip(priors).for_each(|(score, prior)| *score += prior);
                                    softmax(numbers);
                                }
                                _ => {}
                            }
                        }
                        if completes {
                            let cells = work
                                .row
                                .offsets
                                .iter()
                                .zip(&model.mean)
                                .map(|(offset, mean)| (offset + mean) as f32)
                                .collect();
                            completed.push(CompletedRow {
                                cells,
                                gaps: work.row.gaps.iter().map(|&gap| gap as u16).collect(),
                                shifts,
                            });
                        }
                    }
                },
            );
            completed
        };
        let size = ROWS_A_TASK * width;
        let completed = if sample.rows() <= ROWS_A_TASK {
            task((0, &mut predictions.numbers))
        } else {
            predictions.numbers.par_chunks_mut(size).enumerate().flat_map_iter(task).collect()
        };
        (predictions, completed)
    }
}

/// The working memory for leaving one block out of a conditioned row.
#[derive(Default)]
struct LeaveOut {
    row: Conditioned,
    /// The block's conditional mean, as offsets from the model's mean.
    offsets: Vec<f64>,
    /// The block's conditional precision, by rows.
    precision_of_block: Vec<f64>,
    links: Vec<f64>,
    carried: Vec<f64>,
    factor: Cholesky,
}

impl LeaveOut {
    #[inline(always)]
    fn leave_out(&mut self, model: &Gaussian, block: Range<usize>, shifts: Option<&mut [f32]>) {
        let (row, size, gaps) = (&self.row, block.len(), self.row.gaps.len());
        self.offsets.clear();
        if let Ok(first) = row.gaps.binary_search(&block.start) {
            self.offsets.extend_from_slice(&row.offsets[block]);
            self.factor.refactor(size, |i, j| row.gap_covariance[(first + i) * gaps + first + j]);
            return self.factor.write_inverse(&mut self.precision_of_block);
        }
        // Moving the block by −d moves the gaps by C·P_gb·d.
        self.links.clear();
        self.carried.clear();
        for at in block.clone() {
            let (precision, start) = (model.precision_row(at), self.links.len());
            self.links.extend(row.gaps.iter().map(|&gap| precision[gap]));
            for gap in 0..gaps {
                self.carried.push(dot(&row.gap_covariance[gap * gaps..][..gaps], &self.links[start..]));
            }
        }
        self.precision_of_block.clear();
        self.precision_of_block.resize(size * size, 0.0);
        for i in 0..size {
            for j in 0..=i {
                let entry = model.precision_row(block.start + i)[block.start + j]
                    - dot(&self.links[i * gaps..][..gaps], &self.carried[j * gaps..]);
                (self.precision_of_block[i * size + j], self.precision_of_block[j * size + i]) = (entry, entry);
            }
        }
        self.offsets.extend_from_slice(&row.pulls[block.clone()]);
        if size == 1 {
            self.offsets[0] /= self.precision_of_block[0].max(f64::MIN_POSITIVE);
        } else {
            self.factor.refactor(size, |i, j| self.precision_of_block[i * size + j]);
            self.factor.solve_in_place(&mut self.offsets);
        }
        if let Some(shifts) = shifts {
            for (step, carried) in self.offsets.iter().zip(self.carried.chunks_exact(gaps.max(1))) {
                shifts.iter_mut().zip(carried).for_each(|(shift, carried)| *shift += (step * carried) as f32);
            }
        }
        self.offsets.iter_mut().zip(&row.offsets[block]).for_each(|(step, own)| *step = own - *step);
    }

    /// The log density of each class's indicators under the left-out block's law, over the first class's.
    #[inline(always)]
    fn class_scores(&mut self, means: &[f64], classes: &Classes, scores: &mut [f32]) {
        let size = means.len();
        let step = |at: usize| classes.deviation(at + 1).recip();
        for (at, offset) in self.offsets.iter_mut().enumerate() {
            *offset += means[at] + classes.shares()[at + 1] * step(at);
        }
        scores[0] = 0.0;
        for at in 0..size {
            let precision_of_block = &self.precision_of_block[at * size..][..size];
            scores[at + 1] =
                (step(at) * (dot(precision_of_block, &self.offsets) - 0.5 * step(at) * precision_of_block[at])) as f32;
        }
    }
}

/// Turns log odds into probabilities.
#[inline(always)]
fn softmax(scores: &mut [f32]) {
    let top = scores.iter().fold(f32::MIN, |top, &score| top.max(score));
    scores.iter_mut().for_each(|score| *score = if *score - top > -20.0 { (*score - top).exp() } else { 0.0 });
    let total = scores.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    scores.iter_mut().for_each(|score| *score /= total);
}
