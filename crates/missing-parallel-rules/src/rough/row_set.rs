//! A set of rows that can be printed.

use std::fmt;

use serde::{Serialize, Serializer};

/// Rows of the table that was given. It prints and serialises them counted from 1: `{1, 4, 5}`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RowSet(Vec<usize>);

impl RowSet {
    /// The rows, rising and counted from 0.
    pub fn rows(&self) -> &[usize] {
        &self.0
    }

    /// Whether every row is also in `other`.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().all(|row| other.0.binary_search(row).is_ok())
    }
}

impl FromIterator<usize> for RowSet {
    fn from_iter<I: IntoIterator<Item = usize>>(rows: I) -> Self {
        let mut rows: Vec<usize> = rows.into_iter().collect();
        rows.sort_unstable();
        rows.dedup();
        Self(rows)
    }
}

impl fmt::Display for RowSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<String> = self.0.iter().map(|row| (row + 1).to_string()).collect();
        write!(f, "{{{}}}", numbers.join(", "))
    }
}

impl Serialize for RowSet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|row| row + 1))
    }
}
