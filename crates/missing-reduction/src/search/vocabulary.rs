//! The terms that a search may choose from.

use std::sync::OnceLock;

use missing_core::{Column, Table};

use super::fit::Chosen;
use crate::association::squared_correlation;
use crate::rows::gather;
use crate::spread::{about_median, median, spread};
use crate::term::{EXP_LIMIT, Factor, Term, Transform};

/// A label must be seen this often to be a term.
const LEAST_LEVEL_COUNT: usize = 5;
/// The share of a column's values for which a function must be defined.
const DEFINED_SHARE: f64 = 0.95;
/// Values are tamed to this many spreads about their median.
const TAME_SPREADS: f64 = 5.0;

/// How many terms each stage of a round takes up.
#[derive(Clone, Copy)]
pub(super) struct Breadth {
    /// The linear terms most associated with the target that are tried alone.
    alone: usize,
    /// Those of them from which nonlinear terms are formed.
    favoured: usize,
    /// The linear and the nonlinear terms that get the alpha step. Each kind has its own places,
    /// since linear terms pay a lower price.
    pub places: (usize, usize),
    /// Those of them that are refitted.
    pub finalists: usize,
    /// Whether a formula without some columns starts from the best one, and not afresh.
    pub resumes: bool,
}

impl Breadth {
    pub const FULL: Self = Self { alone: 100, favoured: 30, places: (5, 6), finalists: 3, resumes: false };
    pub const NARROW: Self = Self { alone: 32, favoured: 12, places: (3, 2), finalists: 1, resumes: true };
    /// For a short formula in a wide table: its few terms stand out in any ranking.
    pub const BRIEF: Self = Self { places: (2, 0), ..Self::NARROW };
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
        [
            (Transform::Power(-1), positive),
            (Transform::Ln, positive),
            (Transform::Sqrt, positive),
            (Transform::Exp, self.is_small),
        ]
        .into_iter()
        .filter_map(move |(shape, is_defined)| is_defined.then_some(Factor { column, shape }))
    }

    /// The factors by which it may extend a product: itself, and its reciprocal.
    pub fn multipliers(&self) -> impl Iterator<Item = Factor> + use<> {
        let reciprocal = Factor { shape: Transform::Power(-1), ..self.factor };
        [self.multiplies.then_some(self.factor), self.is_positive.then_some(reciprocal)].into_iter().flatten()
    }
}

/// A linear term with its column's cells in the rows of the search.
pub(super) struct Word {
    pub usage: Usage,
    pub cells: Vec<f64>,
    /// The median, and the range beyond which a cell may well be wrong.
    pub centre: f64,
    pub tame: (f64, f64),
}

/// Every linear term of a column's search on some rows.
pub(super) struct Lexicon<'a> {
    table: &'a Table,
    rows: Vec<usize>,
    /// By falling association. A word is made when a search first tries it.
    entries: Vec<(Usage, OnceLock<Word>)>,
}

/// The terms of one search.
pub(super) struct Vocabulary<'a> {
    lexicon: &'a Lexicon<'a>,
    /// By rising column, each with whether nonlinear terms are formed from it.
    pub words: Vec<(&'a Word, bool)>,
    pub breadth: Breadth,
    linear: usize,
    nonlinear: usize,
}

impl<'a> Lexicon<'a> {
    pub fn new(table: &'a Table, predictors: &[usize], rows: &[usize], target: &[f64]) -> Self {
        let mut usages: Vec<Usage> =
            predictors.iter().flat_map(|&at| usages_of(at, table.column(at), rows, target)).collect();
        usages.sort_by(|a, b| b.association.total_cmp(&a.association));
        Self { table, rows: rows.to_vec(), entries: usages.into_iter().map(|usage| (usage, OnceLock::new())).collect() }
    }

