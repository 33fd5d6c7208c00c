//! Methods by name, per-column plans and saved models: all that the command line and the Python
//! package share.
//!
//! A [`Method`] comes from its name and [`MethodOptions`]. A [`Plan`] gives each column a method,
//! and [`Plan::run`] fills a table with it. The [`SavedImputer`] that it can also return fills
//! any later batch, and goes to a file as a [`SavedModel`].
//!
//! ```
//! use missing_pipeline::{Method, MethodOptions, Plan, Run, SavedModel, Table, df};
//!
//! let plan = Plan::from(Method::named("mean", &MethodOptions::default())?);
//! let model = plan.learn(&Table::new(df!("x" => [2, 4])?)?, &Run::default())?;
//! let bytes = SavedModel::Imputer(model).to_bytes()?;
//!
//! let model = SavedModel::from_bytes(&bytes)?.into_imputer()?;
//! let filled = model.fill(&Table::new(df!("x" => [Some(90), None])?)?, &Run::default())?;
//! assert_eq!(filled.text(1, "x").as_deref(), Some("3"));
//! # Ok::<(), missing_pipeline::Error>(())
//! ```

mod cells;
mod classify;
mod comparison;
mod copies;
mod formulas;
mod learn;
mod learn_folds;
mod learn_sets;
mod method;
mod model_file;
mod options;
mod plan;
mod plan_file;
mod pooling;
mod registry;
mod report;
mod saved_imputer;

pub use cells::{CELL_COLUMNS, FilledCell, cells_frame, filled_cells};
pub use classify::{ClassifyReport, Classifying};
pub use comparison::{COMPARED_METHODS, compare};
pub use copies::{CopiesReport, DEFAULT_DRAW_METHOD, Stacked};
pub use formulas::{LAWS_OPTIONS, SUSPECT_COLUMNS, check, laws};
pub use learn::{ClassSize, LearnReport, Learned, RuleReport, learn};
pub use learn_folds::{BasisCount, CrossValidation, Sequential, Validation};
pub use learn_sets::{ClassSets, NamedSet, SetsReport, rough_sets};
pub use method::{DEFAULT_METHOD, MethodInfo};
pub use missing_core::{
    Bounds, DataFrame, Error, Filled, Imputer, Note, Result, Run, Summary, Table, TableOptions, Traits, df,
};
pub use model_file::{FORMAT_VERSION, SavedModel};
pub use options::{MethodOptions, parse_bounds};
pub use plan::{Imputed, Plan, PlanModel};
pub use pooling::{PoolOptions, pool};
pub use registry::{Method, MethodModel};
pub use report::{ColumnReport, FillReport, Verdict};
pub use saved_imputer::SavedImputer;
pub use {
    missing_eval as eval, missing_parallel_rules as rules, missing_reduction as reduction,
    missing_sequential as sequential,
};
