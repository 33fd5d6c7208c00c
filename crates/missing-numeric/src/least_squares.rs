//! The one least-squares path: the normal equations XᵀX·β = Xᵀy, with a Gram matrix by faer and a
//! Cholesky factor that sets collinear columns aside.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};

/// A column is collinear if the earlier ones leave less than this share of its sum of squares.
const COLLINEAR: f64 = 1e-11;

/// `left · right`, on one thread so that the sums have one order.
pub fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    matmul(&mut result, Accum::Replace, left, right, 1.0, Par::Seq);
    result
}

/// `xᵀ · x`.
pub fn gram(x: MatRef<'_, f64>) -> Mat<f64> {
    product(x.transpose(), x)
}

/// `x · coefficients`, summed by columns, so that equal rows give equal results.
pub fn combine(x: MatRef<'_, f64>, coefficients: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0; x.nrows()];
    for (column, &weight) in x.col_iter().zip(coefficients) {
        match column.try_as_col_major() {
            Some(cells) => sums.iter_mut().zip(cells.as_slice()).for_each(|(sum, cell)| *sum += weight * cell),
            None => sums.iter_mut().zip(column.iter()).for_each(|(sum, cell)| *sum += weight * cell),
        }
    }
    sums
}

/// `xᵀ · y`.
pub fn along_columns(x: MatRef<'_, f64>, y: &[f64]) -> Vec<f64> {
    let along = |column: faer::ColRef<'_, f64>| match column.try_as_col_major() {
        Some(cells) => dot(cells.as_slice(), y),
        None => column.iter().zip(y).map(|(cell, y)| cell * y).sum(),
    };
    x.col_iter().map(along).collect()
}

/// The sum of products, in an order that does not depend on the processor.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a[..length].as_chunks::<4>(), b[..length].as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        (0..4).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}

/// The factor `L` of a symmetric matrix `L·Lᵀ`. A column that is zero, or a combination of
/// earlier ones, is set aside: it gets 0 in every solution.
#[derive(Clone, Debug, Default)]
pub struct Cholesky {
    size: usize,
    /// The lower triangle by rows, with the inverse of each diagonal entry (0 if set aside).
    factor: Vec<f64>,
}

impl Cholesky {
    /// Factors `gram` after multiplying its diagonal by `1 + ridge`.
    pub fn new(gram: MatRef<'_, f64>, ridge: f64) -> Self {
        let mut cholesky = Self::default();
        cholesky.refactor(gram.nrows(), |i, j| gram[(i, j)] * if i == j { 1.0 + ridge } else { 1.0 });
        cholesky
    }

    /// Factors the matrix whose lower triangle is `entry(i, j)`, reusing this one's memory.
    #[inline]
    pub fn refactor(&mut self, size: usize, entry: impl Fn(usize, usize) -> f64) {
        self.size = size;
        self.factor.clear();
        self.factor.resize(size * size, 0.0);
        for i in 0..size {
            let (earlier, rest) = self.factor.split_at_mut(i * size);
            let row = &mut rest[..=i];
            for j in 0..i {
                let other = &earlier[j * size..][..=j];
                row[j] = (entry(i, j) - dot(&row[..j], other)) * other[j];
            }
            let own = entry(i, i);
            let left = own - dot(&row[..i], &row[..i]);
            if left > COLLINEAR * own && left.is_finite() { row[i] = left.sqrt().recip() } else { row.fill(0.0) }
        }
    }

    /// The columns that were set aside.
    pub fn set_aside(&self) -> Vec<usize> {
        (0..self.size).filter(|&i| self.row(i)[i] == 0.0).collect()
    }

    /// The number of columns that were kept.
    pub fn rank(&self) -> usize {
        self.size - self.set_aside().len()
    }

    /// Replaces `vector` by `L⁻¹ · vector`, whose squared length is `vectorᵀ · matrix⁻¹ · vector`.
    #[inline]
    pub fn whiten(&self, vector: &mut [f64]) {
        for i in 0..self.size {
            let row = self.row(i);
            vector[i] = (vector[i] - dot(&row[..i], vector)) * row[i];
        }
    }

    /// Replaces `vector` by `L⁻ᵀ · vector`. Standard normal draws then have covariance `matrix⁻¹`.
    #[inline]
    pub fn correlate(&self, vector: &mut [f64]) {
        for i in (0..self.size).rev() {
            let row = self.row(i);
            let value = vector[i] * row[i];
            vector[i] = value;
            vector[..i].iter_mut().zip(row).for_each(|(earlier, weight)| *earlier -= value * weight);
        }
    }

