//! From estimates along time to the fills of a quantity: mixed with those of the row where that helps, with corridors
//! by normalised conformal prediction.

use foldhash::HashMap;
use missing_core::{Column, Fill, Grain, HeldOut, Source, Trust};
use missing_numeric::corridor::Promise;
use missing_numeric::scores::{self, error_of};
use missing_numeric::statistics::{mean, typical};
use missing_series::{Estimate, independent_cells};
use serde::{Deserialize, Serialize};

use crate::auto::calibrate::corridor;

/// The greatest distance of each band but the last, which holds the units without a known cell.
const LIMITS: [f32; 3] = [1.0, 8.0, 1e30];
const BANDS: usize = LIMITS.len() + 1;
/// The cells that it takes to weigh the row's fills, and the runs that the two errors alone count as.
const FEWEST_CELLS: usize = 25;
const PRIOR_RUNS: f64 = 20.0;
/// The row learners are worth their time if they get this weight, or take this share off the error.
const SURE_WEIGHT: f64 = 0.25;
const LEAST_GAIN: f64 = 0.02;
/// The row's fills stand alone unless time takes a standard error off theirs: this share, over the root of the
/// independent cells.
const STANDARD_ERROR: f64 = 0.5;
const TEMPERING: f64 = 0.5;
/// A gap may lie this many times as far from known cells as any rehearsed one, and at least so far.
const FARTHER: f32 = 4.0;
const ALWAYS_NEAR: f32 = 10.0;
/// A least or greatest value is a limit if this share of the cells has it, and so many.
const PILED_SHARE: f64 = 0.005;
const FEWEST_PILED: usize = 3;

/// A rehearsed cell.
pub struct Trial {
    pub truth: f64,
    pub estimate: Estimate,
    pub by_row: Option<Fill>,
}

/// The weight of the row's fill, and the share of the error that is then left.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Mix {
    weight: f64,
    left: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct QuantityFinish {
    mixes: [Mix; BANDS],
    /// Whether some law gave rehearsed cells.
    has_law: bool,
    /// The corridor's half-width, and the root mean square error, in spreads.
    half_width: Option<f64>,
    error_in_spreads: f64,
    held_out: HeldOut,
    farthest: f32,
    limits: (Option<f64>, Option<f64>),
}

fn band(estimate: &Estimate) -> usize {
    LIMITS.iter().filter(|&&limit| estimate.distance > limit).count()
}

pub fn trials(rounds: &[Vec<Estimate>], values: &[f64], by_row: &HashMap<(usize, usize), Fill>) -> Vec<Trial> {
    let trial = |round: usize, &estimate: &Estimate| Trial {
        truth: values[estimate.slot],
        estimate,
        by_row: by_row.get(&(round, estimate.slot)).copied(),
    };
    rounds.iter().enumerate().flat_map(|(round, own)| own.iter().map(move |estimate| trial(round, estimate))).collect()
}

impl QuantityFinish {
    /// `None` if the row's fills do as well alone. `values` are all of the variable, and `column` is one of its own.
    pub fn fit(trials: &[Trial], values: &[f64], column: &Column, confidence: f64) -> Option<Self> {
        let is_law = |trial: &&Trial| trial.by_row.is_some_and(|fill| fill.source == Source::Law);
        let heard = Vec::from_iter(trials.iter().filter(|trial| trial.by_row.is_some() && !is_law(trial)));
        let pooled = Mix::fit(&heard).unwrap_or(Mix::NONE);
        let in_band =
            |wanted: usize| Vec::from_iter(heard.iter().copied().filter(|trial| band(&trial.estimate) == wanted));
        let mixes: [Mix; BANDS] = std::array::from_fn(|band| Mix::fit(&in_band(band)).unwrap_or(pooled));
        let doubt = STANDARD_ERROR / independent_cells(heard.iter().map(|trial| &trial.estimate)).sqrt();
        let mixed: f64 = heard.iter().map(|trial| trial.miss(mixes[band(&trial.estimate)].weight)).sum();
        if heard.len() >= FEWEST_CELLS && mixed * (1.0 + doubt) > heard.iter().map(|trial| trial.miss(1.0)).sum::<f64>()
        {
            return None;
        }
        let (limits, grain) = (limits(values), column.spec().grain);
        let guess = |trial: &Trial| within(limits, trial.estimate.value);
        let score = |trial: &Trial| {
            let is_hit = matches!(grain, Grain::Step(_)) && grain.round(guess(trial)) == trial.truth;
            let spread = trial.estimate.spreads[usize::from(trial.truth > guess(trial))];
            if is_hit { 0.0 } else { (trial.truth - guess(trial)) / spread.max(f64::MIN_POSITIVE) }
        };
        let runs = independent_cells(trials.iter().map(|trial| &trial.estimate)) as usize;
        let held_out = scores::held_out(column.kind(), trials.iter().map(|trial| (trial.truth, guess(trial))), 0.0)?;
        // Weights by the spread alone, not its square, keep a few large units from deciding the factor.
        let spreads =
            trials.iter().map(|trial| (spread(&trial.estimate), trial.truth - guess(trial))).filter(|it| it.0 > 0.0);
        let (squares, total) = spreads
            .fold((0.0, 0.0), |(squares, total), (spread, error)| (squares + error * (error / spread), total + spread));
        Some(Self {
            mixes,
            has_law: trials.iter().any(|trial| is_law(&trial)),
            half_width: Promise::for_runs(confidence, trials.len(), runs).half_width(trials.iter().map(score)),
            error_in_spreads: Some(f64::sqrt(squares / total)).filter(|ratio| ratio.is_finite()).unwrap_or(0.0),
            held_out,
            farthest: trials
                .iter()
                .map(|trial| FARTHER * trial.estimate.distance)
                .fold(ALWAYS_NEAR, f32::max)
                .min(f32::MAX),
            limits,
        })
    }

