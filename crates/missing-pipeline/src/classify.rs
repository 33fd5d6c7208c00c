//! Classifying batches of new rows: the columns that they gain, and a running report.

use missing_core::{Kind, NamedFrom, Note, Result, Revision, Run, Series, Table, TableOptions, merge_notes};
use missing_parallel_rules::{Answer, Basis, Classifier, Explainer};
use serde::Serialize;

use crate::{BasisCount, ClassSize};

/// What a classifier made of the rows so far.
#[derive(Clone, Debug, Serialize)]
pub struct ClassifyReport {
    /// The name of the learner.
    pub method: String,
    /// The name of the target.
    pub target: String,
    /// The names of the added columns: the class, its probability, the basis and the reason.
    pub columns: [String; 4],
    /// The rows.
    pub rows: usize,
    /// How many rows got each class.
    pub classes: Vec<ClassSize>,
    /// What the answers rested on.
    pub answers: Vec<BasisCount>,
    /// The rows that no rule matches, which got the commonest class.
    pub unmatched: usize,
    /// The rows on which classes were tied.
    pub ties: usize,
    /// The rows that came with one of the model's classes in the target column.
    pub rows_with_class: usize,
    /// How many of those got another class.
    pub wrong: usize,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// Classifies one batch after another.
#[derive(Clone, Debug)]
pub struct Classifying<'a> {
    classifier: &'a Classifier,
    explainer: Explainer,
    report: ClassifyReport,
}

impl<'a> Classifying<'a> {
    /// Starts with no rows.
    pub fn new(classifier: &'a Classifier) -> Self {
        let target = classifier.target();
        let report = ClassifyReport {
            method: classifier.method().into(),
            target: target.name.clone(),
            columns: ["predicted", "probability", "basis", "reason"].map(|what| format!("{}_{what}", target.name)),
            rows: 0,
            classes: target.classes.iter().map(|class| ClassSize { class: class.clone(), rows: 0 }).collect(),
            answers: Vec::new(),
            unmatched: 0,
            ties: 0,
            rows_with_class: 0,
            wrong: 0,
            notes: Vec::new(),
        };
        Self { classifier, explainer: classifier.explainer(), report }
    }

    /// The revision that adds the [`columns`](ClassifyReport::columns) to rows that were read for
    /// the classifier's schema, or [conformed](Table::conform) to it. No cell of theirs changes.
    pub fn batch(&mut self, table: &Table, run: &Run) -> Result<Revision> {
        let answers = self.classifier.classify_conformed(table, run)?;
        self.count(table, &answers)?;
        let [class, probability, basis, reason] = self.report.columns.each_ref().map(String::as_str);
        let share = |answer: &Answer| (self.classifier.probabilities(answer)[answer.class] * 1e4).round() / 1e4;
        let trailing = vec![
            self.class_column(class, &answers),
            Series::new(probability.into(), answers.iter().map(share).collect::<Vec<_>>()),
            Series::new(basis.into(), answers.iter().map(|answer| answer.basis.name()).collect::<Vec<_>>()),
            Series::new(reason.into(), answers.iter().map(|answer| self.explainer.explain(answer)).collect::<Vec<_>>()),
        ];
        Ok(Revision { trailing, ..Revision::default() })
    }

    /// The report on all batches.
    pub fn finish(self) -> ClassifyReport {
        self.report
    }

    /// Classes that were numbers or booleans are so again.
    fn class_column(&self, name: &str, answers: &[Answer]) -> Series {
        fn typed<T: std::str::FromStr + Copy>(classes: &[String], answers: &[Answer]) -> Option<Vec<T>> {
            let values: Vec<T> = classes.iter().map(|class| class.parse().ok()).collect::<Option<_>>()?;
            Some(answers.iter().map(|answer| values[answer.class]).collect())
        }
        let target = self.classifier.target();
        let series = match target.kind {
            Kind::Integer => typed::<i64>(&target.classes, answers).map(|cells| Series::new(name.into(), cells)),
            Kind::Number => typed::<f64>(&target.classes, answers).map(|cells| Series::new(name.into(), cells)),
            Kind::Boolean => typed::<bool>(&target.classes, answers).map(|cells| Series::new(name.into(), cells)),
            _ => None,
        };
        let labels = || answers.iter().map(|answer| target.classes[answer.class].as_str()).collect::<Vec<_>>();
        series.unwrap_or_else(|| Series::new(name.into(), labels()))
    }

    fn count(&mut self, table: &Table, answers: &[Answer]) -> Result<()> {
        let report = &mut self.report;
        report.rows += answers.len();
        answers.iter().for_each(|answer| report.classes[answer.class].rows += 1);
        BasisCount::add(&mut report.answers, answers.iter().map(|answer| answer.basis));
        report.unmatched += answers.iter().filter(|answer| answer.basis == Basis::Default).count();
        report.ties += answers.iter().filter(|answer| answer.is_tie).count();
        merge_notes(&mut report.notes, table.notes().iter().cloned());

        let target = self.classifier.target();
        let Some(position) = table.column_named(&target.name).ok().and_then(|column| column.position()) else {
            return Ok(());
        };
        let truth = Table::from_columns(vec![table.raw_columns()[position].clone()], &TableOptions::default())?;
        let values: Vec<Option<f64>> = target.classes.iter().map(|class| truth.column(0).value_of(class)).collect();
        for (row, value) in truth.column(0).known().filter(|&(_, value)| values.contains(&Some(value))) {
            report.rows_with_class += 1;
            report.wrong += usize::from(values[answers[row].class] != Some(value));
        }
        Ok(())
    }
}
