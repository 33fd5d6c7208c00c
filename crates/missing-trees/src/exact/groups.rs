//! The rows of a node, summed by the value of one column and by outcome.

use super::rows::{FEW_VALUES, Feature, Layout, Rows};
use super::{Branches, Question, cut_between};

/// A column with more labels than this is charged for the gain that chance alone would give it.
pub(super) const MANY_LABELS: usize = 10;

/// What is predicted at a node: the class, or the side that its split chose.
#[derive(Default)]
pub(super) struct Outcomes {
    /// For each member of the node, a number below `count`.
    pub of_members: Vec<u32>,
    pub count: usize,
}

/// One group for each value that occurs in the node, by rising value. Its buffers are reused.
#[derive(Default)]
pub(super) struct Groups {
    /// For each group, its rank and where its cells start.
    heads: Vec<(u32, u32)>,
    /// `(outcome, weight)`, without empty ones.
    cells: Vec<(u32, f64)>,
    /// By outcome, the weight of the rows that know the column.
    pub known: Vec<f64>,
    /// By outcome, the weight of those that do not.
    pub gaps: Vec<f64>,
    /// All zero between calls.
    histogram: Vec<f64>,
    last_cells: Vec<usize>,
}

impl Groups {
    pub fn fill(&mut self, feature: &Feature, rows: &Rows, outcomes: &Outcomes) {
        self.heads.clear();
        self.cells.clear();
        match &feature.layout {
            Layout::Few(ranks) => self.count(ranks, rows, outcomes),
            Layout::Many(order) => self.follow(rows.order(*order), rows, outcomes),
        }
        // The last head only ends the last group; the gaps, if any, come after it.
        let gap_rank = feature.values.len() as u32;
        if self.heads.last().is_none_or(|head| head.0 != gap_rank) {
            self.heads.push((gap_rank, self.cells.len() as u32));
        }
        let (known, gaps) = self.cells.split_at(self.heads[self.heads.len() - 1].1 as usize);
        for (sums, cells) in [(&mut self.known, known), (&mut self.gaps, gaps)] {
            sums.clear();
            sums.resize(outcomes.count, 0.0);
            cells.iter().for_each(|&(outcome, weight)| sums[outcome as usize] += weight);
        }
    }

    fn count(&mut self, ranks: &[u8], rows: &Rows, outcomes: &Outcomes) {
        let width = outcomes.count;
        self.histogram.resize(self.histogram.len().max(FEW_VALUES * width), 0.0);
        let mut used = 0_u64;
        for (member, &outcome) in rows.members.iter().zip(&outcomes.of_members) {
            let rank = usize::from(ranks[member.row as usize]);
            self.histogram[rank * width + outcome as usize] += f64::from(member.weight);
            used |= 1 << rank;
        }
        self.cells.resize(used.count_ones() as usize * width, (0, 0.0));
        let mut kept = 0;
        while used != 0 {
            let rank = used.trailing_zeros();
            used &= used - 1;
            self.heads.push((rank, kept as u32));
            for (outcome, weight) in (0..).zip(&mut self.histogram[rank as usize * width..][..width]) {
                self.cells[kept] = (outcome, *weight);
                kept += usize::from(std::mem::take(weight) > 0.0);
            }
        }
        self.cells.truncate(kept);
    }

    fn follow(&mut self, order: &[(u32, u32)], rows: &Rows, outcomes: &Outcomes) {
        // For each outcome, one past its latest cell.
        self.last_cells.clear();
        self.last_cells.resize(outcomes.count, 0);
        let (mut current, mut start) = (u32::MAX, 0);
        for &(rank, place) in order {
            let (outcome, weight) =
                (outcomes.of_members[place as usize], f64::from(rows.members[place as usize].weight));
            if rank != current {
                (current, start) = (rank, self.cells.len());
                self.heads.push((rank, start as u32));
            }
            let last = &mut self.last_cells[outcome as usize];
            if *last > start {
                self.cells[*last - 1].1 += weight;
            } else {
                self.cells.push((outcome, weight));
                *last = self.cells.len();
            }
        }
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.heads.len() - 1
    }

    /// The `(outcome, weight)` cells of a group.
    #[inline]
    pub fn cells(&self, group: usize) -> &[(u32, f64)] {
        &self.cells[self.heads[group].1 as usize..self.heads[group + 1].1 as usize]
    }

    pub fn weight(&self, group: usize) -> f64 {
        self.cells(group).iter().map(|cell| cell.1).sum()
    }

    /// The question that sends the first `below` groups to the first child.
    pub fn cut(&self, feature: &Feature, below: usize) -> Question {
        let value = |group: usize| feature.values[self.heads[group].0 as usize];
        Question { column: feature.column, branches: Branches::Cut(cut_between(value(below - 1), value(below))) }
    }

    /// The question that sends each group's label to `child_of(group)`, or routes it like a gap.
    pub fn labels(&self, feature: &Feature, child_of: impl Fn(usize) -> Option<usize>) -> Question {
        let label = |group: usize| Some((feature.values[self.heads[group].0 as usize] as u32, child_of(group)? as u32));
        Question { column: feature.column, branches: Branches::Labels((0..self.len()).filter_map(label).collect()) }
    }
}
