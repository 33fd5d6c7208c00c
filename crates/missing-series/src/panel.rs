//! Series as arrays: the slots of each unit in order of time, one unit after another.

use std::ops::Range;

use missing_core::{Error, Result, State};

/// One or more series of the same variables.
#[derive(Clone, Debug)]
pub struct Panel {
    /// The time of each slot, in steps. It rises within a unit.
    pub times: Vec<f64>,
    /// The slots of each unit. None is empty.
    pub units: Vec<Range<usize>>,
    /// Whether times are whole, and each unit has a slot for every step of its span.
    pub is_regular: bool,
    /// The lengths in steps of the calendar's cycles, rising; `None` if one is to be sought.
    pub cycles: Option<Vec<f64>>,
    /// What was measured.
    pub variables: Vec<Variable>,
}

/// A quantity with a cell for each slot.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The known values, and NaN for all others.
    pub values: Vec<f64>,
    /// Which cells are known, and which are gaps. A slot without a row is neither.
    pub states: Vec<State>,
    /// Whether it is to be estimated, or only helps.
    pub is_target: bool,
}

impl Variable {
    /// A target whose NaNs are gaps.
    pub fn new(values: Vec<f64>) -> Self {
        let states = values.iter().map(|value| if value.is_nan() { State::Lost } else { State::Known }).collect();
        Self { values, states, is_target: true }
    }

    /// The slots of its gaps, rising.
    pub fn gaps(&self) -> Vec<usize> {
        (0..self.states.len()).filter(|&slot| self.states[slot].is_gap()).collect()
    }
}

impl Panel {
    /// One regular series, with a slot for each value of the variables.
    pub fn series(variables: Vec<Variable>) -> Self {
        let slots = variables.first().map_or(0, |variable| variable.values.len());
        let (times, units) =
            ((0..slots).map(|slot| slot as f64).collect(), Vec::from_iter((slots > 0).then_some(0..slots)));
        Self { times, units, is_regular: true, cycles: None, variables }
    }

    /// The number of slots.
    pub fn slots(&self) -> usize {
        self.times.len()
    }

    /// Refuses a panel that is not as its fields describe it.
    pub(crate) fn check(&self) -> Result<()> {
        let follows = |pair: &[f64]| if self.is_regular { pair[1] - pair[0] == 1.0 } else { pair[1] > pair[0] };
        let is_series =
            |times: &[f64]| !times.is_empty() && times.iter().all(|it| it.is_finite()) && times.windows(2).all(follows);
        let next = |end: usize, unit: &Range<usize>| {
            (unit.start == end && self.times.get(unit.clone()).is_some_and(is_series)).then_some(unit.end)
        };
        let is_whole = |own: &Variable| own.values.len() == self.slots() && own.states.len() == self.slots();
        if self.cells() == 0
            || self.units.iter().try_fold(0, next) != Some(self.slots())
            || !self.variables.iter().all(is_whole)
        {
            return Err(Error::Mismatch(
                "a panel needs variables with a cell for each slot, and units whose times rise".into(),
            ));
        }
        Ok(())
    }

    pub(crate) fn cells(&self) -> usize {
        self.slots() * self.variables.len()
    }

    /// The first time and the last.
    pub(crate) fn span(&self) -> (f64, f64) {
        let ends = self.units.iter().map(|unit| (self.times[unit.start], self.times[unit.end - 1]));
        ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
    }

    /// The length of the unit of the median slot.
    pub fn usual_length(&self) -> usize {
        let mut lengths = Vec::from_iter(self.units.iter().map(Range::len));
        lengths.sort_unstable();
        let mut passed = 0;
        let reaches_half = |length: &usize| {
            passed += length;
            2 * passed >= self.slots()
        };
        lengths.into_iter().find(reaches_half).unwrap_or(0)
    }

    /// Each unit that has some of these rising slots, with their places in the list.
    pub(crate) fn by_unit<'a>(&'a self, slots: &'a [usize]) -> impl Iterator<Item = (usize, Range<usize>)> + 'a {
        let mut end = 0;
        self.units.iter().enumerate().filter_map(move |(at, unit)| {
            let start = end;
            end += slots[start..].iter().take_while(|&&slot| slot < unit.end).count();
            (end > start).then_some((at, start..end))
        })
    }
}

/// The mean of the values that are not NaN.
pub(crate) fn known_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let known = values.into_iter().filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

/// The root mean square of the values that are not NaN, or 1 if that is nothing.
pub(crate) fn known_size(values: impl IntoIterator<Item = f64>) -> f64 {
    known_mean(values.into_iter().map(|value| value * value))
        .map(f64::sqrt)
        .filter(|size| size.is_normal())
        .unwrap_or(1.0)
}
