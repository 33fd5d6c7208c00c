//! What a column's learners made of rehearsed gaps, and the blend that suits those.
//!
//! The stack is weighted on known cells that have their neighbours and twins in view, so it leans on them. A
//! second blend sets its finished estimate beside each base learner's, on cells that were hidden as the real
//! gaps lie. Cells are blended in bands by their distance from the rows that know the column, so that a lone gap
//! still gets its neighbours' values, and a good lookup stays exact.

use missing_numeric::encoding::Code;
use serde::{Deserialize, Serialize};

use super::calibrate::{CellEstimate, LabelCalibration};
use super::correct::Corrector;
use super::correct::lookups::{ALL_BUT_GIVEN, NOT_LOOKED_UP};
use super::query::{Estimates, NamedValues, Query, Training};
use super::stack::joint::is_joint_model;
use super::stack::neighbours::NEIGHBOUR_DISTANCE;
use super::stack::{Blend, Stack};

/// The finished estimate, as a candidate.
const STACK: &str = "stack";
/// The distance of a cell that a lookup gives.
const LOOKED_UP: f32 = -1.0;
const CELLS_A_BAND: usize = 150;
const MOST_BANDS: usize = 6;
/// A band keeps the finished estimate if it has fewer cells, or if a blend leaves more of its squared error.
const FEWEST_CELLS: usize = 20;
const MOST_LEFT: f64 = 0.95;

/// One round of one column.
pub struct Rehearsed {
    /// The hidden rows of the training sample, one run after another.
    pub rows: Vec<usize>,
    pub runs: usize,
    estimates: Estimates,
    /// For a column with rare labels, the finished guesses: its donors vote, so only the round can make them.
    pub votes: Vec<CellEstimate>,
}

impl Rehearsed {
    /// Learns from the cells that a round has left, and predicts those that it hid.
    pub fn new(known: Query<'_>, rows: Vec<usize>, runs: usize, training: Training<'_>) -> Self {
        let (stack, mut held_out) = Stack::fit(known, training);
        let correctors = Corrector::fit_all(known, training, &mut held_out);
        let hidden = Query { rows: &rows, ..known };
        let mut estimates = stack.predict(hidden);
        correctors.iter().for_each(|corrector| corrector.apply(hidden, &mut estimates));
        let votes = match known.code() {
            Code::Labels(classes) if classes.has_rare() => {
                LabelCalibration::fit(known, classes).estimates(hidden, classes, &estimates.outputs)
            }
            _ => Vec::new(),
        };
        Self { rows, runs, estimates, votes }
    }

    /// The estimates of all rounds, with the hints of `like` and those of its candidates that every round has.
    pub fn joined(rounds: &[Self], like: &Estimates) -> Estimates {
        let (mut candidates, mut hints) = (NamedValues::default(), NamedValues::default());
        for name in like.candidates.names() {
            let parts: Option<Vec<&[f32]>> = rounds.iter().map(|round| round.estimates.candidates.get(&name)).collect();
            parts.into_iter().for_each(|parts| candidates.push(name.clone(), parts.concat()));
        }
        for name in like.hints.names() {
            let absent = |round: &Self| vec![f32::from(name == NOT_LOOKED_UP); round.rows.len()];
            let part = |round: &Self| round.estimates.hints.get(&name).map_or_else(|| absent(round), <[f32]>::to_vec);
            hints.push(name.clone(), rounds.iter().flat_map(part).collect());
        }
        let outputs = rounds.iter().flat_map(|round| &round.estimates.outputs).copied().collect();
        Estimates { outputs, candidates, hints, exact: Vec::new() }
    }
}

/// For rising limits on a cell's distance from the rows that know the column, the last blend of the cells up to
/// each. `None` keeps the finished estimate.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reblend(Vec<(f32, Option<Blend>)>);

impl Reblend {
    /// Fits on rehearsed cells, and blends each of them by weights that were chosen without it.
    /// Unless it `may_blend`, it only adds its hints.
    pub fn fit(hidden: Query<'_>, estimates: &mut Estimates, may_blend: bool) -> Self {
        let (truth, outputs) = (hidden.truth(), hidden.outputs());
        let mut distances = distances(hidden, estimates);
        distances.retain(|&distance| distance > LOOKED_UP);
        distances.sort_by(f32::total_cmp);
        let count = (distances.len() / CELLS_A_BAND).clamp(1, MOST_BANDS);
        let inner = (1..count).map(|band| distances[band * distances.len() / count]);
        let mut reblend =
            Self([LOOKED_UP].into_iter().chain(inner).chain([f32::MAX]).map(|limit| (limit, None)).collect());
        for (band, places) in
            reblend.bands(hidden, estimates).iter().enumerate().filter(|it| may_blend && it.1.len() >= FEWEST_CELLS)
        {
            let (candidates, truth) = (candidates_at(estimates, places, outputs), picked(&truth, places, outputs));
            let (blend, blended) = Blend::cross_validated(&candidates, &truth, outputs);
            if is_clearly_better(&blended, &picked(&estimates.outputs, places, outputs), &truth, outputs) {
                write(&mut estimates.outputs, places, &blended, outputs);
                reblend.0[band].1 = Some(blend);
            }
        }
        add_hints(hidden, estimates);
        reblend
    }

