//! The cases that are still to cover, and the choice of the next condition for them.
//!
//! On a numeric attribute a rule tightens its bounds a value at a time, so it may take as many
//! steps as there are cases. No step recounts: the counts follow the cases that drop out, and a
//! whole rule costs about one pass over the goal's cells.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;

use crate::rough::{RoughSets, Term};

/// The cases of an approximation that no rule covers yet. They are numbered as its members.
pub(super) struct Goal<'a> {
    sets: &'a RoughSets<'a>,
    /// The case of each member.
    cases: Vec<u32>,
    /// Member by member, its depth on each side.
    depths: Vec<u32>,
    /// Member by member, where its slot of each symbolic attribute is counted.
    counters: Vec<u32>,
    /// Where the counters of each symbolic attribute start, and where the last end.
    starts: Vec<usize>,
    open: Vec<u32>,
    /// For each side, the open members as `(depth, member)`, by rising depth.
    queues: Vec<Vec<(u32, u32)>>,
    /// How many open members each symbolic slot has.
    counts: Vec<u32>,
}

impl<'a> Goal<'a> {
    pub fn new(sets: &'a RoughSets<'a>, approximation: &FixedBitSet) -> Self {
        let cases: Vec<u32> = approximation.ones().map(|case| case as u32).collect();
        let symbolic = || sets.symbolic.iter().map(|&attribute| &sets.attributes[attribute]);
        let mut starts = vec![0];
        symbolic().for_each(|attribute| starts.push(starts[starts.len() - 1] + attribute.slot_count() as usize));
        let (mut depths, mut counters) = (Vec::new(), Vec::new());
        for case in approximation.ones() {
            depths.extend(sets.sides.iter().map(|side| side.depths[case]));
            counters.extend(symbolic().zip(&starts).map(|(attribute, &start)| start as u32 + attribute.slots[case]));
        }
        let mut counts = vec![0; starts[starts.len() - 1]];
        counters.iter().for_each(|&counter| counts[counter as usize] += 1);
        let queue = |depths: &[u32]| {
            let mut queue: Vec<(u32, u32)> = cases.iter().map(|&case| depths[case as usize]).zip(0..).collect();
            queue.sort_unstable();
            queue
        };
        let queues = sets.sides.iter().map(|side| queue(&side.depths)).collect();
        Self { sets, open: (0..cases.len() as u32).collect(), cases, depths, counters, starts, queues, counts }
    }

    /// How many cases are open.
    pub fn size(&self) -> usize {
        self.open.len()
    }

    /// The open cases with the lower and with the higher values of an attribute.
    pub fn halves(&self, attribute: usize) -> [FixedBitSet; 2] {
        let mut cases: Vec<usize> = self.open.iter().map(|&member| self.cases[member as usize] as usize).collect();
        cases.sort_by_key(|&case| self.sets.attributes[attribute].slots[case]);
        <[&[usize]; 2]>::from(cases.split_at(cases.len() / 2)).map(|half| {
            let mut set = self.sets.no_cases();
            set.extend(half.iter().copied());
            set
        })
    }

    /// Takes out the cases that are covered or given up.
    pub fn close(&mut self, done: &FixedBitSet) {
        let mut stays = vec![false; self.cases.len()];
        for &member in &self.open {
            stays[member as usize] = !done.contains(self.cases[member as usize] as usize);
            if !stays[member as usize] {
                row(&self.counters, self.sets.symbolic.len(), member)
                    .iter()
                    .for_each(|&at| self.counts[at as usize] -= 1);
            }
        }
        self.open.retain(|&member| stays[member as usize]);
        self.queues.iter_mut().for_each(|queue| queue.retain(|&(_, member)| stays[member as usize]));
    }
}

fn row(cells: &[u32], width: usize, member: u32) -> &[u32] {
    &cells[member as usize * width..][..width]
}

/// How a term ranks as the next condition: the least is the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    relevant: Reverse<u32>,
    block_size: usize,
    place: (usize, u32, bool),
}

/// The part of the goal that the conditions of a growing rule hold for.
pub(super) struct Narrowing<'a> {
    goal: &'a Goal<'a>,
    is_left: Vec<bool>,
    /// Those left, among others that have dropped out since the last symbolic condition.
    members: Vec<u32>,
    size: u32,
    /// The bound on each side; 1 if there is none.
    bounds: Vec<u32>,
    /// For each side, how many of those left any tighter bound would lose.
    at_edge: Vec<u32>,
    /// For each side, where those at the edge start in its queue, and where deeper ones may.
    cursors: Vec<(usize, usize)>,
    counts: Vec<u32>,
    /// For each symbolic attribute, the most that a value held when last counted; 0 once it is used.
    ceilings: Vec<u32>,
    totals: Vec<u32>,
}

impl<'a> Narrowing<'a> {
    pub fn new(goal: &'a Goal<'a>) -> Self {
        let mut is_left = vec![false; goal.cases.len()];
        goal.open.iter().for_each(|&member| is_left[member as usize] = true);
        let edges = || goal.queues.iter().map(|queue| queue.partition_point(|&(depth, _)| depth <= 1));
        Self {
            goal,
            is_left,
            members: goal.open.clone(),
            size: goal.size() as u32,
            bounds: vec![1; goal.queues.len()],
            at_edge: edges().map(|edge| edge as u32).collect(),
            cursors: edges().map(|edge| (0, edge)).collect(),
            counts: goal.counts.clone(),
            ceilings: vec![u32::MAX; goal.sets.symbolic.len()],
            totals: Vec::new(),
        }
    }

