//! Where the gaps lie: by column as bit sets, and by row as patterns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use missing_core::Table;
use rayon::prelude::*;
use serde::Serialize;

use super::share;

const MOST_PATTERNS: usize = 50;
const MOST_OVERLAPPING: usize = 30;
const MOST_STRIPS: usize = 60;
const STRIP_PARTS: usize = 400;
const BITS: usize = usize::BITS as usize;

/// What deleting the rows with a gap in some columns would leave.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Deletion {
    /// The columns.
    pub columns: Vec<String>,
    /// The rows that know them all.
    pub rows_kept: usize,
    /// The other rows.
    pub rows_lost: usize,
    /// Their share of all rows.
    pub share_lost: f64,
}

/// The rows that have some number of gaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RowsWithGaps {
    /// The gaps in each.
    pub gaps: usize,
    /// The number of rows.
    pub rows: usize,
}

/// The rows that lack exactly some columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Pattern {
    /// The columns; none for the complete rows.
    pub columns: Vec<String>,
    /// The number of rows.
    pub rows: usize,
}

/// How the gaps of two columns go together.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overlap {
    /// The two columns.
    pub columns: [String; 2],
    /// The rows that lack both.
    pub rows: usize,
    /// The correlation of the two gap indicators.
    pub correlation: f64,
}

/// Where in the table the gaps of a column lie.
#[derive(Clone, Debug, PartialEq)]
pub struct GapStrip {
    /// The column.
    pub column: String,
    /// The share of gaps in each of up to 400 equal runs of rows.
    pub shares: Vec<f64>,
}

/// A column that has gaps.
pub(super) struct Gapped {
    pub column: usize,
    pub rows: FixedBitSet,
    pub count: usize,
}

pub(super) struct GapMap<'a> {
    table: &'a Table,
    /// In the table's order.
    gapped: Vec<Gapped>,
    /// The index of each row's pattern.
    pub pattern_of: Vec<u32>,
    /// In order of first appearance.
    patterns: Vec<RowPattern>,
}

#[derive(Clone, Copy)]
struct RowPattern {
    first_row: usize,
    gaps: usize,
    rows: usize,
}

impl<'a> GapMap<'a> {
    pub fn new(table: &'a Table, columns: &[usize]) -> Self {
        let gapped = |&column: &usize| {
            let block = |states: &[missing_core::State]| {
                states.iter().rev().fold(0, |bits, state| bits << 1 | usize::from(state.is_gap()))
            };
            let rows = FixedBitSet::with_capacity_and_blocks(
                table.height(),
                table.column(column).states().chunks(BITS).map(block),
            );
            Some(Gapped { column, count: rows.count_ones(..), rows }).filter(|gapped| gapped.count > 0)
        };
        let gapped: Vec<Gapped> = columns.par_iter().filter_map(gapped).collect();
        let (pattern_of, patterns) = row_patterns(&gapped, table.height());
        Self { table, gapped, pattern_of, patterns }
    }

    /// The columns with gaps, most gaps first.
    pub fn by_gaps(&self) -> Vec<&Gapped> {
        let mut gapped: Vec<&Gapped> = self.gapped.iter().collect();
        gapped.sort_by_key(|gapped| Reverse(gapped.count));
        gapped
    }

    pub fn is_complete(&self, row: usize) -> bool {
        self.patterns[self.pattern_of[row] as usize].gaps == 0
    }

    pub fn deletion(&self, columns: &[usize]) -> Deletion {
        let mut lost = FixedBitSet::with_capacity(self.table.height());
        self.gapped
            .iter()
            .filter(|gapped| columns.contains(&gapped.column))
            .for_each(|gapped| lost.union_with(&gapped.rows));
        let (rows, rows_lost) = (self.table.height(), lost.count_ones(..));
        let columns = columns.iter().map(|&column| self.name(column)).collect();
        Deletion { columns, rows_kept: rows - rows_lost, rows_lost, share_lost: share(rows_lost, rows) }
    }

    /// For each column of the table, the rows that lack it alone.
    pub fn only_gaps(&self) -> Vec<usize> {
        let mut rows = vec![0; self.table.columns().len()];
        for pattern in self.patterns.iter().filter(|pattern| pattern.gaps == 1) {
            self.lacking(pattern).for_each(|column| rows[column] = pattern.rows);
        }
        rows
    }

