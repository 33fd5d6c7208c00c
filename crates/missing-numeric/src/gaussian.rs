//! One multivariate normal model of rows with gaps, fitted by EM (Dempster, Laird and Rubin 1977), or
//! its Student form, which weighs a row by (ν + p) / (ν + δ²) (Little 1988).
//!
//! With P the precision, a row's gaps g have, given its known cells k, the mean
//! μ_g − P_gg⁻¹·P_gk·(x_k − μ_k) and the covariance P_gg⁻¹.

use std::ops::Range;

use faer::{Mat, MatRef};
use missing_core::{Result, Stage, packed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::folds::Folds;
use crate::least_squares::{Cholesky, dot, gram, product};
use crate::simd::vectorised;

/// Rows whose moments one task sums. Fixed, so that sums do not depend on the threads.
const CHUNK: usize = 256;

/// Rows of equal width, stored one after another, with NaN for gaps.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// The cells.
    pub cells: &'a [f64],
    /// The cells in a row.
    pub width: usize,
}

impl Rows<'_> {
    /// The number of rows.
    pub fn count(&self) -> usize {
        self.cells.len().checked_div(self.width).unwrap_or(0)
    }

    /// One row.
    pub fn row(&self, at: usize) -> &[f64] {
        &self.cells[at * self.width..][..self.width]
    }
}

/// The settings of EM. Columns should be standardised, since it starts from the unit normal.
#[derive(Clone, Copy, Debug)]
pub struct Em {
    /// The most steps.
    pub steps: usize,
    /// It stops when no mean or covariance moves by more than this.
    pub tolerance: f64,
    /// Each variance is multiplied by `1 + ridge`.
    pub ridge: f64,
    /// The degrees of freedom of a Student model, which gives odd rows less weight.
    pub degrees_of_freedom: Option<f64>,
}

/// A mean and a covariance.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gaussian {
    /// The mean of each column.
    #[serde(with = "packed")]
    pub mean: Vec<f64>,
    /// The covariance, by rows.
    #[serde(with = "packed")]
    pub covariance: Vec<f64>,
    /// Its inverse, with zeros for constant and collinear columns.
    #[serde(with = "packed")]
    pub precision: Vec<f64>,
}

/// Expected sums over some rows, from which the next model follows.
#[derive(Clone, Debug)]
pub struct SufficientStatistics {
    weight: f64,
    sums: Vec<f64>,
    squares: Mat<f64>,
}

impl SufficientStatistics {
    fn empty(width: usize) -> Self {
        Self { weight: 0.0, sums: vec![0.0; width], squares: Mat::zeros(width, width) }
    }

    /// These moments with `factor` times the other's: 1 joins rows, -1 takes them out.
    fn plus(mut self, factor: f64, other: &Self) -> Self {
        self.weight += factor * other.weight;
        self.sums.iter_mut().zip(&other.sums).for_each(|(sum, other)| *sum += factor * other);
        self.squares += faer::Scale(factor) * &other.squares;
        self
    }

    /// The model that these moments imply.
    pub fn model(&self, ridge: f64) -> Gaussian {
        let (width, weight) = (self.sums.len(), self.weight.max(f64::MIN_POSITIVE));
        let mean: Vec<f64> = self.sums.iter().map(|sum| sum / weight).collect();
        let covariance = Mat::from_fn(width, width, |i, j| {
            let plain = self.squares[(i, j)] / weight - mean[i] * mean[j];
            // The floor keeps a column that one fold makes constant from seeming certain.
            if i == j { plain.max(0.0) + ridge * plain.max(0.1) } else { plain }
        });
        Gaussian::new(mean, &covariance)
    }
}

/// What a model says of one row. Reuse one to save allocations.
#[derive(Clone, Debug, Default)]
pub struct Conditioned {
    /// The row's gaps.
    pub gaps: Vec<usize>,
    /// Their covariance given the known cells, by rows.
    pub gap_covariance: Vec<f64>,
    /// The row minus the mean, with its gaps at their conditional means.
    pub offsets: Vec<f64>,
    /// The precision times the offsets: 0 at the gaps.
    pub pulls: Vec<f64>,
    factor: Cholesky,
    gap_pulls: Vec<f64>,
}