    pub fn apply(&self, query: Query<'_>, estimates: &mut Estimates) {
        for ((_, blend), places) in self.0.iter().zip(self.bands(query, estimates)) {
            let Some(blend) = blend else { continue };
            let blended =
                blend.of(&candidates_at(estimates, &places, query.outputs()), Query { rows: &places, ..query });
            write(&mut estimates.outputs, &places, &blended, query.outputs());
        }
        add_hints(query, estimates);
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().filter_map(|band| band.1.as_ref()).any(|blend| blend.has(name))
    }

    /// For each limit, the places of its cells in a query.
    fn bands(&self, query: Query<'_>, estimates: &Estimates) -> Vec<Vec<usize>> {
        let mut bands = vec![Vec::new(); self.0.len()];
        for (at, distance) in distances(query, estimates).into_iter().enumerate() {
            self.0.iter().position(|band| distance <= band.0).into_iter().for_each(|band| bands[band].push(at));
        }
        bands
    }
}

/// Far from any known cell, what a model says of its own error is least to be believed. Then the error to expect
/// rises with the learners' disagreement, and with the size of the value.
fn add_hints(query: Query<'_>, Estimates { outputs, candidates, hints, .. }: &mut Estimates) {
    let Code::Quantity(scale) = query.code() else { return };
    let learners: Vec<_> = candidates.0.iter().filter(|named| is_joint_model(&named.0)).map(|named| &named.1).collect();
    let disagreement = |(at, output): (usize, &f32)| {
        learners.iter().map(|learner| (learner[at] - output).abs()).sum::<f32>() / learners.len().max(1) as f32
    };
    hints.push("disagreement", outputs.iter().enumerate().map(disagreement).collect());
    hints.push(
        "size",
        outputs.iter().map(|&output| (scale.restore(output.into()) / scale.unit()).abs() as f32).collect(),
    );
}

fn distances(query: Query<'_>, Estimates { hints, .. }: &Estimates) -> Vec<f32> {
    let (left, nearest) = (hints.get(NOT_LOOKED_UP), hints.get(NEIGHBOUR_DISTANCE));
    let distance = |at: usize| match left {
        Some(left) if left[at] < ALL_BUT_GIVEN => LOOKED_UP,
        _ => nearest.map_or(0.0, |nearest| nearest[at]),
    };
    (0..query.rows.len()).map(distance).collect()
}

/// A few large errors decide a sum of squares, so a quantity must not lose more in absolute error than it gains there.
fn is_clearly_better(new: &[f32], old: &[f32], truth: &[f32], outputs: usize) -> bool {
    let loss = |guesses: &[f32], power: i32| -> f64 {
        guesses.iter().zip(truth).map(|(guess, truth)| f64::from(guess - truth).abs().powi(power)).sum()
    };
    let [absolute, squared] = [1, 2].map(|power| loss(new, power) / loss(old, power));
    squared < MOST_LEFT && (outputs > 1 || absolute * squared.sqrt() < 1.0)
}

fn candidates_at(estimates: &Estimates, places: &[usize], outputs: usize) -> NamedValues {
    let all = [(STACK.into(), &estimates.outputs)]
        .into_iter()
        .chain(estimates.candidates.0.iter().map(|it| (it.0.clone(), &it.1)));
    NamedValues(all.map(|(name, values)| (name, picked(values, places, outputs))).collect())
}

fn picked(values: &[f32], places: &[usize], outputs: usize) -> Vec<f32> {
    places.iter().flat_map(|at| &values[at * outputs..][..outputs]).copied().collect()
}

fn write(values: &mut [f32], places: &[usize], new: &[f32], outputs: usize) {
    places
        .iter()
        .zip(new.chunks_exact(outputs))
        .for_each(|(at, new)| values[at * outputs..][..outputs].copy_from_slice(new));
}