    /// The cases that are left.
    pub fn cases(&self) -> impl Iterator<Item = usize> {
        let left = self.members.iter().filter(|&&member| self.is_left[member as usize]);
        left.map(|&member| self.goal.cases[member as usize] as usize)
    }

    /// Narrows by the candidate that holds for most of what is left; among equals that with the
    /// smallest block, and then the first. `None` if there is no candidate.
    pub fn step(&mut self) -> Option<Term> {
        let mut best: Option<(Rank, Term)> = None;
        self.offer_bounds(&mut best);
        self.offer_values(&mut best);
        let (_, term) = best?;
        match term {
            Term::Bound { side, depth } => self.tighten(side, depth),
            Term::Is { attribute, .. } => self.require(attribute, term),
        }
        Some(term)
    }

    fn offer(&self, best: &mut Option<(Rank, Term)>, relevant: u32, block_size: usize, term: Term) {
        let relevant = Reverse(relevant);
        if best.is_none_or(|(best, _)| (relevant, block_size) <= (best.relevant, best.block_size)) {
            let rank = Rank { relevant, block_size, place: self.goal.sets.place(term) };
            if best.is_none_or(|(best, _)| rank < best) {
                *best = Some((rank, term));
            }
        }
    }

    /// A side's best bound is the tightest of those that lose only the members at its edge.
    fn offer_bounds(&mut self, best: &mut Option<(Rank, Term)>) {
        let sides = &self.goal.sets.sides;
        // A tighter bound than this would leave no value between it and the other side's.
        let tightest = |bounds: &[u32], side: usize| sides[side].deepest + 1 - bounds[side ^ 1];
        let loss =
            |side: usize| if self.bounds[side] < tightest(&self.bounds, side) { self.at_edge[side] } else { u32::MAX };
        let Some(least_loss) = (0..sides.len()).map(loss).min().filter(|&loss| loss < self.size) else { return };
        for (side, queue) in self.goal.queues.iter().enumerate() {
            if self.at_edge[side] != least_loss || self.bounds[side] >= tightest(&self.bounds, side) {
                continue;
            }
            let deeper = &mut self.cursors[side].1;
            while !self.is_left[queue[*deeper].1 as usize] {
                *deeper += 1;
            }
            let depth = queue[*deeper].0.min(tightest(&self.bounds, side));
            self.offer(best, self.size - least_loss, sides[side].block_size(depth), Term::Bound { side, depth });
        }
    }

    fn offer_values(&mut self, best: &mut Option<(Rank, Term)>) {
        let sets = self.goal.sets;
        for (at, &attribute) in sets.symbolic.iter().enumerate() {
            if self.ceilings[at] < best.map_or(1, |(best, _)| best.relevant.0) {
                continue;
            }
            let own = &sets.attributes[attribute];
            let totals = own.spread(&self.counts[self.goal.starts[at]..self.goal.starts[at + 1]], &mut self.totals);
            let most = totals.iter().copied().max().unwrap_or(0);
            self.ceilings[at] = most;
            let commonest = (0..).zip(totals).filter(|&(_, &total)| total == most && most > 0);
            if let Some((block_size, value)) = commonest.map(|(value, _)| (own.kin_size(value), value)).min() {
                self.offer(best, most, block_size, Term::Is { attribute, value });
            }
        }
    }

    fn tighten(&mut self, side: usize, bound: u32) {
        let queue = &self.goal.queues[side];
        let mut start = self.cursors[side].0;
        while queue[start].0 < bound {
            self.drop_member(queue[start].1);
            start += 1;
        }
        let (mut end, mut at_edge) = (start, 0);
        while let Some(&(_, member)) = queue.get(end).filter(|(depth, _)| *depth == bound) {
            at_edge += u32::from(self.is_left[member as usize]);
            end += 1;
        }
        (self.bounds[side], self.at_edge[side], self.cursors[side]) = (bound, at_edge, (start, end));
    }

    fn require(&mut self, attribute: usize, term: Term) {
        let goal = self.goal;
        let mut members = std::mem::take(&mut self.members);
        members.retain(|&member| {
            if !goal.sets.holds(term, goal.cases[member as usize] as usize) {
                self.drop_member(member);
            }
            self.is_left[member as usize]
        });
        self.members = members;
        self.ceilings[goal.sets.symbolic.partition_point(|&other| other < attribute)] = 0;
    }

    #[inline]
    fn drop_member(&mut self, member: u32) {
        if !std::mem::take(&mut self.is_left[member as usize]) {
            return;
        }
        self.size -= 1;
        let depths = row(&self.goal.depths, self.bounds.len(), member);
        for ((at_edge, depth), bound) in self.at_edge.iter_mut().zip(depths).zip(&self.bounds) {
            *at_edge -= u32::from(depth <= bound);
        }
        row(&self.goal.counters, self.ceilings.len(), member).iter().for_each(|&at| self.counts[at as usize] -= 1);
    }
}
