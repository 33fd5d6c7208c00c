//! Visits the nodes of a tree without recursion.

use std::ops::Range;

use crate::{Node, Tree};

/// A node as [`Tree::walk`] meets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visit {
    /// Its index.
    pub node: usize,
    /// The number of tests above it.
    pub depth: usize,
    /// The index of its parent, and which child of that it is; `None` for the root.
    pub parent: Option<(usize, usize)>,
}

impl<T, L> Tree<T, L> {
    /// The indices of a node's children.
    pub fn children(&self, node: usize) -> Range<usize> {
        match self.nodes[node] {
            Node::Leaf(_) => 0..0,
            Node::Split { first, count, .. } => first as usize..first as usize + count as usize,
        }
    }

    /// The nodes in reading order: each is followed by the whole branch of each child in turn.
    pub fn walk(&self) -> impl Iterator<Item = Visit> {
        let mut open = vec![Visit { node: 0, depth: 0, parent: None }];
        std::iter::from_fn(move || {
            let visit = open.pop()?;
            let below = |(child, node)| Visit { node, depth: visit.depth + 1, parent: Some((visit.node, child)) };
            open.extend(self.children(visit.node).enumerate().rev().map(below));
            Some(visit)
        })
    }
}
