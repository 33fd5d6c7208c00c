//! What filling the real gaps does to a column's spread and to its correlation with another.

use missing_core::Column;
use missing_numeric::statistics::{Moments, correlation, mean};
use serde::Serialize;

/// The known cells of a quantity, as deletion would leave them.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shape {
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation.
    pub std_dev: f64,
    /// The target if it is a quantity, or else the most correlated column.
    pub partner: Option<String>,
    /// Their correlation with it.
    pub correlation: Option<f64>,
    /// The rows that know both.
    pub rows: usize,
}

/// A quantity after a method has filled its real gaps.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FilledShape {
    /// The mean of the fills.
    pub mean_fill: f64,
    /// The standard deviation of the whole column.
    pub std_dev: f64,
    /// Its correlation with the known cells of the [partner](Shape::partner).
    pub correlation: Option<f64>,
}

/// Labels and angles have no such mean, spread or correlation.
fn lies_on_a_line(column: &Column) -> bool {
    column.kind().is_quantity() && column.spec().period.is_none()
}

impl Shape {
    pub(super) fn of(column: &Column, partner: Option<&Column>) -> Option<Self> {
        let moments = Moments::of(column.values()).filter(|_| lies_on_a_line(column))?;
        let paired = partner.and_then(|partner| correlation(column.values(), partner.values()));
        Some(Self {
            mean: moments.mean,
            std_dev: moments.deviation(),
            partner: paired.and(partner).map(|partner| partner.name().into()),
            correlation: paired.map(|paired| paired.0),
            rows: paired.map_or(moments.count, |paired| paired.1),
        })
    }
}

impl FilledShape {
    pub(super) fn of(column: &Column, partner: Option<&Column>, completed: &[f64], fills: &[f64]) -> Option<Self> {
        Some(Self {
            mean_fill: mean(fills).filter(|_| lies_on_a_line(column))?,
            std_dev: Moments::of(completed)?.deviation(),
            correlation: partner.and_then(|partner| correlation(completed, partner.values())).map(|paired| paired.0),
        })
    }
}
