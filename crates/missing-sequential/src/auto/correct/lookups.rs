//! Approximate functional dependencies (Kivinen and Mannila 1995): fills from the rows that share a value,
//! where those rows agree.
//!
//! A teacher's number decides her age, and a product its price. No smooth learner sees that, since
//! the next number says nothing. A lookup pulls a prediction towards what the row's group has, as
//! far as that helps known cells which are left out of their groups:
//! (1 − pull)·prediction + pull·value, where the pull is a shrunken least-squares slope.

use foldhash::HashMap;
use missing_core::{packed, packed_fields};
use missing_numeric::encoding::Code;
use serde::{Deserialize, Serialize};

use crate::auto::keys::{FEWEST_REPEATS, Key, identity};
use crate::auto::query::{Estimates, Query, Training};

const MOST_LOOKUPS: usize = 6;
/// A group nearly agrees if its variance is under this share of the predictions' squared error.
const NEARLY: f64 = 0.25;
/// A pull must be this many standard errors from none.
const LEAST_SCORE: f64 = 3.0;
/// That standard error allows for this many typical errors that the trials happened to miss.
const UNSEEN_ERRORS: f64 = 40.0;
/// A lookup must remove this share of the squared error.
const LEAST_GAIN: f64 = 0.002;
/// A stronger pull is made whole, so that the fill is the group's very value.
const WHOLE_PULL: f64 = 0.95;
/// A hint: the share of each prediction that no lookup gave.
pub const NOT_LOOKED_UP: &str = "not looked up";
/// That share, if lookups all but give the prediction.
pub const ALL_BUT_GIVEN: f32 = 0.25;

/// How far the known cells of a group agree. Each kind earns a pull of its own.
#[derive(Clone, Copy)]
enum Agreement {
    Single,
    Unanimous,
    Near,
}

type Pulls = [f32; 3];

/// The lookups of one variable, in the order in which they pull.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lookups {
    lookups: Vec<Lookup>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Lookup {
    key: usize,
    /// By rising value of the key.
    #[serde(with = "packed")]
    entries: Vec<Entry>,
    /// For each entry the very quantity of its cells, or NaN if they differ. Empty if rounding restores them all.
    #[serde(default, with = "packed", skip_serializing_if = "Vec::is_empty")]
    exact: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    key: f64,
    /// The group's quantity or class.
    value: f32,
    pull: f32,
}
packed_fields!(Entry { key: f64, value: f32, pull: f32 });

/// The known cells of a group.
#[derive(Clone, Copy, Default)]
struct GroupSums {
    count: f64,
    sum: f64,
    squares: f64,
}

impl GroupSums {
    fn with(self, cell: f32, times: f64) -> Self {
        let cell = f64::from(cell);
        Self { count: self.count + times, sum: self.sum + times * cell, squares: self.squares + times * cell * cell }
    }

    /// What the group has, if its variance is nothing or under `tolerance`.
    fn consensus(self, tolerance: f64) -> Option<(f32, Agreement)> {
        let spread = self.squares - self.sum * self.sum / self.count;
        let agreement = match self.count {
            0.0 => return None,
            1.0 => Agreement::Single,
            _ if spread < 1e-9 * self.count => Agreement::Unanimous,
            _ if spread < tolerance * (self.count - 1.0) => Agreement::Near,
            _ => return None,
        };
        Some(((self.sum / self.count) as f32, agreement))
    }
}

/// A key with what it says of the known cells, each left out of its group.
struct KeyTrial {
    key: usize,
    /// `(place among the known cells, the group's quantity or class, its agreement)`.
    consensuses: Vec<(usize, f32, Agreement)>,
}

/// The known cells, and their predictions as the lookups so far have left them.
struct KnownCells<'a> {
    cells: Vec<f32>,
    outputs: usize,
    estimates: &'a mut Estimates,
    /// The mean squared error before any lookup.
    typical_error: f64,
}

