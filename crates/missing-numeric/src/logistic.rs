//! Logistic regression by Newton's method, on the factor that sets collinear columns aside.

use faer::{Mat, MatRef};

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
pub fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// A logistic regression with an intercept.
#[derive(Clone, Debug)]
pub struct Logistic {
    /// The log odds at zero.
    pub intercept: f64,
    /// One slope a column; 0 for those set aside.
    pub slopes: Vec<f64>,
    /// The variances of the intercept and then of each slope.
    pub variances: Vec<f64>,
    /// The columns that are constant, or a combination of earlier ones.
    pub set_aside: Vec<usize>,
    /// Whether the columns tell some rows' outcomes perfectly. The likelihood then has no maximum,
    /// and a fit without a ridge is by Firth's penalised likelihood, which always has one.
    pub separated: bool,
}

impl Logistic {
    /// Fits `y`, which is 0 or 1, on the columns of `x`. `ridge` is the precision of a normal prior
    /// on each standardised slope; 0 gives maximum likelihood.
    pub fn fit(x: MatRef<'_, f64>, y: &[f64], ridge: f64) -> Self {
        let (standard, centres, scales) = standardised(x);
        let width = standard.ncols();
        let prior: Vec<f64> = (0..width).map(|at| if at == 0 { ridge * 1e-3 } else { ridge }).collect();
        let problem = Problem { x: standard.as_ref(), y, prior: &prior };
        let set_aside = Cholesky::new(gram(standard.as_ref()).as_ref(), 0.0).set_aside();
        let mut peak = problem.climb(vec![0.0; width], |step, _| step.iter().all(|change| change.abs() < SETTLED));
        let separated = ridge == 0.0 && (!peak.settled || peak.information.set_aside() != set_aside);
        if separated {
            peak = problem.firth();
        }
        let mut origin: Vec<f64> = (0..width).map(|at| -centres[at] / scales[at]).collect();
        origin[0] = 1.0;
        let inverse = peak.information.inverse();
        let slope_variances = (1..width).map(|at| inverse[(at, at)] / (scales[at] * scales[at]));
        Self {
            intercept: dot(&origin, &peak.coefficients),
            slopes: (1..width).map(|at| peak.coefficients[at] / scales[at]).collect(),
            variances: std::iter::once(dot(&origin, &peak.information.solve(&origin))).chain(slope_variances).collect(),
            set_aside: set_aside.iter().filter_map(|at| at.checked_sub(1)).collect(),
            separated,
        }
    }

    /// The probability that `y` is 1 in one row.
    pub fn predict(&self, row: &[f64]) -> f64 {
        probability(self.intercept + dot(&self.slopes, row))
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
pub struct Problem<'a> {
    /// The columns, among them one of ones if there is to be an intercept.
    pub x: MatRef<'a, f64>,
    /// The outcome of each row, 0 or 1.
    pub y: &'a [f64],
    /// The precision of each coefficient's prior.
    pub prior: &'a [f64],
}

/// The top of a [`Problem`].
#[derive(Clone, Debug)]
pub struct Peak {
    /// One coefficient a column.
    pub coefficients: Vec<f64>,
    /// The factor of the inverse of their covariance.
    pub information: Cholesky,
    /// Each row's probability that `y` is 1.
    pub probabilities: Vec<f64>,
    /// Whether the climb came to rest.
    pub settled: bool,
}

impl Problem<'_> {
    /// Takes Newton steps from `start` until `is_last(step, gain)`, where the gain is the squared
    /// length of the step in standard errors.
    pub fn climb(&self, start: Vec<f64>, is_last: impl Fn(&[f64], f64) -> bool) -> Peak {
        let (probabilities, mut height) = self.evaluate(&start);
        let mut peak = Peak { coefficients: start, information: Cholesky::default(), probabilities, settled: false };
        for _ in 0..MOST_STEPS {
            peak.information = self.information(|row| variance(peak.probabilities[row]));
            let gradient = self.gradient(&peak.coefficients, |row| self.y[row] - peak.probabilities[row]);
            let step = peak.information.solve(&gradient);
            let tried = |halvings: usize| {
                let share = 0.5f64.powi(halvings as i32);
                let moved: Vec<f64> = peak.coefficients.iter().zip(&step).map(|(from, by)| from + share * by).collect();
                let (probabilities, reached) = self.evaluate(&moved);
                (reached >= height - 1e-9 * (1.0 + height.abs())).then_some((halvings, moved, probabilities, reached))
            };
            let Some((halvings, moved, probabilities, reached)) = (0..MOST_HALVINGS).find_map(tried) else { break };
            (peak.coefficients, peak.probabilities, height) = (moved, probabilities, reached);
            peak.settled = halvings == 0 && is_last(&step, dot(&step, &gradient));
            if peak.settled {
                break;
            }
        }
        peak
    }

    /// Firth's estimate: each row gains half its leverage as a success and half as a failure.
    fn firth(&self) -> Peak {
        let mut coefficients = vec![0.0; self.x.ncols()];
        let mut steps = 0;
        loop {
            steps += 1;
            let probabilities = self.evaluate(&coefficients).0;
            let information = self.information(|row| variance(probabilities[row]));
            let leverage = |row: usize| {
                let mut cells: Vec<f64> = self.x.row(row).iter().copied().collect();
                information.whiten(&mut cells);
                variance(probabilities[row]) * dot(&cells, &cells)
            };
            let leverages: Vec<f64> = (0..self.y.len()).map(leverage).collect();
            let residual = |row: usize| self.y[row] - probabilities[row] + leverages[row] * (0.5 - probabilities[row]);
            let curvature = self.information(|row| variance(probabilities[row]) * (1.0 + leverages[row]));
            let step = curvature.solve(&self.gradient(&coefficients, residual));
            let longest = step.iter().fold(0.0, |longest: f64, change| longest.max(change.abs()));
            if longest < SETTLED || steps == MOST_FIRTH_STEPS {
                return Peak { coefficients, information, probabilities, settled: longest < SETTLED };
            }
            coefficients.iter_mut().zip(step).for_each(|(value, change)| *value += change * (5.0 / longest).min(1.0));
        }
    }

    /// Each row's probability, and the logarithm of likelihood times prior.
    fn evaluate(&self, coefficients: &[f64]) -> (Vec<f64>, f64) {
        let mut cells = combine(self.x, coefficients);
        let mut height =
            -0.5 * coefficients.iter().zip(self.prior).map(|(value, prior)| prior * value * value).sum::<f64>();
        for (cells, outcomes) in cells.chunks_mut(BLOCK).zip(self.y.chunks(BLOCK)) {
            // Each factor is at most 2, so one logarithm serves a block.
            let mut product = 1.0;
            for (cell, outcome) in cells.iter_mut().zip(outcomes) {
                let (log_odds, smaller) = (*cell, (-cell.abs()).exp());
                product *= 1.0 + smaller;
                height += outcome * log_odds - log_odds.max(0.0);
                *cell = if log_odds < 0.0 { smaller } else { 1.0 } / (1.0 + smaller);
            }
            height -= product.ln();
        }
        (cells, height)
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

fn variance(probability: f64) -> f64 {
    probability * (1.0 - probability)
}
