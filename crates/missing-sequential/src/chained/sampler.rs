//! One column's model with its parameters drawn: all that is needed to draw values.

use faer::{MatRef, RowRef};
use missing_core::{ColumnSpec, Stream};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::classes::Classes;
use super::design::{Cells, Design};
use super::leaves::Leaves;
use super::line::Line;
use super::matching::Matching;

/// Rows whose predictors are held at a time.
pub(super) const BATCH: usize = 2048;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Sampler {
    /// Any of these values.
    Donors(Vec<f64>),
    /// `centre + spread · (line + noise · z)`, kept within the bounds.
    Normal {
        line: Line,
        noise: f64,
        centre: f64,
        spread: f64,
        bounds: Option<(f64, f64)>,
    },
    Matching(Matching),
    Classes(Classes),
    Leaves(Leaves),
}

impl Sampler {
    /// A value for each row of predictors.
    pub fn draw(&self, x: MatRef<'_, f64>, stream: &mut Stream) -> Vec<f64> {
        match self {
            Self::Donors(donors) => (0..x.nrows()).map(|_| pick(donors, stream)).collect(),
            Self::Normal { line, noise, centre, spread, bounds } => {
                let (low, high) = bounds.unwrap_or((f64::MIN, f64::MAX));
                let value = |mean: f64| centre + spread * (mean + noise * stream.sample::<f64, _>(StandardNormal));
                line.predict(x)
                    .into_iter()
                    .map(value)
                    .map(|value| value.max(low.max(f64::MIN)).min(high.min(f64::MAX)))
                    .collect()
            }
            Self::Matching(matching) => matching.draw(x, stream),
            Self::Classes(classes) => x.row_iter().map(|row| classes.draw(row, stream)).collect(),
            Self::Leaves(leaves) => x.row_iter().map(|row| leaves.draw(row, stream)).collect(),
        }
    }

    /// Draws these rows of a column anew.
    pub fn redraw(
        &self,
        design: &Design,
        cells: &mut Cells,
        column: usize,
        rows: &[usize],
        buffer: &mut Vec<f64>,
        stream: &mut Stream,
    ) {
        for rows in rows.chunks(BATCH) {
            let values = self.draw(design.matrix(cells, rows, buffer).as_ref(), stream);
            rows.iter().zip(values).for_each(|(&row, value)| cells[column][row] = value);
        }
    }

    /// The log likelihood of a value, up to a constant, for the models that an analysis can have.
    pub fn log_likelihood(&self, row: RowRef<'_, f64>, value: f64) -> f64 {
        match self {
            Self::Normal { line, noise, centre, spread, .. } => {
                -0.5 * (((value - centre) / spread - line.at(row)) / noise.max(1e-9)).powi(2)
            }
            Self::Classes(classes) => classes.log_probability(row, value),
            Self::Donors(_) | Self::Matching(_) | Self::Leaves(_) => 0.0,
        }
    }

    /// The name shown to users.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Donors(_) => "hot-deck",
            Self::Normal { .. } => "norm",
            Self::Matching(_) => "pmm",
            Self::Classes(_) => "logistic",
            Self::Leaves(_) => "cart",
        }
    }

    /// Whether one that was loaded from a file draws values of a column from rows of this width.
    pub fn is_sound(&self, width: usize, spec: &ColumnSpec) -> bool {
        let admits = |value: f64| spec.admits(value);
        match self {
            Self::Donors(donors) => are_donors(donors, admits),
            Self::Normal { line, .. } => line.fits(width) && spec.kind.is_quantity(),
            Self::Matching(matching) => matching.is_sound(width, admits),
            Self::Classes(classes) => classes.is_sound(width, admits),
            Self::Leaves(leaves) => leaves.is_sound(width, admits),
        }
    }
}

pub(super) fn are_donors(donors: &[f64], admits: impl Fn(f64) -> bool) -> bool {
    !donors.is_empty() && donors.iter().all(|&value| admits(value))
}

pub(super) fn pick<T: Copy>(items: &[T], stream: &mut Stream) -> T {
    items[stream.random_range(0..items.len())]
}

/// As many picks as there are items. Drawing from these, and not from the items, carries the
/// uncertainty of the sample into the copies.
pub(super) fn bootstrap<T: Copy>(items: &[T], stream: &mut Stream) -> Vec<T> {
    items.iter().map(|_| pick(items, stream)).collect()
}
