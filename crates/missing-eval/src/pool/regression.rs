//! An analysis model, fitted on each copy of a table.

use missing_core::text::counted;
use missing_core::{Column, Error, Fills, Result, State, Table};
use missing_numeric::design::Design;
use missing_numeric::glm::{Family, GlmFit, Observations};
use missing_numeric::statistics::tally;

use super::Formula;
use super::coding::{Coefficient, coefficients, sorted_codes};

/// A formula that has been checked against a table, ready to be fitted on its copies.
#[derive(Clone, Debug)]
pub struct Regression<'a> {
    pub(super) table: &'a Table,
    pub(super) formula: &'a Formula,
    pub(super) family: Family,
    /// The value of the outcome whose odds are modelled.
    pub(super) event: Option<f64>,
    pub(super) coefficients: Vec<Coefficient>,
    /// The rows whose cells are all known or gaps.
    pub(super) rows: Vec<usize>,
    /// Those of them that have no gap.
    pub(super) complete: Vec<usize>,
}

/// One fit. Lists start with the intercept.
pub(super) struct Fit {
    pub estimates: Vec<f64>,
    pub variances: Vec<f64>,
    /// The places of the coefficients that repeat earlier ones, the intercept not counted.
    pub set_aside: Vec<usize>,
    pub freedom: usize,
    pub separated: bool,
}

impl<'a> Regression<'a> {
    /// Without a family, an outcome of labels is binomial and any other Gaussian.
    pub fn new(table: &'a Table, formula: &'a Formula, family: Option<Family>) -> Result<Self> {
        let outcome = table.column(formula.outcome);
        let family = family.unwrap_or(if outcome.kind().is_label() { Family::Binomial } else { Family::Gaussian });
        let (event, columns) = (event_of(outcome, family)?, formula.columns());
        let rows_where = |is_fit: fn(State) -> bool| -> Vec<usize> {
            (0..table.height())
                .filter(|&row| columns.iter().all(|&column| is_fit(table.column(column).states()[row])))
                .collect()
        };
        let (rows, complete) =
            (rows_where(|state| state == State::Known || state.is_gap()), rows_where(|state| state == State::Known));
        let coefficients = coefficients(formula, table)?;
        let known = rows.iter().filter(|&&row| outcome.get(row).is_some()).count();
        if known <= coefficients.len() + 1 {
            let (rows, wanted) = (counted(known, "row"), counted(coefficients.len() + 1, "coefficient"));
            return Err(Error::TooLittleData(format!(
                "{rows} with a known outcome cannot estimate {wanted}; use fewer terms"
            )));
        }
        Ok(Self { table, formula, family, event, coefficients, rows, complete })
    }

    /// The share of the rows that have a gap in a column of the formula.
    pub fn incomplete_share(&self) -> f64 {
        (self.rows.len() - self.complete.len()) as f64 / self.rows.len() as f64
    }

    /// Fits some of the coefficients on some rows of a copy; `None` if no error can be estimated.
    pub(super) fn fit(&self, copy: &Fills, rows: &[usize], kept: &[usize]) -> Result<Option<Fit>> {
        let cells = self.cells_of(copy, rows)?;
        let mut buffer = Vec::new();
        let x = self.design(kept).matrix(&cells, rows, &mut buffer);
        let outcome = rows.iter().map(|&row| cells[self.formula.outcome][row]);
        let y: Vec<f64> = outcome.map(|value| self.event.map_or(value, |event| f64::from(value == event))).collect();
        let GlmFit { intercept, slopes, covariance, set_aside, separated } =
            self.family.model().fit(Observations { x: x.as_ref(), y: &y, weights: None }, 0.0);
        let variances: Vec<f64> = covariance.iter().flat_map(|all| (0..all.nrows()).map(|at| all[(at, at)])).collect();
        let freedom = rows.len().saturating_sub(1 + kept.len() - set_aside.len());
        let estimates = [vec![intercept], slopes].concat();
        let is_sound = freedom > 0 && estimates.iter().chain(&variances).all(|number| number.is_finite());
        Ok(is_sound.then_some(Fit { estimates, variances, set_aside, freedom, separated }))
    }

    pub(super) fn design(&self, kept: &[usize]) -> Design {
        Design { products: kept.iter().map(|&at| self.coefficients[at].factors.clone()).collect(), coded: Vec::new() }
    }

    fn cells_of(&self, copy: &Fills, rows: &[usize]) -> Result<Vec<Vec<f64>>> {
        let mut cells = vec![Vec::new(); self.table.columns().len()];
        for index in self.formula.columns() {
            let column = self.table.column(index);
            let mut own = column.values().to_vec();
            for fill in copy.column(index).iter().flat_map(|fills| &fills.fills) {
                own.get_mut(fill.row).filter(|cell| cell.is_nan()).into_iter().for_each(|cell| *cell = fill.value);
            }
            if let Some(row) = rows.iter().find(|&&row| own[row].is_nan()) {
                return Err(Error::Mismatch(format!(
                    "a copy leaves row {} of {:?} empty; fill every column of the formula",
                    row + 1,
                    column.name()
                )));
            }
            cells[index] = own;
        }
        Ok(cells)
    }
}

/// The later of a binomial outcome's two values.
fn event_of(outcome: &Column, family: Family) -> Result<Option<f64>> {
    let (name, is_label) = (outcome.name(), outcome.kind().is_label());
    if !family.model().is_binary() {
        let refusal =
            || Error::column(name, format!("the outcome {name:?} holds labels, so it needs the family binomial"));
        return if is_label { Err(refusal()) } else { Ok(None) };
    }
    let values = if is_label {
        sorted_codes(outcome)
    } else {
        tally(outcome.values()).iter().map(|counted| counted.0).collect()
    };
    match values[..] {
        [first, second] => Ok(Some(if is_label { second } else { first.max(second) })),
        _ => Err(Error::column(
            name,
            format!(
                "a logistic regression needs an outcome with two values, and {name:?} has {}; recode it, or choose another outcome",
                values.len()
            ),
        )),
    }
}
