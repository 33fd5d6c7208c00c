//! Rules and trees that are learned with the gaps in place.

use std::sync::Arc;

use missing_core::{State, Table, TableOptions, Token};
use missing_pipeline::rules::{self, Answer, Learner};
use missing_pipeline::{Learned, SavedModel, learn};
use pyo3::prelude::*;

use crate::error::raising;
use crate::filling::needed_names;
use crate::frame::Frame;
use crate::pages::learn_page;
use crate::report::Report;
use crate::settings::Settings;
use crate::wire::{Incoming, bytes_of};
use crate::work::{interruptible, on_rows};

/// A fitted classifier.
#[pyclass(frozen, module = "missing._native")]
pub struct Classifier(Arc<rules::Classifier>);

#[pymethods]
impl Classifier {
    /// Reads a model file.
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        raising(|| Ok(Self(Arc::new(SavedModel::from_bytes(bytes)?.into_classifier()?))))
    }

    /// Learns `classes`, which become the column `target`.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        frame: Frame,
        target: String,
        classes: Incoming,
        settings: Settings,
    ) -> PyResult<(Self, Report)> {
        let frame = frame.with(raising(|| classes.series(&target))?);
        interruptible(py, move |run| {
            let own = rules::Settings {
                rules: settings.word("rules")?,
                approximation: settings.word("approximation")?,
                partial: settings.word("partial")?,
                min_leaf: settings.get("min_leaf")?,
                max_depth: settings.get("max_depth")?,
                complexity: settings.get("complexity")?,
                ..Default::default()
            };
            let learner = Learner::named(&settings.or_default::<String>("method")?, &own)?;
            let mut options = TableOptions { target: Some(target.clone()), ..settings.table_options()? };
            let mut table = frame.clone().table(&options)?;
            // The spellings of a gap are about `X`, and a class may be spelled like one.
            if table.column_named(&target)?.count(State::Known) < table.height() {
                options.reading.tokens = in_each_column(&options.reading.tokens, &table, &target);
                table = frame.table(&options)?;
            }
            let Learned { classifier, report } = learn(&table, &learner, None, &settings.seeded(run)?)?;
            Ok((Self(Arc::new(classifier)), Report::new(&report, &learn_page(&report))?))
        })
    }

    /// Each row's class, as 64-bit places in `classes`.
    fn predict(&self, py: Python<'_>, frame: Frame) -> PyResult<Vec<u8>> {
        self.answer(py, frame, |_, answers| bytes_of(answers.iter().map(|answer| answer.class as i64)))
    }

    /// Each row's share of each class, as 64-bit floats.
    fn probabilities(&self, py: Python<'_>, frame: Frame) -> PyResult<Vec<u8>> {
        self.answer(py, frame, |model, answers| {
            answers.iter().flat_map(|answer| model.probabilities(answer)).flat_map(f64::to_ne_bytes).collect()
        })
    }

    /// Why each row gets its class.
    fn explain(&self, py: Python<'_>, frame: Frame) -> PyResult<Vec<String>> {
        self.answer(py, frame, |model, answers| {
            let explainer = model.explainer();
            answers.iter().map(|answer| explainer.explain(answer)).collect()
        })
    }

    /// The content of its model file.
    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        raising(|| SavedModel::Classifier(self.0.as_ref().clone()).to_bytes())
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.to_bytes()?,))
    }

    /// The name of the learner.
    #[getter]
    fn method(&self) -> &str {
        self.0.method()
    }

    /// The name of each fitted column; `None` for one that new rows need not have.
    #[getter]
    fn columns(&self) -> Vec<Option<String>> {
        needed_names(self.0.schema())
    }

    /// The kind of the target, and its classes as text.
    #[getter]
    fn classes(&self) -> (&'static str, Vec<String>) {
        (self.0.target().kind.name(), self.0.target().classes.clone())
    }

    /// The rules, one a line, or the tree.
    #[getter]
    fn text(&self) -> String {
        let rules = self.0.rules().into_iter().flatten().map(|rule| format!("{}. {rule}\n", rule.rule));
        rules.chain(self.0.outline().map(|tree| tree.to_string())).collect()
    }
}

impl Classifier {
    fn answer<T: Send + 'static>(
        &self,
        py: Python<'_>,
        frame: Frame,
        convert: fn(&rules::Classifier, &[Answer]) -> T,
    ) -> PyResult<T> {
        let model = self.0.clone();
        on_rows(py, frame.height(), move |run| {
            Ok(convert(&model, &model.classify_conformed(&frame.table_for(model.schema())?, &run)?))
        })
    }
}

/// The tokens, with each one for all columns repeated for every column but `spared`.
fn in_each_column(tokens: &[Token], table: &Table, spared: &str) -> Vec<Token> {
    let names = || table.columns().iter().map(|column| column.name()).filter(|&name| name != spared);
    let spread = |token: &Token| match token.column {
        Some(_) => vec![token.clone()],
        None => names().map(|name| Token::in_column(name, &token.text, token.state)).collect(),
    };
    tokens.iter().flat_map(spread).collect()
}
