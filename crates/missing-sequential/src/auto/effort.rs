//! How much work a group gets. Every part is bounded, so time grows no faster than the rows.
//!
//! Small tables afford several learners of each kind. On large ones a few big mixtures gain more
//! for their time than further trees do.

/// The cells that a group is fitted on at most, and in a table that gets every learner.
const TRAINING_CELLS: usize = 400_000;
const SMALL_TABLE_CELLS: usize = 100_000;

/// The rows that a group of so many variables is fitted on, at most.
pub fn training_rows(variables: usize) -> usize {
    (TRAINING_CELLS / variables.max(1)).clamp(4_000, 50_000)
}

/// The size of a table's training part.
#[derive(Clone, Copy)]
pub struct Effort {
    pub rows: usize,
    pub columns: usize,
}

impl Effort {
    /// Whether it affords every learner.
    pub fn is_small(self) -> bool {
        self.rows * self.columns <= SMALL_TABLE_CELLS
    }

    /// Whether it is at most half of what a group is ever fitted on.
    pub fn is_moderate(self) -> bool {
        self.rows * self.columns <= TRAINING_CELLS / 2
    }
}
