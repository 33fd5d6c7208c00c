//! The formulas of one column: the best, and those for rows that lack some of its inputs.
//!
//! A row with gaps bans the columns that it lacks and takes the formula that avoids them. Wide
//! tables have more such bans than rows, so only the most needed get a formula of their own. Any
//! other row takes the tightest formula that it can evaluate, down to the median.

use std::collections::BTreeMap;

use missing_core::{Column, HeldOut, Run, Schema, Table};
use missing_numeric::scores;
use missing_numeric::statistics::typical;
use serde::{Deserialize, Serialize};

use crate::formula::{Formula, sorted_set};
use crate::rows::{gather, thinned};
use crate::search::{Limits, Task};
use crate::settings::Goal;
use crate::spread::range;
use crate::study::{Design, Study, Trial, Verdict};
use crate::tidy::tidy_formula;

/// Bans that get a formula, in a whole table and in one column.
const TABLE_BUDGET: usize = 200;
const COLUMN_BUDGET: (usize, usize) = (1, 24);
/// The lengths of the short formulas in reserve. No two of one length share a column.
const RESERVES: [usize; 6] = [2, 2, 2, 1, 1, 1];
/// Rows whose gaps decide which bans are needed.
const PROBE_ROWS: usize = 500;

/// The rows that a repertoire is for. The table's own gaps get the same formulas either way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    OwnGaps,
    AnyRow,
}

/// A formula with all that a fill needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    /// The columns that it avoids; `None` for a reserve.
    ban: Option<Vec<usize>>,
    pub formula: Formula,
    pub text: String,
    pub verdict: Verdict,
    pub corridor: Option<f64>,
    pub is_law: bool,
    /// Each input with its range in training.
    ranges: Vec<(usize, f64, f64)>,
}

impl Entry {
    fn new(design: &Design<'_>, ban: Option<Vec<usize>>, study: Study) -> Self {
        let Task { table, target, .. } = design.task;
        let range_of = |column: usize| {
            let input = table.column(column);
            let (low, high) = range(&gather(input.values(), &design.rows));
            input.kind().is_quantity().then_some((column, low, high))
        };
        Self {
            ban,
            text: tidy_formula(&study.formula, table, target, &design.rows).text(table),
            ranges: study.formula.columns().into_iter().filter_map(range_of).collect(),
            formula: study.formula,
            verdict: study.verdict,
            corridor: study.corridor,
            is_law: study.is_law,
        }
    }

