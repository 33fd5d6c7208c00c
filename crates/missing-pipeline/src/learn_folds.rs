//! Cross-validation of a learner: with the gaps in place, after deletion and after filling.
//!
//! All three ways meet the same held-out rows, and each learns everything, the filling model
//! included, from the training part alone.

use missing_core::settings::NonExhaustive;
use missing_core::{Error, Note, NoteKind, Result, Role, Run, Table};
use missing_numeric::folds::{self, Folds};
use missing_parallel_rules::{Basis, Cases, Learner};
use missing_sequential::drop_incomplete;
use rayon::prelude::*;
use serde::Serialize;

use crate::Plan;

/// The settings of a cross-validation.
#[derive(Clone, Debug)]
pub struct CrossValidation {
    /// The number of folds, at least 2. Each class is spread evenly over them.
    pub folds: usize,
    /// What fills the gaps for the comparison; `None` leaves that comparison out.
    pub filling: Option<Plan>,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// How a learner does on rows that it has not seen.
#[derive(Clone, Debug, Serialize)]
pub struct Validation {
    /// The number of folds.
    pub folds: usize,
    /// The share of wrong answers with the gaps in place.
    pub error_rate: f64,
    /// Its standard error.
    pub std_error: f64,
    /// The share of wrong answers if every row gets the commonest class.
    pub baseline_error_rate: f64,
    /// By true class, how many rows got each class.
    pub confusion: Vec<Vec<usize>>,
    /// What the answers rested on.
    pub answers: Vec<BasisCount>,
    /// The same learner after deletion and after filling; empty if the table has no gaps.
    pub comparisons: Vec<Sequential>,
}

/// How many answers rest on one basis.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BasisCount {
    /// The basis.
    pub basis: Basis,
    /// The rows.
    pub rows: usize,
}

impl BasisCount {
    /// Adds answers to a list, which holds only the bases that occur.
    pub(crate) fn add(counts: &mut Vec<Self>, bases: impl IntoIterator<Item = Basis>) {
        for basis in bases {
            match counts.binary_search_by_key(&basis, |count| count.basis) {
                Ok(at) => counts[at].rows += 1,
                Err(at) => counts.insert(at, Self { basis, rows: 1 }),
            }
        }
    }
}

/// How the learner does if the gaps are dealt with first.
#[derive(Clone, Debug, Serialize)]
pub struct Sequential {
    /// `deletion` or `filling`.
    pub way: &'static str,
    /// The name of the filling method.
    pub method: Option<&'static str>,
    /// The share of wrong answers.
    pub error_rate: f64,
    /// `better` or `worse` than with the gaps in place, by McNemar's test at 5%; otherwise `similar`.
    pub verdict: &'static str,
}

/// The class of an answer, and its basis.
type Guess = (usize, Basis);

/// The answers for the held-out rows of one fold; `None` where that way could not be tried.
struct FoldAnswers {
    cases: Vec<usize>,
    in_place: Vec<Guess>,
    deleted: Option<Vec<Guess>>,
    filled: Option<Vec<Guess>>,
}

impl Default for CrossValidation {
    fn default() -> Self {
        Self { folds: 10, filling: Some(Plan::default()), non_exhaustive: NonExhaustive::default() }
    }
}

impl CrossValidation {
    pub(crate) fn check(&self) -> Result<()> {
        if self.folds < 2 { Err(Error::parameter("the number of folds", "at least 2", self.folds)) } else { Ok(()) }
    }

