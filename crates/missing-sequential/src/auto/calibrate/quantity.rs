//! From a stack's outputs to quantities with corridors, by normalised conformal prediction
//! (Papadopoulos, Gammerman and Vovk 2008). Laws that beat the stack take its place.
//!
//! A row's spread σ is a line in its hints, fitted to the sizes of the held-out errors. The corridor is
//! value ± q·σ, where q is the ⌈c·(n + 1)⌉-th of the n held-out |error| / σ, for the confidence c.

use faer::Mat;
use missing_core::{Grain, Law, Prediction, Schema, Source, Table, Trust};
use missing_numeric::corridor::Promise;
use missing_numeric::encoding::Scale;
use missing_numeric::least_squares::LeastSquares;
use missing_numeric::statistics::quantile;
use serde::{Deserialize, Serialize};

use super::estimate::CellEstimate;
use crate::auto::correct::lookups::{ALL_BUT_GIVEN, NOT_LOOKED_UP};
use crate::auto::query::Estimates;
use crate::auto::stack::joint::GAUSSIAN_DEVIATION;

/// A law must be tried on this many known cells.
const FEWEST_TRIALS: usize = 5;
/// A law is exact if its error is below this share of the column's deviation.
const EXACT: f64 = 0.01;
/// No row expects less than this share of the mean error.
const LEAST_SPREAD: f64 = 0.1;
/// The share of known cells whose Gaussian deviation counts as usual.
const USUAL_SHARE: f64 = 0.95;
/// The mean size of a normal error, in deviations.
const MEAN_SIZE: f64 = 0.8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuantityCalibration {
    /// The size of error to expect, in standard units: a least value, a constant, and a slope for each hint.
    least_spread: f64,
    constant_spread: f64,
    slopes: Vec<(String, f64)>,
    /// The greatest usual deviation of the Gaussian model.
    usual_deviation: f64,
    /// The corridor's half-width in such spreads, if there were enough errors to tell.
    half_width: Option<f64>,
    /// The best first.
    laws: Vec<TestedLaw>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct TestedLaw {
    law: Law,
    error: f64,
    half_width: Option<f64>,
}

/// The cells of a table that estimates are about.
#[derive(Clone, Copy)]
pub struct QuantityCells<'a> {
    pub table: &'a Table,
    pub column: usize,
    pub rows: &'a [usize],
    pub scale: &'a Scale,
}

impl QuantityCells<'_> {
    fn by_law(&self, law: &Law, at: usize) -> Option<f64> {
        law.evaluate(|column| self.table.column(column).values()[self.rows[at]])
    }

    fn truth(&self, at: usize) -> f64 {
        self.table.column(self.column).values()[self.rows[at]]
    }

    fn grain(&self) -> Grain {
        self.table.column(self.column).spec().grain
    }

    /// How far a corridor must reach from `value` to hold the known cell. It always holds the
    /// rounded value, so whole numbers would otherwise be covered more often than promised.
    fn reach(&self, at: usize, value: f64) -> f64 {
        let is_hit = matches!(self.grain(), Grain::Step(_)) && self.grain().round(value) == self.truth(at);
        if is_hit { 0.0 } else { (self.truth(at) - value).abs() }
    }
}

impl QuantityCalibration {
    /// Calibrates on the held-out estimates for known cells, by so many of their hints at most.
    pub fn fit(
        cells: QuantityCells<'_>,
        held_out: &Estimates,
        laws: &[Law],
        promise: Promise,
        most_hints: usize,
    ) -> Self {
        let values = held_out.quantities(cells.scale);
        let mut tested: Vec<TestedLaw> = laws
            .iter()
            .filter(|law| law.target == cells.column)
            .filter_map(|law| TestedLaw::new(law, cells, &values, promise))
            .collect();
        tested.sort_by(|a, b| a.error.total_cmp(&b.error));

        let mut lawless: Vec<usize> = (0..values.len())
            .filter(|&at| tested.iter().all(|tested| cells.by_law(&tested.law, at).is_none()))
            .collect();
        if lawless.len() < promise.errors_needed() {
            lawless = (0..values.len()).collect();
        }
        let sizes: Vec<f64> =
            lawless.iter().map(|&at| (cells.truth(at) - values[at]).abs() / cells.scale.unit()).collect();
        let (constant_spread, slopes) = rising_fit(&held_out.hints.values(), most_hints, &lawless, &sizes);
        let slopes = held_out.hints.names().zip(slopes).collect();
        let least_spread = (LEAST_SPREAD * sizes.iter().sum::<f64>() / sizes.len() as f64).max(1e-12);
        let hint = |name| held_out.hints.get(name).into_iter().flat_map(|hint| lawless.iter().map(|&at| hint[at]));
        let deviations: Vec<f64> = hint(GAUSSIAN_DEVIATION).map(f64::from).collect();
        let usual_deviation = quantile(&deviations, USUAL_SHARE).unwrap_or(0.0);
        let calibration =
            Self { least_spread, constant_spread, slopes, usual_deviation, half_width: None, laws: tested };
        // Cells that were looked up are mostly exact, and would leave all misses to the others.
        let (left, spreads) = (held_out.hints.get(NOT_LOOKED_UP), calibration.spreads(held_out));
        let is_predicted = |&at: &usize| left.is_none_or(|left| left[at] >= ALL_BUT_GIVEN);
        let predicted: Vec<usize> = lawless.iter().copied().filter(is_predicted).collect();
        let judged = if predicted.len() < promise.errors_needed() { lawless } else { predicted };
        let scores = judged.iter().map(|&at| cells.reach(at, values[at]) / (spreads[at] * cells.scale.unit()));
        let mut scores: Vec<f64> = scores.collect();
        // Corridors end at the known range, so none would have held a cell that alone is an end of it.
        let (spec, widest) = (cells.table.column(cells.column).spec(), scores.iter().copied().fold(0.0, f64::max));
        for end in spec.range.filter(|_| spec.bounds.is_none()).into_iter().flat_map(<[f64; 2]>::from) {
            if let [only] = Vec::from_iter((0..judged.len()).filter(|&at| cells.truth(judged[at]) == end).take(2))[..] {
                scores[only] = widest;
            }
        }
        Self { half_width: promise.half_width(scores), ..calibration }
    }

