//! The likeliest open cells of a window, by preconditioned conjugate gradients (Hestenes and Stiefel 1952).
//!
//! They minimise the sum of the squared Mahalanobis lengths of the innovations. The preconditioner solves each
//! channel's short lags exactly, so a long gap in a smooth series takes no more steps than a short one. Shaking
//! the innovations first gives an exact draw from the posterior (Papandreou and Yuille 2010).

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};
use missing_core::Stream;
use missing_numeric::least_squares::{Cholesky, dot};
use rand::RngExt;

use super::dynamics::{Dynamics, Lags, MOST_SHORT_LAGS as BAND, product};
use super::sheet::Window;

const MOST_STEPS: usize = 40;
/// It stops when a step gains this little for each open cell, in variances of an innovation.
const TOLERANCE: f64 = 5e-4;
/// The precision of a cell that has no past: that of the channel's own spread.
const FIRST_ROWS_PRIOR: f64 = 0.5;

/// Sets the open cells to their likeliest values, or with a `stream` to a draw.
pub fn solve(window: &mut Window, dynamics: &Dynamics, lags: &Lags, stream: Option<&mut Stream>) {
    let (rows, channels) = window.cells.shape();
    let mut open = Vec::new();
    for channel in 0..channels {
        open.extend(
            window.open.col_as_slice(channel).iter().enumerate().filter(|it| *it.1 > 0.0).map(|it| (it.0, channel)),
        );
    }
    if open.is_empty() {
        return;
    }
    let weights = &window.weights;
    let preconditioner = Banded::new(&open, weights, dynamics, lags);
    let [mut innovations, mut scaled] = [(); 2].map(|()| Mat::<f32>::zeros(rows - lags.longest(), channels));
    let [mut gradients, mut scattered] = [(); 2].map(|()| Mat::<f32>::zeros(rows, channels));
    let mut gradient = |cells: &Mat<f32>, shake: Option<Mat<f32>>| {
        dynamics.innovate(cells.as_ref(), lags, &mut innovations);
        matmul(&mut scaled, Accum::Replace, &innovations, dynamics.square(&dynamics.precision), 1.0, Par::Seq);
        for channel in 0..channels {
            scaled
                .col_as_slice_mut(channel)
                .iter_mut()
                .zip(&weights[lags.longest()..])
                .for_each(|(cell, weight)| *cell *= weight);
        }
        shake.into_iter().for_each(|shake| scaled -= shake);
        dynamics.trace_back(&scaled, lags, &mut gradients);
        Vec::from_iter(
            open.iter().map(|&cell| f64::from(gradients[cell]) + prior(weights[cell.0]) * f64::from(cells[cell])),
        )
    };
    let tolerance = TOLERANCE * if stream.is_some() { 10.0 } else { 1.0 } * open.len() as f64;
    let mut residual =
        gradient(&window.cells, stream.map(|stream| shake(dynamics, &weights[lags.longest()..], stream)));
    let mut direction = preconditioner.solve(&residual);
    let (mut size, mut change) = (dot(&residual, &direction), vec![0.0; open.len()]);
    for _ in 0..MOST_STEPS {
        open.iter().zip(&direction).for_each(|(&cell, &value)| scattered[cell] = value as f32);
        let curved = gradient(&scattered, None);
        let step = size / dot(&direction, &curved);
        if !(step.is_finite() && step > 0.0) {
            break;
        }
        change.iter_mut().zip(&direction).for_each(|(change, direction)| *change += step * direction);
        if step * size < tolerance {
            break;
        }
        residual.iter_mut().zip(&curved).for_each(|(residual, curved)| *residual -= step * curved);
        let next = preconditioner.solve(&residual);
        let next_size = dot(&residual, &next);
        direction.iter_mut().zip(next).for_each(|(direction, next)| *direction = next + next_size / size * *direction);
        size = next_size;
    }
    // An explosive model must not run away across a long gap.
    open.iter()
        .zip(change)
        .for_each(|(&cell, change)| window.cells[cell] = (window.cells[cell] - change as f32).clamp(-30.0, 30.0));
}

fn prior(weight: f32) -> f64 {
    if weight == 0.0 { FIRST_ROWS_PRIOR } else { 1e-6 }
}

