//! Rules and single trees.

use super::shared::{Kind, Schema, Tree};

frozen! {
    pub struct Classifier { method: String, schema: Schema, target: Target, class_sizes: Vec<u32>, knowledge: Knowledge }
    struct Target { name: String, kind: Kind, classes: Vec<String> }
    enum Knowledge { Rules(Vec<Rule>, PartialVote), Tree(Tree<Split, Vec<(u32, f32)>>) }
    #[serde(rename_all = "snake_case")]
    enum PartialVote { Nearest, All }
    struct Rule { conditions: Vec<Condition>, class: usize, strength: u32, coverage: u32 }
    struct Condition { column: usize, test: Test }
    enum Test { Is(f64), Within { low: f64, high: f64 } }
    struct Split { question: Question, gaps: GapRoute }
    struct Question { column: usize, branches: Branches }
    enum Branches { Cut(f64), Labels(Vec<(u32, u32)>), Known }
    enum GapRoute { Shares(Vec<f32>), Surrogates(Vec<Surrogate>, u32), Learned(u32), Heavier(u32) }
    struct Surrogate { question: Question, is_reversed: bool, agreement: f32 }
}
