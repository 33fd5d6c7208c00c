//! The known cells that are hidden to learn from: the panel's own gaps, moved.
//!
//! Where those are few, several moves are laid over each other. A variable that still has too few gets further
//! runs at random places, as long as its own and with the same companions.

use std::ops::Range;

use missing_core::{Run, State};
use missing_numeric::rehearsal::GapMover;
use rand::RngExt;
use rayon::prelude::*;

use crate::panel::Panel;

/// The hidden cells that are wanted in all, and the cells of all rounds together at most.
const CELLS_WANTED: f64 = 200_000.0;
const CELLS_IN_ALL_ROUNDS: usize = 2_000_000;
const MOST_ROUNDS: usize = 24;
/// Where more of a variable is missing, only some of its runs are taken.
const MOST_SHARE: f64 = 0.15;
/// Moves are laid over each other until they hide this share.
const LEAST_SHARE: f64 = 0.08;
const MOST_MOVES: usize = 8;
/// A variable gets further runs if a round hides less of it than this share, and fewer than so many cells.
const SCARCE_SHARE: f64 = 0.03;
const SCARCE_CELLS: usize = 2000;
/// The lengths of runs that a model for later rows must be ready for, whatever the fitted rows lacked.
const ANY_LENGTHS: [usize; 12] = [1, 1, 1, 1, 1, 1, 2, 2, 3, 6, 16, 48];

/// So many units rehearse their lost ends by taking each other's gaps. Among fewer, gaps are moved in time, which
/// would give such a run a second side.
const FEWEST_UNITS_TO_SWAP: usize = 10;

/// Rounds of hidden cells.
#[derive(Clone, Debug)]
pub struct Rehearsal {
    /// For each round and variable, its hidden slots, rising.
    pub rounds: Vec<Vec<Vec<usize>>>,
}

impl Rehearsal {
    /// Plans the rounds for the gaps of the targets, and if `for_any_gaps` for those that later rows may have.
    pub fn of(panel: &Panel, for_any_gaps: bool, run: &Run) -> Self {
        if panel.check().is_err() {
            // Fitting says what is wrong.
            return Self { rounds: Vec::new() };
        }
        let gaps: Vec<Vec<usize>> = panel.variables.par_iter().map(|variable| variable.gaps()).collect();
        let ends = if panel.units.len() < FEWEST_UNITS_TO_SWAP { lost_ends(panel) } else { Vec::new() };
        let mut states = Vec::from_iter(
            panel
                .variables
                .iter()
                .zip(&gaps)
                .map(|(own, gaps)| if gaps.is_empty() { Vec::new() } else { own.states.clone() }),
        );
        ends.iter().for_each(|end| states[end.variable][end.slots.clone()].fill(State::DontCare));
        let states = states.iter().map(Vec::as_slice);
        let units = panel.units.iter().map(|unit| (unit.start as u32..unit.end as u32).collect()).collect();
        let mover = GapMover::within(units, true, states.collect(), run).thinned_to(MOST_SHARE);
        let shares = gaps.iter().filter(|gaps| !gaps.is_empty()).map(|gaps| gaps.len() as f64 / panel.slots() as f64);
        let moves = ((LEAST_SHARE / shares.clone().fold(0.0, f64::max)) as usize).clamp(1, MOST_MOVES);
        let hidden_a_round = shares.map(|share| share.min(MOST_SHARE)).sum::<f64>() * (moves * panel.slots()) as f64;
        let count =
            ((CELLS_WANTED / hidden_a_round) as usize).min(CELLS_IN_ALL_ROUNDS / panel.cells()).clamp(1, MOST_ROUNDS);
        let round = |index: usize| {
            let mut hidden = vec![Vec::new(); gaps.len()];
            for index in index * moves..(index + 1) * moves {
                hidden.iter_mut().zip(mover.round(index).0).for_each(|(all, own)| all.extend(own.rows));
            }
            ends.iter().for_each(|end| hidden[end.variable].extend(end.moved(panel, index)));
            for at in
                (0..gaps.len()).filter(|&at| panel.variables[at].is_target && (for_any_gaps || !gaps[at].is_empty()))
            {
                add_runs(panel, at, if for_any_gaps { &[] } else { &gaps[at] }, &mut hidden, &run.unit("round", index));
            }
            hidden.par_iter_mut().for_each(|slots| {
                slots.sort_unstable();
                slots.dedup();
            });
            hidden
        };
        Self { rounds: (0..count).into_par_iter().map(round).collect() }
    }
}

