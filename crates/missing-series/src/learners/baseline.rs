//! What all units share at a time: a profile for each cycle of the calendar, and a time effect.

use missing_core::packed;
use serde::{Deserialize, Serialize};

use super::bridge::{interpolate, interpolated};
use crate::panel::{Panel, known_mean};

/// The phases of a cycle at most.
const MOST_PHASES: usize = 1024;
/// Cycles in the whole panel, below which a profile cannot be told from the series itself.
const FEWEST_CYCLES: f64 = 1.8;
/// A profile must exceed its noise so many times, since the noise of neighbouring phases goes together.
const DOUBT: f64 = 2.0;
/// With fewer units, a time effect would be largely each unit's own noise.
const FEWEST_UNITS: usize = 5;
/// A long cycle is sought up to this many steps, in so many slots.
const LONGEST_FOUND_CYCLE: usize = 400;
const SEARCHED_SLOTS: usize = 20_000;

/// Values at even intervals, joined by lines.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Curve {
    start: f64,
    /// For each step, the turns of a profile or the intervals of a path.
    rate: f64,
    #[serde(with = "packed")]
    values: Vec<f32>,
}

impl Curve {
    fn between(&self, [from, to]: [usize; 2], share: f64) -> f64 {
        let [from, to] = [from, to].map(|at| self.values.get(at).map_or(0.0, |&it| f64::from(it)));
        from + share * (to - from)
    }

    /// The curve as a profile, which repeats.
    fn around(&self, time: f64) -> f64 {
        let place = turn(time, self.rate) * self.values.len() as f64;
        let from = place as i64 as usize;
        self.between([from, if from + 1 == self.values.len() { 0 } else { from + 1 }], place - place as i64 as f64)
    }

    /// The curve as a path, which holds its ends.
    fn along(&self, time: f64) -> f64 {
        let last = self.values.len().saturating_sub(1);
        let place = ((time - self.start) * self.rate).clamp(0.0, last as f64);
        self.between([place as usize, last.min(place as usize + 1)], place - place as i64 as f64)
    }
}

/// How far a cycle with this frequency has come at a time, from 0 to below 1.
pub fn turn(time: f64, frequency: f64) -> f64 {
    // The library's rounding is a call, where a cast is one instruction.
    let rest = time * frequency - (time * frequency) as i64 as f64;
    (if rest < 0.0 { rest + 1.0 } else { rest }).clamp(0.0, 1.0 - 1e-12)
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    profiles: Vec<Curve>,
    time_effect: Option<Curve>,
}

impl Baseline {
    pub fn fit(panel: &Panel, values: &[f64], cycles: &[f64]) -> Self {
        let (mut baseline, mut rest) = (Self::default(), values.to_vec());
        for &cycle in cycles {
            let Some(profile) = profile(panel, &rest, cycle) else { continue };
            rest.iter_mut().zip(&panel.times).for_each(|(value, &time)| *value -= profile.around(time));
            baseline.profiles.push(profile);
        }
        Self { time_effect: (panel.units.len() >= FEWEST_UNITS).then(|| time_effect(panel, &rest)), ..baseline }
    }

    /// Whether other units have a part in it, so that it must be fitted again without hidden cells.
    pub fn has_time_effect(&self) -> bool {
        self.time_effect.is_some()
    }

    pub fn at(&self, time: f64) -> f64 {
        let seasonal: f64 = self.profiles.iter().map(|profile| profile.around(time)).sum();
        seasonal + self.time_effect.as_ref().map_or(0.0, |effect| effect.along(time))
    }

    pub fn of(&self, panel: &Panel) -> Vec<f64> {
        panel.times.iter().map(|&time| self.at(time)).collect()
    }
}

