//! From a stack's class probabilities to labels: the likeliest one, or a rare one that the nearest rows vote for.

use missing_core::{Prediction, Source, Trust};
use missing_numeric::encoding::Classes;
use serde::{Deserialize, Serialize};

use super::estimate::CellEstimate;
use super::rare_labels::RareLabels;
use crate::auto::query::Query;

/// The held-out votes that tell how far a vote on rare labels can be trusted.
const TRIAL_VOTES: usize = 1000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LabelCalibration {
    /// With the factor that turns the share of a vote into a probability.
    rare: Option<(RareLabels, f64)>,
}

impl LabelCalibration {
    pub fn fit(known: Query<'_>, classes: &Classes) -> Self {
        let Some(pool) = known.joint.donors.as_ref().filter(|_| classes.has_rare()) else { return Self { rare: None } };
        let rare = RareLabels::fit(pool, known.variable);
        let label_of = |row: usize| known.sample.cell(row, known.variable);
        let is_rare = |row: &usize| classes.class(label_of(*row)).is_some_and(|class| classes.label(class).is_none());
        let rows: Vec<usize> = known.rows.iter().copied().filter(is_rare).take(TRIAL_VOTES).collect();
        let votes = rare.vote(pool, Query { rows: &rows, ..known });
        let cast = rows
            .iter()
            .zip(votes)
            .filter_map(|(&row, vote)| vote.map(|(label, share)| (f64::from(label == label_of(row)), share)));
        let (right, claimed) = cast.fold((0.0, 1.0), |(right, claimed), vote| (right + vote.0, claimed + vote.1));
        Self { rare: Some((rare, right / claimed)) }
    }

    pub fn estimates(&self, query: Query<'_>, classes: &Classes, probabilities: &[f32]) -> Vec<CellEstimate> {
        let count = classes.shares().len();
        let of = |at: usize, class: usize| f64::from(probabilities[at * count + class]).clamp(0.0, 1.0);
        let likeliest = |at: usize| {
            let common = (0..count).filter_map(|class| Some((classes.label(class)?, of(at, class))));
            common.fold((0.0, f64::MIN), |best, next| if next.1 > best.1 { next } else { best })
        };
        let mut best: Vec<(f64, f64)> = (0..query.rows.len()).map(likeliest).collect();
        if let Some(((rare, factor), pool)) = self.rare.as_ref().zip(query.joint.donors.as_ref()) {
            let open: Vec<usize> = (0..best.len()).filter(|&at| of(at, count - 1) * factor > best[at].1).collect();
            let rows: Vec<usize> = open.iter().map(|&at| query.rows[at]).collect();
            for (&at, vote) in open.iter().zip(rare.vote(pool, Query { rows: &rows, ..query })) {
                let vote = vote.map(|(label, share)| (label, (of(at, count - 1) * share * factor).min(1.0)));
                best[at] = vote.filter(|vote| vote.1 > best[at].1).unwrap_or(best[at]);
            }
        }
        let guess = |(at, (value, probability)): (usize, (f64, f64))| {
            let own = query.sample.cell(query.rows[at], query.variable);
            let own_probability =
                if own == value { probability } else { classes.class(own).map_or(f64::NAN, |class| of(at, class)) };
            let prediction = Prediction::Label { value, probability, own_probability };
            CellEstimate { prediction, source: Source::Model, trust: Trust::Probability(probability), law: None }
        };
        best.into_iter().enumerate().map(guess).collect()
    }

    pub fn is_sound(&self, variables: usize) -> bool {
        self.rare.as_ref().is_none_or(|rare| rare.0.is_sound(variables))
    }
}
