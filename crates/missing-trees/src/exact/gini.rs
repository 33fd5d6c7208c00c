//! The best two-way split by Gini's impurity, 1 − Σ pₖ²: on the rows that know a column (CART; Breiman and
//! others 1984), or on all rows with the gaps tried on either side (MIA; Twala, Jones and Hand 2008).

use super::groups::{Groups, MANY_LABELS};
use super::impurity::{Gini, Sides, TIE};
use super::rows::Feature;
use super::{Branches, Question};

const POWER_STEPS: usize = 8;

/// The best split so far.
pub(super) struct Best {
    /// The fall in impurity, times the weight of the rows that it was scored on.
    pub gain: f64,
    pub question: Question,
    /// The side that the gaps were scored on, if there were any and they took part.
    pub gap_side: Option<usize>,
    /// The side with more of the scored rows; the left on a tie.
    pub heavier: usize,
}

/// Which groups go left.
enum Left {
    First(usize),
    Mask(u32),
    Listed(Vec<bool>),
    All,
}

struct Trial {
    impurity: f64,
    left: Left,
    left_weight: f64,
    gap_side: Option<usize>,
}

/// Tries one column after another.
#[derive(Default)]
pub(super) struct Search {
    sides: Sides<Gini>,
    pub best: Option<Best>,
}

impl Search {
    /// Keeps the column's best split if it beats those of the earlier columns.
    pub fn offer(&mut self, feature: &Feature, groups: &Groups, smallest: f64, gaps_take_part: bool) {
        let has_gaps = gaps_take_part && groups.gaps.iter().any(|&weight| weight > 0.0);
        if groups.len() + usize::from(has_gaps) < 2 {
            return;
        }
        let last_side = has_gaps.then_some(1);
        self.sides.reset(groups, last_side);
        let (weight, before) = (self.sides.right.weight, self.sides.right.impurity());
        let mut trial = self.divide(feature, groups, smallest, last_side);
        if has_gaps {
            self.sides.reset(groups, Some(0));
            let known_against_gaps = self.sides.impurity(smallest).map(|impurity| Trial {
                impurity,
                left: Left::All,
                left_weight: self.sides.right.weight,
                gap_side: Some(1),
            });
            let gaps_left = self.divide(feature, groups, smallest, Some(0));
            trial = [gaps_left, trial, known_against_gaps].into_iter().flatten().reduce(better);
        }
        let Some(trial) = trial else { return };
        // By chance alone, each further branch removes one row's worth of impurity.
        let charge =
            if matches!(trial.left, Left::Listed(_)) { before / weight * (groups.len() - 1) as f64 } else { 0.0 };
        let gain = before - trial.impurity - charge;
        // A split without gain may open the way for one that has some; pruning removes it otherwise.
        if gain > self.best.as_ref().map_or(-TIE, |best| best.gain + TIE) && before > TIE {
            let question = match trial.left {
                Left::First(below) => groups.cut(feature, below),
                Left::Mask(mask) => groups.labels(feature, |group| Some(usize::from(mask >> group & 1 == 0))),
                Left::Listed(is_left) => groups.labels(feature, |group| Some(usize::from(!is_left[group]))),
                Left::All => Question { column: feature.column, branches: Branches::Known },
            };
            let heavier = usize::from(trial.left_weight * 2.0 < weight);
            self.best = Some(Best { gain, question, gap_side: trial.gap_side, heavier });
        }
    }

    /// The best division of the groups, from sides that have just been reset.
    fn divide(&mut self, feature: &Feature, groups: &Groups, smallest: f64, gap_side: Option<usize>) -> Option<Trial> {
        if feature.is_label && groups.len() <= MANY_LABELS {
            return self.try_subsets(groups, smallest, gap_side);
        }
        let (best, left) = if feature.is_label {
            let order = principal_order(groups);
            let best = self.sides.sweep(groups, |at| order[at], smallest)?;
            let mut is_left = vec![false; order.len()];
            order[..best.left_groups].iter().for_each(|&group| is_left[group] = true);
            (best, Left::Listed(is_left))
        } else {
            let best = self.sides.sweep(groups, |group| group, smallest)?;
            (best, Left::First(best.left_groups))
        };
        Some(Trial { impurity: best.impurity, left, left_weight: best.left_weight, gap_side })
    }

    /// Tries every subset that holds the first label, in an order that moves one label at a time.
    fn try_subsets(&mut self, groups: &Groups, smallest: f64, gap_side: Option<usize>) -> Option<Trial> {
        let (mut mask, mut best) = (0_u32, None::<Trial>);
        for turn in 0..1_u32 << (groups.len() - 1) {
            let group = if turn == 0 { 0 } else { turn.trailing_zeros() as usize + 1 };
            mask ^= 1 << group;
            let Sides { left, right } = &mut self.sides;
            if mask >> group & 1 == 1 {
                right.give(groups.cells(group), left)
            } else {
                left.give(groups.cells(group), right)
            }
            let Some(impurity) = self.sides.impurity(smallest).filter(|_| (mask.count_ones() as usize) < groups.len())
            else {
                continue;
            };
            if best.as_ref().is_none_or(|best| impurity < best.impurity - TIE) {
                best = Some(Trial { impurity, left: Left::Mask(mask), left_weight: self.sides.left.weight, gap_side });
            }
        }
        best
    }
}

/// The purer trial; on a tie the lower cut, and then the earlier.
fn better(earlier: Trial, later: Trial) -> Trial {
    let is_lower =
        matches!((&earlier.left, &later.left), (Left::First(earlier), Left::First(later)) if later < earlier);
    if later.impurity < earlier.impurity + if is_lower { TIE } else { -TIE } { later } else { earlier }
}

/// The groups along the direction in which their class shares differ most (Coppersmith, Hong and
/// Hosking 1999). With two classes, the best subset is a stretch of this order.
fn principal_order(groups: &Groups) -> Vec<usize> {
    let total: f64 = groups.known.iter().sum();
    let scores = |direction: &[f64]| -> Vec<f64> {
        let mean = groups.known.iter().zip(direction).map(|(weight, along)| weight * along).sum::<f64>() / total;
        let sum = |group: usize| {
            groups.cells(group).iter().map(|&(class, weight)| weight * direction[class as usize]).sum::<f64>()
        };
        (0..groups.len()).map(|group| sum(group) / groups.weight(group) - mean).collect()
    };
    let mut direction: Vec<f64> = (0..groups.known.len()).map(|class| (class as f64).sqrt()).collect();
    for _ in 0..if direction.len() > 2 { POWER_STEPS } else { 0 } {
        let scores = scores(&direction);
        direction.fill(0.0);
        for (group, score) in scores.into_iter().enumerate() {
            groups.cells(group).iter().for_each(|&(class, weight)| direction[class as usize] += weight * score / total);
        }
    }
    let (scores, mut order) = (scores(&direction), (0..groups.len()).collect::<Vec<_>>());
    order.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    order
}
