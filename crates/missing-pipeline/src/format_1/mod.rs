//! Format 1, and its migration to format 2.
//!
//! Format 1 is [postcard](https://postcard.jamesmunns.com), which knows fields and variants by their
//! position. The types here list them in that order and under their names in format 2, so to read one
//! format and write the other is the migration. Where the shape differs too, a `From` converts it.
//! Nothing here may change.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// Declares types that are read from format 1 and written in format 2.
macro_rules! frozen {
    ($($item:item)*) => {$(#[derive(serde::Deserialize, serde::Serialize)] $item)*};
}

mod auto;
mod chained;
mod classifier;
mod methods;
mod shared;

use shared::{Schema, bytes};

/// The MessagePack of a model in format 1; `None` if it is none.
pub fn migrated(payload: &[u8]) -> Option<Vec<u8>> {
    let (model, rest) = postcard::take_from_bytes::<SavedModel>(payload).ok()?;
    rmp_serde::to_vec_named(&model).ok().filter(|_| rest.is_empty())
}

frozen! {
    enum SavedModel { Imputer(SavedImputer), Classifier(classifier::Classifier) }
    struct SavedImputer { seed: u64, confidence: f64, independent_of_batch: bool, holds_training_rows: bool, fitted: Fitted }
    struct Fitted { schema: Schema, model: PlanModel }
    struct PlanModel { steps: Vec<Step> }
    struct Step { columns: Vec<usize>, filler: WithinModel }
    struct WithinModel { whole: MethodModel, groups: Vec<Group> }
    struct Group {
        key: f64,
        #[serde(serialize_with = "bytes")] rows: Vec<u32>,
        baselines: Vec<(usize, f64)>,
        model: MethodModel,
    }
}

/// Format 1 has the method's name and then its model.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "it lives only for the migration")]
enum MethodModel {
    Auto(auto::AutoModel),
    Linear(auto::AutoModel),
    Simple(methods::SimpleModel),
    Constant(methods::Constant),
    ClosestFit(methods::DonorModel),
    Knn(methods::DonorModel),
    Forest(methods::ForestModel),
    Ordered(methods::Ordered),
    Reduction(methods::ReductionModel),
    Analogy(methods::AnalogyModel),
    Chained(chained::ChainedModel),
}

impl<'de> Deserialize<'de> for MethodModel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(2, Tagged)
    }
}

struct Tagged;

impl<'de> Visitor<'de> for Tagged {
    type Value = MethodModel;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a method's name and its model")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<MethodModel, A::Error> {
        let model = match pair.next_element()?.unwrap_or("") {
            "auto" => pair.next_element()?.map(MethodModel::Auto),
            "linear" => pair.next_element()?.map(MethodModel::Linear),
            "mean" | "median" | "mode" => pair.next_element()?.map(MethodModel::Simple),
            "constant" => pair.next_element()?.map(MethodModel::Constant),
            "closest-fit" => pair.next_element()?.map(MethodModel::ClosestFit),
            "knn" => pair.next_element()?.map(MethodModel::Knn),
            "forest" => pair.next_element()?.map(MethodModel::Forest),
            "forward" | "backward" | "interpolate" => pair.next_element()?.map(MethodModel::Ordered),
            "reduction" => pair.next_element()?.map(MethodModel::Reduction),
            "analogy" => pair.next_element()?.map(MethodModel::Analogy),
            "pmm" | "norm" | "cart" | "hot-deck" => pair.next_element()?.map(MethodModel::Chained),
            _ => None,
        };
        model.ok_or_else(|| Error::invalid_length(1, &self))
    }
}
