//! The splitter of extremely randomised trees (Geurts, Ernst and Wehenkel 2006): one random cut
//! for each feature, all scored at once in vector lanes.

use std::ops::Range;

use missing_core::Stream;
use missing_core::packed_fields;
use missing_simd::{F32x8, Isa, Vector, vectorised_with};
use rand::RngExt;

use crate::matrix::{LANES, Lanes, partition};
use crate::{Cut, Matrix, Outcome, Splitter, Tree, Verdict, grow};

/// A cut is drawn within the range of this many of the node's rows, and scored on `SCORED_ROWS`.
/// Rows are in random order, so the first are a fair sample, and they are enough to pick a cut.
const RANGE_ROWS: usize = 32;
const SCORED_ROWS: usize = 384;
/// The places in a tree's uniform numbers at which a node may start to read.
const NOISE: usize = 512;
/// With more vectors than this, features compete or sit out by whole vectors, which saves their scoring.
const MOST_VECTORS_BY_LANE: usize = 16;

pub(crate) struct RandomCuts<'a> {
    matrix: &'a Matrix,
    outcome: Outcome<'a>,
    smallest_leaf: usize,
    /// The chances of a vector, and of a lane in it, to compete at a node.
    vector_share: f32,
    lane_share: f32,
    rows: Vec<u32>,
    spare: Vec<u32>,
    /// Uniform numbers from the tree's stream. Each node reads them from a random place.
    noise: Vec<f32>,
    stream: &'a mut Stream,
    /// By output: its sum in the node, and in each lane its sum right of the cut.
    totals: Vec<f32>,
    right_totals: Vec<Lanes>,
    /// The outputs that occur in the node.
    present: Vec<usize>,
    /// The scored rows: where each starts in the matrix, its output and its amount.
    scored: Vec<(usize, u32, f32)>,
    shares: Vec<Share>,
}

/// The best cut so far in each lane.
struct Best {
    scores: F32x8,
    cuts: F32x8,
    vectors: F32x8,
}

