//! The model of `auto` and `linear`. Format 1 knows a column's candidates and hints by their
//! position, and format 2 by name.

use missing_core::packed_fields;
use serde::{Deserialize, Serialize};

use super::shared::{Code, Donors, Encoding, Forest, HeldOut, bytes};

type Weights = Vec<(String, f32)>;
/// One number of each of 16 components.
type Lanes = [f32; 16];

frozen! {
    pub struct AutoModel {
        beyond_linear: bool,
        groups: Vec<ColumnGroup>,
        components: Option<PrincipalComponents>,
        plain: Vec<(usize, f64, bool)>,
    }
    struct PrincipalComponents { count: usize, columns: Vec<Loadings> }
    struct Loadings { column: usize, code: Code, #[serde(serialize_with = "bytes")] loadings: Vec<f64> }
    struct GroupColumns { columns: Vec<usize>, own: usize }
    struct GaussianModel { encoding: Encoding, model: Gaussian }
    struct Gaussian {
        #[serde(serialize_with = "bytes")] mean: Vec<f64>,
        #[serde(serialize_with = "bytes")] covariance: Vec<f64>,
        #[serde(serialize_with = "bytes")] precision: Vec<f64>,
    }
    /// The flag was the index of a Gaussian model, 0 or 1, which has the same byte.
    struct MixtureEnsemble { is_robust: bool, members: Vec<Mixture> }
    #[serde(try_from = "MixtureLanes")]
    struct Mixture {
        degrees_of_freedom: f32,
        #[serde(serialize_with = "bytes")] log_weights: Vec<f32>,
        #[serde(serialize_with = "bytes")] means: Vec<f32>,
        #[serde(serialize_with = "bytes")] precision: Vec<f32>,
        #[serde(serialize_with = "bytes")] shares: Vec<f32>,
        #[serde(serialize_with = "bytes")] log_shares: Vec<f32>,
    }
    struct DonorPool { encoding: Encoding, donors: Donors<f32>, serves: Vec<bool> }
    struct LevelEffects { predictor: usize, #[serde(serialize_with = "bytes")] offsets: Vec<f32> }
    struct Lookup { key: usize, #[serde(serialize_with = "bytes")] entries: Vec<Entry> }
    struct Entry { key: f64, value: f32, pull: f32 }
    #[serde(rename_all = "snake_case")]
    enum Calibration<Slope> {
        Quantity {
            least_spread: f64,
            constant_spread: f64,
            slopes: Vec<Slope>,
            usual_deviation: f64,
            half_width: Option<f64>,
            laws: Vec<TestedLaw>,
        },
        Label { rare: Option<(RareLabels, f64)> },
    }
    struct RareLabels { weights: Vec<(f64, f64)> }
    struct TestedLaw { law: Law, error: f64, half_width: Option<f64> }
    struct Law { target: usize, steps: Vec<Step>, text: String }
    enum Step { Number(f64), Cell(usize), Add, Subtract, Multiply, Divide, Power(f64), Exp, Ln }
    struct Domain { ranges: Vec<(usize, f64, f64)>, foreign_labels: Vec<(usize, f64)> }
}
packed_fields!(Entry { key: f64, value: f32, pull: f32 });

#[derive(Deserialize)]
struct MixtureLanes {
    /// The log weights, and then the means, precisions, shares and log shares.
    groups: Vec<(Lanes, [Vec<Lanes>; 4])>,
    degrees_of_freedom: f32,
}

impl TryFrom<MixtureLanes> for Mixture {
    type Error = &'static str;

    fn try_from(MixtureLanes { groups, degrees_of_freedom }: MixtureLanes) -> Result<Self, Self::Error> {
        let lengths = groups.first().ok_or("an empty mixture")?.1.each_ref().map(Vec::len);
        if groups.iter().any(|group| group.1.each_ref().map(Vec::len) != lengths) {
            return Err("components of unequal size");
        }
        // A lane without a component has a log weight near −1e9.
        let log_weights: Vec<f32> = groups.iter().flat_map(|group| group.0).filter(|&log| log > -5e8).collect();
        let [means, precision, shares, log_shares] = std::array::from_fn(|list| {
            let of_entry = |at: usize| groups.iter().flat_map(move |group| group.1[list][at]).take(log_weights.len());
            (0..lengths[list]).flat_map(of_entry).collect()
        });
        Ok(Self { degrees_of_freedom, log_weights, means, precision, shares, log_shares })
    }
}

#[derive(Deserialize)]
struct OldGroup {
    members: GroupColumns,
    /// The plain model and, unless the method is `linear`, the robust one.
    gaussians: Vec<GaussianModel>,
    mixtures: Vec<MixtureEnsemble>,
    donors: Option<DonorPool>,
    targets: Vec<OldColumn>,
}

#[derive(Deserialize)]
struct OldColumn {
    variable: usize,
    column: usize,
    /// Of the mean and the joint models.
    joint_weights: Vec<f32>,
    /// By donor, its cell and its residual.
    donors: Vec<(f32, f32)>,
    /// Of those candidates and the neighbours'.
    first_weights: Vec<f32>,
    learners: Vec<OldLearner>,
    /// Of all those, and then of the learners.
    weights: Vec<f32>,
    effects: Vec<LevelEffects>,
    calibration: Calibration<f64>,
    domain: Domain,
    typical: f64,
    held_out: Option<HeldOut>,
    confidence: f64,
}

#[derive(Deserialize)]
enum OldLearner {
    Dropped,
    Forest(Forest),
    ResidualForest(Forest),
    Lookups(Vec<Lookup>),
}

#[derive(Deserialize, Serialize)]
#[serde(try_from = "OldGroup")]
struct ColumnGroup {
    members: GroupColumns,
    joint: JointModels,
    targets: Vec<ColumnModel>,
}

#[derive(Serialize)]
struct JointModels {
    plain: GaussianModel,
    robust: Option<GaussianModel>,
    mixtures: Vec<MixtureEnsemble>,
    donors: Option<DonorPool>,
}

#[derive(Serialize)]
struct ColumnModel {
    variable: usize,
    column: usize,
    stack: Stack,
    correctors: Vec<Corrector>,
    calibration: Calibration<(String, f64)>,
    domain: Domain,
    typical: f64,
    held_out: Option<HeldOut>,
    confidence: f64,
}

#[derive(Serialize)]
struct Stack {
    learners: Vec<Learner>,
    blend: Weights,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Learner {
    Joint {},
    Neighbours {
        earlier: Weights,
        #[serde(serialize_with = "bytes")]
        cells: Vec<f32>,
        #[serde(serialize_with = "bytes")]
        residuals: Vec<f32>,
    },
    Forests {
        earlier: Weights,
        contrasts: Vec<String>,
        hints: Vec<String>,
        direct: Option<Forest>,
        residual: Option<Forest>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Corrector {
    LevelEffects(LevelEffects),
    Lookups { lookups: Vec<Lookup> },
}

impl TryFrom<OldGroup> for ColumnGroup {
    type Error = &'static str;

    fn try_from(OldGroup { members, gaussians, mixtures, donors, targets }: OldGroup) -> Result<Self, Self::Error> {
        let mut gaussians = gaussians.into_iter();
        let plain = gaussians.next().ok_or("no Gaussian model")?;
        let joint = JointModels { plain, robust: gaussians.next(), mixtures, donors };
        Ok(Self { members, targets: targets.into_iter().map(|old| old.migrated(&joint)).collect(), joint })
    }
}

impl OldColumn {
    fn migrated(self, joint: &JointModels) -> ColumnModel {
        let is_quantity = matches!(self.calibration, Calibration::Quantity { .. });
        let has_neighbours = joint.donors.as_ref().is_some_and(|pool| pool.serves.get(self.variable) == Some(&true));
        let mut candidates = present([("mean", true), ("gaussian", true), ("robust gaussian", joint.robust.is_some())]);
        candidates.extend((1..=joint.mixtures.len()).map(|count| format!("mixture {count}")));
        let most_local = if has_neighbours { "neighbours".into() } else { candidates[candidates.len() - 1].clone() };
        candidates.extend(present([
            ("neighbours", has_neighbours),
            ("neighbours' residuals", has_neighbours && is_quantity),
        ]));
        let mut hints = present([
            ("gaussian deviation", is_quantity),
            ("mixture deviation", is_quantity && !joint.mixtures.is_empty()),
            ("neighbour distance", has_neighbours),
        ]);

        let mut learners = vec![Learner::Joint {}];
        if has_neighbours {
            let (cells, mut residuals): (Vec<f32>, Vec<f32>) = self.donors.into_iter().unzip();
            residuals.retain(|_| is_quantity);
            learners.push(Learner::Neighbours { earlier: named(&candidates, self.joint_weights), cells, residuals });
        }
        let (mut direct, mut residual, mut lookups) = (None, None, None);
        for learner in self.learners {
            candidates.push(if let OldLearner::Forest(_) = learner { "forest" } else { "residual forest" }.into());
            match learner {
                OldLearner::Dropped => {}
                OldLearner::Forest(forest) => direct = Some(forest),
                OldLearner::ResidualForest(forest) => residual = Some(forest),
                OldLearner::Lookups(own) => lookups = Some(Corrector::Lookups { lookups: own }),
            }
        }
        if direct.is_some() || residual.is_some() {
            let contrasts = if is_quantity { vec!["robust gaussian".into(), most_local] } else { Vec::new() };
            let earlier = named(&candidates, self.first_weights);
            learners.push(Learner::Forests { earlier, contrasts, hints: hints.clone(), direct, residual });
        }
        hints.extend(present([("not looked up", lookups.is_some())]));
        let calibration = match self.calibration {
            Calibration::Quantity { least_spread, constant_spread, slopes, usual_deviation, half_width, laws } => {
                let slopes = hints.into_iter().zip(slopes).collect();
                Calibration::Quantity { least_spread, constant_spread, slopes, usual_deviation, half_width, laws }
            }
            Calibration::Label { rare } => Calibration::Label { rare },
        };
        let stack = Stack { learners, blend: named(&candidates, self.weights) };
        let correctors = self.effects.into_iter().map(Corrector::LevelEffects).chain(lookups).collect();
        let Self { variable, column, domain, typical, held_out, confidence, .. } = self;
        ColumnModel { variable, column, stack, correctors, calibration, domain, typical, held_out, confidence }
    }
}

fn present<const COUNT: usize>(names: [(&str, bool); COUNT]) -> Vec<String> {
    names.into_iter().filter(|name| name.1).map(|name| name.0.into()).collect()
}

fn named(candidates: &[String], weights: Vec<f32>) -> Weights {
    candidates.iter().cloned().zip(weights).filter(|named| named.1 != 0.0).collect()
}
