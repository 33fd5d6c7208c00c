//! A set of columns that are checked against each other, and the fitting of their witnesses.

use missing_core::{Result, Run, Table};
use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::folds::{sample, shuffled};
use missing_numeric::gaussian::Conditioned;
use rayon::prelude::*;

use super::blame::{Doubt, RowView, settle};
use super::fence::{Fence, usual_range};
use super::joint::{Expectation, Joint};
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
/// Values this far towards the edge of their column's usual range start out blanked.
const ODD: f64 = 0.8;
/// A formula is a witness if its fence is at most this share of the normal model's.
const FORMULA_SHARPNESS: f64 = 0.5;

/// The columns of a panel. A column's place is its position among them.
#[derive(Clone)]
pub(super) struct Members<'a> {
    pub table: &'a Table,
    pub columns: Vec<usize>,
    usual: Vec<(f64, f64)>,
}

impl<'a> Members<'a> {
    pub fn new(table: &'a Table, columns: Vec<usize>) -> Self {
        let usual = |&at: &usize| {
            let column = table.column(at);
            let ((low, high), centre) = (usual_range(column.values()), median(column.values()));
            if column.kind().is_label() {
                (f64::MIN, f64::MAX)
            } else {
                (centre + ODD * (low - centre), centre + ODD * (high - centre))
            }
        };
        Self { table, usual: columns.par_iter().map(usual).collect(), columns }
    }

    pub fn place_of(&self, column: usize) -> usize {
        self.columns.partition_point(|&other| other < column)
    }

    pub fn value(&self, row: usize, place: usize) -> f64 {
        self.table.column(self.columns[place]).values()[row]
    }

    /// A row's cells, with NaN for those in doubt.
    pub fn cells(&self, row: usize, doubts: &[Doubt]) -> Vec<f64> {
        let mut cells: Vec<f64> = (0..self.columns.len()).map(|place| self.value(row, place)).collect();
        doubts.iter().for_each(|doubt| cells[doubt.place] = f64::NAN);
        cells
    }

    /// The cells that are odd whatever their row.
    pub fn odd_cells(&self, row: usize) -> Vec<Doubt> {
        let is_odd = |&place: &usize| {
            self.value(row, place) < self.usual[place].0 || self.value(row, place) > self.usual[place].1
        };
        (0..self.columns.len()).filter(is_odd).map(|place| Doubt { place, alternatives: Vec::new() }).collect()
    }

    fn joint(&self, rows: &[usize], doubts: &[Vec<Doubt>], is_first: bool, run: &Run) -> Result<Joint> {
        let cells: Vec<f64> = rows.iter().zip(doubts).flat_map(|(&row, doubts)| self.cells(row, doubts)).collect();
        let code = |(place, &at): (usize, &usize)| {
            let values: Vec<f64> = cells.iter().skip(place).step_by(self.columns.len()).copied().collect();
            Code::new(self.table.column(at), &values)
        };
        Joint::fit(Encoding { codes: self.columns.iter().enumerate().map(code).collect() }, rows, &cells, is_first, run)
    }
}

pub(super) struct Panel<'a> {
    pub members: Members<'a>,
    pub joint: Joint,
    /// By place; `None` for labels.
    pub judges: Vec<Option<Judge>>,
    /// The rows that the witnesses are fitted on.
    pub rows: Vec<usize>,
}

impl<'a> Panel<'a> {
    /// Fits the witnesses, and returns the doubts of every row of the table.
    pub fn fit(members: Members<'a>, run: &Run, advance: impl Fn() -> Result<()>) -> Result<(Self, Vec<Vec<Doubt>>)> {
        let table = members.table;
        let all: Vec<usize> = (0..table.height()).collect();
        let rows = sample(&all, FITTED_ROWS, &mut run.stream("check rows", 0));
        let mut doubts: Vec<Vec<Doubt>> = rows.iter().map(|&row| members.odd_cells(row)).collect();
        let judge = |&at: &usize| table.column(at).kind().is_quantity().then(|| Judge::new(table.column(at)));
        let judges = members.columns.par_iter().map(judge).collect();
        let mut panel = Self { joint: members.joint(&rows, &doubts, true, run)?, members, judges, rows };
        for pass in 1..=PASSES {
            if pass > 1 {
                panel.joint = panel.members.joint(&panel.rows, &doubts, false, run)?;
            }
            panel.calibrate(&doubts);
            if pass == PASSES {
                panel.find_formulas(&doubts, run);
            }
            let judged = if pass == PASSES { &all } else { &panel.rows };
            doubts =
                judged.par_iter().map_init(Conditioned::default, |state, &row| settle(&panel, row, state)).collect();
            advance()?;
        }
        Ok((panel, doubts))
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
