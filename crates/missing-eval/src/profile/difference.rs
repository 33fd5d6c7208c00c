//! One difference between the rows with a gap and the rest, in figures and in words.

use missing_core::text::{brief, listed, percent};
use missing_core::{Column, Kind, Role, Table};
use missing_numeric::statistics::{mean, median, quantile};
use serde::Serialize;

use super::binned::{Direction, Tested};
use super::gap_map::Gapped;
use super::share;
use crate::Buckets;

/// A stretch without any known value counts only if chance would have put this many in it.
const LEAST_EXPECTED_KNOWN: f64 = 8.0;

/// The rows with a gap against the rest, in one other column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The other column.
    pub column: String,
    /// Whether it is the target.
    pub is_target: bool,
    /// The label or single value whose share differs most, if that is the difference.
    pub label: Option<String>,
    /// Where the gap rows lie.
    pub direction: Direction,
    /// The mean, or the share of the label, in the rows with the gap.
    pub with_gap: f64,
    /// The same in the rest.
    pub rest: f64,
    /// The share of the gap rows that know this column, times that of the other rows.
    pub coverage: f64,
    /// Cliff's delta, from -1 to 1: how much more often a gap row is above another row than
    /// below it. For a label this is the difference of the shares.
    pub effect: f64,
    /// The p-value of this comparison alone.
    pub p_value: f64,
    /// The p-value after Holm's correction for all comparisons of the profile.
    pub adjusted_p_value: f64,
    /// Whether that is below 0.05 and the effect at least 0.05.
    pub clear: bool,
    /// The figures in words, such as `mean 209 against 133`.
    pub text: String,
    /// The part of this column in which the other is never known, if there is one.
    pub unobserved: Option<Unobserved>,
    /// The buckets of the two counts.
    pub buckets: Buckets,
    /// The rows with the gap in each bucket.
    pub gap_counts: Vec<usize>,
    /// The other rows in each bucket.
    pub rest_counts: Vec<usize>,
}

/// A kind of row in which a column is never known.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unobserved {
    /// The kind, in words such as `age is below 8`.
    pub condition: String,
    /// The rows of that kind.
    pub rows: usize,
}

/// The known values of a column on each side of a gap.
struct Sides<'a> {
    column: &'a Column,
    with_gap: Vec<f64>,
    rest: Vec<f64>,
}

impl Difference {
    pub(super) fn describe(table: &Table, gapped: &Gapped, tested: &Tested) -> Self {
        let (column, finding) = (table.column(tested.column), tested.finding);
        let sides = Sides::new(column, gapped);
        let centre = |values: &[f64]| match finding.value {
            Some(one) => share(values.iter().filter(|&&value| value == one).count(), values.len()),
            None => mean(values).unwrap_or_default(),
        };
        let buckets = Buckets::of(column, &sides.with_gap);
        let mut difference = Self {
            column: column.name().into(),
            is_target: column.role() == Role::Target,
            label: finding.value.map(|value| column.text_of(value)),
            direction: finding.direction,
            with_gap: centre(&sides.with_gap),
            rest: centre(&sides.rest),
            coverage: finding.coverage,
            effect: finding.effect,
            p_value: finding.p_value,
            adjusted_p_value: tested.adjusted_p_value,
            clear: tested.is_clear(),
            text: String::new(),
            unobserved: if tested.is_clear() { sides.unobserved() } else { None },
            gap_counts: buckets.count(&sides.with_gap),
            rest_counts: buckets.count(&sides.rest),
            buckets,
        };
        difference.text = difference.in_words(&sides);
        difference
    }

    /// The labels of the gap rows with their counts, such as `Adelie 6, Gentoo 5`.
    pub fn label_counts(&self) -> Option<String> {
        let Buckets::Labels { names, .. } = &self.buckets else { return None };
        let present = names.iter().zip(&self.gap_counts).filter(|bucket| *bucket.1 > 0);
        Some(present.map(|(name, count)| format!("{name} {count}")).collect::<Vec<_>>().join(", "))
    }

