//! Which filling method suits a table: errors on hidden cells, effects on the real gaps, and what
//! a later model makes of the fills.

mod conclusion;
mod effects;
mod predictor;
mod ranking;
mod scope;
mod strategy;
mod trial;
mod validation;

use std::time::Instant;

use missing_core::settings::NonExhaustive;
use missing_core::{Error, Filled, Imputer, Note, NoteKind, Result, Run, Table, merge_notes};
use rayon::prelude::*;
use serde::Serialize;

pub use effects::{FilledShape, Shape};
pub use ranking::{ColumnRanking, ColumnScore, MethodRank, Relative, Standing};
use scope::Scope;
pub use strategy::{IndicatorWeight, Metric, Strategy, Validation};
use trial::Trial;
pub use validation::fill_split;

/// How hard a comparison works. What is not set follows from the size of the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CompareOptions {
    /// How often cells are hidden, and how often cross-validation is repeated: up to 10 by default.
    pub repeats: Option<usize>,
    /// The folds of cross-validation: 5 by default.
    pub folds: Option<usize>,
    /// The most rows to use. A larger table is sampled.
    pub rows: Option<usize>,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// Methods side by side on one table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The rows of the table.
    pub rows: usize,
    /// The rows that were used.
    pub rows_used: usize,
    /// How often cells were hidden.
    pub repeats: usize,
    /// The cells that were hidden and scored, over all repeats.
    pub cells: usize,
    /// The methods over all scored columns, best first.
    pub ranking: Vec<MethodRank>,
    /// Each scored column, in the table's order.
    pub columns: Vec<ColumnRanking>,
    /// The cross-validation of a model for the target or the class, if the table has one.
    pub validation: Option<Validation>,
    /// What to make of it, in plain sentences.
    pub advice: Vec<String>,
    /// Reading decisions, samples taken, and what was left out.
    pub notes: Vec<Note>,
}

impl Comparison {
    /// The first method of the ranking that clearly beats the mean or mode, if any does.
    pub fn best(&self) -> Option<&MethodRank> {
        self.ranking.iter().find(|rank| rank.relative.verdict == Standing::Better)
    }
}

/// What one method made of the table and of each trial.
struct Attempt<'a> {
    method: &'a str,
    /// For each scored column, its cells after the real gaps were filled.
    completed: Vec<Vec<f64>>,
    /// For each scored column, a guess for each hidden cell of each trial; NaN where there is none.
    guesses: Vec<Vec<f64>>,
    seconds: f64,
    notes: Vec<Note>,
}

/// Compares named methods on the features of `table`. In cross-validation, folds won are counted
/// against the first method, which should be the plainest.
///
/// A method that refuses the table is left out with a note. Apart from the seconds, one seed
/// gives one result.
pub fn compare<I: Imputer>(
    table: &Table,
    methods: &[(&str, I)],
    options: &CompareOptions,
    run: &Run,
) -> Result<Comparison> {
    let mut notes = table.notes().to_vec();
    let scope = Scope::new(table, options, run, &mut notes)?;
    let trials = trial::hide_like(table, &scope, run)?;
    let stage = run.stage("comparing methods", methods.len());
    let (mut attempts, mut able, mut refusal) = (Vec::new(), Vec::new(), None);
    for (name, method) in methods {
        match attempt(name, method, &scope, &trials, run) {
            Ok(attempt) => {
                attempts.push(attempt);
                able.push((*name, method));
            }
            Err(error @ (Error::UnsuitableColumn { .. } | Error::TooLittleData(_) | Error::TooLarge(_))) => {
                notes.push(Note::table(NoteKind::SetAside, format!("the method {name} is left out: {error}")));
                refusal = Some(error);
            }
            Err(error) => return Err(error),
        }
        stage.advance(1)?;
    }
    if attempts.is_empty() {
        return Err(refusal.unwrap_or_else(|| Error::Settings("name at least one method to compare".into())));
    }
    let (ranking, columns) = ranking::rank(&scope, &trials, &attempts);
    let extrapolated = attempts.iter().map(|attempt| &attempt.notes).max_by_key(|notes| notes.len());
    merge_notes(&mut notes, extrapolated.into_iter().flatten().cloned());
    let validation = validation::validate(&scope, &able, &attempts, run, &mut notes)?;
    let mut comparison = Comparison {
        rows: table.height(),
        rows_used: scope.table.height(),
        repeats: trials.len(),
        cells: columns.iter().map(|column| column.cells).sum(),
        ranking,
        columns,
        validation,
        advice: Vec::new(),
        notes,
    };
    comparison.advice = conclusion::sentences(&comparison);
    Ok(comparison)
}

fn attempt<'a>(
    name: &'a str,
    method: &impl Imputer,
    scope: &Scope,
    trials: &[Trial],
    run: &Run,
) -> Result<Attempt<'a>> {
    let (run, start) = (run.nested(), Instant::now());
    let guess = |(repeat, trial): (usize, &Trial)| {
        Ok(trial.guesses(scope, &method.impute(&trial.table, &run.unit("trial", repeat))?))
    };
    let (real, by_trial) = rayon::join(
        || method.impute(&scope.table, &run),
        || trials.par_iter().enumerate().map(guess).collect::<Vec<Result<Vec<Vec<f64>>>>>(),
    );
    let (real, by_trial) = (real?, by_trial.into_iter().collect::<Result<Vec<_>>>()?);
    let fillings = trials.len() + usize::from(real.summary().left_in_features() + real.summary().filled() > 0);
    Ok(Attempt {
        method: name,
        completed: scope.scored.iter().map(|&column| completed(&real, column)).collect(),
        guesses: (0..scope.scored.len())
            .map(|at| by_trial.iter().flat_map(|guesses| &guesses[at]).copied().collect())
            .collect(),
        seconds: start.elapsed().as_secs_f64() / fillings as f64,
        notes: real.summary().notes.iter().filter(|note| note.kind == NoteKind::Extrapolated).cloned().collect(),
    })
}

/// The values of a column with its fills in place.
fn completed(filled: &Filled, column: usize) -> Vec<f64> {
    let mut values = filled.source().column(column).values().to_vec();
    let fills = filled.columns().iter().filter(|fills| fills.column == column).flat_map(|fills| &fills.fills);
    fills.for_each(|fill| values[fill.row] = fill.value);
    values
}
