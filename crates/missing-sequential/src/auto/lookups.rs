//! Fills from the rows that share a value, where those rows agree.
//!
//! A teacher's number decides her age, and a product its price. No smooth learner sees that, since
//! the next number says nothing. A lookup pulls a prediction towards what the row's group has, as
//! far as that helps known cells which are left out of their groups.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::keys::{FEWEST_REPEATS, Key, Keys, identity};
use super::stack::{Answer, Question};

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
/// The share of a prediction that lookups leave, if they all but give it.
const ALL_BUT_GIVEN: f32 = 0.25;

/// How far the known cells of a group agree. Each kind earns a pull of its own.
#[derive(Clone, Copy)]
enum Accord {
    Single,
    Unanimous,
    Near,
}

type Pulls = [f32; 3];

/// The lookups of one variable, in the order in which they pull.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lookups(Vec<Lookup>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Lookup {
    key: usize,
    /// By rising value of the key: that value, the group's quantity or class, and its pull.
    entries: Vec<(f64, f32, f32)>,
}

/// The known cells of a group.
#[derive(Clone, Copy, Default)]
struct Sums {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Sums {
    fn with(self, cell: f32, times: f64) -> Self {
        let cell = f64::from(cell);
        Self { count: self.count + times, sum: self.sum + times * cell, squares: self.squares + times * cell * cell }
    }

    /// What the group has, if its variance is nothing or under `tolerance`.
    fn verdict(self, tolerance: f64) -> Option<(f32, Accord)> {
        let spread = self.squares - self.sum * self.sum / self.count;
        let accord = match self.count {
            0.0 => return None,
            1.0 => Accord::Single,
            _ if spread < 1e-9 * self.count => Accord::Unanimous,
            _ if spread < tolerance * (self.count - 1.0) => Accord::Near,
            _ => return None,
        };
        Some(((self.sum / self.count) as f32, accord))
    }
}

/// A key with what it says of the known cells, each left out of its group.
struct Trial {
    key: usize,
    /// `(place among the known cells, the group's quantity or class, its accord)`.
    verdicts: Vec<(usize, f32, Accord)>,
}

/// The known cells, and their predictions as the lookups so far have left them.
struct Standing<'a> {
    cells: Vec<f32>,
    outputs: usize,
    answer: &'a mut Answer,
    /// The mean squared error before any lookup.
    typical_error: f64,
}

impl Lookups {
    /// The lookups that help, if any do, and the cells that they all but gave. They are applied to `held_out`.
    pub fn fit(question: Question<'_>, keys: &Keys<'_>, held_out: &mut Answer) -> Option<(Self, Vec<bool>)> {
        let mut standing =
            Standing { cells: question.cells(), outputs: question.outputs(), answer: held_out, typical_error: 0.0 };
        standing.typical_error = standing.squared_error() / question.rows.len() as f64;
        let tolerance = if standing.outputs == 1 { NEARLY * standing.typical_error } else { 0.0 };
        let others = keys.keys.iter().filter(|key| key.variable != question.variable);
        let trials = others.map(|key| Trial::new(key, question.rows, &standing.cells, tolerance));
        let mut trials: Vec<Trial> = trials.filter(|trial| standing.judge(trial).0 > 0.0).collect();
        let (mut lookups, mut untouched) = (Vec::new(), vec![1.0; question.rows.len()]);
        while lookups.len() < MOST_LOOKUPS {
            let best =
                trials.iter().map(|trial| standing.judge(trial)).enumerate().max_by(|a, b| a.1.0.total_cmp(&b.1.0));
            let Some((at, (_, pulls))) = best.filter(|best| best.1.0 > LEAST_GAIN * standing.squared_error()) else {
                break;
            };
            let trial = trials.remove(at);
            for &(at, value, accord) in &trial.verdicts {
                pull(standing.answer, &mut untouched, at, value, pulls[accord as usize]);
            }
            lookups.push(Lookup::new(question, keys, trial.key, pulls, tolerance));
        }
        (!lookups.is_empty()).then(|| {
            let is_given = untouched.iter().map(|&share| share < ALL_BUT_GIVEN).collect();
            held_out.hints.push(untouched);
            (Self(lookups), is_given)
        })
    }

