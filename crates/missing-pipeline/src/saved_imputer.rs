//! A fitted plan with all that it needs to give the same fills later.

use missing_core::{
    Column, DataFrame, Error, Filled, Fills, Fitted, Model, Note, NoteKind, Result, Role, Run, Schema, Table, Token,
};
use serde::{Deserialize, Serialize};

use crate::drift::AtFit;
use crate::{BatchFiller, Imputer, Plan, PlanModel};

/// A model that fills new rows. It keeps the seed and the confidence that it was fitted with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedImputer {
    seed: u64,
    confidence: f64,
    independent_of_batch: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    needs_only_neighbours: bool,
    holds_training_rows: bool,
    fitted: Fitted<PlanModel>,
    /// Absent from a model of format 1.
    #[serde(default)]
    pub(crate) at_fit: AtFit,
}

impl Plan {
    /// Fits a model for later rows, on a table that was read with [`table_options`](Self::table_options).
    pub fn learn(&self, table: &Table, run: &Run) -> Result<SavedImputer> {
        // A key that names the units must outlast the others.
        let table = &self.prepared(&self.with_lasting_structure(table).without_keys())?.table;
        Ok(SavedImputer::new(self, table, self.fit(table, run)?, run))
    }

    /// The results of [`learn`](Self::learn) and [`impute`](Imputer::impute), for less work than both.
    pub fn learn_and_impute(&self, table: &Table, run: &Run) -> Result<(SavedImputer, Filled)> {
        let roles = |table: &Table| Vec::from_iter(table.columns().iter().map(Column::role));
        if roles(&self.with_lasting_structure(table).without_keys()) != roles(table) {
            return Ok((self.learn(table, run)?, self.impute(table, run)?));
        }
        let prepared = self.prepared(table)?;
        let (model, fills) = self.fit_and_fill(&prepared.table, run)?;
        Ok((SavedImputer::new(self, &prepared.table, model, run), prepared.settle(fills)))
    }

    /// New rows are not searched, so what a model is to keep to must be declared. Who declares a time or a unit
    /// gets the other too, if the default method has found it.
    fn with_lasting_structure(&self, table: &Table) -> Table {
        if table.declared_structure().is_some() && self.can_fill_along_time() {
            table.with_found(&[Role::Order, Role::Unit])
        } else if self.follows_order() {
            table.with_found(&[Role::Unit])
        } else {
            table.clone()
        }
    }
}

impl SavedImputer {
    fn new(plan: &Plan, table: &Table, model: PlanModel, run: &Run) -> Self {
        let traits = plan.traits();
        Self {
            seed: run.seed(),
            confidence: run.confidence(),
            independent_of_batch: traits.independent_of_batch && !model.looks_across_rows(),
            needs_only_neighbours: traits.independent_of_batch && model.looks_across_rows(),
            holds_training_rows: traits.holds_training_rows,
            fitted: Fitted::new(table, model),
            at_fit: AtFit::of(table),
        }
    }

    /// The columns that it was fitted on, and how they were read.
    pub fn schema(&self) -> &Schema {
        &self.fitted.schema
    }

    /// Whether a file may be cut into batches anywhere without changing a fill.
    pub fn is_independent_of_batch(&self) -> bool {
        self.independent_of_batch
    }

    /// Whether a fill depends on the rows around it in its own unit, and on no others. A file may then be cut between
    /// units, or into [`Windows`](crate::Windows).
    pub fn needs_only_neighbours(&self) -> bool {
        self.needs_only_neighbours
    }

    /// What the user should be told on saving: whether the file holds values of training rows.
    pub fn saving_note(&self) -> Option<Note> {
        let text = "the saved model holds values of training rows; guard it as you would the table";
        self.holds_training_rows.then(|| Note::table(NoteKind::Caution, text))
    }

    /// The same model with other random draws.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The same model, for new rows that have further spellings of a gap.
    pub fn with_tokens(mut self, tokens: Vec<Token>) -> Result<Self> {
        self.fitted.schema.add_tokens(tokens)?;
        Ok(self)
    }

    /// Fills new rows, as `missing apply` does. Columns are matched by name and labels by text.
    pub fn apply(&self, frame: &DataFrame) -> Result<Filled> {
        self.fill_and_score(&Table::for_schema(frame, self.schema())?, &Run::default())
    }

    /// Like [`apply`](Self::apply), for rows that were read for [`schema`](Self::schema).
    pub fn fill_and_score(&self, table: &Table, run: &Run) -> Result<Filled> {
        let mut filler = BatchFiller::new(self);
        Ok(filler.batch(table, run)?.with_summary(filler.finish()))
    }

    /// The fills of [`apply`](Self::apply) for a table, with the errors and corridors of the fit: the rows are not
    /// scored. Of `run`, only the progress listener is used.
    pub fn fill(&self, table: &Table, run: &Run) -> Result<Filled> {
        self.fitted.fill(table, &self.own(run)?)
    }

    /// Like [`fill`](Self::fill), for rows that were read for [`schema`](Self::schema).
    pub fn fill_conformed(&self, table: &Table, run: &Run) -> Result<Filled> {
        self.fitted.fill_conformed(table, &self.own(run)?)
    }

    pub(crate) fn unsettled_fills(&self, table: &Table, run: &Run) -> Result<Fills> {
        self.fitted.model.apply(table, &self.own(run)?)
    }

    pub(crate) fn looks_across_rows(&self) -> bool {
        self.fitted.model.looks_across_rows()
    }

    pub(crate) fn confidence(&self) -> f64 {
        self.confidence
    }

    pub(crate) fn holds_training_rows(&self) -> bool {
        self.holds_training_rows
    }

    pub(crate) fn validate(&self) -> Result<()> {
        Error::check_model(self.own(&Run::default()).is_ok(), "confidence level")?;
        self.fitted.validate()
    }

    pub(crate) fn own(&self, run: &Run) -> Result<Run> {
        run.clone().with_seed(self.seed).with_confidence(self.confidence)
    }
}
