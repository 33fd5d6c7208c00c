//! Finds stray values: slips such as 999999, and gap codes such as -200, far from all other values of a
//! column. One of them would decide a mean, a slope and a range.
//!
//! Real quantities can have very long tails, so distance alone is no evidence. The step out to a stray is
//! also measured against Hill's (1975) estimate γ of the tail: in a Pareto tail, the logarithm of the last
//! step is exponential with mean γ.

use crate::{Column, Kind, Note, NoteKind, State, decode};

/// Surveys use a few codes in a row, such as 997, 998 and 999.
const MOST_AT_AN_END: usize = 3;
/// The outermost distinct values from which a tail is judged, at most and at least.
const TAIL: usize = 10;
const SHORTEST_TAIL: usize = 5;
const OUTERMOST: usize = MOST_AT_AN_END + TAIL + 1;
const CELLS_A_TAIL_VALUE: usize = 20;
/// The cells of a value that counts as repeated.
const REPEATS: usize = 3;
/// How far out a stray lies, in spans of the other values and in units of γ: any value, and a repeated one.
const LONE: (f64, f64) = (10.0, 12.0);
const REPEATED: (f64, f64) = (2.0, 8.0);
/// How far below a column that is never negative a code lies, in the steps between its least values.
const STEPS_BELOW: f64 = 10.0;
const SAMPLED_CELLS: usize = 512;

impl Column {
    /// The known values that lie too far from all others to be among them, rising. A value within
    /// declared bounds is none.
    pub fn stray_values(&self) -> Vec<f64> {
        let Some((low, high)) = self.spec.range.filter(|&range| may_have_strays(self, range)) else {
            return Vec::new();
        };
        let (below, above) = (outermost(self.values(), -1.0), outermost(self.values(), 1.0));
        if above.len() < OUTERMOST || !(high - low).is_finite() {
            return Vec::new();
        }
        // The more cells there are, the more of the other end is itself a tail.
        let inward = (self.count(State::Known) / CELLS_A_TAIL_VALUE).clamp(MOST_AT_AN_END, OUTERMOST - 1);
        let end = |sign, values, other: &[f64]| {
            End { column: self, sign, values, far: -other[MOST_AT_AN_END], origin: -other[inward] }.strays()
        };
        let mut strays = [end(-1.0, &below, &above), end(1.0, &above, &below)].concat();
        // An open bound says nothing of how far the values reach.
        let is_declared = |value: f64| {
            let side = self.spec.bounds.map(|(least, most)| if value > above[MOST_AT_AN_END] { most } else { least });
            side.is_some_and(|side| side.abs() < f64::MAX)
                && self.spec.bounds.is_some_and(|(least, most)| (least..=most).contains(&value))
        };
        strays.retain(|&value| !is_declared(value));
        strays.sort_by(f64::total_cmp);
        strays
    }

    /// Makes the cells that hold one of its spec's strays unusable, and says how many did.
    pub(crate) fn set_strays_aside(&mut self) -> usize {
        let strays = &self.spec.strays;
        if strays.is_empty() {
            return 0;
        }
        let rows: Vec<usize> = self.known().filter(|cell| strays.contains(&cell.1)).map(|cell| cell.0).collect();
        self.blank(&rows, State::Unusable);
        rows.len()
    }

    /// Like [`set_strays_aside`](Self::set_strays_aside) for these further values, with the range of the rest.
    pub(crate) fn add_strays(&mut self, strays: &[f64]) -> usize {
        if strays.is_empty() {
            return 0;
        }
        self.spec.strays.extend(strays);
        let cells = self.set_strays_aside();
        self.spec.range = decode::range(&self.values);
        cells
    }

    /// What the user is told of so many cells with strays.
    pub(crate) fn stray_note(&self, cells: usize) -> Option<Note> {
        let (low, high) = self.spec.range.filter(|_| cells > 0)?;
        let strays: Vec<String> = self.spec.strays.iter().map(|&value| self.text_of(value)).collect();
        let text = format!(
            "kept as written and not used: {}, far from the others ({} to {}); declare a gap code to fill such cells, or bounds to use them",
            strays.join(" and "),
            self.text_of(low),
            self.text_of(high),
        );
        Some(Note::cells(NoteKind::SetAside, self.name(), cells, text))
    }
}

