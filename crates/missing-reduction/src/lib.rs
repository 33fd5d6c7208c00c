//! Formulas within a corridor, analogies and table editing.
//!
//! - [`laws()`] finds a readable formula for each numeric column, with a corridor that holds.
//! - [`Reduction`] fills gaps by such formulas, and [`Analogy`] from similar rows and columns.
//! - [`check()`] points out cells that look wrong, and [`corrected`] applies what the user approves.
//! - [`ExactLaws`] is a quick search for exact laws, for other imputers to use.
//!
//! ```
//! use missing_core::{Run, example};
//! use missing_reduction::{Settings, laws};
//!
//! let price: Vec<f64> = (0..60).map(|row| f64::from(row * 37 % 41 + 5) / 4.0).collect();
//! let quantity: Vec<f64> = (0..60).map(|row| f64::from(row % 7 + 1)).collect();
//! let total = price.iter().zip(&quantity).map(|(price, quantity)| price * quantity).collect();
//! let table = example::numbers([("price", price), ("quantity", quantity), ("total", total)])?;
//! let found = laws(&table, &Settings::default(), &Run::default())?;
//! assert_eq!(found.laws[0].equation(), "total = price·quantity");
//! # Ok::<(), missing_core::Error>(())
//! ```

mod alpha;
mod analogy;
mod association;
mod check;
mod correction;
mod finder;
mod formula;
mod impute;
mod laws;
mod notation;
mod regression;
mod rows;
mod search;
mod settings;
mod spread;
mod study;
mod term;
mod tidy;
mod training;

pub use alpha::{AlphaStep, alpha_step};
pub use analogy::{Analogy, AnalogyModel, Basis};
pub use check::{CellValue, Checked, CheckedColumn, FALSE_ALARM_RATE, Suspect, Witness, check};
pub use correction::{Correction, corrected};
pub use finder::ExactLaws;
pub use formula::Formula;
pub use impute::{Reduction, ReductionModel};
pub use laws::{CurvePoint, Laws, Regularity, TermReport, laws};
pub use search::admissible_dimension;
pub use settings::Settings;
pub use study::Verdict;
pub use term::{Factor, Term, Transform};
pub use tidy::width_text;
pub use training::TrainingTable;
