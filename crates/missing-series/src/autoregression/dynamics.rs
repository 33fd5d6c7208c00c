//! The coefficients of the autoregression, and the linear maps that they make.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use missing_core::packed;
use missing_simd::vectorised;
use serde::{Deserialize, Serialize};

/// The lags that reach across channels.
const CROSS_LAGS: usize = 2;
pub const MOST_SHORT_LAGS: usize = 4;
const LONGEST_LAG: usize = 1500;
/// A lag needs a series of so many times its length.
const LENGTHS_A_LAG: usize = 6;

/// The lags on a channel's own past.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lags {
    /// Rising.
    pub all: Vec<usize>,
    /// The first so many are 1, 2 and so on.
    pub short: usize,
}

impl Lags {
    pub fn new(length: usize, cycles: &[f64]) -> Self {
        let short = (length / 10).clamp(1, MOST_SHORT_LAGS);
        let around = cycles.iter().map(|cycle| cycle.round() as usize).flat_map(|cycle| [cycle - 1, cycle, cycle + 1]);
        let fits = |&lag: &usize| lag > short && lag <= LONGEST_LAG && LENGTHS_A_LAG * lag <= length;
        let mut all = Vec::from_iter((1..=short).chain(around.filter(fits)));
        all.sort_unstable();
        all.dedup();
        Self { all, short }
    }

    pub fn longest(&self) -> usize {
        self.all.last().copied().unwrap_or(1)
    }

    pub fn across(&self) -> usize {
        self.short.min(CROSS_LAGS)
    }

    pub fn are_sound(&self) -> bool {
        (1..=MOST_SHORT_LAGS).contains(&self.short)
            && self.all.iter().copied().take(self.short).eq(1..=self.short)
            && self.all.is_sorted_by(|a, b| a < b)
            && self.longest() <= LONGEST_LAG
    }
}

/// Square matrices are stored by columns, and a column belongs to the channel that is predicted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dynamics {
    pub channels: usize,
    /// For each channel, a coefficient for each of its own lags.
    #[serde(with = "packed")]
    pub own: Vec<f32>,
    /// A matrix for each lag across channels.
    #[serde(with = "packed")]
    pub across: Vec<f32>,
    /// The inverse of the innovations' covariance.
    #[serde(with = "packed")]
    pub precision: Vec<f32>,
    /// The regression of each channel on the others of its row.
    #[serde(with = "packed")]
    pub regression: Vec<f32>,
}

pub fn product(left: MatRef<'_, f32>, right: MatRef<'_, f32>) -> Mat<f32> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    matmul(&mut result, Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// `sums += factor · values`.
pub fn add_times(sums: &mut [f32], factor: f32, values: &[f32]) {
    vectorised(
        #[inline(always)]
        || sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value),
    );
}

impl Dynamics {
    /// Series that follow only their `own` lags, and have no noise yet.
    pub fn separate(channels: usize, own: Vec<f32>, lags: &Lags) -> Self {
        Self {
            channels,
            own,
            across: vec![0.0; lags.across() * channels * channels],
            precision: Vec::new(),
            regression: Vec::new(),
        }
    }

    pub fn square<'a>(&self, entries: &'a [f32]) -> MatRef<'a, f32> {
        MatRef::from_column_major_slice(&entries[..self.channels * self.channels], self.channels, self.channels)
    }

    pub fn across_at(&self, lag: usize) -> MatRef<'_, f32> {
        self.square(&self.across[(lag - 1) * self.channels * self.channels..])
    }

    pub fn own_of(&self, channel: usize, lags: &Lags) -> &[f32] {
        &self.own[channel * lags.all.len()..][..lags.all.len()]
    }

    /// Writes the innovations of the rows past the longest lag.
    pub fn innovate(&self, cells: MatRef<'_, f32>, lags: &Lags, innovations: &mut Mat<f32>) {
        let (first, rows) = (lags.longest(), innovations.nrows());
        for channel in 0..self.channels {
            let own = innovations.col_as_slice_mut(channel);
            let cells = cells.col(channel).try_as_col_major().map_or(&[][..], |cells| cells.as_slice());
            own.copy_from_slice(&cells[first..]);
            lags.all
                .iter()
                .zip(self.own_of(channel, lags))
                .for_each(|(lag, factor)| add_times(own, -factor, &cells[first - lag..]));
        }
        for lag in (1..=lags.across()).filter(|_| self.channels > 1) {
            matmul(
                &mut *innovations,
                Accum::Add,
                cells.subrows(first - lag, rows),
                self.across_at(lag),
                -1.0,
                Par::Seq,
            );
        }
    }

    /// The transpose of [`innovate`](Self::innovate).
    pub fn trace_back(&self, innovations: &Mat<f32>, lags: &Lags, cells: &mut Mat<f32>) {
        let (first, rows) = (lags.longest(), innovations.nrows());
        for channel in 0..self.channels {
            let (cells, own) = (cells.col_as_slice_mut(channel), innovations.col_as_slice(channel));
            cells[..first].fill(0.0);
            cells[first..].copy_from_slice(own);
            lags.all
                .iter()
                .zip(self.own_of(channel, lags))
                .for_each(|(lag, factor)| add_times(&mut cells[first - lag..], -factor, own));
        }
        for lag in (1..=lags.across()).filter(|_| self.channels > 1) {
            let earlier = cells.as_mut().subrows_mut(first - lag, rows);
            matmul(earlier, Accum::Add, innovations, self.across_at(lag).transpose(), -1.0, Par::Seq);
        }
    }

    pub fn innovations(&self, cells: MatRef<'_, f32>, lags: &Lags) -> Mat<f32> {
        let mut innovations = Mat::zeros(cells.nrows() - lags.longest(), self.channels);
        self.innovate(cells, lags, &mut innovations);
        innovations
    }

    /// The squared Mahalanobis length of each innovation.
    pub fn innovation_sizes(&self, cells: MatRef<'_, f32>, lags: &Lags) -> Vec<f32> {
        let innovations = self.innovations(cells, lags);
        let (scaled, mut sizes) =
            (product(innovations.as_ref(), self.square(&self.precision)), vec![0.0; innovations.nrows()]);
        for channel in 0..self.channels {
            let terms = innovations.col_as_slice(channel).iter().zip(scaled.col_as_slice(channel));
            sizes.iter_mut().zip(terms).for_each(|(size, (a, b))| *size += a * b);
        }
        sizes
    }

    pub fn regressed(&self, cells: MatRef<'_, f32>) -> Mat<f32> {
        product(cells, self.square(&self.regression))
    }

    /// For each cell, the known share of its row, weighted by the squared partial correlations.
    pub fn support(&self, open: MatRef<'_, f32>) -> Mat<f32> {
        let precision = self.square(&self.precision);
        let mut weights = Mat::from_fn(self.channels, self.channels, |other, own| {
            if other == own { 0.0 } else { precision[(other, own)].powi(2) / precision[(other, other)].max(1e-30) }
        });
        for own in 0..self.channels {
            let total = weights.col(own).sum().max(1e-30);
            weights.col_as_slice_mut(own).iter_mut().for_each(|weight| *weight /= total);
        }
        product(
            Mat::from_fn(open.nrows(), open.ncols(), |row, channel| 1.0 - open[(row, channel)]).as_ref(),
            weights.as_ref(),
        )
    }

    pub fn is_sound(&self, channels: usize, lags: &Lags) -> bool {
        let square = channels * channels;
        [self.channels, self.own.len(), self.across.len(), self.precision.len(), self.regression.len()]
            == [channels, channels * lags.all.len(), lags.across() * square, square, square]
    }
}
