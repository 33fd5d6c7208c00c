//! Least squares of one vector on others, over chosen rows.

use faer::{Mat, MatRef};
use missing_numeric::least_squares::{Cholesky, dot, gram, product};

/// Vectors of one length, stored as the columns of a matrix.
pub(crate) struct Vectors {
    length: usize,
    count: usize,
    cells: Vec<f64>,
}

impl Vectors {
    pub fn new(length: usize) -> Self {
        Self { length, count: 0, cells: Vec::new() }
    }

    pub fn push(&mut self, vector: impl IntoIterator<Item = f64>) {
        self.cells.extend(vector);
        self.count += 1;
    }

    pub fn squared(mut self) -> Self {
        self.cells.iter_mut().for_each(|cell| *cell *= *cell);
        self
    }

    /// The product of each of these, by row, with each of the others, by column.
    pub fn dots(&self, others: &Self) -> Mat<f64> {
        product(self.matrix().transpose(), others.matrix())
    }

    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.cells, self.length, self.count)
    }
}

/// A constant and a slope for each term.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub intercept: f64,
    pub slopes: Vec<f64>,
}

impl Line {
    /// NaN where the target is, or a term that has a slope.
    pub fn residuals(&self, terms: &[&[f64]], target: &[f64]) -> Vec<f64> {
        let mut residuals: Vec<f64> = target.iter().map(|value| value - self.intercept).collect();
        for (term, slope) in terms.iter().zip(&self.slopes).filter(|(_, slope)| **slope != 0.0) {
            residuals.iter_mut().zip(*term).for_each(|(residual, value)| *residual -= slope * value);
        }
        residuals
    }
}

/// The means and the centred Gram matrix of some terms and, last, their target.
pub(crate) struct NormalEquations {
    means: Vec<f64>,
    moments: Mat<f64>,
}

impl NormalEquations {
    /// `None` without rows, or if the sums overflow.
    pub fn new(terms: &[&[f64]], target: &[f64], rows: &[usize]) -> Option<Self> {
        let first = *rows.first()?;
        let ones = vec![1.0; rows.len()];
        let (mut cells, mut means) = (Vec::with_capacity(rows.len() * (terms.len() + 1)), Vec::new());
        for values in terms.iter().chain([&target]) {
            // Offsets from one of the values make the mean of a constant exact.
            let (start, origin) = (cells.len(), values[first]);
            cells.extend(rows.iter().map(|&row| values[row] - origin));
            let offset = dot(&cells[start..], &ones) / rows.len() as f64;
            cells[start..].iter_mut().for_each(|cell| *cell -= offset);
            means.push(origin + offset);
        }
        let moments = gram(MatRef::from_column_major_slice(&cells, rows.len(), means.len()));
        (0..means.len()).all(|at| moments[(at, at)].is_finite()).then_some(Self { means, moments })
    }

    pub fn line(&self) -> Line {
        self.line_without(usize::MAX)
    }

    /// The best line whose slope for one term is 0.
    pub fn line_without(&self, dropped: usize) -> Line {
        let count = self.means.len() - 1;
        let mut factor = Cholesky::default();
        factor.refactor(count, |i, j| if i == dropped || j == dropped { 0.0 } else { self.moments[(i, j)] });
        let slopes = factor.solve(&self.moments.col_as_slice(count)[..count]);
        Line { intercept: self.means[count] - dot(&slopes, &self.means), slopes }
    }
}
