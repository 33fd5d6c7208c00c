//! Fits the predictors of a group of columns in passes, each without the cells that the last one doubted.

use missing_core::{Result, Run};
use missing_numeric::folds::{sample, shuffled};
use missing_numeric::gaussian::Conditioned;
use rayon::prelude::*;

use super::blame::{RowView, settle};
use super::fence::Fence;
use super::group::{CheckedGroup, Doubt, GroupColumns};
use super::joint::Expectation;
use super::judge::{FormulaWitness, Judge};
use crate::rows::gather;
use crate::search::{Limits, Search, Task};
use crate::settings::Settings;
use crate::spread::{median, size_quantile};
use crate::tidy::tidy_formula;

/// Witnesses are fitted on this many rows at most.
pub(super) const FITTED_ROWS: usize = 10_000;
/// Each pass fits without the cells that the one before has doubted.
pub(super) const PASSES: usize = 3;
/// A formula is a witness if its fence is at most this share of the normal model's.
const FORMULA_SHARPNESS: f64 = 0.5;

impl<'a> CheckedGroup<'a> {
    /// Fits the witnesses, and returns the doubts of every row of the table.
    pub fn fit(
        members: GroupColumns<'a>,
        run: &Run,
        advance: impl Fn() -> Result<()>,
    ) -> Result<(Self, Vec<Vec<Doubt>>)> {
        let table = members.table;
        let all: Vec<usize> = (0..table.height()).collect();
        let rows = sample(&all, FITTED_ROWS, &mut run.stream("check rows", 0));
        let mut doubts: Vec<Vec<Doubt>> = rows.iter().map(|&row| members.odd_cells(row)).collect();
        let judge = |&at: &usize| table.column(at).kind().is_quantity().then(|| Judge::new(table.column(at)));
        let judges = members.columns.par_iter().map(judge).collect();
        let mut group = Self { joint: members.joint(&rows, &doubts, true, run)?, members, judges, rows };
        for pass in 1..=PASSES {
            if pass > 1 {
                group.joint = group.members.joint(&group.rows, &doubts, false, run)?;
            }
            group.calibrate(&doubts);
            if pass == PASSES {
                group.find_formulas(&doubts, run);
            }
            let judged = if pass == PASSES { &all } else { &group.rows };
            doubts =
                judged.par_iter().map_init(Conditioned::default, |state, &row| settle(&group, row, state)).collect();
            advance()?;
        }
        Ok((group, doubts))
    }

    /// Sets the fences of the normal model, from the rows that lack least.
    fn calibrate(&mut self, doubts: &[Vec<Doubt>]) {
        let read = |state: &mut Conditioned, (&row, doubts): (&usize, &Vec<Doubt>)| {
            RowView::new(self, row, doubts, state).expectations
        };
        let read: Vec<Vec<Expectation>> =
            self.rows.par_iter().zip(doubts).map_init(Conditioned::default, read).collect();
        let (members, rows) = (&self.members, &self.rows);
        self.judges.par_iter_mut().enumerate().for_each(|(place, judge)| {
            let Some(judge) = judge else { return };
            let known = || {
                rows.iter()
                    .zip(&read)
                    .map(|(&row, read)| (members.value(row, place), read[place]))
                    .filter(|cell| !cell.0.is_nan())
            };
            let lacks: Vec<f64> = known().map(|(_, expected)| expected.lack).collect();
            judge.usual_lack = median(&lacks);
            let limit = size_quantile(&lacks, 0.9);
            let fullest = known().filter(|(_, expected)| expected.lack <= limit);
            judge.linear =
                Fence::of(fullest.map(|(value, expected)| (expected.value, value - expected.value)).collect());
        });
    }

    /// Gives a column its formula where that is clearly sharper than the normal model.
    fn find_formulas(&mut self, doubts: &[Vec<Doubt>], run: &Run) {
        let order = shuffled(self.rows.len(), &mut run.stream("check formula rows", 0));
        let calm: Vec<usize> = order.iter().copied().filter(|&at| doubts[at].is_empty()).collect();
        let fitted: Vec<usize> =
            (if 2 * calm.len() >= order.len() { &calm } else { &order }).iter().map(|&at| self.rows[at]).collect();
        let (members, table, rows) = (&self.members, self.members.table, &self.rows);
        self.judges.par_iter_mut().zip(&members.columns).for_each(|(judge, &target)| {
            let Some(judge) = judge else { return };
            let values = table.column(target).values();
            let known: Vec<usize> = fitted.iter().copied().filter(|&row| !values[row].is_nan()).collect();
            let predictors: Vec<usize> = members.columns.iter().copied().filter(|&column| column != target).collect();
            let task = Task { table, target, predictors: &predictors, goal: Settings::default().goal(run) };
            let formula = Search::new(task, &known).run(Limits::default()).formula;
            // Errors on the fitted rows are smaller than on new ones, by about this factor.
            let optimism = 1.0 + 3.0 * formula.terms.len() as f64 / known.len() as f64;
            let inputs = formula.columns();
            let trusted = rows
                .iter()
                .zip(doubts)
                .filter(|(_, doubts)| doubts.iter().all(|doubt| !inputs.contains(&members.columns[doubt.place])));
            let trial = |(&row, _)| {
                formula.predict(table, row).map(|predicted| (predicted, optimism * (values[row] - predicted)))
            };
            let fence = Fence::of(trusted.filter_map(trial).collect());
            let centre = median(&gather(values, &known));
            if !inputs.is_empty() && fence.at(centre) <= FORMULA_SHARPNESS * judge.linear.at(centre) {
                let text = format!(
                    "{} = {}",
                    table.column(target).name(),
                    tidy_formula(&formula, table, target, &known).text(table)
                );
                judge.formula = Some(FormulaWitness { formula, inputs, text, fence });
            }
        });
    }
}
