//! A column as one byte a row, so that comparing it across any set of rows is a count.

use missing_core::Column;
use serde::Serialize;

use super::score_test::{self, Outcome, Tie};
use super::share;
use crate::histogram::sorted_sample;

/// The chance of any false finding in a whole profile.
const LEVEL: f64 = 0.05;
/// A smaller effect is of no use to anyone, however sure a large table makes it.
const LEAST_EFFECT: f64 = 0.05;
const QUANTILES: usize = 64;
/// Rarer labels share one bin, which is not tested.
const MOST_LABELS: usize = 254;
const UNKNOWN: u8 = u8::MAX;
/// A quantity with at most this many values, such as a month, is also tested value by value.
const FEW_VALUES: usize = 12;
/// The share of a quantity's error rate that goes to the test of higher against lower. The rest
/// goes to that of single values, or of the middle against the ends.
const LOCATION_WEIGHT: f64 = 0.8;

pub(super) struct Binned {
    bins: Vec<u8>,
    /// The known cells in each bin.
    rows: Vec<usize>,
    /// The one value in each bin, as far as that holds. Quantities rise.
    values: Vec<f64>,
    is_quantity: bool,
}

/// The clearest way in which the gap rows differ in one column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finding {
    pub direction: Direction,
    /// The label's code or the value, if the difference lies in the share of one.
    pub value: Option<f64>,
    pub effect: f64,
    /// Corrected for the ways that were tried.
    pub p_value: f64,
    /// The share of the gap rows that know the column, times that of the other rows.
    pub coverage: f64,
}

impl Binned {
    pub fn new(column: &Column) -> Self {
        let is_quantity = column.kind().is_quantity();
        let (bins, values) = if is_quantity { quantity_bins(column) } else { label_bins(column) };
        let mut rows = vec![0; 256];
        bins.iter().for_each(|&bin| rows[usize::from(bin)] += 1);
        rows.truncate(if is_quantity { QUANTILES } else { values.len() + 1 });
        Self { bins, rows, values, is_quantity }
    }

    /// Compares `gap_rows` with the other rows; `None` if either side has no known value here.
    pub fn compare(&self, gap_rows: &[u32]) -> Option<Finding> {
        let mut counts = [0; 256];
        gap_rows.iter().for_each(|&row| counts[usize::from(self.bins[row as usize])] += 1);
        let counts = &counts[..self.rows.len()];
        let (all, chosen): (usize, usize) = (self.rows.iter().sum(), counts.iter().sum());
        let coverage = share(chosen, gap_rows.len()) * share(all - chosen, self.bins.len() - gap_rows.len());
        let finding = if self.is_quantity { self.compare_ranks(counts) } else { self.compare_values(counts) };
        finding.map(|finding| Finding { coverage, ..finding })
    }

    fn compare_values(&self, counts: &[usize]) -> Option<Finding> {
        let (all, chosen): (usize, usize) = (self.rows.iter().sum(), counts.iter().sum());
        let test = |bin: usize| {
            let this = Tie { score: 1.0, rows: self.rows[bin], gap_rows: counts[bin] };
            let others = Tie { score: 0.0, rows: all - this.rows, gap_rows: chosen - this.gap_rows };
            score_test::test(&[others, this]).map(|outcome| (bin, outcome))
        };
        let mut outcomes: Vec<(usize, Outcome)> = Vec::with_capacity(self.values.len());
        outcomes.extend((0..self.values.len()).filter_map(test));
        let tests = if self.values.len() == 2 { 1 } else { outcomes.len() };
        let least = outcomes.iter().map(|tested| tested.1.p_value).reduce(f64::min)?;
        // Of the values whose difference is about as sure, the one that the gap rows favour says most.
        let sure = outcomes.iter().filter(|tested| tested.1.p_value <= (least * 1.001).max(1e-6 / tests as f64));
        let &(bin, outcome) = sure.max_by(|a, b| a.1.shift.total_cmp(&b.1.shift))?;
        let finding = Finding::new(outcome.shift, least * tests as f64, [Direction::Lower, Direction::Higher]);
        Some(Finding { value: Some(self.values[bin]), ..finding })
    }

