//! The reasons of an answer in words.

use missing_core::text::listed;

use crate::{Answer, Classifier, Outline, Phrase};

const MOST_OTHERS_NAMED: usize = 5;

/// Knows the words of every rule or leaf of a [`Classifier`]. Make it once for many answers.
#[derive(Clone, Debug)]
pub struct Explainer {
    nouns: [&'static str; 2],
    /// The conditions of each rule or leaf.
    conditions: Vec<String>,
}

impl Classifier {
    /// What puts the reasons of its answers into words.
    pub fn explainer(&self) -> Explainer {
        match self.outline() {
            Some(outline) => {
                let leaves = (0..outline.nodes.len()).filter(|&node| outline.nodes[node].leaf.is_some());
                Explainer {
                    nouns: ["leaf", "leaves"],
                    conditions: leaves.map(|leaf| Phrase::joined(path(&outline, leaf))).collect(),
                }
            }
            None => {
                let rules = self.rules().unwrap_or_default();
                Explainer {
                    nouns: ["rule", "rules"],
                    conditions: rules.iter().map(|rule| Phrase::joined(&rule.conditions)).collect(),
                }
            }
        }
    }
}

impl Explainer {
    /// The weightiest rule or leaf with its conditions, and the numbers of the others, such as
    /// `rule 2: headache = yes and nausea = yes; also rule 5`.
    pub fn explain(&self, answer: &Answer) -> String {
        let Some((first, others)) = answer.reasons.split_first() else {
            return "no rule matches, so the commonest class".into();
        };
        let mut text =
            format!("{} {}: {}", self.nouns[0], first + 1, self.conditions.get(*first).map_or("", String::as_str));
        if !others.is_empty() {
            let numbers: Vec<String> = others.iter().map(|other| (other + 1).to_string()).collect();
            text += &format!(
                "; also {} {}",
                self.nouns[usize::from(others.len() > 1)],
                listed(&numbers, MOST_OTHERS_NAMED)
            );
        }
        if answer.is_tie {
            text += "; tied with another class";
        }
        text
    }
}

/// The conditions from the root to a node, without those that a later one makes needless.
fn path(outline: &Outline, node: usize) -> Vec<&Phrase> {
    let ancestry = std::iter::successors(Some(&outline.nodes[node]), |node| Some(&outline.nodes[node.parent?]));
    let shape = |phrase: &Phrase| (phrase.at_least.is_some(), phrase.below.is_some(), phrase.values.is_empty());
    let mut path: Vec<&Phrase> = Vec::new();
    for condition in ancestry.filter_map(|node| node.condition.as_ref()) {
        if !path.iter().any(|later| later.column == condition.column && shape(later) == shape(condition)) {
            path.push(condition);
        }
    }
    path.reverse();
    path
}
