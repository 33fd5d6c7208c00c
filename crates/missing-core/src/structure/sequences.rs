//! The rows of each unit, in order of time.

use rayon::prelude::*;

use super::time::Time;
use super::units::Units;
use crate::Table;
use crate::run::mix;

/// The most pairs of neighbours that a judgement looks at.
const MOST_PAIRS: usize = 2000;

#[derive(Debug, PartialEq)]
pub struct Sequences {
    rows: Vec<u32>,
    ends: Vec<u32>,
}

impl Sequences {
    /// Without a time, the rows of a unit come in a random order, so that the file's says nothing.
    pub fn new(table: &Table, units: &Units, time: Option<&Time>) -> Self {
        let place = |row: usize| time.map_or(Some(mix(row as u64) as f64), |time| time.of(row));
        let keyed = |row: usize| Some((units.key(table, row)?, place(row)?, row as u32));
        let mut keyed: Vec<(u64, f64, u32)> = (0..table.height()).filter_map(keyed).collect();
        keyed.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
        let lengths = keyed.chunk_by(|a, b| a.0 == b.0).map(|unit| unit.len() as u32);
        let ends = lengths.scan(0, |end, length| {
            *end += length;
            Some(*end)
        });
        Self { ends: ends.collect(), rows: keyed.iter().map(|keyed| keyed.2).collect() }
    }

    /// How many rows the units have.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.rows[start as usize..end as usize])
    }

    /// Some rows, each with the next one of its unit.
    pub fn some_pairs(&self) -> Vec<(usize, usize)> {
        let pairs = self.iter().flat_map(|rows| rows.windows(2)).map(|pair| (pair[0] as usize, pair[1] as usize));
        // A fixed stride could keep in step with the length of the units.
        let stride = self.rows.len().div_ceil(MOST_PAIRS) as u64;
        pairs.filter(|pair| mix(pair.0 as u64).is_multiple_of(stride)).collect()
    }

    /// The commonest step forwards, and the share of all steps that it has.
    pub fn commonest_step(&self, time: &Time) -> Option<(f64, f64)> {
        // Steps of a tenth differ in their last digits.
        let step = |&(row, next): &(usize, usize)| ((time.values[next] - time.values[row]) * 1e6).round() / 1e6;
        let mut steps: Vec<f64> = self.some_pairs().iter().map(step).collect();
        steps.sort_by(|a, b| b.total_cmp(a));
        let commonest = steps.chunk_by(|a, b| a == b).filter(|equal| equal[0] > 0.0).max_by_key(|equal| equal.len())?;
        Some((commonest[0], commonest.len() as f64 / steps.len() as f64))
    }
}
