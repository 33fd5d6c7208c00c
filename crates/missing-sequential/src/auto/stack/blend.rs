//! Stacked regression (Breiman 1996): the weights w ≥ 0 with Σw = 1 that minimise wᵀ·E·w, where E holds
//! the sums of products of the candidates' out-of-fold errors.
//!
//! The diagonal of E is raised a little, as by a ridge. The minimum is found by pairwise Frank–Wolfe
//! steps (Lacoste-Julien and Jaggi 2015).

use serde::{Deserialize, Serialize};

use crate::auto::query::{NamedValues, Query};

const FOLDS: usize = 5;
/// Each candidate's own squared error is raised by this over the number of rows.
const SHARING: f64 = 10.0;

/// The candidates that have weight, by name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blend(Vec<(String, f32)>);

impl Blend {
    pub fn only(name: &str) -> Self {
        Self(vec![(name.into(), 1.0)])
    }

    /// The best weights for predicting `truth`.
    pub fn fit(candidates: &NamedValues, truth: &[f32], outputs: usize) -> Self {
        Self::named(
            candidates,
            ErrorProducts::new(&candidates.values(), truth, outputs).best_weights(None, truth.len() / outputs),
        )
    }

    /// The best weights, and a blend of each row by weights that were chosen without it.
    pub fn cross_validated(candidates: &NamedValues, truth: &[f32], outputs: usize) -> (Self, Vec<f32>) {
        let (values, rows) = (candidates.values(), truth.len() / outputs);
        let (products, mut held_out) = (ErrorProducts::new(&values, truth, outputs), vec![0.0; truth.len()]);
        for fold in 0..FOLDS {
            let cells = cells_of(fold, rows, outputs);
            for (values, weight) in values.iter().zip(products.best_weights(Some(fold), rows)).filter(|it| it.1 != 0.0)
            {
                add(&mut held_out[cells.clone()], weight, &values[cells.clone()]);
            }
        }
        (Self::named(candidates, products.best_weights(None, rows)), held_out)
    }

    fn named(candidates: &NamedValues, weights: Vec<f32>) -> Self {
        Self(candidates.names().zip(weights).filter(|named| named.1 != 0.0).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|named| named.0 == name)
    }

    /// The weighted sum of the candidates for a query.
    pub fn of(&self, candidates: &NamedValues, query: Query<'_>) -> Vec<f32> {
        let mut sum = vec![0.0; query.rows.len() * query.outputs()];
        self.0.iter().for_each(|(name, weight)| add(&mut sum, *weight, candidates.get(name).unwrap_or_default()));
        sum
    }
}

