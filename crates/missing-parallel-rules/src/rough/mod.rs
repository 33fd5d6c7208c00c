//! Rough sets on a table with lost, do-not-care and attribute-concept gaps, after Grzymala-Busse.

mod approximation;
mod attribute;
mod characteristic;
mod row_set;
mod side;

use fixedbitset::FixedBitSet;
use missing_trees::cut_between;
use rayon::prelude::*;

pub use approximation::{Approximation, Certainty};
pub(crate) use attribute::Attribute;
pub use row_set::RowSet;
pub(crate) use side::Side;

use crate::{Cases, Condition, Test};

/// A condition before intervals are merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Is { attribute: usize, value: u32 },
    Bound { side: usize, depth: u32 },
}

/// The blocks, characteristic sets and approximations of some cases. Its memory grows with the
/// number of cells; it never holds a relation between all pairs of rows.
pub struct RoughSets<'a> {
    pub(crate) cases: &'a Cases,
    pub(crate) attributes: Vec<Attribute>,
    /// The attributes whose conditions are `a = v`.
    pub(crate) symbolic: Vec<usize>,
    /// The upper and then the lower side of each other attribute.
    pub(crate) sides: Vec<Side>,
}

impl<'a> RoughSets<'a> {
    /// Numbers and dates get a condition on each side of every cut, as in MLEM2.
    pub fn new(cases: &'a Cases) -> Self {
        Self::build(cases, true)
    }

    /// Every number is a symbol of its own, as in LEM2.
    pub fn symbolic(cases: &'a Cases) -> Self {
        Self::build(cases, false)
    }

    fn build(cases: &'a Cases, cuts_numbers: bool) -> Self {
        let table = cases.table();
        let attributes: Vec<_> =
            table.predictors().into_par_iter().filter_map(|column| Attribute::new(cases, column)).collect();
        let (numeric, symbolic): (Vec<usize>, Vec<usize>) = (0..attributes.len())
            .partition(|&at| cuts_numbers && table.column(attributes[at].column).kind().is_quantity());
        let both_sides = |at: usize| [true, false].map(|is_upper| Side::new(at, &attributes[at], is_upper));
        let sides = numeric.into_par_iter().flat_map_iter(both_sides).collect();
        Self { cases, attributes, symbolic, sides }
    }

    /// Every condition with its block: the rows in which some value that the cell stands for
    /// satisfies it. They come by column, then by value or rising cut, `<` before `>=`.
    pub fn blocks(&self) -> impl Iterator<Item = (Condition, RowSet)> {
        let mut terms: Vec<Term> = Vec::new();
        for &attribute in &self.symbolic {
            terms
                .extend((0..self.attributes[attribute].values.len() as u32).map(|value| Term::Is { attribute, value }));
        }
        for (side, bounds) in self.sides.iter().enumerate() {
            terms.extend((2..=bounds.deepest).map(|depth| Term::Bound { side, depth }));
        }
        terms.sort_by_key(|&term| self.place(term));
        let mut scratch = FixedBitSet::new();
        terms.into_iter().map(move |term| (self.condition(term), self.row_set(self.block(term, &mut scratch).ones())))
    }

    /// The rows of a class.
    pub fn concept(&self, class: usize) -> RowSet {
        self.row_set((0..self.cases.count()).filter(|&case| self.cases.classes()[case] as usize == class))
    }

    pub(crate) fn row_set(&self, cases: impl Iterator<Item = usize>) -> RowSet {
        cases.map(|case| self.cases.rows()[case]).collect()
    }

    pub(crate) fn no_cases(&self) -> FixedBitSet {
        FixedBitSet::with_capacity(self.cases.count())
    }

    /// The block of a term; `scratch` holds it if it is not kept.
    pub(crate) fn block<'s>(&'s self, term: Term, scratch: &'s mut FixedBitSet) -> &'s FixedBitSet {
        match term {
            Term::Is { attribute, value } => self.attributes[attribute].kin(value, scratch),
            Term::Bound { side, depth } => self.sides[side].block(depth, scratch),
        }
    }

    pub(crate) fn holds(&self, term: Term, case: usize) -> bool {
        match term {
            Term::Is { attribute, value } => self.attributes[attribute].is_kin(value, case as u32),
            Term::Bound { side, depth } => self.sides[side].depths[case] >= depth,
        }
    }

    /// Where a term stands in the order of conditions.
    pub(crate) fn place(&self, term: Term) -> (usize, u32, bool) {
        match term {
            Term::Is { attribute, value } => (attribute, value, false),
            Term::Bound { side, depth } => {
                let side = &self.sides[side];
                (side.attribute, side.cut_of(depth), !side.is_upper)
            }
        }
    }

    pub(crate) fn condition(&self, term: Term) -> Condition {
        let (attribute, at, is_lower) = self.place(term);
        let (Attribute { column, values, .. }, at) = (&self.attributes[attribute], at as usize);
        match term {
            Term::Is { .. } => Condition { column: *column, test: Test::Is(values[at]) },
            Term::Bound { .. } if is_lower => Condition::at_least(*column, cut_between(values[at], values[at + 1])),
            Term::Bound { .. } => Condition::below(*column, cut_between(values[at], values[at + 1])),
        }
    }
}
