//! Counts a table's time in steps, and tells whether its rows keep to a grid.

use super::calendar::{
    SECONDS_A_DAY, SECONDS_A_MONTH, in_months, keeps_day_of_month, months_after, seconds_in, weekday,
};
use super::closed::Closed;
use super::sequences::Sequences;
use super::time::Time;
use crate::{Kind, Table};

/// A row may be early or late by this share of a step.
const MOST_JITTER: f64 = 0.2;
const LEAST_ON_GRID: f64 = 0.9;
/// A grid with more steps for each row is vast.
pub(super) const MOST_STEPS_A_ROW: f64 = 5.0;
/// Soon past this many steps, an `f64` cannot tell one from the next.
const MOST_STEPS: f64 = 1e15;
/// By so many seconds local clocks go forward and back.
const CLOCK_CHANGE: f64 = 3600.0;
const SHORTEST_MONTH: f64 = 27.5 * SECONDS_A_DAY;

/// The time of each row in steps.
#[derive(Clone, Debug)]
pub struct Clock {
    time: Time,
    positions: Vec<f64>,
    /// In months if it counts those, and else in the unit of the time.
    step: f64,
    counts_months: bool,
    keeps_grid: bool,
    is_regular: bool,
    closed: Closed,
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
        Some(self.step * if self.counts_months { SECONDS_A_MONTH } else { seconds_in(self.time.kind)? })
    }

    /// Each row's time as a value of [`kind`](Self::kind), or NaN. Parts and period labels give a date or a timestamp.
    pub fn times(&self) -> &[f64] {
        &self.time.values
    }

    /// What the times are.
    pub fn kind(&self) -> Kind {
        self.time.kind
    }

    /// One of [`times`](Self::times) as text, for the table that the clock is of.
    pub fn text_of(&self, table: &Table, time: f64) -> String {
        self.time.text(table, time)
    }

    /// The indices of the columns that spell the time; none for the file's order.
    pub fn columns(&self) -> &[usize] {
        &self.time.columns
    }

    /// Whether nearly all rows lie on a grid, however vast.
    pub fn keeps_grid(&self) -> bool {
        self.keeps_grid
    }

    /// Whether the series never has some steps of each day, week or year, such as weekends. They have positions, but
    /// are not absent.
    pub fn has_closed_steps(&self) -> bool {
        !self.closed.is_none()
    }

    /// How many steps lie between two rows of a unit, the earlier first, without the closed ones; 0 without a grid.
    pub fn steps_between(&self, row: usize, later: usize) -> usize {
        let open_before = |position| self.closed.open_before(position);
        if self.keeps_grid {
            (open_before(self.positions[later]) - open_before(self.positions[row] + 1.0)) as usize
        } else {
            0
        }
    }

    /// The times of those steps.
    pub fn times_between(&self, row: usize, later: usize) -> impl Iterator<Item = f64> {
        let first = self.closed.open_before(self.positions[row] + 1.0);
        // A stray row between two steps must not pass its offset on.
        let is_round = |row: usize| self.times()[row] % self.step == 0.0;
        let from_later = !self.counts_months && !is_round(row) && is_round(later);
        let (from, other) = if from_later { (later, row) } else { (row, later) };
        (0..self.steps_between(row, later))
            .map(move |at| self.time_at(self.closed.nth_open(first + at as f64), from, other))
    }

    /// The time some open steps after a row, or before it. `other` is another row of its unit.
    pub(super) fn time_beyond(&self, row: usize, other: usize, steps: f64) -> f64 {
        self.time_at(self.closed.nth_open(self.closed.open_before(self.positions[row]) + steps), row, other)
    }

    fn time_at(&self, position: f64, from: usize, other: usize) -> f64 {
        let (span, times) = ((position - self.positions[from]) * self.step, self.times());
        if self.counts_months {
            return months_after(self.kind(), times[from], span, times[other]).unwrap_or(f64::NAN);
        }
        times[from] + span
    }

    pub(super) fn time(&self) -> &Time {
        &self.time
    }

    /// The step, if it is a number of months.
    pub(super) fn months(&self) -> Option<f64> {
        self.counts_months.then_some(self.step)
    }

    /// The step in the unit of the time, if the rows keep to one.
    pub(super) fn fixed_step(&self) -> Option<f64> {
        (self.keeps_grid && !self.counts_months).then_some(self.step)
    }

    pub(super) fn of(time: Time, sequences: &Sequences) -> Self {
        let (times, kind) = (&time.values[..], time.kind);
        let pairs = Vec::from_iter(sequences.some_pairs().iter().map(|pair| (times[pair.0], times[pair.1])));
        let counts_months = follows_calendar(&pairs, kind);
        let months = counts_months.then(|| Vec::from_iter(times.iter().map(|&time| in_months(kind, time))));
        let counts_seconds = !counts_months && seconds_in(kind) == Some(1.0);
        let axis = Axis { times: months.as_deref().unwrap_or(times), sequences, counts_seconds, counts_months };
        let (step, positions, keeps_grid) =
            if time.is_file_order() { (1.0, places_in_units(times.len(), sequences), true) } else { axis.count() };
        let steps = steps_in_spans(&positions, sequences);
        let is_regular = keeps_grid && !is_vast(steps, sequences);
        let mut clock =
            Self { time, positions, step, counts_months, keeps_grid, is_regular, closed: Closed::default() };
        if keeps_grid && steps > sequences.rows() as f64 {
            clock.closed = clock.closed_steps(steps).unwrap_or_default();
        }
        clock
    }

    fn closed_steps(&self, steps: f64) -> Option<Closed> {
        let seconds = self.step_seconds().filter(|_| matches!(self.kind(), Kind::Date | Kind::DateTime))?;
        let cycles = match self.months() {
            Some(months) => vec![12.0 / months],
            None => vec![7.0 * SECONDS_A_DAY / seconds, SECONDS_A_DAY / seconds],
        };
        let can_count = |length: &f64| {
            length.fract() == 0.0 && (2.0..=MOST_STEPS_A_ROW * self.positions.len() as f64).contains(length)
        };
        let in_cycle = |length: f64| Closed::in_cycle(&self.positions, steps, length as usize);
        let weekends = || {
            let first = self.times().iter().copied().fold(f64::INFINITY, f64::min);
            Closed::weekends(&self.positions, weekday(self.kind(), first).filter(|_| seconds == SECONDS_A_DAY)?)
        };
        cycles.into_iter().filter(can_count).find_map(in_cycle).or_else(weekends)
    }
}

