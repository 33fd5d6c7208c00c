//! How closely columns are related, to choose predictors where not all can be used, as by `quickpred` in mice.

use std::ops::Range;

use faer::{Mat, MatRef};
use missing_core::Table;
use missing_numeric::least_squares::{dot, gram};
use missing_numeric::statistics;

use super::variable::Variable;

/// The most columns that a chain takes; their correlations must fit in memory.
pub(super) const MOST_VARIABLES: usize = 5000;
const MOST_FACTORS: usize = 30;
/// The cells from which correlations are taken.
const CELLS: usize = 2_000_000;

/// The correlations between the factors of all variables, with gaps set to the mean.
pub(super) struct Screen {
    correlations: Mat<f64>,
    /// By column of the table, the place of its factors.
    spans: Vec<Range<usize>>,
    rows: usize,
}

impl Screen {
    pub fn new(table: &Table, variables: &[Variable]) -> Self {
        let most = (MOST_VARIABLES / variables.len().max(1)).clamp(1, MOST_FACTORS);
        let width: usize = variables.iter().map(|variable| variable.factors.len().min(most)).sum();
        let rows = spread_over(&Vec::from_iter(0..table.height()), CELLS / width.max(1));
        let (mut cells, mut spans) = (Vec::with_capacity(width * rows.len()), vec![0..0; table.columns().len()]);
        for variable in variables {
            let (values, start) = (table.column(variable.column).values(), cells.len() / rows.len());
            for factor in variable.factors.iter().take(most) {
                let mut own = Vec::new();
                factor.append(values, &rows, &mut own);
                own.iter_mut().zip(&rows).filter(|cell| values[*cell.1].is_nan()).for_each(|cell| *cell.0 = f64::NAN);
                let mean = statistics::mean(&own).unwrap_or(0.0);
                own.iter_mut().for_each(|cell| *cell = if cell.is_nan() { 0.0 } else { *cell - mean });
                let length = dot(&own, &own).sqrt().max(1e-9);
                cells.extend(own.iter().map(|cell| cell / length));
            }
            spans[variable.column] = start..cells.len() / rows.len();
        }
        Self { correlations: gram(MatRef::from_column_major_slice(&cells, rows.len(), width)), spans, rows: rows.len() }
    }

    /// The squared correlations between the factors of two columns, less what chance gives.
    pub fn relation(&self, target: usize, predictor: usize) -> f64 {
        let pairs = self.spans[target].clone().flat_map(|j| self.spans[predictor].clone().map(move |i| (i, j)));
        pairs.map(|pair| self.correlations[pair].powi(2) - 1.0 / self.rows as f64).sum()
    }
}

/// At most `most` of the rows, from all over the table, at steps that follow no period in it.
pub(super) fn spread_over(rows: &[usize], most: usize) -> Vec<usize> {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    if rows.len() <= most {
        return rows.to_vec();
    }
    let step = rows.len() as f64 / most as f64;
    (0..most)
        .map(|at| rows[(((at as f64 + (at as f64 * GOLDEN).fract()) * step) as usize).min(rows.len() - 1)])
        .collect()
}
