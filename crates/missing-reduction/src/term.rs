//! The terms that formulas are made of: products of columns, their functions and labels.

use missing_core::ColumnSpec;
use serde::{Deserialize, Serialize};

use crate::notation::{fraction_text, name_text, power_text};

/// `exp` is taken of arguments up to this size.
pub(crate) const EXP_LIMIT: f64 = 20.0;

/// What a factor does with its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Shape {
    /// The value to a power. A divisor must be positive.
    Power(i8),
    /// The natural logarithm.
    Ln,
    /// The square root of a positive value.
    Sqrt,
    /// The exponential of a value within ±20.
    Exp,
    /// 1 where the label has this code, and 0 elsewhere.
    Is(u32),
}

impl Shape {
    /// NaN where the shape is undefined.
    pub(crate) fn of(self, value: f64) -> f64 {
        match self {
            Self::Power(1) => value,
            Self::Power(-1) if value > 0.0 => 1.0 / value,
            Self::Power(power) if power > 0 || value > 0.0 => value.powi(power.into()),
            Self::Ln if value > 0.0 => value.ln(),
            Self::Sqrt if value > 0.0 => value.sqrt(),
            Self::Exp if value.abs() <= EXP_LIMIT => value.exp(),
            Self::Is(code) if !value.is_nan() => f64::from(value == f64::from(code)),
            _ => f64::NAN,
        }
    }
}

/// One column in a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Factor {
    /// The column's index in the table.
    pub column: usize,
    /// What is done with it.
    pub shape: Shape,
}

impl Factor {
    fn degree(self) -> usize {
        if let Shape::Power(power) = self.shape { power.unsigned_abs().into() } else { 1 }
    }

    fn divides(self) -> bool {
        matches!(self.shape, Shape::Power(power) if power < 0)
    }

    fn text(self, spec: &ColumnSpec) -> String {
        let name = name_text(&spec.name);
        match (self.shape, self.degree()) {
            (Shape::Power(_), degree) => power_text(&name, degree as f64),
            (Shape::Ln, _) => format!("ln({name})"),
            (Shape::Sqrt, _) => power_text(&name, 0.5),
            (Shape::Exp, _) => format!("exp({name})"),
            (Shape::Is(code), _) => format!("[{name} = {}]", spec.levels[code as usize]),
        }
    }
}

/// A product of factors, by rising column.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Term(Vec<Factor>);

impl From<Factor> for Term {
    fn from(factor: Factor) -> Self {
        Self(vec![factor])
    }
}

impl Term {
    /// Its factors.
    pub fn factors(&self) -> &[Factor] {
        &self.0
    }

    /// Its value in a row whose cells `cell` gives by column; NaN where it is undefined.
    pub fn value(&self, cell: impl Fn(usize) -> f64) -> f64 {
        let product: f64 = self.0.iter().map(|factor| factor.shape.of(cell(factor.column))).product();
        if product.is_finite() { product } else { f64::NAN }
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|factor| factor.column)
    }

    pub(crate) fn degree(&self) -> usize {
        self.0.iter().map(|factor| factor.degree()).sum()
    }

    pub(crate) fn is_linear(&self) -> bool {
        matches!(self.0[..], [Factor { shape: Shape::Power(1) | Shape::Is(_), .. }])
    }

    /// The product with a further factor, unless something cancels or a label column repeats.
    pub(crate) fn times(&self, factor: Factor) -> Option<Self> {
        let mut factors = self.0.clone();
        match factors.binary_search_by_key(&factor.column, |own| own.column) {
            Err(at) => factors.insert(at, factor),
            Ok(at) => match (factors[at].shape, factor.shape) {
                (Shape::Power(own), Shape::Power(more)) if (own > 0) == (more > 0) => {
                    factors[at].shape = Shape::Power(own + more);
                }
                _ => return None,
            },
        }
        Some(Self(factors))
    }

    /// The term after the text of its coefficient, which is left out if it is 1.
    pub(crate) fn text<'a>(&self, coefficient: &str, spec: impl Fn(usize) -> &'a ColumnSpec) -> String {
        let side = |divides: bool| -> Vec<String> {
            self.0
                .iter()
                .filter(|factor| factor.divides() == divides)
                .map(|factor| factor.text(spec(factor.column)))
                .collect()
        };
        let (mut above, below) = (side(false), side(true));
        if coefficient != "1" || above.is_empty() {
            above.insert(0, coefficient.into());
        }
        fraction_text(&above, &below)
    }
}
