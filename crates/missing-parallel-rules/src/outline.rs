//! A tree for people and for JSON.

use std::fmt;

use missing_core::Schema;
use missing_trees::{Branches, ClassTree, GapRoute, Node, Question, Split, Visit};
use serde::Serialize;

use crate::{Answer, Basis, Phrase, Target};

const STAND_INS_SHOWN: usize = 2;

/// A tree as a flat list in reading order. It prints as an indented outline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outline {
    /// The number of leaves.
    pub leaves: usize,
    /// The most tests above a leaf.
    pub depth: usize,
    /// The root, and then each branch followed by all below it.
    pub nodes: Vec<NodeText>,
}

/// One node of an [`Outline`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct NodeText {
    /// Its parent, as an index into [`Outline::nodes`]; `None` for the root.
    pub parent: Option<usize>,
    /// The number of tests above it.
    pub depth: usize,
    /// What leads here from the parent; `None` for the root.
    pub condition: Option<Phrase>,
    /// What leads here if a row lacks the condition's column, in the order in which it is tried.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub surrogates: Vec<StandIn>,
    /// The share that comes here of a row that neither the condition nor a surrogate can place.
    pub gap_share: f32,
    /// Its number from 1, if it is a leaf.
    pub leaf: Option<usize>,
    /// The commonest class of its training rows.
    pub class: String,
    /// The weight of its training rows of that class.
    pub strength: f64,
    /// The weight of all its training rows.
    pub coverage: f64,
}

/// A surrogate split, as the condition that leads to one branch.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StandIn {
    /// The condition.
    #[serde(flatten)]
    pub condition: Phrase,
    /// The share of the training rows that it sends the same way as the split.
    pub agreement: f32,
}

impl Outline {
    pub(crate) fn new(tree: &ClassTree, schema: &Schema, target: &Target, class_sizes: &[u32]) -> Self {
        let visits: Vec<Visit> = tree.walk().collect();
        let mut places = vec![0; tree.nodes.len()];
        visits.iter().enumerate().for_each(|(place, visit)| places[visit.node] = place);
        let (mut leaves, majorities) = (0, majorities(tree, &visits, class_sizes));
        let describe = |(visit, (class, strength, coverage)): (&Visit, (usize, f64, f64))| {
            let is_leaf = tree.children(visit.node).is_empty();
            leaves += usize::from(is_leaf);
            let branch = visit.parent.and_then(|(parent, child)| match &tree.nodes[parent] {
                Node::Split { test, .. } => Some((test, child)),
                Node::Leaf(_) => None,
            });
            NodeText {
                parent: visit.parent.map(|(parent, _)| places[parent]),
                depth: visit.depth,
                condition: branch.map(|(split, child)| condition(split, child, schema)),
                surrogates: branch.map_or_else(Vec::new, |(split, child)| stand_ins(split, child, schema)),
                gap_share: branch.map_or(1.0, |(split, child)| gap_share(split, child)),
                leaf: is_leaf.then_some(leaves),
                class: target.classes[class].clone(),
                strength: to_thousandths(strength),
                coverage: to_thousandths(coverage),
            }
        };
        let nodes: Vec<NodeText> = visits.iter().zip(majorities).map(describe).collect();
        Self { leaves, depth: nodes.iter().map(|node| node.depth).max().unwrap_or(0), nodes }
    }
}

fn to_thousandths(weight: f64) -> f64 {
    (weight * 1e3).round() / 1e3
}

/// For each visit, the commonest class, its weight and the weight of all classes.
fn majorities(tree: &ClassTree, visits: &[Visit], class_sizes: &[u32]) -> Vec<(usize, f64, f64)> {
    // Backwards, a node comes right after its branches, so one running sum for each depth is enough.
    let nothing = vec![0.0; class_sizes.len()];
    let mut sums = vec![nothing.clone(); visits.iter().map(|visit| visit.depth + 2).max().unwrap_or(0)];
    let sum_up = |visit: &Visit| {
        let mut weights = std::mem::replace(&mut sums[visit.depth + 1], nothing.clone());
        if let Node::Leaf(tally) = &tree.nodes[visit.node] {
            tally.0.iter().for_each(|&(class, weight)| weights[class as usize] += f64::from(weight));
        }
        sums[visit.depth].iter_mut().zip(&weights).for_each(|(sum, weight)| *sum += weight);
        let Answer { class, supports, .. } = Answer::elect(weights, class_sizes, Basis::Leaf);
        (class, supports[class], supports.iter().sum())
    };
    let mut majorities: Vec<_> = visits.iter().rev().map(sum_up).collect();
    majorities.reverse();
    majorities
}

fn phrase(question: &Question, child: usize, schema: &Schema) -> Phrase {
    let spec = &schema.columns[question.column];
    match &question.branches {
        Branches::Cut(cut) if child == 0 => Phrase::within(spec, f64::NEG_INFINITY, *cut),
        Branches::Cut(cut) => Phrase::within(spec, *cut, f64::INFINITY),
        Branches::Labels(labels) => Phrase::among(
            spec,
            labels.iter().filter(|(_, own)| *own as usize == child).map(|&(label, _)| f64::from(label)),
        ),
        Branches::Known => Phrase::saying(spec, if child == 0 { "is known" } else { "is missing" }),
    }
}

fn condition(split: &Split, child: usize, schema: &Schema) -> Phrase {
    let mut phrase = phrase(&split.question, child, schema);
    if split.gaps == GapRoute::Learned(child as u32) && split.question.branches != Branches::Known {
        phrase.text.push_str(" or missing");
    }
    phrase
}

fn stand_ins(split: &Split, child: usize, schema: &Schema) -> Vec<StandIn> {
    let GapRoute::Surrogates(surrogates, _) = &split.gaps else { return Vec::new() };
    (surrogates.iter())
        .map(|other| StandIn {
            condition: phrase(&other.question, child ^ usize::from(other.is_reversed), schema),
            agreement: other.agreement,
        })
        .collect()
}

fn gap_share(split: &Split, child: usize) -> f32 {
    match split.gaps {
        GapRoute::Shares(ref shares) => shares[child],
        GapRoute::Surrogates(_, own) | GapRoute::Learned(own) | GapRoute::Heavier(own) => {
            f32::from(own as usize == child)
        }
    }
}

impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.depth > 0 || node.leaf.is_some()) {
            let condition = node.condition.as_ref().map_or("every row", |condition| &condition.text);
            write!(f, "{}{condition}", "|  ".repeat(node.depth.saturating_sub(1)))?;
            // The second branch has the opposites of the first one's surrogates.
            if !node.surrogates.is_empty() && node.parent.is_some_and(|parent| parent + 1 == place) {
                let shown: Vec<&str> =
                    node.surrogates.iter().take(STAND_INS_SHOWN).map(|other| other.condition.text.as_str()).collect();
                write!(f, " (if missing: {})", shown.join(", else "))?;
            }
            if let Some(leaf) = node.leaf {
                let tenths = |weight: f64| (weight * 10.0).round() / 10.0;
                write!(f, " -> {}  [leaf {leaf}: {} of {}]", node.class, tenths(node.strength), tenths(node.coverage))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
