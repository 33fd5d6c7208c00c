//! Repeated cross-validation of a plain model after each way of handling the gaps.

use missing_core::text::counted;
use missing_core::{Filled, Fitted, Imputer, Note, NoteKind, Result, Role, Run, Table};
use missing_numeric::folds::Folds;
use missing_numeric::statistics::Moments;
use rayon::prelude::*;
use serde::Serialize;

use super::predictor::{Design, Outcome, Score};
use super::scope::Scope;
use super::{Attempt, completed};
use crate::significance::critical_t;

const DELETION: &str = "deletion";
const NO_GAPS: &str = "no gaps";

/// How predictions are scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    /// The share of variance that a linear regression explains: higher is better.
    R2,
    /// The mean negative log likelihood of a logistic regression: lower is better.
    LogLoss,
}

impl Metric {
    /// Its name for people.
    pub fn name(self) -> &'static str {
        if self == Self::R2 { "R²" } else { "log loss" }
    }

    /// The model that it scores.
    pub fn model(self) -> &'static str {
        if self == Self::R2 { "linear regression" } else { "logistic regression" }
    }

    fn gain(self, score: f64, other: f64) -> f64 {
        if self == Self::R2 { score - other } else { other - score }
    }
}

/// How well a model predicts the target after each way of handling the gaps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Validation {
    /// The predicted column.
    pub target: String,
    /// The columns that it is predicted from.
    pub inputs: Vec<String>,
    /// The score.
    pub metric: Metric,
    /// The rows that know the target.
    pub rows: usize,
    /// The folds of one repeat.
    pub folds: usize,
    /// The repeats.
    pub repeats: usize,
    /// Each method without and with indicators, then deletion. The first is the reference.
    pub strategies: Vec<Strategy>,
    /// The weight of each indicator after the first method, in a model of all rows. A target of
    /// more than two labels has none.
    pub indicator_weights: Vec<IndicatorWeight>,
}

/// One way of handling the gaps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Strategy {
    /// The method. `deletion` trains on the complete rows, and meets the same test rows as the
    /// others, with their gaps at the mean.
    pub method: String,
    /// Whether the model also gets a 0/1 column for each input with gaps.
    pub indicators: bool,
    /// The mean score of the folds.
    pub score: f64,
    /// The share of right labels, if the target holds labels.
    pub accuracy: Option<f64>,
    /// How much better its score is than the reference's.
    pub gain: f64,
    /// Half the width of the 95% interval of that gain, allowing for the overlap of the folds.
    pub gain_margin: f64,
    /// Whether that interval lies above zero.
    pub clearly_better: bool,
    /// The folds in which it beats the reference.
    pub folds_won: Option<usize>,
    /// The folds in which it beats the same method without indicators.
    pub folds_won_by_indicators: Option<usize>,
}

/// What a gap in itself adds to the prediction.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct IndicatorWeight {
    /// The column with gaps.
    pub column: String,
    /// In the target's units, or in the log odds of `label`.
    pub weight: f64,
    /// The label whose odds rise by the weight, if the target has two.
    pub label: Option<String>,
}

impl Validation {
    /// The strategy with the best score; the earlier on a tie.
    pub fn best(&self) -> Option<&Strategy> {
        self.strategies.iter().reduce(|best, next| if next.gain > best.gain { next } else { best })
    }
}

