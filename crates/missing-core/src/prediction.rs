//! Predictions of cells that are known, by which wrong cells are found.

use crate::{Fills, Result, Run, Table};

/// What the rest of its row says of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Prediction {
    /// The method has nothing to say.
    None,
    /// A quantity.
    Quantity {
        /// The best guess.
        value: f64,
        /// The size of error to expect in this row, up to a factor that the column shares.
        spread: f64,
    },
    /// A label.
    Label {
        /// The code of the likeliest label.
        value: f64,
        /// Its probability.
        probability: f64,
        /// The probability of the label that the cell holds; NaN for a gap.
        own_probability: f64,
    },
}

/// A method that can predict each cell without having seen it.
pub trait CellPredictor: Sync {
    /// For each column index, a prediction for every row; empty for columns that are not features.
    fn predict_cells(&self, table: &Table, run: &Run) -> Result<Vec<Vec<Prediction>>>;

    /// Fills, by rising row, for the columns that follow themselves in time.
    fn fill_along_time(&self, _table: &Table, _run: &Run) -> Result<Fills> {
        Ok(Fills::default())
    }
}