/// Noise whose covariance is the weighted precision. Only its first two moments matter, so it is uniform.
fn shake(dynamics: &Dynamics, weights: &[f32], stream: &mut Stream) -> Mat<f32> {
    let (channels, precision) = (dynamics.channels, dynamics.square(&dynamics.precision));
    let precision = Mat::from_fn(channels, channels, |i, j| f64::from(precision[(i, j)]));
    let (factor, mut root) = (Cholesky::new(precision.as_ref(), 1e-6), Mat::<f32>::zeros(channels, channels));
    for channel in 0..channels {
        // The factor's inverse times the precision is its transpose.
        let mut column = precision.col_as_slice(channel).to_vec();
        factor.whiten(&mut column);
        root.col_as_slice_mut(channel).iter_mut().zip(column).for_each(|(entry, value)| *entry = value as f32);
    }
    let sizes = Vec::from_iter(weights.iter().map(|weight| (12.0 * weight).sqrt()));
    let noise = Mat::from_fn(weights.len(), channels, |row, _| sizes[row] * (stream.random::<f32>() - 0.5));
    product(noise.as_ref(), root.as_ref())
}

/// The Cholesky factor of each channel's own part of the system, as far as the short lags reach.
struct Banded {
    /// For each open cell, the inverse of its diagonal entry, and its entries with the cells before it.
    rows: Vec<[f64; BAND + 1]>,
}

impl Banded {
    fn new(open: &[(usize, usize)], weights: &[f32], dynamics: &Dynamics, lags: &Lags) -> Self {
        let (mut rows, weight) = (Vec::<[f64; BAND + 1]>::with_capacity(open.len()), |row: usize| {
            weights.get(row).map_or(0.0, |&it| f64::from(it))
        });
        for cells in open.chunk_by(|a, b| a.1 == b.1) {
            let (coupling, own) = (coupling(dynamics, lags, cells[0].1), dynamics.own_of(cells[0].1, lags));
            let precision = f64::from(dynamics.square(&dynamics.precision)[(cells[0].1, cells[0].1)]);
            let seasonal: f64 = own[lags.short..].iter().map(|&factor| precision * f64::from(factor).powi(2)).sum();
            for (at, &(row, _)) in cells.iter().enumerate() {
                let entry = |apart: usize| {
                    (apart..=lags.short).map(|lag| weight(row + lag - apart) * coupling[lag - apart][lag]).sum::<f64>()
                };
                let mut own = [0.0; BAND + 1];
                for back in (1..=at.min(lags.short)).rev().filter(|back| row - cells[at - back].0 <= lags.short) {
                    let other = &rows[rows.len() - back];
                    let shared: f64 = (back + 1..=BAND).map(|further| own[further] * other[further - back]).sum();
                    own[back] = (entry(row - cells[at - back].0) - shared) * other[0];
                }
                let diagonal = entry(0) + seasonal * weight(row) + prior(weights[row]);
                own[0] = (diagonal - dot(&own[1..], &own[1..])).max(1e-9 * diagonal).sqrt().recip();
                rows.push(own);
            }
        }
        Self { rows }
    }

    fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut last = [0.0; BAND];
        let forward = |(row, value): (&[f64; BAND + 1], &f64)| {
            let solved = (0..BAND).rev().fold(*value, |rest, back| rest - row[back + 1] * last[back]) * row[0];
            last = std::array::from_fn(|back| if back == 0 { solved } else { last[back - 1] });
            solved
        };
        let (mut solved, mut owed) = (Vec::from_iter(self.rows.iter().zip(vector).map(forward)), [0.0; BAND]);
        for (row, value) in self.rows.iter().zip(&mut solved).rev() {
            *value = (*value - owed[0]) * row[0];
            owed = std::array::from_fn(|back| owed.get(back + 1).unwrap_or(&0.0) + row[back + 1] * *value);
        }
        solved
    }
}

/// For two short lags, from 0, the product under the precision of what a channel's cell adds to the innovations then.
fn coupling(dynamics: &Dynamics, lags: &Lags, channel: usize) -> [[f64; BAND + 1]; BAND + 1] {
    let effect = |lag: usize| {
        let across = |to: usize| {
            if (1..=lags.across()).contains(&lag) { -f64::from(dynamics.across_at(lag)[(channel, to)]) } else { 0.0 }
        };
        let mut effect = Vec::from_iter((0..dynamics.channels).map(across));
        effect[channel] += if lag == 0 { 1.0 } else { -f64::from(dynamics.own_of(channel, lags)[lag - 1]) };
        effect
    };
    let (effects, mut coupling) = (Vec::from_iter((0..=lags.short).map(effect)), [[0.0; BAND + 1]; BAND + 1]);
    for (lag, effect) in effects.iter().enumerate() {
        let mut scaled = vec![0.0; dynamics.channels];
        for (column, size) in dynamics.precision.chunks(dynamics.channels).zip(effect).filter(|it| *it.1 != 0.0) {
            scaled.iter_mut().zip(column).for_each(|(sum, &entry)| *sum += size * f64::from(entry));
        }
        effects.iter().enumerate().for_each(|(other, effect)| coupling[lag][other] = dot(&scaled, effect));
    }
    coupling
}
