//! A large tree in a model file, as arrays: `#[serde(with = "packed_tree")]`.

use missing_core::packed::{Array, Packed};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Node, Tree};

#[derive(Serialize, Deserialize)]
struct Arrays<T, L> {
    /// By node, the number of its children; 0 for a leaf.
    children: Array<u32>,
    /// By test, the index of its first child.
    first: Array<u32>,
    tests: T,
    leaves: L,
}

/// Writes a tree.
pub fn serialize<T: Packed, L: Packed, S: Serializer>(tree: &Tree<T, L>, serializer: S) -> Result<S::Ok, S::Error> {
    let splits = tree.nodes.iter().map(|node| match node {
        Node::Split { test, first, count } => Some((test, *first, *count)),
        Node::Leaf(_) => None,
    });
    let arrays = Arrays {
        children: Array(splits.clone().map(|split| split.map_or(0, |split| split.2)).collect()),
        first: Array(splits.clone().flatten().map(|split| split.1).collect()),
        tests: T::pack(splits.flatten().map(|split| split.0)),
        leaves: L::pack(tree.leaves()),
    };
    arrays.serialize(serializer)
}

/// Reads a tree. It is still to be checked by [`Tree::is_sound`].
pub fn deserialize<'de, T: Packed, L: Packed, D: Deserializer<'de>>(deserializer: D) -> Result<Tree<T, L>, D::Error> {
    let Arrays { children, first, tests, leaves } = Deserialize::deserialize(deserializer)?;
    let unpacked = || {
        let (mut splits, mut leaves) = (T::unpack(tests)?.into_iter().zip(first.0), L::unpack(leaves)?.into_iter());
        let mut nodes = Vec::with_capacity(children.0.len());
        for count in children.0 {
            let split = |(test, first)| Node::Split { test, first, count };
            nodes.push(if count == 0 { Node::Leaf(leaves.next()?) } else { split(splits.next()?) });
        }
        Some(Tree { nodes })
    };
    unpacked().ok_or_else(|| Error::custom("a tree with too few nodes"))
}
