//! Decides which rows and columns are modelled, and cuts a wide table into groups.

mod components;
mod training_rows;

use std::ops::Range;

use faer::MatRef;
use missing_core::{Run, Table};
use missing_numeric::encoding::{Code, Encoding, Scale};
use missing_numeric::least_squares::{dot, product};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use components::PrincipalComponents;
use training_rows::training_rows;

/// A column with fewer known cells gets no model and predicts nothing.
pub const FEWEST_KNOWN: usize = 3;
/// Encoded numbers: in a table that is one group; and in a wide table's group, its own and its helpers'.
const WIDEST_SINGLE_GROUP: usize = 160;
const OWN_WIDTH: usize = 24;
const HELPER_WIDTH: usize = 48;
/// Few rows get narrower groups, down to this, since each coefficient needs some ten rows.
const LEAST_WIDTH: usize = 4;
/// The rows from which components and helpers are found.
const SCREENING_ROWS: usize = 2000;

/// Which columns a group holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GroupColumns {
    /// The columns that it can fill, then those that only help.
    pub columns: Vec<usize>,
    /// How many it can fill.
    pub own: usize,
}

pub struct Layout {
    /// The training rows, in random order.
    pub rows: Vec<usize>,
    pub groups: Vec<GroupColumns>,
    pub components: Option<PrincipalComponents>,
}

impl Layout {
    /// It does not depend on which columns have gaps to fill, so saving a model changes no fill.
    pub fn new(table: &Table, run: &Run) -> Self {
        let predictors = table.predictors();
        let rows = training_rows(table, &predictors, run);
        let coded = |&column: &usize| {
            let values: Vec<f64> =
                rows.iter().map(|&row| table.column(column).values()[row]).filter(|value| !value.is_nan()).collect();
            (values.len() >= FEWEST_KNOWN && values.iter().any(|&value| value != values[0]))
                .then(|| (column, Code::new(table.column(column), &values)))
        };
        let mut columns: Vec<(usize, Code)> = predictors.par_iter().filter_map(coded).collect();
        if columns.iter().map(|column| column.1.width()).sum::<usize>() <= WIDEST_SINGLE_GROUP {
            let members = GroupColumns { own: columns.len(), columns: columns.iter().map(|column| column.0).collect() };
            return Self { rows, groups: if members.own == 0 { Vec::new() } else { vec![members] }, components: None };
        }
        let screening = &rows[..rows.len().min(SCREENING_ROWS)];
        let values_of =
            |column: usize| screening.iter().map(|&row| table.column(column).values()[row]).collect::<Vec<f64>>();
        columns
            .par_iter_mut()
            .filter(|column| matches!(column.1, Code::Quantity(_)))
            .for_each(|(column, code)| *code = Code::Quantity(Scale::robust(&values_of(*column))));
        let encoding = Encoding { codes: columns.iter().map(|column| column.1.clone()).collect() };
        let (numbers, width) = (encoding.mean_filled(screening.len(), |at| values_of(columns[at].0)), encoding.width());
        let components = PrincipalComponents::fit(&columns, numbers.as_ref(), &mut run.stream("factors", 0));

        let blocks = encoding.blocks();
        let lengths: Vec<f64> =
            (0..width).map(|at| dot(numbers.col_as_slice(at), numbers.col_as_slice(at)).sqrt().max(1e-9)).collect();
        let members = |own: &Range<usize>| {
            let helpers = helpers(own.clone(), &blocks, numbers.as_ref(), &lengths);
            GroupColumns { own: own.len(), columns: own.clone().chain(helpers).map(|at| columns[at].0).collect() }
        };
        Self {
            groups: runs_of_columns(&blocks, (rows.len() / 20).clamp(LEAST_WIDTH, OWN_WIDTH))
                .par_iter()
                .map(members)
                .collect(),
            components: Some(components),
            rows,
        }
    }
}

/// Neighbouring columns, as many as fit one group.
fn runs_of_columns(blocks: &[Range<usize>], width: usize) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (at, block) in blocks.iter().enumerate() {
        match runs.last_mut() {
            Some(run) if block.end - blocks[run.start].start <= width => run.end = at + 1,
            _ => runs.push(at..at + 1),
        }
    }
    runs
}

/// The other columns that are most correlated with the `own`, each of which picks in turn. A
/// correlation that chance would give among so many does not count: it would flatter the held-out error.
fn helpers(own: Range<usize>, blocks: &[Range<usize>], numbers: MatRef<'_, f64>, lengths: &[f64]) -> Vec<usize> {
    let first = blocks[own.start].start;
    let products = product(numbers.transpose(), numbers.subcols(first, blocks[own.end - 1].end - first));
    let by_chance = ((2.0 * (numbers.ncols() as f64).ln()).sqrt() + 0.5) / (numbers.nrows() as f64).sqrt();
    let mut picks: Vec<(usize, usize)> = Vec::new();
    for column in own.clone() {
        let strength = |other: usize| {
            let pairs = blocks[column].clone().flat_map(|i| blocks[other].clone().map(move |j| (i, j)));
            pairs.map(|(i, j)| products[(j, i - first)].abs() / (lengths[i] * lengths[j])).fold(0.0, f64::max)
        };
        let others = (0..blocks.len()).filter(|other| !own.contains(other));
        let mut ranked: Vec<(f64, usize)> =
            others.map(|other| (strength(other), other)).filter(|pair| pair.0 > by_chance.min(0.8)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        picks.extend(ranked.into_iter().take(HELPER_WIDTH).enumerate().map(|(rank, pair)| (rank, pair.1)));
    }
    picks.sort_by_key(|pick| pick.0);
    let (mut helpers, mut room) = (Vec::new(), (numbers.nrows() / 20).clamp(LEAST_WIDTH, HELPER_WIDTH));
    for (_, other) in picks {
        if blocks[other].len() <= room && !helpers.contains(&other) {
            room -= blocks[other].len();
            helpers.push(other);
        }
    }
    helpers
}
