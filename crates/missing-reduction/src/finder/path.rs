//! Forward selection of terms (orthogonal least squares) on a small sample with gaps. It stops as soon as
//! no term takes a good part of what is left, as each term of a law does.

use missing_numeric::least_squares::{Cholesky, dot};
use missing_numeric::statistics::mean;

use crate::search::fit::{Chosen, Fit, Response, block_size};
use crate::spread::about_median;

const MOST_TERMS: usize = 14;
/// A term must take this share of the residual: one of twelve equal parts does.
const LEAST_SHARE: f64 = 0.06;
/// Rows beyond the number of terms.
const SPARE_ROWS: usize = 4;
/// On fewer rows the first two terms are taken on trust, as neither alone may be significant.
const FEW_ROWS: usize = 40;
/// A term stays if the loss without it is about a third greater.
const LEAST_GAIN_A_ROW: f64 = 0.15;

/// A term, prepared for products with other vectors.
pub(super) struct Candidate {
    pub chosen: Chosen,
    /// The values less their mean, with 0 for gaps.
    pub centred: Vec<f64>,
    squares: Vec<f64>,
    gaps: Vec<usize>,
}

impl Candidate {
    /// `None` if the term is constant or hardly ever defined.
    pub fn new(chosen: Chosen) -> Option<Self> {
        let centre = mean(&chosen.values)?;
        let gaps: Vec<usize> = (0..chosen.values.len()).filter(|&row| chosen.values[row].is_nan()).collect();
        let centred: Vec<f64> =
            chosen.values.iter().map(|value| if value.is_nan() { 0.0 } else { value - centre }).collect();
        let is_useful = centred.len() - gaps.len() > SPARE_ROWS && dot(&centred, &centred).is_normal();
        is_useful.then(|| Self { squares: centred.iter().map(|value| value * value).collect(), chosen, centred, gaps })
    }
}

pub(super) struct Path {
    pub target: Response,
    /// The spread of the target about its median.
    pub scatter: f64,
}

impl Path {
    /// The path to explain a term, and the fit that it starts from.
    pub fn to(explained: &Candidate) -> Option<(Self, Fit)> {
        let target = Response { most_refits: 3, ..Response::new(explained.chosen.values.to_vec()) };
        let start = target.refit(Vec::new(), about_median(&target.values))?;
        Some((Self { scatter: start.spread, target }, start))
    }

    /// Adds candidates while they help.
    pub fn extend(&self, mut fit: Fit, candidates: &[&Candidate]) -> Fit {
        while fit.chosen.len() < MOST_TERMS
            && fit.spread > self.target.floor
            && let Some(best) = best_candidate(&fit, candidates)
        {
            let start = fit
                .residuals
                .iter()
                .zip(&*best.chosen.values)
                .map(|(residual, value)| residual + 0.0 * value)
                .collect();
            match self.target.refit([&fit.chosen[..], std::slice::from_ref(&best.chosen)].concat(), start) {
                Some(larger) => fit = larger,
                None => break,
            }
        }
        fit
    }

    /// Drops the terms that only served on the way.
    pub fn prune(&self, fit: Fit) -> Fit {
        self.target.prune(fit, |_, residuals| (LEAST_GAIN_A_ROW * block_size(residuals) as f64).max(4.0))
    }
}

fn best_candidate<'a>(fit: &Fit, candidates: &[&'a Candidate]) -> Option<&'a Candidate> {
    let mut frame = Frame::new(fit);
    let terms = fit.chosen.len() + 1;
    let price = if frame.rows < FEW_ROWS && terms <= 2 { 0.0 } else { (candidates.len() as f64).ln() + 1.0 };
    let mut best = None;
    let mut most = 0.0;
    for &candidate in candidates.iter().filter(|candidate| !fit.has(&candidate.chosen.term)) {
        let (rows, share) = frame.share(candidate);
        let gain = rows.saturating_sub(terms + 1) as f64 / 2.0 * -(1.0 - share).max(1e-20).ln();
        if rows >= terms + SPARE_ROWS && share >= LEAST_SHARE && gain > price && gain > most {
            (best, most) = (Some(candidate), gain);
        }
    }
    best
}

/// The axes of a fit, with 0 in the rows outside its corridor.
struct Frame {
    axes: Vec<Vec<f64>>,
    inside: Vec<f64>,
    rows: usize,
    /// Room for one candidate's sums.
    factor: Cholesky,
    gram: Vec<f64>,
    lost: Vec<f64>,
    along: Vec<f64>,
}

impl Frame {
    fn new(fit: &Fit) -> Self {
        let inside: Vec<f64> =
            fit.residuals.iter().map(|residual| f64::from(residual.abs() <= fit.working())).collect();
        let axes = fit.axes(|values| {
            values.iter().zip(&inside).map(|(&value, &inside)| if inside > 0.0 { value } else { 0.0 }).collect()
        });
        let rows = inside.iter().sum::<f64>() as usize;
        Self { axes, inside, rows, factor: Cholesky::default(), gram: Vec::new(), lost: Vec::new(), along: Vec::new() }
    }

    /// The rows that know a candidate, and its squared partial correlation with the residual on
    /// them. The axes' Gram matrix there is the identity less the part of the candidate's gaps.
    fn share(&mut self, candidate: &Candidate) -> (usize, f64) {
        let size = self.axes.len();
        self.gram.clear();
        self.gram.resize(size * size, 0.0);
        self.gram.iter_mut().step_by(size + 1).for_each(|diagonal| *diagonal = 1.0);
        let mut rows = self.rows;
        for &gap in candidate.gaps.iter().filter(|&&gap| self.inside[gap] > 0.0) {
            rows -= 1;
            self.lost.clear();
            self.lost.extend(self.axes.iter().map(|axis| axis[gap]));
            for (line, first) in self.gram.chunks_exact_mut(size).zip(&self.lost) {
                line.iter_mut().zip(&self.lost).for_each(|(entry, second)| *entry -= first * second);
            }
        }
        self.factor.refactor(size, |i, j| self.gram[i * size + j]);
        self.along.clear();
        self.along.extend(self.axes.iter().map(|axis| dot(axis, &candidate.centred)));
        self.factor.whiten(&mut self.along);
        let (spanned, whole) = (&self.along[..size - 1], dot(&candidate.squares, &self.inside));
        let new = whole - dot(spanned, spanned);
        (rows, if new > 1e-11 * whole { (self.along[size - 1].powi(2) / new).min(1.0) } else { 0.0 })
    }
}