    /// Whether an input lies outside its training range. A law holds there too.
    pub fn extrapolates(&self, cell: impl Fn(usize) -> f64) -> bool {
        !self.is_law && self.ranges.iter().any(|&(column, low, high)| !(low..=high).contains(&cell(column)))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Repertoire {
    pub column: usize,
    /// The best formula comes first.
    pub entries: Vec<Entry>,
    pub held_out: Option<HeldOut>,
}

impl Repertoire {
    pub fn fit(table: &Table, column: usize, goal: Goal, scope: Scope, run: &Run) -> Self {
        let predictors = goal.predictors(table, column);
        let design = Design::new(Task { table, target: column, predictors: &predictors, goal }, run);
        let study = design.study(Limits::default());
        let held_out = held_out(&study.trials, table.column(column));
        let mut repertoire = Self { column, entries: vec![Entry::new(&design, Some(Vec::new()), study)], held_out };
        if !repertoire.entries[0].formula.terms.is_empty() {
            repertoire.extend(&design, scope);
        }
        repertoire
    }

    fn extend(&mut self, design: &Design<'_>, scope: Scope) {
        let Task { table, predictors, .. } = design.task;
        let avoiding = |ban: &[usize], short: Option<usize>| {
            Entry::new(design, short.is_none().then(|| ban.to_vec()), design.study(Limits { ban, short }))
        };
        let budget = (TABLE_BUDGET / table.features().len()).clamp(COLUMN_BUDGET.0, COLUMN_BUDGET.1);
        let gap_rows = table.column(self.column).gap_rows();
        let is_served = |own: &Self, row: usize| own.walk(|column| table.column(column).values()[row]).is_ok();
        let is_done = |own: &Self| scope == Scope::OwnGaps && gap_rows.iter().all(|&row| is_served(own, row));
        while self.entries.len() <= budget
            && !is_done(self)
            && let Some(ban) = self.most_needed(table)
        {
            self.entries.push(avoiding(&ban, None));
        }
        if is_done(self) {
            return;
        }
        let mut used = Vec::new();
        for (at, &length) in RESERVES.iter().enumerate().take(2 * budget) {
            if at > 0 && RESERVES[at - 1] != length {
                used.clear();
            }
            let reserve = avoiding(&used, Some(length));
            used.extend(reserve.formula.columns());
            self.entries.extend(Some(reserve).filter(|reserve| !reserve.formula.terms.is_empty()));
        }
        self.entries.push(avoiding(predictors, Some(0)));
    }

    /// The ban without a formula that most rows come to. The column's own gaps count most; new
    /// rows may also look like any other row, or lack any one input.
    fn most_needed(&self, table: &Table) -> Option<Vec<usize>> {
        let mut demand: BTreeMap<Vec<usize>, usize> = BTreeMap::new();
        let all_rows: Vec<usize> = (0..table.height()).collect();
        for (rows, weight) in [(table.column(self.column).gap_rows(), 2 * PROBE_ROWS), (all_rows, 1)] {
            for row in thinned(&rows, PROBE_ROWS) {
                if let Err(ban) = self.walk(|column| table.column(column).values()[row]) {
                    *demand.entry(ban).or_default() += weight;
                }
            }
        }
        for ban in self.entries[0]
            .formula
            .columns()
            .into_iter()
            .map(|column| vec![column])
            .filter(|ban| self.avoiding(ban).is_none())
        {
            *demand.entry(ban).or_default() += 2;
        }
        demand.into_iter().max_by_key(|(_, weight)| *weight).map(|(ban, _)| ban)
    }

    /// The place of the entry that fills a row, and its value there.
    pub fn choose(&self, cell: impl Fn(usize) -> f64 + Copy) -> Option<(usize, f64)> {
        let tightest = || {
            let usable =
                self.entries.iter().enumerate().filter_map(|(at, entry)| Some((at, entry.formula.value(cell)?)));
            let width = |at: usize| self.entries[at].corridor.unwrap_or(f64::INFINITY);
            usable.min_by(|a, b| width(a.0).total_cmp(&width(b.0)))
        };
        self.walk(cell).ok().and_then(|at| Some((at, self.entries[at].formula.value(cell)?))).or_else(tightest)
    }

    /// Bans what keeps each formula from the row, until one can be evaluated or a ban has none.
    fn walk(&self, cell: impl Fn(usize) -> f64 + Copy) -> Result<usize, Vec<usize>> {
        let mut ban = Vec::new();
        while let Some(at) = self.avoiding(&ban) {
            let wider = sorted_set(self.entries[at].formula.obstacles(cell).into_iter().chain(ban.iter().copied()));
            if wider.len() == ban.len() {
                return Ok(at);
            }
            ban = wider;
        }
        Err(ban)
    }

    fn avoiding(&self, ban: &[usize]) -> Option<usize> {
        self.entries.iter().position(|entry| entry.ban.as_deref() == Some(ban))
    }

    pub fn fits(&self, schema: &Schema) -> bool {
        let entry_fits = |entry: &Entry| {
            entry.formula.fits(schema)
                && entry.ranges.iter().all(|range| range.0 < schema.columns.len())
                && entry.corridor.is_none_or(|width| width >= 0.0)
        };
        schema.columns.get(self.column).is_some_and(|spec| spec.kind.is_quantity())
            && self.entries.iter().all(entry_fits)
    }
}

/// The summary compares every method with the mean, and not with the corridors' blind guess.
fn held_out(trials: &[Trial], column: &Column) -> Option<HeldOut> {
    scores::held_out(column.kind(), trials.iter().map(|trial| (trial.value, trial.predicted)), typical(column)?)
}
