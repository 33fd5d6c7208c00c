//! SAS's `.sas7bdat`. Its value labels stand in a separate catalog, which is not read.

use std::ops::ControlFlow;

use sas7bdat::{CellValue, LogicalType};

use super::dataset::{Clock, DAYS_FROM_1960_TO_1970, Dataset, Home, SECONDS_A_DAY, Scale, Variable, VariableCells};
use crate::guard::damaged;
use crate::{Format, Result, limits};

pub fn read(name: &str, bytes: Vec<u8>) -> Result<Dataset> {
    let file = sas7bdat::Dataset::from_bytes(bytes).map_err(|error| damaged(name, Format::Sas, error))?;
    limits::check_width(name, file.columns().len())?;
    let variable = |column: &sas7bdat::ColumnMeta| {
        let scale = match column.logical_type {
            LogicalType::Date => Scale::Date(Clock { zero: DAYS_FROM_1960_TO_1970, ticks_a_day: 1.0 }),
            LogicalType::DateTime => {
                Scale::Timestamp(Clock { zero: DAYS_FROM_1960_TO_1970 * SECONDS_A_DAY, ..Clock::SECONDS })
            }
            LogicalType::Time => Scale::Duration(Clock::SECONDS),
            _ => Scale::Plain,
        };
        let is_text = matches!(column.logical_type, LogicalType::String | LogicalType::Bytes);
        let cells = if is_text { VariableCells::Texts(Vec::new()) } else { VariableCells::Numbers(Vec::new()) };
        Variable { label: column.label.clone().unwrap_or_default(), ..Variable::new(&column.name, cells, scale) }
    };
    let (mut variables, mut height): (Vec<Variable>, usize) = (file.columns().iter().map(variable).collect(), 0);
    let visited = file.visit_rows(|row| {
        for (variable, cell) in variables.iter_mut().zip(row.iter()) {
            match (&mut variable.cells, cell) {
                (VariableCells::Texts(texts), CellValue::Str(text)) => texts.push(text.as_bytes().into()),
                (VariableCells::Texts(texts), CellValue::Bytes(bytes)) => texts.push(bytes.to_vec()),
                (VariableCells::Texts(texts), _) => texts.push(Vec::new()),
                (VariableCells::Numbers(numbers), cell) => numbers.push(number(cell)),
            }
        }
        height += 1;
        Ok(ControlFlow::Continue(()))
    });
    visited.map_err(|error| damaged(name, Format::Sas, error))?;
    let facts = file.metadata();
    if (height as u64) < facts.row_count.saturating_sub(facts.deleted_row_count) && !variables.is_empty() {
        return Err(damaged(name, Format::Sas, "it has fewer rows than it says"));
    }
    let label = facts.file_label.clone().unwrap_or_default();
    Ok(Dataset { label, height, encoding: encoding_rs::UTF_8, variables, home: Home::None })
}

fn number(cell: &CellValue) -> f64 {
    match *cell {
        CellValue::Int32(number) => number.into(),
        CellValue::Int64(number) => number as f64,
        CellValue::Float64(number) if !number.is_nan() => number,
        CellValue::Date(date) => date.days_since_sas_epoch.into(),
        CellValue::DateTime(moment) => moment.seconds_since_sas_epoch as f64,
        CellValue::Time(time) => time.seconds_since_midnight.into(),
        _ => f64::NAN,
    }
}
