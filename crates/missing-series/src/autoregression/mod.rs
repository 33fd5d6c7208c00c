//! A vector autoregression, smoothed over the gaps.
//!
//! Each channel follows its own lags, among them those around the cycles, and two lags of all channels. The
//! innovations have a full covariance, so what is known of a row informs its gaps. The gaps that make the
//! innovations likeliest are found by [`smooth`]ing. The model is fitted by stochastic EM (Celeux and Diebolt
//! 1985): on draws of the gaps, since fills would lose the noise.

mod dynamics;
mod estimate;
mod sheet;
mod smooth;

use missing_core::Run;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::grouping::alike_groups;
use crate::panel::{Panel, known_size};
use dynamics::{Dynamics, Lags};
use estimate::Moments;
use sheet::{Sheet, Window};

/// The channels of one model. More are cut into groups that move alike.
const MOST_CHANNELS: usize = 160;
const CHANNELS_A_GROUP: usize = 48;
/// Units lie side by side only if they fill this share of the sheet, and it has so many rows for each channel of a group.
const LEAST_FILLED: f64 = 0.5;
const ROWS_A_CHANNEL: usize = 3;
/// The cells and rows that a model is fitted on, at most.
const FITTED_CELLS: usize = 5_000_000;
const FITTED_ROWS: usize = 60_000;
/// A model that adapts does so to stretches of this many rows. The whole counts as so many more for each channel.
const ADAPTED_ROWS: usize = 1000;
const PRIOR_ROWS_A_CHANNEL: f64 = 25.0;
/// With so many rows for each channel, a model has learned next to nothing of any one cell.
const ROWS_TO_FORGET: usize = 100;

/// What the channels are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// The variables. The units follow one another, and share the coefficients.
    Stacked,
    /// Each variable of each unit, on the common steps.
    SideBySide,
}

