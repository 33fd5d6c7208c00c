//! A table's time as one number for each row, however its columns spell it.

use std::sync::Arc;

use super::counted::Counted;
use super::parts::Parts;
use super::periods::Periods;
use crate::text::value_text;
use crate::{Column, Error, FILE_ORDER, Kind, Result, Role, Table};

#[derive(Clone, Debug)]
pub struct Time {
    /// None for the file's order.
    pub columns: Vec<usize>,
    pub kind: Kind,
    /// NaN where the time is not known.
    pub values: Arc<Vec<f64>>,
    notation: Notation,
}

#[derive(Clone, Debug)]
enum Notation {
    FileOrder,
    Plain,
    Periods(Periods),
    Parts(Parts),
    Counted(Counted),
}

/// What one column holds of a time.
pub enum Cell {
    Value(f64),
    Label(String),
}

impl Time {
    pub fn file_order(table: &Table) -> Self {
        let rows = (0..table.height()).map(|row| row as f64).collect();
        Self { columns: Vec::new(), kind: Kind::Integer, values: Arc::new(rows), notation: Notation::FileOrder }
    }

    /// The time of one column of quantities or period labels.
    pub fn of_column(table: &Table, at: usize) -> Option<Self> {
        let (column, columns) = (table.column(at), vec![at]);
        if column.kind().is_quantity() {
            return Some(Self {
                columns,
                kind: column.kind(),
                values: column.values.clone(),
                notation: Notation::Plain,
            });
        }
        let (periods, days) = Periods::read(column)?;
        Some(Self { columns, kind: Kind::Date, values: Arc::new(days), notation: Notation::Periods(periods) })
    }

    /// The time that these parts of the calendar make, if they make one.
    pub fn of_parts(table: &Table, parts: Parts) -> Option<Self> {
        let values = Arc::new(parts.times(table)?);
        Some(Self { columns: parts.columns(), kind: parts.kind(), values, notation: Notation::Parts(parts) })
    }

    /// The time of the columns that are declared to order the rows.
    pub fn declared(table: &Table) -> Result<Option<Self>> {
        let columns = table.declared_as(Role::Order);
        let time = match columns[..] {
            [] => return Ok(None),
            [only] => Self::of_column(table, only),
            _ => Parts::declared(table, &columns).and_then(|parts| Self::of_parts(table, parts)),
        };
        let without_order = columns.iter().map(|&at| table.column(at)).find(|it| !it.kind().is_quantity());
        match (time, without_order) {
            (Some(time), _) => Ok(Some(time)),
            (None, Some(column)) if table.height() > 0 => Err(cannot_order(column)),
            (None, _) => {
                let (counted, values) = Counted::read(table, &columns);
                let (values, notation) = (Arc::new(values), Notation::Counted(counted));
                Ok(Some(Self { columns, kind: Kind::Integer, values, notation }))
            }
        }
    }

    pub fn of(&self, row: usize) -> Option<f64> {
        Some(self.values[row]).filter(|time| !time.is_nan())
    }

    pub fn is_file_order(&self) -> bool {
        self.columns.is_empty()
    }

    /// Whether the values are only places in an order, and so mean nothing to a reader.
    pub fn is_counted(&self) -> bool {
        matches!(self.notation, Notation::Counted(_) | Notation::FileOrder)
    }

    /// As `--order` spells it.
    pub fn name(&self, table: &Table) -> String {
        let names = self.columns.iter().map(|&at| table.column(at).name().to_owned());
        names.reduce(|all, name| all + "," + &name).unwrap_or_else(|| FILE_ORDER.into())
    }

    /// What each of its columns holds at a time.
    pub fn cells(&self, table: &Table, time: f64) -> Option<Vec<Cell>> {
        match &self.notation {
            Notation::FileOrder => None,
            Notation::Plain => Some(vec![Cell::Value(table.column(self.columns[0]).spec().grain.round(time))]),
            Notation::Periods(periods) => Some(vec![Cell::Label(periods.label(time)?)]),
            Notation::Parts(parts) => parts.cells(table, time),
            Notation::Counted(counted) => {
                counted.holds(time).then(|| counted.values(time).into_iter().map(Cell::Value).collect())
            }
        }
    }

    pub fn text(&self, table: &Table, time: f64) -> String {
        match &self.notation {
            Notation::FileOrder => format!("row {}", time + 1.0),
            Notation::Periods(periods) => periods.label(time).unwrap_or_default(),
            Notation::Plain => value_text(self.kind, &[], table.column(self.columns[0]).spec().grain.round(time)),
            Notation::Parts(_) => value_text(self.kind, &[], time),
            Notation::Counted(counted) => {
                let columns = self.columns.iter().map(|&at| table.column(at));
                let part = |(column, value): (&Column, f64)| format!("{} {}", column.name(), column.text_of(value));
                Vec::from_iter(columns.zip(counted.values(time)).map(part)).join(", ")
            }
        }
    }
}

fn cannot_order(column: &Column) -> Error {
    let name = column.name();
    let problem = format!(
        "column {name:?} cannot order the rows, since it holds no numbers, dates or times; convert it, or sort the rows and take the file's order, which is {FILE_ORDER:?}"
    );
    Error::column(name, problem)
}
