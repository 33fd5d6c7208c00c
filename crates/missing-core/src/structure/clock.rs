//! Counts a table's time in steps, and tells whether its rows keep to a grid.

use super::calendar::{SECONDS_A_DAY, SECONDS_A_MONTH, in_months, keeps_day_of_month, seconds_in};
use super::sequences::Sequences;
use crate::Kind;

/// A row may be early or late by this share of a step.
const MOST_JITTER: f64 = 0.2;
const LEAST_ON_GRID: f64 = 0.9;
/// A grid with more steps for each row is vast.
const MOST_STEPS_A_ROW: f64 = 5.0;
/// By so many seconds local clocks go forward and back.
const CLOCK_CHANGE: f64 = 3600.0;
const SHORTEST_MONTH: f64 = 27.5 * SECONDS_A_DAY;

/// The time of each row in steps.
#[derive(Clone, Debug)]
pub struct Clock {
    positions: Vec<f64>,
    is_regular: bool,
    step_seconds: Option<f64>,
}

impl Clock {
    /// The row's time in steps since the table's first time, or NaN if it is not known. On a regular grid it is a
    /// whole number, so that a stray row between two steps shares the nearer one.
    pub fn position(&self, row: usize) -> f64 {
        self.positions[row]
    }

    /// Whether nearly all rows lie on a grid that has, within the spans of the units, at most five steps for each row.
    pub fn is_regular(&self) -> bool {
        self.is_regular
    }

    /// The mean length of a step; `None` if the time is a plain number.
    pub fn step_seconds(&self) -> Option<f64> {
        self.step_seconds
    }

    /// Each unit's rows are its steps.
    pub(super) fn of_file_order(height: usize, sequences: &Sequences) -> Self {
        let mut positions = vec![f64::NAN; height];
        for (at, &row) in sequences.iter().flat_map(|rows| rows.iter().enumerate()) {
            positions[row as usize] = at as f64;
        }
        Self { positions, is_regular: true, step_seconds: None }
    }

    pub(super) fn of(times: &[f64], kind: Kind, sequences: &Sequences) -> Self {
        let pairs = Vec::from_iter(sequences.some_pairs().iter().map(|pair| (times[pair.0], times[pair.1])));
        let months =
            follows_calendar(&pairs, kind).then(|| Vec::from_iter(times.iter().map(|&it| in_months(kind, it))));
        let seconds = if months.is_some() { Some(SECONDS_A_MONTH) } else { seconds_in(kind) };
        let axis = Axis {
            times: months.as_deref().unwrap_or(times),
            sequences,
            counts_seconds: seconds == Some(1.0),
            counts_months: months.is_some(),
        };
        let steps = axis.likely_steps();
        let on_grid = steps.iter().find_map(|&step| Some((step, axis.positions_on_grid(step)?)));
        let (is_regular, commonest) = (on_grid.is_some(), steps.first().copied().unwrap_or(1.0));
        let (step, positions) = on_grid.unwrap_or_else(|| (commonest, axis.positions(commonest).collect()));
        Self { positions, is_regular, step_seconds: seconds.map(|seconds| seconds * step) }
    }
}

impl PartialEq for Clock {
    fn eq(&self, other: &Self) -> bool {
        let bits = |position: &f64| position.to_bits();
        (self.is_regular, self.step_seconds) == (other.is_regular, other.step_seconds)
            && self.positions.iter().map(bits).eq(other.positions.iter().map(bits))
    }
}

/// Whether months explain the steps between these pairs of times as well as any fixed length does.
fn follows_calendar(pairs: &[(f64, f64)], kind: Kind) -> bool {
    let Some(seconds) = seconds_in(kind).filter(|_| matches!(kind, Kind::Date | Kind::DateTime)) else { return false };
    let steps = sorted_steps(pairs.iter().map(|pair| pair.1 - pair.0));
    steps.get(steps.len() / 10).is_some_and(|short| short * seconds >= SHORTEST_MONTH) && {
        let fixed = commonest(&steps)[0];
        let monthly = pairs.iter().filter(|pair| pair.0 < pair.1 && keeps_day_of_month(kind, pair.0, pair.1));
        monthly.count() >= steps.iter().filter(|&step| step % fixed == 0.0).count()
    }
}

/// The steps forwards, without the last digits in which steps of a tenth differ.
fn sorted_steps(steps: impl Iterator<Item = f64>) -> Vec<f64> {
    let tidy = |step: f64| if step > 1e-4 { (step * 1e6).round() / 1e6 } else { step };
    let mut steps: Vec<f64> = steps.map(tidy).filter(|&step| step > 0.0 && step.is_finite()).collect();
    steps.sort_by(f64::total_cmp);
    steps
}