impl Lookups {
    /// The lookups that help, if any do. They are applied to `held_out`.
    pub fn fit_all(query: Query<'_>, training: Training<'_>, held_out: &mut Estimates) -> Option<Self> {
        let mut known_cells =
            KnownCells { cells: query.cells(), outputs: query.outputs(), estimates: held_out, typical_error: 0.0 };
        known_cells.typical_error = known_cells.squared_error() / query.rows.len() as f64;
        let tolerance = if known_cells.outputs == 1 { NEARLY * known_cells.typical_error } else { 0.0 };
        let others = training.keys.keys.iter().filter(|key| key.variable != query.variable);
        let trials = others.map(|key| KeyTrial::new(key, query.rows, &known_cells.cells, tolerance));
        let mut trials: Vec<KeyTrial> = trials.filter(|trial| known_cells.judge(trial).0 > 0.0).collect();
        let (mut lookups, mut untouched) = (Vec::new(), vec![1.0; query.rows.len()]);
        while lookups.len() < MOST_LOOKUPS {
            let best =
                trials.iter().map(|trial| known_cells.judge(trial)).enumerate().max_by(|a, b| a.1.0.total_cmp(&b.1.0));
            let Some((at, (_, pulls))) = best.filter(|best| best.1.0 > LEAST_GAIN * known_cells.squared_error()) else {
                break;
            };
            let trial = trials.remove(at);
            for &(at, value, agreement) in &trial.consensuses {
                pull(known_cells.estimates, &mut untouched, at, value, pulls[agreement as usize]);
            }
            lookups.push(Lookup::new(query, training, trial.key, pulls, tolerance));
        }
        (!lookups.is_empty()).then(|| {
            held_out.hints.push(NOT_LOOKED_UP, untouched);
            Self { lookups }
        })
    }

    pub fn apply(&self, query: Query<'_>, estimates: &mut Estimates) {
        let mut untouched = vec![1.0; query.rows.len()];
        for Lookup { key, entries, exact } in &self.lookups {
            for (at, &row) in query.rows.iter().enumerate() {
                let cell = query.sample.cell(row, *key);
                let place = entries.partition_point(|entry| entry.key < cell);
                if let Some(entry) = entries.get(place).filter(|entry| entry.key == cell) {
                    pull(estimates, &mut untouched, at, entry.value, entry.pull);
                    if let Some(&value) = exact.get(place).filter(|value| !value.is_nan()) {
                        estimates.exact.push((at, entry.value, value));
                    }
                }
            }
        }
        estimates.hints.push(NOT_LOOKED_UP, untouched);
    }

    pub fn is_sound(&self, codes: &[Code]) -> bool {
        self.lookups.iter().all(|lookup| lookup.key < codes.len())
    }
}

/// One output of the prediction that is exactly this quantity or class.
fn exactly(value: f32, output: usize, outputs: usize) -> f32 {
    if outputs == 1 { value } else { f32::from(output == value.round() as usize) }
}

fn pull(estimates: &mut Estimates, untouched: &mut [f32], at: usize, value: f32, strength: f32) {
    let outputs = estimates.outputs.len() / untouched.len();
    for (output, guess) in estimates.outputs[at * outputs..][..outputs].iter_mut().enumerate() {
        *guess = (1.0 - strength) * *guess + strength * exactly(value, output, outputs);
    }
    untouched[at] *= 1.0 - strength;
}

impl KeyTrial {
    fn new(key: &Key, rows: &[usize], cells: &[f32], tolerance: f64) -> Self {
        let members = || rows.iter().enumerate().filter_map(|(at, &row)| Some((at, key.groups[row]? as usize)));
        let mut sums = vec![GroupSums::default(); key.group_count];
        members().for_each(|(at, group)| sums[group] = sums[group].with(cells[at], 1.0));
        let consensus = |(at, group): (usize, usize)| {
            sums[group].with(cells[at], -1.0).consensus(tolerance).map(|(value, agreement)| (at, value, agreement))
        };
        Self { key: key.variable, consensuses: members().filter_map(consensus).collect() }
    }
}

