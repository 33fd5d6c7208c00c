//! Logistic regression, P(y = 1) = 1 / (1 + exp(−xβ)), by Newton's method (IRLS; McCullagh and Nelder 1989).
//!
//! A ridge is a normal prior on the standardised slopes. Without one, separated data get the
//! penalised likelihood of Firth (1993), ℓ(β) + ½ log |I(β)|, which always has a maximum.

use faer::{Mat, MatRef};

use super::model::{AnalysisModel, GlmFit, Observations};
use crate::least_squares::{Cholesky, along_columns, combine, dot, gram};
use crate::statistics::Moments;

/// Rows that are weighted and multiplied at a time, so that they stay in the cache.
const BLOCK: usize = 512;
/// A likelihood that has a maximum is there long before; one that has none still gains.
const MOST_STEPS: usize = 30;
const MOST_FIRTH_STEPS: usize = 200;
const MOST_HALVINGS: usize = 20;
/// The largest change of a standardised coefficient that counts as none.
const SETTLED: f64 = 1e-7;

/// The probability that belongs to these log odds.
fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The binomial family with the logit link.
pub struct Logistic;

impl AnalysisModel for Logistic {
    fn names(&self) -> [&'static str; 2] {
        ["binomial", "logistic"]
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn fit(&self, Observations { x, y, weights }: Observations<'_>, ridge: f64) -> GlmFit {
        let (standard, centres, scales) = standardised(x);
        let width = standard.ncols();
        let prior: Vec<f64> = (0..width).map(|at| if at == 0 { ridge * 1e-3 } else { ridge }).collect();
        let posterior = LogisticPosterior { x: standard.as_ref(), y, weights, prior: &prior };
        let set_aside = Cholesky::new(gram(standard.as_ref()).as_ref(), 0.0).set_aside();
        let mut mode = posterior.newton(vec![0.0; width], |step, _| step.iter().all(|change| change.abs() < SETTLED));
        let separated = ridge == 0.0 && (!mode.settled || mode.information.set_aside() != set_aside);
        if separated {
            mode = posterior.firth();
        }
        let mut origin: Vec<f64> = (0..width).map(|at| -centres[at] / scales[at]).collect();
        origin[0] = 1.0;
        let covariance = || {
            let (inverse, with_intercept) = (mode.information.inverse(), mode.information.solve(&origin));
            Mat::from_fn(width, width, |i, j| match i.min(j) {
                0 if i == j => dot(&origin, &with_intercept),
                0 => with_intercept[i + j] / scales[i + j],
                _ => inverse[(i, j)] / (scales[i] * scales[j]),
            })
        };
        GlmFit {
            intercept: dot(&origin, &mode.coefficients),
            slopes: (1..width).map(|at| mode.coefficients[at] / scales[at]).collect(),
            covariance: (ridge == 0.0).then(covariance),
            set_aside: set_aside.iter().filter_map(|at| at.checked_sub(1)).collect(),
            separated,
        }
    }

    fn mean(&self, linear: f64) -> f64 {
        probability(linear)
    }

    fn log_likelihood(&self, y: f64, linear: f64, _: f64) -> f64 {
        probability(if y == 1.0 { linear } else { -linear }).ln()
    }
}

/// A column of ones and then the standardised columns, with the centre and scale of each.
fn standardised(x: MatRef<'_, f64>) -> (Mat<f64>, Vec<f64>, Vec<f64>) {
    let (mut centres, mut scales) = (vec![0.0], vec![1.0]);
    for column in x.col_iter() {
        let cells: Vec<f64> = column.iter().copied().collect();
        let moments = Moments::of(&cells).filter(|_| cells.iter().any(|&cell| cell != cells[0]));
        centres.push(moments.map_or(cells.first().copied().unwrap_or(0.0), |moments| moments.mean));
        scales.push(moments.map_or(1.0, |moments| moments.deviation()));
    }
    let cell = |row, at| if at == 0 { 1.0 } else { (x[(row, at - 1)] - centres[at]) / scales[at] };
    (Mat::from_fn(x.nrows(), x.ncols() + 1, cell), centres, scales)
}

/// A logistic likelihood on columns that are taken as they are, with a normal prior around zero.
#[derive(Clone, Copy, Debug)]
pub struct LogisticPosterior<'a> {
    /// The columns, among them one of ones if there is to be an intercept.
    pub x: MatRef<'a, f64>,
    /// The outcome of each row, 0 or 1.
    pub y: &'a [f64],
    /// The weight of each row, if not 1.
    pub weights: Option<&'a [f64]>,
    /// The precision of each coefficient's prior.
    pub prior: &'a [f64],
}

/// The maximum of a [`LogisticPosterior`].
#[derive(Clone, Debug)]
pub struct PosteriorMode {
    /// One coefficient a column.
    pub coefficients: Vec<f64>,
    /// The factor of the inverse of their covariance.
    pub information: Cholesky,
    /// Each row's probability that `y` is 1.
    pub probabilities: Vec<f64>,
    /// Whether the steps came to rest.
    pub settled: bool,
}

