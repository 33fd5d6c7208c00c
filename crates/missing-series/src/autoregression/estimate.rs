//! The coefficients from complete windows.
//!
//! Each channel is first regressed on its own lags. What that leaves is regressed on the last rows of all
//! channels, with the ridge that generalised cross-validation prefers (Golub, Heath and Wahba 1979). So the
//! model is shrunk towards separate series, as far as the data ask and whatever their noise.

use faer::{Mat, MatRef, Side};
use missing_numeric::least_squares::{self, Cholesky};
use rayon::prelude::*;

use super::dynamics::{Dynamics, Lags, product};
use super::sheet::Window;

/// The least innovation, as a share of a channel's variance. Less would be lost in single precision.
const LEAST_VARIANCE: f64 = 1e-9;
const OWN_RIDGE: f64 = 1e-10;
/// The ridges across channels, from this power of ten up, in halves.
const RIDGES: std::ops::Range<i32> = -8..7;
/// A prior sums up more rows than it weighs, so it has less noise than those would.
const PRIOR_WORTH: f64 = 2.0;

pub fn dynamics(windows: &[Window], lags: &Lags) -> Dynamics {
    let channels = windows[0].cells.ncols();
    let own = (0..channels).into_par_iter().flat_map_iter(|channel| own_coefficients(windows, channel, lags)).collect();
    let own = Dynamics::separate(channels, own, lags);
    Moments::of(windows, &own, lags).dynamics(own, lags)
}

/// The weighted sums of products of three terms for each channel: its innovation under its own lags, its last
/// value, and its last change, which is far less collinear with that than the value before.
#[derive(Clone, Debug)]
pub struct Moments {
    sums: Mat<f64>,
    rows: f64,
}

impl Moments {
    /// `own` has no coefficients across channels.
    pub fn of(windows: &[Window], own: &Dynamics, lags: &Lags) -> Self {
        let width = (1 + lags.across()) * own.channels;
        let gram = |Window { cells, weights, fitted, .. }: &Window| {
            let (innovations, roots) =
                (own.innovations(cells.as_ref(), lags), Vec::from_iter(fitted.iter().map(|&row| weights[row].sqrt())));
            let mut terms = Mat::<f32>::zeros(fitted.len(), width);
            for term in 0..width {
                let [innovations, cells] = [&innovations, cells].map(|matrix| matrix.col_as_slice(term % own.channels));
                let part = term / own.channels;
                let value = |row: usize| match part {
                    0 => innovations[row - lags.longest()],
                    1 => cells[row - 1],
                    _ => cells[row + 1 - part] - cells[row - part],
                };
                terms
                    .col_as_slice_mut(term)
                    .iter_mut()
                    .zip(fitted.iter().zip(&roots))
                    .for_each(|(term, (&row, root))| *term = root * value(row));
            }
            product(terms.transpose(), terms.as_ref())
        };
        let grams: Vec<Mat<f32>> = windows.par_iter().map(gram).collect();
        let sums = Mat::from_fn(width, width, |i, j| grams.iter().map(|gram| f64::from(gram[(i, j)])).sum());
        Self { sums, rows: windows.iter().map(|window| window.fitted.len()).sum::<usize>().max(1) as f64 }
    }

    /// These moments with those of a prior, which counts as so many rows.
    pub fn with_prior(self, prior: &Self, rows: f64) -> Self {
        let size = |moments: &Self| {
            (0..moments.sums.nrows()).map(|at| moments.sums[(at, at)].max(1e-30).ln()).sum::<f64>()
                / moments.sums.nrows() as f64
        };
        let factor = (size(&self) - size(prior)).exp() * rows / self.rows;
        Self { sums: self.sums + &prior.sums * faer::Scale(factor), rows: self.rows + PRIOR_WORTH * rows }
    }

    /// The separate series `own`, with all that joins them.
    pub fn dynamics(&self, own: Dynamics, lags: &Lags) -> Dynamics {
        let (channels, square) = (own.channels, own.channels * own.channels);
        let (slopes, left) = ridge_regression(self.sums.as_ref(), channels, self.rows);
        let across = |at: usize| {
            let (lag, to, from) = (at / square, at / channels % channels, at % channels);
            let slope = |part: usize| if part < lags.across() { slopes[(part * channels + from, to)] } else { 0.0 };
            (slope(lag + 1) + if lag == 0 { slope(0) } else { -slope(lag) }) as f32
        };
        let precision = shrunk_inverse(left.as_ref(), self.rows);
        let levels = shrunk_inverse(self.sums.submatrix(channels, channels, channels, channels), self.rows);
        let entries = |entry: &dyn Fn(usize, usize) -> f64| {
            (0..square).map(|at| entry(at % channels, at / channels) as f32).collect()
        };
        Dynamics {
            across: (0..lags.across() * square).map(across).collect(),
            precision: entries(&|from, to| precision[(from, to)]),
            regression: entries(&|from, to| if from == to { 0.0 } else { -levels[(from, to)] / levels[(to, to)] }),
            ..own
        }
    }
}

