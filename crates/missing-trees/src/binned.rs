//! The splitter that finds the best cut of each feature from a histogram of its bins, as LightGBM does
//! (Ke and others 2017).

use std::ops::Range;

use missing_simd::edges_below;
use rayon::prelude::*;

use crate::matrix::partition;
use crate::{Cut, Matrix, Outcome, Splitter, Verdict};

/// The bins of a feature at most. The first holds the gaps.
const BINS: usize = 64;
/// The rows from which the edges of bins are taken.
const EDGE_ROWS: usize = 1024;
/// Fewer cells are not worth another thread.
const CELLS_A_TASK: usize = 4096;

/// Features reduced to the bins that their quantiles make.
#[derive(Clone, Debug)]
pub struct Binned {
    /// By feature, the greatest value of each bin but the last.
    edges: Vec<Vec<f32>>,
    /// By feature, the bin of each row.
    bins: Vec<Vec<u8>>,
}

impl Binned {
    /// Bins every feature of a matrix.
    pub fn new(matrix: &Matrix) -> Self {
        let bin_feature = |feature: usize| {
            let values: Vec<f32> = (0..matrix.rows()).map(|row| matrix.row(row)[feature]).collect();
            let edges = edges_of(&values);
            let bins = bins_of(&values, &edges);
            (edges, bins)
        };
        let least_features = (CELLS_A_TASK / matrix.rows().max(1)).max(1);
        let (edges, bins) = (0..matrix.width()).into_par_iter().with_min_len(least_features).map(bin_feature).unzip();
        Self { edges, bins }
    }
}

fn bins_of(values: &[f32], edges: &[f32]) -> Vec<u8> {
    let mut padded = [f32::INFINITY; BINS];
    padded[..edges.len()].copy_from_slice(edges);
    values.iter().map(|&value| edges_below(&padded, value)).collect()
}

fn edges_of(values: &[f32]) -> Vec<f32> {
    // One row from each stretch, at a shifting place, so that no period in the rows hides a value.
    let pick = |(at, stretch): (usize, &[f32])| {
        stretch[((at as u32).wrapping_mul(0x9E37_79B9) >> 12) as usize % stretch.len()]
    };
    let stretches = values.chunks(values.len().div_ceil(EDGE_ROWS).max(1));
    let mut sorted: Vec<f32> = stretches.enumerate().map(pick).filter(|value| value.is_finite()).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let rises: Vec<usize> = (1..sorted.len()).filter(|&at| sorted[at - 1] < sorted[at]).collect();
    let room = BINS - 2;
    let mut chosen = rises.clone();
    if rises.len() > room {
        let at_quantile = |share: usize| {
            rises[rises.partition_point(|&rise| rise * (room + 1) < share * sorted.len()).min(rises.len() - 1)]
        };
        chosen = (1..=room).map(at_quantile).collect();
        chosen.dedup();
    }
    let between = |at: usize| {
        Some(sorted[at - 1].midpoint(sorted[at])).filter(|&middle| middle < sorted[at]).unwrap_or(sorted[at - 1])
    };
    std::iter::once(f32::NEG_INFINITY).chain(chosen.into_iter().map(between)).collect()
}

/// When a tree of best cuts stops growing.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most tests above a leaf.
    pub depth: usize,
    /// The fewest rows in a leaf.
    pub smallest_leaf: usize,
    /// The least fall in squared error, or in Gini's impurity times rows, that earns a cut.
    pub least_gain: f32,
}

/// Grows by the best cut among some features. A leaf is a range of [`rows`](Self::rows), so
/// after `grow(&mut cuts, 0..rows)` it lists its own training rows: the donors.
pub struct BestCuts<'a> {
    /// The training rows, which may repeat; growing sorts them by leaf.
    pub rows: Vec<u32>,
    binned: &'a Binned,
    features: &'a [usize],
    outcome: Outcome<'a>,
    limits: Limits,
    spare: Vec<u32>,
    /// The node's rows as `(place of the output among those present, amount)`.
    amounts: Vec<(u32, f32)>,
    places: Vec<u32>,
    totals: Vec<f32>,
    left_totals: Vec<f32>,
    histogram: Vec<f32>,
}

impl<'a> BestCuts<'a> {
    /// A splitter for these rows and features.
    pub fn new(
        binned: &'a Binned,
        features: &'a [usize],
        outcome: Outcome<'a>,
        rows: Vec<u32>,
        limits: Limits,
    ) -> Self {
        let (spare, amounts, places, totals, left_totals, histogram) = Default::default();
        Self { rows, binned, features, outcome, limits, spare, amounts, places, totals, left_totals, histogram }
    }