/// The gaps with which a unit's variable starts or ends.
struct LostEnd {
    variable: usize,
    unit: usize,
    slots: Range<usize>,
    is_start: bool,
}

fn lost_ends(panel: &Panel) -> Vec<LostEnd> {
    let mut ends = Vec::new();
    for (variable, own) in panel.variables.iter().enumerate() {
        for (unit, all) in panel.units.iter().enumerate() {
            let Some(known) = known_span(&own.states, all) else { continue };
            let lost = [(all.start..known.start, true), (known.end..all.end, false)].into_iter();
            let lost = lost.filter(|(slots, _)| own.states[slots.clone()].iter().any(|state| state.is_gap()));
            ends.extend(lost.map(|(slots, is_start)| LostEnd { variable, unit, slots, is_start }));
        }
    }
    ends
}

fn known_span(states: &[State], unit: &Range<usize>) -> Option<Range<usize>> {
    let is_known = |slot: &usize| states[*slot] == State::Known;
    Some(unit.clone().find(is_known)?..unit.clone().rfind(is_known)? + 1)
}

impl LostEnd {
    /// As many known slots at an end of what some unit knows. The rounds take the ends and the units in turn.
    fn moved(&self, panel: &Panel, round: usize) -> Vec<usize> {
        let states = &panel.variables[self.variable].states;
        let Some(known) = known_span(states, &panel.units[(self.unit + round / 2) % panel.units.len()]) else {
            return Vec::new();
        };
        let length = self.slots.len().min(known.len() / 2);
        let slots = if self.is_start == round.is_multiple_of(2) {
            known.end - length..known.end
        } else {
            known.start..known.start + length
        };
        slots.filter(|&slot| states[slot] == State::Known).collect()
    }
}

/// Hides further runs of a variable, each like the run around one of its `gaps`, or of any length if none are given.
fn add_runs(panel: &Panel, variable: usize, gaps: &[usize], hidden: &mut [Vec<usize>], run: &Run) {
    let (states, mut stream) = (&panel.variables[variable].states, run.stream("runs", variable));
    let known = Vec::from_iter((0..states.len()).filter(|&slot| states[slot] == State::Known));
    let enough = ((SCARCE_SHARE * known.len() as f64).ceil() as usize).min(SCARCE_CELLS).min(known.len() / 2);
    let wanted = enough + if gaps.is_empty() { hidden[variable].len() + enough } else { 0 };
    let runs = Vec::from_iter(gaps.chunk_by(|a, b| a + 1 == *b));
    while hidden[variable].len() < wanted {
        let like = (!runs.is_empty()).then(|| runs[stream.random_range(0..runs.len())]);
        let length = like.map_or_else(|| ANY_LENGTHS[stream.random_range(0..ANY_LENGTHS.len())], <[usize]>::len);
        let start = known[stream.random_range(0..known.len())];
        let unit = &panel.units[panel.units.partition_point(|unit| unit.end <= start)];
        let slots = start..unit.end.min(start + length.min(unit.len() / 2).max(1));
        let is_blackout = like.is_none() && stream.random_ratio(1, 4 * hidden.len() as u32);
        for (at, own) in panel.variables.iter().enumerate() {
            if at == variable || is_blackout || like.is_some_and(|like| own.states[like[like.len() / 2]].is_gap()) {
                hidden[at].extend(slots.clone().filter(|&slot| own.states[slot] == State::Known));
            }
        }
    }
}