impl Strategy {
    /// Such as `mean + indicators`.
    pub fn name(&self) -> String {
        format!("{}{}", self.method, if self.indicators { " + indicators" } else { "" })
    }
}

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
    let gapped: Vec<usize> =
        scope.inputs.iter().copied().filter(|&at| scope.table.column(at).gap_count() > 0).collect();
    let methods = if gapped.is_empty() { &[] } else { methods };
    let table = scope.table.with_roles(|at, column| {
        if column.role() == Role::Feature && !gapped.contains(&at) { Role::Predictor } else { column.role() }
    });
    let task = Task { table: &table, inputs: &scope.inputs, gapped: &gapped, outcome: &outcome };

    let deal = |repeat| outcome.folds(scope.folds, &mut run.stream("validation folds", repeat));
    let repeats: Vec<Folds> = (0..scope.validation_repeats).map(deal).collect();
    let splits: Vec<(&Folds, usize)> =
        repeats.iter().flat_map(|folds| (0..folds.count()).map(move |fold| (folds, fold))).collect();
    let stage = run.stage("cross-validating", splits.len());
    let score = |(at, &(folds, fold)): (usize, &(&Folds, usize))| {
        let scores = task.score_split(folds.split(fold), methods, &run.nested().unit("validation", at))?;
        stage.advance(1).map(|()| scores)
    };
    let by_split: Vec<Result<Vec<Option<Score>>>> = splits.par_iter().enumerate().map(score).collect();
    let by_split = by_split.into_iter().collect::<Result<Vec<_>>>()?;

    let last = if gapped.is_empty() { NO_GAPS } else { DELETION };
    let names = methods.iter().flat_map(|method| [(method.0, false), (method.0, true)]).chain([(last, false)]);
    let strategies = strategies(names, &by_split, outcome.metric(), scope.folds);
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
        repeats: repeats.len(),
        strategies,
        indicator_weights: task.indicator_weights(scope, &attempts[0]),
    }))
}

struct Task<'a> {
    table: &'a Table,
    inputs: &'a [usize],
    gapped: &'a [usize],
    outcome: &'a Outcome,
}

impl Task<'_> {
    /// A score for each method without and with indicators, and for deletion.
    fn score_split<I: Imputer>(
        &self,
        split: (Vec<usize>, Vec<usize>),
        methods: &[(&str, &I)],
        run: &Run,
    ) -> Result<Vec<Option<Score>>> {
        let [training_rows, test_rows] =
            [split.0, split.1].map(|items| items.iter().map(|&item| self.outcome.rows[item]).collect::<Vec<_>>());
        let (training, test) = (self.table.take(&training_rows)?, self.table.take(&test_rows)?);
        let design = Design::new(&training, self.inputs, self.gapped);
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
        let (design, test) = (Design::new(&complete, self.inputs, &[]), test.conform(&complete.schema().for_model())?);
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
        let design = Design::new(self.table, self.inputs, self.gapped);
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

/// Sums up each strategy that has a score in every split.
fn strategies<'a>(
    names: impl Iterator<Item = (&'a str, bool)>,
    by_split: &[Vec<Option<Score>>],
    metric: Metric,
    folds: usize,
) -> Vec<Strategy> {
    let count = by_split.len() as f64;
    let gains = |at: usize, other: usize| -> Option<Vec<f64>> {
        by_split.iter().map(|scores| Some(metric.gain(scores[at]?.value, scores[other]?.value))).collect()
    };
    let wins = |gains: &[f64]| gains.iter().filter(|&&gain| gain > 1e-12).count();
    let strategy = |(at, (method, indicators)): (usize, (&str, bool))| {
        let scores: Vec<Score> = by_split.iter().map(|scores| scores[at]).collect::<Option<_>>()?;
        let over_reference = gains(at, 0)?;
        let gain = Moments::of(&over_reference)?;
        // Nadeau and Bengio's correction: training parts overlap, so more repeats help only so far.
        let gain_margin = critical_t(count - 1.0) * (gain.variance * (1.0 / count + 1.0 / (folds - 1) as f64)).sqrt();
        Some(Strategy {
            method: method.into(),
            indicators,
            score: scores.iter().map(|score| score.value).sum::<f64>() / count,
            accuracy: scores.iter().map(|score| score.accuracy).sum::<Option<f64>>().map(|sum| sum / count),
            gain: gain.mean,
            gain_margin,
            clearly_better: gain.mean > gain_margin + 1e-9,
            folds_won: (at > 0).then(|| wins(&over_reference)),
            folds_won_by_indicators: if indicators { Some(wins(&gains(at, at - 1)?)) } else { None },
        })
    };
    names.enumerate().filter_map(strategy).collect()
}
