//! The one tree type, and the loop that grows it.

use serde::{Deserialize, Serialize};

/// A node with a test of type `T` or a leaf of type `L`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node<T, L> {
    /// An end of the tree.
    Leaf(L),
    /// A test, whose children stand side by side later in the list of nodes.
    Split {
        /// What is asked of a row.
        test: T,
        /// The index of the first child.
        first: u32,
        /// The number of children.
        count: u32,
    },
}

/// A tree as a flat list with the root first, so that nothing recurses on a deep one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tree<T, L> {
    /// The nodes; children come after their parent.
    pub nodes: Vec<Node<T, L>>,
}

/// What a splitter decides for a node.
#[derive(Clone, Debug)]
pub enum Verdict<T, L> {
    /// The node stays whole.
    Leaf(L),
    /// The node's rows have been divided by this test.
    Split(T),
}

/// The part of the learner that knows the data.
pub trait Splitter {
    /// The rows of a node.
    type Rows;
    /// What a node asks.
    type Test;
    /// What a leaf holds.
    type Leaf;

    /// Ends a node, or pushes the rows of each of its children onto `children`.
    fn decide(
        &mut self,
        rows: Self::Rows,
        depth: usize,
        children: &mut Vec<Self::Rows>,
    ) -> Verdict<Self::Test, Self::Leaf>;
}

/// Grows a tree from the rows of its root, depth first.
#[inline(always)]
pub fn grow<S: Splitter>(splitter: &mut S, root: S::Rows) -> Tree<S::Test, S::Leaf> {
    let mut nodes = vec![None];
    let (mut open, mut children) = (vec![(0, 0, root)], Vec::new());
    while let Some((at, depth, rows)) = open.pop() {
        nodes[at] = Some(match splitter.decide(rows, depth, &mut children) {
            Verdict::Leaf(leaf) => Node::Leaf(leaf),
            Verdict::Split(test) => {
                let (first, count) = (nodes.len(), children.len());
                nodes.resize_with(first + count, || None);
                open.extend(children.drain(..).enumerate().rev().map(|(child, rows)| (first + child, depth + 1, rows)));
                Node::Split { test, first: first as u32, count: count as u32 }
            }
        });
    }
    Tree { nodes: nodes.into_iter().flatten().collect() }
}

impl<T, L> Tree<T, L> {
    /// The leaf that a row reaches if `branch` picks the child at each test.
    #[inline(always)]
    pub fn leaf(&self, branch: impl Fn(&T) -> usize) -> &L {
        let mut at = 0;
        loop {
            match &self.nodes[at] {
                Node::Leaf(leaf) => return leaf,
                Node::Split { test, first, .. } => at = *first as usize + branch(test),
            }
        }
    }

    /// The leaves, in the order of the nodes.
    pub fn leaves(&self) -> impl Iterator<Item = &L> {
        self.nodes.iter().filter_map(|node| if let Node::Leaf(leaf) = node { Some(leaf) } else { None })
    }

    /// Whether a tree loaded from a file is whole: every walk ends, and no node has two parents.
    /// `test_fits` is given each test with its number of children.
    pub fn is_sound(&self, test_fits: impl Fn(&T, usize) -> bool, leaf_fits: impl Fn(&L) -> bool) -> bool {
        let mut has_parent = vec![false; self.nodes.len()];
        let node_fits = |(at, node): (usize, &Node<T, L>)| match node {
            Node::Leaf(leaf) => leaf_fits(leaf),
            Node::Split { test, first, count } => {
                let (first, count) = (*first as usize, *count as usize);
                let children = has_parent.get_mut(first..first + count).filter(|_| first > at && count > 0);
                let are_its_own =
                    |children: &mut [bool]| children.iter_mut().all(|child| !std::mem::replace(child, true));
                children.is_some_and(are_its_own) && test_fits(test, count)
            }
        };
        !self.nodes.is_empty() && self.nodes.iter().enumerate().all(node_fits)
    }
}
