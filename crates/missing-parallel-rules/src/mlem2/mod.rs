//! Rule induction by LEM2 and MLEM2 (Grzymala-Busse).
//!
//! For each class, a rule takes the condition that holds for most of the cases still to cover,
//! until it holds for none outside the class's approximation. Conditions and then rules that are
//! not needed are dropped, and the two bounds on a number are merged into an interval.

mod cover;
mod goal;

use fixedbitset::FixedBitSet;
use missing_core::{Error, Result, Run, Stage};
use rayon::prelude::*;

use crate::rough::Term;
use crate::{Approximation, Certainty, Condition, RoughSets, RowSet, Rule, Test};
use cover::{Covering, Found};

/// The rules of all classes, and the rows that they leave out.
#[derive(Clone, Debug, PartialEq)]
pub struct Induced {
    /// The rules, class by class, in the order in which they were found.
    pub rules: Vec<Rule>,
    /// The rows that no rule for their own class covers, mostly because they lie outside its approximation.
    pub uncovered: RowSet,
    /// The rows of an approximation that no rule from it covers: no conditions tell them from the rows outside.
    pub skipped: RowSet,
}

impl RoughSets<'_> {
    /// Induces rules from the approximation of each class: by MLEM2, or by LEM2 if the sets are
    /// [`symbolic`](Self::symbolic).
    pub fn induce(&self, kind: Approximation, certainty: Certainty, run: &Run) -> Result<Induced> {
        if kind == Approximation::Singleton {
            let allowed =
                "trimmed, concept or subset for rules (singleton sets are no unions of blocks, and can only be shown)";
            return Err(Error::parameter("the approximation", allowed, kind.name()));
        }
        let approximations = self.approximate(kind, certainty, run)?;
        let stage = run.stage("inducing rules", approximations.iter().map(|cases| cases.count_ones(..)).sum());
        let by_class = approximations.par_iter().enumerate().with_max_len(1);
        let by_class: Vec<_> =
            by_class.map(|(class, cases)| self.rules_for(class, cases, &stage)).collect::<Result<_>>()?;
        let is_uncovered = |&case: &usize| !by_class[self.cases.classes()[case] as usize].1.contains(case);
        let skipped = approximations.iter().zip(&by_class).flat_map(|(cases, (_, covered))| cases.difference(covered));
        Ok(Induced {
            uncovered: self.row_set((0..self.cases.count()).filter(is_uncovered)),
            skipped: self.row_set(skipped),
            rules: by_class.into_iter().flat_map(|(rules, _)| rules).collect(),
        })
    }

    /// The rules of a class, and the cases that they cover.
    fn rules_for(&self, class: usize, approximation: &FixedBitSet, stage: &Stage) -> Result<(Vec<Rule>, FixedBitSet)> {
        let (mut rules, mut covered) = (Vec::new(), self.no_cases());
        for Found { terms, cases } in Covering::new(self, approximation).rules(stage)? {
            let strength =
                cases.iter().filter(|&&case| self.cases.classes()[case as usize] as usize == class).count() as u32;
            if strength > 0 {
                covered.extend(cases.iter().map(|&case| case as usize));
                rules.push(Rule { conditions: self.merged(&terms), class, strength, coverage: cases.len() as u32 });
            }
        }
        Ok((rules, covered))
    }

    /// The conditions of some terms, with the two bounds on a column as one interval.
    fn merged(&self, terms: &[Term]) -> Vec<Condition> {
        let mut conditions: Vec<Condition> = Vec::new();
        for condition in terms.iter().map(|&term| self.condition(term)) {
            match conditions.iter_mut().find(|earlier| earlier.column == condition.column) {
                Some(earlier) => {
                    let (first, second) = (earlier.test.range(), condition.test.range());
                    earlier.test = Test::Within { low: first.0.max(second.0), high: first.1.min(second.1) };
                }
                None => conditions.push(condition),
            }
        }
        conditions
    }
}
