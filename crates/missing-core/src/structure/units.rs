//! Finds units without a time: rows that repeat, or that share a key within which other columns are constant
//! or are lost together.

use rayon::prelude::*;

use super::evidence::{GapPairs, SURPRISING_IN_A_SEARCH};
use super::searched_columns;
use super::time::Time;
use crate::run::mix;
use crate::{Column, Kind, Role, Table};

/// The columns that are tried as keys, that are asked for evidence, and that tell repeated rows.
const MOST_COLUMNS: usize = 48;
/// Among this many times √n rows, about a thousand pairs of twins meet.
const SAMPLE_FACTOR: usize = 48;
const MOST_PAIRS: usize = 1000;
const FEWEST_PAIRS: usize = 10;
/// The fewest values of a key: labels and numbers within which gaps cluster, and any that only decides a column.
const FEWEST_LABELS: usize = 5;
const FEWEST_NUMBERS: usize = 10;
const FEWEST_DECIDING: usize = 20;
/// Gaps that go with fewer values of a column have a cause, such as a garage of size 0, and no unit.
const FEWEST_LOST: usize = 3;
/// Rows repeat if this share has a twin, also among the incomplete ones, or else if this share has.
const MANY_HAVE_TWINS: f64 = 0.3;
const MOST_HAVE_TWINS: f64 = 0.6;
const SAMPLED_TWINS: usize = 4000;
/// A column goes with a key if it agrees this much more often within its values than between them.
const LEAST_AGREEMENT: f64 = 0.4;
const CONSTANT: f64 = 0.95;

/// The rows that agree in some columns. Without any, all rows are one unit.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Units {
    pub columns: Vec<usize>,
    /// Whether gaps count as values, since no column is a key.
    pub are_repeats: bool,
}

impl Units {
    pub fn declared(table: &Table) -> Option<Self> {
        let columns = table.indices_where(|role| role == Role::Unit);
        (!columns.is_empty()).then_some(Self { columns, are_repeats: false })
    }

    /// A key holds labels or whole numbers, and has next to no gaps.
    pub fn can_be_named_by(column: &Column) -> bool {
        matches!(column.kind(), Kind::Categorical | Kind::Integer) && 20 * column.gap_count() <= column.values().len()
    }

    /// Whether their key only spells a part of the time, as the month does.
    pub fn are_part_of(&self, time: &Time) -> bool {
        time.columns.len() > 1 && !self.are_repeats && self.columns.iter().any(|at| time.columns.contains(at))
    }

    /// A number that the rows of one unit share.
    pub fn key(&self, table: &Table, row: usize) -> Option<u64> {
        self.columns.iter().try_fold(0, |key, &at| {
            let value = table.column(at).values_with_unseen()[row];
            (self.are_repeats || !value.is_nan()).then(|| hashed(key, value))
        })
    }
}

fn hashed(key: u64, value: f64) -> u64 {
    mix(key ^ if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() })
}

pub fn find(table: &Table) -> Option<Units> {
    repeated_rows(table).or_else(|| by_key(table))
}

fn repeated_rows(table: &Table) -> Option<Units> {
    let columns: Vec<usize> = table.predictors().into_iter().take(MOST_COLUMNS).collect();
    let height = table.height();
    // Rows of a few labels repeat by chance, and do so too when each cell is drawn from its column.
    let shares = |is_drawn: bool| {
        let mut rows = vec![(0, false); height];
        for &at in &columns {
            let values = table.column(at).values();
            for (row, own) in rows.iter_mut().enumerate() {
                let value = values[if is_drawn { mix((at * height + row) as u64) as usize % height } else { row }];
                *own = (hashed(own.0, value), own.1 | value.is_nan());
            }
        }
        // Twins are in a sample by key together or not at all.
        let most = u64::MAX / height.div_ceil(SAMPLED_TWINS) as u64;
        rows.retain(|row| row.0 <= most);
        rows.sort_unstable();
        [true, false].map(|only_incomplete| {
            let sizes = rows.chunk_by(|a, b| a.0 == b.0).filter(|it| it[0].1 || !only_incomplete).map(<[_]>::len);
            let twins: usize = sizes.clone().filter(|&size| size > 1).sum();
            let enough = sizes.clone().filter(|&size| size > 1).count() >= FEWEST_PAIRS / 2;
            if enough { twins as f64 / sizes.sum::<usize>() as f64 } else { 0.0 }
        })
    };
    let [incomplete, all] = shares(false);
    let repeat = (all >= MOST_HAVE_TWINS || incomplete.min(all) >= MANY_HAVE_TWINS) && shares(true)[1] < all / 4.0;
    repeat.then_some(Units { columns, are_repeats: true })
}

fn by_key(table: &Table) -> Option<Units> {
    let size = (SAMPLE_FACTOR * table.height().isqrt()) as u64;
    let rows: Vec<usize> =
        (0..table.height()).filter(|&row| mix(row as u64) % (table.height() as u64) < size).collect();
    let mut witnesses = table.predictors();
    witnesses.sort_by_cached_key(|&at| table.column(at).gap_count() == 0);
    witnesses.truncate(MOST_COLUMNS);
    let keys: Vec<usize> = searched_columns(table).map(|key| key.0).take(MOST_COLUMNS).collect();
    let judged = keys.par_iter().filter_map(|&key| KeyPairs::new(table, key, &rows)?.judge(table, &witnesses));
    // Of equals, the first in the table.
    judged.collect::<Vec<_>>().into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}

