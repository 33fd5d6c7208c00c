//! Chained equations.

use missing_core::packed_fields;

use super::shared::{Cut, Tree, bytes, tree_bytes};

frozen! {
    pub struct ChainedModel { starts: Vec<Start>, steps: Vec<SavedStep>, iterations: usize }
    struct Start { column: usize, #[serde(serialize_with = "bytes")] donors: Vec<f64> }
    struct SavedStep { column: usize, design: Design, also_open: Vec<usize>, sampler: Sampler, fallback: Option<Fallback> }
    enum Fallback { NoPredictors, NoDonors, EmptyGroup, TooFewRows }
    struct Design { products: Vec<Vec<Factor>>, coded: Vec<usize> }
    enum Factor { Scaled { column: usize, centre: f64, scale: f64 }, Is { column: usize, value: f64 } }
    #[serde(rename_all = "snake_case")]
    enum Sampler {
        HotDeck { #[serde(serialize_with = "bytes")] donors: Vec<f64> },
        Norm { line: LinearPredictor, noise: f64, centre: f64, spread: f64, bounds: Option<(f64, f64)> },
        Pmm {
            line: LinearPredictor,
            #[serde(serialize_with = "bytes")] places: Vec<f64>,
            #[serde(serialize_with = "bytes")] values: Vec<f64>,
            nearest: usize,
            has_ties: bool,
            known_values: KnownValues,
        },
        Logistic { tree: Tree<LinearPredictor, Vec<f64>> },
        Cart {
            #[serde(serialize_with = "tree_bytes")] tree: Tree<Cut, Vec<f64>>,
            #[serde(serialize_with = "bytes")] means: Vec<Vec<LabelMean>>,
        },
    }
    struct KnownValues { #[serde(serialize_with = "bytes")] values: Vec<f64>, heaps: Vec<f64>, spread: f64 }
    struct LinearPredictor {
        #[serde(serialize_with = "bytes")] weights: Vec<f64>,
        #[serde(serialize_with = "bytes")] means: Vec<Vec<LabelMean>>,
    }
    struct LabelMean { code: u32, mean: f64 }
}
packed_fields!(LabelMean { code: u32, mean: f64 });