impl LogisticPosterior<'_> {
    /// Takes Newton steps from `start` until `is_last(step, gain)`, where the gain is the squared
    /// length of the step in standard errors.
    pub fn newton(&self, start: Vec<f64>, is_last: impl Fn(&[f64], f64) -> bool) -> PosteriorMode {
        let (probabilities, mut log_density) = self.evaluate(&start);
        let mut mode =
            PosteriorMode { coefficients: start, information: Cholesky::default(), probabilities, settled: false };
        for _ in 0..MOST_STEPS {
            mode.information = self.information(|row| self.variance(row, &mode.probabilities));
            let gradient = self.gradient(&mode.coefficients, |row| self.residual(row, &mode.probabilities));
            let step = mode.information.solve(&gradient);
            let tried = |halvings: usize| {
                let share = 0.5f64.powi(halvings as i32);
                let moved: Vec<f64> = mode.coefficients.iter().zip(&step).map(|(from, by)| from + share * by).collect();
                let (probabilities, reached) = self.evaluate(&moved);
                (reached >= log_density - 1e-9 * (1.0 + log_density.abs())).then_some((
                    halvings,
                    moved,
                    probabilities,
                    reached,
                ))
            };
            let Some((halvings, moved, probabilities, reached)) = (0..MOST_HALVINGS).find_map(tried) else { break };
            (mode.coefficients, mode.probabilities, log_density) = (moved, probabilities, reached);
            mode.settled = halvings == 0 && is_last(&step, dot(&step, &gradient));
            if mode.settled {
                break;
            }
        }
        mode
    }

    /// Firth's estimate: each row gains half its leverage as a success and half as a failure.
    fn firth(&self) -> PosteriorMode {
        let mut coefficients = vec![0.0; self.x.ncols()];
        let mut steps = 0;
        loop {
            steps += 1;
            let probabilities = self.evaluate(&coefficients).0;
            let information = self.information(|row| self.variance(row, &probabilities));
            let leverage = |row: usize| {
                let mut cells: Vec<f64> = self.x.row(row).iter().copied().collect();
                information.whiten(&mut cells);
                self.variance(row, &probabilities) * dot(&cells, &cells)
            };
            let leverages: Vec<f64> = (0..self.y.len()).map(leverage).collect();
            let residual =
                |row: usize| self.residual(row, &probabilities) + leverages[row] * (0.5 - probabilities[row]);
            let inflation = |row: usize| 1.0 + leverages[row] / self.weight(row).max(f64::MIN_POSITIVE);
            let curvature = self.information(|row| self.variance(row, &probabilities) * inflation(row));
            let step = curvature.solve(&self.gradient(&coefficients, residual));
            let longest = step.iter().fold(0.0, |longest: f64, change| longest.max(change.abs()));
            if longest < SETTLED || steps == MOST_FIRTH_STEPS {
                return PosteriorMode { coefficients, information, probabilities, settled: longest < SETTLED };
            }
            coefficients.iter_mut().zip(step).for_each(|(value, change)| *value += change * (5.0 / longest).min(1.0));
        }
    }

    /// Each row's probability, and the logarithm of likelihood times prior.
    fn evaluate(&self, coefficients: &[f64]) -> (Vec<f64>, f64) {
        let mut cells = combine(self.x, coefficients);
        let mut log_density =
            -0.5 * coefficients.iter().zip(self.prior).map(|(value, prior)| prior * value * value).sum::<f64>();
        if let Some(weights) = self.weights {
            let log_likelihood = |row: usize| weights[row] * Logistic.log_likelihood(self.y[row], cells[row], 1.0);
            log_density += (0..cells.len()).filter(|&row| weights[row] > 0.0).map(log_likelihood).sum::<f64>();
            return (cells.into_iter().map(probability).collect(), log_density);
        }
        for (cells, outcomes) in cells.chunks_mut(BLOCK).zip(self.y.chunks(BLOCK)) {
            // Each factor is at most 2, so one logarithm serves a block.
            let mut product = 1.0;
            for (cell, outcome) in cells.iter_mut().zip(outcomes) {
                let (log_odds, smaller) = (*cell, (-cell.abs()).exp());
                product *= 1.0 + smaller;
                log_density += outcome * log_odds - log_odds.max(0.0);
                *cell = if log_odds < 0.0 { smaller } else { 1.0 } / (1.0 + smaller);
            }
            log_density -= product.ln();
        }
        (cells, log_density)
    }

    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    fn residual(&self, row: usize, probabilities: &[f64]) -> f64 {
        self.weight(row) * (self.y[row] - probabilities[row])
    }

    fn variance(&self, row: usize, probabilities: &[f64]) -> f64 {
        self.weight(row) * probabilities[row] * (1.0 - probabilities[row])
    }

    fn gradient(&self, coefficients: &[f64], residual: impl Fn(usize) -> f64) -> Vec<f64> {
        let residuals: Vec<f64> = (0..self.y.len()).map(residual).collect();
        let pulls = self.prior.iter().zip(coefficients).map(|(prior, value)| prior * value);
        along_columns(self.x, &residuals).into_iter().zip(pulls).map(|(slope, pull)| slope - pull).collect()
    }

    fn information(&self, weight: impl Fn(usize) -> f64) -> Cholesky {
        let width = self.x.ncols();
        let mut sum = Mat::from_fn(width, width, |i, j| if i == j { self.prior[i] } else { 0.0 });
        let mut block = Mat::zeros(BLOCK.min(self.y.len()), width);
        for start in (0..self.y.len()).step_by(BLOCK) {
            let roots: Vec<f64> = (start..self.y.len().min(start + BLOCK)).map(|row| weight(row).sqrt()).collect();
            let mut weighted = block.as_mut().subrows_mut(0, roots.len());
            for at in 0..width {
                let (from, by) = (self.x.col(at).subrows(start, roots.len()), faer::ColRef::from_slice(&roots));
                faer::zip!(weighted.as_mut().col_mut(at), from, by)
                    .for_each(|faer::unzip!(to, from, by)| *to = from * by);
            }
            sum += gram(weighted.as_ref());
        }
        Cholesky::new(sum.as_ref(), 0.0)
    }
}
