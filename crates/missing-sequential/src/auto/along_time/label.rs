//! Labels along time: a vote among the neighbours, the cells one cycle away, the unit's usual label and the row.
//!
//! It is a conditional logit (McFadden 1974), fitted on rehearsed cells, so its probabilities hold for such gaps.

use missing_core::{Fill, HeldOut, Kind, Source, Trust, packed};
use missing_numeric::scores;
use missing_numeric::statistics::tally;
use serde::{Deserialize, Serialize};

use super::frame::Frame;

/// The greatest distance of each band of neighbours but the last.
const LIMITS: [f64; 3] = [1.5, 4.5, 16.0];
const MOST_CYCLES: usize = 2;
/// Where the weights of each kind of voter start: after the neighbours of each band come the nearer of the two,
/// the cycles, the unit, the row, the row's certainty, and any other label.
const NEARER: usize = LIMITS.len() + 1;
const CYCLES: usize = NEARER + 1;
const UNIT: usize = CYCLES + MOST_CYCLES;
const ROW: usize = UNIT + 1;
const OTHER: usize = ROW + 2;
const FITTING_STEPS: usize = 50;
const MOST_FITTED: usize = 3000;
const RIDGE: f64 = 0.1;

/// The votes on one cell: `(label, weight's index, amount)`.
#[derive(Clone, Default)]
pub struct Ballot(Vec<(f64, usize, f64)>);

impl Ballot {
    /// The ballots of these rising slots, which `labels` do not know. `cycles` are in slots.
    pub fn of_slots(frame: &Frame, labels: &[f64], cycles: &[usize], slots: &[usize]) -> Vec<Self> {
        let (times, mut ballots) = (&frame.panel.times, Vec::with_capacity(slots.len()));
        while let Some(&first) = slots.get(ballots.len()) {
            let unit = frame.unit_of(first);
            let known = Vec::from_iter(unit.clone().filter(|&slot| !labels[slot].is_nan()));
            let usual = tally(&labels[unit.clone()]).into_iter().max_by_key(|counted| counted.1);
            let ballot = |&slot: &usize| {
                let passed = known.partition_point(|&known| known < slot);
                let sides = [passed.wrapping_sub(1), passed].into_iter().filter_map(|at| known.get(at));
                let sides = sides.map(|&side| (labels[side], (times[side] - times[slot]).abs()));
                let mut votes = Vec::from_iter(
                    sides.clone().map(|(label, far)| (label, LIMITS.iter().filter(|&&limit| far > limit).count(), 1.0)),
                );
                votes.extend(sides.min_by(|a, b| a.1.total_cmp(&b.1)).map(|nearer| (nearer.0, NEARER, 1.0)));
                for (at, &cycle) in cycles.iter().take(MOST_CYCLES).enumerate() {
                    let turns = [1, 2].into_iter().flat_map(|turns| {
                        [
                            slot.wrapping_sub(cycle.saturating_mul(turns)),
                            slot.saturating_add(cycle.saturating_mul(turns)),
                        ]
                    });
                    votes.extend(
                        turns
                            .filter(|other| unit.contains(other) && !labels[*other].is_nan())
                            .map(|other| (labels[other], CYCLES + at, 1.0)),
                    );
                }
                votes.extend(usual.map(|(label, count)| (label, UNIT, count as f64 / known.len() as f64)));
                Self(votes)
            };
            let own = Vec::from_iter(slots[ballots.len()..].iter().take_while(|slot| unit.contains(slot)).map(ballot));
            ballots.extend(own);
        }
        ballots
    }

    pub fn with_row(mut self, fill: Option<&Fill>) -> Self {
        if let Some(fill) = fill {
            let certainty =
                if let Trust::Probability(probability) = fill.trust { probability.clamp(0.01, 0.99) } else { 0.5 };
            self.0.extend([(fill.value, ROW, 1.0), (fill.value, ROW + 1, (certainty / (1.0 - certainty)).ln())]);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each label that has a vote with its probability, and last NaN for all others, if there are any.
    fn chances(&self, weights: &[f64], levels: usize) -> Vec<(f64, f64)> {
        let mut scores: Vec<(f64, f64)> = Vec::new();
        for &(label, weight, amount) in &self.0 {
            match scores.iter_mut().find(|score| score.0 == label) {
                Some(score) => score.1 += weights[weight] * amount,
                None => scores.push((label, weights[weight] * amount)),
            }
        }
        scores.extend((levels > scores.len()).then_some((f64::NAN, weights[OTHER])));
        let highest = scores.iter().map(|score| score.1).fold(f64::MIN, f64::max);
        let total: f64 = scores.iter().map(|score| (score.1 - highest).exp()).sum();
        scores.into_iter().map(|(label, score)| (label, (score - highest).exp() / total)).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LabelVote {
    #[serde(with = "packed")]
    weights: Vec<f64>,
    levels: usize,
    pub hears_row: bool,
    pub held_out: Option<HeldOut>,
}

impl LabelVote {
    /// Fits on `(true label, ballot)`, by gradient ascent with a step for each weight (Riedmiller and Braun 1993).
    pub fn fit(cases: &[(f64, Ballot)], levels: usize, typical: f64, hears_row: bool) -> Self {
        let (mut weights, mut steps) = (vec![0.0; OTHER + 1], vec![0.3_f64; OTHER + 1]);
        for _ in 0..FITTING_STEPS {
            let mut slopes = Vec::from_iter(weights.iter().map(|weight| -RIDGE * weight));
            for (truth, ballot) in cases.iter().step_by(cases.len().div_ceil(MOST_FITTED).max(1)) {
                let chances = ballot.chances(&weights, levels);
                let chance_of = |label: f64| chances.iter().find(|chance| chance.0 == label).map(|chance| chance.1);
                for &(label, weight, amount) in &ballot.0 {
                    slopes[weight] += amount * (f64::from(label == *truth) - chance_of(label).unwrap_or(0.0));
                }
                slopes[OTHER] += chances
                    .last()
                    .filter(|last| last.0.is_nan())
                    .map_or(0.0, |last| f64::from(chance_of(*truth).is_none()) - last.1);
            }
            for ((weight, step), slope) in weights.iter_mut().zip(&mut steps).zip(slopes).filter(|it| it.1 != 0.0) {
                *step = (*step * if *step * slope > 0.0 { 1.2 } else { -0.5 }).clamp(-1.0, 1.0);
                *weight += *step;
            }
        }
        let vote = Self { weights, levels, hears_row, held_out: None };
        let guesses =
            Vec::from_iter(cases.iter().filter_map(|(truth, ballot)| Some((*truth, vote.fill(0, ballot)?.value))));
        Self { held_out: scores::held_out(Kind::Categorical, guesses.into_iter(), typical), ..vote }
    }

    pub fn fill(&self, row: usize, ballot: &Ballot) -> Option<Fill> {
        let chances = ballot.chances(&self.weights, self.levels).into_iter().filter(|chance| !chance.0.is_nan());
        let (value, probability) = chances.rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(Fill { row, value, source: Source::Model, trust: Trust::Probability(probability) })
    }

    pub fn is_sound(&self) -> bool {
        self.weights.len() == OTHER + 1
    }
}
