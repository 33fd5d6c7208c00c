//! Whether a column's cells follow one another, so that the learners along time are worth their cost.

use missing_series::{Panel, Variable};

/// The pairs of neighbours that are looked at.
const MOST_PAIRS: usize = 2000;
const FEWEST_PAIRS: usize = 5;
const LEAST_DEPENDENCE: f64 = 0.2;
/// The standard errors that it must also exceed, though never more than this is asked.
const STANDARD_ERRORS: f64 = 2.5;
const MOST_ASKED: f64 = 0.6;

/// How alike known cells are that lie next to each other, or one cycle apart, from 0 to 1: the size of Spearman's
/// correlation, or for labels Cohen's kappa. It is 0 if that is slight, or may be chance.
pub fn dependence(panel: &Panel, variable: &Variable, is_label: bool) -> f64 {
    let cycles = panel.cycles.iter().flatten().filter(|&&cycle| panel.is_regular && cycle >= 2.0);
    let at_lag = |lag: usize| {
        let pairs = pairs(panel, &variable.values, lag);
        let dependence = if is_label { kappa(&pairs) } else { spearman(&pairs).abs() };
        let asked = (STANDARD_ERRORS / (pairs.len() as f64).sqrt()).clamp(LEAST_DEPENDENCE, MOST_ASKED);
        if pairs.len() >= FEWEST_PAIRS && dependence >= asked { dependence } else { 0.0 }
    };
    [1].into_iter().chain(cycles.map(|cycle| cycle.round() as usize)).map(at_lag).fold(0.0, f64::max)
}

/// Some known values, each with the next known one of its unit that lies at least `lag` slots on.
fn pairs(panel: &Panel, values: &[f64], lag: usize) -> Vec<[f64; 2]> {
    let known = values.iter().filter(|value| !value.is_nan()).count();
    let slots = panel.units.iter().flat_map(|unit| unit.clone().map(move |slot| (slot, unit.end)));
    let some = slots.filter(|it| !values[it.0].is_nan()).step_by((known / MOST_PAIRS) | 1);
    let pair = |(slot, end): (usize, usize)| {
        Some([values[slot], *values.get(slot.checked_add(lag)?..end)?.iter().find(|it| !it.is_nan())?])
    };
    some.filter_map(pair).collect()
}

fn sorted(pairs: &[[f64; 2]]) -> Vec<f64> {
    let mut values = pairs.as_flattened().to_vec();
    values.sort_unstable_by(f64::total_cmp);
    values
}

fn spearman(pairs: &[[f64; 2]]) -> f64 {
    let sorted = sorted(pairs);
    let rank = |value: f64| {
        (sorted.partition_point(|&it| it < value) + sorted.partition_point(|&it| it <= value)) as f64
            - sorted.len() as f64
    };
    let ranks = pairs.iter().map(|pair| pair.map(rank));
    let (products, squares) =
        ranks.fold((0.0, 0.0), |(products, squares), [a, b]| (products + 2.0 * a * b, squares + a * a + b * b));
    products / squares
}

fn kappa(pairs: &[[f64; 2]]) -> f64 {
    let (sorted, count) = (sorted(pairs), pairs.len() as f64);
    let by_chance: f64 = sorted.chunk_by(|a, b| a == b).map(|equal| (equal.len() as f64 / (2.0 * count)).powi(2)).sum();
    (pairs.iter().filter(|pair| pair[0] == pair[1]).count() as f64 / count - by_chance) / (1.0 - by_chance)
}
