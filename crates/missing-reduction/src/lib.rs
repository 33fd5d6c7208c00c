#![doc = include_str!("../README.md")]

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
