//! Profiles of gaps, comparisons of methods and pooled inference.
//!
//! [`profile`] says what is missing and for whom. [`Hide`] makes gaps for experiments.
//! [`compare`] ranks any [`Imputer`](missing_core::Imputer)s on a table.
//!
//! ```
//! use missing_core::{Run, example};
//! use missing_eval::{ProfileOptions, profile};
//!
//! let table = example::table("a,b\n1,_\n2,5\n_,_\n4,7")?;
//! let profile = profile(&table, &ProfileOptions::default(), &Run::default())?;
//! assert_eq!((profile.gaps, profile.complete_rows), (3, 2));
//! # Ok::<(), missing_core::Error>(())
//! ```

mod association;
mod compare;
mod hide;
mod histogram;
pub mod pool;
mod profile;
mod significance;

pub use compare::{
    ColumnRanking, ColumnScore, CompareOptions, Comparison, FilledShape, IndicatorWeight, MethodRank, Metric, Relative,
    Shape, Standing, Strategy, Validation, compare, fill_split,
};
pub use hide::{Amount, Hidden, HiddenColumn, Hide, HideReport, Mechanism};
pub use histogram::Buckets;
pub use profile::{
    Action, ColumnGaps, Contrast, Deletion, Difference, Direction, Disguised, GapStrip, LittleTest, NextStep, Overlap,
    Pattern, Profile, ProfileOptions, RowsWithGaps, Unobserved, profile,
};
pub use significance::p_value_text;
