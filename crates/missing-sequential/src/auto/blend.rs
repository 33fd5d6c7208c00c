//! Weights that are not negative and sum to 1, chosen for the least held-out squared error.

const FOLDS: usize = 5;
/// Each candidate's own squared error is raised by this over the number of rows.
const SHARING: f64 = 10.0;

/// One learner's outputs for some rows, one row after another.
pub type Candidate = Vec<f32>;

/// The mean products of the candidates' errors, over each fold of the rows.
struct ErrorProducts {
    size: usize,
    by_fold: Vec<Vec<f64>>,
}

impl ErrorProducts {
    fn new(candidates: &[Candidate], truth: &[f32], outputs: usize) -> Self {
        let size = candidates.len();
        let rows = truth.len() / outputs;
        let fold = |fold: usize| {
            let cells = fold * rows / FOLDS * outputs..(fold + 1) * rows / FOLDS * outputs;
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

/// The best weights for predicting `truth`.
pub fn weights(candidates: &[Candidate], truth: &[f32], outputs: usize) -> Vec<f32> {
    ErrorProducts::new(candidates, truth, outputs).best_weights(None, truth.len() / outputs)
}

/// The best weights, and a blend of each row by weights that were chosen without it.
pub fn weights_and_held_out(candidates: &[Candidate], truth: &[f32], outputs: usize) -> (Vec<f32>, Candidate) {
    let (products, rows) = (ErrorProducts::new(candidates, truth, outputs), truth.len() / outputs);
    let mut held_out = Vec::with_capacity(truth.len());
    for fold in 0..FOLDS {
        let cells = fold * rows / FOLDS * outputs..(fold + 1) * rows / FOLDS * outputs;
        let parts: Vec<&[f32]> = candidates.iter().map(|candidate| &candidate[cells.clone()]).collect();
        held_out.extend(mix(&parts, &products.best_weights(Some(fold), rows)));
    }
    (products.best_weights(None, rows), held_out)
}

/// The weighted sum of candidates. One without weight may be empty.
pub fn mix(candidates: &[impl AsRef<[f32]>], weights: &[f32]) -> Candidate {
    let mut sum = vec![0.0; candidates.first().map_or(0, |first| first.as_ref().len())];
    for (candidate, &weight) in candidates.iter().zip(weights).filter(|pair| *pair.1 != 0.0) {
        sum.iter_mut().zip(candidate.as_ref()).for_each(|(sum, output)| *sum += weight * output);
    }
    sum
}