impl Gaussian {
    fn new(mean: Vec<f64>, covariance: &Mat<f64>) -> Self {
        let precision = Cholesky::new(covariance.as_ref(), 0.0).inverse();
        let flat = |matrix: &Mat<f64>| (0..mean.len()).flat_map(|j| matrix.col_as_slice(j)).copied().collect();
        Self { covariance: flat(covariance), precision: flat(&precision), mean }
    }

    /// This model of the columns outside `block`, joined to `other`'s regression of the block on them:
    /// the factored likelihood of Anderson (1957).
    pub fn with_regression_of(&self, block: Range<usize>, other: &Self) -> Self {
        let (width, first, size) = (self.width(), block.start, block.len());
        let precision = MatRef::from_row_major_slice(&other.precision, width, width).subrows(first, size);
        let noise = Cholesky::new(precision.subcols(first, size), 0.0).inverse();
        let mut slopes = faer::Scale(-1.0) * product(noise.as_ref(), precision);
        slopes.as_mut().subcols_mut(first, size).fill(0.0);
        let mut covariance = MatRef::from_row_major_slice(&self.covariance, width, width).to_owned();
        let cross = product(slopes.as_ref(), covariance.as_ref());
        covariance.as_mut().subrows_mut(first, size).copy_from(&cross);
        covariance.as_mut().subcols_mut(first, size).copy_from(cross.transpose());
        let own = noise + product(cross.as_ref(), slopes.transpose());
        covariance.as_mut().submatrix_mut(first, first, size, size).copy_from(own);
        let mut mean = self.mean.clone();
        for at in block {
            let shift = (0..width).map(|j| slopes[(at - first, j)] * (self.mean[j] - other.mean[j]));
            mean[at] = other.mean[at] + shift.sum::<f64>();
        }
        Self::new(mean, &covariance)
    }

    /// Fits a model to `rows`, and says whether it settled. `stage` advances by one a step.
    pub fn fit(rows: Rows<'_>, em: Em, stage: &Stage) -> Result<(Self, bool)> {
        let all: Vec<usize> = (0..rows.count()).collect();
        let mut model = Self::unit(rows.width);
        for step in 0..em.steps {
            let next = model.moments(rows, &all, em.degrees_of_freedom).model(em.ridge);
            let entries = |model: &Self| [model.mean.as_slice(), &model.covariance].concat();
            let settled =
                entries(&model).iter().zip(entries(&next)).all(|(old, new)| (old - new).abs() <= em.tolerance);
            model = next;
            stage.advance(if settled { em.steps - step } else { 1 })?;
            if settled {
                return Ok((model, true));
            }
        }
        Ok((model, false))
    }

    /// One step of EM that gives a model of all rows, and one without each fold. The E step reads a
    /// fold by its own one of `models`, so a row need not vouch for itself.
    pub fn without_each_fold(models: &[Self], rows: Rows<'_>, folds: &Folds, em: Em) -> (Self, Vec<Self>) {
        let part = |(fold, model): (usize, &Self)| model.moments(rows, &folds.split(fold).1, em.degrees_of_freedom);
        let parts: Vec<SufficientStatistics> = models.par_iter().enumerate().map(part).collect();
        let total = parts[1..].iter().fold(parts[0].clone(), |total, part| total.plus(1.0, part));
        (total.model(em.ridge), parts.par_iter().map(|part| total.clone().plus(-1.0, part).model(em.ridge)).collect())
    }

    /// The standard normal model, from which EM starts.
    pub fn unit(width: usize) -> Self {
        let identity: Vec<f64> = (0..width * width).map(|at| f64::from(at / width == at % width)).collect();
        Self { mean: vec![0.0; width], covariance: identity.clone(), precision: identity }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.mean.len()
    }

    /// Whether a model loaded from a file is whole, and has this many columns.
    pub fn has_width(&self, width: usize) -> bool {
        self.mean.len() == width
            && [&self.covariance, &self.precision].iter().all(|matrix| Some(matrix.len()) == width.checked_mul(width))
    }

    /// One row of the precision matrix.
    #[inline(always)]
    pub fn precision_row(&self, at: usize) -> &[f64] {
        &self.precision[at * self.width()..][..self.width()]
    }

