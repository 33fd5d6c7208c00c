//! Inference from several imputed copies.
//!
//! [`rubin`] pools any estimate with its variances. [`Formula`] and [`Regression`] fit an analysis
//! model on each copy of a table, and pool its coefficients.

mod coding;
mod formula;
mod regression;
mod report;
mod rules;
mod tokens;

pub use formula::Formula;
pub use missing_numeric::convergence::{Convergence, Trace};
pub use missing_numeric::glm::Family;
pub use regression::Regression;
pub use report::{DrawnColumn, PoolReport, PooledTerm};
pub use rules::{Estimate, Pooled, rubin};
