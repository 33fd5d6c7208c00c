//! The rows that a large table's models are fitted on: a random sample, widened for what is rare.

use missing_core::{Column, Run, Structure, Table};
use missing_numeric::folds;

use crate::auto::effort;

/// A sample is widened until each column has this many known cells in it, if the table has.
const KNOWN_IN_SAMPLE: usize = 1000;
/// Once the sample has doubled, a column gets only the cells that it needs to be modelled.
const KNOWN_IN_FULL_SAMPLE: usize = 20;
/// And until each label has this many rows, while all such rows are at most this part of the sample.
const ROWS_A_LABEL: usize = 30;
const PART_FOR_LABELS: usize = 4;
/// Repeated rows are copies if at most one in so many is not repeated.
const UNITS_A_SINGLE: usize = 10;

/// The training rows, in random order.
pub fn training_rows(table: &Table, predictors: &[usize], run: &Run) -> Vec<usize> {
    let mut rows = folds::shuffled(table.height(), &mut run.stream("training rows", 0));
    // An exact copy would vouch for its row in every fold, and teaches nothing more.
    // Where many rows have none, the twins are rather common cases, whose number is worth knowing.
    let are_copies = |it: &&Structure| {
        let singles = it.sequences().filter(|rows| rows.len() == 1).count();
        it.repeated_rows && it.unit.len() == predictors.len() && UNITS_A_SINGLE * singles < it.units
    };
    if let Some(copies) = table.structure().filter(are_copies) {
        let mut is_copy = vec![false; rows.len()];
        copies.sequences().flat_map(|rows| &rows[1..]).for_each(|&row| is_copy[row as usize] = true);
        rows.retain(|&row| !is_copy[row]);
    }
    let size = effort::training_rows(predictors.len()).min(rows.len());
    if size == rows.len() {
        return rows;
    }
    let rest = rows.split_off(size);
    let mut sample = Widening { rows, is_added: vec![false; rest.len()], rest };
    let mut columns: Vec<&Column> = predictors.iter().map(|&column| table.column(column)).collect();
    for values in columns.iter().map(|column| column.values()) {
        let known = sample.rows.iter().filter(|&&row| !values[row].is_nan()).count();
        let wanted = if sample.rows.len() < 2 * size { KNOWN_IN_SAMPLE } else { KNOWN_IN_FULL_SAMPLE };
        sample.add(wanted.saturating_sub(known), |row| !values[row].is_nan());
    }
    // A column with thousands of labels would leave no room for one with a few rare ones.
    columns.sort_by_key(|column| column.levels().len());
    let most = sample.rows.len() + size / PART_FOR_LABELS;
    for column in columns.into_iter().filter(|column| column.kind().is_label()) {
        sample.add_rare_labels(column, most - sample.rows.len());
    }
    let rows = sample.rows;
    if rows.len() == size {
        rows
    } else {
        folds::shuffled(rows.len(), &mut run.stream("training rows", 1)).into_iter().map(|at| rows[at]).collect()
    }
}

/// A sample, and the other rows in random order.
struct Widening {
    rows: Vec<usize>,
    rest: Vec<usize>,
    is_added: Vec<bool>,
}

impl Widening {
    /// Adds the first `count` other rows that are wanted.
    fn add(&mut self, count: usize, mut is_wanted: impl FnMut(usize) -> bool) {
        let others = self.rest.iter().zip(&mut self.is_added).filter(|(row, is_added)| !**is_added && is_wanted(**row));
        for (&row, is_added) in others.take(count) {
            *is_added = true;
            self.rows.push(row);
        }
    }

    /// Brings all labels up to the same number of rows: the greatest that fits into `room`.
    fn add_rare_labels(&mut self, column: &Column, room: usize) {
        let (mut sampled, mut all) = (vec![0; column.levels().len()], vec![0; column.levels().len()]);
        self.rows.iter().filter_map(|&row| column.get(row)).for_each(|label| sampled[label as usize] += 1);
        if sampled.iter().all(|&rows| rows >= ROWS_A_LABEL) {
            return;
        }
        column.known().for_each(|(_, label)| all[label as usize] += 1);
        let needed = |quota: usize| -> usize {
            sampled
                .iter()
                .zip(&all)
                .map(|(&sampled, &all): (&usize, &usize)| quota.min(all).saturating_sub(sampled))
                .sum()
        };
        let quota = (1..=ROWS_A_LABEL).rev().find(|&quota| needed(quota) <= room).unwrap_or(0);
        self.add(needed(quota), |row| {
            column.get(row).is_some_and(|label| {
                sampled[label as usize] += 1;
                sampled[label as usize] <= quota
            })
        });
    }
}
