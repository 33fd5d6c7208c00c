//! What the user asks of a formula.

use missing_core::settings::{NonExhaustive, Setting, Settings as _};
use missing_core::{Error, Result, Run, Table};
use missing_numeric::corridor::Promise;

use crate::training::TrainingTable;

/// The settings that [`laws`](crate::laws()) and [`Reduction`](crate::Reduction) share.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The widest acceptable half-width, by column name. For any other column it is 0.8 of a
    /// blind guess's.
    pub corridors: Vec<(String, f64)>,
    /// The share of values that a corridor must hold; by default the run's confidence, 0.9.
    pub quality: Option<f64>,
    /// The certainty of that share; 0.95 by default.
    pub reliability: f64,
    /// The paper's own procedure: gap-free predictors, slopes that are never corrected, and the
    /// dimension bound.
    pub classic: bool,
    /// Keeps a third of the rows out of the formula, so that its corridor is guaranteed and not
    /// only estimated.
    pub split: bool,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            corridors: Vec::new(),
            quality: None,
            reliability: 0.95,
            classic: false,
            split: false,
            non_exhaustive: NonExhaustive::default(),
        }
    }
}

impl missing_core::settings::Settings for Settings {
    fn options(&mut self) -> Vec<Setting<'_>> {
        vec![
            Setting::new(
                "corridor",
                &mut self.corridors,
                "the widest error to accept in a column; may be repeated [default: 0.8 of a blind guess's]",
            ),
            Setting::new(
                "quality",
                &mut self.quality,
                "the share of values that a corridor must hold at least [default: 0.9]",
            ),
            Setting::new("reliability", &mut self.reliability, "the certainty of that share"),
            Setting::new(
                "classic",
                &mut self.classic,
                "the original alpha-procedure: gap-free predictors, no refitting, bounded terms",
            ),
            Setting::new(
                "split",
                &mut self.split,
                "keep a third of the rows out of each formula, to guarantee its corridor",
            ),
        ]
    }

    fn check(&self) -> Result<()> {
        for (name, share) in [("quality", self.quality), ("reliability", Some(self.reliability))] {
            if let Some(share) = share.filter(|share| !(*share > 0.0 && *share < 1.0)) {
                return Err(Error::parameter(name, "between 0 and 1", share));
            }
        }
        match self.corridors.iter().find(|(_, half_width)| !(half_width.is_finite() && *half_width > 0.0)) {
            Some((name, half_width)) => {
                Err(Error::parameter(&format!("the corridor of {name:?}"), "above 0", half_width))
            }
            None => Ok(()),
        }
    }
}

impl Settings {
    /// The goal for each column of a table.
    pub(crate) fn goals(&self, table: &Table, run: &Run) -> Result<Vec<Goal>> {
        self.check()?;
        let mut goals = vec![self.goal(run); table.columns().len()];
        for (name, half_width) in &self.corridors {
            let at = table.index_of(name)?;
            if !table.column(at).kind().is_quantity() {
                return Err(Error::column(
                    name,
                    format!("column {name:?} holds no numbers, so it cannot have a corridor"),
                ));
            }
            goals[at].corridor = Some(*half_width);
        }
        Ok(goals)
    }

    pub(crate) fn goal(&self, run: &Run) -> Goal {
        let Self { quality, reliability, classic, split, .. } = *self;
        Goal { corridor: None, quality: quality.unwrap_or(run.confidence()), reliability, classic, split }
    }
}

/// The settings for one column.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    pub corridor: Option<f64>,
    pub quality: f64,
    pub reliability: f64,
    pub classic: bool,
    pub split: bool,
}

impl Goal {
    pub fn promise(&self) -> Promise {
        Promise::AtLeast { quality: self.quality, reliability: self.reliability }
    }

    /// The columns that may explain a target.
    pub fn predictors(&self, table: &Table, target: usize) -> Vec<usize> {
        if self.classic {
            TrainingTable::of(table, target).predictors
        } else {
            table.predictors().into_iter().filter(|&column| column != target).collect()
        }
    }
}
