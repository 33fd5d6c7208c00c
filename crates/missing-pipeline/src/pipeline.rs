//! The front door: from a data frame to the results of the commands.

use missing_core::settings::NonExhaustive;
use missing_core::{DataFrame, Filled, Imputer, Result, Run, Table, TableOptions};
use missing_eval::pool::PoolReport;

use crate::{Method, MethodOptions, Plan, PoolOptions, SavedImputer, Stacked};

/// A plan, what is declared of the columns, and a seed. The default is the command line's.
///
/// ```
/// use missing_pipeline::{Pipeline, Run, TableOptions, df};
///
/// let options = TableOptions { by: vec!["shop".into()], ..TableOptions::default() };
/// let pipeline = Pipeline { options, run: Run::seeded(7), ..Pipeline::method("mean")? };
/// let filled = pipeline.fill(df!("shop" => ["a", "a", "b"], "sales" => [Some(8), None, Some(40)])?)?;
/// assert_eq!(filled.text(1, "sales").as_deref(), Some("8"));
/// # Ok::<(), missing_pipeline::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Pipeline {
    /// Which method fills which column: `--method` and `--plan`.
    pub plan: Plan,
    /// The roles of columns, bounds and gap spellings: `--by`, `--ignore`, `--bounds`, `--na` and the like.
    pub options: TableOptions,
    /// `--seed`, `--confidence`, and who hears of progress.
    pub run: Run,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl Pipeline {
    /// The pipeline of one method at its defaults. [`Method::named`] also takes options.
    pub fn method(name: &str) -> Result<Self> {
        Ok(Self { plan: Method::named(name, &MethodOptions::default())?.into(), ..Self::default() })
    }

    /// Fills the gaps, as `missing impute` does.
    pub fn fill(&self, frame: DataFrame) -> Result<Filled> {
        self.plan.impute(&self.table(frame)?, &self.run)
    }

    /// Fits a model for later rows, as `missing impute --save` does.
    pub fn fit(&self, frame: DataFrame) -> Result<SavedImputer> {
        self.plan.learn(&self.table(frame)?, &self.run)
    }

    /// Draws filled copies, as `missing impute --copies` does.
    pub fn copies(&self, frame: DataFrame, count: usize) -> Result<Stacked> {
        self.plan.copies(&self.table(frame)?, count, &[], &self.run)
    }

    /// Fits a regression by multiple imputation, as `missing pool` does. It takes a formula or [`PoolOptions`].
    pub fn pool(&self, frame: DataFrame, regression: impl Into<PoolOptions>) -> Result<PoolReport> {
        self.plan.pool(&self.table(frame)?, &regression.into(), &self.run)
    }

    /// The frame as methods see it, for [`compare`](crate::compare), [`check`](crate::check) and the like.
    pub fn table(&self, frame: DataFrame) -> Result<Table> {
        Table::with_options(frame, &self.plan.table_options(self.options.clone())?)
    }
}
