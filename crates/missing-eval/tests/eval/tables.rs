//! Seeded tables and tiny methods for the tests of diagnosis.

use std::sync::Mutex;

use missing_core::{
    ColumnFills, Error, Fill, Fills, Imputer, Model, Result, Run, Schema, Source, Stream, Table, Traits, example,
};
use missing_numeric::statistics::typical;
use rand::RngExt;
use rand_distr::StandardNormal;

pub fn stream(seed: u64) -> Stream {
    Run::seeded(seed).stream("test", 0)
}

pub fn normal(rows: usize, stream: &mut Stream) -> Vec<f64> {
    (0..rows).map(|_| stream.sample(StandardNormal)).collect()
}

/// `base` plus normal noise of this deviation.
pub fn noisy(base: &[f64], deviation: f64, stream: &mut Stream) -> Vec<f64> {
    base.iter().zip(normal(base.len(), stream)).map(|(base, noise)| base + deviation * noise).collect()
}

/// The values with a gap in each row for which `is_gap` holds.
pub fn without(values: &[f64], mut is_gap: impl FnMut(usize) -> bool) -> Vec<f64> {
    values.iter().enumerate().map(|(row, &value)| if is_gap(row) { f64::NAN } else { value }).collect()
}

pub fn fixture(text: &str) -> Table {
    example::table(&text.replace('"', "").replace("NA", "_")).unwrap()
}

/// Methods whose errors can be worked out by hand.
pub enum Toy {
    /// The mean or the mode.
    Plain,
    /// The row's value in the first column, or no fill if that is unknown.
    CopyFirst,
    /// No fill at all.
    Idle,
    /// It refuses every table.
    Refusing,
    /// Like `Plain`, and it keeps every table that it is fitted on.
    Spy(Mutex<Vec<Table>>),
}

pub enum ToyModel {
    Values(Vec<Option<f64>>),
    CopyFirst,
}

impl Imputer for Toy {
    type Model = ToyModel;

    fn traits(&self) -> Traits {
        Traits::PLAIN
    }

    fn fit(&self, table: &Table, _: &Run) -> Result<ToyModel> {
        match self {
            Self::CopyFirst => return Ok(ToyModel::CopyFirst),
            Self::Idle => return Ok(ToyModel::Values(Vec::new())),
            Self::Refusing => return Err(Error::TooLittleData("it does not suit".into())),
            Self::Spy(seen) => seen.lock().unwrap().push(table.clone()),
            Self::Plain => {}
        }
        Ok(ToyModel::Values(table.columns().iter().map(typical).collect()))
    }
}

impl Model for ToyModel {
    fn apply(&self, table: &Table, _: &Run) -> Result<Fills> {
        let value = |row: usize, column: usize| match self {
            Self::Values(values) => values.get(column).copied().flatten(),
            Self::CopyFirst => table.column(0).get(row),
        };
        let fills = |column: usize| {
            let fill = |row| Some(Fill::new(row, value(row, column)?, Source::Given));
            ColumnFills::new(column, "toy", table.column(column).gap_rows().into_iter().filter_map(fill).collect())
        };
        Ok(Fills::of(table.features().into_iter().map(fills).collect()))
    }

    fn validate(&self, _: &Schema) -> Result<()> {
        Ok(())
    }
}
