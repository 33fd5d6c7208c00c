//! Repeated cross-validation of a plain model after each way of handling the gaps.

use missing_core::text::{counted, listed};
use missing_core::{Column, Filled, Fitted, Imputer, Note, NoteKind, Result, Role, Run, Table};
use missing_numeric::folds::Folds;

use rayon::prelude::*;

use super::predictor::{Inputs, Outcome};
use super::scope::Scope;
use super::strategy::{Score, SplitScores, strategies};
use super::{Attempt, IndicatorWeight, Validation, completed};

const DELETION: &str = "deletion";
const NO_GAPS: &str = "no gaps";
/// A column with fewer gaps than this, and in fewer than one row in 200, cannot move a model.
const STRAY_GAPS: usize = 10;

/// Fills the two parts of a split as cross-validation must: the method is fitted on `training`
/// alone, and `test` is new rows to it. Both results have the training part's codes.
pub fn fill_split(method: &impl Imputer, training: &Table, test: &Table, run: &Run) -> Result<(Filled, Filled)> {
    let (model, fills) = method.fit_and_fill(training, run)?;
    Ok((Filled::settle(training, fills), Fitted::new(training, model).fill(test, run)?))
}

pub(super) fn validate<I: Imputer>(
    scope: &Scope,
    methods: &[(&str, &I)],
    attempts: &[Attempt],
    run: &Run,
    notes: &mut Vec<Note>,
) -> Result<Option<Validation>> {
    let Some(target) = scope.outcome().map(|target| scope.table.column(target)) else { return Ok(None) };
    let outcome = match Outcome::of(target, scope.folds) {
        Ok(outcome) => outcome,
        Err(reason) => {
            notes.push(Note::column(
                NoteKind::SetAside,
                target.name(),
                format!("no model for it is cross-validated: {reason}"),
            ));
            return Ok(None);
        }
    };
    if target.role() == Role::Class {
        let text =
            "a model learns from fills that carry this class, but new rows get fills that do not, as in these folds";
        notes.push(Note::column(NoteKind::Caution, target.name(), text));
    }
    let (gapped, handled) = gapped_inputs(scope, notes);
    let methods = if gapped.is_empty() { &[] } else { methods };
    let role_of = |at, column: &Column| {
        if column.role() == Role::Feature && !handled.contains(&at) { Role::Predictor } else { column.role() }
    };
    let table = scope.table.with_roles(role_of);
    let task = Task { table: &table, inputs: &scope.inputs, gapped: &gapped, handled: &handled, outcome: &outcome };
    let splits = task.score_splits(scope, methods, run)?;

    let last = if gapped.is_empty() { NO_GAPS } else { DELETION };
    let names = methods.iter().flat_map(|method| [(method.0, false), (method.0, true)]).chain([(last, false)]);
    let strategies = strategies(names, &splits, outcome.rows.len(), outcome.metric());
    if strategies.len() == 2 * methods.len() {
        let complete = counted(task.complete(&outcome.rows).len(), "complete row");
        notes.push(Note::table(
            NoteKind::SetAside,
            format!("deletion is left out of the cross-validation: {complete} cannot train a model"),
        ));
    }
    Ok(Some(Validation {
        target: target.name().into(),
        inputs: scope.inputs.iter().map(|&at| table.column(at).name().into()).collect(),
        metric: outcome.metric(),
        rows: outcome.rows.len(),
        folds: scope.folds,
        repeats: scope.validation_repeats,
        strategies,
        indicator_weights: task.indicator_weights(scope, &attempts[0]),
    }))
}

/// The inputs with gaps, and those of them that the methods fill and that get an indicator.
fn gapped_inputs(scope: &Scope, notes: &mut Vec<Note>) -> (Vec<usize>, Vec<usize>) {
    let gaps = |at: usize| scope.table.column(at).gap_count();
    let gapped: Vec<usize> = scope.inputs.iter().copied().filter(|&at| gaps(at) > 0).collect();
    let matters =
        |&at: &usize| scope.scored.contains(&at) && (gaps(at) >= STRAY_GAPS || gaps(at) * 200 >= scope.table.height());
    let (handled, others): (Vec<usize>, Vec<usize>) = gapped.iter().copied().partition(matters);
    if handled.is_empty() || others.is_empty() {
        return (gapped.clone(), gapped);
    }
    let names: Vec<&str> = others.iter().map(|&at| scope.table.column(at).name()).collect();
    let text = format!(
        "in cross-validation, the gaps of {} stay at the mean: they are very few, or not scored",
        listed(&names, 4)
    );
    notes.push(Note::table(NoteKind::SetAside, text));
    (gapped, handled)
}

