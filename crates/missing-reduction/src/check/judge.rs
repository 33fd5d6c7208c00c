//! The judgement of one number by up to three witnesses: the normal model, the column's formula
//! and the imputer's held-out prediction.

use missing_core::Column;

use super::fence::{Fence, fence};
use super::joint::Expectation;
use super::report::Witness;
use crate::formula::Formula;
use crate::spread::{last_digit, median, noise_floor};

/// The error that a row's gaps add counts as suspect beyond this many of its deviations.
const LACK_DEVIATIONS: f64 = 4.0;
/// A formula is a law if its fence is at most this share of the normal model's.
const LAW_SHARPNESS: f64 = 0.05;
/// A witness can clear a cell if its fence is at most this many times the sharpest.
const RIVAL_WIDTH: f64 = 2.0;

/// What a witness expects of a cell, and the largest error that it allows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Opinion {
    pub witness: Witness,
    pub value: f64,
    pub allowed: f64,
    /// What it allows above the value, in a column with a long upper tail.
    pub allowed_above: f64,
}

/// The sharpest opinion of a cell, and the cell's error in units of what that allows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Judgement {
    pub opinion: Opinion,
    pub score: f64,
}

pub(super) struct FormulaWitness {
    pub formula: Formula,
    pub inputs: Vec<usize>,
    pub text: String,
    pub fence: Fence,
}

/// All that is known of one numeric column's errors.
pub(super) struct Judge {
    pub linear: Fence,
    /// The variance that gaps add in a typical row, which the fences hold already.
    pub usual_lack: f64,
    pub formula: Option<FormulaWitness>,
    pub imputer: Fence,
    /// The smallest difference between two values.
    step: f64,
    last_digit: f64,
    is_positive: bool,
    /// In a column that mostly has one value: that value, and the fence of the others about it.
    sparse: Option<(f64, f64)>,
}

impl Judge {
    pub fn new(column: &Column) -> Self {
        let mut values: Vec<f64> = column.known().map(|(_, value)| value).collect();
        values.sort_by(f64::total_cmp);
        let steps = values.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);
        let centre = median(&values);
        let others: Vec<f64> = values.iter().map(|value| value - centre).filter(|&offset| offset != 0.0).collect();
        Self {
            linear: Fence::default(),
            usual_lack: 0.0,
            formula: None,
            imputer: Fence::default(),
            step: steps.reduce(f64::min).unwrap_or(f64::INFINITY).max(6.0 * noise_floor(&values)),
            last_digit: last_digit(column),
            is_positive: column.kind().is_number() && values.get(values.len() / 20).is_some_and(|&low| low > 0.0),
            sparse: (2 * others.len() < values.len()).then(|| (centre, fence(&others))),
        }
    }

    pub fn by_formula(&self, cell: impl Fn(usize) -> f64) -> Option<Opinion> {
        let witness = self.formula.as_ref()?;
        let value = witness.formula.value(cell)?;
        let allowed = witness.fence.at(value).max(self.step / 2.0);
        Some(Opinion { witness: Witness::Formula, value, allowed, allowed_above: allowed })
    }

    /// Whether a formula's opinion is that of a law: far sharper than any regression.
    pub fn is_law(&self, opinion: Opinion) -> bool {
        opinion.allowed <= (LAW_SHARPNESS * self.linear.at(opinion.value)).max(self.step)
    }

    /// Whether an exact formula asks for a value that the column could not hold, such as 3.4 items.
    pub fn is_off_grid(&self, opinion: Opinion) -> bool {
        let off = (opinion.value - (opinion.value / self.last_digit).round() * self.last_digit).abs();
        self.formula.as_ref().is_some_and(|witness| off > witness.fence.at(opinion.value).max(1e-3 * self.last_digit))
    }

    pub fn by_model(&self, expectation: Expectation) -> Opinion {
        self.statistical(Witness::Regression, &self.linear, expectation, 1.0)
    }

    pub fn by_imputer(&self, value: f64, spread: f64, lack: f64) -> Opinion {
        self.statistical(Witness::Imputer, &self.imputer, Expectation { value, lack, shock: 0.0 }, spread)
    }

    fn statistical(
        &self,
        witness: Witness,
        fence: &Fence,
        Expectation { value, lack, .. }: Expectation,
        spread: f64,
    ) -> Opinion {
        let own = (fence.at(value) * spread).max(1.5 * self.step);
        let allowed = (own * own + LACK_DEVIATIONS.powi(2) * (lack - self.usual_lack).max(0.0)).sqrt().max(own);
        let stretch = if self.is_positive { self.linear.proportional(value) / self.linear.at(value) } else { 1.0 };
        let allowed_above = if stretch.is_finite() { allowed * stretch.max(1.0) } else { allowed };
        Opinion { witness, value, allowed, allowed_above }
    }

    /// A cell is as suspect as it is far from every witness that is nearly as sharp as the best.
    pub fn judge(&self, value: f64, opinions: &[Option<Opinion>]) -> Option<Judgement> {
        let usable =
            || opinions.iter().flatten().filter(|opinion| opinion.allowed.is_finite() && opinion.value.is_finite());
        let best = *usable().min_by(|a, b| a.allowed.total_cmp(&b.allowed))?;
        let rivals = usable().filter(|opinion| opinion.allowed <= RIVAL_WIDTH * best.allowed);
        let error = rivals.map(|opinion| (value - opinion.value).abs()).fold(f64::MAX, f64::min);
        let allowed = match self.sparse {
            Some((centre, reach)) if value != centre && best.witness != Witness::Formula => best.allowed.max(reach),
            _ if value > best.value => best.allowed_above,
            _ => best.allowed,
        };
        (!value.is_nan()).then_some(Judgement { opinion: best, score: (error / allowed).min(f64::MAX) })
    }
}
