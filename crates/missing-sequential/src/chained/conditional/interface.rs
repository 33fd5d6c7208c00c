//! What a conditional model must provide.

use faer::{MatMut, MatRef, RowRef};
use missing_core::{Column, ColumnSpec, Stream};
use missing_numeric::design::Design;

use super::linear::LabelMeans;
use crate::chained::variable::Variable;

/// What a conditional model declares of itself.
#[derive(Clone, Copy)]
pub struct Description {
    /// The name shown to users.
    pub name: &'static str,
    /// What it does, in a line.
    pub about: &'static str,
    /// What the option `donors` means to it, if it copies from near donors.
    pub donors: Option<&'static str>,
    /// Whether it draws labels too. If not, those come from logistic regressions.
    pub draws_labels: bool,
    /// Whether it looks at the other columns.
    pub uses_predictors: bool,
}

/// The law of one column given the others.
pub trait ConditionalModel: Sized {
    const DESCRIPTION: Description;
    /// What it keeps from one iteration of a chain to the next.
    type Kept: Default;

    /// Fits it, and draws its parameters from their posterior or by the bootstrap. `buffer` is room for a matrix.
    fn fit(training: Training<'_>, kept: &mut Self::Kept, buffer: &mut Vec<f64>) -> Self;

    /// A value for each row of predictors.
    fn draw(&self, x: MatRef<'_, f64>, stream: &mut Stream) -> Vec<f64>;

    /// The log likelihood of a value, up to a constant, if an analysis can have this model.
    fn log_likelihood(&self, _row: RowRef<'_, f64>, _value: f64) -> f64 {
        0.0
    }

    /// How many of some rows lie beyond all that it can draw for; `None` if it has no such limit.
    fn count_beyond(&self, _x: MatRef<'_, f64>) -> Option<usize> {
        None
    }

    /// Whether one that was loaded from a file draws values of a column from rows of this width.
    fn is_sound(&self, width: usize, spec: &ColumnSpec) -> bool;
}

/// What a conditional model learns from.
pub struct Training<'a> {
    pub variable: &'a Variable,
    pub column: &'a Column,
    pub design: &'a Design,
    /// The current value of every cell, by column and row.
    pub cells: &'a [Vec<f64>],
    pub rows: &'a [usize],
    /// The variable's cells in those rows.
    pub values: &'a [f64],
    pub donors: usize,
    pub stream: &'a mut Stream,
    pub diagnostics: &'a mut Diagnostics,
}

/// What a fit met.
#[derive(Default)]
pub struct Diagnostics {
    /// The columns of the design that repeated earlier ones.
    pub set_aside: Vec<usize>,
    pub separated: bool,
}

/// The predictors, with columns of many labels coded by `means`, and the standardised values.
pub struct Regressors<'a> {
    pub x: MatMut<'a, f64>,
    pub y: Vec<f64>,
    pub means: LabelMeans,
}

impl<'a> Regressors<'a> {
    pub fn new(training: &Training<'_>, buffer: &'a mut Vec<f64>) -> Self {
        let y: Vec<f64> = training.values.iter().map(|&value| training.variable.standardised(value)).collect();
        let mut x = training.design.matrix(training.cells, training.rows, buffer);
        let means = LabelMeans::encode(x.as_mut(), training.design.coded.len(), &y);
        Self { x, y, means }
    }
}
