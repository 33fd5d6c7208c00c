//! A formula: a constant plus multiples of terms.

use missing_core::{Schema, Table, text::number_text};
use serde::{Deserialize, Serialize};

use crate::notation::sum_text;
use crate::term::{Term, Transform};

/// The right-hand side of a regularity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    /// The terms with their coefficients.
    pub terms: Vec<(Term, f64)>,
    /// The constant.
    pub intercept: f64,
}

impl Formula {
    pub(crate) fn constant(intercept: f64) -> Self {
        Self { terms: Vec::new(), intercept }
    }

    /// Its value in a row whose cells `cell` gives by column, unless it is undefined there.
    pub fn value(&self, cell: impl Fn(usize) -> f64) -> Option<f64> {
        let sum: f64 = self.terms.iter().map(|(term, coefficient)| coefficient * term.value(&cell)).sum();
        Some(self.intercept + sum).filter(|value| value.is_finite())
    }

    /// Its value in a row of a table that has the fitted columns.
    pub fn predict(&self, table: &Table, row: usize) -> Option<f64> {
        self.value(|column| table.column(column).values()[row])
    }

    /// Its values in some rows of a table; NaN where it is undefined.
    pub(crate) fn values(&self, table: &Table, rows: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for (term, coefficient) in &self.terms {
            sums.iter_mut().zip(term.values(table, rows)).for_each(|(sum, value)| *sum += coefficient * value);
        }
        sums.into_iter()
            .map(|sum| self.intercept + sum)
            .map(|sum| if sum.is_finite() { sum } else { f64::NAN })
            .collect()
    }

    /// The columns that it uses, rising.
    pub fn columns(&self) -> Vec<usize> {
        sorted_set(self.terms.iter().flat_map(|(term, _)| term.columns()))
    }

    /// The columns that keep it from having a value in a row: those that the row lacks or, if it
    /// lacks none, those of the undefined terms.
    pub(crate) fn obstacles(&self, cell: impl Fn(usize) -> f64) -> Vec<usize> {
        let terms = || self.terms.iter().map(|(term, _)| term);
        let lacking = sorted_set(terms().flat_map(Term::columns).filter(|&column| cell(column).is_nan()));
        if !lacking.is_empty() {
            return lacking;
        }
        sorted_set(terms().filter(|term| term.value(&cell).is_nan()).flat_map(Term::columns))
    }

    /// The formula with every digit of its coefficients, such as `2·x1 − x3 + x2·x4`.
    pub fn text(&self, table: &Table) -> String {
        let spec = |column: usize| table.column(column).spec();
        let mut parts: Vec<(bool, String)> = (self.terms.iter().filter(|(_, coefficient)| *coefficient != 0.0))
            .map(|(term, coefficient)| (*coefficient < 0.0, term.text(&number_text(coefficient.abs()), spec)))
            .collect();
        if self.intercept != 0.0 || parts.is_empty() {
            parts.push((self.intercept < 0.0, number_text(self.intercept.abs())));
        }
        sum_text(parts)
    }

    /// Whether a loaded formula names only predictors and labels that the schema has.
    pub(crate) fn fits(&self, schema: &Schema) -> bool {
        self.terms.iter().flat_map(|(term, _)| term.factors()).all(|factor| {
            schema.columns.get(factor.column).is_some_and(|spec| match factor.shape {
                Transform::Is(code) => spec.role.predicts() && (code as usize) < spec.levels.len(),
                _ => spec.role.predicts() && spec.kind.is_quantity(),
            })
        })
    }
}

pub(crate) fn sorted_set(items: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut items: Vec<usize> = items.into_iter().collect();
    items.sort_unstable();
    items.dedup();
    items
}
