//! How much work a panel gets. Every part is bounded, so time grows no faster than the rows.
//!
//! Small tables afford several learners of each kind. On large ones a few big mixtures gain more
//! for their time than further trees do.

use missing_numeric::encoding::Encoding;
use missing_trees::ExtraTrees;

use super::lanes::LANES;
use super::mixture::Shape;
use super::mixture_fit::MixtureSettings;

/// The cells that a panel is fitted on at most, and in a table that gets every learner.
const TRAINING_CELLS: usize = 400_000;
const SMALL_TABLE_CELLS: usize = 100_000;
const FEWEST_ROWS_FOR_MIXTURES: usize = 50;
const MOST_QUANTITIES_IN_MIXTURES: usize = 64;
const ROWS_A_COMPONENT: usize = 70;
/// The products that conditioning a mixture on one row may take.
const PRODUCTS_A_ROW: usize = 64_000;
const MOST_COMPONENTS: usize = 144;
/// For each mixture, what the greatest number of components is divided by, and its firmness.
const SMALL_TABLE_MIXTURES: [(usize, f32); 4] = [(1, 0.35), (1, 2.0), (2, 2.0), (2, 0.35)];
const LARGE_TABLE_MIXTURES: [(usize, f32); 2] = [(1, 0.35), (3, 1.0)];

/// The rows among which neighbours are sought, at most. Rare labels need more, to meet their like.
pub fn donors(has_rare_labels: bool) -> usize {
    if has_rare_labels { 20_000 } else { 8_000 }
}

/// The rows that a panel of so many variables is fitted on, at most.
pub fn training_rows(variables: usize) -> usize {
    (TRAINING_CELLS / variables.max(1)).clamp(4_000, 50_000)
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
        let largest = (self.rows / ROWS_A_COMPONENT).min(affordable).min(MOST_COMPONENTS);
        let settings = |&(divisor, firmness): &(usize, f32)| {
            let components = (largest / divisor).max(2);
            let components = if components > LANES { (components + LANES / 2) / LANES * LANES } else { components };
            MixtureSettings { components, firmness, folds: if self.is_small() { 4 } else { 3 } }
        };

        let members: &[(usize, f32)] = if self.is_small() { &SMALL_TABLE_MIXTURES } else { &LARGE_TABLE_MIXTURES };
        members.iter().map(settings).collect()
    }

    /// The forest that learns a label, or a quantity itself.
    pub fn direct_forest(self, is_label: bool) -> Option<ExtraTrees> {
        (is_label || self.is_small()).then(|| self.forest(if is_label { 60 } else { 20 }, 2))
    }

    /// The forest that learns what the witnesses miss a quantity by.
    pub fn residual_forest(self) -> ExtraTrees {
        self.forest(28, 4)
    }

    fn forest(self, trees: usize, smallest_leaf: usize) -> ExtraTrees {
        let (trees, team) = match self.rows * self.columns {
            ..=SMALL_TABLE_CELLS => (trees, 4),
            cells if cells <= TRAINING_CELLS / 2 => (trees / 2, 2),
            _ => (trees / 3, 2),
        };
        ExtraTrees { trees, team, smallest_leaf, feature_share: 0.5 }
    }
}
