//! Plainer formulas than adding terms one by one arrives at.

use missing_core::Column;

use super::fit::{Chosen, Fit, Response, values_of};
use super::vocabulary::Vocabulary;
use crate::regression::Line;
use crate::spread::{about_median, last_digit, size_quantile, spread};
use crate::term::{Factor, Term, Transform};

/// A sum that leaves more of the column's spread is too loose to tell a power law from others.
const STAND_IN_SHARE: f64 = 0.1;
/// Rounding the powers may widen the errors of the logarithms by this factor.
const WHOLE_POWERS_MARGIN: f64 = 1.2;
const HIGHEST_POWER: f64 = 6.0;
/// A power law is worth further terms if its errors are at most this many times the sum's.
const RIVAL_SPREADS: f64 = 2.0;
/// Among errors that rounding explains, a term must cut them by this factor.
const ROUNDING_CUT: f64 = 2.0;

/// One product of powers of a sum's columns, where the sum may only stand in for it, as for
/// `√weight/√bmi`. No round of the search can reach such a term.
pub(super) fn power_law(target: &Response, vocabulary: &Vocabulary<'_>, sum: &Fit) -> Option<Fit> {
    if sum.chosen.len() < 2 || sum.spread > STAND_IN_SHARE * spread(&about_median(&target.values)) {
        return None;
    }
    let mut columns = sum.formula().columns();
    columns.retain(|&column| vocabulary.is_positive(column));
    let logarithm = |&column: &usize| vocabulary.evaluate(Factor { column, shape: Transform::Ln }.into());
    let terms: Vec<Chosen> = columns.iter().map(logarithm).collect();
    let logarithms = Response::new(Transform::Ln.of_each(target.values.clone()));
    let left =
        Line { intercept: 0.0, slopes: vec![1.0; terms.len()] }.residuals(&values_of(&terms), &logarithms.values);
    let powers = whole_powers(&logarithms.refit(terms, where_defined(&sum.residuals, &left))?, &logarithms.values)?;
    if powers.iter().all(|&power| power == 0.0) || powers.iter().any(|power| power.abs() > HIGHEST_POWER) {
        return None;
    }
    let product = vocabulary.evaluate(Term::of_powers(columns.into_iter().zip(powers)));
    let start = where_defined(&sum.residuals, &product.values);
    target.refit(vec![product], start).filter(|law| law.spread <= RIVAL_SPREADS * sum.spread)
}

fn where_defined(residuals: &[f64], values: &[f64]) -> Vec<f64> {
    residuals.iter().zip(values).map(|(residual, value)| residual + 0.0 * value).collect()
}

/// The slopes of a fit among logarithms as multiples of a half, if those fit nearly as well.
pub(crate) fn whole_powers(fit: &Fit, logarithms: &[f64]) -> Option<Vec<f64>> {
    let halves =
        Line { intercept: 0.0, slopes: fit.line.slopes.iter().map(|power| (2.0 * power).round() / 2.0).collect() };
    let left = halves.residuals(&values_of(&fit.chosen), logarithms);
    (spread(&about_median(&left)) <= WHOLE_POWERS_MARGIN * fit.spread).then_some(halves.slopes)
}

/// Drops the terms that only follow how the columns were rounded. They are significant, but no
/// part of the law.
pub(super) fn without_rounding_terms(target: &Response, vocabulary: &Vocabulary<'_>, mut fit: Fit) -> Fit {
    let widest = ROUNDING_CUT * fit.spread;
    while fit.chosen.len() >= 2
        && is_within_rounding(target, vocabulary, &fit)
        && let Some((_, weakest, residuals)) = target.weakest(&fit, |_, _| 0.0)
        && let Some(smaller) = target.refit_without(&fit, weakest, residuals)
        && smaller.spread <= widest
        && is_within_rounding(target, vocabulary, &smaller)
    {
        fit = smaller;
    }
    fit
}

/// Whether rounding the column and its inputs could have made the errors of nearly all rows.
fn is_within_rounding(target: &Response, vocabulary: &Vocabulary<'_>, fit: &Fit) -> bool {
    const TRIED_ROWS: usize = 50;
    let (formula, table) = (fit.formula(), vocabulary.table());
    let columns = formula.columns();
    let share_of_allowance = |(&row, residual): (&usize, &f64)| {
        let cell = |column: usize| table.column(column).values()[row];
        let value = formula.value(cell)?;
        let moved_by = |&moved: &usize| {
            let step = rounding(table.column(moved));
            formula.value(|column| cell(column) + if column == moved { step } else { 0.0 })
        };
        let by_inputs: f64 = columns.iter().filter_map(moved_by).map(|other| (other - value).abs()).sum();
        Some(residual / (target.rounding + by_inputs))
    };
    let rows = vocabulary.rows().iter().zip(&fit.residuals).step_by(fit.residuals.len().div_ceil(TRIED_ROWS));
    size_quantile(&rows.filter_map(share_of_allowance).collect::<Vec<_>>(), 0.9) <= 1.0
}

/// How far rounding may have moved a column's values. Whole numbers may be counts, which are exact.
pub(super) fn rounding(column: &Column) -> f64 {
    Some(last_digit(column)).filter(|&digit| digit < 1.0 && column.kind().is_number()).unwrap_or(0.0) / 2.0
}
