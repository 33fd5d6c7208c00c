//! Carries known values across gaps: by lines between the sides, and by curves.

use crate::panel::Panel;

/// How much of its weight a known cell keeps for each further one between it and the gap. The first gives the
/// line through the neighbours, and the last nearly the level of the unit.
pub const DECAYS: [f64; 4] = [0.0, 0.6, 0.9, 0.99];
/// The known cells on each side whose slope a bend follows.
pub const BASELINES: [usize; 2] = [1, 4];
/// Past an end, a slope adds at most what it would in so many times its baseline.
const BASELINES_OF_TREND: f64 = 8.0;

/// Fills the NaNs of one unit by lines, and by the nearest value at its ends. Without any value, all become 0.
pub fn interpolate(values: &mut [f64], times: &[f64]) {
    let mut before: Option<usize> = None;
    for after in 0..values.len() {
        if values[after].is_nan() {
            continue;
        }
        let from = before.map_or(0, |before| before + 1);
        let start = before.replace(after).unwrap_or(after);
        for slot in from..after {
            let share = if start == after { 0.0 } else { (times[slot] - times[start]) / (times[after] - times[start]) };
            values[slot] = values[start] + share * (values[after] - values[start]);
        }
    }
    let (from, last) = before.map_or((0, 0.0), |before| (before + 1, values[before]));
    values[from..].fill(last);
}

/// A variable with lines across the gaps of each unit.
pub fn interpolated(panel: &Panel, mut values: Vec<f64>) -> Vec<f64> {
    panel.units.iter().for_each(|unit| interpolate(&mut values[unit.clone()], &panel.times[unit.clone()]));
    values
}

/// The known cells of one unit, and where some of its other cells lie among them.
pub struct Crossing<'a> {
    times: &'a [f64],
    known: Vec<usize>,
    /// Each slot that is asked for, with the number of known cells before it.
    asked: Vec<(usize, usize)>,
}

/// How far a cell lies from the known ones before and after it, in steps.
#[derive(Clone, Copy)]
pub struct Sides(pub [Option<f64>; 2]);

impl Sides {
    /// How far the cell lies on the way from one to the other.
    fn share(self) -> f64 {
        match self.0 {
            [Some(before), Some(after)] => before / (before + after),
            [before, _] => f64::from(before.is_none()),
        }
    }

    /// The variance of a random walk that is tied to them: 0.5 for a lone gap, and infinite without either.
    pub fn distance(self) -> f64 {
        self.0.iter().flatten().fold(0.0, |sum, side| sum + side.recip()).recip()
    }
}

impl<'a> Crossing<'a> {
    pub fn new(times: &'a [f64], values: &[f64], unit: std::ops::Range<usize>, slots: &[usize]) -> Self {
        let (known, mut passed) = (Vec::from_iter(unit.filter(|&slot| !values[slot].is_nan())), 0);
        let place = |&slot: &usize| {
            passed += known[passed..].iter().take_while(|&&known| known < slot).count();
            (slot, passed)
        };
        Self { times, asked: slots.iter().map(place).collect(), known }
    }

    pub fn known_cells(&self) -> usize {
        self.known.len()
    }

    /// The known slots on each side of the cell with this index.
    pub fn neighbours(&self, at: usize) -> [Option<usize>; 2] {
        let passed = self.asked[at].1;
        [passed.checked_sub(1).map(|before| self.known[before]), self.known.get(passed).copied()]
    }

    pub fn sides(&self, at: usize) -> Sides {
        let time = self.times[self.asked[at].0];
        Sides(self.neighbours(at).map(|side| side.map(|slot| (self.times[slot] - time).abs())))
    }

