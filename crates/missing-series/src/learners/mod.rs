//! The base learners along time and across units.
//!
//! Most are a *guide* with a *bridge*. A guide is a path that the variable may follow: nothing, the baseline, nearby
//! cycles, similar units, or a regression on its row. The bridge carries what the guide misses at known cells across
//! the gap. Beside them stand the smoothed autoregressions, a spline, and curves that keep the slopes on each side.

mod analogues;
mod baseline;
pub mod bridge;
mod scene;
mod view;

use missing_core::Run;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::autoregression::Layout;
use crate::model::Reach;
use crate::panel::Panel;
use crate::transform::Transform;
pub use scene::Cells;
use view::View;

/// The cycles that are used at most, and the longest whose nearby turns are a guide.
const MOST_CYCLES: usize = 3;
const LONGEST_NEARBY_CYCLE: f64 = 20_000.0;
/// In a larger panel, adapting the first view to each stretch of time would take too long.
const MOST_ADAPTED_CELLS: usize = 1_000_000;
/// A further view gains about 1%, so a large panel does without.
const CELLS_IN_ALL_VIEWS: usize = 6_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Learners {
    cycles: Vec<f64>,
    /// The lengths in slots of the cycles whose nearby turns are a guide.
    nearby_cycles: Vec<usize>,
    compares_units: bool,
    /// The first has the scales on which all learners answer.
    views: Vec<View>,
}

impl Learners {
    pub fn fit(panel: &Panel, values: &[Vec<f64>], reach: Reach, run: &Run) -> Self {
        let transforms: Vec<Transform> = values.par_iter().map(|values| Transform::choose(panel, values)).collect();
        let (length, span) = (panel.usual_length() as f64, panel.span().1 - panel.span().0 + 1.0);
        let mut cycles = panel.cycles.clone().unwrap_or_default();
        cycles.retain(|&cycle| cycle >= 2.0 && cycle <= span);
        if panel.cycles.is_none() && panel.is_regular {
            cycles.extend(baseline::find_cycle(panel, values));
        }
        cycles.truncate(MOST_CYCLES);
        let is_nearby = |&&cycle: &&f64| panel.is_regular && 2.0 * cycle <= length && cycle <= LONGEST_NEARBY_CYCLE;
        let nearby_cycles = cycles.iter().filter(is_nearby).map(|cycle| cycle.round() as usize).collect();

        let across = reach == Reach::AllUnits;
        let mut layouts =
            Vec::from_iter([Layout::SideBySide].into_iter().filter(|layout| across && layout.suits(panel)));
        layouts.push(Layout::Stacked);
        let milder = Vec::from_iter(transforms.iter().zip(values).map(|(transform, values)| transform.milder(values)));
        let mut wanted = Vec::from_iter(layouts.iter().map(|&layout| (transforms.clone(), layout)));
        wanted.extend((milder != transforms).then_some((milder, layouts[0])));
        wanted.truncate((CELLS_IN_ALL_VIEWS / panel.cells()).max(1));
        let adapts = across && panel.cells() <= MOST_ADAPTED_CELLS;
        let fit = |(at, (transforms, layout))| {
            View::fit(panel, values, transforms, layout, at == 0 && adapts, &cycles, &run.unit("view", at))
        };
        let views = wanted.into_par_iter().enumerate().map(fit).collect();
        let compares_units = across
            && panel.is_regular
            && panel.units.len() >= analogues::FEWEST_UNITS
            && length >= (span / 4.0).max(analogues::FEWEST_STEPS as f64)
            && span * panel.units.len() as f64 <= 8.0 * panel.slots() as f64;
        Self { cycles, nearby_cycles, compares_units, views }
    }

    /// The learners as they would be without the cells that `values` lack.
    pub fn refit(&self, panel: &Panel, values: &[Vec<f64>], run: &Run) -> Self {
        let refit = |(at, view): (usize, &View)| view.refit(panel, values, &self.cycles, &run.unit("view", at));
        let views = self.views.par_iter().enumerate().map(refit).collect();
        Self { cycles: self.cycles.clone(), nearby_cycles: self.nearby_cycles.clone(), views, ..*self }
    }

    pub fn variables(&self) -> usize {
        self.views[0].transforms.len()
    }

    pub fn transform(&self, variable: usize) -> Transform {
        self.views[0].transforms[variable]
    }

    /// Whether learners from a file suit so many variables.
    pub fn are_sound(&self, variables: usize) -> bool {
        !self.compares_units
            && !self.views.is_empty()
            && self.views.iter().all(|view| view.is_sound(variables))
            && !self.nearby_cycles.contains(&0)
    }
}