    /// The root mean square error to expect, in standard units. Gaps often come in rows that lack
    /// more than any known cell's row does. Held-out errors cannot price that, so the variance
    /// that the Gaussian model sees beyond the usual is added.
    fn spreads(&self, Estimates { outputs, hints, .. }: &Estimates) -> Vec<f64> {
        let hint = |name: &str| hints.get(name).unwrap_or_default().iter().map(|&hint| f64::from(hint));
        let mut hinted = vec![0.0; outputs.len()];
        for (name, slope) in &self.slopes {
            let most = if name == GAUSSIAN_DEVIATION { self.usual_deviation } else { f64::INFINITY };
            hinted.iter_mut().zip(hint(name)).for_each(|(sum, hint)| *sum += slope * hint.min(most));
        }
        let spread = |(hinted, deviation): (f64, f64)| {
            let learned = (self.constant_spread + hinted).max(self.least_spread) / MEAN_SIZE;
            let usual = deviation.min(self.usual_deviation);
            (learned * learned + deviation * deviation - usual * usual).sqrt()
        };
        hinted.into_iter().zip(hint(GAUSSIAN_DEVIATION).chain(std::iter::repeat(0.0))).map(spread).collect()
    }

    pub fn estimates(&self, cells: QuantityCells<'_>, estimates: &Estimates) -> Vec<CellEstimate> {
        let (values, spreads) = (estimates.quantities(cells.scale), self.spreads(estimates));
        let guess = |at: usize| {
            let by_law = self
                .laws
                .iter()
                .enumerate()
                .find_map(|(law, tested)| Some((law, tested, cells.by_law(&tested.law, at)?)));
            let (value, spread, half_width, source) = match by_law {
                Some((_, tested, value)) => {
                    let source = if tested.error <= EXACT * cells.scale.unit() { Source::Law } else { Source::Model };
                    (value, tested.error.max(1e-9 * cells.scale.unit()), tested.half_width, source)
                }
                None => {
                    let spread = spreads[at] * cells.scale.unit();
                    (values[at], spread, self.half_width.map(|width| width * spread), Source::Model)
                }
            };
            let trust = half_width.map_or(Trust::Unknown, |half_width| {
                corridor(value, (value - half_width, value + half_width), cells.grain())
            });
            CellEstimate {
                prediction: Prediction::Quantity { value, spread },
                source,
                trust,
                law: by_law.map(|found| found.0),
            }
        };
        (0..cells.rows.len()).map(guess).collect()
    }

    pub fn law_text(&self, law: usize) -> &str {
        &self.laws[law].law.text
    }

    pub fn is_sound(&self, schema: &Schema) -> bool {
        self.laws.iter().all(|tested| tested.law.fits(schema))
    }
}

impl TestedLaw {
    /// The law with its error, if that is below the error of `rivals` on the same cells.
    fn new(law: &Law, cells: QuantityCells<'_>, rivals: &[f64], promise: Promise) -> Option<Self> {
        let trials: Vec<(usize, f64)> = (0..rivals.len()).filter_map(|at| Some((at, cells.by_law(law, at)?))).collect();
        let squares = |value: &dyn Fn(&(usize, f64)) -> f64| {
            trials.iter().map(|trial| (value(trial) - cells.truth(trial.0)).powi(2)).sum::<f64>()
        };
        let own = squares(&|trial| trial.1);
        (trials.len() >= FEWEST_TRIALS && own <= squares(&|trial| rivals[trial.0])).then(|| Self {
            law: law.clone(),
            error: (own / trials.len() as f64).sqrt(),
            half_width: promise.half_width(trials.iter().map(|&(at, value)| cells.reach(at, value))),
        })
    }
}

/// The possible values between two ends, and the rounding of `value`.
pub fn corridor(value: f64, (low, high): (f64, f64), grain: Grain) -> Trust {
    let ((low, high), rounded) = (grain.inward(low, high), grain.round(value));
    Trust::Corridor { low: low.min(rounded), high: high.max(rounded) }
}

/// The constant and slopes of a least-squares line in which no hint lowers the size.
fn rising_fit(hints: &[&[f32]], most: usize, rows: &[usize], sizes: &[f64]) -> (f64, Vec<f64>) {
    let mut used: Vec<usize> = (0..hints.len().min(most).min(rows.len() / 15)).collect();
    loop {
        let x = Mat::from_fn(rows.len(), used.len(), |row, hint| f64::from(hints[used[hint]][rows[row]]));
        let line = LeastSquares::fit(x.as_ref(), sizes, 0.02);
        match line.slopes.iter().position(|&slope| slope < 0.0) {
            Some(falling) => drop(used.remove(falling)),
            None => {
                let slope_of = |hint| used.iter().position(|&used| used == hint).map_or(0.0, |at| line.slopes[at]);
                return (line.intercept, (0..hints.len()).map(slope_of).collect());
            }
        }
    }
}