impl Lookup {
    fn new(
        query: Query<'_>,
        Training { keys, grain, .. }: Training<'_>,
        key: usize,
        mut pulls: Pulls,
        tolerance: f64,
    ) -> Self {
        // A sample may have had too few larger groups to judge them.
        pulls[Agreement::Unanimous as usize] =
            pulls[Agreement::Unanimous as usize].max(pulls[Agreement::Single as usize]);
        let mut groups = HashMap::<u64, (GroupSums, f64)>::default();
        let pairs = keys.cells[key].iter().zip(keys.cells[query.variable]);
        let known = pairs.filter(|(value, cell)| !value.is_nan() && !cell.is_nan());
        for (value, cell, coded) in known.filter_map(|(&value, &cell)| Some((value, cell, query.coded(cell)?))) {
            let (sums, shared) = groups.entry(identity(value)).or_insert((GroupSums::default(), cell));
            (*sums, *shared) = (sums.with(coded, 1.0), if *shared == cell { cell } else { f64::NAN });
        }
        let entry = |(key, (sums, shared)): (u64, (GroupSums, f64))| {
            let (value, agreement) = sums.consensus(tolerance)?;
            Some((Entry { key: f64::from_bits(key), value, pull: pulls[agreement as usize] }, shared))
        };
        let mut entries: Vec<_> = groups.into_iter().filter_map(entry).filter(|entry| entry.0.pull > 0.0).collect();
        entries.sort_unstable_by(|a, b| a.0.key.total_cmp(&b.0.key));
        let is_blurred = |(entry, shared): &(Entry, f64)| {
            let Code::Quantity(scale) = query.code() else { return false };
            entry.pull == 1.0 && !shared.is_nan() && grain.round(scale.restore(entry.value.into())) != *shared
        };
        let needs_exact = entries.iter().any(is_blurred);
        let (entries, exact) = entries.into_iter().unzip();
        Self { key, entries, exact: if needs_exact { exact } else { Vec::new() } }
    }
}

impl KnownCells<'_> {
    /// The product of a prediction's distances to two quantities or classes.
    fn product(&self, at: usize, first: f32, second: f32) -> f64 {
        let guesses = self.estimates.outputs[at * self.outputs..][..self.outputs].iter().enumerate();
        let term = |(output, guess)| {
            (exactly(first, output, self.outputs) - guess) * (exactly(second, output, self.outputs) - guess)
        };
        guesses.map(term).sum::<f32>().into()
    }

    fn squared_error(&self) -> f64 {
        self.cells.iter().enumerate().map(|(at, &cell)| self.product(at, cell, cell)).sum()
    }

    /// The squared error that a key's pulls would remove, and those pulls.
    fn judge(&self, trial: &KeyTrial) -> (f64, Pulls) {
        let mut slopes = [Slope::default(); 3];
        for &(at, value, agreement) in &trial.consensuses {
            slopes[agreement as usize].add(self.product(at, value, self.cells[at]), self.product(at, value, value));
        }
        let pulls = slopes.map(|slope| slope.trusted(self.typical_error));
        let gain = slopes.iter().zip(pulls).map(|(slope, pull)| pull * (2.0 * slope.products - pull * slope.squares));
        (gain.sum(), pulls.map(|pull| pull as f32))
    }
}

/// The regression of the errors on the moves that a whole pull would make.
#[derive(Clone, Copy, Default)]
struct Slope {
    count: usize,
    products: f64,
    squares: f64,
    /// The sums of product², product · square and square², for a robust standard error.
    moments: [f64; 3],
}

impl Slope {
    fn add(&mut self, product: f64, square: f64) {
        (self.count, self.products, self.squares) = (self.count + 1, self.products + product, self.squares + square);
        let terms = [product * product, product * square, square * square];
        self.moments.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }

    /// The slope, shrunken by its standard error; 0 if it may be chance.
    fn trusted(self, typical_error: f64) -> f64 {
        let slope = (self.products / self.squares).clamp(0.0, 1.0);
        let seen = self.moments[0] - 2.0 * slope * self.moments[1] + slope * slope * self.moments[2];
        let unseen = UNSEEN_ERRORS * typical_error * self.squares / self.count as f64;
        let squared_score = self.products * self.products / (seen + unseen);
        match slope * (1.0 - squared_score.recip()) {
            pull if self.count >= FEWEST_REPEATS && squared_score > LEAST_SCORE * LEAST_SCORE => {
                if pull > WHOLE_PULL {
                    1.0
                } else {
                    pull
                }
            }
            _ => 0.0,
        }
    }
}