    /// The E step: the expected moments of the `chosen` rows under this model.
    pub fn moments(&self, rows: Rows<'_>, chosen: &[usize], degrees_of_freedom: Option<f64>) -> SufficientStatistics {
        let chunk = CHUNK.max(chosen.len().div_ceil(64));
        let parts: Vec<SufficientStatistics> =
            chosen.par_chunks(chunk).map(|chosen| self.chunk_moments(rows, chosen, degrees_of_freedom)).collect();
        parts.iter().fold(SufficientStatistics::empty(rows.width), |total, part| total.plus(1.0, part))
    }

    fn chunk_moments(&self, rows: Rows<'_>, chosen: &[usize], degrees_of_freedom: Option<f64>) -> SufficientStatistics {
        let width = rows.width;
        let mut moments = SufficientStatistics::empty(width);
        let mut cells: Vec<f64> = chosen.iter().flat_map(|&row| rows.row(row)).copied().collect();
        let centre = |(at, cell): (usize, &f64)| if cell.is_nan() { 0.0 } else { cell - self.mean[at % width] };
        let offsets: Vec<f64> = cells.iter().enumerate().map(centre).collect();
        let as_columns = |cells, count| MatRef::from_column_major_slice(cells, width, count);
        let pulls = product(as_columns(&self.precision, width), as_columns(&offsets, chosen.len()));
        let mut state = Conditioned::default();
        vectorised(
            #[inline(always)]
            || {
                for (at, row) in cells.chunks_exact_mut(width.max(1)).enumerate() {
                    let (offsets, pulls) = (&offsets[at * width..][..width], pulls.col_as_slice(at));
                    self.solve_gaps(row, pulls, &mut state);
                    let (gaps, mut distance) = (&state.gaps, dot(offsets, pulls));
                    for (i, &gap) in gaps.iter().enumerate() {
                        row[gap] = self.mean[gap] - state.gap_pulls[i];
                        distance -= state.gap_pulls[i] * pulls[gap];
                        let squares = moments.squares.col_as_slice_mut(gap);
                        gaps.iter()
                            .zip(&state.gap_covariance[i * gaps.len()..])
                            .for_each(|(&other, spread)| squares[other] += spread);
                    }
                    let weight = degrees_of_freedom.map_or(1.0, |degrees_of_freedom| {
                        (degrees_of_freedom + (width - gaps.len()) as f64) / (degrees_of_freedom + distance.max(0.0))
                    });
                    moments.sums.iter_mut().zip(&*row).for_each(|(sum, cell)| *sum += weight * cell);
                    let root = weight.sqrt();
                    row.iter_mut().for_each(|cell| *cell *= root);
                    moments.weight += weight;
                }
            },
        );
        moments.squares += gram(MatRef::from_row_major_slice(&cells, chosen.len(), width));
        moments
    }

    /// Conditions the model on the known cells of `row`. The result depends on that row alone.
    #[inline(always)]
    pub fn condition(&self, row: &[f64], state: &mut Conditioned) {
        let (mut offsets, mut pulls) = (std::mem::take(&mut state.offsets), std::mem::take(&mut state.pulls));
        offsets.clear();
        offsets.extend(row.iter().zip(&self.mean).map(|(cell, mean)| if cell.is_nan() { 0.0 } else { cell - mean }));
        pulls.clear();
        for at in 0..row.len() {
            pulls.push(dot(self.precision_row(at), &offsets));
        }
        self.solve_gaps(row, &pulls, state);
        for (&gap, &solved) in state.gaps.iter().zip(&state.gap_pulls) {
            offsets[gap] = -solved;
            pulls.iter_mut().zip(self.precision_row(gap)).for_each(|(pull, precision)| *pull -= solved * precision);
        }
        (state.offsets, state.pulls) = (offsets, pulls);
    }

    /// Inverts only the gaps' block of the precision, which is far smaller than the known part.
    #[inline(always)]
    fn solve_gaps(&self, row: &[f64], pulls: &[f64], state: &mut Conditioned) {
        state.gaps.clear();
        state.gaps.extend((0..row.len()).filter(|&at| row[at].is_nan()));
        let gaps = &state.gaps;
        state.factor.refactor(gaps.len(), |i, j| self.precision[gaps[i] * row.len() + gaps[j]]);
        state.factor.write_inverse(&mut state.gap_covariance);
        state.gap_pulls.clear();
        state.gap_pulls.extend(gaps.iter().map(|&gap| pulls[gap]));
        state.factor.solve_in_place(&mut state.gap_pulls);
    }
}
