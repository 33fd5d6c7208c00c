//! The design matrix of a regression: products of scaled quantities and of indicators of labels.

use faer::MatMut;
use serde::{Deserialize, Serialize};

/// A number made from one cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Factor {
    /// `(cell − centre) · scale`.
    Scaled { column: usize, centre: f64, scale: f64 },
    /// 1 if the cell has this value, else 0.
    Is { column: usize, value: f64 },
}

impl Factor {
    /// The column of the table that it reads.
    pub fn column(self) -> usize {
        let (Self::Scaled { column, .. } | Self::Is { column, .. }) = self;
        column
    }

    /// Appends the factor of each of these rows.
    pub fn append(self, cells: &[f64], rows: &[usize], to: &mut Vec<f64>) {
        match self {
            Self::Scaled { centre, scale, .. } => to.extend(rows.iter().map(|&row| (cells[row] - centre) * scale)),
            Self::Is { value, .. } => to.extend(rows.iter().map(|&row| f64::from(cells[row] == value))),
        }
    }
}

/// The columns of a model's matrix.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Design {
    /// Products of factors. One without any is the intercept.
    pub products: Vec<Vec<Factor>>,
    /// Columns of many labels. They come last, as codes that each model replaces by its own means.
    pub coded: Vec<usize>,
}

impl Design {
    /// A column of ones.
    pub fn intercept_only() -> Self {
        Self { products: vec![Vec::new()], coded: Vec::new() }
    }

    /// The columns of the matrix.
    pub fn width(&self) -> usize {
        self.products.len() + self.coded.len()
    }

    /// The columns of the table that it reads.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.products.iter().flatten().map(|factor| factor.column()).chain(self.coded.iter().copied())
    }

    /// The matrix of these rows of `cells`, which are by column, in a buffer that is kept from one model to the next.
    pub fn matrix<'a>(&self, cells: &[Vec<f64>], rows: &[usize], buffer: &'a mut Vec<f64>) -> MatMut<'a, f64> {
        buffer.clear();
        for product in &self.products {
            let (start, end) = (buffer.len(), buffer.len() + rows.len());
            for factor in product {
                factor.append(&cells[factor.column()], rows, buffer);
                let (so_far, next) = buffer[start..].split_at_mut(rows.len());
                so_far.iter_mut().zip(next).for_each(|(product, factor)| *product *= *factor);
                buffer.truncate(end);
            }
            buffer.resize(end, 1.0);
        }
        for &column in &self.coded {
            buffer.extend(rows.iter().map(|&row| cells[column][row]));
        }
        MatMut::from_column_major_slice_mut(buffer, rows.len(), self.width())
    }
}
