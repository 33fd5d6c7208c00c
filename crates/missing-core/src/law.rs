//! Exact laws, such as total = price × quantity, as one method crate offers them to another.

use serde::{Deserialize, Serialize};

use crate::{Result, Run, Schema, Table};

/// One step of a formula in postfix order: operands first, then what is done with them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// A constant.
    Number(f64),
    /// The row's cell in the column with this index.
    Cell(usize),
    /// The sum of the last two results.
    Add,
    /// The last result but one minus the last.
    Subtract,
    /// The product of the last two results.
    Multiply,
    /// The last result but one over the last.
    Divide,
    /// The last result to this power.
    Power(f64),
    /// The exponential of the last result.
    Exp,
    /// The natural logarithm of the last result.
    Ln,
}

/// A formula that gives one column from others, exactly or to within their rounding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Law {
    /// The index of the column that it gives.
    pub target: usize,
    /// The formula.
    pub steps: Vec<Step>,
    /// The formula as people read it, such as `total = price·quantity`.
    pub text: String,
}

impl Law {
    /// The indices of the columns that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.steps.iter().filter_map(|step| if let Step::Cell(column) = step { Some(*column) } else { None })
    }

    /// Its value where `cell` gives the row's cells; `None` if one is NaN or the result is undefined.
    pub fn evaluate(&self, cell: impl Fn(usize) -> f64) -> Option<f64> {
        let mut results: Vec<f64> = Vec::with_capacity(8);
        for step in &self.steps {
            let result = match *step {
                Step::Number(number) => number,
                Step::Cell(column) => cell(column),
                Step::Add => results.pop()? + results.pop()?,
                Step::Subtract => -results.pop()? + results.pop()?,
                Step::Multiply => results.pop()? * results.pop()?,
                Step::Divide => {
                    let divisor = results.pop()?;
                    results.pop()? / divisor
                }
                Step::Power(power) => results.pop()?.powf(power),
                Step::Exp => results.pop()?.exp(),
                Step::Ln => results.pop()?.ln(),
            };
            results.push(Some(result).filter(|result| result.is_finite())?);
        }
        results.pop()
    }

    /// Whether it reads and gives only quantities that a model of this schema may use.
    pub fn fits(&self, schema: &Schema) -> bool {
        let usable =
            |at: usize| schema.columns.get(at).is_some_and(|spec| spec.role.predicts() && spec.kind.is_quantity());
        usable(self.target) && self.inputs().all(|input| input != self.target && usable(input))
    }
}

/// A quick search for laws. Whoever uses a law still judges it on the known cells.
pub trait LawFinder: Send + Sync {
    /// The laws among the table's predictors, solved for each column that they can give.
    fn find(&self, table: &Table, run: &Run) -> Result<Vec<Law>>;
}