    /// Pulls the answer, and adds a hint: the share of each prediction that no lookup gave.
    pub fn apply(&self, question: Question<'_>, answer: &mut Answer) {
        let mut untouched = vec![1.0; question.rows.len()];
        for Lookup { key, entries } in &self.0 {
            for (at, &row) in question.rows.iter().enumerate() {
                let cell = question.sheet.cell(row, *key);
                let first_not_below = entries.get(entries.partition_point(|entry| entry.0 < cell));
                if let Some(&(_, value, strength)) = first_not_below.filter(|entry| entry.0 == cell) {
                    pull(answer, &mut untouched, at, value, strength);
                }
            }
        }
        answer.hints.push(untouched);
    }

    pub fn are_sound(&self, variables: usize) -> bool {
        self.0.iter().all(|lookup| lookup.key < variables)
    }
}

/// One output of the prediction that is exactly this quantity or class.
fn exactly(value: f32, output: usize, outputs: usize) -> f32 {
    if outputs == 1 { value } else { f32::from(output == value.round() as usize) }
}

fn pull(answer: &mut Answer, untouched: &mut [f32], at: usize, value: f32, strength: f32) {
    let outputs = answer.outputs.len() / untouched.len();
    for (output, guess) in answer.outputs[at * outputs..][..outputs].iter_mut().enumerate() {
        *guess = (1.0 - strength) * *guess + strength * exactly(value, output, outputs);
    }
    untouched[at] *= 1.0 - strength;
}

impl Trial {
    fn new(key: &Key, rows: &[usize], cells: &[f32], tolerance: f64) -> Self {
        let members = || rows.iter().enumerate().filter_map(|(at, &row)| Some((at, key.groups[row]? as usize)));
        let mut sums = vec![Sums::default(); key.group_count];
        members().for_each(|(at, group)| sums[group] = sums[group].with(cells[at], 1.0));
        let verdict = |(at, group): (usize, usize)| {
            sums[group].with(cells[at], -1.0).verdict(tolerance).map(|(value, accord)| (at, value, accord))
        };
        Self { key: key.variable, verdicts: members().filter_map(verdict).collect() }
    }
}

impl Lookup {
    fn new(question: Question<'_>, keys: &Keys<'_>, key: usize, mut pulls: Pulls, tolerance: f64) -> Self {
        // A sample may have had too few larger groups to judge them.
        pulls[Accord::Unanimous as usize] = pulls[Accord::Unanimous as usize].max(pulls[Accord::Single as usize]);
        let mut groups = HashMap::<u64, Sums>::default();
        let pairs = keys.cells[key].iter().zip(keys.cells[question.variable]);
        let known = pairs.filter(|(value, cell)| !value.is_nan() && !cell.is_nan());
        for (value, cell) in known.filter_map(|(&value, &cell)| Some((value, question.coded(cell)?))) {
            let sums = groups.entry(identity(value)).or_default();
            *sums = sums.with(cell, 1.0);
        }
        let entry = |(key, sums): (u64, Sums)| {
            sums.verdict(tolerance).map(|(value, accord)| (f64::from_bits(key), value, pulls[accord as usize]))
        };
        let mut entries: Vec<_> = groups.into_iter().filter_map(entry).filter(|entry| entry.2 > 0.0).collect();
        entries.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        Self { key, entries }
    }
}

impl Standing<'_> {
    /// The product of a prediction's distances to two quantities or classes.
    fn product(&self, at: usize, first: f32, second: f32) -> f64 {
        let guesses = self.answer.outputs[at * self.outputs..][..self.outputs].iter().enumerate();
        let term = |(output, guess)| {
            (exactly(first, output, self.outputs) - guess) * (exactly(second, output, self.outputs) - guess)
        };
        guesses.map(term).sum::<f32>().into()
    }

    fn squared_error(&self) -> f64 {
        self.cells.iter().enumerate().map(|(at, &cell)| self.product(at, cell, cell)).sum()
    }

    /// The squared error that a key's pulls would remove, and those pulls.
    fn judge(&self, trial: &Trial) -> (f64, Pulls) {
        let mut slopes = [Slope::default(); 3];
        for &(at, value, accord) in &trial.verdicts {
            slopes[accord as usize].add(self.product(at, value, self.cells[at]), self.product(at, value, value));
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
