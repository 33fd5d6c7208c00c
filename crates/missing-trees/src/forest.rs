//! A forest of extremely randomised trees (Geurts, Ernst and Wehenkel 2006), with out-of-bag predictions
//! (Breiman 1996).

use missing_core::Run;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::random_cuts::{RandomCuts, Share, Shares};
use crate::{Cut, Matrix, Outcome, Tree};

/// The settings of a forest.
#[derive(Clone, Copy, Debug)]
pub struct ExtraTrees {
    /// The number of trees.
    pub trees: usize,
    /// Trees come in teams of this many, and each row is left out of one tree of every team.
    pub team: usize,
    /// The fewest rows in a leaf.
    pub smallest_leaf: usize,
    /// The share of the features that compete at a node.
    pub feature_share: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Member {
    #[serde(with = "crate::packed_tree")]
    tree: Tree<Cut, Shares>,
    #[serde(with = "missing_core::packed")]
    shares: Vec<Share>,
}

/// A fitted forest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Forest {
    members: Vec<Member>,
    outputs: usize,
}

/// A forest with what it says of its own training rows.
#[derive(Clone, Debug)]
pub struct Grown {
    /// The forest.
    pub forest: Forest,
    /// The outputs for each training row in turn, from the trees that did not see it.
    pub out_of_bag: Vec<f32>,
}

impl ExtraTrees {
    /// Grows a forest on some rows of a matrix. There must be two at least.
    pub fn grow(&self, matrix: &Matrix, rows: &[u32], outcome: Outcome<'_>, run: &Run) -> Grown {
        let (outputs, size) = (outcome.outputs(), self.team.clamp(2, rows.len().max(2)));
        let teams = self.trees.div_ceil(size).max(1);
        let team = |team: usize| {
            let mut stream = run.stream("trees", team);
            let mut order: Vec<u32> = (0..rows.len() as u32).collect();
            order.shuffle(&mut stream);
            let shuffled: Vec<u32> = order.iter().map(|&at| rows[at as usize]).collect();
            let mut out_of_bag = vec![0.0; rows.len() * outputs];
            let mut member = |turn: usize| {
                let (start, end) = (turn * rows.len() / size, (turn + 1) * rows.len() / size);
                let bag = [&shuffled[end..], &shuffled[..start]].concat();
                let (tree, shares) =
                    RandomCuts::new(matrix, outcome, bag, self.smallest_leaf.max(1), self.feature_share, &mut stream)
                        .grow();
                let member = Member { tree, shares };
                member.add(matrix, &shuffled[start..end], &mut out_of_bag, |at| order[start + at] as usize * outputs);
                member
            };
            ((0..size).map(&mut member).collect::<Vec<_>>(), out_of_bag)
        };
        let mut forest = Forest { members: Vec::new(), outputs };
        let mut out_of_bag = vec![0.0; rows.len() * outputs];
        for (members, part) in (0..teams).into_par_iter().map(team).collect::<Vec<_>>() {
            forest.members.extend(members);
            out_of_bag.iter_mut().zip(part).for_each(|(total, part)| *total += part / teams as f32);
        }
        Grown { forest, out_of_bag }
    }
}

impl Member {
    fn add(&self, matrix: &Matrix, rows: &[u32], totals: &mut [f32], start_of: impl Fn(usize) -> usize) {
        self.tree.for_each_leaf(matrix, rows, |at, leaf| {
            for &Share { output, value } in &self.shares[leaf.first as usize..][..leaf.count as usize] {
                totals[start_of(at) + output as usize] += value;
            }
        });
    }
}

impl Forest {
    /// The outputs for each of `rows` in turn: the mean quantity, or the share of each class.
    pub fn predict(&self, matrix: &Matrix, rows: &[u32]) -> Vec<f32> {
        let mut totals = vec![0.0; rows.len() * self.outputs];
        for member in &self.members {
            member.add(matrix, rows, &mut totals, |at| at * self.outputs);
        }
        totals.iter_mut().for_each(|total| *total /= self.members.len() as f32);
        totals
    }

    /// Whether a forest loaded from a file is whole, for rows of this width and so many outputs.
    pub fn is_sound(&self, width: usize, outputs: usize) -> bool {
        let member_fits = |member: &Member| {
            let leaf_fits = |leaf: &Shares| leaf.first as usize + leaf.count as usize <= member.shares.len();
            member.shares.iter().all(|share| (share.output as usize) < outputs)
                && member.tree.is_sound(|cut, children| cut.fits(children, width), leaf_fits)
        };
        self.outputs == outputs && !self.members.is_empty() && self.members.iter().all(member_fits)
    }
}
