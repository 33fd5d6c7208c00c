//! The variables whose values repeat, so that they sort the training rows into groups.

use foldhash::HashMap;
use rayon::prelude::*;

use super::sample::Sample;

/// The other learners tell fewer values apart by themselves.
const FEWEST_GROUPS: usize = 8;
/// Fewer repeats cannot show that a variable decides another.
pub const FEWEST_REPEATS: usize = 8;

/// The keys of a training sample.
#[derive(Default)]
pub struct Keys<'a> {
    pub keys: Vec<Key>,
    /// By variable, the cells of the whole table, of which the sample may be a sample.
    pub cells: Vec<&'a [f64]>,
}

pub struct Key {
    pub variable: usize,
    pub group_count: usize,
    /// By row of the sample, its group if it knows the variable.
    pub groups: Vec<Option<u32>>,
}

impl<'a> Keys<'a> {
    pub fn new(sample: &Sample, cells: Vec<&'a [f64]>) -> Self {
        Self {
            keys: (0..cells.len()).into_par_iter().filter_map(|variable| Key::of(sample, variable)).collect(),
            cells,
        }
    }
}

impl Key {
    fn of(sample: &Sample, variable: usize) -> Option<Self> {
        let mut places = HashMap::<u64, u32>::default();
        let mut group_of = |value: f64| {
            let next = places.len() as u32;
            *places.entry(identity(value)).or_insert(next)
        };
        let groups: Vec<_> =
            sample.column(variable).into_iter().map(|cell| (!cell.is_nan()).then(|| group_of(cell))).collect();
        let (group_count, known) = (places.len(), groups.iter().flatten().count());
        (group_count >= FEWEST_GROUPS && known - group_count >= FEWEST_REPEATS).then_some(Self {
            variable,
            group_count,
            groups,
        })
    }
}

/// Bits that equal values share, also the two zeros.
pub fn identity(value: f64) -> u64 {
    (value + 0.0).to_bits()
}
