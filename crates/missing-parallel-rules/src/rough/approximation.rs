//! Lower, upper and probabilistic approximations of a class X (Grzymala-Busse 2011): the union of the
//! characteristic sets K(x) with P(X | K(x)) ≥ α. Lower is α = 1, and upper any α just above 0.

use std::fmt;
use std::str::FromStr;

use fixedbitset::FixedBitSet;
use missing_core::{Error, Result, Run};
use rayon::prelude::*;

use super::attribute::insert_all;
use super::characteristic::Finder;
use super::{RoughSets, RowSet};

/// Which rows make up an approximation of a class. A row qualifies if enough of its
/// characteristic set is in the class: see [`Certainty`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Approximation {
    /// The qualifying rows themselves. It is no union of blocks, so no rules are induced from it.
    Singleton,
    /// The characteristic sets of all qualifying rows.
    Subset,
    /// The characteristic sets of the qualifying rows of the class.
    #[default]
    Concept,
    /// The concept approximation, without the rows of other classes that do not qualify. A row with
    /// many lost cells cannot be told from most others, and would bring them all in. For certain and
    /// possible rules, nothing is left out.
    Trimmed,
}

impl Approximation {
    /// The name shown to users.
    pub fn name(self) -> &'static str {
        match self {
            Self::Singleton => "singleton",
            Self::Subset => "subset",
            Self::Concept => "concept",
            Self::Trimmed => "trimmed",
        }
    }
}

impl FromStr for Approximation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let mut kinds = [Self::Singleton, Self::Subset, Self::Concept, Self::Trimmed].into_iter();
        kinds
            .find(|kind| kind.name().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| Error::parameter("the approximation", "trimmed, concept, subset or singleton", name))
    }
}

/// The least share α of a row's characteristic set that must be in the class, as an exact fraction.
/// It parses from `certain`, `possible`, `0.5` or `2/3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Certainty {
    numerator: u32,
    denominator: u32,
}

impl Certainty {
    /// All of it: the lower approximation, which gives certain rules.
    pub const CERTAIN: Self = Self { numerator: 1, denominator: 1 };
    /// Half of it: the middle approximation.
    pub const MIDDLE: Self = Self { numerator: 1, denominator: 2 };
    /// Any of it: the upper approximation, which gives possible rules.
    pub const POSSIBLE: Self = Self { numerator: 0, denominator: 1 };

    /// A probabilistic approximation, with 0 < α ≤ 1.
    pub fn alpha(numerator: u32, denominator: u32) -> Result<Self> {
        if numerator == 0 || numerator > denominator {
            return Err(Error::parameter("alpha", "above 0 and at most 1", format!("{numerator}/{denominator}")));
        }
        let (mut divisor, mut rest) = (denominator, numerator);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Ok(Self { numerator: numerator / divisor, denominator: denominator / divisor })
    }

    /// Whether it is that of certain or of possible rules.
    pub fn is_extreme(self) -> bool {
        [Self::CERTAIN, Self::POSSIBLE].contains(&self)
    }

    fn is_met(self, in_class: usize, size: usize) -> bool {
        in_class > 0 && in_class as u64 * u64::from(self.denominator) >= size as u64 * u64::from(self.numerator)
    }
}

impl FromStr for Certainty {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self> {
        const BILLION: u32 = 1_000_000_000;
        let word = written.trim().to_lowercase();
        let fraction = match (word.as_str(), word.split_once('/')) {
            ("certain" | "lower", _) => return Ok(Self::CERTAIN),
            ("possible" | "upper", _) => return Ok(Self::POSSIBLE),
            ("middle", _) => return Ok(Self::MIDDLE),
            (_, Some((above, below))) => above.trim().parse().ok().zip(below.trim().parse().ok()),
            (decimal, None) => (decimal.replace(',', ".").parse::<f64>().ok())
                .filter(|alpha| *alpha > 0.0 && *alpha <= 1.0)
                .map(|alpha| (((alpha * f64::from(BILLION) + 1e-3) as u32).max(1), BILLION)),
        };
        fraction.and_then(|(numerator, denominator)| Self::alpha(numerator, denominator).ok()).ok_or_else(|| {
            Error::parameter("the kind of rules", "certain, possible, or a number above 0 and at most 1", written)
        })
    }
}

impl fmt::Display for Certainty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::CERTAIN => f.write_str("certain"),
            Self::POSSIBLE => f.write_str("possible"),
            Self { numerator, denominator } if 1_000_000_000 % denominator == 0 => {
                write!(f, "{}", f64::from(numerator) / f64::from(denominator))
            }
            Self { numerator, denominator } => write!(f, "{numerator}/{denominator}"),
        }
    }
}

impl RoughSets<'_> {
    /// The approximation of each class.
    pub fn approximations(&self, kind: Approximation, certainty: Certainty, run: &Run) -> Result<Vec<RowSet>> {
        Ok(self.approximate(kind, certainty, run)?.iter().map(|cases| self.row_set(cases.ones())).collect())
    }

    fn trimmed(&self, certainty: Certainty, run: &Run) -> Result<Vec<FixedBitSet>> {
        let mut approximations = self.approximate(Approximation::Concept, certainty, run)?;
        if !certainty.is_extreme() {
            let mut kept = self.approximate(Approximation::Singleton, certainty, run)?;
            self.cases.classes().iter().enumerate().for_each(|(case, &class)| kept[class as usize].insert(case));
            approximations.iter_mut().zip(&kept).for_each(|(cases, kept)| cases.intersect_with(kept));
        }
        Ok(approximations)
    }

    pub(crate) fn approximate(&self, kind: Approximation, certainty: Certainty, run: &Run) -> Result<Vec<FixedBitSet>> {
        if kind == Approximation::Trimmed {
            return self.trimmed(certainty, run);
        }
        let groups = self.equal_cases();
        let stage = run.stage("approximating the classes", groups.len());
        let class_of = |case: u32| self.cases.classes()[case as usize] as usize;
        let nothing = || vec![self.no_cases(); self.cases.target().classes.len()];
        let approximate_some = |groups: &[Vec<u32>]| {
            let (mut finder, mut approximations) = (Finder::new(self), nothing());
            let mut counts = vec![0; approximations.len()];
            for group in groups {
                let alike = finder.characteristic_set(group[0] as usize);
                alike.iter().for_each(|&case| counts[class_of(case)] += 1);
                for (class, count) in counts.iter_mut().enumerate() {
                    let counts_here = kind != Approximation::Concept || class == class_of(group[0]);
                    if certainty.is_met(std::mem::take(count), alike.len()) && counts_here {
                        insert_all(
                            &mut approximations[class],
                            if kind == Approximation::Singleton { group } else { alike },
                        );
                    }
                }
            }
            stage.advance(groups.len()).map(|()| approximations)
        };
        groups.par_chunks(1024).map(approximate_some).try_reduce(nothing, |mut all, more| {
            all.iter_mut().zip(&more).for_each(|(all, more)| all.union_with(more));
            Ok(all)
        })
    }
}
