//! One value for each column: its mean, median or most common value.
//!
//! These fills shrink spreads and weaken correlations, so they suit a baseline better than an
//! analysis. A tied mode goes to the value that appears first, so row order can matter.

use missing_core::settings::Settings;
use missing_core::{
    Column, ColumnFills, Error, Fill, Fills, HeldOut, Imputer, Model, Result, Run, Schema, Source, Table, Traits,
};
use missing_numeric::scores;
use missing_numeric::statistics::{self, Moments};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The cells from which a relative error is taken.
const SAMPLED_CELLS: usize = 1000;

/// Below this many rows a column is done sooner than it is handed to a thread.
const FEWEST_ROWS_FOR_THREADS: usize = 10_000;

/// The statistic that fills quantities. Labels always get their most common value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Simple {
    /// The arithmetic mean.
    Mean,
    /// The middle value.
    Median,
    /// The most common value.
    Mode,
}

/// A value for each column that has known cells.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SimpleModel {
    guesses: Vec<Guess>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Guess {
    column: usize,
    statistic: Simple,
    value: f64,
    held_out: Option<HeldOut>,
}

impl Settings for Simple {}

impl Simple {
    fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Median => "median",
            Self::Mode => "mode",
        }
    }

    fn guess(self, table: &Table, index: usize) -> Option<Guess> {
        let column = table.column(index);
        let statistic = if column.kind().is_label() { Self::Mode } else { self };
        let (value, error) = match statistic {
            Self::Mean => mean_with_error(column)?,
            Self::Median => (statistics::median(column.values())?, None),
            Self::Mode => mode_with_error(column)?,
        };
        let some =
            column.values().iter().step_by(column.values().len().div_ceil(SAMPLED_CELLS)).filter(|cell| !cell.is_nan());
        let relative_error =
            scores::held_out(column.kind(), some.map(|&cell| (cell, value)), value).and_then(|it| it.relative_error);
        let held_out = error.map(|(error, cells)| HeldOut { error, baseline: error, cells, relative_error });
        Some(Guess { column: index, statistic, value, held_out })
    }
}

/// A value, with its leave-one-out error and the number of cells if these have a closed form.
type Scored = (f64, Option<(f64, usize)>);

fn mean_with_error(column: &Column) -> Option<Scored> {
    let Moments { count, mean, variance } = Moments::of(column.values())?;
    let unseen = count as f64 / (count as f64 - 1.0);
    // At very large or small scales the variance is no number, though its root is.
    let error = if variance.is_normal() {
        (variance * unseen).sqrt()
    } else {
        scores::error_of(column.kind(), column.known().map(|cell| (cell.1, mean)))? * unseen
    };
    Some((mean, error.is_finite().then_some((error, count))))
}

fn mode_with_error(column: &Column) -> Option<Scored> {
    let counts = statistics::tally(column.values());
    let (mode, most) = statistics::most_common(column, &counts)?;
    let known: usize = counts.iter().map(|counted| counted.1).sum();
    // In a close race, leaving a cell out changes the winner, and the error says nothing.
    let leads = most > 1 && counts.iter().all(|&(value, count)| value == mode || count + 1 < most);
    Some((mode, (leads && column.kind().is_label()).then_some((1.0 - most as f64 / known as f64, known))))
}

fn each<T: Sync, U: Send>(table: &Table, items: &[T], work: impl Fn(&T) -> Option<U> + Send + Sync) -> Vec<U> {
    if table.height() < FEWEST_ROWS_FOR_THREADS {
        items.iter().filter_map(work).collect()
    } else {
        items.par_iter().filter_map(work).collect()
    }
}

impl Guess {
    fn fills(&self, rows: Vec<usize>) -> ColumnFills {
        let fills = rows.into_iter().map(|row| Fill::new(row, self.value, Source::Model)).collect();
        ColumnFills { held_out: self.held_out, ..ColumnFills::new(self.column, self.statistic.name(), fills) }
    }
}

impl Imputer for Simple {
    type Model = SimpleModel;

    fn traits(&self) -> Traits {
        Traits::PLAIN
    }

    fn fit(&self, table: &Table, _: &Run) -> Result<SimpleModel> {
        Ok(SimpleModel { guesses: each(table, &table.features(), |&column| self.guess(table, column)) })
    }

    fn fit_fill(&self, table: &Table, _: &Run) -> Result<Fills> {
        Ok(Fills::of(each(table, &table.features(), |&column| {
            let rows = Some(table.column(column).gap_rows()).filter(|rows| !rows.is_empty())?;
            Some(self.guess(table, column)?.fills(rows))
        })))
    }
}

impl Model for SimpleModel {
    fn apply(&self, table: &Table, _: &Run) -> Result<Fills> {
        Ok(Fills::of(each(table, &self.guesses, |guess| Some(guess.fills(table.column(guess.column).gap_rows())))))
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let sound = |guess: &Guess| schema.columns.get(guess.column).is_some_and(|spec| spec.admits(guess.value));
        Error::check_model(self.guesses.iter().all(sound), "list of values")
    }
}
