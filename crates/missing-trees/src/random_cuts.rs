//! The splitter of extremely randomised trees (Geurts, Ernst and Wehenkel 2006): one random cut
//! for each feature, all scored at once in vector lanes.

use std::ops::Range;

use missing_core::Stream;
use rand::RngExt;

use crate::forest::Shares;
use crate::matrix::{LANES, Lanes, partition};
use crate::{Cut, Matrix, Outcome, Splitter, Verdict};

/// A cut is drawn within the range of this many of the node's rows, and scored on `SCORED_ROWS`.
/// Rows are in random order, so the first are a fair sample, and they are enough to pick a cut.
const RANGE_ROWS: usize = 32;
const SCORED_ROWS: usize = 384;

pub(crate) struct RandomCuts<'a> {
    matrix: &'a Matrix,
    outcome: Outcome<'a>,
    smallest_leaf: usize,
    feature_share: f32,
    rows: Vec<u32>,
    spare: Vec<u32>,
    /// A xorshift generator for each lane, seeded from the tree's stream.
    noise: [u32; LANES],
    /// By output: its sum in the node, and in each lane its sum right of the cut.
    totals: Vec<f32>,
    right_totals: Vec<Lanes>,
    /// The outputs that occur in the node.
    present: Vec<usize>,
    /// The scored rows: where each starts in the matrix, its output and its amount.
    scored: Vec<(usize, u32, f32)>,
    pub shares: Vec<(u32, f32)>,
}

/// The best cut so far in each lane.
struct Best {
    scores: Lanes,
    cuts: Lanes,
    vectors: [u32; LANES],
}

impl<'a> RandomCuts<'a> {
    /// `rows` must be in random order.
    pub fn new(
        matrix: &'a Matrix,
        outcome: Outcome<'a>,
        rows: Vec<u32>,
        smallest_leaf: usize,
        feature_share: f32,
        stream: &mut Stream,
    ) -> Self {
        Self {
            matrix,
            outcome,
            smallest_leaf,
            feature_share,
            rows,
            spare: Vec::new(),
            noise: std::array::from_fn(|_| stream.random::<u32>() | 1),
            totals: vec![0.0; outcome.outputs()],
            right_totals: vec![[0.0; LANES]; outcome.outputs()],
            present: Vec::new(),
            scored: Vec::new(),
            shares: Vec::new(),
        }
    }

    /// Sums up the rows, and says whether their outcomes differ.
    #[inline(always)]
    fn gather(&mut self, rows: Range<usize>) -> bool {
        self.present.drain(..).for_each(|output| self.totals[output] = 0.0);
        self.scored.clear();
        let (rows, stride) = (&self.rows[rows], self.matrix.stride());
        match self.outcome {
            Outcome::Quantity(values) => {
                self.scored.extend(rows.iter().map(|&row| (row as usize * stride, 0, values[row as usize])));
                self.totals[0] = self.scored.iter().map(|row| row.2).sum();
                self.present.push(0);
                self.scored.iter().any(|row| row.2 != self.scored[0].2)
            }
            Outcome::Class { labels, .. } => {
                self.scored.extend(rows.iter().map(|&row| (row as usize * stride, labels[row as usize], 1.0)));
                for &(_, class, _) in &self.scored {
                    if self.totals[class as usize] == 0.0 {
                        self.present.push(class as usize);
                    }
                    self.totals[class as usize] += 1.0;
                }
                self.present.len() > 1
            }
        }
    }

    #[inline(always)]
    fn uniform(&mut self) -> Lanes {
        let mut numbers = [0.0; LANES];
        for (state, number) in self.noise.iter_mut().zip(&mut numbers) {
            *state ^= *state << 13;
            *state ^= *state >> 17;
            *state ^= *state << 5;
            *number = ((*state >> 8) as i32) as f32 / 16_777_216.0;
        }
        numbers
    }

