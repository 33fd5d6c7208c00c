//! How much work a panel gets. Every part is bounded, so time grows no faster than the rows.
//!
//! Small tables afford several learners of each kind. On large ones a few big mixtures gain more
//! for their time than further trees do.

use missing_numeric::encoding::Encoding;
use missing_trees::ExtraTrees;

use super::knob;
use super::lanes::LANES;
use super::mixture::Shape;
use super::mixture_fit::MixtureSettings;

/// The cells that a panel is fitted on at most, and in a table that gets every learner.
const TRAINING_CELLS: usize = 400_000;
const SMALL_TABLE_CELLS: usize = 100_000;
const FEWEST_ROWS_FOR_MIXTURES: usize = 20;
const MOST_QUANTITIES_IN_MIXTURES: usize = 64;
const ROWS_A_COMPONENT: usize = 70;
/// The products that conditioning a mixture on one row may take.
const PRODUCTS_A_ROW: usize = 64_000;
const MOST_COMPONENTS: usize = 192;
/// The rows among which neighbours are sought, at most.
pub const MOST_DONORS: usize = 20_000;

/// The rows that a panel of so many variables is fitted on, at most.
pub fn training_rows(variables: usize) -> usize {
    (knob("CELLS", TRAINING_CELLS as f64) as usize / variables.max(1)).clamp(4_000, 50_000)
}

/// The size of a table's training part.
#[derive(Clone, Copy)]
pub struct Effort {
    pub rows: usize,
    pub columns: usize,
}

impl Effort {
    fn is_small(self) -> bool {
        self.rows * self.columns <= SMALL_TABLE_CELLS
    }

    /// Mixtures of several sizes, some loosely and some firmly held to the common shape, in turn
    /// on tamed and on plain scales.
    pub fn mixtures(self, encoding: &Encoding) -> Vec<MixtureSettings> {
        let shape = Shape::of(encoding);
        if self.rows < FEWEST_ROWS_FOR_MIXTURES || shape.quantities > MOST_QUANTITIES_IN_MIXTURES {
            return Vec::new();
        }
        let affordable = PRODUCTS_A_ROW / (shape.quantities.pow(2) + 4 * encoding.codes.len());
        let largest = (self.rows / ROWS_A_COMPONENT).min(affordable).min(knob("MMAX", MOST_COMPONENTS as f64) as usize);
        let settings = |&(divisor, firmness): &(usize, f32)| {
            let components = (largest / divisor).max(3);
            let components = if components > LANES { (components + LANES / 2) / LANES * LANES } else { components };
            MixtureSettings { components, firmness }
        };
        let (loose, firm) = (knob("LOOSE", 0.35) as f32, knob("FIRM", 2.0) as f32);
        let (small, large) =
            ([(1, loose), (1, firm), (2, firm), (2, loose)], [(1, loose), (knob("MDIV", 3.0) as usize, 1.0)]);
        if self.is_small() { &small[..] } else { &large[..] }.iter().map(settings).collect()
    }

    /// The forest that learns a label, or a quantity itself.
    pub fn direct_forest(self, is_label: bool) -> Option<ExtraTrees> {
        (is_label || self.is_small())
            .then(|| self.forest(if is_label { knob("CTREES", 60.0) } else { knob("TREES", 20.0) } as usize, 2))
    }

    /// The forest that learns what the witnesses miss a quantity by.
    pub fn residual_forest(self) -> ExtraTrees {
        self.forest(knob("RTREES", 28.0) as usize, 4)
    }

    fn forest(self, trees: usize, smallest_leaf: usize) -> ExtraTrees {
        let excess = (self.rows * self.columns).div_ceil(SMALL_TABLE_CELLS).min(3);
        let (team, leaf_factor) =
            if self.is_small() { (4, 1) } else { (2, self.rows.div_ceil(knob("LROWS", 12000.0) as usize)) };
        ExtraTrees { trees: trees / excess, team, smallest_leaf: smallest_leaf * leaf_factor, feature_share: 0.5 }
    }
}
