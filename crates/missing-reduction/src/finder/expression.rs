//! Formulas as trees, so that a law can be solved for any column that it names once.

use missing_core::text::number_text;
use missing_core::{Law, Step, Table};

use crate::formula::Formula;
use crate::notation::{fraction_text, name_text, power_text, sum_text};
use crate::term::{Factor, Transform};

#[derive(Clone, Debug)]
pub(super) enum Expression {
    /// A number that is not negative: signs belong to sums.
    Number(f64),
    Cell(usize),
    /// Parts, each with whether it is subtracted.
    Sum(Vec<(bool, Self)>),
    /// Factors, each with its power.
    Product(Vec<(Self, f64)>),
    Ln(Box<Self>),
    Exp(Box<Self>),
}

impl Expression {
    /// A formula among quantities.
    pub fn of(formula: &Formula) -> Self {
        let factor = |factor: &Factor| match (Self::Cell(factor.column), factor.shape) {
            (cell, Transform::Power(power)) => (cell, power.into()),
            (cell, Transform::Sqrt) => (cell, 0.5),
            (cell, Transform::Ln) => (Self::Ln(cell.into()), 1.0),
            (cell, Transform::Exp | Transform::Is(_)) => (Self::Exp(cell.into()), 1.0),
        };
        let terms = formula.terms.iter().filter(|term| term.1 != 0.0);
        let parts = terms.map(|(term, coefficient)| {
            (*coefficient < 0.0, Self::scaled(coefficient.abs(), term.factors().iter().map(factor)))
        });
        Self::sum(parts.chain(
            (formula.intercept != 0.0).then_some((formula.intercept < 0.0, Self::Number(formula.intercept.abs()))),
        ))
    }

    pub fn scaled(scale: f64, factors: impl Iterator<Item = (Self, f64)>) -> Self {
        Self::product((scale != 1.0).then_some((Self::Number(scale), 1.0)).into_iter().chain(factors))
    }

    fn sum(parts: impl Iterator<Item = (bool, Self)>) -> Self {
        let flat = parts.flat_map(|(outer, part)| match part {
            Self::Sum(inner) => inner.into_iter().map(|(negative, part)| (negative != outer, part)).collect(),
            other => vec![(outer, other)],
        });
        match <[_; 1]>::try_from(flat.collect::<Vec<_>>()) {
            Ok([(false, only)]) => only,
            Ok(negated) => Self::Sum(negated.into()),
            Err(parts) => Self::Sum(parts),
        }
    }

    fn product(factors: impl Iterator<Item = (Self, f64)>) -> Self {
        let mut factors: Vec<_> = factors.collect();
        factors.sort_by_key(|factor| factor.0.columns().first().copied());
        if let [(only, 1.0)] = &factors[..] { only.clone() } else { Self::Product(factors) }
    }

    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Cell(column) => vec![*column],
            Self::Sum(parts) => parts.iter().flat_map(|part| part.1.columns()).collect(),
            Self::Product(factors) => factors.iter().flat_map(|factor| factor.0.columns()).collect(),
            Self::Ln(inner) | Self::Exp(inner) => inner.columns(),
        }
    }

    /// Solves `self = value` for a column that it names exactly once.
    pub fn isolate(&self, column: usize, value: Self) -> Option<Self> {
        let names = |part: &Self| part.columns().contains(&column);
        match self {
            Self::Number(_) => None,
            Self::Cell(_) => Some(value).filter(|value| !names(value)),
            Self::Ln(inner) => inner.isolate(column, Self::Exp(value.into())),
            Self::Exp(inner) => inner.isolate(column, Self::Ln(value.into())),
            Self::Sum(parts) => {
                let mut others = parts.clone();
                let (negative, own) = others.remove(parts.iter().position(|part| names(&part.1))?);
                let moved = others.into_iter().map(|(other, part)| (other == negative, part));
                own.isolate(column, Self::sum([(negative, value)].into_iter().chain(moved)))
            }
            Self::Product(factors) => {
                let mut others = factors.clone();
                let (own, power) = others.remove(factors.iter().position(|factor| names(&factor.0))?);
                let moved = others.into_iter().map(|(factor, other)| (factor, -other * power.signum()));
                let whole = Self::product([(value, power.signum())].into_iter().chain(moved));
                own.isolate(column, Self::product([(whole, power.abs().recip())].into_iter()))
            }
        }
    }

    pub fn law(&self, table: &Table, target: usize) -> Law {
        let mut steps = Vec::new();
        self.write(&mut steps);
        Law { target, steps, text: format!("{} = {}", table.column(target).name(), self.text(table)) }
    }

    fn write(&self, steps: &mut Vec<Step>) {
        match self {
            Self::Number(number) => steps.push(Step::Number(*number)),
            Self::Cell(column) => steps.push(Step::Cell(*column)),
            Self::Ln(inner) | Self::Exp(inner) => {
                inner.write(steps);
                steps.push(if matches!(self, Self::Ln(_)) { Step::Ln } else { Step::Exp });
            }
            Self::Sum(parts) => {
                steps.push(Step::Number(0.0));
                for (negative, part) in parts {
                    part.write(steps);
                    steps.push(if *negative { Step::Subtract } else { Step::Add });
                }
            }
            Self::Product(factors) => {
                steps.push(Step::Number(1.0));
                for (factor, power) in factors {
                    factor.write(steps);
                    steps.extend((power.abs() != 1.0).then_some(Step::Power(power.abs())));
                    steps.push(if *power < 0.0 { Step::Divide } else { Step::Multiply });
                }
            }
        }
    }

    fn text(&self, table: &Table) -> String {
        match self {
            Self::Number(number) => number_text(*number),
            Self::Cell(column) => name_text(table.column(*column).name()),
            Self::Ln(inner) => format!("ln({})", inner.text(table)),
            Self::Exp(inner) => format!("exp({})", inner.text(table)),
            Self::Sum(parts) => sum_text(parts.iter().map(|(negative, part)| (*negative, part.text(table))).collect()),
            Self::Product(factors) => {
                let factor_text = |(factor, power): &(Self, f64)| {
                    let text = factor.text(table);
                    let base =
                        if matches!(factor, Self::Sum(_) | Self::Product(_)) { format!("({text})") } else { text };
                    power_text(&base, power.abs())
                };
                let side = |below: bool| {
                    factors.iter().filter(|factor| (factor.1 < 0.0) == below).map(factor_text).collect::<Vec<_>>()
                };
                fraction_text(&side(false), &side(true))
            }
        }
    }
}