    pub fn gaps_per_row(&self) -> Vec<RowsWithGaps> {
        let mut rows: BTreeMap<usize, usize> = BTreeMap::new();
        self.patterns.iter().for_each(|pattern| *rows.entry(pattern.gaps).or_default() += pattern.rows);
        rows.into_iter().map(|(gaps, rows)| RowsWithGaps { gaps, rows }).collect()
    }

    pub fn pattern_count(&self) -> usize {
        self.patterns.len()
    }

    pub fn commonest_patterns(&self) -> Vec<Pattern> {
        let mut patterns: Vec<&RowPattern> = self.patterns.iter().collect();
        patterns.sort_by_key(|pattern| (Reverse(pattern.rows), pattern.gaps));
        let named = |pattern: &RowPattern| Pattern {
            columns: self.lacking(pattern).map(|at| self.name(at)).collect(),
            rows: pattern.rows,
        };
        patterns.into_iter().take(MOST_PATTERNS).map(named).collect()
    }

    pub fn overlaps(&self) -> Vec<Overlap> {
        let rows = self.table.height();
        let mut gapped = self.most_gapped(MOST_OVERLAPPING);
        gapped.retain(|gapped| gapped.count < rows);
        let spread = |gapped: &Gapped| gapped.count as f64 * (rows - gapped.count) as f64;
        let overlap = |a: &Gapped, b: &Gapped| {
            let both = a.rows.intersection_count(&b.rows);
            let excess = both as f64 * rows as f64 - a.count as f64 * b.count as f64;
            let columns = [self.name(a.column), self.name(b.column)];
            Overlap { columns, rows: both, correlation: excess / (spread(a) * spread(b)).sqrt() }
        };
        let pairs = (0..gapped.len()).flat_map(|a| (a + 1..gapped.len()).map(move |b| (a, b)));
        let mut overlaps: Vec<Overlap> = pairs.map(|(a, b)| overlap(gapped[a], gapped[b])).collect();
        overlaps.sort_by(|a, b| b.correlation.abs().total_cmp(&a.correlation.abs()));
        overlaps
    }

    pub fn strips(&self) -> Vec<GapStrip> {
        let (rows, parts) = (self.table.height(), self.table.height().min(STRIP_PARTS));
        let strip = |gapped: &Gapped| {
            let runs = (0..parts).map(|part| part * rows / parts..(part + 1) * rows / parts);
            let shares = runs.map(|run| share(gapped.rows.count_ones(run.clone()), run.len())).collect();
            GapStrip { column: self.name(gapped.column), shares }
        };
        self.most_gapped(MOST_STRIPS).into_iter().map(strip).collect()
    }

    /// Up to `most` columns with the most gaps, in the table's order.
    fn most_gapped(&self, most: usize) -> Vec<&Gapped> {
        let mut gapped = self.by_gaps();
        gapped.truncate(most);
        gapped.sort_by_key(|gapped| gapped.column);
        gapped
    }

    fn lacking(&self, pattern: &RowPattern) -> impl Iterator<Item = usize> {
        self.gapped.iter().filter(|gapped| gapped.rows[pattern.first_row]).map(|gapped| gapped.column)
    }

    fn name(&self, column: usize) -> String {
        self.table.column(column).name().into()
    }
}

fn row_patterns(gapped: &[Gapped], height: usize) -> (Vec<u32>, Vec<RowPattern>) {
    // Each pass splits the patterns so far by 32 more columns, so a key is always one word.
    let mut pattern_of = vec![0u32; height];
    let mut patterns = vec![RowPattern { first_row: 0, gaps: 0, rows: height }; height.min(1)];
    for columns in gapped.chunks(32) {
        let mut masks = vec![0u32; height];
        for (bit, gapped) in columns.iter().enumerate() {
            gapped.rows.ones().for_each(|row| masks[row] |= 1 << bit);
        }
        let (mut indices, mut finer) = (HashMap::<u64, u32>::default(), Vec::new());
        for (row, (pattern, mask)) in pattern_of.iter_mut().zip(masks).enumerate() {
            *pattern = *indices.entry(u64::from(*pattern) << 32 | u64::from(mask)).or_insert_with(|| {
                let gaps = patterns[*pattern as usize].gaps + mask.count_ones() as usize;
                finer.push(RowPattern { first_row: row, gaps, rows: 0 });
                finer.len() as u32 - 1
            });
            finer[*pattern as usize].rows += 1;
        }
        patterns = finer;
    }
    (pattern_of, patterns)
}
