//! Least squares on the rows inside a working corridor.

use std::sync::Arc;

use missing_core::Table;
use missing_numeric::least_squares::dot;

use crate::formula::Formula;
use crate::regression::{Line, NormalEquations};
use crate::rows::within;
use crate::spread::{noise_floor, spread};
use crate::term::Term;

/// The working corridor, in spreads.
pub(crate) const WORKING: f64 = 3.0;
const MOST_REFITS: usize = 10;

/// A term with its value in each row of the search; NaN where it is undefined.
#[derive(Clone)]
pub(crate) struct Chosen {
    pub term: Term,
    pub values: Arc<[f64]>,
}

impl Chosen {
    pub fn new(term: Term, table: &Table, rows: &[usize]) -> Self {
        Self { values: term.values(table, rows).into(), term }
    }
}

pub(crate) fn values_of(chosen: &[Chosen]) -> Vec<&[f64]> {
    chosen.iter().map(|chosen| &chosen.values[..]).collect()
}

/// The number of rows in which a formula with these residuals is defined.
pub(crate) fn block_size(residuals: &[f64]) -> usize {
    residuals.iter().filter(|residual| !residual.is_nan()).count()
}

/// Terms with coefficients. Residuals are NaN outside the block on which all terms are defined.
pub(crate) struct Fit {
    pub chosen: Vec<Chosen>,
    pub line: Line,
    pub residuals: Vec<f64>,
    pub spread: f64,
}

impl Fit {
    pub fn formula(&self) -> Formula {
        let terms = self.chosen.iter().map(|chosen| chosen.term.clone()).zip(self.line.slopes.iter().copied());
        Formula { terms: terms.collect(), intercept: self.line.intercept }
    }

    /// The half-width of the working corridor.
    pub fn working(&self) -> f64 {
        WORKING * self.spread
    }

    pub fn has(&self, term: &Term) -> bool {
        self.chosen.iter().any(|chosen| chosen.term == *term)
    }

    pub fn uses(&self, column: usize) -> bool {
        self.chosen.iter().any(|chosen| chosen.term.columns().any(|used| used == column))
    }

    /// The rows of the block in which a further term is defined.
    pub fn rows_left_by(&self, values: &[f64]) -> usize {
        self.residuals
            .iter()
            .zip(values)
            .map(|(residual, value)| usize::from(!residual.is_nan() & !value.is_nan()))
            .sum()
    }

    /// Orthonormal vectors that span the constant and the chosen terms, and last the residual's,
    /// on the rows that `restrict` keeps of a vector.
    pub fn axes(&self, restrict: impl Fn(&[f64]) -> Vec<f64>) -> Vec<Vec<f64>> {
        let ones = vec![1.0; self.residuals.len()];
        let mut axes: Vec<Vec<f64>> = Vec::new();
        for mut vector in
            [&ones[..]].into_iter().chain(values_of(&self.chosen)).chain([&self.residuals[..]]).map(restrict)
        {
            let whole = dot(&vector, &vector);
            for axis in &axes {
                let along = dot(axis, &vector);
                vector.iter_mut().zip(axis).for_each(|(value, unit)| *value -= along * unit);
            }
            let left = dot(&vector, &vector);
            let scale = if left > 1e-20 * whole { left.sqrt().recip() } else { 0.0 };
            axes.push(vector.into_iter().map(|value| value * scale).collect());
        }
        axes
    }

    /// The least block that a further term must leave.
    pub fn rows_needed(&self) -> usize {
        (3 * (self.chosen.len() + 2)).max(self.residuals.len() / 4)
    }
}

/// The column to explain, in the rows of the search.
pub(crate) struct Response {
    pub values: Vec<f64>,
    pub floor: f64,
    /// How far rounding may have moved a value.
    pub rounding: f64,
    pub most_refits: usize,
}

impl Response {
    pub fn new(values: Vec<f64>) -> Self {
        Self { floor: noise_floor(&values), values, rounding: 0.0, most_refits: MOST_REFITS }
    }

    /// Fits the terms on the rows that `residuals` puts inside, until those rows repeat.
    pub fn refit(&self, chosen: Vec<Chosen>, residuals: Vec<f64>) -> Option<Fit> {
        let terms = values_of(&chosen);
        let mut inside = within(&residuals, WORKING * spread(&residuals).max(self.floor));
        let mut rounds = 0;
        loop {
            let line = NormalEquations::new(&terms, &self.values, &inside)?.line();
            let residuals = line.residuals(&terms, &self.values);
            let spread = spread(&residuals).max(self.floor);
            let now_inside = within(&residuals, WORKING * spread);
            rounds += 1;
            if now_inside == inside || rounds == self.most_refits {
                return Some(Fit { chosen, line, residuals, spread });
            }
            inside = now_inside;
        }
    }

    /// Drops, one by one, the terms whose separating power is not above their `price`.
    pub fn prune(&self, mut fit: Fit, price: impl Fn(&Term, &[f64]) -> f64) -> Fit {
        while let Some(smaller) = self.without_weakest(&fit, &price) {
            fit = smaller;
        }
        fit
    }

    fn without_weakest(&self, fit: &Fit, price: impl Fn(&Term, &[f64]) -> f64) -> Option<Fit> {
        let (profit, weakest, residuals) = self.weakest(fit, price)?;
        if profit <= 0.0 { self.refit_without(fit, weakest, residuals) } else { None }
    }

    /// Of two terms or more, the one that earns least beyond its price: what it earns, its place,
    /// and the residuals without it.
    pub fn weakest(&self, fit: &Fit, price: impl Fn(&Term, &[f64]) -> f64) -> Option<(f64, usize, Vec<f64>)> {
        let count = Some(fit.chosen.len()).filter(|&count| count >= 2)?;
        let terms = values_of(&fit.chosen);
        let regression = NormalEquations::new(&terms, &self.values, &within(&fit.residuals, fit.working()))?;
        let judge = |at: usize| {
            let residuals = regression.line_without(at).residuals(&terms, &self.values);
            let gain = self.gain(&residuals, &fit.residuals, count, fit.working());
            (gain - price(&fit.chosen[at].term, &fit.residuals), at, residuals)
        };
        (0..count).map(judge).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub fn refit_without(&self, fit: &Fit, dropped: usize, residuals: Vec<f64>) -> Option<Fit> {
        let mut rest = fit.chosen.clone();
        rest.remove(dropped);
        self.refit(rest, residuals)
    }

    /// The separating power of a formula of `terms` terms over a smaller one, on its own block.
    pub fn gain(&self, smaller: &[f64], larger: &[f64], terms: usize, working: f64) -> f64 {
        let unit = working.recip();
        let (mut rows, mut before, mut after) = (0.0, 0.0, 0.0);
        for (small, large) in smaller.iter().zip(larger).filter(|(_, large)| !large.is_nan()) {
            rows += 1.0;
            before += (small * unit).powi(2).min(1.0);
            after += (large * unit).powi(2).min(1.0);
        }
        let floor = rows * (self.floor / working).powi(2);
        (rows - terms as f64 - 1.0) / 2.0 * ((before + floor) / (after + floor)).ln()
    }
}
