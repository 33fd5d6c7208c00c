//! The models of the plainer methods, and those of formulas and analogies.

use super::shared::{Donors, Encoding, Forest, HeldOut, Scale};

frozen! {
    pub struct SimpleModel { guesses: Vec<Guess> }
    struct Guess { column: usize, statistic: Simple, value: f64, held_out: Option<HeldOut> }
    enum Simple { Mean, Median, Mode }
    pub struct Constant { value: String }
    pub struct Ordered { way: Way, max_gap: Option<usize> }
    enum Way { Forward, Backward, Interpolate }
    pub struct DonorModel { neighbors: Option<usize>, attributes: Vec<Attribute>, donors: Donors<f64> }
    struct Attribute { column: usize, weight: Option<f64>, typical: Option<f64> }

    pub struct ForestModel { columns: Vec<(usize, f64)>, encoding: Encoding, learners: Vec<ColumnForest> }
    struct ColumnForest { place: usize, outputs: Outputs, forest: Option<Forest>, held_out: Option<HeldOut> }
    enum Outputs { Quantity(Scale), Labels(Vec<f64>) }

    pub struct ReductionModel {
        repertoires: Vec<Repertoire>,
        quality: f64,
        reliability: f64,
        anyway: bool,
        labels: Option<AnalogyModel>,
    }
    struct Repertoire { column: usize, entries: Vec<Entry>, held_out: Option<HeldOut> }
    struct Entry {
        ban: Option<Vec<usize>>,
        formula: Formula,
        text: String,
        verdict: Verdict,
        corridor: Option<f64>,
        is_law: bool,
        ranges: Vec<(usize, f64, f64)>,
    }
    struct Formula { terms: Vec<(Vec<Factor>, f64)>, intercept: f64 }
    struct Factor { column: usize, shape: Transform }
    enum Transform { Power(i8), Ln, Sqrt, Exp, Is(u32) }
    #[serde(rename_all = "snake_case")]
    enum Verdict { TooFewRows, NoRegularity, TooWide, Found }

    pub struct AnalogyModel {
        settings: Analogy,
        slots: Vec<Slot>,
        donors: Donors<f64>,
        in_group: bool,
        targets: Vec<FilledColumn>,
        quality: f64,
    }
    struct Analogy { basis: Basis, full: bool, neighbors: Option<usize> }
    enum Basis { Rows, Columns, Both, Mean }
    struct Slot { column: usize, is_label: bool, mean: f64, deviation: f64 }
    struct Partner { slot: usize, association: f64, link: [f64; 6] }
    struct FilledColumn {
        slot: usize,
        partners: Vec<Partner>,
        typical: f64,
        row_weight: f64,
        corridor: Option<f64>,
        accuracy: [(u32, u32); 4],
        held_out: Option<HeldOut>,
    }
}