    fn compare_ranks(&self, counts: &[usize]) -> Option<Finding> {
        let (all, mut below) = (self.rows.iter().sum::<usize>() as f64, 0);
        let ranked = |(&rows, &gap_rows): (&usize, &usize)| {
            below += rows;
            Tie { score: (below as f64 - rows as f64 / 2.0) / all, rows, gap_rows }
        };
        // Growing a list for each pair of columns makes threads queue at the allocator's lock.
        let mut ranks = Vec::with_capacity(counts.len());
        ranks.extend(self.rows.iter().zip(counts).filter(|bin| *bin.0 > 0).map(ranked));
        let by_ranks = |ties: &[Tie], directions| {
            score_test::test(ties).map(|it| Finding::new(2.0 * it.shift, it.p_value, directions))
        };
        let location = by_ranks(&ranks, [Direction::Lower, Direction::Higher])?;
        let from_middle =
            || ranks.iter().map(|tie| Tie { score: (2.0 * tie.score - 1.0).abs(), ..*tie }).collect::<Vec<_>>();
        let other = match self.values.len() {
            0 => by_ranks(&from_middle(), [Direction::Middle, Direction::Ends]),
            1 | 2 => None,
            _ => self.compare_values(counts),
        };
        let Some(other) = other else { return Some(location) };
        let p_value = (location.p_value / LOCATION_WEIGHT).min(other.p_value / (1.0 - LOCATION_WEIGHT)).min(1.0);
        // A shift is easier to read, so it is named unless the other difference is far larger.
        let is_other = other.p_value < 0.01 && other.effect.abs() > 1.3 * location.effect.abs();
        Some(Finding { p_value, ..if is_other { other } else { location } })
    }
}

impl Finding {
    /// `directions` are those of a negative and of a positive effect.
    fn new(effect: f64, p_value: f64, directions: [Direction; 2]) -> Self {
        let direction = directions[usize::from(effect > 0.0)];
        Self { direction, value: None, effect: effect.clamp(-1.0, 1.0), p_value: p_value.min(1.0), coverage: 1.0 }
    }
}

/// A bin for each value if there are few, and otherwise for each quantile.
fn quantity_bins(column: &Column) -> (Vec<u8>, Vec<f64>) {
    let sample = sorted_sample(column);
    let mut values = sample.clone();
    values.dedup();
    if values.len() > FEW_VALUES {
        values.clear();
    }
    let quantile = |bin: usize| sample.get(((bin + 1) * sample.len() / QUANTILES).saturating_sub(1));
    let upper_edges: [f64; QUANTILES] = std::array::from_fn(|bin| {
        if values.is_empty() { quantile(bin) } else { values.get(bin) }.copied().unwrap_or(f64::INFINITY)
    });
    let bin_of =
        |&value: &f64| if value.is_nan() { UNKNOWN } else { missing_numeric::simd::edges_below(&upper_edges, value) };
    (column.values().iter().map(bin_of).collect(), values)
}

fn label_bins(column: &Column) -> (Vec<u8>, Vec<f64>) {
    let mut counts = vec![0usize; column.levels().len()];
    column.known().for_each(|cell| counts[cell.1 as usize] += 1);
    let mut labels: Vec<usize> = (0..counts.len()).collect();
    labels.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    labels.truncate(MOST_LABELS);
    let mut bin_of = vec![labels.len() as u8; counts.len()];
    labels.iter().enumerate().for_each(|(bin, &code)| bin_of[code] = bin as u8);
    let bins = column.values().iter().map(|&code| if code.is_nan() { UNKNOWN } else { bin_of[code as usize] });
    (bins.collect(), labels.into_iter().map(|code| code as f64).collect())
}

/// Where the rows with a gap lie, against the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// At higher values, or more often at the label.
    Higher,
    /// At lower values, or less often at the label.
    Lower,
    /// Nearer the middle.
    Middle,
    /// Nearer both ends.
    Ends,
}

/// One comparison with its verdict.
#[derive(Clone, Copy)]
pub(super) struct Tested {
    pub column: usize,
    pub finding: Finding,
    pub adjusted_p_value: f64,
}

impl Tested {
    pub fn is_clear(&self) -> bool {
        self.adjusted_p_value < LEVEL && self.finding.effect.abs() >= LEAST_EFFECT
    }
}
