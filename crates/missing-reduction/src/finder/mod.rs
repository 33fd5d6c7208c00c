//! A quick search for exact laws, cheap enough to run before every imputation.
//!
//! It looks at a few hundred of the most complete rows, grows a sum for each column among the
//! values and another among their logarithms, and solves what holds for each of its columns.

mod expression;
mod path;
mod relation;

use std::collections::BTreeMap;

use missing_core::{Law, LawFinder, Result, Run, Table};
use missing_numeric::folds::shuffled;
use missing_numeric::least_squares::dot;
use rayon::prelude::*;

use crate::formula::sorted_set;
use crate::regression::Vectors;
use crate::rows::gather;
use crate::search::fit::{Chosen, block_size};
use crate::spread::{about_median, noise_floor, spread};
use crate::term::{Factor, Term, Transform};
use expression::Expression;
use path::Candidate;

/// The sample is the most complete of this many rows.
const SEEN_ROWS: usize = 4000;
const SAMPLE_ROWS: usize = 256;
const WIDE_SAMPLE_ROWS: usize = 128;
/// In a wider table a column is explained only by those most correlated with it.
const WIDE: usize = 64;
const PARTNERS: usize = 16;
/// Laws are sought within runs of this many columns, so that time is linear in the width.
const WINDOW: usize = 1024;
/// A term must be defined in this share of the rows that know its columns.
const DEFINED_SHARE: f64 = 0.7;
const MOST_LAWS_A_COLUMN: usize = 3;

/// Finds sums and products of columns that hold exactly, or to within their rounding.
#[derive(Clone, Copy, Debug, Default)]
pub struct ExactLaws;

impl LawFinder for ExactLaws {
    fn find(&self, table: &Table, run: &Run) -> Result<Vec<Law>> {
        let mut columns = table.predictors();
        columns.retain(|&at| table.column(at).kind().is_quantity());
        if columns.len() < 2 {
            return Ok(Vec::new());
        }
        let sample = Sample::new(table, &columns, run);
        let stage = run.nested().stage("seeking laws", columns.len().div_ceil(WINDOW));
        let mut relations = Vec::new();
        for window in columns.chunks(WINDOW) {
            let numbers: Vec<usize> =
                window.iter().copied().filter(|&at| table.column(at).kind().is_number()).collect();
            relations.extend(
                sample.relations(window, Transform::Power(1), |explained, others| {
                    relation::sum(&sample, explained, others)
                }),
            );
            relations.extend(sample.relations(&numbers, Transform::Ln, relation::product));
            stage.advance(1)?;
        }
        Ok(sample.best_laws(&relations))
    }
}

struct Sample<'a> {
    table: &'a Table,
    rows: Vec<usize>,
}

impl<'a> Sample<'a> {
    fn new(table: &'a Table, columns: &[usize], run: &Run) -> Self {
        let mut stream = run.stream("law sample", 0);
        let (seen, kept) =
            if columns.len() > WIDE { (SEEN_ROWS / 8, WIDE_SAMPLE_ROWS) } else { (SEEN_ROWS, SAMPLE_ROWS) };
        let rows = rand::seq::index::sample(&mut stream, table.height(), seen.min(table.height())).into_vec();
        let mut gaps = vec![0; rows.len()];
        for values in columns.iter().map(|&at| table.column(at).values()) {
            gaps.iter_mut().zip(&rows).for_each(|(gaps, &row)| *gaps += usize::from(values[row].is_nan()));
        }
        let mut order = shuffled(rows.len(), &mut stream);
        order.sort_by_key(|&at| gaps[at]);
        Self { table, rows: order.into_iter().take(kept).map(|at| rows[at]).collect() }
    }

    fn candidate(&self, term: Term) -> Option<Candidate> {
        let is_known = |row: usize| term.columns().all(|column| self.table.column(column).get(row).is_some());
        let known = self.rows.iter().filter(|&&row| is_known(row)).count();
        Candidate::new(Chosen::new(term, self.table, &self.rows))
            .filter(|new| block_size(&new.chosen.values) as f64 >= DEFINED_SHARE * known as f64)
    }

