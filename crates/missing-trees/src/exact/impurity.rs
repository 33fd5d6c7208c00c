//! Gini's impurity and entropy of two sides, kept up to date as groups move between them.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
use std::marker::PhantomData;

use super::groups::Groups;

/// Scores that differ by less than this are tied, whatever rounding did to them.
pub(super) const TIE: f64 = 1e-7;

/// An impurity times the weight of the rows, from a sum of one term for each class.
pub(super) trait Impurity: Default {
    fn term(weight: f64) -> f64;
    fn of(total: f64, sum_of_terms: f64) -> f64;
}

#[derive(Default)]
pub(super) struct Gini;

impl Impurity for Gini {
    #[inline]
    fn term(weight: f64) -> f64 {
        weight * weight
    }

    #[inline]
    fn of(total: f64, squares: f64) -> f64 {
        if total > 0.0 { total - squares / total } else { 0.0 }
    }
}

/// In nats.
#[derive(Default)]
pub(super) struct Entropy;

impl Impurity for Entropy {
    /// `x ln x`, by a series that is quicker than the system's logarithm and the same on every system.
    #[inline]
    fn term(weight: f64) -> f64 {
        let weight = if weight > f64::MIN_POSITIVE { weight } else { f64::MIN_POSITIVE };
        let exponent = (weight.to_bits() as i64 - FRAC_1_SQRT_2.to_bits() as i64) >> 52;
        let near_one = f64::from_bits((weight.to_bits() as i64 - (exponent << 52)) as u64);
        let s = (near_one - 1.0) / (near_one + 1.0);
        let (s2, s4) = (s * s, s * s * (s * s));
        let low = (2.0 + s2 * (2.0 / 3.0)) + s4 * (2.0 / 5.0 + s2 * (2.0 / 7.0));
        let high = (2.0 / 9.0 + s2 * (2.0 / 11.0)) + s4 * (2.0 / 13.0 + s2 * (2.0 / 15.0));
        weight * (exponent as f64 * LN_2 + s * (low + s4 * s4 * high))
    }

    #[inline]
    fn of(total: f64, terms: f64) -> f64 {
        Self::term(total) - terms
    }
}

/// The rows on one side of a split.
#[derive(Default)]
pub(super) struct Side<I> {
    /// By class, its weight and its term.
    classes: Vec<(f64, f64)>,
    pub weight: f64,
    terms: f64,
    impurity: PhantomData<I>,
}

impl<I: Impurity> Side<I> {
    /// Starts again with these weights of the classes.
    pub fn reset(&mut self, weights: impl Iterator<Item = f64>) {
        self.classes.clear();
        self.classes.extend(weights.map(|weight| (weight, if weight == 0.0 { 0.0 } else { I::term(weight) })));
        (self.weight, self.terms) =
            self.classes.iter().fold((0.0, 0.0), |sums, class| (sums.0 + class.0, sums.1 + class.1));
    }

    #[inline]
    pub fn impurity(&self) -> f64 {
        I::of(self.weight, self.terms)
    }

    /// Moves some `(class, weight)` cells to the other side.
    #[inline]
    pub fn give(&mut self, cells: &[(u32, f64)], other: &mut Self) {
        let (mut moved, mut lost, mut gained) = (0.0, 0.0, 0.0);
        for &(class, weight) in cells {
            let change = |class: &mut (f64, f64), by: f64| {
                let before = class.1;
                *class = (class.0 + by, I::term(class.0 + by));
                class.1 - before
            };
            lost += change(&mut self.classes[class as usize], -weight);
            gained += change(&mut other.classes[class as usize], weight);
            moved += weight;
        }
        (self.weight, self.terms) = (self.weight - moved, self.terms + lost);
        (other.weight, other.terms) = (other.weight + moved, other.terms + gained);
    }
}

/// The best place to divide a sequence of groups.
#[derive(Clone, Copy)]
pub(super) struct Division {
    /// How many groups go left.
    pub left_groups: usize,
    pub left_weight: f64,
    /// The impurity of both sides together.
    pub impurity: f64,
    /// How many places were allowed.
    pub places: usize,
}

/// Both sides of a split that is being tried.
#[derive(Default)]
pub(super) struct Sides<I> {
    pub left: Side<I>,
    pub right: Side<I>,
}

impl<I: Impurity> Sides<I> {
    /// Puts every group on the right, and the gaps on the given side or aside.
    pub fn reset(&mut self, groups: &Groups, gap_side: Option<usize>) {
        let gaps_on =
            |side: usize| groups.gaps.iter().map(move |&weight| if gap_side == Some(side) { weight } else { 0.0 });
        self.left.reset(gaps_on(0));
        self.right.reset(gaps_on(1).zip(&groups.known).map(|(gaps, known)| gaps + known));
    }

    /// The impurity of both sides, if neither is lighter than `smallest`.
    #[inline]
    pub fn impurity(&self, smallest: f64) -> Option<f64> {
        let allowed = self.left.weight + TIE >= smallest && self.right.weight + TIE >= smallest;
        allowed.then(|| self.left.impurity() + self.right.impurity())
    }

    /// Moves all groups but the last to the left, in the order of `group_at`. The first of the best places wins.
    #[inline]
    pub fn sweep(&mut self, groups: &Groups, group_at: impl Fn(usize) -> usize, smallest: f64) -> Option<Division> {
        let mut best = Division { left_groups: 0, left_weight: 0.0, impurity: f64::INFINITY, places: 0 };
        for left_groups in 1..groups.len() {
            self.right.give(groups.cells(group_at(left_groups - 1)), &mut self.left);
            let Some(impurity) = self.impurity(smallest) else { continue };
            best.places += 1;
            if impurity < best.impurity - TIE {
                best = Division { left_groups, left_weight: self.left.weight, impurity, ..best };
            }
        }
        (best.places > 0).then_some(best)
    }
}
