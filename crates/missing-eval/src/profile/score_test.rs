//! Whether the rows with a gap have higher or lower scores than chance would give them.

use statrs::function::erf::erfc;
use statrs::function::gamma::checked_gamma_ur;

/// Below this skewness, or this near the middle, the normal curve is as good as the gamma.
const LEAST_SKEWNESS: f64 = 0.02;
const LEAST_DEVIATION: f64 = 1.5;

/// Rows that share a score.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tie {
    pub score: f64,
    pub rows: usize,
    /// How many of them have the gap.
    pub gap_rows: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    /// The mean score of the rows with the gap less that of the rest.
    pub shift: f64,
    /// Two-sided.
    pub p_value: f64,
}

/// A permutation test of the sum of the gap rows' scores, by its exact first three moments.
///
/// The normal curve alone finds false differences where gaps are few and scores are lopsided, as
/// with a rare label. A gamma curve of the same skewness errs on the safe side there.
pub(super) fn test(ties: &[Tie]) -> Option<Outcome> {
    let sum = |term: &dyn Fn(&Tie) -> f64| ties.iter().map(term).sum::<f64>();
    let (all, chosen) = (sum(&|tie| tie.rows as f64), sum(&|tie| tie.gap_rows as f64));
    let mean = sum(&|tie| tie.score * tie.rows as f64) / all;
    let moment = |power: i32| sum(&|tie| (tie.score - mean).powi(power) * tie.rows as f64) / all;
    let pairs = chosen * (all - chosen);
    if all < 3.0 || pairs == 0.0 || moment(2) < 1e-18 {
        return None;
    }
    let excess = sum(&|tie| (tie.score - mean) * tie.gap_rows as f64);
    let deviation = (moment(2) * pairs / (all - 1.0)).sqrt();
    let third = moment(3) * pairs * (all - 2.0 * chosen) / ((all - 1.0) * (all - 2.0));
    let skewness = third / deviation.powi(3) * excess.signum();
    let z = (excess.abs() - widest_step(ties) / 2.0).max(0.0) / deviation;
    let mut tail = erfc(z / std::f64::consts::SQRT_2) / 2.0;
    if skewness > LEAST_SKEWNESS && z > LEAST_DEVIATION {
        let shape = 4.0 / (skewness * skewness);
        tail = tail.max(checked_gamma_ur(shape, shape + 2.0 * z / skewness).unwrap_or(0.0));
    }
    Some(Outcome { shift: excess * all / pairs, p_value: (2.0 * tail).min(1.0) })
}

/// The sum moves in steps, and half of the widest is the correction for continuity.
fn widest_step(ties: &[Tie]) -> f64 {
    let mut scores = Vec::with_capacity(ties.len());
    scores.extend(ties.iter().filter(|tie| tie.rows > 0).map(|tie| tie.score));
    scores.sort_by(f64::total_cmp);
    scores.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max)
}

/// Holm's adjustment: the chance of any false finding among all the tests is at most the level.
pub(super) fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (vec![1.0; p_values.len()], 0.0);
    for (rank, &at) in order.iter().enumerate() {
        floor = (p_values[at] * (order.len() - rank) as f64).clamp(floor, 1.0);
        adjusted[at] = floor;
    }
    adjusted
}