    /// The terms that use no banned column.
    pub fn vocabulary(&self, ban: &[usize], breadth: Breadth) -> Vocabulary<'_> {
        let entries: Vec<_> = self.entries.iter().filter(|entry| !ban.contains(&entry.0.factor.column)).collect();
        let count = |has: fn(&Usage) -> bool| entries.iter().filter(|entry| has(&entry.0)).count();
        let (linear, factors) = (entries.len(), count(|usage| usage.multiplies));
        let numbers = count(|usage| usage.multiplies && usage.factor.shape == Transform::Power(1));
        let (positive, small) = (count(|usage| usage.is_positive), count(|usage| usage.is_small));
        let nonlinear = factors * factors.saturating_sub(1) / 2 + numbers + positive * (numbers + 2) + small;

        let made = |usage: Usage| Word::new(usage, gather(self.table.column(usage.factor.column).values(), &self.rows));
        let words = entries.into_iter().take(breadth.alone).map(|(usage, word)| word.get_or_init(|| made(*usage)));
        let mut words: Vec<_> = words.enumerate().map(|(rank, word)| (word, rank < breadth.favoured)).collect();
        words.sort_by_key(|(word, _)| word.usage.factor);
        Vocabulary { lexicon: self, words, breadth, linear, nonlinear }
    }
}

impl Vocabulary<'_> {
    pub fn table(&self) -> &Table {
        self.lexicon.table
    }

    /// The rows of the search.
    pub fn rows(&self) -> &[usize] {
        &self.lexicon.rows
    }

    pub fn is_positive(&self, column: usize) -> bool {
        self.words.iter().any(|(word, _)| word.usage.factor.column == column && word.usage.is_positive)
    }

    /// The number of terms, without the synthesised ones.
    pub fn size(&self) -> usize {
        self.linear + self.nonlinear
    }

    /// The number of terms that a term competes with.
    pub fn rivals(&self, is_linear: bool) -> usize {
        if is_linear { self.linear } else { self.size() }
    }

    /// A term with its values.
    pub fn evaluate(&self, term: Term) -> Chosen {
        Chosen::new(term, self.table(), self.rows())
    }
}

impl Word {
    fn new(usage: Usage, cells: Vec<f64>) -> Self {
        let centre = median(&cells);
        let reach =
            if usage.factor.shape == Transform::Power(1) { TAME_SPREADS * spread(&about_median(&cells)) } else { 0.0 };
        let reach = if reach > 0.0 { reach } else { f64::INFINITY };
        Self { usage, cells, centre, tame: (centre - reach, centre + reach) }
    }
}

fn usages_of(at: usize, column: &Column, rows: &[usize], target: &[f64]) -> Vec<Usage> {
    let cells = gather(column.values(), rows);
    if column.kind().is_label() {
        return level_usages(at, column.levels().len(), &cells, target);
    }
    let first = cells.iter().copied().find(|cell| !cell.is_nan());
    if cells.iter().all(|&cell| cell.is_nan() || Some(cell) == first) {
        return Vec::new();
    }
    let (multiplies, enough) = (column.kind().is_number(), DEFINED_SHARE * count(&cells, |cell| !cell.is_nan()));
    vec![Usage {
        factor: Factor { column: at, shape: Transform::Power(1) },
        association: squared_correlation(&cells, target),
        multiplies,
        is_positive: multiplies && count(&cells, |cell| cell > 0.0) >= enough,
        is_small: multiplies && count(&cells, |cell| cell.abs() <= EXP_LIMIT) >= enough,
    }]
}

fn count(cells: &[f64], holds: impl Fn(f64) -> bool) -> f64 {
    cells.iter().map(|&cell| usize::from(holds(cell))).sum::<usize>() as f64
}

fn level_usages(column: usize, levels: usize, codes: &[f64], target: &[f64]) -> Vec<Usage> {
    let moments = crate::association::LevelMoments::of(levels, codes, target);
    let seen: Vec<usize> = (0..levels).filter(|&code| moments.count(code) > 0).collect();
    // One indicator says all there is to say of two labels.
    let informative = if seen.len() <= 2 { seen.get(1..).unwrap_or_default() } else { &seen[..] };
    let usage = |&code: &usize| Usage {
        factor: Factor { column, shape: Transform::Is(code as u32) },
        association: moments.indicator_association(code),
        multiplies: true,
        is_positive: false,
        is_small: false,
    };
    informative.iter().filter(|&&code| moments.count(code) >= LEAST_LEVEL_COUNT).map(usage).collect()
}
