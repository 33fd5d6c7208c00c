//! Cutting a full tree back: by C4.5's pessimistic error (Quinlan 1993), or by CART's cost and complexity,
//! R(T) + α·leaves (Breiman and others 1984).

use std::collections::BinaryHeap;

use missing_core::Table;

use super::splitter::{FullTree, Inner};
use super::{ClassTree, Split, Tally};
use crate::{Node, Splitter, Verdict, grow};

/// C4.5's confidence factor, and the normal deviate that leaves that share above it.
const CONFIDENCE: f64 = 0.25;
const DEVIATE: f64 = 0.674_489_750_196_081_7;

pub(super) fn tally(tree: &FullTree, node: usize) -> &Tally {
    match &tree.nodes[node] {
        Node::Leaf(tally) | Node::Split { test: Inner { tally, .. }, .. } => tally,
    }
}

/// The tree with only the splits for which `stays` holds, and nothing below the others.
pub(super) fn cut_back(tree: &FullTree, stays: impl Fn(usize) -> bool) -> ClassTree {
    struct Copier<'a, F>(&'a FullTree, F);

    impl<F: Fn(usize) -> bool> Splitter for Copier<'_, F> {
        type Rows = usize;
        type Test = Split;
        type Leaf = Tally;

        fn decide(&mut self, node: usize, _depth: usize, children: &mut Vec<usize>) -> Verdict<Split, Tally> {
            match &self.0.nodes[node] {
                Node::Split { test: Inner { split, .. }, .. } if self.1(node) => {
                    children.extend(self.0.children(node));
                    Verdict::Split(split.clone())
                }
                _ => Verdict::Leaf(tally(self.0, node).clone()),
            }
        }
    }
    grow(&mut Copier(tree, stays), 0)
}

/// For each node, whether its branch costs less than a leaf would, by more than `margin`.
pub(super) fn worth_keeping(tree: &FullTree, cost_of_leaf: impl Fn(&Tally) -> f64, margin: f64) -> Vec<bool> {
    let (mut costs, mut stays) = (vec![0.0; tree.nodes.len()], vec![false; tree.nodes.len()]);
    for node in (0..tree.nodes.len()).rev() {
        let (as_leaf, as_branch) = (cost_of_leaf(tally(tree, node)), costs[tree.children(node)].iter().sum::<f64>());
        stays[node] = !tree.children(node).is_empty() && as_branch + margin < as_leaf;
        costs[node] = if stays[node] { as_branch } else { as_leaf };
    }
    stays
}

/// The upper confidence limit of the errors that a leaf would make on as many new rows.
pub(super) fn pessimistic_errors(tally: &Tally) -> f64 {
    let (rows, errors) = (tally.total(), tally.errors());
    let by_normal_limit = |errors: f64| {
        let (rate, square) = ((errors + 0.5) / rows, DEVIATE * DEVIATE / rows);
        let spread = (square * (rate * (1.0 - rate) + square / 4.0)).sqrt();
        if rate >= 1.0 { rows.max(errors) } else { rows * (rate + square / 2.0 + spread) / (1.0 + square) }
    };
    if errors >= 1.0 {
        return by_normal_limit(errors);
    }
    let without_errors = rows * (1.0 - CONFIDENCE.powf(1.0 / rows));
    without_errors + errors * (by_normal_limit(1.0) - without_errors)
}

/// For each node, the price of a leaf, in errors for each row of the tree, from which its split is
/// no longer worth having (Breiman, Friedman, Olshen and Stone 1984). It is 0 for a leaf.
pub(super) fn breaking_prices(tree: &FullTree) -> Vec<f64> {
    let rows = tally(tree, 0).total();
    let mut prices = vec![0.0_f64; tree.nodes.len()];
    // For each branch, the groups of splits that fall together, as the bits of (price, errors saved) and
    // the leaves added. The bits of numbers that are not negative sort as the numbers do.
    let mut groups: Vec<BinaryHeap<(u64, u64, usize)>> = vec![BinaryHeap::new(); prices.len()];
    for node in (0..prices.len()).rev().filter(|&node| !tree.children(node).is_empty()) {
        let mut below = BinaryHeap::new();
        tree.children(node).for_each(|child| below.append(&mut std::mem::take(&mut groups[child])));
        let errors_of_children: f64 = tree.children(node).map(|child| tally(tree, child).errors()).sum();
        let (mut saved, mut leaves) =
            ((tally(tree, node).errors() - errors_of_children).max(0.0), tree.children(node).len() - 1);
        // Splits that would outlast this one can only fall with it, and so hold it up.
        while let Some(&(price, more_saved, more_leaves)) = below.peek()
            && f64::from_bits(price) > saved / leaves as f64
        {
            (saved, leaves) = (saved + f64::from_bits(more_saved), leaves + more_leaves);
            below.pop();
        }
        below.push(((saved / leaves as f64).to_bits(), saved.to_bits(), leaves));
        (prices[node], groups[node]) = (saved / leaves as f64 / rows, below);
    }
    for node in 0..prices.len() {
        tree.children(node).for_each(|child| prices[child] = prices[child].min(prices[node]));
    }
    prices
}

/// One price for each tree in the pruning sequence, rising: the middle of the range that gives it.
pub(super) fn trial_prices(breaking_prices: &[f64]) -> Vec<f64> {
    let mut steps = breaking_prices.to_vec();
    steps.sort_unstable_by(f64::total_cmp);
    steps.dedup();
    steps.windows(2).map(|pair| (pair[0] * pair[1]).sqrt()).chain([f64::MAX]).collect()
}

/// The errors on some `(row, class)` of the tree as each of the rising `prices` would prune it.
pub(super) fn errors_by_price(
    tree: &FullTree,
    table: &Table,
    rows: impl Iterator<Item = (usize, u32)>,
    prices: &[f64],
) -> Vec<f64> {
    let answers: Vec<u32> = (0..tree.nodes.len()).map(|node| tally(tree, node).majority().0).collect();
    let mut errors_as_leaf = vec![0.0; answers.len()];
    for (row, class) in rows {
        tree.route(table, row, |node, share| errors_as_leaf[node] += if answers[node] == class { 0.0 } else { share });
    }
    // Below its breaking price, a split trades its own errors for those of its children.
    let mut changes = vec![0.0; prices.len() + 1];
    for (node, breaking) in
        breaking_prices(tree).into_iter().enumerate().filter(|&(node, _)| !tree.children(node).is_empty())
    {
        let change = errors_as_leaf[tree.children(node)].iter().sum::<f64>() - errors_as_leaf[node];
        changes[prices.partition_point(|&price| price < breaking)] += change;
    }
    let mut errors = vec![0.0; prices.len()];
    let mut sum = errors_as_leaf[0];
    for at in (0..prices.len()).rev() {
        sum += changes[at + 1];
        errors[at] = sum;
    }
    errors
}
