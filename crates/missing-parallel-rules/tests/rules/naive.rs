//! The definitions, word for word and slow, to check the fast code against.

use std::collections::BTreeSet;

use missing_core::State;
use missing_parallel_rules::{Approximation, Cases, Condition, Rule, Test};

pub type Set = BTreeSet<usize>;

pub struct Naive<'a> {
    cases: &'a Cases,
    /// By column and case, the values that the cell stands for.
    cells: Vec<Vec<Vec<f64>>>,
    pub blocks: Vec<(Condition, Set)>,
}

impl<'a> Naive<'a> {
    pub fn new(cases: &'a Cases) -> Self {
        let (mut cells, mut blocks) = (Vec::new(), Vec::new());
        for (column, own) in cases.table().columns().iter().enumerate().filter(|(_, own)| own.role().predicts()) {
            let known = |class: Option<u32>| {
                let rows = own.known().filter(|&(case, _)| class.is_none_or(|class| cases.classes()[case] == class));
                let mut values: Vec<f64> = rows.map(|(_, value)| value).collect();
                values.sort_by(f64::total_cmp);
                values.dedup();
                values
            };
            let stands_for = |case: usize| match own.states()[case] {
                State::DontCare => known(None),
                State::Concept => known(Some(cases.classes()[case])),
                _ => own.get(case).into_iter().collect(),
            };
            let sets: Vec<Vec<f64>> = (0..cases.count()).map(stands_for).collect();
            let both_sides = |pair: &[f64]| {
                let cut = (pair[0] + pair[1]) / 2.0;
                [Test::Within { low: f64::NEG_INFINITY, high: cut }, Test::Within { low: cut, high: f64::INFINITY }]
            };
            let tests: Vec<Test> = match own.kind().is_label() {
                true => known(None).into_iter().map(Test::Is).collect(),
                false => known(None).windows(2).flat_map(both_sides).collect(),
            };
            let block =
                |test| (0..sets.len()).filter(|&case| sets[case].iter().any(|&value| passes(test, value))).collect();
            blocks.extend(tests.into_iter().map(|test| (Condition { column, test }, block(test))));
            cells.push(sets);
        }
        Self { cases, cells, blocks }
    }

    pub fn characteristic_set(&self, case: usize) -> Set {
        let alike = |other: usize, (column, cells): (usize, &Vec<Vec<f64>>)| {
            let is_dont_care = self.cases.table().column(column).states()[case] == State::DontCare;
            is_dont_care || cells[case].is_empty() || cells[case].iter().any(|value| cells[other].contains(value))
        };
        (0..self.cases.count())
            .filter(|&other| self.cells.iter().enumerate().all(|column| alike(other, column)))
            .collect()
    }

    fn concept(&self, class: usize) -> Set {
        (0..self.cases.count()).filter(|&case| self.cases.classes()[case] as usize == class).collect()
    }

    /// With α = `sixths` / 6, and the upper approximation for 0.
    pub fn approximation(&self, class: usize, kind: Approximation, sixths: usize) -> Set {
        let (concept, mut result) = (self.concept(class), Set::new());
        for case in (0..self.cases.count()).filter(|case| kind != Approximation::Concept || concept.contains(case)) {
            let alike = self.characteristic_set(case);
            let shared = (&alike & &concept).len();
            if shared > 0 && shared * 6 >= sixths * alike.len() {
                result.extend(if kind == Approximation::Singleton { Set::from([case]) } else { alike });
            }
        }
        result
    }

    fn block(&self, terms: &[usize]) -> Set {
        terms.iter().fold((0..self.cases.count()).collect(), |block, &term| &block & &self.blocks[term].1)
    }

    fn is_candidate(&self, term: usize, terms: &[usize]) -> bool {
        let new = self.blocks[term].0;
        terms.iter().map(|&old| self.blocks[old].0).filter(|old| old.column == new.column).all(|old| {
            match (old.test, new.test) {
                (Test::Within { low, high }, Test::Within { low: new_low, high: new_high }) => {
                    (new_low > low || new_high < high) && new_low.max(low) < new_high.min(high)
                }
                _ => false,
            }
        })
    }

    /// The terms of one rule, or the narrowed goal if the candidates run out.
    fn grow(&self, mut goal: Set, approximation: &Set) -> Result<Vec<usize>, Set> {
        let mut terms = Vec::new();
        while terms.is_empty() || !self.block(&terms).is_subset(approximation) {
            let relevant = |term: usize| self.blocks[term].1.intersection(&goal).count();
            let candidates =
                (0..self.blocks.len()).filter(|&term| relevant(term) > 0 && self.is_candidate(term, &terms));
            let best = candidates.min_by_key(|&term| (std::cmp::Reverse(relevant(term)), self.blocks[term].1.len()));
            let Some(best) = best else { return Err(goal) };
            terms.push(best);
            goal = &goal & &self.blocks[best].1;
        }
        for term in terms.clone() {
            let rest: Vec<usize> = terms.iter().copied().filter(|&other| other != term).collect();
            if !rest.is_empty() && self.block(&rest).is_subset(approximation) {
                terms = rest;
            }
        }
        Ok(terms)
    }

    pub fn rules(&self, class: usize, approximation: &Set) -> Vec<Rule> {
        let (mut rules, mut goal) = (Vec::new(), approximation.clone());
        while !goal.is_empty() {
            let grown = self.grow(goal.clone(), approximation);
            goal = &goal - &grown.as_ref().map_or_else(Set::clone, |terms| self.block(terms));
            rules.extend(grown);
        }
        let covered = |rules: &[Vec<usize>]| rules.iter().flat_map(|terms| self.block(terms)).collect::<Set>();
        for rule in rules.clone() {
            let rest: Vec<_> = rules.iter().filter(|&other| *other != rule).cloned().collect();
            if covered(&rest) == covered(&rules) {
                rules = rest;
            }
        }
        let rule = |terms: &Vec<usize>| {
            let block = self.block(terms);
            let strength = (&block & &self.concept(class)).len() as u32;
            Rule { conditions: self.merged(terms), class, strength, coverage: block.len() as u32 }
        };
        rules.iter().map(rule).filter(|rule| rule.strength > 0).collect()
    }

    fn merged(&self, terms: &[usize]) -> Vec<Condition> {
        let mut conditions: Vec<Condition> = Vec::new();
        for new in terms.iter().map(|&term| self.blocks[term].0) {
            match (conditions.iter_mut().find(|old| old.column == new.column).map(|old| &mut old.test), new.test) {
                (Some(Test::Within { low, high }), Test::Within { low: new_low, high: new_high }) => {
                    (*low, *high) = (low.max(new_low), high.min(new_high));
                }
                _ => conditions.push(new),
            }
        }
        conditions
    }
}

pub fn passes(test: Test, value: f64) -> bool {
    match test {
        Test::Is(wanted) => value == wanted,
        Test::Within { low, high } => low <= value && value < high,
    }
}
