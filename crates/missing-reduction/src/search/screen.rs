//! Ranks thousands of candidate terms by a few matrix products, so that only a handful need the
//! alpha step.
//!
//! Each candidate is a product of two vectors. Its partial correlation with the residual, on a
//! few hundred rows inside the working corridor, then comes from products of all left vectors
//! with all right ones.

use missing_numeric::least_squares::dot;

use super::fit::{Chosen, Fit};
use super::vocabulary::{Vocabulary, Word};
use crate::regression::Vectors;
use crate::rows::{gather, thinned, within};
use crate::term::{Factor, Term, Transform};

const SCREEN_ROWS: usize = 384;

/// The unused terms that promise most, each with a large enough block.
pub(super) fn shortlist(fit: &Fit, vocabulary: &Vocabulary<'_>, with_nonlinear: bool) -> Vec<Chosen> {
    let mut words = vocabulary.words.clone();
    words.retain(|(word, _)| fit.rows_left_by(&word.cells) >= fit.rows_needed());
    let (linear_places, nonlinear_places) = vocabulary.breadth.places;
    let screen = Screen::new(fit);
    let mut list = Vec::new();
    let mut admit = |mut ranked: Vec<(f64, Candidate<'_>)>, places: usize| {
        ranked.retain(|(power, _)| *power > 0.0);
        let tried = ranked.len().min(8 * places);
        if tried < ranked.len() {
            ranked.select_nth_unstable_by(tried, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            ranked.truncate(tried);
        }
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let full = list.len() + places;
        for term in ranked.into_iter().filter_map(|(_, candidate)| candidate.term()) {
            if list.len() < full && !fit.has(&term) && list.iter().all(|listed: &Chosen| listed.term != term) {
                list.extend(
                    Some(vocabulary.evaluate(term)).filter(|new| fit.rows_left_by(&new.values) >= fit.rows_needed()),
                );
            }
        }
    };
    admit(screen.singles(words.iter().map(|&(word, _)| (word, word.usage.factor))), linear_places);
    if with_nonlinear {
        words.retain(|(word, is_favoured)| *is_favoured || fit.uses(word.usage.factor.column));
        let favoured = || words.iter().map(|&(word, _)| word);
        let stems = screen.stems(favoured());
        let mut ranked =
            screen.singles(favoured().flat_map(|word| word.usage.functions().map(move |factor| (word, factor))));
        ranked.extend(
            screen.products(
                &stems,
                favoured().flat_map(|word| word.usage.multipliers().map(move |factor| (word, factor))),
            ),
        );
        admit(ranked, nonlinear_places);
    }
    list
}

/// A term that is not built until it has earned a place.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<'a> {
    stem: Option<&'a Term>,
    factor: Factor,
}

impl Candidate<'_> {
    fn term(&self) -> Option<Term> {
        self.stem.map_or(Some(self.factor.into()), |stem| stem.times(self.factor))
    }
}

struct Screen<'a> {
    fit: &'a Fit,
    rows: Vec<usize>,
    axes: Vec<Vec<f64>>,
}

impl<'a> Screen<'a> {
    fn new(fit: &'a Fit) -> Self {
        let rows = thinned(&within(&fit.residuals, fit.working()), SCREEN_ROWS);
        Self { fit, axes: fit.axes(|values| gather(values, &rows)), rows }
    }

    /// A factor's values with no gaps. Wild cells of a column that the formula uses have left the
    /// corridor already; those of other columns are pulled in, lest they hide a good term.
    fn values(&self, word: &Word, shape: Transform) -> Vec<f64> {
        let (low, high) = if self.fit.uses(word.usage.factor.column) { (f64::MIN, f64::MAX) } else { word.tame };
        let usual = shape.of(word.centre);
        let mut cells = gather(&word.cells, &self.rows);
        cells.iter_mut().for_each(|cell| *cell = if *cell < low { low } else { *cell });
        cells.iter_mut().for_each(|cell| *cell = if *cell > high { high } else { *cell });
        let mut values = shape.of_each(cells);
        values.iter_mut().for_each(|value| *value = if value.is_nan() { usual } else { *value });
        values
    }

    /// What a further factor may multiply: the linear terms, and the chosen products of two.
    fn stems<'w>(&self, words: impl Iterator<Item = &'w Word>) -> Vec<(Term, Vec<f64>)> {
        let linear = words.flat_map(|word| {
            word.usage.multipliers().take(1).map(|factor| (factor.into(), self.values(word, factor.shape)))
        });
        let pairs = self.fit.chosen.iter().filter(|chosen| chosen.term.degree() == 2);
        linear.chain(pairs.map(|chosen| (chosen.term.clone(), gather(&chosen.values, &self.rows)))).collect()
    }

    fn singles<'w, 't>(&self, factors: impl Iterator<Item = (&'w Word, Factor)>) -> Vec<(f64, Candidate<'t>)> {
        self.rank(&[(None, &vec![1.0; self.rows.len()])], factors)
    }

    fn products<'w, 't>(
        &self,
        stems: &'t [(Term, Vec<f64>)],
        factors: impl Iterator<Item = (&'w Word, Factor)>,
    ) -> Vec<(f64, Candidate<'t>)> {
        self.rank(&stems.iter().map(|(term, values)| (Some(term), &values[..])).collect::<Vec<_>>(), factors)
    }

    /// The squared partial correlation of the residual with each stem times each factor.
    fn rank<'w, 't>(
        &self,
        stems: &[(Option<&'t Term>, &[f64])],
        factors: impl Iterator<Item = (&'w Word, Factor)>,
    ) -> Vec<(f64, Candidate<'t>)> {
        let (mut right, mut listed) = (Vectors::new(self.rows.len()), Vec::new());
        for (word, factor) in factors {
            right.push(self.values(word, factor.shape));
            listed.push(factor);
        }
        let (mut left, mut projected) = (Vectors::new(self.rows.len()), Vectors::new(self.rows.len()));
        for (_, stem) in stems {
            left.push(stem.iter().copied());
            self.axes.iter().for_each(|axis| projected.push(axis.iter().zip(*stem).map(|(unit, value)| unit * value)));
        }
        let along = projected.dots(&right);
        let squares = left.squared().dots(&right.squared());
        let mut ranked = Vec::with_capacity(stems.len() * listed.len());
        for (column, &factor) in listed.iter().enumerate() {
            for (at, &(stem, _)) in stems.iter().enumerate() {
                let parts = &along.col_as_slice(column)[at * self.axes.len()..][..self.axes.len()];
                let (with_residual, spanned) = parts.split_last().unwrap_or((&0.0, &[]));
                let new = squares[(at, column)] - dot(spanned, spanned);
                if new > 1e-13 * squares[(at, column)] {
                    ranked.push((with_residual * with_residual / new, Candidate { stem, factor }));
                }
            }
        }
        ranked
    }
}