    /// Replaces `vector` by `matrix⁻¹ · vector`.
    #[inline]
    pub fn solve_in_place(&self, vector: &mut [f64]) {
        self.whiten(vector);
        self.correlate(vector);
    }

    /// `matrix⁻¹ · vector`.
    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut solution = vector.to_vec();
        self.solve_in_place(&mut solution);
        solution
    }

    /// `matrix⁻¹`, with zeros for the columns set aside.
    pub fn inverse(&self) -> Mat<f64> {
        let mut entries = Vec::new();
        self.write_inverse(&mut entries);
        MatRef::from_row_major_slice(&entries, self.size, self.size).to_owned()
    }

    /// Writes `matrix⁻¹` by rows into `entries`.
    #[inline]
    pub fn write_inverse(&self, entries: &mut Vec<f64>) {
        let size = self.size;
        entries.clear();
        entries.resize(size * size, 0.0);
        // First L⁻ᵀ in the upper triangle, then its product with its transpose in the lower one.
        for j in 0..size {
            let column = &mut entries[j * size..][..size];
            column[j] = self.row(j)[j];
            for i in j + 1..size {
                let row = self.row(i);
                column[i] = -dot(&row[j..i], &column[j..i]) * row[i];
            }
        }
        for i in 0..size {
            for j in 0..=i {
                entries[i * size + j] = dot(&entries[i * size..][i..size], &entries[j * size..][i..size]);
            }
        }
        for i in 0..size {
            (0..i).for_each(|j| entries[j * size + i] = entries[i * size + j]);
        }
    }

    #[inline(always)]
    fn row(&self, i: usize) -> &[f64] {
        &self.factor[i * self.size..][..=i]
    }
}

/// A linear regression with an intercept.
#[derive(Clone, Debug)]
pub struct LeastSquares {
    /// The prediction at zero.
    pub intercept: f64,
    /// One slope a column; 0 for those set aside.
    pub slopes: Vec<f64>,
    /// The sum of squared residuals.
    pub residual_squares: f64,
    /// The mean of each column.
    pub means: Vec<f64>,
    /// The factor of the centred columns' Gram matrix.
    pub factor: Cholesky,
}

impl LeastSquares {
    /// Fits `y` on the columns of `x`. `ridge` is relative to each column's own sum of squares.
    pub fn fit(x: MatRef<'_, f64>, y: &[f64], ridge: f64) -> Self {
        Self::weighted(x, y, None, ridge)
    }

    /// Like [`fit`](Self::fit), with a weight on each row's squared residual.
    pub fn weighted(x: MatRef<'_, f64>, y: &[f64], weights: Option<&[f64]>, ridge: f64) -> Self {
        let (rows, width) = (x.nrows(), x.ncols());
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let (total, roots) =
            ((0..rows).map(weight).sum::<f64>(), Vec::from_iter((0..rows).map(|row| weight(row).sqrt())));
        let at = |row: usize, column: usize| if column < width { x[(row, column)] } else { y[row] };
        // Offsets from the first row make the mean of a constant column exact.
        let mean_of = |column| {
            (0..rows).map(|row| weight(row) * (at(row, column) - at(0, column))).sum::<f64>() / total + at(0, column)
        };
        let mut means: Vec<f64> = (0..=width).map(|column| if rows == 0 { 0.0 } else { mean_of(column) }).collect();
        let centred = Mat::from_fn(rows, width + 1, |row, column| roots[row] * (at(row, column) - means[column]));
        let moments = gram(centred.as_ref());
        let factor = Cholesky::new(moments.submatrix(0, 0, width, width), ridge);
        let slopes = factor.solve(&moments.col_as_slice(width)[..width]);
        let mut residuals = centred.col_as_slice(width).to_vec();
        for (column, slope) in slopes.iter().enumerate() {
            residuals.iter_mut().zip(centred.col_as_slice(column)).for_each(|(residual, x)| *residual -= slope * x);
        }
        let intercept = means[width] - dot(&slopes, &means);
        means.truncate(width);
        Self { intercept, slopes, residual_squares: dot(&residuals, &residuals), means, factor }
    }

    /// The prediction for one row.
    pub fn predict(&self, row: &[f64]) -> f64 {
        self.intercept + dot(&self.slopes, row)
    }
}