/// Rows in the order of a column that may be a key. What varies smoothly with a measurement is alike in
/// both kinds of pair; only with a key does the next value say nothing.
struct KeyPairs {
    key: usize,
    /// Pairs with the same value.
    within: Vec<(usize, usize)>,
    /// Pairs with one value and the next.
    between: Vec<(usize, usize)>,
    /// Whether most values recur.
    recurs: bool,
}

impl KeyPairs {
    fn new(table: &Table, key: usize, rows: &[usize]) -> Option<Self> {
        let column = table.column(key);
        let fewest = if column.kind().is_label() { FEWEST_LABELS } else { FEWEST_NUMBERS };
        if column.kind().is_label() && column.levels().len() < fewest {
            return None;
        }
        let mut sorted: Vec<(f64, usize)> = rows.iter().filter_map(|&row| Some((column.get(row)?, row))).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| mix(!a.1 as u64).cmp(&mix(!b.1 as u64))));
        let pairs = |is_within: bool| {
            let pairs = sorted.windows(2).filter(|pair| (pair[0].0 == pair[1].0) == is_within);
            let stride = pairs.clone().count().div_ceil(MOST_PAIRS).max(1);
            pairs.step_by(stride).map(|pair| (pair[0].1, pair[1].1)).collect::<Vec<_>>()
        };
        let (within, between) = (pairs(true), pairs(false));
        let recurs = 3 * within.len() >= sorted.len().min(MOST_PAIRS);
        (within.len() >= FEWEST_PAIRS && between.len() + 1 >= fewest).then_some(Self { key, within, between, recurs })
    }

    /// The units of this key, if it is one, with a score that is above 1 where gaps cluster in them.
    fn judge(&self, table: &Table, witnesses: &[usize]) -> Option<(f64, Units)> {
        let (key, others) = (table.column(self.key), witnesses.iter().copied().filter(|&at| at != self.key));
        let clustering = |at: usize| {
            let count =
                |pairs: &[(usize, usize)]| GapPairs::of(table.column(at), pairs.iter().map(|it| (it.0, Some(it.1))));
            let within = count(&self.within);
            let is_smooth = || !key.kind().is_label() && 2.0 * count(&self.between).excess() > within.excess();
            (within.cluster(SURPRISING_IN_A_SEARCH)
                && !is_smooth()
                && self.units_with_gaps(key, table.column(at)) >= FEWEST_LOST)
                .then(|| 1.0 + within.excess())
        };
        let clustering = others.clone().filter_map(clustering).reduce(f64::max);
        let is_key = Units::can_be_named_by(key) && self.recurs;
        if clustering.is_none() && !(is_key && self.between.len() >= FEWEST_DECIDING) {
            return None;
        }
        let decided: Vec<(usize, f64)> =
            others.filter_map(|at| Some((at, self.agreement(table.column(at))?))).collect();
        let constant = decided.iter().filter(|column| column.1 >= CONSTANT).count();
        if is_key && (clustering.is_some() || constant > 0) {
            // A key beats a column that only stands in for it.
            let score = clustering.map_or(1.0 - 1.0 / (1 + constant) as f64, |score| score + 0.1);
            return Some((score, Units { columns: vec![self.key], are_repeats: false }));
        }
        let mut columns: Vec<usize> = decided.iter().map(|column| column.0).chain([self.key]).collect();
        columns.sort_unstable();
        clustering.filter(|_| !decided.is_empty()).map(|score| (score, Units { columns, are_repeats: true }))
    }

    fn units_with_gaps(&self, key: &Column, column: &Column) -> usize {
        let lost =
            self.within.iter().filter(|pair| column.states()[pair.0].is_gap() && column.states()[pair.1].is_gap());
        Vec::from_iter(lost.map(|pair| key.values()[pair.0])).chunk_by(|a, b| a == b).count()
    }

    /// The share of pairs within a value that agree in a column, if the column goes with the key. One that only
    /// rises with it is the same thing in another unit.
    fn agreement(&self, column: &Column) -> Option<f64> {
        let shares = |pairs: &[(usize, usize)]| {
            let mut counts = [0; 3];
            let orders = pairs.iter().filter_map(|pair| column.values()[pair.0].partial_cmp(&column.values()[pair.1]));
            orders.for_each(|order| counts[(order as i8 + 1) as usize] += 1);
            let known: usize = counts.iter().sum();
            (known >= FEWEST_PAIRS).then(|| counts.map(|count| count as f64 / known as f64))
        };
        let agree = shares(&self.within).map(|shares| shares[1]).filter(|&agree| agree >= LEAST_AGREEMENT)?;
        let [rises, stays, falls] = shares(&self.between)?;
        (agree - stays >= LEAST_AGREEMENT && rises.min(falls) >= 0.1).then_some(agree)
    }
}