    pub(crate) fn run(&self, cases: &Cases, learner: &Learner, run: &Run, notes: &mut Vec<Note>) -> Result<Validation> {
        let truth: Vec<usize> = cases.classes().iter().map(|&class| class as usize).collect();
        let (table, blocks) = (cases.table(), folds::blocks(cases.table()));
        let folds = Folds::in_blocks(&truth, &blocks, self.folds, &mut run.stream("folds", 0));
        let kept_together = table.structure().filter(|_| blocks.iter().enumerate().any(|(row, &block)| row != block));
        notes.extend(kept_together.map(|structure| {
            Note::table(NoteKind::Reading, format!("{structure} Rows that belong together stay in one fold"))
        }));
        if folds.count() < self.folds {
            notes.push(Note::table(
                NoteKind::Fallback,
                format!(
                    "{} folds were used, one for each {}",
                    folds.count(),
                    if kept_together.is_some() { "unit" } else { "row" }
                ),
            ));
        }
        let gapped = table.features_with_gaps();
        let stage = run.stage("cross-validating", folds.count());
        let try_fold = |fold: usize| {
            let answers =
                self.try_fold(cases, folds.split(fold), &gapped, learner, &run.unit("fold", fold).nested())?;
            stage.advance(1).map(|()| answers)
        };
        let by_fold: Vec<FoldAnswers> = (0..folds.count()).into_par_iter().map(try_fold).collect::<Result<_>>()?;

        let truth: Vec<usize> = by_fold.iter().flat_map(|fold| &fold.cases).map(|&case| truth[case]).collect();
        let in_place: Vec<Guess> = by_fold.iter().flat_map(|fold| &fold.in_place).copied().collect();
        let compare = |way, method, answers: fn(&FoldAnswers) -> Option<&[Guess]>| {
            let answers = by_fold.iter().map(answers).collect::<Option<Vec<_>>>()?.concat();
            Some(Sequential {
                way,
                method,
                error_rate: error_rate(&answers, &truth),
                verdict: verdict(&answers, &in_place, &truth),
            })
        };
        let deletion = compare("deletion", None, |fold| fold.deleted.as_deref());
        if deletion.is_none() && !gapped.is_empty() {
            notes.push(Note::table(
                NoteKind::Caution,
                "deletion could not be tried: it leaves a fold no row to learn from",
            ));
        }
        let method = self.filling.as_ref().map(|plan| plan.method().name());
        let comparisons =
            deletion.into_iter().chain(compare("filling", method, |fold| fold.filled.as_deref())).collect();
        Ok(Validation::new(cases, folds.count(), &in_place, &truth, comparisons))
    }

    /// `gapped` lists the columns with gaps: only those need a filling model.
    fn try_fold(
        &self,
        all: &Cases,
        split: (Vec<usize>, Vec<usize>),
        gapped: &[usize],
        learner: &Learner,
        run: &Run,
    ) -> Result<FoldAnswers> {
        let (training, held_out) = (all.part(&split.0)?, all.table().subset(&split.1)?);
        let answer = |training: &Cases, held_out: &Table| -> Result<Vec<Guess>> {
            let answers = learner.train(training, run)?.classifier.classify(held_out, run)?;
            Ok(answers.into_iter().map(|answer| (answer.class, answer.basis)).collect())
        };
        let mut fold =
            FoldAnswers { cases: split.1, in_place: answer(&training, &held_out)?, deleted: None, filled: None };
        if gapped.is_empty() {
            return Ok(fold);
        }
        // A row that is to be classified cannot be deleted, so it keeps its gaps.
        let complete =
            drop_incomplete(training.table()).revision.rows.unwrap_or_else(|| (0..training.count()).collect());
        if !complete.is_empty() {
            fold.deleted = Some(answer(&training.part(&complete)?, &held_out)?);
        }
        if let Some(plan) = &self.filling {
            let to_fill = training.table().with_roles(|index, column| match column.role() {
                Role::Feature if !gapped.contains(&index) => Role::Predictor,
                role => role,
            });
            let (model, filled) = plan.learn_and_impute(&to_fill, run)?;
            fold.filled = Some(answer(&training.with_cells(filled.table()?)?, &model.fill(&held_out, run)?.table()?)?);
        }
        Ok(fold)
    }
}

impl Validation {
    fn new(cases: &Cases, folds: usize, answers: &[Guess], truth: &[usize], comparisons: Vec<Sequential>) -> Self {
        let (classes, rows) = (cases.target().classes.len(), truth.len() as f64);
        let (mut confusion, mut bases) = (vec![vec![0; classes]; classes], Vec::new());
        answers.iter().zip(truth).for_each(|(answer, &class)| confusion[class][answer.0] += 1);
        BasisCount::add(&mut bases, answers.iter().map(|answer| answer.1));
        let error_rate = error_rate(answers, truth);
        Self {
            folds,
            error_rate,
            std_error: (error_rate * (1.0 - error_rate) / rows).sqrt(),
            baseline_error_rate: 1.0 - f64::from(cases.class_sizes().into_iter().max().unwrap_or(0)) / rows,
            confusion,
            answers: bases,
            comparisons,
        }
    }
}

fn error_rate(answers: &[Guess], truth: &[usize]) -> f64 {
    answers.iter().zip(truth).filter(|(answer, class)| answer.0 != **class).count() as f64 / truth.len() as f64
}

/// Only the rows on which exactly one of the two ways is right tell them apart.
fn verdict(answers: &[Guess], in_place: &[Guess], truth: &[usize]) -> &'static str {
    let only_right = |one: &[Guess], other: &[Guess]| {
        (0..truth.len()).filter(|&row| one[row].0 == truth[row] && other[row].0 != truth[row]).count() as f64
    };
    let (won, lost) = (only_right(answers, in_place), only_right(in_place, answers));
    match (won - lost).abs() - 1.0 > 1.96 * (won + lost).sqrt() {
        true if won > lost => "better",
        true => "worse",
        false => "similar",
    }
}