fn own_coefficients(windows: &[Window], channel: usize, lags: &Lags) -> Vec<f32> {
    let count = lags.all.len();
    let mut sums = Mat::<f64>::zeros(count + 1, count + 1);
    for Window { cells, open, weights, fitted, .. } in windows {
        // Known cells alone are predicted, so that the draws do not echo the last model.
        let rows = Vec::from_iter(
            fitted.iter().filter(|&&row| open[(row, channel)] == 0.0).map(|&row| (row, f64::from(weights[row].sqrt()))),
        );
        let (cells, lag) = (cells.col_as_slice(channel), |term: usize| lags.all.get(term).copied().unwrap_or(0));
        let terms =
            Mat::from_fn(rows.len(), count + 1, |at, term| rows[at].1 * f64::from(cells[rows[at].0 - lag(term)]));
        sums += least_squares::gram(terms.as_ref());
    }
    let factor = Cholesky::new(sums.submatrix(0, 0, count, count), OWN_RIDGE);
    factor.solve(&sums.col_as_slice(count)[..count]).into_iter().map(|coefficient| coefficient as f32).collect()
}

/// The slopes of the first `targets` terms on the others, and the sums of products that they leave.
fn ridge_regression(sums: MatRef<'_, f64>, targets: usize, rows: f64) -> (Mat<f64>, Mat<f64>) {
    let (width, own) = (sums.nrows() - targets, sums.submatrix(0, 0, targets, targets));
    let lengths = Vec::from_iter((targets..sums.nrows()).map(|term| sums[(term, term)].sqrt().max(1e-20)));
    let correlations = Mat::from_fn(width, width, |i, j| sums[(targets + i, targets + j)] / (lengths[i] * lengths[j]));
    let Some(eigen) = correlations.self_adjoint_eigen(Side::Lower).ok().filter(|_| targets > 1) else {
        return (Mat::zeros(width, targets), own.to_owned());
    };
    let moments = Mat::from_fn(width, targets, |term, target| sums[(targets + term, target)] / lengths[term]);
    let along = least_squares::product(eigen.U().transpose(), moments.as_ref());
    let values = Vec::from_iter(eigen.S().column_vector().iter().map(|value| value.max(0.0)));
    let best_ridge = |target: usize| {
        let score = |ridge: f64| {
            let terms = values.iter().zip(along.col_as_slice(target));
            let explained: f64 =
                terms.map(|(value, along)| along * along * (value + 2.0 * ridge) / (value + ridge).powi(2)).sum();
            let freedom: f64 = values.iter().map(|value| value / (value + ridge)).sum();
            (own[(target, target)] - explained).max(1e-4 * own[(target, target)])
                / (1.0 - freedom / rows).max(1e-9).powi(2)
        };
        let scored = RIDGES.rev().map(|half| 10f64.powf(f64::from(half) / 2.0)).map(|ridge| (ridge, score(ridge)));
        scored.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(1.0, |best| best.0)
    };
    let ridges = Vec::from_iter((0..targets).map(best_ridge));
    let turned = Mat::from_fn(width, targets, |axis, target| along[(axis, target)] / (values[axis] + ridges[target]));
    let stretched = Mat::from_fn(width, targets, |axis, target| values[axis] * turned[(axis, target)]);
    let [once, twice] = [along, stretched].map(|part| least_squares::product(turned.transpose(), part.as_ref()));
    let slopes = least_squares::product(eigen.U(), turned.as_ref());
    (
        Mat::from_fn(width, targets, |term, target| slopes[(term, target)] / lengths[term]),
        Mat::from_fn(targets, targets, |i, j| own[(i, j)] - once[(i, j)] - once[(j, i)] + twice[(i, j)]),
    )
}

/// The inverse of a covariance, shrunk towards its diagonal by the channels for each row.
fn shrunk_inverse(sums: MatRef<'_, f64>, rows: f64) -> Mat<f64> {
    let size = sums.nrows();
    let shrinkage = ((size - 1) as f64 / rows).max(1e-4);
    let entry = |i: usize, j: usize| {
        let covariance = sums[(i, j)] / rows;
        if i == j { covariance.max(0.0) * (1.0 + shrinkage) + LEAST_VARIANCE } else { covariance }
    };
    Cholesky::new(Mat::from_fn(size, size, entry).as_ref(), 0.0).inverse()
}