/// In the file's order, each unit's rows are its steps.
fn places_in_units(height: usize, sequences: &Sequences) -> Vec<f64> {
    let mut positions = vec![f64::NAN; height];
    for (at, &row) in sequences.iter().flat_map(|rows| rows.iter().enumerate()) {
        positions[row as usize] = at as f64;
    }
    positions
}

fn steps_in_spans(positions: &[f64], sequences: &Sequences) -> f64 {
    sequences.iter().map(|rows| positions[rows[rows.len() - 1] as usize] - positions[rows[0] as usize] + 1.0).sum()
}

fn is_vast(steps: f64, sequences: &Sequences) -> bool {
    steps > MOST_STEPS_A_ROW * sequences.rows() as f64
}

impl PartialEq for Clock {
    fn eq(&self, other: &Self) -> bool {
        let bits = |position: &f64| position.to_bits();
        (self.is_regular, self.step_seconds()) == (other.is_regular, other.step_seconds())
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
    /// The step, each row's position, and whether those are on a grid.
    fn count(&self) -> (f64, Vec<f64>, bool) {
        let steps = self.likely_steps();
        let commonest = steps.first().copied().unwrap_or(1.0);
        let on_grid = |&step: &f64| {
            let positions = self.positions_on_grid(step)?;
            // Any dates lie on a vast grid of days.
            let counts = step == commonest || !is_vast(steps_in_spans(&positions, self.sequences), self.sequences);
            counts.then_some((step, positions, true))
        };
        steps.iter().find_map(on_grid).unwrap_or_else(|| (commonest, self.positions(commonest).collect(), false))
    }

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
        let (mut moves, mut strays) = (0.0, 0.0);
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
        }
        let can_count = !positions.iter().any(|&position| position > MOST_STEPS);
        (moves - strays >= LEAST_ON_GRID * moves && can_count).then_some(positions)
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
