//! CART's surrogate splits (Breiman and others 1984): questions on other columns that send most rows the
//! same way.

use super::Surrogate;
use super::groups::{Groups, MANY_LABELS};
use super::rows::Feature;

/// The outcome of a row that cannot answer the primary question; the others are its two sides.
pub(super) const UNANSWERED: u32 = 2;
const MOST_KEPT: usize = 5;
const FEWEST_EACH_WAY: f64 = 2.0;

/// The best surrogates of one split.
pub(super) struct Ranking {
    /// The rows that the primary question sends each way.
    sent: [f64; 2],
    /// With the rows that each agrees on, falling.
    kept: Vec<(f64, Surrogate)>,
}

impl Ranking {
    pub fn new(sent: [f64; 2]) -> Self {
        Self { sent, kept: Vec::new() }
    }

    /// The rows that a further surrogate must agree on more than: going with the larger side
    /// gets that many right.
    pub fn bar(&self) -> f64 {
        self.kept.get(MOST_KEPT - 1).map_or(self.sent[0].max(self.sent[1]), |last| last.0)
    }

    /// Keeps the column's best imitation of the primary split, if it is good enough. A gap in the
    /// column counts as a disagreement.
    pub fn offer(&mut self, feature: &Feature, groups: &Groups) {
        if groups.known[0] + groups.known[1] <= self.bar() {
            return;
        }
        let (agreeing, cut) = if feature.is_label { (agreement_of_labels(groups), None) } else { best_cut(groups) };
        if agreeing <= self.bar() {
            return;
        }
        let (question, is_reversed) = match cut {
            Some((below, is_reversed)) => (groups.cut(feature, below), is_reversed),
            None => (groups.labels(feature, |group| side_of_label(sides(groups, group))), false),
        };
        let agreement = (agreeing / (self.sent[0] + self.sent[1])) as f32;
        let place = self.kept.partition_point(|kept| kept.0 >= agreeing);
        self.kept.insert(place, (agreeing, Surrogate { question, is_reversed, agreement }));
        self.kept.truncate(MOST_KEPT);
    }

    pub fn into_surrogates(self) -> Vec<Surrogate> {
        self.kept.into_iter().map(|(_, surrogate)| surrogate).collect()
    }
}

/// The rows of a group that the primary question sends each way.
#[inline]
fn sides(groups: &Groups, group: usize) -> [f64; 2] {
    let mut sides = [0.0; 3];
    groups.cells(group).iter().for_each(|&(side, weight)| sides[side as usize] = weight);
    [sides[0], sides[1]]
}

fn side_of_label([left, right]: [f64; 2]) -> Option<usize> {
    (left + right > 0.0).then_some(usize::from(right > left))
}

fn agreement_of_labels(groups: &Groups) -> f64 {
    let (mut agreeing, mut sent) = (0.0, [0.0; 2]);
    for rows in (0..groups.len()).map(|group| sides(groups, group)) {
        let Some(side) = side_of_label(rows) else { continue };
        sent[side] += rows[0] + rows[1];
        // Among many labels, a row must not be its own evidence: each is judged by the others.
        let credit = if groups.len() > MANY_LABELS { ((rows[side] - rows[1 - side]) / 2.0).min(1.0) } else { 1.0 };
        agreeing += rows[side] * credit;
    }
    if sent[0].min(sent[1]) >= FEWEST_EACH_WAY { agreeing } else { 0.0 }
}

/// The rows that the best cut agrees on, with the groups below it and whether they go right.
fn best_cut(groups: &Groups) -> (f64, Option<(usize, bool)>) {
    let known = groups.known[0] + groups.known[1];
    let (mut below, mut best) = ([0.0; 2], (0.0, None));
    for group in 1..groups.len() {
        let rows = sides(groups, group - 1);
        below = [below[0] + rows[0], below[1] + rows[1]];
        let straight = below[0] + groups.known[1] - below[1];
        let agreeing = straight.max(known - straight);
        if agreeing > best.0 && (FEWEST_EACH_WAY..=known - FEWEST_EACH_WAY).contains(&(below[0] + below[1])) {
            best = (agreeing, Some((group, agreeing > straight)));
        }
    }
    best
}
