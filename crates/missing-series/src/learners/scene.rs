//! What the learners make of a panel's cells, and the circumstances of each cell.

use std::f64::consts::TAU;

use missing_core::Run;
use rayon::prelude::*;

use super::bridge::{BASELINES, Crossing, DECAYS};
use super::view::Seen;
use super::{Learners, analogues, baseline};
use crate::panel::Panel;

/// The circumstances beside two for each cycle, and beside the supports of the views.
const CIRCUMSTANCES: usize = 12;
/// The rows on each side whose support is told too.
const SUPPORT_REACH: usize = 3;
/// A side without a known cell counts as this far.
const FARTHEST: f64 = 1000.0;

/// Some cells of a variable, on its standard scale.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// The line through the neighbours.
    pub lines: Vec<f64>,
    /// How far from known cells each lies: see [`Sides::distance`](super::bridge::Sides::distance).
    pub distances: Vec<f32>,
    /// Whether each has known cells on one side at most.
    pub are_ends: Vec<bool>,
    /// For each cell, how far each candidate lies from the line.
    pub candidates: Vec<f32>,
    /// For each cell, what may tell which candidates to believe.
    pub circumstances: Vec<f32>,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn extend(&mut self, more: Self) {
        self.lines.extend(more.lines);
        self.distances.extend(more.distances);
        self.are_ends.extend(more.are_ends);
        self.candidates.extend(more.candidates);
        self.circumstances.extend(more.circumstances);
    }
}

/// A panel's known values, as the views have smoothed them.
pub struct Scene<'a> {
    learners: &'a Learners,
    panel: &'a Panel,
    values: &'a [Vec<f64>],
    /// By view and variable.
    seen: Vec<Vec<Seen>>,
    /// For each slot, the known share of its variables.
    known_shares: Vec<f32>,
}

impl Learners {
    pub fn candidates(&self) -> usize {
        let guides = 3 + self.nearby_cycles.len() + usize::from(self.compares_units);
        guides * DECAYS.len() + self.views.len() + 2 * BASELINES.len() + 4
    }

    pub fn circumstances(&self) -> usize {
        CIRCUMSTANCES + 2 * self.cycles.len() + self.views.len()
    }

    pub fn see<'a>(&'a self, panel: &'a Panel, values: &'a [Vec<f64>], run: &Run) -> Scene<'a> {
        let mut known_shares = vec![0.0; panel.slots()];
        for own in values {
            known_shares
                .iter_mut()
                .zip(own)
                .for_each(|(share, value)| *share += f32::from(!value.is_nan()) / values.len() as f32);
        }
        Scene {
            learners: self,
            panel,
            values,
            seen: self.views.par_iter().map(|view| view.see(panel, values, run)).collect(),
            known_shares,
        }
    }
}

impl Scene<'_> {
    /// The cells of a variable in these rising slots, which it does not know.
    pub fn cells(&self, variable: usize, slots: &[usize]) -> Cells {
        if slots.is_empty() {
            return Cells::default();
        }
        let (panel, learners) = (self.panel, self.learners);
        let values = learners.transform(variable).all_forward(&self.values[variable]);
        let shared = learners.views[0].baselines[variable].of(panel);
        let rest = Vec::from_iter(values.iter().zip(&shared).map(|(value, shared)| value - shared));
        let mut guides: Vec<Vec<f64>> =
            learners.nearby_cycles.par_iter().map(|&cycle| analogues::same_phase(panel, &rest, cycle)).collect();
        guides.extend(learners.compares_units.then(|| analogues::similar_units(panel, &rest)));
        let paths = Paths { scene: self, variable, values: &values, shared: &shared, guides: &guides };
        let mut cells = Cells::default();
        cells.candidates.reserve(slots.len() * learners.candidates());
        for (unit, places) in panel.by_unit(slots) {
            paths.add_unit(unit, &slots[places], &mut cells);
        }
        cells
    }
}

/// A variable on its standard scale, with its baseline and the guides to what that leaves.
struct Paths<'a> {
    scene: &'a Scene<'a>,
    variable: usize,
    values: &'a [f64],
    shared: &'a [f64],
    guides: &'a [Vec<f64>],
}