struct Task<'a> {
    table: &'a Table,
    inputs: &'a [usize],
    gapped: &'a [usize],
    handled: &'a [usize],
    outcome: &'a Outcome,
}

impl Task<'_> {
    fn score_splits<I: Imputer>(&self, scope: &Scope, methods: &[(&str, &I)], run: &Run) -> Result<Vec<SplitScores>> {
        let deal = |repeat| self.outcome.folds(&scope.blocks, scope.folds, &mut run.stream("validation folds", repeat));
        let repeats: Vec<Folds> = (0..scope.validation_repeats).map(deal).collect();
        let stage = run.stage("cross-validating", repeats.len() * scope.folds);
        let score = |at: usize| {
            let (training, items) = repeats[at / scope.folds].split(at % scope.folds);
            let scores = self.score_split([&training, &items], methods, &run.nested().unit("validation", at))?;
            stage.advance(1).map(|()| SplitScores { items, scores })
        };
        let splits: Vec<Result<SplitScores>> = (0..repeats.len() * scope.folds).into_par_iter().map(score).collect();
        splits.into_iter().collect()
    }

    /// A score for each method without and with indicators, and for deletion.
    fn score_split<I: Imputer>(
        &self,
        split: [&[usize]; 2],
        methods: &[(&str, &I)],
        run: &Run,
    ) -> Result<Vec<Option<Score>>> {
        let [training_rows, test_rows] =
            split.map(|items| items.iter().map(|&item| self.outcome.rows[item]).collect::<Vec<_>>());
        let (training, test) = (self.table.take(&training_rows)?, self.table.take(&test_rows)?);
        let design = Inputs::new(&training, self.inputs, self.handled);
        let mut scores = Vec::new();
        for (_, method) in methods {
            let (seen, unseen) = fill_split(*method, &training, &test, run)?;
            let [seen, unseen] =
                [seen, unseen].map(|filled| design.matrix(filled.source(), |column| completed(&filled, column)));
            for width in [design.plain_width(), seen.ncols()] {
                scores.push(
                    self.outcome
                        .score((seen.subcols(0, width), &training_rows), (unseen.subcols(0, width), &test_rows)),
                );
            }
        }
        let complete_rows = self.complete(&training_rows);
        let complete = self.table.take(&complete_rows)?;
        let (design, test) = (Inputs::new(&complete, self.inputs, &[]), test.conform(&complete.schema().for_model())?);
        let [seen, unseen] =
            [&complete, &test].map(|table| design.matrix(table, |column| table.column(column).values().to_vec()));
        scores.push(self.outcome.score((seen.as_ref(), &complete_rows), (unseen.as_ref(), &test_rows)));
        Ok(scores)
    }

    fn complete(&self, rows: &[usize]) -> Vec<usize> {
        rows.iter()
            .copied()
            .filter(|&row| self.gapped.iter().all(|&at| !self.table.column(at).states()[row].is_gap()))
            .collect()
    }

    fn indicator_weights(&self, scope: &Scope, attempt: &Attempt) -> Vec<IndicatorWeight> {
        let design = Inputs::new(self.table, self.inputs, self.handled);
        let values = |column: usize| match scope.scored.binary_search(&column) {
            Ok(at) => attempt.completed[at].clone(),
            Err(_) => self.table.column(column).values().to_vec(),
        };
        let Some(slopes) = self.outcome.slopes(design.matrix(self.table, values).as_ref()) else { return Vec::new() };
        let weight = |(&column, &weight): (&usize, &f64)| IndicatorWeight {
            column: self.table.column(column).name().into(),
            weight,
            label: self.outcome.second_label.clone(),
        };
        design.flagged().iter().zip(&slopes[design.plain_width()..]).map(weight).collect()
    }
}
