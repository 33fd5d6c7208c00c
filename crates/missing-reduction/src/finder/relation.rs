//! The two families of quick laws: sums, and products of powers.

use missing_numeric::statistics::mean;

use super::Sample;
use super::expression::Expression;
use super::path::{Candidate, Path};
use crate::formula::sorted_set;
use crate::regression::Line;
use crate::rows::{gather, within};
use crate::search::fit::{Fit, WORKING, values_of};
use crate::search::whole_powers;
use crate::spread::{about_median, last_digit};
use crate::term::{Factor, Term, Transform};
use crate::tidy::{roundings, tidy_line};

/// A fit is a law if it leaves this share of the column's spread.
const TIGHT: f64 = 0.03;
/// It may leave this much if something else speaks for it: whole powers, or the column's rounding.
pub(super) const LOOSE: f64 = 0.45;
/// Nonlinear terms are formed from this many of the columns that a sum has chosen.
const NONLINEAR_COLUMNS: usize = 4;

/// A sum of columns that gives `explained`, perhaps with products and functions of them.
pub(super) fn sum(sample: &Sample<'_>, explained: &Candidate, others: &[&Candidate]) -> Option<Expression> {
    let (path, start) = Path::to(explained)?;
    let rounding = last_digit(sample.table.column(explained.chosen.term.factors()[0].column)) / 2.5;
    let mut fit = path.extend(start, others);
    if fit.chosen.is_empty() || fit.spread > LOOSE * path.scatter {
        return None;
    }
    if fit.spread > rounding.max(path.target.floor) {
        fit = path.prune(fit);
        let nonlinear = nonlinear_candidates(sample, &fit);
        fit = path.extend(fit, &others.iter().copied().chain(&nonlinear).collect::<Vec<_>>());
    }
    let holds = |fit: &Fit| fit.spread <= (TIGHT * path.scatter).max(rounding.min(LOOSE * path.scatter));
    let mut fit = Some(fit).filter(holds).map(|fit| path.prune(fit)).filter(holds)?;
    let mut order: Vec<usize> = (0..fit.chosen.len()).collect();
    order.sort_by_key(|&at| &fit.chosen[at].term);
    fit.chosen = order.iter().map(|&at| fit.chosen[at].clone()).collect();
    let line = Line { slopes: gather(&fit.line.slopes, &order), ..fit.line };
    fit.line = tidy_line(&line, &values_of(&fit.chosen), &path.target.values, rounding / 10.0);
    Some(Expression::of(&fit.formula()))
}

fn nonlinear_candidates(sample: &Sample<'_>, fit: &Fit) -> Vec<Candidate> {
    let leading = fit.chosen.iter().take(NONLINEAR_COLUMNS).flat_map(|chosen| chosen.term.columns());
    let columns = sorted_set(leading.filter(|&column| sample.table.column(column).kind().is_number()));
    let mut terms: Vec<Term> = Vec::new();
    for &column in &columns {
        let own = |shape| Term::from(Factor { column, shape });
        terms.extend([Transform::Exp, Transform::Ln, Transform::Sqrt].map(own));
        let powers = columns
            .iter()
            .map(|&other| (other, -1))
            .chain(columns.iter().filter(|&&other| other >= column).map(|&other| (other, 1)));
        terms.extend(powers.filter_map(|(other, power)| {
            own(Transform::Power(1)).times(Factor { column: other, shape: Transform::Power(power) })
        }));
    }
    let keeps_block =
        |candidate: &Candidate| 10 * fit.rows_left_by(&candidate.chosen.values) >= 9 * fit.rows_left_by(&fit.residuals);
    terms.into_iter().filter_map(|term| sample.candidate(term)).filter(keeps_block).collect()
}

/// A product of powers that gives a column: a sum among the logarithms.
pub(super) fn product(explained: &Candidate, others: &[&Candidate]) -> Option<Expression> {
    let (path, start) = Path::to(explained)?;
    let is_near = |fit: &Fit| !fit.chosen.is_empty() && fit.spread <= LOOSE * path.scatter;
    let fit = Some(path.extend(start, others)).filter(is_near).map(|fit| path.prune(fit)).filter(is_near)?;
    let (terms, logarithms) = (values_of(&fit.chosen), &path.target.values);
    let halves = whole_powers(&fit, logarithms);
    let is_telling = terms.len() >= 2 && halves.as_ref().is_some_and(|halves| !halves.contains(&0.0));
    if !is_telling && fit.spread > TIGHT * path.scatter {
        return None;
    }
    let powers = halves.unwrap_or_else(|| tidy_line(&fit.line, &terms, logarithms, 0.0).slopes);
    let left = Line { intercept: 0.0, slopes: powers.clone() }.residuals(&terms, logarithms);
    let log_scale = mean(&gather(&left, &within(&about_median(&left), WORKING * fit.spread)))?;
    let scale = roundings(log_scale.exp()).find(|scale| (scale.ln() - log_scale).abs() <= fit.spread / 4.0)?;
    let mut factors: Vec<(usize, f64)> =
        fit.chosen.iter().map(|chosen| chosen.term.factors()[0].column).zip(powers).collect();
    factors.retain(|factor| factor.1 != 0.0);
    Some(Expression::scaled(scale, factors.into_iter().map(|(column, power)| (Expression::Cell(column), power))))
}
