//! Critical values, and p-values for people to read.

use missing_core::text::brief;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The multiple of a standard error that spans a two-sided 95% interval.
pub(crate) fn critical_t(freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::INFINITY, |curve| curve.inverse_cdf(0.975))
}

/// A p-value with three digits, or `<0.0001`.
pub fn p_value_text(p_value: f64) -> String {
    if p_value < 1e-4 { "<0.0001".into() } else { brief(p_value, 3) }
}
