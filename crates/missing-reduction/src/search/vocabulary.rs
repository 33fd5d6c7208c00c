//! The terms that a search may choose from.

use missing_core::{Column, Table};

use super::fit::Chosen;
use crate::association::squared_correlation;
use crate::spread::{about_median, gather, median, spread};
use crate::term::{EXP_LIMIT, Factor, Shape, Term};

/// A label must be seen this often to be a term.
const LEAST_LEVEL_COUNT: usize = 5;
/// The share of a column's values for which a function must be defined.
const DEFINED_SHARE: f64 = 0.95;
/// Values are tamed to this many spreads about their median.
const TAME_SPREADS: f64 = 5.0;

/// How many of the linear terms most associated with the target are tried.
#[derive(Clone, Copy)]
pub(super) enum Breadth {
    Full,
    Narrow,
}

impl Breadth {
    /// How many are tried alone, and how many in nonlinear terms.
    fn limits(self) -> (usize, usize) {
        match self {
            Self::Full => (100, 30),
            Self::Narrow => (32, 12),
        }
    }
}

/// A linear term, and the nonlinear ones that it may enter.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub factor: Factor,
    association: f64,
    /// Times are added, but never multiplied.
    multiplies: bool,
    is_positive: bool,
    is_small: bool,
}

impl Usage {
    /// `1/a`, `ln a`, `√a` and `exp a`, where they are defined.
    pub fn functions(&self) -> impl Iterator<Item = Factor> + use<> {
        let (column, positive) = (self.factor.column, self.is_positive);
        [(Shape::Power(-1), positive), (Shape::Ln, positive), (Shape::Sqrt, positive), (Shape::Exp, self.is_small)]
            .into_iter()
            .filter_map(move |(shape, is_defined)| is_defined.then_some(Factor { column, shape }))
    }

    /// The factors by which it may extend a product: itself, and its reciprocal.
    pub fn multipliers(&self) -> impl Iterator<Item = Factor> + use<> {
        let reciprocal = Factor { shape: Shape::Power(-1), ..self.factor };
        [self.multiplies.then_some(self.factor), self.is_positive.then_some(reciprocal)].into_iter().flatten()
    }
}

/// A linear term with its column's cells in the rows of the search.
pub(super) struct Word {
    pub usage: Usage,
    pub cells: Vec<f64>,
    /// Whether it is among those from which nonlinear terms are formed.
    pub is_favoured: bool,
    /// The median, and the range beyond which a cell may well be wrong.
    pub centre: f64,
    pub tame: (f64, f64),
}

pub(super) struct Vocabulary {
    /// By rising column.
    pub words: Vec<Word>,
    linear: usize,
    nonlinear: usize,
}

impl Vocabulary {
    pub fn new(table: &Table, predictors: &[usize], rows: &[usize], target: &[f64], breadth: Breadth) -> Self {
        let mut usages: Vec<Usage> =
            predictors.iter().flat_map(|&at| usages_of(at, table.column(at), rows, target)).collect();
        let count = |has: fn(&Usage) -> bool| usages.iter().filter(|usage| has(usage)).count();
        let (linear, factors) = (usages.len(), count(|usage| usage.multiplies));
        let numbers = count(|usage| usage.multiplies && usage.factor.shape == Shape::Power(1));
        let (positive, small) = (count(|usage| usage.is_positive), count(|usage| usage.is_small));
        let nonlinear = factors * factors.saturating_sub(1) / 2 + numbers + positive * (numbers + 2) + small;

        let (alone, favoured) = breadth.limits();
        usages.sort_by(|a, b| b.association.total_cmp(&a.association));
        let word = |(rank, usage): (usize, Usage)| {
            Word::new(usage, gather(table.column(usage.factor.column).values(), rows), rank < favoured)
        };
        let mut words: Vec<Word> = usages.into_iter().take(alone).enumerate().map(word).collect();
        words.sort_by_key(|word| word.usage.factor);
        Self { words, linear, nonlinear }
    }

    /// The number of terms, without the synthesised ones.
    pub fn size(&self) -> usize {
        self.linear + self.nonlinear
    }

    /// The number of terms that a term competes with.
    pub fn rivals(&self, is_linear: bool) -> usize {
        if is_linear { self.linear } else { self.size() }
    }

    /// A term made of these words, with its values.
    pub fn evaluate(&self, term: Term) -> Chosen {
        let mut values = vec![1.0; self.words[0].cells.len()];
        for factor in term.factors() {
            let word = &self.words[self.words.partition_point(|word| word.usage.factor.column < factor.column)];
            values.iter_mut().zip(&word.cells).for_each(|(value, &cell)| *value *= factor.shape.of(cell));
        }
        Chosen {
            term,
            values: values.into_iter().map(|value| if value.is_finite() { value } else { f64::NAN }).collect(),
        }
    }
}

impl Word {
    fn new(usage: Usage, cells: Vec<f64>, is_favoured: bool) -> Self {
        let centre = median(&cells);
        let reach =
            if usage.factor.shape == Shape::Power(1) { TAME_SPREADS * spread(&about_median(&cells)) } else { 0.0 };
        let reach = if reach > 0.0 { reach } else { f64::INFINITY };
        Self { usage, cells, is_favoured, centre, tame: (centre - reach, centre + reach) }
    }
}

fn usages_of(at: usize, column: &Column, rows: &[usize], target: &[f64]) -> Vec<Usage> {
    let cells = gather(column.values(), rows);
    if column.kind().is_label() {
        return level_usages(at, column.levels().len(), &cells, target);
    }
    let known = || cells.iter().copied().filter(|cell| !cell.is_nan());
    let first = known().next();
    if known().all(|cell| Some(cell) == first) {
        return Vec::new();
    }
    let (multiplies, enough) = (column.kind().is_number(), DEFINED_SHARE * known().count() as f64);
    let mostly = |holds: fn(&f64) -> bool| multiplies && known().filter(holds).count() as f64 >= enough;
    vec![Usage {
        factor: Factor { column: at, shape: Shape::Power(1) },
        association: squared_correlation(&cells, target),
        multiplies,
        is_positive: mostly(|&cell| cell > 0.0),
        is_small: mostly(|cell| cell.abs() <= EXP_LIMIT),
    }]
}

fn level_usages(column: usize, levels: usize, codes: &[f64], target: &[f64]) -> Vec<Usage> {
    let moments = crate::association::LevelMoments::of(levels, codes, target);
    let seen: Vec<usize> = (0..levels).filter(|&code| moments.count(code) > 0).collect();
    // One indicator says all there is to say of two labels.
    let informative = if seen.len() <= 2 { seen.get(1..).unwrap_or_default() } else { &seen[..] };
    let usage = |&code: &usize| Usage {
        factor: Factor { column, shape: Shape::Is(code as u32) },
        association: moments.indicator_association(code),
        multiplies: true,
        is_positive: false,
        is_small: false,
    };
    informative.iter().filter(|&&code| moments.count(code) >= LEAST_LEVEL_COUNT).map(usage).collect()
}
