//! C4.5's choice of a split by the gain ratio: information gain over the entropy of the split itself
//! (Quinlan 1993, with the charge for numeric cuts of Quinlan 1996).

use super::groups::{Groups, MANY_LABELS};
use super::impurity::{Entropy, Impurity, Sides, TIE};
use super::rows::Feature;
use super::{GapRoute, Split};

/// The best split on one column. Its figures are in nats, times the node's weight.
pub(super) struct Scored {
    pub gain: f64,
    pub split_information: f64,
    pub split: Split,
}

/// Scores a column on the rows that know it: one branch for each label, or the best cut.
pub(super) fn score(
    feature: &Feature,
    groups: &Groups,
    sides: &mut Sides<Entropy>,
    smallest: f64,
    classes: usize,
) -> Option<Scored> {
    if groups.len() < 2 {
        return None;
    }
    sides.reset(groups, None);
    let (known, before) = (sides.right.weight, sides.right.impurity());
    let (question, weights, after) = if feature.is_label {
        let weights: Vec<f64> = (0..groups.len()).map(|group| groups.weight(group)).collect();
        weights.iter().filter(|&&weight| weight + TIE >= smallest).nth(1)?;
        let entropy = |group: usize| {
            Entropy::of(weights[group], groups.cells(group).iter().map(|cell| Entropy::term(cell.1)).sum())
        };
        let after = (0..groups.len()).map(entropy).sum::<f64>() + charge_for_labels(groups);
        (groups.labels(feature, Some), weights, after)
    } else {
        let smallest = (0.1 * known / classes as f64).min(25.0).max(smallest);
        let best = sides.sweep(groups, |group| group, smallest)?;
        let charge = Entropy::term(best.places as f64) / best.places as f64;
        (
            groups.cut(feature, best.left_groups),
            vec![best.left_weight, known - best.left_weight],
            best.impurity + charge,
        )
    };
    let unknown: f64 = groups.gaps.iter().sum();
    let split_information =
        Entropy::of(known + unknown, weights.iter().chain([&unknown]).map(|&weight| Entropy::term(weight)).sum());
    let gaps = GapRoute::Shares(weights.iter().map(|weight| (weight / known) as f32).collect());
    Some(Scored { gain: before - after, split_information, split: Split { question, gaps } })
}

/// Akaike's charge of one nat for each free share.
fn charge_for_labels(groups: &Groups) -> f64 {
    let classes = groups.known.iter().filter(|&&weight| weight > 0.0).count();
    if groups.len() > MANY_LABELS { ((groups.len() - 1) * classes.saturating_sub(1)) as f64 } else { 0.0 }
}

/// The best ratio among the splits with at least average gain; the earliest on a tie.
pub(super) fn choose(mut candidates: Vec<Scored>) -> Option<Split> {
    candidates.retain(|scored| scored.gain > TIE);
    let average = candidates.iter().map(|scored| scored.gain).sum::<f64>() / candidates.len() as f64;
    let ratio = |scored: &Scored| scored.gain / scored.split_information;
    let eligible = candidates.into_iter().filter(|scored| scored.gain + TIE >= average);
    eligible.reduce(|best, next| if ratio(&next) > ratio(&best) + TIE { next } else { best }).map(|scored| scored.split)
}