impl Layout {
    pub fn suits(self, panel: &Panel) -> bool {
        let (units, steps) = (panel.units.len(), (panel.span().1 - panel.span().0) as usize + 1);
        self == Self::Stacked
            || (panel.is_regular
                && units > 1
                && panel.slots() as f64 >= LEAST_FILLED * steps as f64 * units as f64
                && steps >= ROWS_A_CHANNEL * (units * panel.variables.len()).min(CHANNELS_A_GROUP))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Autoregression {
    layout: Layout,
    lags: Lags,
    groups: Vec<Group>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Group {
    /// Each channel with its size.
    channels: Vec<(usize, f64)>,
    dynamics: Dynamics,
    /// What the dynamics rest on, if they are adapted to each window.
    #[serde(skip)]
    moments: Option<Moments>,
}

/// What the model makes of a variable, for each slot.
#[derive(Clone, Default)]
pub struct Smoothed {
    /// The known value, or else the likeliest.
    pub values: Vec<f32>,
    /// The value by regression on the other channels of its row.
    pub from_row: Vec<f32>,
    /// The share of the weight of its innovation's partners that is known.
    pub support: Vec<f32>,
}

impl Autoregression {
    /// Fits on variables whose units have a mean of about 0. If it `adapts`, the ties between channels may change with time.
    pub fn fit(panel: &Panel, variables: &[Vec<f64>], layout: Layout, adapts: bool, cycles: &[f64], run: &Run) -> Self {
        let lags = Lags::new(panel.usual_length(), if panel.is_regular { cycles } else { &[] });
        let sheet = Sheet::new(panel, variables, layout, &lags);
        let sizes =
            Vec::from_iter((0..sheet.channels()).map(|channel| known_size(sheet.cells_of(channel).iter().copied())));
        let is_one_group = sizes.len() <= MOST_CHANNELS.min(sheet.rows() / ROWS_A_CHANNEL / 2);
        let most =
            if is_one_group { MOST_CHANNELS } else { CHANNELS_A_GROUP.min(sheet.rows() / ROWS_A_CHANNEL).max(2) };
        let fit_group = |members: Vec<usize>| {
            let channels = Vec::from_iter(members.iter().map(|&channel| (channel, sizes[channel])));
            let (spans, rows) = (sheet.spans(None), FITTED_ROWS.min(FITTED_CELLS / members.len()));
            let count = (spans.len() * rows / sheet.rows()).clamp(1, spans.len());
            let windows =
                (0..count).into_par_iter().map(|at| sheet.window(&channels, &spans[at * spans.len() / count]));
            let mut windows: Vec<Window> = windows.collect();
            let dynamics = stochastic_em(&mut windows, &lags, &run.unit("group", members[0]));
            let moments = (adapts && panel.usual_length() > 2 * ADAPTED_ROWS)
                .then(|| Moments::of(&windows, &Dynamics::separate(members.len(), dynamics.own.clone(), &lags), &lags));
            Group { dynamics, channels, moments }
        };
        let groups = alike_groups(sizes.len(), sheet.rows(), most, |channel, row| sheet.cell(channel, row));
        Self { layout, groups: groups.into_par_iter().map(fit_group).collect(), lags }
    }

    pub fn adapts(&self) -> bool {
        self.groups.iter().any(|group| group.moments.is_some())
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Whether it may serve for cells that it was fitted on, as if it had not seen them.
    pub fn forgets_cells(&self, panel: &Panel) -> bool {
        let rows = panel.slots() / if self.layout == Layout::Stacked { 1 } else { panel.units.len() };
        self.groups.iter().all(|group| rows >= ROWS_TO_FORGET * (group.channels.len() + 4))
    }

    pub fn smooth(&self, panel: &Panel, variables: &[Vec<f64>], run: &Run) -> Vec<Smoothed> {
        let sheet = Sheet::new(panel, variables, self.layout, &self.lags);
        let blank = vec![0.0; panel.slots()];
        let smoothed = Smoothed { values: blank.clone(), from_row: blank.clone(), support: blank };
        let smoothed = std::sync::Mutex::new(vec![smoothed; variables.len()]);
        let spans = sheet.spans(self.adapts().then_some(ADAPTED_ROWS));
        self.groups.par_iter().for_each(|Group { channels, dynamics, moments }| {
            spans.par_iter().for_each(|span| {
                let mut window = sheet.window(channels, span);
                let local = moments.as_ref().map(|whole| adapted(&mut window, dynamics, whole, &self.lags, run));
                let dynamics = local.as_ref().unwrap_or(dynamics);
                smooth::solve(&mut window, dynamics, &self.lags, None);
                let (from_row, support) =
                    (dynamics.regressed(window.cells.as_ref()), dynamics.support(window.open.as_ref()));
                let Ok(mut smoothed) = smoothed.lock() else { return };
                for (at, &(channel, size)) in channels.iter().enumerate() {
                    let own = &mut smoothed[channel % variables.len()];
                    for (row, slot) in sheet.slots(channel, span.clone()).map(|(row, slot)| (row - window.start, slot))
                    {
                        own.values[slot] = window.cells[(row, at)] * size as f32;
                        own.from_row[slot] = from_row[(row, at)] * size as f32;
                        own.support[slot] = support[(row, at)];
                    }
                }
            });
        });
        smoothed.into_inner().unwrap_or_default()
    }

    /// Whether a model from a file suits so many variables, in any units.
    pub fn is_sound(&self, variables: usize) -> bool {
        let is_whole = |Group { channels, dynamics, .. }: &Group| {
            channels.iter().all(|channel| channel.0 < variables) && dynamics.is_sound(channels.len(), &self.lags)
        };
        self.layout == Layout::Stacked && self.lags.are_sound() && self.groups.iter().all(is_whole)
    }
}

/// The dynamics after one more step of EM on a window alone, with those of the whole as its prior.
fn adapted(window: &mut Window, dynamics: &Dynamics, whole: &Moments, lags: &Lags, run: &Run) -> Dynamics {
    let weights = window.weights.clone();
    smooth::solve(window, dynamics, lags, Some(&mut run.stream("window", window.start)));
    window.reweigh(dynamics, lags);
    let own = Dynamics::separate(dynamics.channels, dynamics.own.clone(), lags);
    let local = Moments::of(std::slice::from_ref(window), &own, lags);
    window.weights = weights;
    local.with_prior(whole, PRIOR_ROWS_A_CHANNEL * own.channels as f64).dynamics(own, lags)
}

fn stochastic_em(windows: &mut [Window], lags: &Lags, run: &Run) -> Dynamics {
    let open = windows.iter().map(Window::open_share).sum::<f64>() / windows.len() as f64;
    let is_large =
        windows.iter().map(|window| window.cells.nrows() * window.cells.ncols()).sum::<usize>() > FITTED_CELLS / 2;
    // The more is missing, the slower EM converges.
    let rounds = (1.5 + 8.0 * open.min(0.5)) as usize - usize::from(is_large);
    let mut dynamics = estimate::dynamics(windows, lags);
    for round in 0..rounds {
        windows.par_iter_mut().enumerate().for_each(|(at, window)| {
            smooth::solve(window, &dynamics, lags, Some(&mut run.unit("round", round).stream("window", at)));
            window.reweigh(&dynamics, lags);
        });
        dynamics = estimate::dynamics(windows, lags);
    }
    dynamics
}
