//! The terms that formulas are made of: products of columns, their functions and labels.

use missing_core::{ColumnSpec, Table};
use serde::{Deserialize, Serialize};

use crate::notation::{fraction_text, name_text, power_text};
use crate::rows::gather;

/// `exp` is taken of arguments up to this size.
pub(crate) const EXP_LIMIT: f64 = 20.0;

/// What a factor does with its column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Transform {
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

impl Transform {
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

    /// The shape of each value. The common shapes get loops of their own, which are vectorised.
    pub(crate) fn of_each(self, mut values: Vec<f64>) -> Vec<f64> {
        match self {
            Self::Power(1) => {}
            Self::Power(-1) => values.iter_mut().for_each(|value| *value = Self::Power(-1).of(*value)),
            Self::Is(code) => values.iter_mut().for_each(|value| *value = Self::Is(code).of(*value)),
            _ => values.iter_mut().for_each(|value| *value = self.of(*value)),
        }
        values
    }
}

/// One column in a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Factor {
    /// The column's index in the table.
    pub column: usize,
    /// What is done with it.
    pub shape: Transform,
}

impl Factor {
    fn degree(self) -> usize {
        if let Transform::Power(power) = self.shape { power.unsigned_abs().into() } else { 1 }
    }

    /// The power that the column is taken to; `None` for a function or a label.
    fn power(self) -> Option<f64> {
        match self.shape {
            Transform::Power(power) => Some(power.into()),
            Transform::Sqrt => Some(0.5),
            Transform::Ln | Transform::Exp | Transform::Is(_) => None,
        }
    }

    /// What its power applies to.
    fn base_text(self, spec: &ColumnSpec) -> String {
        let name = name_text(&spec.name);
        match self.shape {
            Transform::Power(_) | Transform::Sqrt => name,
            Transform::Ln => format!("ln({name})"),
            Transform::Exp => format!("exp({name})"),
            Transform::Is(code) => format!("[{name} = {}]", spec.levels[code as usize]),
        }
    }
}

/// A product of factors, by rising column. A power such as −1/2 is a whole power and a root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Term(Vec<Factor>);

impl From<Factor> for Term {
    fn from(factor: Factor) -> Self {
        Self(vec![factor])
    }
}

impl Term {
    /// The product of columns, each to a power that is a multiple of a half.
    pub(crate) fn of_powers(powers: impl Iterator<Item = (usize, f64)>) -> Self {
        let factors = |(column, power): (usize, f64)| {
            let whole = power.floor();
            let shapes =
                [(whole != 0.0).then_some(Transform::Power(whole as i8)), (power != whole).then_some(Transform::Sqrt)];
            shapes.into_iter().flatten().map(move |shape| Factor { column, shape })
        };
        let mut factors: Vec<Factor> = powers.flat_map(factors).collect();
        factors.sort();
        Self(factors)
    }

    /// Its factors.
    pub fn factors(&self) -> &[Factor] {
        &self.0
    }

    /// Its value in a row whose cells `cell` gives by column; NaN where it is undefined.
    pub fn value(&self, cell: impl Fn(usize) -> f64) -> f64 {
        let product: f64 = self.0.iter().map(|factor| factor.shape.of(cell(factor.column))).product();
        if product.is_finite() { product } else { f64::NAN }
    }

    /// Its values in some rows of a table.
    pub(crate) fn values(&self, table: &Table, rows: &[usize]) -> Vec<f64> {
        let mut products = vec![1.0; rows.len()];
        for factor in &self.0 {
            let values = factor.shape.of_each(gather(table.column(factor.column).values(), rows));
            products.iter_mut().zip(values).for_each(|(product, value)| *product *= value);
        }
        products.into_iter().map(|product| if product.is_finite() { product } else { f64::NAN }).collect()
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|factor| factor.column)
    }

    pub(crate) fn degree(&self) -> usize {
        self.0.iter().map(|factor| factor.degree()).sum()
    }

    pub(crate) fn is_linear(&self) -> bool {
        matches!(self.0[..], [Factor { shape: Transform::Power(1) | Transform::Is(_), .. }])
    }

    /// The product with a further factor, unless something cancels or a label column repeats.
    pub(crate) fn times(&self, factor: Factor) -> Option<Self> {
        let mut factors = self.0.clone();
        match factors.binary_search_by_key(&factor.column, |own| own.column) {
            Err(at) => factors.insert(at, factor),
            Ok(at) => match (factors[at].shape, factor.shape) {
                (Transform::Power(own), Transform::Power(more)) if (own > 0) == (more > 0) => {
                    factors[at].shape = Transform::Power(own + more);
                }
                _ => return None,
            },
        }
        Some(Self(factors))
    }

    /// The term after the text of its coefficient, which is left out if it is 1.
    pub(crate) fn text<'a>(&self, coefficient: &str, spec: impl Fn(usize) -> &'a ColumnSpec) -> String {
        let (mut above, mut below) = (Vec::new(), Vec::new());
        for factors in self.0.chunk_by(|a, b| a.column == b.column) {
            let power: f64 = factors.iter().map(|factor| factor.power().unwrap_or(1.0)).sum();
            let text = power_text(&factors[0].base_text(spec(factors[0].column)), power.abs());
            if power < 0.0 { below.push(text) } else { above.push(text) }
        }
        if coefficient != "1" || above.is_empty() {
            above.insert(0, coefficient.into());
        }
        fraction_text(&above, &below)
    }
}
