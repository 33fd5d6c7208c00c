#![doc = include_str!("../README.md")]

mod auto;
mod chained;
mod constant;
mod donors;
mod forest;
mod ordered;
mod partition;
mod resize;
mod simple;
mod within;

pub use auto::{Auto, AutoModel, Linear};
pub use chained::{Analysis, Chained, ChainedModel, Copies, Draw, MOST_COPIES};
pub use constant::Constant;
pub use donors::{ClosestFit, DonorModel, Knn};
pub use forest::{Forest, ForestModel};
pub use ordered::{Ordered, Way};
pub use resize::{Expand, ResizeReport, Resized, WEIGHT_COLUMN, drop_incomplete};
pub use simple::{Simple, SimpleModel};
pub use within::{Within, WithinModel};
