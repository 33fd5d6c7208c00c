//! From a stack's outputs to values with corridors and probabilities that hold on held-out cells.

mod domain;
mod estimate;
mod label;
mod quantity;
mod rare_labels;

pub use domain::Domain;
pub use estimate::CellEstimate;
pub use label::LabelCalibration;
pub use quantity::{QuantityCalibration, QuantityCells, corridor};
