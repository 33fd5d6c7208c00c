//! The default mode: the alpha step proposes terms, and least squares refits all of them.

use super::fit::{Chosen, Fit, Target, WORKING, block_size, values_of};
use super::screen::shortlist;
use super::vocabulary::Vocabulary;
use crate::alpha::alpha_step;
use crate::formula::Formula;
use crate::regression::Regression;
use crate::spread::{about_median, gather, spread, within};
use crate::term::Term;

const MOST_TERMS: usize = 12;
const MOST_ROUNDS: usize = 24;
const FINALISTS: usize = 3;
/// The chance that noise earns a term in one round.
const FALSE_TERM_RATE: f64 = 0.05;
/// In long tables a trifling term is significant, so a term must also cut the loss by about 2%.
const LEAST_GAIN_A_ROW: f64 = 0.01;

/// The formula for a target; `short` limits it to so many linear terms.
pub(super) fn search(target: &Target, vocabulary: &Vocabulary, short: Option<usize>) -> Option<Formula> {
    if target.floor <= 0.0 {
        return None;
    }
    let procedure = Procedure { target, vocabulary };
    let start = target.refit(Vec::new(), about_median(&target.values))?;
    let linear = procedure.phase(start, false, short.unwrap_or(MOST_TERMS));
    Some(if short.is_some() { linear } else { procedure.phase(linear, true, MOST_TERMS) }.formula())
}

struct Procedure<'a> {
    target: &'a Target,
    vocabulary: &'a Vocabulary,
}

impl Procedure<'_> {
    fn phase(&self, mut fit: Fit, with_nonlinear: bool, most_terms: usize) -> Fit {
        let mut seen = vec![term_set(&fit)];
        while seen.len() <= MOST_ROUNDS && fit.chosen.len() < most_terms && !self.is_exact(&fit) {
            let Some(larger) = self.grow(&fit, with_nonlinear) else { break };
            fit = self.target.prune(larger, |term, residuals| self.price(term, residuals));
            let terms = term_set(&fit);
            if seen.contains(&terms) {
                break;
            }
            seen.push(terms);
        }
        fit
    }

    fn is_exact(&self, fit: &Fit) -> bool {
        !fit.residuals.iter().any(|residual| residual.abs() > WORKING * self.target.floor)
    }

    /// The least separating power that a term must show.
    fn price(&self, term: &Term, residuals: &[f64]) -> f64 {
        (self.vocabulary.rivals(term.is_linear()) as f64 / FALSE_TERM_RATE)
            .ln()
            .max(LEAST_GAIN_A_ROW * block_size(residuals) as f64)
    }

    /// What a term earns beyond its price, if it turns the fit's residuals into these.
    fn profit(&self, fit: &Fit, term: &Term, residuals: &[f64]) -> f64 {
        self.target.gain(&fit.residuals, residuals, fit.chosen.len() + 1, fit.working()) - self.price(term, residuals)
    }

    fn grow(&self, fit: &Fit, with_nonlinear: bool) -> Option<Fit> {
        let try_out = |candidate: Chosen| {
            let residuals = turn(fit, &candidate.values)?;
            Some((self.profit(fit, &candidate.term, &residuals), candidate, residuals))
                .filter(|trial| !trial.0.is_nan())
        };
        let mut trials: Vec<_> =
            shortlist(fit, self.vocabulary, with_nonlinear).into_iter().filter_map(try_out).collect();
        trials.sort_by(|a, b| b.0.total_cmp(&a.0));
        let refit = |(_, candidate, residuals): (f64, Chosen, Vec<f64>)| {
            let term = candidate.term.clone();
            let larger = self.target.refit([&fit.chosen[..], &[candidate]].concat(), residuals)?;
            Some((self.profit(fit, &term, &larger.residuals), larger))
        };
        let profitable = trials.into_iter().take(FINALISTS).filter_map(refit).filter(|finalist| finalist.0 > 0.0);
        profitable.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
    }
}

/// The residuals after an alpha step along what is new in a candidate.
fn turn(fit: &Fit, candidate: &[f64]) -> Option<Vec<f64>> {
    let novelty = novelty(fit, candidate)?;
    let slope = alpha_step(&fit.residuals, &novelty, fit.spread).slope;
    let pairs = || fit.residuals.iter().zip(&novelty);
    let inside = pairs().filter(|&(residual, new)| (residual - slope * new).abs() <= fit.working());
    let (product, squares) =
        inside.fold((0.0, 0.0), |sums, (residual, new)| (sums.0 + residual * new, sums.1 + new * new));
    let slope = if squares > 0.0 { product / squares } else { slope };
    Some(pairs().map(|(residual, new)| residual - slope * new).collect())
}

/// The part of a candidate that the chosen terms do not explain, unless there is none.
fn novelty(fit: &Fit, candidate: &[f64]) -> Option<Vec<f64>> {
    let terms = values_of(&fit.chosen);
    let mut rows = within(&fit.residuals, fit.working());
    rows.retain(|&row| !candidate[row].is_nan());
    let explain = |rows: &[usize]| Some(Regression::new(&terms, candidate, rows)?.line().residuals(&terms, candidate));
    let first = explain(&rows)?;
    let limit = WORKING * spread(&gather(&first, &rows));
    let calm: Vec<usize> = rows.iter().copied().filter(|&row| first[row].abs() <= limit).collect();
    let novelty = if calm.len() == rows.len() { first } else { explain(&calm)? };
    let mean = rows.iter().map(|&row| candidate[row]).sum::<f64>() / rows.len() as f64;
    let whole: f64 = rows.iter().map(|&row| (candidate[row] - mean).powi(2)).sum();
    let new: f64 = novelty.iter().filter(|value| !value.is_nan()).map(|value| value * value).sum();
    (new > 1e-12 * whole).then_some(novelty)
}

fn term_set(fit: &Fit) -> Vec<Term> {
    let mut terms: Vec<Term> = fit.chosen.iter().map(|chosen| chosen.term.clone()).collect();
    terms.sort();
    terms
}
