//! The types that several models hold.

use std::collections::BTreeMap;

use missing_core::packed::Packed;
pub use missing_core::packed::serialize as bytes;
use missing_core::packed_fields;
use missing_trees::packed_tree;
use serde::{Deserialize, Serialize, Serializer};

frozen! {
    pub struct Schema { columns: Vec<ColumnSpec>, reading: Reading }
    struct ColumnSpec {
        name: String,
        kind: Kind,
        role: Role,
        levels: Vec<String>,
        folds_labels: bool,
        grain: Grain,
        range: Option<(f64, f64)>,
        bounds: Option<(f64, f64)>,
        indicator: bool,
    }
    #[serde(rename_all = "snake_case")]
    pub enum Kind { Number, Integer, Boolean, Categorical, Date, DateTime, Time, Duration, Other }
    #[serde(rename_all = "snake_case")]
    enum Role { Feature, Predictor, Group, Class, Order, Target, Identifier, Ignored }
    enum Grain { Step(u32), Decimals(u8), Full }
    struct Reading {
        tokens: Vec<Token>,
        decimal: Option<char>,
        delimiter: Option<char>,
        date_patterns: BTreeMap<String, String>,
        exact_labels: bool,
    }
    struct Token { column: Option<String>, text: String, state: State }
    #[serde(rename_all = "snake_case")]
    enum State { Known, Lost, DontCare, Concept, Unusable }
    pub struct HeldOut { error: f64, baseline: f64, cells: usize }

    pub struct Encoding { codes: Vec<Code> }
    pub enum Code { Quantity(Scale), Labels(Classes) }
    pub struct Scale { log: Option<(f64, f64)>, centre: f64, spread: f64, furthest: f64 }
    pub struct Classes { class_of: Vec<Option<u8>>, labels: Vec<u32>, shares: Vec<f64> }

    pub struct Tree<T, L> { nodes: Vec<Node<T, L>> }
    enum Node<T, L> { Leaf(L), Split { test: T, first: u32, count: u32 } }
    #[derive(Clone)] pub struct Cut { feature: u32, at: f32 }
    pub struct Forest { members: Vec<Member>, outputs: usize }
    struct Member {
        #[serde(serialize_with = "tree_bytes")] tree: Tree<Cut, Shares>,
        #[serde(serialize_with = "bytes")] shares: Vec<Share>,
    }
    #[derive(Clone)] struct Shares { first: u32, count: u32 }
    struct Share { output: u32, value: f32 }
}
packed_fields!(Cut { feature: u32, at: f32 });
packed_fields!(Shares { first: u32, count: u32 });
packed_fields!(Share { output: u32, value: f32 });

pub fn tree_bytes<T: Packed + Clone, L: Packed + Clone, S: Serializer>(
    tree: &Tree<T, L>,
    to: S,
) -> Result<S::Ok, S::Error> {
    let node = |node: &Node<T, L>| match *node {
        Node::Leaf(ref leaf) => missing_trees::Node::Leaf(leaf.clone()),
        Node::Split { ref test, first, count } => missing_trees::Node::Split { test: test.clone(), first, count },
    };
    packed_tree::serialize(&missing_trees::Tree { nodes: tree.nodes.iter().map(node).collect() }, to)
}

#[derive(Deserialize, Serialize)]
#[serde(try_from = "DonorBlocks<F>")]
pub struct Donors<F: Packed + Copy> {
    rows: usize,
    width: usize,
    #[serde(serialize_with = "bytes")]
    cells: Vec<F>,
}

/// For each block of 32 rows, each column's cells.
#[derive(Deserialize)]
struct DonorBlocks<F> {
    rows: usize,
    width: usize,
    blocks: Vec<[F; 32]>,
}

impl<F: Packed + Copy> TryFrom<DonorBlocks<F>> for Donors<F> {
    type Error = &'static str;

    fn try_from(DonorBlocks { rows, width, blocks }: DonorBlocks<F>) -> Result<Self, Self::Error> {
        rows.div_ceil(32).checked_mul(width).filter(|&count| count == blocks.len()).ok_or("too few donors")?;
        let column = |column| blocks.iter().skip(column).step_by(width).flatten().take(rows).copied();
        Ok(Self { rows, width, cells: (0..width.min(blocks.len())).flat_map(column).collect() })
    }
}
