//! Methods that make a table complete before learning.

mod constant;
mod ordered;
mod partition;
mod resize;
mod simple;
mod within;

pub use constant::Constant;
pub use ordered::{Ordered, Way};
pub use resize::{Expand, ResizeReport, Resized, WEIGHT_COLUMN, drop_incomplete};
pub use simple::{Simple, SimpleModel};
pub use within::{Within, WithinModel};
