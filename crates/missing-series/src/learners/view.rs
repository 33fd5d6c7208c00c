//! One autoregression of a panel, with the scales and baselines that it is fitted around.

use missing_core::Run;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use crate::autoregression::{Autoregression, Layout, Smoothed};
use crate::panel::{Panel, known_mean};
use crate::transform::Transform;

/// With so many slots, a profile has learned next to nothing of any one cell.
const SLOTS_TO_FORGET: usize = 30_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct View {
    /// For each variable.
    pub transforms: Vec<Transform>,
    pub baselines: Vec<Baseline>,
    autoregression: Autoregression,
}

/// A variable as a view smooths it. The baseline and its unit's level are taken out.
pub struct Seen {
    pub smoothed: Smoothed,
    /// For each unit.
    pub levels: Vec<f64>,
}

impl View {
    pub fn fit(
        panel: &Panel,
        values: &[Vec<f64>],
        transforms: Vec<Transform>,
        layout: Layout,
        adapts: bool,
        cycles: &[f64],
        run: &Run,
    ) -> Self {
        let baselines = baselines(panel, values, &transforms, cycles);
        let autoregression =
            Autoregression::fit(panel, &centred(panel, values, &transforms, &baselines).0, layout, adapts, cycles, run);
        Self { transforms, baselines, autoregression }
    }

    /// The view as it would be without the cells that `values` lack, as far as that could matter.
    pub fn refit(&self, panel: &Panel, values: &[Vec<f64>], cycles: &[f64], run: &Run) -> Self {
        if panel.slots() >= SLOTS_TO_FORGET
            && self.autoregression.forgets_cells(panel)
            && !self.baselines.iter().any(Baseline::has_time_effect)
        {
            return self.clone();
        }
        if self.autoregression.forgets_cells(panel) {
            return Self { baselines: baselines(panel, values, &self.transforms, cycles), ..self.clone() };
        }
        Self::fit(
            panel,
            values,
            self.transforms.clone(),
            self.autoregression.layout(),
            self.autoregression.adapts(),
            cycles,
            run,
        )
    }

    pub fn see(&self, panel: &Panel, values: &[Vec<f64>], run: &Run) -> Vec<Seen> {
        let (centred, levels) = centred(panel, values, &self.transforms, &self.baselines);
        let smoothed = self.autoregression.smooth(panel, &centred, run);
        smoothed.into_iter().zip(levels).map(|(smoothed, levels)| Seen { smoothed, levels }).collect()
    }

    pub fn is_sound(&self, variables: usize) -> bool {
        self.transforms.len() == variables
            && self.baselines.len() == variables
            && self.autoregression.is_sound(variables)
    }
}

fn baselines(panel: &Panel, values: &[Vec<f64>], transforms: &[Transform], cycles: &[f64]) -> Vec<Baseline> {
    values
        .par_iter()
        .zip(transforms)
        .map(|(values, transform)| Baseline::fit(panel, &transform.all_forward(values), cycles))
        .collect()
}

fn centred(
    panel: &Panel,
    values: &[Vec<f64>],
    transforms: &[Transform],
    baselines: &[Baseline],
) -> (Vec<Vec<f64>>, Vec<Vec<f64>>) {
    let centre = |variable: usize| {
        let rest = |(&value, &time): (&f64, &f64)| transforms[variable].forward(value) - baselines[variable].at(time);
        let mut rest = Vec::from_iter(values[variable].iter().zip(&panel.times).map(rest));
        let take_level = |unit: &std::ops::Range<usize>| {
            let level = known_mean(rest[unit.clone()].iter().copied()).unwrap_or(0.0);
            rest[unit.clone()].iter_mut().for_each(|value| *value -= level);
            level
        };
        let levels = Vec::from_iter(panel.units.iter().map(take_level));
        (rest, levels)
    };
    (0..values.len()).into_par_iter().map(centre).unzip()
}
