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
    let count = |node: &Node<T, L>| if let Node::Split { count, .. } = node { *count } else { 0 };
    let children: Vec<u32> = tree.nodes.iter().map(count).collect();
    let [split_places, leaf_places] = places(&children);
    let splits = split_places.iter().filter_map(|&at| match &tree.nodes[at] {
        Node::Split { test, first, .. } => Some((test, *first)),
        Node::Leaf(_) => None,
    });
    let leaves =
        leaf_places.iter().filter_map(|&at| if let Node::Leaf(leaf) = &tree.nodes[at] { Some(leaf) } else { None });
    let (tests, first): (Vec<&T>, _) = splits.unzip();
    let (tests, leaves) = (T::pack(tests.iter().copied()), L::pack(Vec::from_iter(leaves).iter().copied()));
    Arrays { children: Array(children), first: Array(first), tests, leaves }.serialize(serializer)
}

/// Reads a tree. It is still to be checked by [`Tree::is_sound`].
pub fn deserialize<'de, T: Packed, L: Packed + Default, D: Deserializer<'de>>(from: D) -> Result<Tree<T, L>, D::Error> {
    let Arrays { children: Array(children), first: Array(first), tests, leaves } = Deserialize::deserialize(from)?;
    let [split_places, leaf_places] = places(&children);
    let is_whole = |(tests, leaves): &(Vec<T>, Vec<L>)| {
        [tests.len(), first.len(), leaves.len()] == [split_places.len(), split_places.len(), leaf_places.len()]
    };
    let unpacked = T::unpack(tests).zip(L::unpack(leaves)).filter(is_whole);
    let (tests, leaves) = unpacked.ok_or_else(|| Error::custom("a tree whose arrays disagree"))?;
    let mut nodes: Vec<Node<T, L>> = children.iter().map(|_| Node::Leaf(L::default())).collect();
    leaf_places.into_iter().zip(leaves).for_each(|(at, leaf)| nodes[at] = Node::Leaf(leaf));
    for ((at, test), first) in split_places.into_iter().zip(tests).zip(first) {
        nodes[at] = Node::Split { test, first, count: children[at] };
    }
    Ok(Tree { nodes })
}

/// Where the tests stand, and the leaves. Their order is random, so a branch on it would take most of the time.
fn places(children: &[u32]) -> [Vec<usize>; 2] {
    [false, true].map(|of_leaves| {
        let (mut places, mut kept) = (vec![0; children.len()], 0);
        for (at, &count) in children.iter().enumerate() {
            places[kept] = at;
            kept += usize::from((count == 0) == of_leaves);
        }
        places.truncate(kept);
        places
    })
}
