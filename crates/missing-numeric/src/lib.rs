#![doc = include_str!("../README.md")]

pub mod convergence;
pub mod corridor;
pub mod design;
pub mod encoding;
pub mod folds;
pub mod gaussian;
pub mod glm;
pub mod least_squares;
pub mod neighbours;
pub mod recalibration;
pub mod rehearsal;
pub mod scores;
pub use missing_simd as simd;
pub mod statistics;
