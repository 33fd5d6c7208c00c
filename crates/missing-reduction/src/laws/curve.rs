//! How much more than a blind guess a formula holds, as its corridor widens.

use missing_numeric::corridor::guaranteed_quality;
use serde::Serialize;

use crate::rows::thinned;
use crate::study::Trial;

const MOST_POINTS: usize = 60;

/// One half-width, and the shares of held-out values within it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CurvePoint {
    /// The half-width.
    pub corridor: f64,
    /// The share that the formula holds.
    pub coverage: f64,
    /// The share that the blind guess holds.
    pub blind_coverage: f64,
    /// The first less the second.
    pub lift: f64,
    /// The share that the formula holds at least, with the reliability asked for.
    pub quality: f64,
}

pub(super) struct Curve {
    errors: Vec<f64>,
    blind_errors: Vec<f64>,
    reliability: f64,
}

impl Curve {
    pub fn new(trials: &[Trial], reliability: f64) -> Self {
        let sizes = |guess: fn(&Trial) -> f64| {
            let mut sizes: Vec<f64> = trials.iter().map(|trial| (trial.value - guess(trial)).abs()).collect();
            sizes.sort_by(f64::total_cmp);
            sizes
        };
        Self { errors: sizes(|trial| trial.predicted), blind_errors: sizes(|trial| trial.blind), reliability }
    }

    /// `None` without held-out errors.
    pub fn at(&self, corridor: f64) -> Option<CurvePoint> {
        let count = Some(self.errors.len()).filter(|&count| count > 0)?;
        let (inside, blind_inside) = self.inside(corridor);
        let (coverage, blind_coverage) = (inside as f64 / count as f64, blind_inside as f64 / count as f64);
        let quality = guaranteed_quality(count - inside, count, self.reliability);
        Some(CurvePoint { corridor, coverage, blind_coverage, lift: coverage - blind_coverage, quality })
    }

    /// The narrowest corridor with the greatest lift.
    pub fn optimum(&self) -> Option<CurvePoint> {
        let deficit = |&&corridor: &&f64| {
            let (inside, blind_inside) = self.inside(corridor);
            blind_inside as isize - inside as isize
        };
        self.at(*self.errors.iter().min_by_key(deficit)?)
    }

    /// Points at held-out errors, and beyond them at the blind guess's, where the lift falls.
    pub fn points(&self) -> Vec<CurvePoint> {
        let places = thinned(&(0..self.errors.len()).rev().collect::<Vec<_>>(), MOST_POINTS / 2);
        let mut corridors: Vec<f64> =
            places.into_iter().flat_map(|at| [self.errors[at], self.blind_errors[at]]).collect();
        corridors.extend(self.optimum().map(|point| point.corridor));
        corridors.sort_by(f64::total_cmp);
        corridors.dedup();
        corridors.into_iter().filter_map(|corridor| self.at(corridor)).collect()
    }

    fn inside(&self, corridor: f64) -> (usize, usize) {
        let count = |sizes: &[f64]| sizes.partition_point(|&size| size <= corridor);
        (count(&self.errors), count(&self.blind_errors))
    }
}