    /// What `explain` makes of each column, given the others in the same shape.
    fn relations(
        &self,
        columns: &[usize],
        shape: Transform,
        explain: impl Fn(&Candidate, &[&Candidate]) -> Option<Expression> + Sync,
    ) -> Vec<(usize, Expression)> {
        let candidates: Vec<Candidate> =
            columns.iter().filter_map(|&column| self.candidate(Factor { column, shape }.into())).collect();
        let likeness = (candidates.len() > WIDE).then(|| {
            let mut units = Vectors::new(self.rows.len());
            for centred in candidates.iter().map(|candidate| &candidate.centred) {
                let scale = dot(centred, centred).sqrt().recip();
                units.push(centred.iter().map(|value| value * scale));
            }
            units.dots(&units)
        });
        let relation = |own: usize| {
            let mut others: Vec<usize> = (0..candidates.len()).filter(|&other| other != own).collect();
            if let Some(likeness) = likeness.as_ref().map(|all| all.col_as_slice(own)) {
                others
                    .select_nth_unstable_by_key(PARTNERS, |&other| std::cmp::Reverse(likeness[other].abs().to_bits()));
                others.truncate(PARTNERS);
            }
            let others: Vec<&Candidate> = others.into_iter().map(|other| &candidates[other]).collect();
            Some((candidates[own].chosen.term.factors()[0].column, explain(&candidates[own], &others)?))
        };
        (0..candidates.len()).into_par_iter().filter_map(relation).collect()
    }

    /// Solves the relations for each of their columns, and keeps the best few for each.
    fn best_laws(&self, relations: &[(usize, Expression)]) -> Vec<Law> {
        let mut by_target: BTreeMap<usize, Vec<Law>> = BTreeMap::new();
        for (explained, expression) in relations {
            let inverse = |column: usize| Some((column, expression.isolate(column, Expression::Cell(*explained))?));
            let inverses = sorted_set(expression.columns()).into_iter().filter_map(inverse);
            for (target, solved) in inverses.chain([(*explained, expression.clone())]) {
                by_target.entry(target).or_default().push(solved.law(self.table, target));
            }
        }
        by_target.into_par_iter().flat_map_iter(|(target, laws)| self.best_of(target, laws)).collect()
    }

    /// The tightest laws of one column, or plainer ones that are nearly as tight. A law is left
    /// out if a better one needs no other inputs.
    fn best_of(&self, target: usize, laws: Vec<Law>) -> Vec<Law> {
        let values = gather(self.table.column(target).values(), &self.rows);
        let (limit, floor) = (relation::LOOSE * spread(&about_median(&values)), noise_floor(&values));
        let scored = |law: Law| {
            let error = |(&row, value): (&usize, &f64)| {
                Some(value - law.evaluate(|column| self.table.column(column).values()[row])?)
            };
            let errors: Vec<f64> = self.rows.iter().zip(&values).filter_map(error).collect();
            (spread(&errors), law)
        };
        let mut left: Vec<(f64, Law)> =
            laws.into_iter().map(scored).filter(|(error, _)| *error <= limit.max(floor)).collect();
        let mut kept: Vec<Law> = Vec::new();
        while kept.len() < MOST_LAWS_A_COLUMN {
            let near = 1.25 * left.iter().map(|scored| scored.0).fold(f64::MAX, f64::min) + floor;
            let plainness = |law: &Law| {
                (law.inputs().count(), law.text.chars().filter(|c| matches!(c, '1'..='9')).count(), law.steps.len())
            };
            let Some((_, best)) =
                left.iter().filter(|scored| scored.0 <= near).min_by_key(|scored| plainness(&scored.1)).cloned()
            else {
                break;
            };
            left.retain(|(_, law)| !best.inputs().all(|input| law.inputs().any(|other| other == input)));
            kept.push(best);
        }
        kept
    }
}
