//! Fits the learners and their stack, and estimates gaps with them.

use missing_core::{Error, Result, Run};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::learners::{Cells, Learners};
use crate::panel::Panel;
use crate::rehearsal::Rehearsal;
use crate::stack::{self, Examples, PARTS, Stack, Stacked, TEMPERING};
use crate::transform::Transform;

/// So many units are dealt into parts whole. Fewer are cut along time, and dealt round so many times at
/// most. A round is as long as so many runs, so that few runs have cells in two folds.
const FEWEST_UNITS_AS_PARTS: usize = 10;
const MOST_DEALS: f64 = 8.0;
const RUNS_A_DEAL: f64 = 40.0;
/// The rehearsed cells that are learned from, at most: in all, though each variable may have so many.
const MOST_EXAMPLES: usize = 300_000;
const EXAMPLES_A_VARIABLE: usize = 200;
/// The gaps of a variable whose candidates are held at once.
const GAPS_A_PASS: usize = 500_000;

/// Which cells an estimate may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Those of all units. The model then suits only the panel that it was fitted on.
    AllUnits,
    /// Those of its own unit, so that the model suits any units later.
    OwnUnit,
}

/// What is said of one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Its slot.
    pub slot: usize,
    /// About the median of what it may be.
    pub value: f64,
    /// The mean size of the error to expect if the truth is lower, and if it is higher.
    pub spreads: [f64; 2],
    /// How far it lies from known cells, as the variance of a random walk that is tied to them: 0.5 for a lone gap.
    pub distance: f32,
}

/// How many independent cells these rehearsed ones are worth (Kish 1965). The cells of a run err together, and one
/// that several rounds hide is still one.
pub fn independent_cells<'a>(estimates: impl Iterator<Item = &'a Estimate> + Clone) -> f64 {
    let mut slots = Vec::from_iter(estimates.clone().map(|estimate| estimate.slot));
    let count = slots.len();
    slots.sort_unstable();
    slots.dedup();
    stack::independent(estimates.map(|estimate| stack::company(estimate.distance, count as f32 / slots.len() as f32)))
}

/// What has been learned of a panel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeriesModel {
    learners: Learners,
    stack: Stack,
}

/// A model with its record.
pub struct Fit {
    /// The model.
    pub model: SeriesModel,
    /// By variable and round, what it made of rehearsed cells without having seen them.
    pub rehearsed: Vec<Vec<Vec<Estimate>>>,
}

impl SeriesModel {
    /// Learns from the rounds of a rehearsal.
    pub fn fit(panel: &Panel, rehearsal: &Rehearsal, reach: Reach, run: &Run) -> Result<Fit> {
        panel.check()?;
        let stage = run.stage("learning along time", rehearsal.rounds.len() + 2);
        let learners = Learners::fit(panel, &known_values(panel, &[]), reach, run);
        stage.advance(1)?;
        let (asked, parts) = (asked_slots(panel, rehearsal), parts(panel, rehearsal));
        let play = |(index, hidden): (usize, &Vec<Vec<usize>>)| {
            let values = known_values(panel, hidden);
            let refitted = learners.refit(panel, &values, &run.unit("round", index));
            let scene = refitted.see(panel, &values, run);
            let cells: Vec<Cells> =
                asked.par_iter().enumerate().map(|(at, asked)| scene.cells(at, &asked[index])).collect();
            stage.advance(1).map(|()| cells)
        };
        let mut examples = vec![Examples::default(); asked.len()];
        for round in rehearsal.rounds.par_iter().enumerate().with_max_len(1).map(play).collect::<Result<Vec<_>>>()? {
            examples.iter_mut().zip(round).for_each(|(own, cells)| own.cells.extend(cells));
        }
        for (at, own) in examples.iter_mut().enumerate() {
            let transform = learners.transform(at);
            for (&slot, line) in asked[at].iter().flatten().zip(&own.cells.lines) {
                own.truths.push((transform.forward(panel.variables[at].values[slot]) - line) as f32);
                own.weights.push(transform.stretch(*line).powf(TEMPERING.into()) as f32);
                own.parts.push(parts[slot]);
            }
            let mut distinct = asked[at].concat();
            distinct.sort_unstable();
            distinct.dedup();
            own.repeats = own.parts.len() as f32 / distinct.len().max(1) as f32;
        }
        let (stack, held_out) = Stack::fit(&examples, learners.candidates(), learners.circumstances(), run);
        stage.advance(1)?;
        let by_round = |(at, held_out): (usize, Vec<Stacked>)| {
            let mut all =
                estimates(learners.transform(at), &asked[at].concat(), &examples[at].cells, held_out).into_iter();
            asked[at].iter().map(|slots| all.by_ref().take(slots.len()).collect()).collect()
        };
        let rehearsed = held_out.into_par_iter().enumerate().map(by_round).collect();
        Ok(Fit { model: Self { learners, stack }, rehearsed })
    }

