//! A linear or logistic regression, fitted on each copy of a table.

use std::str::FromStr;

use faer::Mat;
use missing_core::text::counted;
use missing_core::{Column, Error, Fills, Result, State, Table};
use missing_numeric::least_squares::LeastSquares;
use missing_numeric::logistic::Logistic;
use missing_numeric::statistics::tally;
use serde::Serialize;

use super::Formula;
use super::coding::{Coefficient, coefficients, sorted_codes};

/// The kind of regression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// Linear, for a quantity.
    Gaussian,
    /// Logistic, for an outcome with two values.
    Binomial,
}

impl Family {
    /// The usual name of the regression.
    pub fn regression(self) -> &'static str {
        match self {
            Self::Gaussian => "linear",
            Self::Binomial => "logistic",
        }
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "gaussian" | "linear" => Ok(Self::Gaussian),
            "binomial" | "logistic" => Ok(Self::Binomial),
            _ => Err(Error::parameter("the family", "gaussian or binomial", name)),
        }
    }
}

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
            return Err(Error::Unsuitable(format!(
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
        let x = Mat::from_fn(rows.len(), kept.len(), |row, at| self.coefficients[kept[at]].at(&cells, rows[row]));
        let outcome = rows.iter().map(|&row| cells[self.formula.outcome][row]);
        let y: Vec<f64> = outcome.map(|value| self.event.map_or(value, |event| f64::from(value == event))).collect();
        let (intercept, slopes, variances, set_aside, separated) = match self.family {
            Family::Gaussian => {
                let fit = LeastSquares::fit(x.as_ref(), &y, 0.0);
                (fit.intercept, fit.slopes.clone(), fit.variances().unwrap_or_default(), fit.factor.set_aside(), false)
            }
            Family::Binomial => {
                let Logistic { intercept, slopes, variances, set_aside, separated } =
                    Logistic::fit(x.as_ref(), &y, 0.0);
                (intercept, slopes, variances, set_aside, separated)
            }
        };
        let freedom = rows.len().saturating_sub(1 + kept.len() - set_aside.len());
        let estimates = [vec![intercept], slopes].concat();
        let is_sound = freedom > 0 && estimates.iter().chain(&variances).all(|number| number.is_finite());
        Ok(is_sound.then_some(Fit { estimates, variances, set_aside, freedom, separated }))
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
                return Err(Error::Unsuitable(format!(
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
    if family == Family::Gaussian {
        let refusal =
            || Error::Unsuitable(format!("the outcome {name:?} holds labels, so it needs the family binomial"));
        return if is_label { Err(refusal()) } else { Ok(None) };
    }
    let values = if is_label {
        sorted_codes(outcome)
    } else {
        tally(outcome.values()).iter().map(|counted| counted.0).collect()
    };
    match values[..] {
        [first, second] => Ok(Some(if is_label { second } else { first.max(second) })),
        _ => Err(Error::Unsuitable(format!(
            "a logistic regression needs an outcome with two values, and {name:?} has {}; recode it, or choose another outcome",
            values.len()
        ))),
    }
}
