//! Guides from other stretches of a variable: the same phase of nearby cycles, and the units that move most alike.

use faer::Mat;
use missing_numeric::least_squares::{gram, product};

use super::bridge::interpolated;
use crate::grouping::alike_groups;
use crate::panel::{Panel, known_mean, known_size};

/// How much of its weight a cycle keeps for each further one.
const DECAY: f64 = 0.7;
/// The units that are compared with each other.
const MOST_UNITS: usize = 256;
/// A unit counts by this power of its correlation.
const SHARPNESS: i32 = 8;
pub const FEWEST_UNITS: usize = 3;
pub const FEWEST_STEPS: usize = 10;

/// For each slot, the weighted mean of the known values that lie whole cycles from it, or else its unit's mean.
pub fn same_phase(panel: &Panel, values: &[f64], cycle: usize) -> Vec<f64> {
    let mut guide = Vec::with_capacity(values.len());
    for values in panel.units.iter().map(|unit| &values[unit.clone()]) {
        let passed = |[sum, mass]: [f64; 2], value: f64| {
            if value.is_nan() { [DECAY * sum, DECAY * mass] } else { [DECAY * sum + value, DECAY * mass + 1.0] }
        };
        let (mut later, mut earlier) = (vec![[0.0; 2]; values.len()], vec![[0.0; 2]; cycle.min(values.len())]);
        for slot in (0..values.len().saturating_sub(cycle)).rev() {
            later[slot] = passed(later[slot + cycle], values[slot + cycle]);
        }
        let (level, hair) = (known_mean(values.iter().copied()).unwrap_or(0.0), 1e-6);
        for (values, later) in values.chunks(cycle).zip(later.chunks(cycle)) {
            for ((earlier, later), &value) in earlier.iter_mut().zip(later).zip(values) {
                guide.push((earlier[0] + later[0] + hair * level) / (earlier[1] + later[1] + hair));
                *earlier = passed(*earlier, value);
            }
        }
    }
    guide
}

/// For each slot, how far the units that are most like its own then lie from their means, at its own unit's size.
pub fn similar_units(panel: &Panel, values: &[f64]) -> Vec<f64> {
    let (start, end) = panel.span();
    let (steps, filled) = ((end - start) as usize + 1, interpolated(panel, values.to_vec()));
    let scales = Vec::from_iter(panel.units.iter().map(|unit| {
        let mean = known_mean(filled[unit.clone()].iter().copied()).unwrap_or(0.0);
        (mean, known_size(filled[unit.clone()].iter().map(|value| value - mean)))
    }));
    let offset = |unit: usize| (panel.times[panel.units[unit].start] - start) as usize;
    let slot = |unit: usize, step: usize| {
        let slots = &panel.units[unit];
        (slots.start + step.saturating_sub(offset(unit))).min(slots.end - 1)
    };
    let path = |unit: usize, step: usize| (filled[slot(unit, step)] - scales[unit].0) / scales[unit].1;
    let mut guide = vec![0.0; values.len()];
    for group in alike_groups(panel.units.len(), steps, MOST_UNITS, path) {
        let paths = Mat::from_fn(steps, group.len(), |step, at| path(group[at], step));
        let products = gram(paths.as_ref());
        let likeness = Mat::from_fn(group.len(), group.len(), |other, own| {
            let correlation = products[(other, own)] / (products[(other, other)] * products[(own, own)]).sqrt();
            if other == own { 0.0 } else { correlation.max(0.0).powi(SHARPNESS) }
        });
        // A line across a gap is a poor witness.
        let trust =
            Mat::from_fn(steps, group.len(), |step, at| if values[slot(group[at], step)].is_nan() { 0.1 } else { 1.0 });
        let trusted = Mat::from_fn(steps, group.len(), |step, at| trust[(step, at)] * paths[(step, at)]);
        let [sums, masses] = [trusted, trust].map(|part| product(part.as_ref(), likeness.as_ref()));
        for (at, &unit) in group.iter().enumerate() {
            for (step, slot) in (offset(unit)..).zip(panel.units[unit].clone()) {
                guide[slot] = scales[unit].1 * sums[(step, at)] / (masses[(step, at)] + 1e-12);
            }
        }
    }
    guide
}
