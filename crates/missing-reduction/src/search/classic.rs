//! The classic mode: slopes are never corrected, and the sample's length limits their number.

use missing_numeric::least_squares::dot;

use super::fit::Response;
use super::vocabulary::Vocabulary;
use crate::alpha::{alpha_step, most_inside};
use crate::formula::Formula;
use crate::rows::within;
use crate::settings::Goal;
use crate::spread::range;
use crate::term::Term;

/// The corridors that are tried: each is this share of the one before.
const NARROWING: f64 = 0.8;
const NARROWINGS: i32 = 30;

/// The number of terms, out of `vocabulary`, that a formula with no error on `rows` rows may
/// have if it is to keep this quality with this reliability.
pub fn admissible_dimension(rows: usize, vocabulary: usize, quality: f64, reliability: f64) -> usize {
    (((1.0 - quality) * rows as f64 + (1.0 - reliability).ln()) / (vocabulary.max(2) as f64).ln()) as usize
}

/// The formula that holds every row within the user's corridor or, failing that, the narrowest.
pub(super) fn search(target: &Response, vocabulary: &Vocabulary<'_>, goal: &Goal) -> Option<Formula> {
    let values = &target.values;
    let dimension = admissible_dimension(values.len(), vocabulary.size(), goal.quality, goal.reliability);
    let (low, high) = range(values);
    let groups = properties(vocabulary);
    let ladder = (0..=NARROWINGS).rev().map(|step| 1.0001 * NARROWING.powi(step) * (high - low) / 2.0);
    goal.corridor.into_iter().chain(ladder).find_map(|half_width| separate(values, &groups, dimension, half_width))
}

/// A term, centred on its mean.
struct Property {
    term: Term,
    mean: f64,
    centred: Vec<f64>,
    size: f64,
}

/// The linear terms and the nonlinear ones, of those that are defined in every row.
fn properties(vocabulary: &Vocabulary<'_>) -> [Vec<Property>; 2] {
    let usages = || vocabulary.words.iter().filter(|(_, is_favoured)| *is_favoured).map(|(word, _)| word.usage);
    let stems = usages().flat_map(|usage| usage.multipliers().take(1)).map(Term::from);
    let products = stems
        .flat_map(|stem| usages().flat_map(|usage| usage.multipliers()).filter_map(move |factor| stem.times(factor)));
    let mut nonlinear: Vec<Term> =
        products.chain(usages().flat_map(|usage| usage.functions()).map(Term::from)).collect();
    nonlinear.sort();
    nonlinear.dedup();
    let property = |term: Term| {
        let chosen = vocabulary.evaluate(term);
        let rows = chosen.values.len() as f64;
        let mean = chosen.values.iter().sum::<f64>() / rows;
        let centred: Vec<f64> = chosen.values.iter().map(|value| value - mean).collect();
        let size = (dot(&centred, &centred) / rows).sqrt();
        size.is_normal().then_some(Property { term: chosen.term, mean, centred, size })
    };
    let linear = vocabulary.words.iter().map(|(word, _)| word.usage.factor.into()).collect();
    [linear, nonlinear].map(|terms: Vec<Term>| terms.into_iter().filter_map(property).collect())
}

/// Adds terms until no row is outside the corridor; `None` if `dimension` terms cannot do that.
fn separate(values: &[f64], groups: &[Vec<Property>; 2], dimension: usize, half_width: f64) -> Option<Formula> {
    let mut formula = Formula::constant(alpha_step(values, &vec![1.0; values.len()], half_width).slope);
    let mut residuals: Vec<f64> = values.iter().map(|value| value - formula.intercept).collect();
    let mut inside = within(&residuals, half_width).len();
    let least_power = (values.len() - inside).div_ceil(dimension.max(1));
    while inside < values.len() {
        if formula.terms.len() == dimension {
            return None;
        }
        let needed = (inside + least_power).min(values.len());
        let (property, slope) =
            groups.iter().find_map(|group| best_turn(group, &formula, &residuals, half_width, needed))?;
        residuals.iter_mut().zip(&property.centred).for_each(|(residual, value)| *residual -= slope * value);
        formula.intercept -= slope * property.mean;
        formula.terms.push((property.term.clone(), slope));
        inside = within(&residuals, half_width).len();
    }
    Some(formula)
}

/// The unused property that puts most rows inside, and its slope, if they are at least `needed`.
fn best_turn<'a>(
    group: &'a [Property],
    formula: &Formula,
    residuals: &[f64],
    half_width: f64,
    mut needed: usize,
) -> Option<(&'a Property, f64)> {
    let size = (dot(residuals, residuals) / residuals.len() as f64).sqrt();
    let mut best = None;
    for property in group.iter().filter(|property| formula.terms.iter().all(|(term, _)| *term != property.term)) {
        if most_inside(residuals, &property.centred, half_width, size / property.size) >= needed {
            let step = alpha_step(residuals, &property.centred, half_width);
            if step.inside >= needed {
                (best, needed) = (Some((property, step.slope)), step.inside + 1);
            }
        }
    }
    best
}
