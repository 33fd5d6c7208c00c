//! A normal model of a group's columns. It predicts each cell from any set of the others, which
//! is what settling blame within a row needs.

use std::ops::Range;

use missing_core::{Result, Run};
use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::folds::Folds;
use missing_numeric::gaussian::{Conditioned, Em, Gaussian, Rows};
use missing_numeric::least_squares::dot;
use missing_numeric::simd::vectorised;

const FOLDS: usize = 10;
const EM: Em = Em { steps: 12, tolerance: 1e-4, ridge: 0.0, degrees_of_freedom: None };
/// The degrees of freedom with which a first model discounts odd rows.
const TAILS: f64 = 6.0;

/// What the model says of one number, given the row's other cells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Expectation {
    pub value: f64,
    /// The variance that the row's gaps, and its distance from the other rows, add to the error.
    pub lack: f64,
    /// How much nearer to the model the row comes without the cell, as a squared distance.
    pub shock: f64,
}

pub(super) struct Joint {
    encoding: Encoding,
    blocks: Vec<Range<usize>>,
    /// One for each fold, fitted without the rows whose number leaves that remainder.
    models: Vec<Gaussian>,
    rows: usize,
}

impl Joint {
    /// Fits on the table's `rows`, whose `cells` are stored one row after another.
    pub fn fit(encoding: Encoding, rows: &[usize], cells: &[f64], is_first: bool, run: &Run) -> Result<Self> {
        let encoded = encoding.encode_rows(cells);
        let data = Rows { cells: &encoded, width: encoding.width() };
        let ridge = 1e-5 + 0.05 * (data.width as f64 / rows.len().max(1) as f64).powi(2);
        let em = Em { ridge, degrees_of_freedom: is_first.then_some(TAILS), ..EM };
        let (whole, _) = Gaussian::fit(data, em, &run.nested().stage("fitting a normal model", em.steps))?;
        let folds = Folds::by_key(rows.len(), FOLDS, |at| rows[at]);
        let (_, models) = Gaussian::without_each_fold(&vec![whole; FOLDS], data, &folds, em);
        Ok(Self { blocks: encoding.blocks(), encoding, models, rows: rows.len().max(1) })
    }

    /// The numbers that a column's cell is encoded as.
    pub fn width_of(&self, column: usize) -> usize {
        self.blocks[column].len()
    }

    /// The row's squared distance from the model, and an expectation for each of its numbers.
    pub fn read(&self, row: usize, cells: &[f64], state: &mut Conditioned) -> (f64, Vec<Expectation>) {
        let model = &self.models[row % FOLDS];
        let mut encoded = vec![0.0; model.width()];
        for ((code, block), &cell) in self.encoding.codes.iter().zip(&self.blocks).zip(cells) {
            code.encode(cell, &mut encoded[block.clone()]);
        }
        vectorised(
            #[inline(always)]
            || model.condition(&encoded, state),
        );
        let (distance, mut links) = (dot(&state.offsets, &state.pulls), Vec::new());
        let expect = |(code, block): (&Code, &Range<usize>)| {
            let Code::Quantity(scale) = code else { return Expectation::default() };
            let (at, precision) = (block.start, model.precision_row(block.start));
            let (offset, variance, shock) = match state.gaps.binary_search(&at) {
                Ok(gap) => (state.offsets[at], state.gap_covariance[gap * (state.gaps.len() + 1)], 0.0),
                Err(_) => {
                    links.clear();
                    links.extend(state.gaps.iter().map(|&gap| precision[gap]));
                    let lines = state.gap_covariance.chunks_exact(links.len().max(1));
                    let lost: f64 = lines.zip(&links).map(|(line, link)| link * dot(line, &links)).sum();
                    let variance = (precision[at] - lost).recip();
                    (state.offsets[at] - state.pulls[at] * variance, variance, state.pulls[at].powi(2) * variance)
                }
            };
            let leverage = (distance - shock) / self.rows as f64;
            let lack = (variance * (1.0 + leverage) - precision[at].recip()).max(0.0) * scale.unit().powi(2);
            Expectation { value: scale.restore(model.mean[at] + offset), lack, shock }
        };
        let expectations = self.encoding.codes.iter().zip(&self.blocks).map(expect).collect();
        (distance, expectations)
    }
}