/// The longest run of equal values, and of several the first.
fn commonest(sorted: &[f64]) -> &[f64] {
    sorted.chunk_by(|a, b| a == b).rev().max_by_key(|equal| equal.len()).unwrap_or_default()
}

/// Times on a scale on which steps are equally long.
struct Axis<'a> {
    times: &'a [f64],
    sequences: &'a Sequences,
    counts_seconds: bool,
    counts_months: bool,
}

impl Axis<'_> {
    /// The commonest step, and then the shortest that is not rare.
    fn likely_steps(&self) -> Vec<f64> {
        let pairs = self.sequences.some_pairs();
        let steps = sorted_steps(pairs.iter().map(|&(row, next)| self.times[next] - self.times[row]));
        let near = |step: &f64| {
            let below = |factor: f64| steps.partition_point(|other| *other <= step * factor);
            &steps[below(1.0 - MOST_JITTER)..below(1.0 + MOST_JITTER)]
        };
        let groups = [steps.iter().rev().map(near).max_by_key(|it| it.len()), steps.get(steps.len() / 20).map(near)];
        let mut likely: Vec<f64> = groups.into_iter().flatten().filter_map(|alike| self.step_among(alike)).collect();
        likely.dedup();
        likely
    }

    /// The step that was meant by these, which differ only by jitter.
    fn step_among(&self, alike: &[f64]) -> Option<f64> {
        let (middle, equal) = (*alike.get(alike.len() / 2)?, commonest(alike));
        if self.counts_months {
            return Some(middle.round().max(1.0));
        }
        if 2 * equal.len() > alike.len() {
            return Some(equal[0]);
        }
        // Over all rows the jitter cancels, which it does not in a sample.
        let pairs = self.sequences.iter().flat_map(|rows| rows.windows(2));
        let steps = pairs.map(|pair| self.times[pair[1] as usize] - self.times[pair[0] as usize]);
        let single = steps.filter(|step| (step / middle).round() == 1.0);
        let (count, sum) = single.fold((0.0, 0.0), |(count, sum), step| (count + 1.0, sum + step));
        let mean = sum / count;
        let mut round = [3600.0, 60.0, 1.0].into_iter().map(|unit: f64| (mean / unit).round() * unit);
        Some(round.find(|round| (round / mean - 1.0).abs() < 0.005).unwrap_or(mean)).filter(|step| step.is_finite())
    }

    fn positions(&self, step: f64) -> impl Iterator<Item = f64> {
        let first = self.times.iter().copied().fold(f64::INFINITY, f64::min);
        self.times.iter().map(move |time| (time - first) / step)
    }

    /// Each row is counted from the last one on the grid, so that a logger may drift, or start again at another minute.
    fn positions_on_grid(&self, step: f64) -> Option<Vec<f64>> {
        let mut positions: Vec<f64> = self.positions(step).map(f64::round).collect();
        let (mut moves, mut strays, mut steps, mut rows_in_all) = (0.0, 0.0, 0.0, 0.0);
        for rows in self.sequences.iter() {
            let mut anchor = rows[0] as usize;
            for (before, row) in rows.windows(2).map(|pair| (pair[0] as usize, pair[1] as usize)) {
                if self.times[row] == self.times[before] {
                    positions[row] = positions[before];
                    continue;
                }
                let since = |from: usize| self.times[row] - self.times[from];
                let counted = |from: usize| Some(positions[from] + self.whole_steps(since(from), step)?);
                let on_grid = counted(anchor).or_else(|| counted(before));
                let position = on_grid.unwrap_or_else(|| positions[anchor] + (since(anchor) / step).round());
                positions[row] = position.max(positions[before]);
                moves += 1.0;
                if on_grid.is_some() { anchor = row } else { strays += 1.0 }
            }
            steps += positions[rows[rows.len() - 1] as usize] - positions[rows[0] as usize] + 1.0;
            rows_in_all += rows.len() as f64;
        }
        (moves - strays >= LEAST_ON_GRID * moves && steps <= MOST_STEPS_A_ROW * rows_in_all).then_some(positions)
    }

    /// How many steps make up a span, if one or more do.
    fn whole_steps(&self, span: f64, step: f64) -> Option<f64> {
        let within = |span: f64, jitter: f64| {
            let steps = (span / step).round();
            (steps >= 1.0 && (span / step - steps).abs() <= jitter).then_some(steps)
        };
        let spans_change = self.counts_seconds && step >= 2.0 * CLOCK_CHANGE;
        let changed = || within(span - CLOCK_CHANGE, 0.0).or_else(|| within(span + CLOCK_CHANGE, 0.0));
        within(span, MOST_JITTER).or_else(|| spans_change.then(changed).flatten())
    }
}