    /// For each cell and decay, the weighted means of `value` over the known slots on each side, joined by a line.
    /// A side with few cells counts less. It is 0 in a unit without any.
    pub fn means(&self, value: impl Fn(usize) -> f64) -> Vec<[f64; DECAYS.len()]> {
        type Sums = [[f64; DECAYS.len()]; 2];
        let values = Vec::from_iter(self.known.iter().map(|&slot| value(slot)));
        let add = |[sums, masses]: Sums, value: &f64| -> Sums {
            [std::array::from_fn(|k| sums[k] * DECAYS[k] + value), std::array::from_fn(|k| masses[k] * DECAYS[k] + 1.0)]
        };
        let (mut sums, mut from) = (Sums::default(), 0);
        let up_to = |&(_, passed): &(usize, usize)| {
            sums = values[std::mem::replace(&mut from, passed)..passed].iter().fold(sums, add);
            sums
        };
        let before = Vec::from_iter(self.asked.iter().map(up_to));
        let (mut after, mut to, mut means) = (Sums::default(), values.len(), vec![[0.0; DECAYS.len()]; before.len()]);
        for (at, &(_, passed)) in self.asked.iter().enumerate().rev().filter(|_| !values.is_empty()) {
            after = values[passed..std::mem::replace(&mut to, passed)].iter().rev().fold(after, add);
            let share = self.sides(at).share();
            let joined = |part: usize, k: usize| (1.0 - share) * before[at][part][k] + share * after[part][k];
            means[at] = std::array::from_fn(|k| joined(0, k) / joined(1, k));
        }
        means
    }

    /// How far a cubic leaves the line if it keeps the slopes of the `baseline` known cells on each side. With one
    /// side alone, that slope goes on and fades.
    pub fn bend(&self, at: usize, baseline: usize, value: impl Fn(usize) -> f64) -> f64 {
        let passed = self.asked[at].1;
        let slope = |from: usize, to: usize| {
            let (from, to) = (self.known[from], self.known[to.min(self.known.len() - 1)]);
            (to > from).then(|| (value(to) - value(from)) / (self.times[to] - self.times[from]))
        };
        let coming = || slope(passed.saturating_sub(1 + baseline), passed - 1);
        let going = || slope(passed, passed + baseline);
        let damped = |far: f64| far / (1.0 + far / (BASELINES_OF_TREND * baseline as f64));
        match self.sides(at).0 {
            [Some(before), Some(after)] => {
                let chord = slope(passed - 1, passed).unwrap_or(0.0);
                let [coming, going] = [coming(), going()].map(|slope| slope.map_or(0.0, |slope| slope - chord));
                before * after / (before + after).powi(2) * (coming * after - going * before)
            }
            [Some(before), None] => damped(before) * coming().unwrap_or(0.0),
            [None, Some(after)] => -damped(after) * going().unwrap_or(0.0),
            [None, None] => 0.0,
        }
    }

    /// How far the natural cubic spline through the known cells leaves the line, for each cell.
    pub fn spline(&self, values: &[f64]) -> Vec<f64> {
        let count = self.known.len();
        let width = |at: usize| self.times[self.known[at + 1]] - self.times[self.known[at]];
        let slope = |at: usize| (values[self.known[at + 1]] - values[self.known[at]]) / width(at);
        // The Thomas algorithm for the second derivatives.
        let (mut curvature, mut factors) = (vec![0.0; count], vec![0.0; count]);
        for at in 1..count.saturating_sub(1) {
            let pivot = 2.0 * (width(at - 1) + width(at)) - width(at - 1) * factors[at - 1];
            factors[at] = width(at) / pivot;
            curvature[at] = (6.0 * (slope(at) - slope(at - 1)) - width(at - 1) * curvature[at - 1]) / pivot;
        }
        (1..count.saturating_sub(1)).rev().for_each(|at| curvature[at] -= factors[at] * curvature[at + 1]);
        let departure = |at: usize| {
            let (Sides([Some(before), Some(after)]), passed) = (self.sides(at), self.asked[at].1) else { return 0.0 };
            let span = before + after;
            -before * after / (6.0 * span)
                * ((span + after) * curvature[passed - 1] + (span + before) * curvature[passed])
        };
        (0..self.asked.len()).map(departure).collect()
    }

    /// For each known slot, the size of its step from the one before, as if they were one step apart.
    pub fn step_sizes<'b>(&'b self, values: &'b [f64]) -> impl Fn(usize) -> f64 + 'b {
        let next = std::cell::Cell::new(0usize);
        move |_| {
            let at = next.replace(next.get() + 1).max(1);
            let Some(&[from, to]) = self.known.get(at - 1..=at) else { return 0.0 };
            (values[to] - values[from]).abs() / (self.times[to] - self.times[from]).max(1.0).sqrt()
        }
    }
}
