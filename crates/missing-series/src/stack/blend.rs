//! Linear blends of the candidates by least absolute error, for each variable and band of distance.
//!
//! A blend starts from the best candidate or a coarser blend, and leaves it by a ridge regression whose penalty is
//! cross-validated. All variables share the coarser one, so those with few cells borrow strength.

use faer::Mat;
use missing_core::packed;
use missing_numeric::least_squares::{Cholesky, gram, product};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Examples, independent};
use crate::learners::Cells;

/// The greatest distance of each band of cells between known ones, but the last. Two more bands hold the ends.
const LIMITS: [f32; 3] = [0.7, 2.0, 8.0];
const NEAR_END: f32 = 4.0;
const BANDS: usize = LIMITS.len() + 3;
const FOLDS: usize = 5;
const RIDGES: [f64; 6] = [3.0, 0.3, 0.03, 3e-3, 1e-4, 1e-7];
const REWEIGHINGS: usize = 3;
/// The cells that a blend needs, and is fitted on at most.
const FEWEST_CELLS: usize = 40;
const MOST_CELLS: usize = 15_000;
/// The share of the error that a finer choice must gain, times the root of the independent cells.
const LEAST_GAIN: f64 = 0.2;
/// What each lighter ridge must gain, in the same measure.
const CAUTION: f64 = 0.2;
/// The independent cells with which it is taken by half.
const HALF_TRUST: f64 = 25.0;

