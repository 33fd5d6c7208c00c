//! Learns from rehearsed gaps how to join the candidates: a linear [`blend`], and a [`gate`] that adapts it to each cell.
//!
//! Both minimise absolute errors, and both are scored on stretches of time or units that they have not seen.

mod blend;
mod gate;
mod network;

use missing_core::Run;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learners::Cells;
use blend::Blends;
use gate::Gate;

/// The parts into which rehearsed cells are dealt. Any number of folds divides it.
pub const PARTS: usize = 20;
/// A cell counts by this power of what its error costs, so that a few large units do not decide all.
pub const TEMPERING: f32 = 0.7;

/// The rehearsed cells of one variable.
#[derive(Clone, Debug, Default)]
pub struct Examples {
    pub cells: Cells,
    /// How far the true value lies from the line.
    pub truths: Vec<f32>,
    /// What an error on the standard scale costs.
    pub weights: Vec<f32>,
    /// Below [`PARTS`]. Cells that are near each other share one.
    pub parts: Vec<u8>,
    /// How often a cell is among them, on average.
    pub repeats: f32,
}

impl Examples {
    fn fold(&self, at: usize, folds: usize) -> usize {
        usize::from(self.parts[at]) * folds / PARTS
    }

    fn company(&self, at: usize) -> f64 {
        company(self.cells.distances[at], self.repeats)
    }
}

/// About how many cells err together with one at this distance from known ones: its run, in most rounds that hide it.
pub fn company(distance: f32, repeats: f32) -> f64 {
    const WHOLE_UNIT: f32 = 10.0;
    let run = if distance == f32::MAX { WHOLE_UNIT } else { (3.0 * distance - 0.5).max(1.0) };
    f64::from(run * repeats.powf(0.75))
}

/// How many independent cells some are worth, given the company of each.
pub fn independent(companies: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = companies.fold((0.0, 0.0), |(count, sum), company| (count + 1.0, sum + company));
    count * count / sum.max(1.0)
}

/// A cell's distance from its line, and the mean size of the error to expect.
pub type Stacked = (f32, f32);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stack {
    blends: Blends,
    gate: Gate,
}

impl Stack {
    /// The stack, and by variable what it makes of each example without having seen it.
    pub fn fit(examples: &[Examples], candidates: usize, circumstances: usize, run: &Run) -> (Self, Vec<Vec<Stacked>>) {
        let (blends, blended) = Blends::fit(examples, candidates);
        let inputs = (examples.par_iter().zip(blended).enumerate())
            .map(|(variable, (own, blended))| gate::Inputs::new(&own.cells, &blends, variable, blended, circumstances));
        let (gate, held_out) = Gate::fit(inputs.collect(), examples, candidates, run);
        (Self { blends, gate }, held_out)
    }

    pub fn knows(&self, variable: usize) -> bool {
        self.blends.knows(variable)
    }

    pub fn predict(&self, variable: usize, cells: &Cells, circumstances: usize) -> Vec<Stacked> {
        self.gate.predict(gate::Inputs::new(
            cells,
            &self.blends,
            variable,
            self.blends.of(variable, cells),
            circumstances,
        ))
    }

    pub fn is_sound(&self, variables: usize, candidates: usize, circumstances: usize) -> bool {
        self.blends.are_sound(variables, candidates) && self.gate.is_sound(variables, candidates, circumstances)
    }
}
