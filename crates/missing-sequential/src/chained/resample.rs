//! Picks among donors.

use missing_core::{ColumnSpec, Stream};
use rand::RngExt;

/// Whether donors loaded from a file are some, and all are possible cells.
pub(super) fn are_donors(donors: &[f64], spec: &ColumnSpec) -> bool {
    !donors.is_empty() && donors.iter().all(|&value| spec.admits(value))
}

pub(super) fn pick<T: Copy>(items: &[T], stream: &mut Stream) -> T {
    items[stream.random_range(0..items.len())]
}

/// As many picks as there are items. Drawing from these, and not from the items, carries the
/// uncertainty of the sample into the copies.
pub(super) fn bootstrap<T: Copy>(items: &[T], stream: &mut Stream) -> Vec<T> {
    items.iter().map(|_| pick(items, stream)).collect()
}