impl Paths<'_> {
    fn add_unit(&self, unit: usize, slots: &[usize], cells: &mut Cells) {
        let Self { scene: Scene { panel, learners, seen, known_shares, .. }, variable, values, shared, .. } = *self;
        let (own, main) = (panel.units[unit].clone(), &seen[0][variable].smoothed);
        let crossing = Crossing::new(&panel.times, values, own.clone(), slots);
        let guide = |index: usize, slot: usize| match index {
            0 => 0.0,
            1 => shared[slot],
            2 => shared[slot] + f64::from(main.from_row[slot]),
            _ => shared[slot] + self.guides[index - 3][slot],
        };
        let bridge = |index: usize| crossing.means(|slot| values[slot] - guide(index, slot));
        let bridges = Vec::from_iter((0..3 + self.guides.len()).map(bridge));
        let (spline, step_sizes) = (crossing.spline(values), crossing.means(crossing.step_sizes(values)));
        let smoothed = |view: usize, slot: usize| {
            let (Seen { smoothed, levels }, own) = (&seen[view][variable], &learners.views[view]);
            let value = f64::from(smoothed.values[slot]) + levels[unit];
            match own.transforms[variable] {
                transform if transform == learners.transform(variable) => value + shared[slot],
                transform => learners
                    .transform(variable)
                    .forward(transform.back(value + own.baselines[variable].at(panel.times[slot]))),
            }
        };
        for (at, &slot) in slots.iter().enumerate() {
            let (line, sides, likeliest) = (bridges[0][at][0], crossing.sides(at), smoothed(0, slot));
            let [before, after] = crossing.neighbours(at).map(|side| side.map_or(line, |slot| values[slot]));
            let near = |reach: usize| slot.saturating_sub(reach).max(own.start)..(slot + reach + 1).min(own.end);
            let mut offer = |value: f64| cells.candidates.push((value - line) as f32);
            for (index, bridge) in bridges.iter().enumerate() {
                bridge[at].iter().for_each(|mean| offer(guide(index, slot) + mean));
            }
            (0..seen.len()).for_each(|view| offer(smoothed(view, slot)));
            for baseline in BASELINES {
                offer(line + crossing.bend(at, baseline, |slot| values[slot]));
                offer(
                    shared[slot] + bridges[1][at][0] + crossing.bend(at, baseline, |slot| values[slot] - shared[slot]),
                );
            }
            offer(line + spline[at]);
            offer(if sides.0[0].unwrap_or(f64::MAX) <= sides.0[1].unwrap_or(f64::MAX) { before } else { after });
            [near(1).start, near(1).end - 1].into_iter().for_each(|slot| offer(smoothed(0, slot)));

            let [back, ahead] = sides.0.map(|side| side.unwrap_or(FARTHEST).min(FARTHEST).ln());
            let size = |size: f64| (size + 0.05 * step_sizes[at][DECAYS.len() - 1] + 1e-9).ln();
            let around = near(SUPPORT_REACH).map(|slot| f64::from(main.support[slot])).sum::<f64>()
                / near(SUPPORT_REACH).len() as f64;
            let circumstances: [f64; CIRCUMSTANCES] = [
                back,
                ahead,
                back.min(ahead),
                likeliest,
                seen[0][variable].levels[unit],
                size(step_sizes[at][1]),
                size(step_sizes[at][2]),
                size((after - before).abs()),
                f64::from(before == after),
                f64::from(known_shares[slot]),
                around,
                (crossing.known_cells() as f64).ln_1p().min(5.0),
            ];
            let phases = learners.cycles.iter().flat_map(|&cycle| {
                <[f64; 2]>::from((TAU * baseline::turn(panel.times[slot], cycle.recip())).sin_cos())
            });
            cells.circumstances.extend(circumstances.into_iter().chain(phases).map(|value| value as f32));
            cells.circumstances.extend(seen.iter().map(|seen| seen[variable].smoothed.support[slot]));
            cells.lines.push(line);
            cells.distances.push(sides.distance().min(f64::from(f32::MAX)) as f32);
            cells.are_ends.push(sides.0.contains(&None));
        }
    }
}
