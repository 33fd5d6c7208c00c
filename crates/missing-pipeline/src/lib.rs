#![doc = include_str!("../README.md")]

mod angles;
mod batches;
mod cells;
mod classify;
mod comparison;
mod copies;
mod drift;
mod format_1;
mod formulas;
mod learn;
mod learn_folds;
mod learn_sets;
mod method;
mod model_file;
mod options;
mod pipeline;
mod plan;
mod plan_file;
mod pooling;
mod prepared;
mod registry;
mod rehearsing;
mod report;
mod saved_imputer;
mod scales;
mod windows;

pub use batches::BatchFiller;
pub use cells::{CELL_COLUMNS, Entry, FilledCell, filled_cells};
pub use classify::{ClassifyReport, Classifying};
pub use comparison::{COMPARED_METHODS, compare};
pub use copies::{CopiesReport, Stacked};
pub use formulas::{SUSPECT_COLUMNS, check, laws, laws_options};
pub use learn::{ClassSize, LearnReport, Learned, RuleReport, learn};
pub use learn_folds::{BasisCount, CrossValidation, Sequential, Validation};
pub use learn_sets::{ClassSets, NamedSet, SetsReport, rough_sets};
pub use method::{DEFAULT_DRAW_METHOD, DEFAULT_METHOD, Method, MethodInfo};
pub use missing_core::{
    Bounds, Circular, DataFrame, Error, Filled, Imputer, Insertion, Note, Result, Run, Summary, Table, TableOptions,
    Traits, df,
};
pub use model_file::{FORMAT_VERSION, SavedModel};
pub use options::{MethodOptions, parse_bounds};
pub use pipeline::Pipeline;
pub use plan::{Plan, PlanModel};
pub use pooling::PoolOptions;
pub use registry::MethodModel;
pub use report::{ColumnReport, FillReport, Verdict};
pub use saved_imputer::SavedImputer;
pub use windows::{Window, Windows};
pub use {
    missing_eval as eval, missing_parallel_rules as rules, missing_reduction as reduction,
    missing_sequential as sequential,
};