/// A quick look that spares most columns a pass: beyond the middle of the range, strays are all alone.
fn may_have_strays(column: &Column, (low, high): (f64, f64)) -> bool {
    if column.kind() == Kind::Integer && high - low < (OUTERMOST - 1) as f64 {
        return false;
    }
    let stride = column.values().len().div_ceil(SAMPLED_CELLS);
    let sample: Vec<f64> = column.values().iter().copied().step_by(stride).collect();
    let (below, above) = (outermost(&sample, -1.0), outermost(&sample, 1.0));
    let (Some(least), Some(&most)) = (below.get(MOST_AT_AN_END).map(|value| -value), above.get(MOST_AT_AN_END)) else {
        return true;
    };
    most <= least.midpoint(high) || least >= most.midpoint(low) || (low < 0.0 && least >= 0.0)
}

/// The greatest distinct values of `sign` times the cells, falling.
fn outermost(values: &[f64], sign: f64) -> Vec<f64> {
    let (mut kept, mut floor) = (Vec::<f64>::with_capacity(OUTERMOST + 1), f64::NEG_INFINITY);
    for run in values.chunks(64) {
        // Without a branch for each value, the test of a run becomes vector instructions.
        if !run.iter().fold(false, |found, value| found | (sign * value > floor)) {
            continue;
        }
        for value in run.iter().map(|value| sign * value) {
            if value > floor && !kept.contains(&value) {
                kept.insert(kept.partition_point(|&other| other > value), value);
                kept.truncate(OUTERMOST);
                floor = kept.get(OUTERMOST - 1).copied().unwrap_or(floor);
            }
        }
    }
    kept
}

/// One end of a column, turned by `sign` so that outwards is upwards.
struct End<'a> {
    column: &'a Column,
    sign: f64,
    /// Its outermost distinct values, falling.
    values: &'a [f64],
    /// The other end, short of any strays there.
    far: f64,
    /// Where the tail is measured from, if that is short of the tail.
    origin: f64,
}

impl End<'_> {
    fn strays(&self) -> Vec<f64> {
        let count = (1..=MOST_AT_AN_END).rev().find(|&count| self.stand_apart(count)).unwrap_or(0);
        self.values[..count].iter().map(|value| self.sign * value).collect()
    }

    /// Whether the `count` outermost values are strays.
    fn stand_apart(&self, count: usize) -> bool {
        let (outer, inner) = self.values.split_at(count);
        let origin = if self.origin < self.values[OUTERMOST - 1] { self.origin } else { self.far };
        let tail: Vec<f64> =
            inner.iter().take(TAIL + 1).map(|value| value - origin).take_while(|&length| length > 0.0).collect();
        let Some((&base, tail)) = tail.split_last().filter(|split| split.1.len() >= SHORTEST_TAIL) else {
            return false;
        };
        let (gap, span, step) =
            (outer[count - 1] - inner[0], inner[0] - self.far, (tail[0] - base) / tail.len() as f64);
        let hill = tail.iter().map(|length| (length / base).ln()).sum::<f64>() / tail.len() as f64;
        let is_beyond = |(spans, hills): (f64, f64)| gap >= spans * span && (gap / tail[0]).ln_1p() > hills * hill;
        let is_negative = self.column.kind().is_number() && self.sign < 0.0 && outer[count - 1] > 0.0;
        let is_below = is_negative && gap >= STEPS_BELOW * step && (inner[0] <= 0.0 || gap >= REPEATED.0 * span);
        if !is_below && !is_beyond(REPEATED) {
            return false;
        }
        let cells_of = |value: &f64| self.column.values().iter().filter(|&&cell| cell == self.sign * value).count();
        let cells: Vec<usize> = outer.iter().map(cells_of).collect();
        let is_repeated = cells.iter().any(|&cells| cells >= REPEATS);
        // A code is typed, so it is short. 0 is too often a true amount.
        let is_typed = |&value: &f64| (value * 100.0).round() / 100.0 == value;
        let is_code = is_repeated
            && outer.iter().all(|value| is_typed(value) && (*value != 0.0 || !self.column.kind().is_number()));
        // Several values that recur are a further kind of row, unless they end in a code of nines.
        let is_one_kind = count == 1 || !is_repeated || outer[0].abs().to_string().starts_with("99");
        let is_minority = 2 * cells.iter().sum::<usize>() < self.column.count(State::Known);
        (is_code && is_below) || (is_one_kind && is_minority && is_beyond(if is_code { REPEATED } else { LONE }))
    }
}