    fn in_words(&self, sides: &Sides) -> String {
        if let Some(label) = &self.label {
            let noun = if sides.column.kind().is_number() { "value " } else { "" };
            return format!("{noun}{label} in {} against {}", percent(self.with_gap), percent(self.rest));
        }
        let shown = |value: Option<f64>| value_in_brief(sides.column, value.unwrap_or_default());
        let middle_half =
            |values: &[f64]| format!("{} to {}", shown(quantile(values, 0.25)), shown(quantile(values, 0.75)));
        match self.direction {
            Direction::Middle | Direction::Ends => {
                format!("middle half {} against {}", middle_half(&sides.with_gap), middle_half(&sides.rest))
            }
            // A few extreme values can turn the means against the ranks.
            _ if self.clear && (self.with_gap > self.rest) != (self.effect > 0.0) => {
                format!("median {} against {}", shown(median(&sides.with_gap)), shown(median(&sides.rest)))
            }
            _ => format!("mean {} against {}", shown(Some(self.with_gap)), shown(Some(self.rest))),
        }
    }
}

impl<'a> Sides<'a> {
    fn new(column: &'a Column, gapped: &Gapped) -> Self {
        let values = column.values();
        let with_gap = gapped.rows.ones().map(|row| values[row]).filter(|value| !value.is_nan()).collect();
        let mut rest = values.to_vec();
        gapped.rows.ones().for_each(|row| rest[row] = f64::NAN);
        rest.retain(|value| !value.is_nan());
        Self { column, with_gap, rest }
    }

    fn unobserved(&self) -> Option<Unobserved> {
        let known_share = share(self.rest.len(), self.rest.len() + self.with_gap.len());
        let is_beyond_chance = |rows: usize| rows as f64 * known_share >= LEAST_EXPECTED_KNOWN;
        let (condition, rows) =
            if self.column.kind().is_label() { self.unseen_labels(is_beyond_chance) } else { self.unseen_end()? };
        let condition = format!("{} is {condition}", self.column.name());
        (is_beyond_chance(rows) && rows * 5 >= self.with_gap.len()).then_some(Unobserved { condition, rows })
    }

    fn unseen_labels(&self, is_beyond_chance: impl Fn(usize) -> bool) -> (String, usize) {
        let mut rows = vec![0; self.column.levels().len()];
        self.with_gap.iter().for_each(|&code| rows[code as usize] += 1);
        self.rest.iter().for_each(|&code| rows[code as usize] = 0);
        let unseen: Vec<usize> = (0..rows.len()).filter(|&code| is_beyond_chance(rows[code] * 2)).collect();
        let names: Vec<&String> = unseen.iter().map(|&code| &self.column.levels()[code]).collect();
        let condition = format!("{}{}", if names.len() > 1 { "one of " } else { "" }, listed(&names, 4));
        (condition, unseen.iter().map(|&code| rows[code]).sum())
    }

    fn unseen_end(&self) -> Option<(String, usize)> {
        let (low, high) = (self.rest.iter().copied().reduce(f64::min)?, self.rest.iter().copied().reduce(f64::max)?);
        let below = self.with_gap.iter().filter(|&&value| value < low).count();
        let above = self.with_gap.iter().filter(|&&value| value > high).count();
        Some(if below >= above {
            (format!("below {}", self.column.text_of(low)), below)
        } else {
            (format!("above {}", self.column.text_of(high)), above)
        })
    }
}

/// A statistic of a quantity for people to read: three digits, or a date or time.
fn value_in_brief(column: &Column, value: f64) -> String {
    match column.kind() {
        Kind::Number | Kind::Integer | Kind::Duration => {
            // Years and the like differ only in their later digits.
            let narrowness = column.spec().range.map_or(1.0, |(low, high)| value.abs() / (high - low));
            brief(value, 3 + (narrowness / 2.0).log10().clamp(0.0, 6.0).ceil() as usize)
        }
        _ => column.text_of(value.round()),
    }
}
