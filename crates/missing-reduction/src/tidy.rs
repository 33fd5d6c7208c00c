//! Coefficients with as few digits as the data can tell apart.

use missing_core::Table;

use crate::formula::Formula;
use crate::regression::{Line, NormalEquations};
use crate::rows::{gather, thinned, within};
use crate::spread::{noise_floor, spread};

const MOST_ROWS: usize = 2000;
const MOST_DIGITS: usize = 15;

/// The formula as it is shown. Fills keep the full one.
pub(crate) fn tidy_formula(formula: &Formula, table: &Table, target: usize, rows: &[usize]) -> Formula {
    let rows = thinned(rows, MOST_ROWS);
    let mut terms = formula.terms.clone();
    terms.sort_by_key(|(term, _)| (!term.is_linear(), term.clone()));
    let values: Vec<Vec<f64>> = terms.iter().map(|(term, _)| term.values(table, &rows)).collect();
    let line = Line { intercept: formula.intercept, slopes: terms.iter().map(|term| term.1).collect() };
    let values: Vec<&[f64]> = values.iter().map(Vec::as_slice).collect();
    let line = tidy_line(&line, &values, &gather(table.column(target).values(), &rows), 0.0);
    Formula { terms: terms.into_iter().map(|term| term.0).zip(line.slopes).collect(), intercept: line.intercept }
}

/// Rounds each slope in turn, and last the intercept, as far as moves the predictions by a fifth
/// of the residuals' spread at most, or by `slack`; the later ones make up for it.
pub(crate) fn tidy_line(line: &Line, terms: &[&[f64]], target: &[f64], slack: f64) -> Line {
    let residuals = line.residuals(terms, target);
    let scatter = spread(&residuals).max(noise_floor(target));
    let rows = within(&residuals, 3.0 * scatter);
    let is_close = |moves: &[f64]| {
        rows.iter().map(|&row| moves[row].powi(2)).sum::<f64>()
            <= rows.len() as f64 * (scatter / 5.0).max(slack).powi(2)
    };
    let mut rest: Vec<f64> = target.iter().zip(&residuals).map(|(value, residual)| value - residual).collect();
    let mut line = line.clone();
    for (at, term) in terms.iter().enumerate() {
        let later = &terms[at + 1..];
        let without = |slope: f64| Line { intercept: 0.0, slopes: vec![slope] }.residuals(&[term], &rest);
        let attempt = |slope: f64| {
            let left = without(slope);
            let refitted = NormalEquations::new(later, &left, &rows)?.line();
            is_close(&refitted.residuals(later, &left)).then_some((slope, refitted))
        };
        if let Some((slope, refitted)) = roundings(line.slopes[at]).find_map(attempt) {
            line = Line {
                intercept: refitted.intercept,
                slopes: [&line.slopes[..at], &[slope], &refitted.slopes].concat(),
            };
        }
        rest = without(line.slopes[at]);
    }
    let holds = |intercept: &f64| is_close(&rest.iter().map(|value| value - intercept).collect::<Vec<_>>());
    Line { intercept: roundings(line.intercept).find(holds).unwrap_or(line.intercept), ..line }
}

/// 0, and then the value to 1, 2, … significant digits.
pub(crate) fn roundings(value: f64) -> impl Iterator<Item = f64> {
    std::iter::once(0.0).chain((0..MOST_DIGITS).filter_map(move |decimals| format!("{value:.decimals$e}").parse().ok()))
}

/// A half-width as text with three digits, rounded up so that asking for it is granted.
pub fn width_text(half_width: f64) -> String {
    let nearest = roundings(half_width).nth(3).unwrap_or(half_width);
    let unit = 10f64.powf(half_width.log10().floor() - 2.0);
    missing_core::text::brief(if nearest >= half_width { nearest } else { nearest + unit }, 3)
}
