#![doc = include_str!("../README.md")]

mod autoregression;
mod grouping;
mod learners;
mod model;
mod panel;
mod rehearsal;
mod stack;
mod transform;

pub use model::{Estimate, Fit, Reach, SeriesModel, independent_cells};
pub use panel::{Panel, Variable};
pub use rehearsal::Rehearsal;