impl<'a> RandomCuts<'a> {
    /// `rows` must be in random order.
    pub fn new(
        matrix: &'a Matrix,
        outcome: Outcome<'a>,
        rows: Vec<u32>,
        smallest_leaf: usize,
        feature_share: f32,
        stream: &'a mut Stream,
    ) -> Self {
        let is_wide = matrix.stride() > MOST_VECTORS_BY_LANE;
        let (vector_share, lane_share) = if is_wide { (feature_share, 1.0) } else { (1.0, feature_share) };
        Self {
            matrix,
            outcome,
            smallest_leaf,
            vector_share,
            lane_share,
            rows,
            spare: Vec::new(),
            noise: (0..NOISE + 2 * matrix.stride() * LANES).map(|_| stream.random()).collect(),
            stream,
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

    /// Draws and scores a cut for each feature of one vector, by two vectors of `noise`.
    #[inline(always)]
    fn try_vector(&mut self, isa: Isa, vector: usize, noise: usize, range_rows: usize, best: &mut Best) {
        let (cells, zero, one) = (&self.matrix.all_vectors()[vector..], F32x8::splat(isa, 0.0), F32x8::splat(isa, 1.0));
        let (mut low, mut high) = (F32x8::splat(isa, f32::INFINITY), F32x8::splat(isa, f32::NEG_INFINITY));
        for &(start, ..) in &self.scored[..range_rows.min(self.scored.len())] {
            let row = F32x8::load(isa, &cells[start]);
            (low, high) = (row.min(low), row.max(high));
        }
        let (place, lot) = (F32x8::load(isa, &self.noise[noise..]), F32x8::load(isa, &self.noise[noise + LANES..]));
        let cuts = low + place * (high - low);

        // The fall in squared error is Σ (right sum − its fair share)² · n / (left · right).
        let (count, mut right, mut squares) = (self.scored.len() as f32, zero, zero);
        if let Outcome::Quantity(_) = self.outcome {
            let mut sums = zero;
            for &(start, _, amount) in &self.scored {
                let is_right = cuts.less(F32x8::load(isa, &cells[start]));
                right = right + is_right.and(one);
                sums = sums + is_right.and(F32x8::splat(isa, amount));
            }
            let excess = sums - F32x8::splat(isa, self.totals[0] / count) * right;
            squares = excess * excess;
        } else {
            for &(start, class, _) in &self.scored {
                let (is_right, sums) =
                    (cuts.less(F32x8::load(isa, &cells[start])).and(one), &mut self.right_totals[class as usize]);
                right = right + is_right;
                (F32x8::load(isa, sums) + is_right).store(sums);
            }
            let right_share = right / F32x8::splat(isa, count);
            for &class in &self.present {
                let excess = F32x8::load(isa, &std::mem::take(&mut self.right_totals[class]))
                    - F32x8::splat(isa, self.totals[class]) * right_share;
                squares = squares + excess * excess;
            }
        }
        let left = F32x8::splat(isa, count) - right;
        // A feature that lost the lot is used only if none that won it has a cut.
        let handicap = lot.less(F32x8::splat(isa, self.lane_share)).select(one, F32x8::splat(isa, 1e-12));
        let scores = squares / (left * right) * handicap;
        let too_few = F32x8::splat(isa, self.smallest_leaf.min(SCORED_ROWS / 8) as f32 - 0.5);
        let is_better = too_few.less(left.min(right)).and(best.scores.less(scores));
        best.cuts = is_better.select(cuts, best.cuts);
        best.vectors = is_better.select(F32x8::splat(isa, vector as f32), best.vectors);
        best.scores = is_better.select(scores, best.scores);
    }

    #[inline(always)]
    fn best_cut(&mut self, isa: Isa, range_rows: usize) -> Option<Cut> {
        let none = F32x8::splat(isa, -1.0);
        let (mut best, noise) =
            (Best { scores: none, cuts: none, vectors: none }, self.stream.random::<u32>() as usize % NOISE);
        for competes in [true, false] {
            for vector in 0..self.matrix.stride() {
                let noise = noise + 2 * LANES * vector;
                if (self.noise[noise + LANES] < self.vector_share) == competes {
                    self.try_vector(isa, vector, noise, range_rows, &mut best);
                }
            }
            if none.less(best.scores).bits() != 0 {
                break;
            }
        }
        // Floats that are not negative are ordered like their bits.
        let top = f32::from_bits(best.scores.lanes.iter().fold(0, |top, score| top.max(score.to_bits() as i32)) as u32);
        let lane = best.scores.equal(F32x8::splat(isa, top)).bits().trailing_zeros() as usize;
        (lane < LANES).then(|| Cut {
            feature: best.vectors.lanes[lane] as u32 * LANES as u32 + lane as u32,
            at: best.cuts.lanes[lane],
        })
    }

    /// The tree, and the list that its leaves point into.
    pub fn grow(mut self) -> (Tree<Cut, Shares>, Vec<Share>) {
        let root = 0..self.rows.len();
        let tree = vectorised_with(
            #[inline(always)]
            |isa| grow(&mut (isa, &mut self), root),
        );
        (tree, self.shares)
    }

    #[inline(always)]
    fn decide(&mut self, isa: Isa, rows: Range<usize>, children: &mut Vec<Range<usize>>) -> Verdict<Cut, Shares> {
        let mut cut = None;
        // If the sample gives no cut it may have missed rare rows, so all are read.
        for (scored_rows, range_rows) in [(SCORED_ROWS, RANGE_ROWS), (rows.len(), rows.len())] {
            if self.gather(rows.start..rows.end.min(rows.start + scored_rows)) && rows.len() >= 2 * self.smallest_leaf {
                cut = self.best_cut(isa, range_rows);
            }
            if cut.is_some() || rows.len() <= range_rows {
                break;
            }
        }
        let Some(cut) = cut else {
            let first = self.shares.len() as u32;
            self.shares.extend(
                self.present
                    .iter()
                    .map(|&output| Share { output: output as u32, value: self.totals[output] / rows.len() as f32 }),
            );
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

impl Splitter for (Isa, &mut RandomCuts<'_>) {
    type Rows = Range<usize>;
    type Test = Cut;
    type Leaf = Shares;

    #[inline(always)]
    fn decide(&mut self, rows: Range<usize>, _depth: usize, children: &mut Vec<Range<usize>>) -> Verdict<Cut, Shares> {
        self.1.decide(self.0, rows, children)
    }
}

/// Where a leaf's outputs stand in its tree's list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shares {
    pub first: u32,
    pub count: u32,
}

packed_fields!(Shares { first: u32, count: u32 });

/// One output of a leaf. A leaf lists only the classes that it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub output: u32,
    pub value: f32,
}
packed_fields!(Share { output: u32, value: f32 });
