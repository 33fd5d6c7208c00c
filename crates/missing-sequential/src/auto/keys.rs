//! The variables whose values repeat, so that they sort the training rows into groups.

use foldhash::HashMap;
use rayon::prelude::*;

use super::sheet::Sheet;

/// The other learners tell fewer values apart by themselves.
const FEWEST_GROUPS: usize = 8;
/// Fewer repeats cannot show that a variable decides another.
pub const FEWEST_REPEATS: usize = 8;

pub struct Key {
    pub variable: usize,
    /// Each group's value.
    pub values: Vec<f64>,
    /// By row of the sheet, its group if it knows the variable.
    pub groups: Vec<Option<u32>>,
}

impl Key {
    pub fn all_of(sheet: &Sheet) -> Vec<Self> {
        (0..sheet.width).into_par_iter().filter_map(|variable| Self::of(sheet, variable)).collect()
    }

    fn of(sheet: &Sheet, variable: usize) -> Option<Self> {
        let (mut places, mut values) = (HashMap::<u64, u32>::default(), Vec::new());
        let mut group_of = |value: f64| {
            *places.entry((value + 0.0).to_bits()).or_insert_with(|| {
                values.push(value);
                values.len() as u32 - 1
            })
        };
        let groups: Vec<_> =
            sheet.column(variable).into_iter().map(|cell| (!cell.is_nan()).then(|| group_of(cell))).collect();
        let repeats = groups.iter().flatten().count() - values.len();
        (values.len() >= FEWEST_GROUPS && repeats >= FEWEST_REPEATS).then_some(Self { variable, values, groups })
    }
}
