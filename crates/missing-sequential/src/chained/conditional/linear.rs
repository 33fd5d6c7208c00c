//! Linear predictors, and the draw of their parameters from a regression's posterior under a flat prior:
//! σ*² = RSS / χ²(n − p), and β* is normal around β̂ with the covariance σ*²·(XᵀX)⁻¹.
//!
//! A predictor of many labels enters by out-of-fold target encoding (Micci-Barreca 2001).

use faer::{MatMut, MatRef, RowRef};
use missing_core::{Stream, packed, packed_fields};
use missing_numeric::least_squares::{Cholesky, along_columns, combine, dot, gram};
use missing_numeric::statistics::Moments;
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};
use serde::{Deserialize, Serialize};

/// A training row is coded by the means of the other folds, so that it does not predict itself.
const FOLDS: usize = 5;
/// The mean of a label is drawn towards the overall mean as by this many rows.
const PRIOR_ROWS: f64 = 2.0;

/// For each column of many labels, the target's standardised mean by rising code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LabelMeans(#[serde(with = "packed")] Vec<Vec<LabelMean>>);

#[derive(Clone, Copy, Debug)]
struct LabelMean {
    code: u32,
    mean: f64,
}
packed_fields!(LabelMean { code: u32, mean: f64 });

/// The target's values in the rows of one label.
struct LabelSums {
    code: u32,
    rows: usize,
    sums: [f64; FOLDS],
}

impl LabelSums {
    /// By code, each label's place; and the labels that occur, by rising code and still without rows.
    fn all_of(codes: &[u32]) -> (Vec<u32>, Vec<Self>) {
        let mut places = vec![0; codes.iter().max().map_or(0, |&last| last as usize + 1)];
        codes.iter().for_each(|&code| places[code as usize] = 1);
        let mut labels = Vec::new();
        for (code, place) in (0..).zip(&mut places).filter(|(_, place)| **place == 1) {
            *place = labels.len() as u32;
            labels.push(Self { code, rows: 0, sums: [0.0; FOLDS] });
        }
        (places, labels)
    }

    /// Adds a row and returns its fold. Each label deals its own rows, whatever the order of the table.
    fn deal(&mut self, value: f64) -> u8 {
        let fold = self.rows % FOLDS;
        self.sums[fold] += value;
        self.rows += 1;
        fold as u8
    }

    fn mean(&self) -> f64 {
        self.sums.iter().sum::<f64>() / (self.rows as f64 + PRIOR_ROWS)
    }

    fn means_without_each_fold(&self) -> [f64; FOLDS] {
        let total: f64 = self.sums.iter().sum();
        std::array::from_fn(|fold| {
            let others = self.rows - (self.rows + FOLDS - 1 - fold) / FOLDS;
            (total - self.sums[fold]) / (others as f64 + PRIOR_ROWS)
        })
    }
}

impl LabelMeans {
    /// Learns the means, and writes them over the codes in the last `coded` columns of `x`.
    pub fn encode(mut x: MatMut<'_, f64>, coded: usize, y: &[f64]) -> Self {
        let width = x.ncols();
        let y = if coded == 0 { &[] } else { y };
        let moments = Moments::of(y);
        let standard = |value: f64| moments.map_or(0.0, |of| (value - of.mean) / of.deviation().max(f64::MIN_POSITIVE));
        let standard: Vec<f64> = y.iter().map(|&y| standard(y)).collect();
        let encode_column = |at: usize| {
            let codes: Vec<u32> = x.as_ref().col(at).iter().map(|&code| code as u32).collect();
            let (places, mut labels) = LabelSums::all_of(&codes);
            let place_of = |code: u32| places[code as usize] as usize;
            let folds: Vec<u8> =
                codes.iter().zip(&standard).map(|(&code, &y)| labels[place_of(code)].deal(y)).collect();
            let means: Vec<[f64; FOLDS]> = labels.iter().map(LabelSums::means_without_each_fold).collect();
            for ((cell, code), fold) in x.as_mut().col_mut(at).iter_mut().zip(codes).zip(folds) {
                *cell = means[place_of(code)][usize::from(fold)];
            }
            labels.iter().map(|label| LabelMean { code: label.code, mean: label.mean() }).collect()
        };
        Self((width - coded..width).map(encode_column).collect())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// A cell of a design's row, with a code replaced by its mean.
    #[inline]
    pub fn cell(&self, row: RowRef<'_, f64>, at: usize) -> f64 {
        let Some(coded) = (at + self.0.len()).checked_sub(row.ncols()) else { return row[at] };
        let means = &self.0[coded];
        means.binary_search_by_key(&(row[at] as u32), |label| label.code).map_or(0.0, |found| means[found].mean)
    }
}

/// A weight for each column of a design.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LinearPredictor {
    #[serde(with = "packed")]
    pub weights: Vec<f64>,
    pub means: LabelMeans,
}

impl LinearPredictor {
    pub fn at(&self, row: RowRef<'_, f64>) -> f64 {
        let plain = self.weights.len() - self.means.count();
        row.iter().zip(&self.weights[..plain]).map(|(cell, weight)| cell * weight).sum::<f64>() + self.coded_part(row)
    }

    /// [`at`](Self::at) for every row.
    pub fn predict(&self, x: MatRef<'_, f64>) -> Vec<f64> {
        let mut sums = combine(x, &self.weights[..self.weights.len() - self.means.count()]);
        if self.means.count() > 0 {
            sums.iter_mut().zip(x.row_iter()).for_each(|(sum, row)| *sum += self.coded_part(row));
        }
        sums
    }

    fn coded_part(&self, row: RowRef<'_, f64>) -> f64 {
        let width = self.weights.len();
        (width - self.means.count()..width).map(|at| self.weights[at] * self.means.cell(row, at)).sum()
    }

    pub fn fits(&self, width: usize) -> bool {
        self.weights.len() == width && self.means.count() <= width
    }
}

/// A draw from the normal distribution around `centre` with covariance `scale² · precision⁻¹`.
pub fn around(centre: &[f64], precision: &Cholesky, scale: f64, stream: &mut Stream) -> Vec<f64> {
    let mut noise: Vec<f64> = centre.iter().map(|_| stream.sample(StandardNormal)).collect();
    precision.correlate(&mut noise);
    centre.iter().zip(noise).map(|(centre, noise)| centre + scale * noise).collect()
}

/// A least-squares fit, and one draw from its posterior under a flat prior.
pub struct PosteriorDraw {
    pub estimate: Vec<f64>,
    pub drawn: Vec<f64>,
    /// The drawn standard deviation of the residuals.
    pub noise: f64,
    /// The columns that repeat earlier ones.
    pub set_aside: Vec<usize>,
}

impl PosteriorDraw {
    pub fn draw(x: MatRef<'_, f64>, y: &[f64], stream: &mut Stream) -> Self {
        let factor = Cholesky::new(gram(x).as_ref(), 0.0);
        let moments = along_columns(x, y);
        let estimate = factor.solve(&moments);
        let residual_squares = (dot(y, y) - dot(&estimate, &moments)).max(0.0);
        let freedom = y.len().saturating_sub(factor.rank()).max(1) as f64;
        let chance = ChiSquared::new(freedom).map_or(freedom, |chance| stream.sample(chance));
        let noise = (residual_squares / chance.max(f64::MIN_POSITIVE)).sqrt();
        Self { drawn: around(&estimate, &factor, noise, stream), estimate, noise, set_aside: factor.set_aside() }
    }
}
