//! A local covering: rules whose blocks lie within an approximation and together cover it.

use fixedbitset::FixedBitSet;
use missing_core::{Result, Stage};

use super::goal::{Goal, Narrowing};
use crate::rough::{RoughSets, Term};

/// A rule costs a pass over its goal. So a goal of more cases than this is halved, if a round of
/// rules covers less than a share of it.
const LARGEST_WHOLE_GOAL: usize = 4096;
const RULES_A_ROUND: usize = 16;
const LEAST_SHARE_A_ROUND: f64 = 1.0 / 32.0;

/// A rule's terms, and the cases that they all hold for.
pub(super) struct Found {
    pub terms: Vec<Term>,
    pub cases: Vec<u32>,
}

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

    /// The rules, with no term and no rule to spare. Each case is a unit of `stage`.
    pub fn rules(&mut self, stage: &Stage) -> Result<Vec<Found>> {
        let (mut rules, mut done) = (Vec::new(), self.sets.no_cases());
        let mut parts = vec![(self.approximation.clone(), 0)];
        while let Some((mut part, halvings)) = parts.pop() {
            stage.advance(part.intersection_count(&done))?;
            part.difference_with(&done);
            let mut goal = Goal::new(self.sets, &part);
            while goal.size() > 0 {
                let before = goal.size();
                let next_rule = || (goal.size() > 0).then(|| self.next_rule(&mut goal, &mut done));
                rules.extend(std::iter::from_fn(next_rule).take(RULES_A_ROUND).flatten());
                let closed = before - goal.size();
                stage.advance(closed)?;
                if goal.size() > LARGEST_WHOLE_GOAL && (closed as f64) < LEAST_SHARE_A_ROUND * before as f64 {
                    parts.extend(goal.halves(halvings % self.sets.attributes.len()).map(|half| (half, halvings + 1)));
                    break;
                }
            }
        }
        Ok(without_spare_rules(rules, self.sets.cases.count()))
    }

    /// Covers some cases of the goal by a rule, or gives them up. Either way they are `done`.
    fn next_rule(&mut self, goal: &mut Goal<'_>, done: &mut FixedBitSet) -> Option<Found> {
        let mut narrowing = Narrowing::new(goal);
        let rule = self.grow(&mut narrowing).map(|terms| self.without_spare_terms(&terms));
        match &rule {
            Some(rule) => done.extend(rule.cases.iter().map(|&case| case as usize)),
            None => done.extend(narrowing.cases()),
        }
        goal.close(done);
        rule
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
    fn without_spare_terms(&mut self, terms: &[Term]) -> Found {
        let blocks: Vec<FixedBitSet> =
            terms.iter().map(|&term| self.sets.block(term, &mut self.scratch).clone()).collect();
        let mut passing_later = vec![self.outside.clone()];
        for block in blocks[1..].iter().rev() {
            let mut passing = passing_later[passing_later.len() - 1].clone();
            passing.intersect_with(block);
            passing_later.push(passing);
        }
        let mut passing_kept = self.sets.no_cases();
        passing_kept.insert_range(..);
        let mut kept = Vec::new();
        for ((&term, block), (later, passing)) in terms.iter().zip(&blocks).zip(passing_later.iter().enumerate().rev())
        {
            if (later == 0 && kept.is_empty()) || !passing_kept.is_disjoint(passing) {
                passing_kept.intersect_with(block);
                kept.push(term);
            }
        }
        Found { terms: kept, cases: passing_kept.ones().map(|case| case as u32).collect() }
    }
}

/// Visits the rules once, and drops each whose cases the others cover.
fn without_spare_rules(mut rules: Vec<Found>, cases: usize) -> Vec<Found> {
    let mut covers = vec![0_u32; cases];
    rules.iter().flat_map(|rule| &rule.cases).for_each(|&case| covers[case as usize] += 1);
    rules.retain(|rule| {
        let is_needed = rule.cases.iter().any(|&case| covers[case as usize] == 1);
        if !is_needed {
            rule.cases.iter().for_each(|&case| covers[case as usize] -= 1);
        }
        is_needed
    });
    rules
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
