//! A local covering: rules whose blocks lie within an approximation and together cover it.

use fixedbitset::FixedBitSet;
use missing_core::{Result, Stage};

use super::goal::{Goal, Narrowing};
use crate::rough::{RoughSets, Term};

/// The search for the rules of one approximation.
pub(super) struct Covering<'a> {
    sets: &'a RoughSets<'a>,
    approximation: &'a FixedBitSet,
    outside: FixedBitSet,
    scratch: FixedBitSet,
}

impl<'a> Covering<'a> {
    pub fn new(sets: &'a RoughSets<'a>, approximation: &'a FixedBitSet) -> Self {
        let mut outside = approximation.clone();
        outside.toggle_range(..);
        Self { sets, approximation, outside, scratch: sets.no_cases() }
    }

    /// The terms of each rule, with no term and no rule to spare. Each case is a unit of `stage`.
    pub fn rules(&mut self, stage: &Stage) -> Result<Vec<Vec<Term>>> {
        let mut goal = Goal::new(self.sets, self.approximation);
        let mut rules = Vec::new();
        while goal.size() > 0 {
            let mut narrowing = Narrowing::new(&goal);
            let mut done = self.sets.no_cases();
            if let Some(terms) = self.grow(&mut narrowing) {
                let terms = self.without_spare_terms(terms);
                done = self.block(&terms);
                rules.push(terms);
            } else {
                done.extend(narrowing.cases());
            }
            let before = goal.size();
            goal.close(&done);
            stage.advance(before - goal.size())?;
        }
        Ok(self.without_spare_rules(rules))
    }

    /// The cases that all terms hold for.
    pub fn block(&mut self, terms: &[Term]) -> FixedBitSet {
        let mut block = self.sets.no_cases();
        block.insert_range(..);
        terms.iter().for_each(|&term| block.intersect_with(self.sets.block(term, &mut self.scratch)));
        block
    }

    /// Adds terms until no case outside the approximation is left, or `None` if they run out.
    ///
    /// One such case is enough to go on, so the set of them is brought up to date only when that
    /// witness drops out, which halves it on average.
    fn grow(&mut self, narrowing: &mut Narrowing<'_>) -> Option<Vec<Term>> {
        let mut chosen = Chosen::new(self.sets.sides.len());
        let mut intruders = self.outside.clone();
        let (mut witness, mut applied) = (some_member(&intruders, 0), 0);
        loop {
            let term = narrowing.step()?;
            chosen.push(term);
            if witness.is_some_and(|case| self.sets.holds(term, case)) {
                continue;
            }
            chosen.since(applied).for_each(|term| intruders.intersect_with(self.sets.block(term, &mut self.scratch)));
            applied = chosen.steps;
            witness = some_member(&intruders, applied);
            if witness.is_none() {
                return Some(chosen.in_order());
            }
        }
    }

    /// Visits the terms once, and drops each that the others can do without.
    fn without_spare_terms(&mut self, terms: Vec<Term>) -> Vec<Term> {
        let mut passing_later = vec![self.outside.clone()];
        for &term in terms[1..].iter().rev() {
            let mut passing = passing_later[passing_later.len() - 1].clone();
            passing.intersect_with(self.sets.block(term, &mut self.scratch));
            passing_later.push(passing);
        }
        let mut passing_kept = self.outside.clone();
        let mut kept = Vec::new();
        for (term, (later, passing)) in terms.into_iter().zip(passing_later.iter().enumerate().rev()) {
            if (later == 0 && kept.is_empty()) || !passing_kept.is_disjoint(passing) {
                passing_kept.intersect_with(self.sets.block(term, &mut self.scratch));
                kept.push(term);
            }
        }
        kept
    }

    /// Visits the rules once, and drops each whose cases the others cover.
    fn without_spare_rules(&mut self, mut rules: Vec<Vec<Term>>) -> Vec<Vec<Term>> {
        let mut covers = vec![0_u32; self.sets.cases.count()];
        rules.iter().for_each(|terms| self.block(terms).ones().for_each(|case| covers[case] += 1));
        rules.retain(|terms| {
            let block = self.block(terms);
            let is_needed = block.ones().any(|case| covers[case] == 1);
            if !is_needed {
                block.ones().for_each(|case| covers[case] -= 1);
            }
            is_needed
        });
        rules
    }
}

/// The terms of a growing rule, each with its step. A bound replaces the looser one on its side,
/// which the dropping of spare terms would remove first in any case.
struct Chosen {
    terms: Vec<(usize, Term)>,
    place_of_side: Vec<Option<usize>>,
    steps: usize,
}

impl Chosen {
    fn new(sides: usize) -> Self {
        Self { terms: Vec::new(), place_of_side: vec![None; sides], steps: 0 }
    }

    fn push(&mut self, term: Term) {
        let place = match term {
            Term::Bound { side, .. } => *self.place_of_side[side].get_or_insert(self.terms.len()),
            Term::Is { .. } => self.terms.len(),
        };
        match self.terms.get_mut(place) {
            Some(looser) => *looser = (self.steps, term),
            None => self.terms.push((self.steps, term)),
        }
        self.steps += 1;
    }

    fn since(&self, first_step: usize) -> impl Iterator<Item = Term> {
        self.terms.iter().filter(move |(step, _)| *step >= first_step).map(|(_, term)| *term)
    }

    fn in_order(mut self) -> Vec<Term> {
        self.terms.sort_unstable_by_key(|(step, _)| *step);
        self.since(0).collect()
    }
}

/// A member from a place that moves with `turn`, so that a sorted table is no worse than another.
fn some_member(set: &FixedBitSet, turn: usize) -> Option<usize> {
    let words = set.as_slice();
    let start = (turn + 1).wrapping_mul(0x9E37_79B9) % words.len().max(1);
    let at = (start..words.len()).chain(0..start).find(|&at| words[at] != 0)?;
    Some(at * usize::BITS as usize + words[at].trailing_zeros() as usize)
}