    /// Whether the row has a say in a gap with this estimate.
    pub fn needs_row(&self, estimate: &Estimate) -> bool {
        self.has_law || self.mixes[band(estimate)].weight > 0.0 || self.leaves_to_row(estimate)
    }

    fn leaves_to_row(&self, estimate: &Estimate) -> bool {
        !estimate.value.is_finite() || (band(estimate) + 1 == BANDS && estimate.distance > self.farthest)
    }

    /// The fill of a gap with the size of error to expect, unless the row's fill is to stand.
    pub fn fill(&self, row: usize, estimate: &Estimate, by_row: Option<&Fill>, grain: Grain) -> Option<(Fill, f64)> {
        if self.leaves_to_row(estimate) || by_row.is_some_and(|fill| fill.source == Source::Law) {
            return None;
        }
        let Mix { weight, left } = by_row.map_or(Mix::NONE, |_| self.mixes[band(estimate)]);
        let value =
            within(self.limits, by_row.map_or(estimate.value, |fill| mixed(estimate.value, fill.value, weight)));
        let trust = match self.half_width {
            _ if estimate.distance > self.farthest => Trust::Extrapolated,
            Some(width) => {
                let [below, above] = estimate.spreads.map(|spread| width * left * spread);
                // Where the row pulls a fill far from a sure estimate, the corridor must still hold that.
                let (low, high) = (
                    (value - below).min(estimate.value - below / 2.0),
                    (value + above).max(estimate.value + above / 2.0),
                );
                corridor(value, (within(self.limits, low), within(self.limits, high)), grain)
            }
            None => Trust::Unknown,
        };
        Some((Fill { row, value, source: Source::Given, trust }, self.error_in_spreads * left * spread(estimate)))
    }

    /// The figures of a column whose gaps are expected to have errors of these sizes.
    pub fn held_out(&self, column: &Column, errors: &[f64]) -> HeldOut {
        let error = error_of(column.kind(), errors.iter().map(|&error| (error, 0.0))).unwrap_or(self.held_out.error);
        let typical = typical(column).unwrap_or(0.0);
        let baseline = error_of(column.kind(), column.known().map(|cell| (cell.1, typical))).unwrap_or(error);
        HeldOut { error, baseline, ..self.held_out }
    }
}

fn spread(estimate: &Estimate) -> f64 {
    mean(&estimate.spreads).unwrap_or(0.0)
}

fn mixed(along_time: f64, by_row: f64, weight: f64) -> f64 {
    if weight == 0.0 { along_time } else { (1.0 - weight) * along_time + weight * by_row }
}

fn within((low, high): (Option<f64>, Option<f64>), value: f64) -> f64 {
    value.max(low.unwrap_or(f64::MIN)).min(high.unwrap_or(f64::MAX))
}

/// A series may leave the range that it has had. It does not pass a value at which cells pile up, nor 0, nor
/// the 1 or 100 that it has come near.
fn limits(values: &[f64]) -> (Option<f64>, Option<f64>) {
    let known = values.iter().copied().filter(|value| !value.is_nan());
    let (least, most) =
        known.clone().fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
    let enough = ((PILED_SHARE * known.clone().count() as f64) as usize).max(FEWEST_PILED);
    let piled = |end: f64| (known.clone().filter(|&value| value == end).count() >= enough).then_some(end);
    let ceiling = [0.0, 1.0, 100.0].into_iter().find(|&whole| most <= whole && (whole == 0.0 || most >= 0.9 * whole));
    (piled(least).or((least >= 0.0).then_some(0.0)), piled(most).or(ceiling))
}

impl Trial {
    /// The error of a mix. It is taken partly in the cell's own spread, so that a gain in one large unit cannot pay
    /// for spoiling many small ones.
    fn miss(&self, weight: f64) -> f64 {
        let value = self.by_row.map_or(self.estimate.value, |fill| mixed(self.estimate.value, fill.value, weight));
        (self.truth - value).abs() / spread(&self.estimate).max(f64::MIN_POSITIVE).powf(TEMPERING)
    }
}

impl Mix {
    const NONE: Self = Self { weight: 0.0, left: 1.0 };

    fn fit(trials: &[&Trial]) -> Option<Self> {
        let loss = |weight: f64| trials.iter().map(|trial| trial.miss(weight)).sum::<f64>();
        let mix = |weight: f64| Self { weight, left: loss(weight) / loss(0.0) };
        let best = (0..=10).map(|tenths| mix(f64::from(tenths) / 10.0)).min_by(|a, b| a.left.total_cmp(&b.left));
        let best = best.filter(|_| trials.len() >= FEWEST_CELLS)?;
        // Few runs cannot tell two rivals of about the same skill apart, and their mean is then the safer bet.
        let runs = independent_cells(trials.iter().map(|trial| &trial.estimate));
        let by_skill = 1.0 / (1.0 + mix(1.0).left.powi(4));
        let own = mix((runs * best.weight + PRIOR_RUNS * by_skill) / (runs + PRIOR_RUNS));
        Some(if own.weight >= SURE_WEIGHT || own.left < 1.0 - LEAST_GAIN { own } else { Self::NONE })
    }
}
