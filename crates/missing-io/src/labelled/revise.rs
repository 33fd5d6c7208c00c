//! From a revision, or from a table's columns, to the codes of a dataset.

use encoding_rs::UTF_8;
use foldhash::HashMap;
use missing_core::{Error, Kind, Patch, Revision, Series, Table, text};
use polars_core::prelude::{DataType, TimeUnit};

use super::dataset::{Clock, Dataset, Home, SECONDS_A_DAY, Scale, Variable, VariableCells};
use crate::Result;
use crate::text::render::as_text;

/// Up to here a double holds every whole number.
const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;

impl Dataset {
    pub fn of_series(columns: &[Series]) -> Result<Self> {
        let height = columns.first().map_or(0, |series| series.len());
        let mut dataset =
            Self { label: String::new(), height, encoding: UTF_8, variables: Vec::new(), home: Home::None };
        dataset.variables = columns.iter().map(|series| dataset.variable_of(series)).collect::<Result<_>>()?;
        Ok(dataset)
    }

    /// The dataset after a revision that has been checked against its table.
    pub fn revised(&self, table: &Table, revision: &Revision) -> Result<Self> {
        let mut own = self.variables.clone();
        if let Some(rows) = &revision.rows {
            own.iter_mut().for_each(|variable| match &mut variable.cells {
                VariableCells::Numbers(cells) => *cells = rows.iter().map(|&row| cells[row]).collect(),
                VariableCells::Texts(cells) => *cells = rows.iter().map(|&row| cells[row].clone()).collect(),
            });
        }
        for patch in &revision.patches {
            let column = table.column(patch.column);
            let variable = &mut own[column.position().unwrap_or_default()];
            self.patch(variable, column.kind(), patch)?;
            variable.avoid_missing_codes(&patch.rows);
        }
        let added =
            |columns: &[Series]| columns.iter().map(|series| self.variable_of(series)).collect::<Result<Vec<_>>>();
        let variables = [added(&revision.leading)?, own, added(&revision.trailing)?].into_iter().flatten().collect();
        let Self { label, encoding, home, .. } = self;
        Ok(Self { label: label.clone(), height: revision.height(table), encoding, variables, home: home.clone() })
    }

    fn patch(&self, variable: &mut Variable, kind: Kind, patch: &Patch) -> Result<()> {
        let codes: HashMap<String, f64> = variable
            .shown_labels()
            .into_iter()
            .map(|(code, label)| (label.to_lowercase(), f64::from_bits(code)))
            .collect();
        let clock = variable.scale.clock();
        for (&row, &value) in patch.rows.iter().zip(&patch.values) {
            let written = || text::value_text(kind, &patch.labels, value);
            match &mut variable.cells {
                VariableCells::Texts(cells) => cells[row] = self.encode(&written())?,
                VariableCells::Numbers(cells) => {
                    let code = match (kind, clock) {
                        _ if value.is_nan() => Some(f64::NAN),
                        (Kind::Number | Kind::Integer, None) => Some(value),
                        (_, None) => {
                            codes.get(&written().trim().to_lowercase()).copied().or_else(|| written().parse().ok())
                        }
                        (Kind::Date, Some(clock)) => Some(clock.stored(value * SECONDS_A_DAY)),
                        (Kind::Categorical, Some(clock)) => {
                            let parsed =
                                [Kind::DateTime, Kind::Duration].map(|kind| text::parse_value(kind, &written()));
                            parsed[0].or(parsed[1]).map(|seconds| clock.stored(seconds))
                        }
                        (_, Some(clock)) => Some(clock.stored(value)),
                    };
                    cells[row] = code.ok_or_else(|| {
                        let (name, fill) = (&variable.name, written());
                        Error::Unwritable(format!(
                            "variable {name:?} holds codes, and has none for {fill:?}; give it that value label, or write CSV or Parquet"
                        ))
                    })?;
                }
            }
        }
        Ok(())
    }

    fn variable_of(&self, series: &Series) -> Result<Variable> {
        let numbers = |ticks: f64| -> Result<Vec<f64>> {
            let stored =
                if series.dtype().is_temporal() { series.to_physical_repr().into_owned() } else { series.clone() };
            Ok(stored
                .cast(&DataType::Float64)?
                .f64()?
                .iter()
                .map(|cell| cell.map_or(f64::NAN, |it| it / ticks))
                .collect())
        };
        let ticks = |unit: &TimeUnit| match unit {
            TimeUnit::Milliseconds => 1e3,
            TimeUnit::Microseconds => 1e6,
            TimeUnit::Nanoseconds => 1e9,
        };
        let (cells, scale) = match series.dtype() {
            DataType::Date => (Some(numbers(1.0)?), Scale::Date(Clock { zero: 0.0, ticks_a_day: 1.0 })),
            DataType::Datetime(unit, _) => (Some(numbers(ticks(unit))?), Scale::Timestamp(Clock::SECONDS)),
            DataType::Duration(unit) => (Some(numbers(ticks(unit))?), Scale::Duration(Clock::SECONDS)),
            DataType::Time => (Some(numbers(1e9)?), Scale::Duration(Clock::SECONDS)),
            DataType::Float32 => (Some(numbers(1.0)?), Scale::Single),
            dtype if dtype.is_primitive_numeric() || dtype.is_bool() || dtype.is_decimal() => {
                (Some(numbers(1.0)?), Scale::Plain)
            }
            _ => (None, Scale::Plain),
        };
        // Neither format has long integers or infinities, so such a column is text.
        let largest = if series.dtype().is_float() { 8e307 } else { LARGEST_EXACT };
        let Some(cells) = cells.filter(|cells| cells.iter().all(|cell| cell.is_nan() || cell.abs() < largest)) else {
            let texts = as_text(series)?
                .str()?
                .iter()
                .map(|cell| self.encode(cell.unwrap_or_default()))
                .collect::<Result<_>>()?;
            return Ok(Variable::new(series.name(), VariableCells::Texts(texts), Scale::Plain));
        };
        let mut variable = Variable::new(series.name(), VariableCells::Numbers(cells), scale);
        if series.dtype().is_bool() {
            variable.value_labels = vec![(0.0, "false".into()), (1.0, "true".into())];
        }
        Ok(variable)
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>> {
        match self.encoding.encode(text) {
            (bytes, _, false) => Ok(bytes.into()),
            _ => Err(Error::Unwritable(format!(
                "{text:?} has characters that the file's encoding, {}, lacks; write CSV or Parquet",
                self.encoding.name()
            ))
            .into()),
        }
    }
}

impl Variable {
    /// A fill that falls on a declared code amid the values would still be a gap, so it moves to the
    /// nearest value. A code outside them, such as 99 on a scale to 5, was asked for.
    fn avoid_missing_codes(&mut self, rows: &[usize]) {
        let VariableCells::Numbers(cells) = &self.cells else { return };
        let hits: Vec<usize> =
            rows.iter().copied().filter(|&row| !cells[row].is_nan() && self.is_missing(cells[row])).collect();
        if hits.is_empty() {
            return;
        }
        let mut values: Vec<f64> = cells.iter().copied().filter(|&code| !self.is_missing(code)).collect();
        values.sort_by(f64::total_cmp);
        let VariableCells::Numbers(cells) = &mut self.cells else { return };
        for row in hits {
            let (fill, above) = (cells[row], values.partition_point(|&value| value < cells[row]));
            if let Some(&[below, above]) = above.checked_sub(1).and_then(|below| values.get(below..=above)) {
                cells[row] = if fill - below <= above - fill { below } else { above };
            }
        }
    }
}
