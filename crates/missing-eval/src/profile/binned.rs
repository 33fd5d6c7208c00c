//! A column as one byte a row, so that comparing it across any set of rows is a count.

use missing_core::Column;

use super::Direction;
use super::score_test::{self, Outcome, Tie};
use crate::histogram::sorted_sample;

const QUANTILES: usize = 64;
/// Rarer labels share one bin, which is not tested.
const MOST_LABELS: usize = 254;
const UNKNOWN: u8 = u8::MAX;
/// The share of a quantity's error rate that goes to the test of higher against lower. The rest
/// goes to that of the middle against the ends.
const LOCATION_WEIGHT: f64 = 0.8;

pub(super) struct Binned {
    bins: Vec<u8>,
    /// The known cells in each bin.
    rows: Vec<usize>,
    /// The code of the label in each bin; `None` for a quantity, whose bins rise.
    labels: Option<Vec<usize>>,
}

/// The clearest way in which the gap rows differ in one column.
#[derive(Clone, Copy, Debug)]
pub(super) struct Finding {
    pub direction: Direction,
    /// The code of the label that differs most.
    pub label: Option<usize>,
    pub effect: f64,
    /// Corrected for the ways that were tried.
    pub p_value: f64,
}

impl Binned {
    pub fn new(column: &Column) -> Self {
        let (bins, labels) = if column.kind().is_label() { label_bins(column) } else { (quantile_bins(column), None) };
        let mut rows = vec![0; 256];
        bins.iter().for_each(|&bin| rows[usize::from(bin)] += 1);
        rows.truncate(labels.as_ref().map_or(QUANTILES, |labels| labels.len() + 1));
        Self { bins, rows, labels }
    }

    /// Compares `gap_rows` with the other rows; `None` if either side has no known value here.
    pub fn compare(&self, gap_rows: &[u32]) -> Option<Finding> {
        let mut counts = [0; 256];
        gap_rows.iter().for_each(|&row| counts[usize::from(self.bins[row as usize])] += 1);
        let counts = &counts[..self.rows.len()];
        match &self.labels {
            Some(labels) => self.compare_labels(labels, counts),
            None => self.compare_ranks(counts),
        }
    }

    fn compare_labels(&self, labels: &[usize], counts: &[usize]) -> Option<Finding> {
        let (all, chosen): (usize, usize) = (self.rows.iter().sum(), counts.iter().sum());
        let test = |bin: usize| {
            let this = Tie { score: 1.0, rows: self.rows[bin], gap_rows: counts[bin] };
            let others = Tie { score: 0.0, rows: all - this.rows, gap_rows: chosen - this.gap_rows };
            score_test::test(&[others, this]).map(|outcome| (bin, outcome))
        };
        let outcomes: Vec<(usize, Outcome)> = (0..labels.len()).filter_map(test).collect();
        let tests = if labels.len() == 2 { 1 } else { outcomes.len() };
        let least = outcomes.iter().map(|tested| tested.1.p_value).reduce(f64::min)?;
        // Of the labels whose difference is about as sure, the one that the gap rows favour says most.
        let sure = outcomes.iter().filter(|tested| tested.1.p_value <= (least * 1.001).max(1e-6 / tests as f64));
        let &(bin, outcome) = sure.max_by(|a, b| a.1.shift.total_cmp(&b.1.shift))?;
        let direction = if outcome.shift > 0.0 { Direction::Higher } else { Direction::Lower };
        Some(Finding {
            direction,
            label: Some(labels[bin]),
            effect: outcome.shift,
            p_value: (least * tests as f64).min(1.0),
        })
    }

    fn compare_ranks(&self, counts: &[usize]) -> Option<Finding> {
        let (all, mut below) = (self.rows.iter().sum::<usize>() as f64, 0);
        let ranked = |(&rows, &gap_rows): (&usize, &usize)| {
            below += rows;
            Tie { score: (below as f64 - rows as f64 / 2.0) / all, rows, gap_rows }
        };
        let ranks: Vec<Tie> = self.rows.iter().zip(counts).filter(|bin| *bin.0 > 0).map(ranked).collect();
        let finding = |outcome: Outcome, weight: f64, directions: [Direction; 2]| Finding {
            direction: directions[usize::from(outcome.shift > 0.0)],
            label: None,
            effect: (2.0 * outcome.shift).clamp(-1.0, 1.0),
            p_value: (outcome.p_value / weight).min(1.0),
        };
        let location = finding(score_test::test(&ranks)?, LOCATION_WEIGHT, [Direction::Lower, Direction::Higher]);
        let from_middle: Vec<Tie> =
            ranks.iter().map(|tie| Tie { score: (2.0 * tie.score - 1.0).abs(), ..*tie }).collect();
        let Some(outcome) = score_test::test(&from_middle) else { return Some(location) };
        let spread = finding(outcome, 1.0 - LOCATION_WEIGHT, [Direction::Middle, Direction::Ends]);
        // A shift is easier to read, so it is named unless the spread differs far more.
        let is_spread = spread.p_value < 0.05 && spread.effect.abs() > 1.5 * location.effect.abs();
        Some(Finding { p_value: location.p_value.min(spread.p_value), ..if is_spread { spread } else { location } })
    }
}

fn quantile_bins(column: &Column) -> Vec<u8> {
    let sample = sorted_sample(column);
    let upper_edges: [f64; QUANTILES] = std::array::from_fn(|bin| {
        sample.get(((bin + 1) * sample.len() / QUANTILES).saturating_sub(1)).copied().unwrap_or_default()
    });
    let bin_of = |&value: &f64| {
        // A binary search without branches, which the processor can overlap for many values.
        let bin = [32, 16, 8, 4, 2, 1]
            .into_iter()
            .fold(0, |bin, step| bin + step * usize::from(upper_edges[bin + step - 1] < value));
        if value.is_nan() { UNKNOWN } else { bin as u8 }
    };
    column.values().iter().map(bin_of).collect()
}

fn label_bins(column: &Column) -> (Vec<u8>, Option<Vec<usize>>) {
    let mut counts = vec![0usize; column.levels().len()];
    column.known().for_each(|cell| counts[cell.1 as usize] += 1);
    let mut labels: Vec<usize> = (0..counts.len()).collect();
    labels.sort_by_key(|&code| std::cmp::Reverse(counts[code]));
    labels.truncate(MOST_LABELS);
    let mut bin_of = vec![labels.len() as u8; counts.len()];
    labels.iter().enumerate().for_each(|(bin, &code)| bin_of[code] = bin as u8);
    (
        column.values().iter().map(|&code| if code.is_nan() { UNKNOWN } else { bin_of[code as usize] }).collect(),
        Some(labels),
    )
}
