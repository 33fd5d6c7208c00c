//! The training table by the paper's rule.

use missing_core::Table;

/// The rows and columns from which one column is learned when no predictor may have a gap. The
/// table itself is never reordered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrainingTable {
    /// The other columns that have no gap.
    pub predictors: Vec<usize>,
    /// The rows that lack the target.
    pub gap_rows: Vec<usize>,
    /// The rows that know every column.
    pub complete_rows: Vec<usize>,
    /// The rows that know the target: the complete ones first, then the rest.
    pub training_rows: Vec<usize>,
}

impl TrainingTable {
    /// The training table of a column.
    pub fn of(table: &Table, target: usize) -> Self {
        let (predictors, with_gaps): (Vec<usize>, Vec<usize>) = (table.predictors().into_iter())
            .filter(|&column| column != target)
            .partition(|&column| table.column(column).values().iter().all(|value| !value.is_nan()));
        let (complete_rows, rest): (Vec<usize>, Vec<usize>) = (table.column(target).known().map(|(row, _)| row))
            .partition(|&row| with_gaps.iter().all(|&column| table.column(column).get(row).is_some()));
        let training_rows = [&complete_rows[..], &rest].concat();
        Self { predictors, gap_rows: table.column(target).gap_rows(), complete_rows, training_rows }
    }
}
