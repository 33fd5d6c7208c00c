//! Rows of a group's variables, which of them are held out together, and what a joint model says of each cell.

use std::ops::Range;

use missing_numeric::encoding::{Code, Encoding, Scale};
use missing_numeric::folds::Folds;

/// Rows that one task handles.
pub const ROWS_A_TASK: usize = 128;

/// Which training rows a model must not have seen when it predicts one of them.
pub struct Holdout {
    rows: usize,
}

impl Holdout {
    /// Each row is held out on its own. The rows must be in random order.
    pub fn each_row(rows: usize) -> Self {
        Self { rows }
    }

    /// The rows in `count` folds. Each round deals them in another way.
    pub fn folds(&self, count: usize, round: usize) -> Folds {
        Folds::by_key(self.rows, count.min(self.rows), |row| row / (round + 1))
    }
}

/// Some rows of a group: quantities in their own units, labels as codes, NaN for gaps.
pub struct Sample<'a> {
    pub cells: Vec<f64>,
    pub width: usize,
    /// By variable, whether its gaps are to be predicted.
    pub targets: Vec<bool>,
    /// Whether the targets' known cells are to be predicted too.
    pub with_known: bool,
    /// Given if these are the training rows, whose predictions must be out of fold.
    pub holdout: Option<&'a Holdout>,
}

impl Sample<'_> {
    pub fn rows(&self) -> usize {
        self.cells.len() / self.width
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[row * self.width..][..self.width]
    }

    pub fn cell(&self, row: usize, variable: usize) -> f64 {
        self.cells[row * self.width + variable]
    }

    /// The donor that a row may not use.
    pub fn own_donor(&self, row: usize) -> Option<usize> {
        self.holdout.map(|_| row)
    }

    pub fn column(&self, variable: usize) -> Vec<f64> {
        self.cells.iter().skip(variable).step_by(self.width).copied().collect()
    }

    #[inline]
    pub fn wants(&self, row: usize, variable: usize) -> bool {
        self.targets[variable] && (self.with_known || self.cell(row, variable).is_nan())
    }
}

/// One joint model's predictions for a sample, none of which has seen its own cell. A quantity has a
/// mean and a deviation, in plain standard units; a label has a probability for each class.
pub struct CellPredictions {
    pub numbers: Vec<f32>,
    pub places: Vec<Range<usize>>,
    pub width: usize,
}

impl CellPredictions {
    pub fn blank(encoding: &Encoding, rows: usize) -> Self {
        let size = |code: &Code| if let Code::Labels(classes) = code { classes.shares().len() } else { 2 };
        let next = |end: &mut usize, code: &Code| Some(std::mem::replace(end, *end + size(code))..*end);
        let places: Vec<Range<usize>> = encoding.codes.iter().scan(0, next).collect();
        let width = places.last().map_or(0, |last| last.end);
        Self { numbers: vec![0.0; rows * width], places, width }
    }

    pub fn on(&self, row: usize, variable: usize) -> &[f32] {
        &self.numbers[row * self.width..][self.places[variable].clone()]
    }
}

/// A normal law on the scale `own` as a mean and a deviation on the scale `plain`. The two points
/// one deviation out carry the curvature of a logarithm.
#[inline]
pub fn on_plain_scale(own: &Scale, plain: &Scale, mean: f64, deviation: f64) -> [f32; 2] {
    let [low, high] =
        [mean - deviation, mean + deviation].map(|point| plain.standardise(own.restore(point)).clamp(-1e3, 1e3));
    [low.midpoint(high), (high - low) / 2.0].map(|number| if number.is_nan() { 0.0 } else { number as f32 })
}
