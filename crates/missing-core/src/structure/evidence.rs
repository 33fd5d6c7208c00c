//! Whether neighbouring rows are more alike than any two, in their values or in their gaps.

use super::sequences::Sequences;
use crate::Column;
use crate::chance::{SURPRISING, surprise};
use crate::run::mix;

/// A gap's neighbour must be a gap this much more often than a known cell's is.
const LEAST_EXCESS: f64 = 0.25;
/// A neighbour must be nearer than a stranger this often.
const LEAST_NEARER: f64 = 0.65;
/// The strangers of each pair. Four comparisons of one pair vary as little as two independent ones.
const STRANGERS: usize = 4;
/// A search makes thousands of tests.
pub const SURPRISING_IN_A_SEARCH: f64 = 12.0;

/// For known cells and for gaps, how many there are and how many have a gap for their neighbour.
#[derive(Clone, Copy, Default)]
pub struct GapPairs([(usize, usize); 2]);

impl GapPairs {
    pub fn of(column: &Column, pairs: impl IntoIterator<Item = (usize, Option<usize>)>) -> Self {
        let (mut counts, is_gap) = (Self::default(), |row: usize| column.states()[row].is_gap());
        for (row, neighbour) in pairs {
            let own = &mut counts.0[usize::from(is_gap(row))];
            *own = (own.0 + 1, own.1 + usize::from(neighbour.is_some_and(is_gap)));
        }
        counts
    }

    pub fn excess(self) -> f64 {
        let [known, gaps] = self.0.map(|(cells, beside_gap)| beside_gap as f64 / cells.max(1) as f64);
        gaps - known
    }

    pub fn cluster(self, least_surprise: f64) -> bool {
        let [known, gaps] = self.0;
        let chance = (known.1 + gaps.1) as f64 / (known.0 + gaps.0).max(1) as f64;
        self.excess() >= LEAST_EXCESS && surprise(gaps.1, gaps.0, chance) >= least_surprise
    }
}

pub fn gaps_cluster(column: &Column, sequences: &Sequences) -> bool {
    let pairs = sequences.iter().flat_map(|rows| {
        let neighbour = move |at: usize| (rows.len() > 1).then(|| rows[(at + 1) % rows.len()] as usize);
        rows.iter().enumerate().map(move |(at, &row)| (row as usize, neighbour(at)))
    });
    column.gap_count() > 0 && GapPairs::of(column, pairs).cluster(SURPRISING)
}

/// A sign test of serial dependence: whether a value lies nearer to its neighbour's than to a stranger's.
pub fn values_follow(column: &Column, pairs: &[(usize, usize)]) -> bool {
    // A complete column that only rises may number the rows, which says nothing of their contents.
    if column.gap_count() == 0 && pairs.iter().all(|&(row, next)| column.values()[row] < column.values()[next]) {
        return false;
    }
    let distance = |a: usize, b: usize| {
        let distance = (column.values()[a] - column.values()[b]).abs();
        if column.kind().is_label() && distance > 0.0 { 1.0 } else { distance }
    };
    let (mut nearer, mut further) = (0, 0);
    for (at, &(row, next)) in pairs.iter().enumerate() {
        for turn in STRANGERS * at..STRANGERS * (at + 1) {
            let stranger = pairs[mix(turn as u64) as usize % pairs.len()].1;
            nearer += usize::from(distance(row, next) < distance(row, stranger));
            further += usize::from(distance(row, next) > distance(row, stranger));
        }
    }
    let (nearer, further) = (nearer / 2, further / 2);
    nearer as f64 >= LEAST_NEARER * (nearer + further) as f64
        && surprise(nearer, nearer + further, 0.5) >= SURPRISING_IN_A_SEARCH
}
