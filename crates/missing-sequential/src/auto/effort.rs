//! How much work a panel gets. Every part is bounded, so time grows no faster than the rows.

use missing_numeric::encoding::Encoding;
use missing_trees::{Boosting, ExtraTrees, Limits};

use super::knob;
use super::mixture::Shape;
use super::mixture_fit::MixtureSettings;

/// The rows that a panel of so many variables is fitted on, at most.
pub fn training_rows(variables: usize) -> usize {
    (600_000 / variables.max(1)).clamp(4_000, 60_000)
}

pub struct Effort {
    /// Whether anything but one Gaussian model is fitted.
    pub beyond_linear: bool,
    pub mixtures: Vec<MixtureSettings>,
    /// The rows among which neighbours are sought.
    pub donors: usize,
}

impl Effort {
    pub fn linear() -> Self {
        Self { beyond_linear: false, mixtures: Vec::new(), donors: 0 }
    }

    pub fn full(encoding: &Encoding, rows: usize) -> Self {
        let shape = Shape::of(encoding);
        let largest = (rows as f64 / knob("MROWS", 40.0)).min(knob("MMAX", 64.0)).max(2.0);
        let mixture = |at: usize| {
            let components = (largest / knob("MDIV", 2.0).powi(at as i32 / 2)).max(2.0) as usize;
            let components = if components > 8 { components.div_ceil(8) * 8 } else { components };
            MixtureSettings {
                components,
                steps: knob("MSTEPS", 10.0) as usize,
                rows_a_step: knob("MBATCH", 4000.0) as usize,
            }
        };
        let count = if rows < 20 || shape.quantities > 48 { 0 } else { knob("MCOUNT", 4.0) as usize };
        Self {
            beyond_linear: true,
            mixtures: (0..count).map(mixture).collect(),
            donors: knob("DONORS", 20_000.0) as usize,
        }
    }
}

pub fn forest(rows: usize, residual: bool, is_label: bool) -> ExtraTrees {
    let _ = rows;
    let (trees, leaf) = if is_label {
        (knob("CTREES", 48.0), knob("CLEAF", 2.0))
    } else if residual {
        (knob("RTREES", 24.0), knob("RLEAF", 4.0))
    } else {
        (knob("TREES", 32.0), knob("LEAF", 2.0))
    };
    ExtraTrees {
        trees: trees as usize,
        team: knob("TEAM", 3.0) as usize,
        smallest_leaf: leaf as usize,
        feature_share: knob(if is_label { "CSHARE" } else { "SHARE" }, 0.35) as f32,
    }
}

pub fn boosting() -> Boosting {
    let limits =
        Limits { depth: knob("BDEPTH", 4.0) as usize, smallest_leaf: knob("BLEAF", 10.0) as usize, least_gain: 0.0 };
    Boosting {
        rounds: knob("BROUNDS", 100.0) as usize,
        rate: knob("BRATE", 0.1) as f32,
        limits,
        feature_share: knob("BSHARE", 0.5) as f32,
        folds: 3,
    }
}
