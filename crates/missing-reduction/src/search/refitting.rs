//! The default mode: the alpha step proposes terms, and least squares refits all of them.

use missing_numeric::least_squares::dot;
use missing_numeric::statistics::Moments;

use super::fit::{Chosen, Fit, Response, WORKING, block_size, values_of};
use super::plainer::{power_law, without_rounding_terms};
use super::screen::shortlist;
use super::vocabulary::Vocabulary;
use crate::alpha::alpha_step;
use crate::formula::Formula;
use crate::regression::NormalEquations;
use crate::rows::{gather, within};
use crate::spread::{about_median, spread};
use crate::term::Term;

const MOST_TERMS: usize = 12;
const MOST_ROUNDS: usize = 24;
/// The chance that noise earns a term in one round.
const FALSE_TERM_RATE: f64 = 0.05;
/// In long tables a trifling term is significant, so a term must also cut the loss by about 2%.
const LEAST_GAIN_A_ROW: f64 = 0.01;

pub(super) struct Procedure<'a> {
    pub target: &'a Response,
    pub vocabulary: &'a Vocabulary<'a>,
}

impl Procedure<'_> {
    /// The fit from all the terms; `None` if the target does not vary.
    pub fn best(&self) -> Option<Fit> {
        Some(self.complete(self.constant()?))
    }

    /// A fit of so many linear terms at most.
    pub fn short(&self, terms: usize) -> Option<Fit> {
        Some(self.phase(self.constant()?, false, terms))
    }

    /// The formula without some columns, which the vocabulary lacks. Among many columns it
    /// starts from the linear terms that are left of the best fit, and so takes a round or two.
    pub fn avoiding(&self, best: &Fit, ban: &[usize]) -> Option<Formula> {
        if !ban.iter().any(|&column| best.uses(column)) {
            return Some(best.formula());
        }
        let start = self.vocabulary.breadth.resumes.then(|| self.left_of(best, ban)).flatten();
        Some(self.complete(start.or_else(|| self.constant())?).formula())
    }

    fn left_of(&self, best: &Fit, ban: &[usize]) -> Option<Fit> {
        let stays = |chosen: &&Chosen| chosen.term.is_linear() && !chosen.term.columns().any(|at| ban.contains(&at));
        let left = self.target.refit(best.chosen.iter().filter(stays).cloned().collect(), best.residuals.clone())?;
        // Pruning never tests a last term, so that one must earn its place anew.
        Some(self.prune(left)).filter(|left| left.chosen.len() >= 2)
    }

    fn constant(&self) -> Option<Fit> {
        (self.target.floor > 0.0).then(|| self.target.refit(Vec::new(), about_median(&self.target.values)))?
    }

    fn complete(&self, start: Fit) -> Fit {
        let sum = self.phase(self.phase(start, false, MOST_TERMS), true, MOST_TERMS);
        let rival = power_law(self.target, self.vocabulary, &sum).map(|law| self.phase(law, true, sum.chosen.len()));
        let fit = rival.filter(|rival| self.is_as_good(rival, &sum)).unwrap_or(sum);
        without_rounding_terms(self.target, self.vocabulary, fit)
    }

    /// Whether a shorter fit serves nearly the same rows, and loses no more than its terms save.
    fn is_as_good(&self, shorter: &Fit, longer: &Fit) -> bool {
        let cost = |fit: &Fit| fit.chosen.iter().map(|chosen| self.price(&chosen.term, &longer.residuals)).sum::<f64>();
        let gain = self.target.gain(&shorter.residuals, &longer.residuals, longer.chosen.len(), longer.working());
        10 * block_size(&shorter.residuals) >= 9 * block_size(&longer.residuals) && gain < cost(longer) - cost(shorter)
    }

    fn prune(&self, fit: Fit) -> Fit {
        self.target.prune(fit, |term, residuals| self.price(term, residuals))
    }

    fn phase(&self, mut fit: Fit, with_nonlinear: bool, most_terms: usize) -> Fit {
        let mut seen = vec![term_set(&fit)];
        while seen.len() <= MOST_ROUNDS && fit.chosen.len() < most_terms && !self.is_exact(&fit) {
            let Some(larger) = self.grow(&fit, with_nonlinear) else { break };
            fit = self.prune(larger);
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
        let profitable = trials
            .into_iter()
            .take(self.vocabulary.breadth.finalists)
            .filter_map(refit)
            .filter(|finalist| finalist.0 > 0.0);
        profitable.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1)
    }
}

/// The residuals after an alpha step along what is new in a candidate.
fn turn(fit: &Fit, candidate: &[f64]) -> Option<Vec<f64>> {
    let novelty = novelty(fit, candidate)?;
    let slope = alpha_step(&fit.residuals, &novelty, fit.spread).slope;
    let pairs = || fit.residuals.iter().zip(&novelty);
    let if_inside = |value: f64, residual: f64, new: f64| {
        if (residual - slope * new).abs() <= fit.working() { value } else { 0.0 }
    };
    let news: Vec<f64> = pairs().map(|(&residual, &new)| if_inside(new, residual, new)).collect();
    let residuals: Vec<f64> = pairs().map(|(&residual, &new)| if_inside(residual, residual, new)).collect();
    let squares = dot(&news, &news);
    let slope = if squares > 0.0 { dot(&residuals, &news) / squares } else { slope };
    Some(pairs().map(|(residual, new)| residual - slope * new).collect())
}

/// The part of a candidate that the chosen terms do not explain, unless there is none.
fn novelty(fit: &Fit, candidate: &[f64]) -> Option<Vec<f64>> {
    let terms = values_of(&fit.chosen);
    let mut rows = within(&fit.residuals, fit.working());
    rows.retain(|&row| !candidate[row].is_nan());
    let explain =
        |rows: &[usize]| Some(NormalEquations::new(&terms, candidate, rows)?.line().residuals(&terms, candidate));
    let first = explain(&rows)?;
    let limit = WORKING * spread(&gather(&first, &rows));
    let calm: Vec<usize> = rows.iter().copied().filter(|&row| first[row].abs() <= limit).collect();
    let novelty = if calm.len() == rows.len() { first } else { explain(&calm)? };
    let whole = Moments::of(&gather(candidate, &rows))?.variance * (rows.len() - 1) as f64;
    let known: Vec<f64> = novelty.iter().map(|&value| if value.is_nan() { 0.0 } else { value }).collect();
    let new = dot(&known, &known);
    (new > 1e-12 * whole).then_some(novelty)
}

fn term_set(fit: &Fit) -> Vec<Term> {
    let mut terms: Vec<Term> = fit.chosen.iter().map(|chosen| chosen.term.clone()).collect();
    terms.sort();
    terms
}
