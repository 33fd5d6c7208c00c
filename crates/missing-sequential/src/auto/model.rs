//! Fits the groups of a table's columns, and gathers their estimates.

use missing_core::{ColumnFills, Error, Fallback, Fill, Fills, Law, Model, Result, Run, Schema, Source, Table};
use missing_numeric::rehearsal::Rehearsal;
use missing_numeric::statistics;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::along_time::AlongTime;
use super::calibrate::CellEstimate;
use super::column::ColumnModel;
use super::effort::Effort;
use super::group::{CellEstimates, ColumnGroup};
use super::joint_fit::{Request, TrainingRows};
use super::layout::{GroupColumns, Layout, PrincipalComponents};
use super::sample::Holdout;

/// Past this many columns, screening each against all others takes too long.
const MOST_COLUMNS: usize = 50_000;

/// What [`Auto`](super::Auto) or [`Linear`](super::Linear) has learned.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct AutoModel {
    beyond_linear: bool,
    groups: Vec<ColumnGroup>,
    components: Option<PrincipalComponents>,
    /// `(column, value, whether it is the column's only value)` for columns without a model.
    plain: Vec<(usize, f64, bool)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) along_time: Option<Box<AlongTime>>,
}

/// What a fit is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A model for every feature.
    Model,
    /// The fills of the table itself.
    Fills,
    /// The same values, for which nothing is rehearsed.
    Guesses,
    /// A model and the fills.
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
        keep: impl Fn(&ColumnModel, &[(usize, CellEstimate)]) -> T + Sync,
    ) -> Result<(Self, Vec<T>)> {
        if table.predictors().len() > MOST_COLUMNS {
            return Err(Error::TooLarge(format!(
                "the method takes {MOST_COLUMNS} columns at most; ignore some of them"
            )));
        }
        let mut is_target = vec![false; table.columns().len()];
        for column in table.features() {
            is_target[column] =
                !matches!(purpose, Purpose::Fills | Purpose::Guesses) || table.column(column).gap_count() > 0;
        }
        let mut model =
            Self { beyond_linear, groups: Vec::new(), components: None, plain: Vec::new(), along_time: None };
        if !is_target.contains(&true) {
            return Ok((model, Vec::new()));
        }
        let Layout { rows, mut groups, components } = Layout::new(table, run);
        let mut is_plain = is_target.clone();
        groups.iter().flat_map(|members| &members.columns[..members.own]).for_each(|&column| is_plain[column] = false);
        model.plain = (0..is_plain.len())
            .filter(|&column| is_plain[column])
            .filter_map(|column| plain_guess(table, column))
            .collect();
        groups.retain(|members| !members.targets(&is_target).is_empty());

        let mut is_other = vec![purpose != Purpose::Model; table.height()];
        rows.iter().for_each(|&row| is_other[row] = false);
        let other_rows: Vec<usize> = (0..table.height()).filter(|&row| is_other[row]).collect();
        let targets: usize = groups.iter().map(|members| members.targets(&is_target).len()).sum();
        let rehearsal = &if matches!(purpose, Purpose::AllCells | Purpose::Guesses) {
            Rehearsal::default()
        } else {
            Rehearsal::of(table, run)
        };
        let rehearsed = rehearsal.columns.iter().filter(|&&column| !is_plain[column]).count() * rehearsal.rounds.len();
        let stage = run.stage("filling", targets * (2 * rows.len() + other_rows.len()) + rehearsed * rows.len());
        let emptier: Vec<Table> = rehearsal.rounds.iter().map(|round| round.table(table)).collect::<Result<_>>()?;
        let with_sums = |table| (table, components.as_ref().map(|components| components.sums(table)));
        let tables: Vec<_> = [table].into_iter().chain(&emptier).map(with_sums).collect();
        let (with_known, stage) = (purpose == Purpose::AllCells, &stage);
        let requests: Vec<Request> = (tables.iter())
            .map(|(table, sums)| Request {
                table,
                components: components.as_ref().zip(sums.as_deref()),
                with_known,
                stage,
            })
            .collect();
        let (request, emptier) = (requests[0], &requests[1..]);
        let effort = beyond_linear.then(|| Effort { rows: rows.len(), columns: table.predictors().len() });
        let training = TrainingRows {
            rows: &rows,
            holdout: &Holdout::each_row(rows.len()),
            is_target: &is_target,
            laws,
            rehearsal,
            emptier,
            effort,
        };
        let fit_group = |members: GroupColumns| {
            // The word seeds the streams, so another would change every fill.
            let run = run.unit("panel", members.columns[0]);
            let (group, mut guesses) = ColumnGroup::fit(members, &training, request, &run)?;
            guesses
                .iter_mut()
                .zip(group.predict(request, &other_rows)?)
                .for_each(|(guesses, more)| guesses.extend(more));
            let kept = keep_each(&group, guesses, &keep);
            Ok((matches!(purpose, Purpose::Model | Purpose::ModelAndFills).then_some(group), kept))
        };
        let (groups, kept): (Vec<Option<ColumnGroup>>, Vec<Vec<T>>) =
            groups.into_par_iter().with_max_len(1).map(fit_group).collect::<Result<_>>()?;
        Ok((
            Self { groups: groups.into_iter().flatten().collect(), components, ..model },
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

fn keep_each<T>(
    group: &ColumnGroup,
    guesses: CellEstimates,
    keep: impl Fn(&ColumnModel, &[(usize, CellEstimate)]) -> T,
) -> Vec<T> {
    group.targets.iter().zip(guesses).map(|(target, guesses)| keep(target, &guesses)).collect()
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
            run.stage("filling", table.height() * self.groups.iter().map(|group| group.targets.len()).sum::<usize>());
        let sums = self.components.as_ref().map(|components| components.sums(table));
        let request = Request {
            table,
            components: self.components.as_ref().zip(sums.as_deref()),
            with_known: false,
            stage: &stage,
        };
        let (rows, method) = ((0..table.height()).collect::<Vec<_>>(), Self::method(self.beyond_linear));
        let mut fills = Vec::new();
        for group in &self.groups {
            fills.extend(keep_each(group, group.predict(request, &rows)?, |target, guesses| {
                target.fills(method, guesses)
            }));
        }
        let by_row = self.with_plain_fills(table, fills);
        match &self.along_time {
            Some(along_time) => along_time.apply(table, by_row, run),
            None => Ok(by_row),
        }
    }

    fn looks_across_rows(&self) -> bool {
        self.along_time.is_some()
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let admitted = |&(column, value, _): &(usize, f64, bool)| {
            schema.columns.get(column).is_some_and(|spec| spec.admits(value))
        };
        Error::check_model(self.plain.iter().all(admitted), "list of values")?;
        Error::check_model(
            self.components.as_ref().is_none_or(|components| components.is_sound(schema)),
            "list of components",
        )?;
        Error::check_model(self.along_time.as_ref().is_none_or(|own| own.is_sound(schema)), "model along time")?;
        let components = self.components.as_ref().map_or(0, PrincipalComponents::count);
        Error::check_model(self.groups.iter().all(|group| group.is_sound(schema, components)), "set of learners")
    }
}