    /// Sums up the rows by output, and says whether their outcomes differ.
    fn gather(&mut self, rows: Range<usize>) -> bool {
        self.places.clear();
        self.places.resize(self.outcome.outputs(), u32::MAX);
        self.totals.clear();
        self.amounts.clear();
        for &row in &self.rows[rows] {
            let (output, amount) = self.outcome.of(row);
            if self.places[output] == u32::MAX {
                self.places[output] = self.totals.len() as u32;
                self.totals.push(0.0);
            }
            self.totals[self.places[output] as usize] += amount;
            self.amounts.push((self.places[output], amount));
        }
        self.amounts.iter().any(|amount| *amount != self.amounts[0])
    }

    /// The gain of a feature's best cut, and the last bin that goes left.
    fn best_for_one_output(&self, bins: &[u8], rows: &[u32]) -> (f32, usize) {
        let (mut histogram, mut used) = ([[0.0f32; 2]; BINS], 0u64);
        for (&row, &(_, amount)) in rows.iter().zip(&self.amounts) {
            let bin = usize::from(bins[row as usize]) % BINS;
            histogram[bin] = [histogram[bin][0] + amount, histogram[bin][1] + 1.0];
            used |= 1 << bin;
        }
        let (mut excess, mean) = (0.0, self.totals[0] / rows.len() as f32);
        best_bin(used, rows.len(), self.limits, |bin| {
            let [sum, count] = histogram[bin];
            excess += sum - mean * count;
            (count, excess * excess)
        })
    }

    fn best_for_classes(&mut self, bins: &[u8], rows: Range<usize>) -> (f32, usize) {
        let (classes, count) = (self.totals.len(), rows.len());
        self.histogram.resize(self.histogram.len().max(BINS * classes), 0.0);
        let (mut counts, mut used) = ([0.0f32; BINS], 0u64);
        for (&row, &(class, _)) in self.rows[rows].iter().zip(&self.amounts) {
            let bin = usize::from(bins[row as usize]) % BINS;
            self.histogram[bin * classes + class as usize] += 1.0;
            counts[bin] += 1.0;
            used |= 1 << bin;
        }
        self.left_totals.clear();
        self.left_totals.resize(classes, 0.0);
        let mut left = 0.0;
        best_bin(used, count, self.limits, |bin| {
            left += counts[bin];
            let (share, mut squares) = (left / count as f32, 0.0);
            for ((sum, cell), total) in
                self.left_totals.iter_mut().zip(&mut self.histogram[bin * classes..]).zip(&self.totals)
            {
                *sum += std::mem::take(cell);
                squares += (*sum - total * share).powi(2);
            }
            (counts[bin], squares)
        })
    }
}

/// Sweeps the used bins. `add_bin` returns the bin's rows, and the squared excess of the left
/// side's sums over their fair share.
#[inline(always)]
fn best_bin(mut used: u64, rows: usize, limits: Limits, mut add_bin: impl FnMut(usize) -> (f32, f32)) -> (f32, usize) {
    let (count, smallest) = (rows as f32, limits.smallest_leaf.max(1) as f32);
    let (mut left, mut best) = (0.0, (0.0, 0));
    while used != 0 {
        let bin = used.trailing_zeros() as usize;
        used &= used - 1;
        let (rows, squares) = add_bin(bin);
        left += rows;
        let gain = if (left >= smallest) & (count - left >= smallest) {
            squares * count / (left * (count - left))
        } else {
            0.0
        };
        if gain > best.0 {
            // Halfway to the next used bin, so that new rows between the two divide fairly.
            best = (gain, (bin + used.trailing_zeros() as usize - 1) / 2);
        }
    }
    best
}

impl Splitter for BestCuts<'_> {
    type Rows = Range<usize>;
    type Test = Cut;
    type Leaf = Range<usize>;

    fn decide(
        &mut self,
        rows: Range<usize>,
        depth: usize,
        children: &mut Vec<Range<usize>>,
    ) -> Verdict<Cut, Range<usize>> {
        if depth >= self.limits.depth || rows.len() < 2 * self.limits.smallest_leaf || !self.gather(rows.clone()) {
            return Verdict::Leaf(rows);
        }
        let (mut best_gain, mut best) = (self.limits.least_gain.max(0.0), None);
        for &feature in self.features {
            let bins = &self.binned.bins[feature];
            let (gain, bin) = if self.totals.len() == 1 {
                self.best_for_one_output(bins, &self.rows[rows.clone()])
            } else {
                self.best_for_classes(bins, rows.clone())
            };
            if gain > best_gain {
                (best_gain, best) = (gain, Some((feature, bin)));
            }
        }
        let Some((feature, bin)) = best else { return Verdict::Leaf(rows) };
        let bins = &self.binned.bins[feature];
        let left =
            partition(&mut self.rows[rows.clone()], &mut self.spare, |row| usize::from(bins[row as usize]) > bin);
        children.extend([rows.start..rows.start + left, rows.start + left..rows.end]);
        Verdict::Split(Cut { feature: feature as u32, at: self.binned.edges[feature][bin] })
    }
}
