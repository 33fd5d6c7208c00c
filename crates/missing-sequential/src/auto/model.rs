//! Fits the panels of a table, and gathers their guesses.

use missing_core::{ColumnFills, Error, Fallback, Fill, Fills, Law, Model, Result, Run, Schema, Source, Table};
use missing_numeric::statistics;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::effort::Effort;
use super::factors::Factors;
use super::layout::Layout;
use super::panel::{Guesses, Members, Panel, Request, Training};
use super::target::{Guess, Target};

/// Past this many columns, screening each against all others takes too long.
const MOST_COLUMNS: usize = 50_000;

/// What [`Auto`](super::Auto) or [`Linear`](super::Linear) has learned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AutoModel {
    beyond_linear: bool,
    panels: Vec<Panel>,
    factors: Option<Factors>,
    /// `(column, value, whether it is the column's only value)` for columns without a model.
    plain: Vec<(usize, f64, bool)>,
}

/// What a fit is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A model for every feature.
    Model,
    /// The fills of the table itself.
    Fills,
    /// Both.
    ModelAndFills,
    /// A guess for every cell of every feature.
    AllCells,
}

impl AutoModel {
    /// Returns the model, which is empty unless it was asked for, and `keep` of each target's guesses.
    pub(super) fn fit<T: Send>(
        table: &Table,
        laws: &[Law],
        beyond_linear: bool,
        purpose: Purpose,
        run: &Run,
        keep: impl Fn(&Target, &[(usize, Guess)]) -> T + Sync,
    ) -> Result<(Self, Vec<T>)> {
        if table.predictors().len() > MOST_COLUMNS {
            return Err(Error::TooLarge(format!(
                "the method takes {MOST_COLUMNS} columns at most; ignore some of them"
            )));
        }
        let mut is_target = vec![false; table.columns().len()];
        for column in table.features() {
            is_target[column] = purpose != Purpose::Fills || table.column(column).gap_count() > 0;
        }
        let mut model = Self { beyond_linear, panels: Vec::new(), factors: None, plain: Vec::new() };
        if !is_target.contains(&true) {
            return Ok((model, Vec::new()));
        }
        let Layout { rows, mut panels, factors } = Layout::new(table, run);
        let mut is_plain = is_target.clone();
        panels.iter().flat_map(|members| &members.columns[..members.own]).for_each(|&column| is_plain[column] = false);
        model.plain = (0..is_plain.len())
            .filter(|&column| is_plain[column])
            .filter_map(|column| plain_guess(table, column))
            .collect();
        panels.retain(|members| !members.targets(&is_target).is_empty());

        let mut is_other = vec![purpose != Purpose::Model; table.height()];
        rows.iter().for_each(|&row| is_other[row] = false);
        let other_rows: Vec<usize> = (0..table.height()).filter(|&row| is_other[row]).collect();
        let targets: usize = panels.iter().map(|members| members.targets(&is_target).len()).sum();
        let stage = run.stage("filling", targets * (2 * rows.len() + other_rows.len()));
        let sums = factors.as_ref().map(|factors| factors.sums(table));
        let request = Request {
            table,
            factors: factors.as_ref().zip(sums.as_deref()),
            with_known: purpose == Purpose::AllCells,
            stage: &stage,
        };
        let effort = beyond_linear.then(|| Effort { rows: rows.len(), columns: table.predictors().len() });
        let training = Training { rows: &rows, is_target: &is_target, laws, effort };
        let fit_panel = |members: Members| {
            let run = run.unit("panel", members.columns[0]);
            let (panel, mut guesses) = Panel::fit(members, &training, request, &run)?;
            guesses
                .iter_mut()
                .zip(panel.predict(request, &other_rows)?)
                .for_each(|(guesses, more)| guesses.extend(more));
            let kept = keep_each(&panel, guesses, &keep);
            Ok((matches!(purpose, Purpose::Model | Purpose::ModelAndFills).then_some(panel), kept))
        };
        let (panels, kept): (Vec<Option<Panel>>, Vec<Vec<T>>) =
            panels.into_par_iter().with_max_len(1).map(fit_panel).collect::<Result<_>>()?;
        Ok((
            Self { panels: panels.into_iter().flatten().collect(), factors, ..model },
            kept.into_iter().flatten().collect(),
        ))
    }

    pub(super) fn method(beyond_linear: bool) -> &'static str {
        if beyond_linear { "auto" } else { "linear" }
    }

    /// The fills of the modelled columns, joined by those of the others.
    pub(super) fn with_plain_fills(&self, table: &Table, mut fills: Vec<ColumnFills>) -> Fills {
        fills.extend(self.plain.iter().map(|&(column, value, is_constant)| {
            let source = if is_constant { Source::Model } else { Source::Fallback(Fallback::TooFewRows) };
            let cells = table.column(column).gap_rows().into_iter().map(|row| Fill::new(row, value, source));
            ColumnFills::new(column, Self::method(self.beyond_linear), cells.collect())
        }));
        Fills::of(fills)
    }
}

fn keep_each<T>(panel: &Panel, guesses: Guesses, keep: impl Fn(&Target, &[(usize, Guess)]) -> T) -> Vec<T> {
    panel.targets.iter().zip(guesses).map(|(target, guesses)| keep(target, &guesses)).collect()
}

fn plain_guess(table: &Table, column: usize) -> Option<(usize, f64, bool)> {
    let cells = table.column(column);
    let first = cells.known().next()?.1;
    let is_constant = cells.known().all(|cell| cell.1 == first);
    Some((column, if is_constant { first } else { statistics::typical(cells)? }, is_constant))
}

impl Model for AutoModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let stage =
            run.stage("filling", table.height() * self.panels.iter().map(|panel| panel.targets.len()).sum::<usize>());
        let sums = self.factors.as_ref().map(|factors| factors.sums(table));
        let request =
            Request { table, factors: self.factors.as_ref().zip(sums.as_deref()), with_known: false, stage: &stage };
        let (rows, method) = ((0..table.height()).collect::<Vec<_>>(), Self::method(self.beyond_linear));
        let mut fills = Vec::new();
        for panel in &self.panels {
            fills.extend(keep_each(panel, panel.predict(request, &rows)?, |target, guesses| {
                target.fills(method, guesses)
            }));
        }
        Ok(self.with_plain_fills(table, fills))
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let admitted = |&(column, value, _): &(usize, f64, bool)| {
            schema.columns.get(column).is_some_and(|spec| spec.admits(value))
        };
        Error::check_model(self.plain.iter().all(admitted), "list of values")?;
        Error::check_model(self.factors.as_ref().is_none_or(|factors| factors.is_sound(schema)), "list of factors")?;
        let factors = self.factors.as_ref().map_or(0, Factors::count);
        Error::check_model(self.panels.iter().all(|panel| panel.is_sound(schema, factors)), "set of learners")
    }
}