pub fn band(cells: &Cells, at: usize) -> usize {
    let distance = cells.distances[at];
    if cells.are_ends[at] {
        LIMITS.len() + 1 + usize::from(distance > NEAR_END)
    } else {
        LIMITS.iter().filter(|&&limit| distance > limit).count()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blend {
    /// They add up to 1.
    #[serde(with = "packed")]
    weights: Vec<f32>,
    /// The mean size of its error, and of each candidate's distance from it.
    pub error: f32,
    #[serde(with = "packed")]
    pub departures: Vec<f32>,
}

/// By variable and band; empty for a variable without examples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Blends(Vec<Vec<Blend>>);

/// One example.
#[derive(Clone, Copy)]
struct Case<'a> {
    candidates: &'a [f32],
    truth: f64,
    weight: f64,
    fold: usize,
    company: f64,
}

/// The weights from all cases, and those from all but each fold.
#[derive(Clone)]
struct Weights {
    all: Vec<f64>,
    by_fold: Vec<Vec<f64>>,
}

impl Weights {
    fn single(candidate: usize, candidates: usize) -> Self {
        let all = Vec::from_iter((0..candidates).map(|at| f64::from(at == candidate)));
        Self { by_fold: vec![all.clone(); FOLDS], all }
    }

    fn towards(&self, other: &Self, share: f64) -> Self {
        let moved = |(from, to): (&Vec<f64>, &Vec<f64>)| {
            from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
        };
        Self {
            all: moved((&self.all, &other.all)),
            by_fold: self.by_fold.iter().zip(&other.by_fold).map(moved).collect(),
        }
    }

    fn held_out(&self, case: &Case<'_>) -> f64 {
        case.candidates
            .iter()
            .zip(&self.by_fold[case.fold])
            .map(|(&candidate, weight)| f64::from(candidate) * weight)
            .sum()
    }
}

impl Blends {
    /// The blends, and by variable what they make of each example without its fold.
    pub fn fit(examples: &[Examples], candidates: usize) -> (Self, Vec<Vec<f32>>) {
        let cases: Vec<Vec<Case<'_>>> = examples.par_iter().map(|own| cases(own, candidates)).collect();
        let in_band = |variable: usize, wanted: usize| {
            let is_wanted = move |case: &(usize, &Case<'_>)| band(&examples[variable].cells, case.0) == wanted;
            cases[variable].iter().enumerate().filter(is_wanted).map(|case| *case.1)
        };
        let pooled = |band: usize| Vec::from_iter((0..cases.len()).flat_map(|variable| in_band(variable, band)));
        let everywhere = improved(&Weights::single(0, candidates), &cases.concat());
        let shared: Vec<Weights> =
            (0..BANDS).into_par_iter().map(|band| improved(&everywhere, &pooled(band))).collect();
        // A band that was hardly rehearsed is served by the last one before it that was.
        let is_rehearsed = Vec::from_iter((0..BANDS).map(|band| pooled(band).len() >= FEWEST_CELLS));
        let stand_in = |band: usize| {
            (0..=band)
                .rev()
                .filter(|&other| other == band || other != LIMITS.len() + 1)
                .find(|&other| is_rehearsed[other])
                .unwrap_or(band)
        };
        let is_shared = cases.iter().filter(|own| !own.is_empty()).count() > 1;
        let fit_variable = |variable: usize| {
            let (all, bands) =
                (&cases[variable], Vec::from_iter((0..BANDS).map(|band| Vec::from_iter(in_band(variable, band)))));
            let own = |(shared, cases): (&Weights, &Vec<Case<'_>>)| {
                if is_shared { improved(shared, cases) } else { shared.clone() }
            };
            let weights = Vec::from_iter(shared.iter().zip(&bands).map(own));
            let weights = Vec::from_iter((0..BANDS).map(|band| &weights[stand_in(band)]));
            let held_out =
                |(at, case): (usize, &Case<'_>)| weights[band(&examples[variable].cells, at)].held_out(case) as f32;
            let blend = |band: usize| {
                // A band that was hardly rehearsed takes the sizes of the farthest that was.
                let sized = [band]
                    .into_iter()
                    .chain((0..BANDS).rev())
                    .map(|band| &bands[band])
                    .find(|own| own.len() >= FEWEST_CELLS / 2);
                Blend::new(weights[band], sized.unwrap_or(all))
            };
            (
                (0..BANDS).filter(|_| !all.is_empty()).map(blend).collect(),
                all.iter().enumerate().map(held_out).collect(),
            )
        };
        let (blends, held_out) = (0..cases.len()).into_par_iter().map(fit_variable).unzip();
        (Self(blends), held_out)
    }

    pub fn at(&self, variable: usize, band: usize) -> &Blend {
        &self.0[variable][band]
    }

    pub fn knows(&self, variable: usize) -> bool {
        !self.0[variable].is_empty()
    }

    pub fn of(&self, variable: usize, cells: &Cells) -> Vec<f32> {
        let blended = |at: usize| {
            let weights = &self.at(variable, band(cells, at)).weights;
            weights
                .iter()
                .zip(&cells.candidates[at * weights.len()..])
                .map(|(&a, &b)| f64::from(a) * f64::from(b))
                .sum::<f64>() as f32
        };
        (0..cells.len()).map(blended).collect()
    }

    pub fn are_sound(&self, variables: usize, candidates: usize) -> bool {
        let is_whole = |blend: &Blend| blend.weights.len() == candidates && blend.departures.len() == candidates;
        self.0.len() == variables
            && self.0.iter().all(|own| own.is_empty() || (own.len() == BANDS && own.iter().all(is_whole)))
    }
}

impl Blend {
    fn new(weights: &Weights, cases: &[Case<'_>]) -> Self {
        let (mut error, mut departures, share) = (0.0, vec![0.0; weights.all.len()], 1.0 / cases.len() as f32);
        for case in cases {
            let blended = weights.held_out(case) as f32;
            error += share * (case.truth as f32 - blended).abs();
            departures
                .iter_mut()
                .zip(case.candidates)
                .for_each(|(sum, candidate)| *sum += share * (candidate - blended).abs());
        }
        let error = error.max(1e-12);
        departures.iter_mut().for_each(|departure| *departure = departure.max(0.1 * error));
        Self { weights: weights.all.iter().map(|&weight| weight as f32).collect(), error, departures }
    }
}

/// The cases of a variable, weighted so that it counts as much as another, whatever its errors.
fn cases(examples: &Examples, candidates: usize) -> Vec<Case<'_>> {
    let case = |(at, candidates)| {
        let (truth, weight) = (f64::from(examples.truths[at]), f64::from(examples.weights[at]));
        Case { candidates, truth, weight, fold: examples.fold(at, FOLDS), company: examples.company(at) }
    };
    let mut cases: Vec<Case<'_>> = examples.cells.candidates.chunks_exact(candidates).enumerate().map(case).collect();
    let least = (single_losses(&cases, candidates).into_iter().fold(f64::MAX, f64::min) / cases.len() as f64).max(1e-9);
    cases.iter_mut().for_each(|case| case.weight /= least);
    cases
}

fn single_losses(cases: &[Case<'_>], candidates: usize) -> Vec<f64> {
    let mut losses = vec![0.0; candidates];
    for case in cases {
        losses
            .iter_mut()
            .zip(case.candidates)
            .for_each(|(loss, &value)| *loss += case.weight * (case.truth - f64::from(value)).abs());
    }
    losses
}

/// The weights that do best on these cases, if they clearly beat those at hand.
fn improved(at_hand: &Weights, cases: &[Case<'_>]) -> Weights {
    if cases.len() < FEWEST_CELLS {
        return at_hand.clone();
    }
    let evidence = independent(cases.iter().map(|case| case.company));
    let (cases, width) =
        (Vec::from_iter(cases.iter().step_by(cases.len().div_ceil(MOST_CELLS)).copied()), at_hand.all.len());
    let most_left = 1.0 / (1.0 + LEAST_GAIN / evidence.sqrt());
    let loss = |weights: &Weights| {
        cases.iter().map(|case| case.weight * (case.truth - weights.held_out(case)).abs()).sum::<f64>()
    };
    let (single, single_loss) =
        single_losses(&cases, width).into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let start = if single_loss < most_left * loss(at_hand) { Weights::single(single, width) } else { at_hand.clone() };
    let found = ridge_regression(&start, &cases, CAUTION / evidence.sqrt())
        .filter(|found| loss(found) < most_left.sqrt() * loss(&start))
        .unwrap_or(start);
    // Whatever is left of poor weights would spoil a far better choice.
    let doubt = (loss(&found) / loss(at_hand)).min(1.0).powi(2) * HALF_TRUST;
    found.towards(at_hand, doubt / (doubt + evidence))
}

/// Moves the weights towards the candidates, by iteratively reweighted least squares.
fn ridge_regression(start: &Weights, cases: &[Case<'_>], caution: f64) -> Option<Weights> {
    let width = start.all.len();
    let folds = Vec::from_iter((0..FOLDS).map(|fold| Vec::from_iter(cases.iter().filter(|case| case.fold == fold))));
    // For each fold, how far each candidate lies from the start, and last the truth.
    let terms = Vec::from_iter(folds.iter().map(|cases| {
        let from = Vec::from_iter(cases.iter().map(|case| start.held_out(case)));
        Mat::from_fn(cases.len(), width + 1, |at, term| {
            cases[at].candidates.get(term).map_or(cases[at].truth, |&it| f64::from(it)) - from[at]
        })
    }));
    let mut errors = Vec::from_iter(terms.iter().map(|terms| terms.col_as_slice(width).to_vec()));
    let mut found = None;
    for _ in 0..REWEIGHINGS {
        let floor = 0.15 * errors.iter().flatten().map(|error| error.abs()).sum::<f64>() / cases.len() as f64 + 1e-15;
        let grams = Vec::from_iter((0..FOLDS).map(|fold| {
            let roots = Vec::from_iter(
                folds[fold]
                    .iter()
                    .zip(&errors[fold])
                    .map(|(case, error)| (case.weight / error.abs().max(floor)).sqrt()),
            );
            gram(Mat::from_fn(roots.len(), width + 1, |at, term| roots[at] * terms[fold][(at, term)]).as_ref())
        }));
        let total = grams.iter().skip(1).fold(grams[0].clone(), |total, gram| total + gram);
        let slopes = |sums: &Mat<f64>, ridge: f64| {
            Cholesky::new(sums.submatrix(0, 0, width, width), ridge).solve(&sums.col_as_slice(width)[..width])
        };
        let tried = Vec::from_iter(
            grams.iter().map(|gram| &total - gram).map(|others| RIDGES.map(|ridge| slopes(&others, ridge))),
        );
        let left = Vec::from_iter((0..FOLDS).map(|fold| {
            let signed = Mat::from_fn(width + 1, RIDGES.len(), |term, ridge| {
                tried[fold][ridge].get(term).map_or(1.0, |slope| -slope)
            });
            product(terms[fold].as_ref(), signed.as_ref())
        }));
        let loss = |ridge: usize| -> f64 {
            let all = folds.iter().zip(&left).flat_map(|(cases, left)| cases.iter().zip(left.col_as_slice(ridge)));
            all.map(|(case, error)| case.weight * error.abs()).sum::<f64>() * (1.0 + caution * ridge as f64)
        };
        let best = (0..RIDGES.len())
            .map(|ridge| (ridge, loss(ridge)))
            .filter(|it| it.1.is_finite())
            .min_by(|a, b| a.1.total_cmp(&b.1))?
            .0;
        errors = left.iter().map(|left| left.col_as_slice(best).to_vec()).collect();
        let moved = |from: &[f64], slopes: &[f64]| {
            let kept = 1.0 - slopes.iter().sum::<f64>();
            Vec::from_iter(from.iter().zip(slopes).map(|(from, slope)| kept * from + slope))
        };
        let by_fold = start.by_fold.iter().zip(&tried).map(|(from, tried)| moved(from, &tried[best])).collect();
        found = Some(Weights { all: moved(&start.all, &slopes(&total, RIDGES[best])), by_fold });
    }
    found
}