    /// Draws and scores a cut for each feature of one vector.
    #[inline(always)]
    fn try_vector(&mut self, vector: usize, range_rows: usize, best: &mut Best) {
        let cells = &self.matrix.all_vectors()[vector..];
        let (mut low, mut high) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
        for &(start, ..) in self.scored.iter().take(range_rows) {
            let row = &cells[start];
            low = lanes(|lane| if row[lane] < low[lane] { row[lane] } else { low[lane] });
            high = lanes(|lane| if row[lane] > high[lane] { row[lane] } else { high[lane] });
        }
        let (place, lot) = (self.uniform(), self.uniform());
        let cuts = lanes(|lane| low[lane] + place[lane] * (high[lane] - low[lane]));

        let mut right = [0.0; LANES];
        if let Outcome::Quantity(_) = self.outcome {
            let mut sums = [0.0; LANES];
            for &(start, _, amount) in &self.scored {
                let row = &cells[start];
                right = lanes(|lane| right[lane] + if row[lane] > cuts[lane] { 1.0 } else { 0.0 });
                sums = lanes(|lane| sums[lane] + if row[lane] > cuts[lane] { amount } else { 0.0 });
            }
            self.right_totals[0] = sums;
        } else {
            self.present.iter().for_each(|&class| self.right_totals[class] = [0.0; LANES]);
            for &(start, class, _) in &self.scored {
                let (row, sums) = (&cells[start], &mut self.right_totals[class as usize]);
                let is_right = lanes(|lane| if row[lane] > cuts[lane] { 1.0 } else { 0.0 });
                right = lanes(|lane| right[lane] + is_right[lane]);
                *sums = lanes(|lane| sums[lane] + is_right[lane]);
            }
        }

        // The fall in squared error is Σ (right sum − its fair share)² · n / (left · right).
        let count = self.scored.len() as f32;
        let mut squares = [0.0; LANES];
        for &output in &self.present {
            let (sums, mean) = (self.right_totals[output], self.totals[output] / count);
            let excess = lanes(|lane| sums[lane] - mean * right[lane]);
            squares = lanes(|lane| squares[lane] + excess[lane] * excess[lane]);
        }
        let smallest = self.smallest_leaf.min(SCORED_ROWS / 8) as f32;
        let scores = lanes(|lane| {
            let left = count - right[lane];
            // A feature that lost the lot is used only if none that won it has a cut.
            let handicap = if lot[lane] < self.feature_share { 1.0 } else { 1e-12 };
            let score = squares[lane] / (left * right[lane]) * handicap;
            if (left >= smallest) & (right[lane] >= smallest) { score } else { -1.0 }
        });
        best.cuts = lanes(|lane| if scores[lane] > best.scores[lane] { cuts[lane] } else { best.cuts[lane] });
        best.vectors = lanes(|lane| if scores[lane] > best.scores[lane] { vector as u32 } else { best.vectors[lane] });
        best.scores = lanes(|lane| if scores[lane] > best.scores[lane] { scores[lane] } else { best.scores[lane] });
    }

    #[inline(always)]
    fn best_cut(&mut self, range_rows: usize) -> Option<Cut> {
        let mut best = Best { scores: [-1.0; LANES], cuts: [0.0; LANES], vectors: [0; LANES] };
        for vector in 0..self.matrix.stride() {
            self.try_vector(vector, range_rows, &mut best);
        }
        let top = best.scores.iter().fold(-1.0, |top, &score| if score > top { score } else { top });
        let winners = (0..LANES).fold(0u32, |winners, lane| winners | u32::from(best.scores[lane] == top) << lane);
        let lane = winners.trailing_zeros() as usize % LANES;
        (top >= 0.0).then(|| Cut { feature: best.vectors[lane] * LANES as u32 + lane as u32, at: best.cuts[lane] })
    }
}

impl Splitter for RandomCuts<'_> {
    type Rows = Range<usize>;
    type Test = Cut;
    type Leaf = Shares;

    #[inline(always)]
    fn decide(&mut self, rows: Range<usize>, _depth: usize, children: &mut Vec<Range<usize>>) -> Verdict<Cut, Shares> {
        let mut varies = self.gather(rows.start..rows.end.min(rows.start + SCORED_ROWS));
        let mut cut = if varies && rows.len() >= 2 * self.smallest_leaf { self.best_cut(RANGE_ROWS) } else { None };
        if cut.is_none() && rows.len() > RANGE_ROWS {
            // The sample may have missed rare rows.
            varies = self.gather(rows.clone());
            cut = if varies { self.best_cut(usize::MAX) } else { None };
        }
        let Some(cut) = cut else {
            let first = self.shares.len() as u32;
            self.shares
                .extend(self.present.iter().map(|&output| (output as u32, self.totals[output] / rows.len() as f32)));
            return Verdict::Leaf(Shares { first, count: self.present.len() as u32 });
        };
        let (cells, stride) =
            (&self.matrix.all_vectors().as_flattened()[cut.feature as usize..], self.matrix.stride() * LANES);
        let left =
            partition(&mut self.rows[rows.clone()], &mut self.spare, |row| cells[row as usize * stride] > cut.at);
        children.extend([rows.start..rows.start + left, rows.start + left..rows.end]);
        Verdict::Split(cut)
    }
}

#[inline(always)]
fn lanes<T: Copy + Default>(value: impl Fn(usize) -> T) -> [T; LANES] {
    let mut result = [T::default(); LANES];
    for (lane, slot) in result.iter_mut().enumerate() {
        *slot = value(lane);
    }
    result
}
