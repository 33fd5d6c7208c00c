//! Adapts a blend to each cell, as the gate of a mixture of experts does (Jacobs and others 1991).
//!
//! A network sees how far each candidate lies from the blend, and the cell's circumstances. It gives each of those
//! departures a weight, and says what error to expect. All sizes are relative to the candidates' disagreement, so
//! what is learned in a calm stretch holds in a wild one. There is a network for each fold, and new cells get their mean.

use missing_core::{Run, packed};
use missing_numeric::folds::shuffled;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::blend::{Blends, band};
use super::network::{Adam, Network, Pass};
use super::{Examples, Stacked, TEMPERING, independent};
use crate::learners::Cells;

/// Beside the circumstances: the disagreement, and the usual error.
const SIZES: usize = 2;
/// Beside a weight for each candidate: a shift, and the logarithm of the error.
const EXTRA_OUTPUTS: usize = 2;
/// What an output of 1 stands for as a weight.
const WEIGHT: f32 = 0.15;
/// Below this error the loss is quadratic (Huber 1964).
const SMALL_ERROR: f32 = 0.3;
/// What the error to expect counts for in the loss, beside the estimate.
const WEIGHT_OF_SPREAD: f32 = 0.045;
const HIDDEN: [usize; 2] = [48, 32];
const LEARNING_RATE: f32 = 0.005;
const WEIGHT_DECAY: f32 = 0.2;
/// The share of the error that the networks must gain, times the root of the independent cells.
const LEAST_GAIN: f64 = 0.2;
const EPOCHS: usize = 6;
/// The examples that each network sees, repeats included.
const MOST_SEEN: usize = 600_000;
const CELLS_A_PASS: usize = 1024;
/// With fewer examples there are four folds, so that each network has more of them.
const MANY_EXAMPLES: usize = 30_000;

/// The index of some inputs, and of a cell among them.
type Cell = (usize, usize);

/// Some cells of one variable, as the gate sees them.
pub struct Inputs {
    variable: usize,
    blended: Vec<f32>,
    /// The size of error that the disagreement suggests.
    units: Vec<f32>,
    /// For each cell the departures, and then the rest.
    entries: Vec<f32>,
}

impl Inputs {
    pub fn new(cells: &Cells, blends: &Blends, variable: usize, blended: Vec<f32>, circumstances: usize) -> Self {
        let width = cells.candidates.len() / cells.len().max(1);
        let (mut units, mut entries) = (Vec::new(), Vec::with_capacity(cells.len() * (width + circumstances + SIZES)));
        for (at, blended) in blended.iter().enumerate() {
            let (blend, start) = (blends.at(variable, band(cells, at)), entries.len());
            entries.extend(
                blend
                    .departures
                    .iter()
                    .zip(&cells.candidates[at * width..])
                    .map(|(usual, value)| (value - blended) / usual),
            );
            let disagreement = entries[start..].iter().map(|it| it.abs()).sum::<f32>() / width as f32 + 0.03;
            entries[start..].iter_mut().for_each(|departure| *departure = (*departure / disagreement).clamp(-6.0, 6.0));
            entries.extend(&cells.circumstances[at * circumstances..][..circumstances]);
            entries.extend([disagreement.ln(), blend.error.ln()]);
            units.push(blend.error * disagreement);
        }
        Self { variable, blended, units, entries }
    }
}

/// How one of the inputs past the departures is standardised. It is kept within the range that was rehearsed.
#[derive(Clone, Copy, Debug)]
struct Standard {
    low: f32,
    high: f32,
    mean: f32,
    factor: f32,
}

missing_core::packed_fields!(Standard { low: f32, high: f32, mean: f32, factor: f32 });

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gate {
    candidates: usize,
    #[serde(with = "packed")]
    standards: Vec<Standard>,
    networks: Vec<Network>,
    /// The share of the networks' correction that held-out cells bear out.
    trust: f32,
}