/// The mean departure from the centred moving average at each phase, shrunk by the share of it that is noise.
fn profile(panel: &Panel, values: &[f64], cycle: f64) -> Option<Curve> {
    let phases = (cycle.round() as usize).min(MOST_PHASES);
    let (rate, mut sums) = (cycle.recip(), vec![[0.0; 3]; phases]);
    let filled = interpolated(panel, values.to_vec());
    for unit in &panel.units {
        let (times, filled) = (&panel.times[unit.clone()], &filled[unit.clone()]);
        let (first, last) = (times[0], times[times.len() - 1]);
        let (mut from, mut to, mut sum) = (0, 0, 0.0);
        for (&time, value) in times.iter().zip(&values[unit.clone()]).filter(|_| last - first + 1.0 >= cycle) {
            // The window keeps its length at the ends of the unit.
            let start = (time - cycle / 2.0).min(last + 0.5 - cycle).max(first - 0.5);
            while to < times.len() && times[to] < start + cycle {
                (sum, to) = (sum + filled[to], to + 1);
            }
            while from + 1 < to && times[from] < start {
                (sum, from) = (sum - filled[from], from + 1);
            }
            let departure = value - sum / (to - from) as f64;
            if !departure.is_nan() {
                let nearest = (turn(time, rate) * phases as f64 + 0.5) as i64 as usize;
                let own = &mut sums[if nearest < phases { nearest } else { 0 }];
                *own = [own[0] + 1.0, own[1] + departure, own[2] + departure * departure];
            }
        }
    }
    let seen = || sums.iter().filter(|own| own[0] > 0.0);
    let (count, cells) = (seen().count() as f64, seen().map(|own| own[0]).sum::<f64>());
    if cells < FEWEST_CYCLES * count.max(1.0) {
        return None;
    }
    let noise = seen().map(|own| own[2] - own[1] * own[1] / own[0]).sum::<f64>() / (cells - count);
    let signal =
        known_mean(seen().map(|own| (own[1] / own[0]).powi(2) - DOUBT * noise / own[0])).filter(|&it| it > 0.0)?;
    let shrunk = |own: &[f64; 3]| if own[0] > 0.0 { own[1] / (own[0] + noise.max(0.0) / signal) } else { f64::NAN };
    let mut means = Vec::from_iter(sums.iter().map(shrunk));
    interpolate(&mut means, &Vec::from_iter((0..phases).map(|at| at as f64)));
    // A long cycle has too few turns for each phase to stand alone.
    let reach = (phases as f64 * (noise / signal * count / cells).sqrt().min(1.0) / 24.0) as usize;
    let smoothed = |at: usize| {
        (0..=2 * reach).map(|near| means[(at + phases + near - reach) % phases]).sum::<f64>() / (2 * reach + 1) as f64
    };
    Some(Curve { start: 0.0, rate, values: (0..phases).map(|at| smoothed(at) as f32).collect() })
}

/// The running sum of the mean change within units, which units that come and go do not disturb.
fn time_effect(panel: &Panel, values: &[f64]) -> Curve {
    let (start, end) = panel.span();
    let interval = ((end - start) * FEWEST_UNITS as f64 / panel.slots() as f64).ceil().max(1.0);
    let place = |slot: usize| ((panel.times[slot] - start) / interval + 0.5) as usize;
    // What each step adds to the weighted sum of slopes and to that of weights.
    let mut changes = vec![[0.0; 2]; ((end - start) / interval) as usize + 3];
    for unit in &panel.units {
        let known = unit.clone().filter(|&slot| !values[slot].is_nan());
        for (from, to) in known.clone().zip(known.skip(1)).filter(|pair| place(pair.1) > place(pair.0)) {
            let steps = (place(to) - place(from)) as f64;
            let (slope, weight) = ((values[to] - values[from]) / steps, steps.powi(-2));
            for (at, sign) in [(place(from) + 1, weight), (place(to) + 1, -weight)] {
                changes[at] = [changes[at][0] + sign * slope, changes[at][1] + sign];
            }
        }
    }
    let (mut slopes, mut weights, mut level) = (0.0, 0.0, 0.0);
    let step = |change: &[f64; 2]| {
        (slopes, weights) = (slopes + change[0], weights + change[1]);
        level += if weights > 1e-9 { slopes / weights } else { 0.0 };
        level
    };
    let path = Vec::from_iter(changes.iter().map(step));
    let mean = known_mean(path.iter().copied()).unwrap_or(0.0);
    Curve { start, rate: interval.recip(), values: path.iter().map(|level| (level - mean) as f32).collect() }
}

/// The lag past the first trough at which the variables' changes are most like themselves, if they clearly are.
pub fn find_cycle(panel: &Panel, variables: &[Vec<f64>]) -> Option<f64> {
    let longest = (panel.usual_length() / 3).min(LONGEST_FOUND_CYCLE);
    let (mut products, mut changes_seen) = (vec![0.0; longest + 2], 0);
    let series = variables.iter().flat_map(|values| panel.units.iter().map(move |unit| &values[unit.clone()]));
    for values in series.filter(|values| values.len() > 2 * longest + 2) {
        let changes = values.windows(2).take(SEARCHED_SLOTS / 4).map(|pair| pair[1] - pair[0]);
        let mean = known_mean(changes.clone()).unwrap_or(0.0);
        let changes = Vec::from_iter(changes.map(|change| if change.is_nan() { 0.0 } else { change - mean }));
        let product = |lag: usize| missing_numeric::least_squares::dot(&changes, &changes[lag..]);
        let squares = product(0).max(f64::MIN_POSITIVE);
        products.iter_mut().enumerate().for_each(|(lag, sum)| *sum += product(lag) / squares * changes.len() as f64);
        changes_seen += changes.len();
        if changes_seen >= SEARCHED_SLOTS {
            break;
        }
    }
    let trough = (1..longest).find(|&lag| products[lag] < 0.0)?;
    let best = (trough.max(2) + 1..=longest).rev().max_by(|&a, &b| products[a].total_cmp(&products[b]))?;
    (products[best] / products[0] > 0.05 + 4.0 / (changes_seen as f64).sqrt()).then_some(best as f64)
}
