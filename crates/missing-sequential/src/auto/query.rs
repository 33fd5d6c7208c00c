//! The cells of one variable that are to be predicted, and named values for each of them.

use std::borrow::Cow;

use missing_core::{Grain, Law, Run, Table};
use missing_numeric::encoding::{Code, Encoding, Scale};

use super::effort::Effort;
use super::joint::{JointModels, JointPredictions, NearestDonors};
use super::keys::Keys;
use super::sample::Sample;

/// The cells of one variable, with all that is known of their rows.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub table: &'a Table,
    /// By row of the sample, its row of the table.
    pub table_rows: &'a [usize],
    pub sample: &'a Sample<'a>,
    pub joint: &'a JointModels,
    pub predictions: &'a JointPredictions,
    pub variable: usize,
    /// The rows of the sample that are asked about.
    pub rows: &'a [usize],
}

/// What learners and correctors get beside the known cells.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// `None` for the linear stage alone.
    pub effort: Option<Effort>,
    pub keys: &'a Keys<'a>,
    pub laws: &'a [Law],
    /// The variables that name the table's units.
    pub units: &'a [usize],
    /// How the column's fills are rounded.
    pub grain: Grain,
    /// The column's own.
    pub run: &'a Run,
}

impl<'a> Query<'a> {
    pub fn encoding(&self) -> &'a Encoding {
        self.joint.plain()
    }

    pub fn code(&self) -> &'a Code {
        &self.encoding().codes[self.variable]
    }

    /// The numbers in one prediction: a quantity in standard units, or the probability of each class.
    pub fn outputs(&self) -> usize {
        outputs_of(self.code())
    }

    pub fn asked_rows(&self) -> Vec<usize> {
        self.rows.iter().map(|&row| self.table_rows[row]).collect()
    }

    pub fn nearest(&self) -> Option<&'a NearestDonors> {
        self.predictions.nearest.as_ref().filter(|nearest| nearest.serves(self.variable))
    }

    /// A value as a quantity in standard units, or as its class if it has one.
    pub fn coded(&self, value: f64) -> Option<f32> {
        match self.code() {
            Code::Quantity(scale) => Some(scale.standardise(value) as f32),
            Code::Labels(classes) => classes.class(value).map(|class| class as f32),
        }
    }

    /// Each row's cell, coded.
    pub fn cells(&self) -> Vec<f32> {
        self.rows.iter().map(|&row| self.coded(self.sample.cell(row, self.variable)).unwrap_or(0.0)).collect()
    }

    /// The outputs that would be exactly right.
    pub fn truth(&self) -> Vec<f32> {
        let outputs = self.outputs();
        let one_hot = |class: f32| (0..outputs).map(move |output| f32::from(output == class as usize));
        if outputs == 1 { self.cells() } else { self.cells().into_iter().flat_map(one_hot).collect() }
    }
}

pub fn outputs_of(code: &Code) -> usize {
    if let Code::Labels(classes) = code { classes.shares().len() } else { 1 }
}

/// Lists of values for the rows of a query, in the order in which they were made. Saved models
/// find them by name, so a name never changes.
#[derive(Default)]
pub struct NamedValues(pub Vec<(Cow<'static, str>, Vec<f32>)>);

impl NamedValues {
    pub fn push(&mut self, name: impl Into<Cow<'static, str>>, values: Vec<f32>) {
        self.0.push((name.into(), values));
    }

    pub fn get(&self, name: &str) -> Option<&[f32]> {
        self.0.iter().find(|named| named.0 == name).map(|named| named.1.as_slice())
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|named| named.0.to_string())
    }

    pub fn values(&self) -> Vec<&[f32]> {
        self.0.iter().map(|named| named.1.as_slice()).collect()
    }
}

/// The finished predictions for a query.
pub struct Estimates {
    /// For one row after another, its [outputs](Query::outputs).
    pub outputs: Vec<f32>,
    /// What each base learner gave.
    pub candidates: NamedValues,
    /// Each has one number a row, which rises with the error to expect there.
    pub hints: NamedValues,
    /// `(row, an output, the very quantity that it stands for)`, since outputs have only 7 digits.
    pub exact: Vec<(usize, f32, f64)>,
}

impl Estimates {
    /// The outputs of a quantity in its own unit.
    pub fn quantities(&self, scale: &Scale) -> Vec<f64> {
        let mut quantities: Vec<f64> = self.outputs.iter().map(|&output| scale.restore(output.into())).collect();
        for &(at, output, quantity) in &self.exact {
            // A further pull towards the same value may have moved the last digit.
            if (self.outputs[at] - output).abs() <= 4.0 * f32::EPSILON * output.abs() {
                quantities[at] = quantity;
            }
        }
        quantities
    }
}