fn add(sum: &mut [f32], weight: f32, values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// The outputs of one stretch of the rows.
fn cells_of(fold: usize, rows: usize, outputs: usize) -> std::ops::Range<usize> {
    fold * rows / FOLDS * outputs..(fold + 1) * rows / FOLDS * outputs
}

/// The sums of products of the candidates' errors, over each fold of the rows.
struct ErrorProducts {
    size: usize,
    by_fold: Vec<Vec<f64>>,
}

impl ErrorProducts {
    fn new(candidates: &[&[f32]], truth: &[f32], outputs: usize) -> Self {
        let size = candidates.len();
        let rows = truth.len() / outputs;
        let fold = |fold: usize| {
            let cells = cells_of(fold, rows, outputs);
            let error =
                |cell: usize, at: usize| f64::from(candidates[at][cells.start + cell] - truth[cells.start + cell]);
            let products = missing_numeric::least_squares::gram(faer::Mat::from_fn(cells.len(), size, error).as_ref());
            (0..size).flat_map(|at| products.col_as_slice(at)).copied().collect()
        };
        Self { size, by_fold: (0..FOLDS).map(fold).collect() }
    }

    /// Moves weight between pairs of candidates until no move helps.
    fn best_weights(&self, left_out: Option<usize>, rows: usize) -> Vec<f32> {
        let size = self.size;
        let used = || self.by_fold.iter().enumerate().filter(|(fold, _)| Some(*fold) != left_out);
        let mut products: Vec<f64> =
            (0..size * size).map(|at| used().map(|(_, products)| products[at]).sum()).collect();
        // Few rows cannot tell near equals apart, so these are made to share.
        (0..size).for_each(|at| products[at * size + at] *= 1.0 + SHARING / rows.max(1) as f64);
        let mut weights = vec![0.0; size];
        weights[(0..size).min_by(|&a, &b| products[a * size + a].total_cmp(&products[b * size + b])).unwrap_or(0)] =
            1.0;
        for _ in 0..20 * size {
            let slopes: Vec<f64> =
                products.chunks_exact(size).map(|row| missing_numeric::least_squares::dot(row, &weights)).collect();
            let by_slope = |a: &usize, b: &usize| slopes[*a].total_cmp(&slopes[*b]);
            let (Some(to), Some(from)) =
                ((0..size).min_by(by_slope), (0..size).filter(|&at| weights[at] > 0.0).max_by(by_slope))
            else {
                break;
            };
            let curvature = products[to * size + to] + products[from * size + from] - 2.0 * products[to * size + from];
            let step = ((slopes[from] - slopes[to]) / curvature).min(weights[from]);
            if !(curvature > 0.0 && step > 1e-5) {
                break;
            }
            weights[from] -= step;
            weights[to] += step;
        }
        weights.into_iter().map(|weight| weight as f32).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROWS: usize = 400;

    /// Candidates for a truth of zeros. Each errs by a sum of two square waves, which are uncorrelated.
    fn erring(amounts: &[(&'static str, [f32; 2])]) -> NamedValues {
        let error = |row: usize, [fast, slow]: [f32; 2]| [fast, -fast][row % 2] + [slow, -slow][row / 2 % 2];
        NamedValues(amounts.iter().map(|it| (it.0.into(), (0..ROWS).map(|row| error(row, it.1)).collect())).collect())
    }

    fn assert_weights(amounts: &[(&'static str, [f32; 2])], expected: &[(&str, f32)]) {
        let Blend(found) = Blend::fit(&erring(amounts), &[0.0; ROWS], 1);
        let agree = |(found, expected): (&(String, f32), &(&str, f32))| {
            found.0 == expected.0 && (found.1 - expected.1).abs() < 1e-4
        };
        assert!(found.len() == expected.len() && found.iter().zip(expected).all(agree), "{found:?}");
    }

    #[test]
    fn uncorrelated_errors_get_weights_by_inverse_variance() {
        assert_weights(&[("a", [1.0, 0.0]), ("b", [0.0, 2.0])], &[("a", 0.8), ("b", 0.2)]);
    }

    #[test]
    fn correlated_errors_get_the_weights_of_bates_and_granger() {
        // The variances are 1 and 5 before the ridge of 10 / 400, and the covariance is −1.
        let (a, b) = (1.025, 5.0 * 1.025);
        let first = (b + 1.0) / (a + b + 2.0);
        assert_weights(&[("a", [1.0, 0.0]), ("b", [-1.0, 2.0])], &[("a", first), ("b", 1.0 - first)]);
    }

    #[test]
    fn a_candidate_that_would_need_a_negative_weight_gets_none() {
        assert_weights(&[("twice", [2.0, 0.0]), ("a", [1.0, 0.0]), ("b", [0.0, 1.0])], &[("a", 0.5), ("b", 0.5)]);
    }

    #[test]
    fn a_row_has_no_part_in_the_weights_that_blend_it() {
        // One candidate is exact but for the first fold, where it is off by 100.
        let lucky = (0..ROWS).map(|row| if row < ROWS / FOLDS { 100.0 } else { 0.0 }).collect();
        let mut candidates = erring(&[("steady", [1.0, 0.0])]);
        candidates.push("lucky", lucky);
        let (_, held_out) = Blend::cross_validated(&candidates, &[0.0; ROWS], 1);
        assert!(held_out[..ROWS / FOLDS].iter().all(|&output| output == 100.0));
        assert!(held_out[ROWS / FOLDS..].iter().all(|output| (output.abs() - 1.0).abs() < 1e-3));
    }
}