impl Gate {
    /// The gate, and by variable what it makes of each example without its fold.
    pub fn fit(
        mut inputs: Vec<Inputs>,
        examples: &[Examples],
        candidates: usize,
        run: &Run,
    ) -> (Self, Vec<Vec<Stacked>>) {
        let all = Vec::from_iter(inputs.iter().flat_map(|own| (0..own.units.len()).map(|at| (own.variable, at))));
        let width = inputs.iter().map(|own| own.entries.len()).sum::<usize>() / all.len().max(1);
        let some = Vec::from_iter(all.iter().step_by(all.len() / 20_000 + 1));
        let standard = |input: usize| {
            Standard::of(some.iter().map(|&&(variable, at)| inputs[variable].entries[at * width + input]))
        };
        let mut gate = Self {
            candidates,
            standards: (candidates..width).map(standard).collect(),
            networks: Vec::new(),
            trust: 1.0,
        };
        inputs.par_iter_mut().for_each(|own| gate.standardise(own));
        let folds = if all.len() < MANY_EXAMPLES { 4 } else { 2 };
        let fit_fold = |fold: usize| {
            let is_held = |&&(variable, at): &&Cell| examples[variable].fold(at, folds) == fold;
            let (held, others): (Vec<Cell>, Vec<Cell>) = all.iter().partition(is_held);
            let network = gate.train(&inputs, examples, &others, &run.unit("fold", fold));
            let answers =
                Vec::from_iter(held.chunks(CELLS_A_PASS).flat_map(|cells| gate.answers(&network, &inputs, cells)));
            (network, held.into_iter().zip(answers).collect::<Vec<_>>())
        };
        let (networks, answers): (Vec<Network>, Vec<Vec<_>>) = (0..folds).into_par_iter().map(fit_fold).unzip();
        let costs = Vec::from_iter(inputs.iter().zip(examples).map(|(inputs, examples)| costs(inputs, examples)));
        let loss = |trust: f32| -> f64 {
            let loss = |&((variable, at), (shift, _)): &(Cell, Stacked)| {
                f64::from(
                    costs[variable][at] * (inputs[variable].target(&examples[variable], at) - trust * shift).abs(),
                )
            };
            answers.iter().flatten().map(loss).sum()
        };
        let doubt = LEAST_GAIN / independent(all.iter().map(|&(variable, at)| examples[variable].company(at))).sqrt();
        let scored = [0.0, 0.25, 0.5, 0.75, 1.0].map(|trust| (trust, loss(trust) * (1.0 + doubt * f64::from(trust))));
        gate.trust = scored.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |best| best.0);
        let mut held_out = Vec::from_iter(inputs.iter().map(|own| vec![(0.0, 0.0); own.units.len()]));
        for &((variable, at), answer) in answers.iter().flatten() {
            held_out[variable][at] = gate.finished(&inputs[variable], at, answer);
        }
        (Self { networks, ..gate }, held_out)
    }

    pub fn predict(&self, mut inputs: Inputs) -> Vec<Stacked> {
        self.standardise(&mut inputs);
        let (cells, inputs) = (Vec::from_iter((0..inputs.units.len()).map(|at| (0, at))), [inputs]);
        let pass = |cells: &[Cell]| {
            let (mut means, share) = (vec![(0.0, 0.0); cells.len()], 1.0 / self.networks.len() as f32);
            for network in &self.networks {
                let answers = means.iter_mut().zip(self.answers(network, &inputs, cells));
                answers.for_each(|(mean, answer)| *mean = (mean.0 + share * answer.0, mean.1 + share * answer.1));
            }
            Vec::from_iter(cells.iter().zip(means).map(|(cell, mean)| self.finished(&inputs[0], cell.1, mean)))
        };
        cells.par_chunks(CELLS_A_PASS).flat_map_iter(pass).collect()
    }

    fn finished(&self, inputs: &Inputs, at: usize, (shift, log_error): Stacked) -> Stacked {
        (inputs.blended[at] + self.trust * shift * inputs.units[at], log_error.exp() * inputs.units[at])
    }

    fn width(&self) -> usize {
        self.candidates + self.standards.len()
    }

    fn standardise(&self, inputs: &mut Inputs) {
        for entries in inputs.entries.chunks_exact_mut(self.width()) {
            let pairs = entries[self.candidates..].iter_mut().zip(&self.standards);
            pairs.for_each(|(entry, own)| *entry = (entry.max(own.low).min(own.high) - own.mean) * own.factor);
        }
    }

    fn forward(&self, network: &Network, inputs: &[Inputs], cells: impl Iterator<Item = Cell>, pass: &mut Pass) {
        pass.layers[0].clear();
        pass.variables.clear();
        for (own, at) in cells.map(|cell| (&inputs[cell.0], cell.1)) {
            pass.layers[0].extend(&own.entries[at * self.width()..][..self.width()]);
            pass.variables.push(own.variable);
        }
        network.forward(pass);
    }

    /// The correction and the logarithm of the error, in a cell's own unit.
    fn answer(&self, entries: &[f32], outputs: &[f32]) -> Stacked {
        let weighted: f32 =
            entries.iter().zip(&outputs[..self.candidates]).map(|(departure, weight)| departure * weight).sum();
        (WEIGHT * (weighted + outputs[self.candidates]), outputs[self.candidates + 1].clamp(-6.0, 4.0))
    }

    fn answers(&self, network: &Network, inputs: &[Inputs], cells: &[Cell]) -> Vec<Stacked> {
        let mut pass = Pass::default();
        self.forward(network, inputs, cells.iter().copied(), &mut pass);
        let [entries, .., outputs] = &pass.layers;
        let pairs = entries.chunks_exact(self.width()).zip(outputs.chunks_exact(self.candidates + EXTRA_OUTPUTS));
        pairs.map(|(entries, outputs)| self.answer(entries, outputs)).collect()
    }

    fn train(&self, inputs: &[Inputs], examples: &[Examples], cells: &[Cell], run: &Run) -> Network {
        let (mut stream, outputs) = (run.stream("gate", 0), self.candidates + EXTRA_OUTPUTS);
        let mut network = Network::new([self.width(), HIDDEN[0], HIDDEN[1], outputs], inputs.len(), &mut stream);
        let costs = Vec::from_iter(inputs.iter().zip(examples).map(|(inputs, examples)| costs(inputs, examples)));
        let (mut adam, mut pass) = (Adam::new(&network), Pass::default());
        let seen = (EPOCHS * cells.len()).min(MOST_SEEN);
        let batch = (seen / 1000).clamp(32, 256);
        let order = Vec::from_iter(std::iter::repeat_with(|| shuffled(cells.len(), &mut stream)).flatten().take(seen));
        for (step, places) in order.chunks(batch).enumerate() {
            let chosen = places.iter().map(|&place| cells[place]);
            self.forward(&network, inputs, chosen.clone(), &mut pass);
            let [entries, .., last] = &mut pass.layers;
            for ((entries, outputs), (variable, at)) in
                entries.chunks_exact(self.width()).zip(last.chunks_exact_mut(outputs)).zip(chosen)
            {
                let (shift, log_error) = self.answer(entries, outputs);
                let miss = shift - inputs[variable].target(&examples[variable], at);
                let slope = costs[variable][at] * (miss / SMALL_ERROR).clamp(-1.0, 1.0);
                outputs
                    .iter_mut()
                    .zip(&entries[..self.candidates])
                    .for_each(|(output, departure)| *output = slope * WEIGHT * departure);
                outputs[self.candidates] = slope * WEIGHT;
                // The likelihood of a Laplace law.
                outputs[self.candidates + 1] =
                    WEIGHT_OF_SPREAD * (1.0 - (miss.abs() + 0.01) * (-log_error).exp()).max(-10.0);
            }
            let done = (step * batch) as f32 / seen as f32;
            adam.step(&mut network, &mut pass, LEARNING_RATE * (1.0 - done).min(0.05 + 20.0 * done), WEIGHT_DECAY);
        }
        network
    }

    pub fn is_sound(&self, variables: usize, candidates: usize, circumstances: usize) -> bool {
        [self.candidates, self.standards.len()] == [candidates, circumstances + SIZES]
            && self.networks.iter().all(|network| network.is_sound(self.width(), candidates + EXTRA_OUTPUTS, variables))
    }
}

impl Inputs {
    fn target(&self, examples: &Examples, at: usize) -> f32 {
        (examples.truths[at] - self.blended[at]) / self.units[at]
    }
}

/// What an error of one unit costs in each cell, over the variable's mean. The cells of a long run err together, so each counts less.
fn costs(inputs: &Inputs, examples: &Examples) -> Vec<f32> {
    let cost = |at: usize| {
        (inputs.units[at] * examples.weights[at]).powf(TEMPERING) / examples.cells.distances[at].clamp(0.5, 50.0).sqrt()
    };
    let costs = Vec::from_iter((0..inputs.units.len()).map(cost));
    let mean = costs.iter().sum::<f32>() / costs.len() as f32;
    costs.into_iter().map(|cost| (cost / mean).min(10.0)).collect()
}

impl Standard {
    fn of(values: impl Iterator<Item = f32> + Clone) -> Self {
        let (low, high) =
            values.clone().fold((f32::MAX, f32::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let count = values.clone().count().max(1) as f32;
        let mean = values.clone().sum::<f32>() / count;
        let deviation = (values.map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt();
        Self { low, high, mean, factor: 1.0 / deviation.max(0.2) }
    }
}
