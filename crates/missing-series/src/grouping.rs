//! Cuts many series into groups that move alike, so that the work within groups grows only with their number.
//!
//! It is principal direction divisive partitioning (Boley 1998), with each cut at the median.

use missing_numeric::least_squares::dot;

/// The values of a series that stand for it.
const SIGNATURE_LENGTH: usize = 256;
const POWER_STEPS: usize = 8;

/// Groups of at most `most` of the `count` series, each rising. `value(series, step)` is NaN where it is unknown.
pub fn alike_groups(count: usize, steps: usize, most: usize, value: impl Fn(usize, usize) -> f64) -> Vec<Vec<usize>> {
    let signature = |series: usize| {
        let values = (0..steps).step_by(steps.div_ceil(SIGNATURE_LENGTH).max(1)).map(|step| value(series, step));
        unit_length(values.map(|value| if value.is_nan() { 0.0 } else { value }).collect())
    };
    let signatures: Vec<Vec<f64>> = if count > most { (0..count).map(signature).collect() } else { Vec::new() };
    let (mut open, mut groups) = (vec![Vec::from_iter(0..count)], Vec::new());
    while let Some(mut group) = open.pop() {
        if group.len() <= most {
            group.sort_unstable();
            groups.push(group);
            continue;
        }
        let scores = leading_scores(&Vec::from_iter(group.iter().map(|&series| signatures[series].as_slice())));
        let mut ranked = Vec::from_iter(scores.into_iter().zip(group));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        open.extend(ranked.chunks(ranked.len().div_ceil(2)).map(|half| half.iter().map(|it| it.1).collect()));
    }
    groups
}

/// The scores on the first principal component, by the power method.
fn leading_scores(signatures: &[&[f64]]) -> Vec<f64> {
    let mut scores = Vec::from_iter((0..signatures.len()).map(|at| at as f64));
    for _ in 0..POWER_STEPS {
        let (mean, mut direction) = (scores.iter().sum::<f64>() / scores.len() as f64, vec![0.0; signatures[0].len()]);
        for (signature, score) in signatures.iter().zip(&scores) {
            direction.iter_mut().zip(*signature).for_each(|(sum, value)| *sum += (score - mean) * value);
        }
        let direction = unit_length(direction);
        scores = signatures.iter().map(|signature| dot(signature, &direction)).collect();
    }
    scores
}

fn unit_length(vector: Vec<f64>) -> Vec<f64> {
    let length = dot(&vector, &vector).sqrt().max(f64::MIN_POSITIVE);
    vector.into_iter().map(|value| value / length).collect()
}