    /// By variable, an estimate for each gap; none for a variable that was not rehearsed.
    pub fn estimate(&self, panel: &Panel, run: &Run) -> Result<Vec<Vec<Estimate>>> {
        panel.check()?;
        Error::check_model(self.learners.variables() == panel.variables.len(), "list of variables")?;
        let (stage, values) = (run.stage("filling along time", panel.variables.len()), known_values(panel, &[]));
        let scene = self.learners.see(panel, &values, run);
        let estimate = |at: usize| {
            let gaps = if self.stack.knows(at) { panel.variables[at].gaps() } else { Vec::new() };
            let pass = |slots: &[usize]| {
                let cells = scene.cells(at, slots);
                estimates(
                    self.learners.transform(at),
                    slots,
                    &cells,
                    self.stack.predict(at, &cells, self.learners.circumstances()),
                )
            };
            let all = gaps.par_chunks(GAPS_A_PASS).flat_map_iter(pass).collect();
            stage.advance(1).map(|()| all)
        };
        (0..values.len()).into_par_iter().map(estimate).collect()
    }

    /// Whether a model from a file suits any panel of so many variables.
    pub fn is_sound(&self, variables: usize) -> bool {
        self.learners.are_sound(variables)
            && self.stack.is_sound(variables, self.learners.candidates(), self.learners.circumstances())
    }
}

/// The values of each variable, without its `hidden` slots.
fn known_values(panel: &Panel, hidden: &[Vec<usize>]) -> Vec<Vec<f64>> {
    let mut values = Vec::from_iter(panel.variables.iter().map(|variable| variable.values.clone()));
    values.iter_mut().zip(hidden).for_each(|(values, slots)| slots.iter().for_each(|&slot| values[slot] = f64::NAN));
    values
}

/// By variable and round, the hidden slots that are learned from.
fn asked_slots(panel: &Panel, rehearsal: &Rehearsal) -> Vec<Vec<Vec<usize>>> {
    let count = |at: usize| rehearsal.rounds.iter().map(|round| round[at].len()).sum::<usize>();
    let targets = Vec::from_iter((0..panel.variables.len()).filter(|&at| panel.variables[at].is_target));
    let share = MOST_EXAMPLES as f64 / targets.iter().map(|&at| count(at)).sum::<usize>() as f64;
    let asked = |at: usize| {
        let share =
            if panel.variables[at].is_target { share.max(EXAMPLES_A_VARIABLE as f64 / count(at) as f64) } else { 0.0 };
        // Steps of the golden ratio keep in step with no length of runs.
        let is_kept = |&(place, _): &(usize, &usize)| (place as f64 * 0.618_033_988_75).fract() < share;
        rehearsal
            .rounds
            .iter()
            .map(|round| round[at].iter().enumerate().filter(is_kept).map(|it| *it.1).collect())
            .collect()
    };
    (0..panel.variables.len()).map(asked).collect()
}

/// The part of each slot.
fn parts(panel: &Panel, rehearsal: &Rehearsal) -> Vec<u8> {
    let runs = rehearsal
        .rounds
        .iter()
        .flatten()
        .flat_map(|slots| slots.chunk_by(|a, b| a + 1 == *b))
        .map(|run| run.len() as f64);
    let (cells, squares) =
        runs.fold((1.0, 1.0), |(cells, squares), length| (cells + length, squares + length * length));
    let deals = (panel.usual_length() as f64 * cells / squares / RUNS_A_DEAL).floor().clamp(1.0, MOST_DEALS);
    let ((start, end), mut parts) = (panel.span(), Vec::with_capacity(panel.slots()));
    for (at, unit) in panel.units.iter().enumerate() {
        let stretch = |time: &f64| ((time - start) / (end - start + 1.0) * deals * PARTS as f64) as usize;
        let part = |time: &f64| if panel.units.len() >= FEWEST_UNITS_AS_PARTS { at * 7 } else { stretch(time) } % PARTS;
        parts.extend(panel.times[unit.clone()].iter().map(|time| part(time) as u8));
    }
    parts
}

fn estimates(transform: Transform, slots: &[usize], cells: &Cells, stacked: Vec<Stacked>) -> Vec<Estimate> {
    let estimate = |(at, (shift, error)): (usize, Stacked)| {
        let standard = cells.lines[at] + f64::from(shift);
        // Corridors end at about twice the mean error, so that is where the scale's bend counts.
        let [low, value, high] = [-2.0, 0.0, 2.0].map(|errors| transform.back(standard + errors * f64::from(error)));
        Estimate {
            slot: slots[at],
            value,
            spreads: [(value - low) / 2.0, (high - value) / 2.0],
            distance: cells.distances[at],
        }
    };
    stacked.into_iter().enumerate().map(estimate).collect()
}
