//! The contract of every filling method: settings, then `fit`, then an immutable model.

use serde::{Deserialize, Serialize};

use crate::{Filled, Fills, Result, Run, Schema, Table};

/// What a method declares of itself. The conformance suite tests it by these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Traits {
    /// Its fills are random draws, fit for multiple imputation.
    pub draws_at_random: bool,
    /// A new row gets the same fill whatever rows come with it.
    pub independent_of_batch: bool,
    /// Its model holds values of training rows.
    pub holds_training_rows: bool,
    /// It may leave gaps in a column that has known values.
    pub may_leave_gaps: bool,
}

impl Traits {
    /// One best guess for every gap, from a model that holds only statistics.
    pub const PLAIN: Self =
        Self { draws_at_random: false, independent_of_batch: true, holds_training_rows: false, may_leave_gaps: false };
    /// One best guess for every gap, from a model that holds training rows.
    pub const WITH_DONORS: Self = Self { holds_training_rows: true, ..Self::PLAIN };
}

/// The settings of a filling method.
///
/// A method fills the gaps of [`Table::features`] and predicts from [`Table::predictors`]. It
/// needs to say nothing of a column without any known value: settling reports that.
pub trait Imputer: Sync {
    /// What fitting learns.
    type Model: Model;

    /// What the method declares of itself.
    fn traits(&self) -> Traits;

    /// Learns to fill every feature of new rows, also those that have no gap here.
    fn fit(&self, table: &Table, run: &Run) -> Result<Self::Model>;

    /// Fills the training table itself. Only columns with gaps need a model.
    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        self.fit(table, run)?.apply(table, run)
    }

    /// The results of [`fit`](Self::fit) and [`fit_fill`](Self::fit_fill), for methods that can
    /// share the work.
    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(Self::Model, Fills)> {
        Ok((self.fit(table, run)?, self.fit_fill(table, run)?))
    }

    /// Fills a table and settles the result.
    fn impute(&self, table: &Table, run: &Run) -> Result<Filled> {
        Ok(Filled::settle(table, self.fit_fill(table, run)?))
    }
}

/// What a method has learned.
pub trait Model: Send + Sync {
    /// Fills new rows, which have been [conformed](Table::conform) to the fitted schema.
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills>;

    /// Whether a fill depends on other rows, although the method's [`Traits`] say that it does not. That needs a
    /// declared time.
    fn looks_across_rows(&self) -> bool {
        false
    }

    /// Checks a model that was loaded from a file, so that `apply` cannot panic or hang on it.
    fn validate(&self, schema: &Schema) -> Result<()>;
}

/// A model with the schema that it was fitted on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fitted<M> {
    /// The fitted columns, without those that new rows need not have.
    pub schema: Schema,
    /// The model.
    pub model: M,
}

impl<M: Model> Fitted<M> {
    /// Pairs a model with the table that it was fitted on.
    pub fn new(table: &Table, model: M) -> Self {
        Self { schema: table.schema().for_model(), model }
    }

    /// Fits a model that fills any later table with the same columns.
    pub fn fit(method: &impl Imputer<Model = M>, table: &Table, run: &Run) -> Result<Self> {
        Ok(Self::new(table, method.fit(table, run)?))
    }

    /// Fills new rows. Columns are matched by name and labels by text.
    pub fn fill(&self, table: &Table, run: &Run) -> Result<Filled> {
        self.fill_conformed(&table.conform(&self.schema)?, run)
    }

    /// Fills new rows that were read for this schema.
    pub fn fill_conformed(&self, table: &Table, run: &Run) -> Result<Filled> {
        Ok(Filled::settle(table, self.model.apply(table, run)?))
    }

    /// Checks a model that was loaded from a file.
    pub fn validate(&self) -> Result<()> {
        self.schema.validate()?;
        self.model.validate(&self.schema)
    }
}
