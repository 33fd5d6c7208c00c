//! Learning rules or a tree from a table, with the report that both front ends show.

use missing_core::text::counted;
use missing_core::{Note, NoteKind, Result, Run, State, Table};
use missing_parallel_rules::{Cases, Classifier, Learner, Outline, RowSet, RuleText, Trained};
use serde::Serialize;

use crate::{CrossValidation, Validation};

/// A classifier with its report.
#[derive(Clone, Debug)]
pub struct Learned {
    /// Classifies new rows, and goes to a file as [`SavedModel::Classifier`](crate::SavedModel::Classifier).
    pub classifier: Classifier,
    /// What was learned, and how well.
    pub report: LearnReport,
}

/// What [`learn`] found.
#[derive(Clone, Debug, Serialize)]
pub struct LearnReport {
    /// The name of the learner.
    pub method: String,
    /// The name of the target.
    pub target: String,
    /// The rows that were learned from.
    pub rows: usize,
    /// The rows that were left out.
    pub rows_without_class: usize,
    /// The cells of the predictors that are lost, do-not-care or attribute-concept gaps.
    pub gaps: usize,
    /// The classes, in order of first appearance.
    pub classes: Vec<ClassSize>,
    /// The share of its own training rows that the classifier gets wrong; no guide to new rows.
    pub training_error_rate: f64,
    /// The cross-validation, if it was asked for.
    #[serde(flatten)]
    pub validation: Option<Validation>,
    /// The rules, if the learner makes rules.
    #[serde(flatten)]
    pub rules: Option<RuleReport>,
    /// The tree, if the learner makes one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<Outline>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// A class and its training rows.
#[derive(Clone, Debug, Serialize)]
pub struct ClassSize {
    /// Its label.
    pub class: String,
    /// Its rows.
    pub rows: usize,
}

/// The part of a [`LearnReport`] that only rules have.
#[derive(Clone, Debug, Serialize)]
pub struct RuleReport {
    /// `certain`, `possible` or α.
    pub rule_kind: String,
    /// `concept` or `subset`.
    pub approximation: &'static str,
    /// How many training rows no rule for their own class covers.
    pub uncovered: usize,
    /// Those rows.
    pub uncovered_rows: RowSet,
    /// The rows of an approximation that no rule from it covers.
    pub skipped_rows: RowSet,
    /// The rules.
    pub rules: Vec<RuleText>,
}

/// Learns the table's target column with the gaps in place, and cross-validates the learner if asked to.
pub fn learn(table: &Table, learner: &Learner, validation: Option<&CrossValidation>, run: &Run) -> Result<Learned> {
    let table = &table.without_keys();
    let cases = Cases::new(table)?;
    validation.map(CrossValidation::check).transpose()?;
    let Trained { classifier, uncovered, skipped, notes: cautions } = learner.train(&cases, run)?;
    let answers = classifier.classify_conformed(cases.table(), run)?;
    let wrong = answers.iter().zip(cases.classes()).filter(|(answer, class)| answer.class != **class as usize).count();
    drop(answers);

    let mut notes = [table_notes(table, &cases), cautions].concat();
    let validation = validation.map(|validation| validation.run(&cases, learner, run, &mut notes)).transpose()?;
    let rules = match (learner, classifier.rules()) {
        (Learner::Rules(own), Some(rules)) => Some(RuleReport {
            rule_kind: own.certainty.to_string(),
            approximation: own.approximation.name(),
            uncovered: uncovered.rows().len(),
            uncovered_rows: uncovered,
            skipped_rows: skipped,
            rules,
        }),
        _ => None,
    };
    let size = |(class, rows): (&String, u32)| ClassSize { class: class.clone(), rows: rows as usize };
    let predictors = cases.table().predictors().into_iter().map(|column| cases.table().column(column));
    let report = LearnReport {
        method: classifier.method().into(),
        target: cases.target().name.clone(),
        rows: cases.count(),
        rows_without_class: table.height() - cases.count(),
        gaps: predictors.map(|column| column.gap_count() + column.count(State::DontCare)).sum(),
        classes: cases.target().classes.iter().zip(cases.class_sizes()).map(size).collect(),
        training_error_rate: wrong as f64 / cases.count() as f64,
        validation,
        rules,
        tree: classifier.outline(),
        notes,
    };
    Ok(Learned { classifier, report })
}

/// What the reader noted, and which rows and columns take no part in learning.
pub(crate) fn table_notes(table: &Table, cases: &Cases) -> Vec<Note> {
    let mut notes = table.notes().to_vec();
    let target = &cases.target().name;
    // Words among the target's numbers are classes here.
    notes.retain(|note| note.kind != NoteKind::SetAside || note.column.as_ref() != Some(target));
    if cases.count() < table.height() {
        let text = format!("{} without a class left out", counted(table.height() - cases.count(), "row"));
        notes.push(Note::column(NoteKind::SetAside, target, text));
    }
    for column in cases.table().predictors().into_iter().map(|column| cases.table().column(column)) {
        if column.known().next().is_none() {
            notes.push(Note::column(
                NoteKind::SetAside,
                column.name(),
                "not used, since no row with a class has a value here",
            ));
        }
    }
    notes
}
