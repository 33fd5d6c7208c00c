//! The splitter that tries every cut, with the three ways of routing a gap.

use std::borrow::Borrow;

use missing_core::{Result, Stage};

use super::groups::{Groups, Outcomes};
use super::impurity::{Entropy, Sides, TIE};
use super::rows::{Rows, Training};
use super::surrogate::{Ranking, UNANSWERED};
use super::{ExactCuts, GapRoute, Question, Routing, Split, Surrogate, Tally, gain_ratio, gini};
use crate::{Splitter, Tree, Verdict, grow};

/// A tree before pruning, whose inner nodes still know their rows.
pub(super) type FullTree = Tree<Inner, Tally>;

pub(super) struct Inner {
    pub split: Split,
    pub tally: Tally,
}

impl Borrow<Split> for Inner {
    fn borrow(&self) -> &Split {
        &self.split
    }
}

pub(super) struct Grower<'a> {
    training: &'a Training<'a>,
    settings: ExactCuts,
    /// By column, whether a split on it is to have surrogates.
    needs_surrogates: Vec<bool>,
    outcomes: Outcomes,
    groups: Groups,
    entropies: Sides<Entropy>,
    search: gini::Search,
    /// By class, its weight in the node, and then its outcome.
    by_class: Vec<(f64, u32)>,
}

impl<'a> Grower<'a> {
    /// A tree that will meet only the table's own rows needs surrogates only where that has gaps.
    pub fn new(training: &'a Training<'a>, settings: ExactCuts, meets_new_rows: bool) -> Self {
        let columns = training.table.columns().iter();
        let needs_surrogates =
            columns.map(|column| meets_new_rows || column.values().iter().any(|value| value.is_nan())).collect();
        let (outcomes, groups, entropies, search, by_class) = Default::default();
        Self { training, settings, needs_surrogates, outcomes, groups, entropies, search, by_class }
    }

    /// Grows a tree. Each row is a unit of `stage` once it is in a leaf.
    pub fn grow(self, rows: Rows, stage: &Stage) -> Result<FullTree> {
        let mut watched = Watched { grower: self, stage, settled: 0.0, outcome: Ok(()) };
        let tree = grow(&mut watched, rows);
        watched.outcome.map(|()| tree)
    }

    /// Sums up the rows, and makes the classes that occur among them the outcomes.
    pub fn tally(&mut self, rows: &Rows) -> Tally {
        let classes = || rows.members.iter().map(|member| self.training.classes[member.row as usize] as usize);
        self.by_class.clear();
        self.by_class.resize(self.training.class_count, (0.0, 0));
        classes().zip(&rows.members).for_each(|(class, member)| self.by_class[class].0 += f64::from(member.weight));
        let mut tally = Tally::default();
        for (class, (weight, outcome)) in (0..).zip(&mut self.by_class).filter(|(_, class)| class.0 > 0.0) {
            *outcome = tally.0.len() as u32;
            tally.0.push((class, *weight as f32));
        }
        self.outcomes.count = tally.0.len();
        self.outcomes.of_members.clear();
        self.outcomes.of_members.extend(classes().map(|class| self.by_class[class].1));
        tally
    }

    fn smallest(&self) -> f64 {
        self.settings.smallest_leaf as f64
    }

    /// C4.5's best split on each column, for the rows that were tallied last.
    pub fn gains(&mut self, rows: &Rows) -> Vec<gain_ratio::Scored> {
        let (smallest, classes) = (self.smallest(), self.training.class_count);
        let score = |feature| {
            self.groups.fill(feature, rows, &self.outcomes);
            gain_ratio::score(feature, &self.groups, &mut self.entropies, smallest, classes)
        };
        self.training.features.iter().filter_map(score).collect()
    }

    fn two_way_split(&mut self, rows: &Rows) -> Option<Split> {
        let (smallest, is_mia) = (self.smallest(), self.settings.routing == Routing::Incorporated);
        for feature in &self.training.features {
            self.groups.fill(feature, rows, &self.outcomes);
            self.search.offer(feature, &self.groups, smallest, is_mia);
        }
        let gini::Best { question, gap_side, heavier, .. } = self.search.best.take()?;
        let gaps = match gap_side {
            Some(side) => GapRoute::Learned(side as u32),
            None if is_mia => GapRoute::Heavier(heavier as u32),
            None => GapRoute::Surrogates(self.surrogates(&question, rows), heavier as u32),
        };
        Some(Split { question, gaps })
    }

    fn surrogates(&mut self, primary: &Question, rows: &Rows) -> Vec<Surrogate> {
        if !self.needs_surrogates[primary.column] {
            return Vec::new();
        }
        let mut sent = [0.0; 3];
        for (outcome, member) in self.outcomes.of_members.iter_mut().zip(&rows.members) {
            *outcome = primary.branch(self.training.table, member.row as usize).map_or(UNANSWERED, |side| side as u32);
            sent[*outcome as usize] += f64::from(member.weight);
        }
        self.outcomes.count = sent.len();
        let mut ranking = Ranking::new([sent[0], sent[1]]);
        for feature in self.training.features.iter().filter(|feature| feature.column != primary.column) {
            self.groups.fill(feature, rows, &self.outcomes);
            ranking.offer(feature, &self.groups);
        }
        ranking.into_surrogates()
    }

    fn split(&mut self, rows: &Rows, tally: &Tally, depth: usize) -> Option<Split> {
        if depth >= self.settings.depth || tally.errors() <= TIE || tally.total() + 1e-4 < 2.0 * self.smallest() {
            return None;
        }
        match self.settings.routing {
            Routing::Fractions => gain_ratio::choose(self.gains(rows)),
            Routing::Surrogates | Routing::Incorporated => self.two_way_split(rows),
        }
    }
}

/// Reports progress, and makes every open node a leaf once the run is cancelled.
struct Watched<'a> {
    grower: Grower<'a>,
    stage: &'a Stage,
    /// The weight in leaves that has not been reported yet.
    settled: f64,
    outcome: Result<()>,
}

impl Splitter for Watched<'_> {
    type Rows = Rows;
    type Test = Inner;
    type Leaf = Tally;

    fn decide(&mut self, rows: Rows, depth: usize, children: &mut Vec<Rows>) -> Verdict<Inner, Tally> {
        const ROWS_A_REPORT: f64 = 256.0;
        let tally = self.grower.tally(&rows);
        if self.outcome.is_ok() && (self.settled >= ROWS_A_REPORT || tally.total() >= ROWS_A_REPORT || depth == 0) {
            self.outcome = self.stage.advance(self.settled as usize);
            self.settled = self.settled.fract();
        }
        let split = self.outcome.as_ref().ok().and_then(|()| self.grower.split(&rows, &tally, depth));
        let Some(split) = split else {
            self.settled += tally.total();
            return Verdict::Leaf(tally);
        };
        let count = if let GapRoute::Shares(shares) = &split.gaps { shares.len() } else { 2 };
        children.extend(rows.divide(&split, count, self.grower.training.table));
        Verdict::Split(Inner { split, tally })
    }
}
