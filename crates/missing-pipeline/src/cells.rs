//! The report of single cells: each fill with its corridor and where it came from.

use std::borrow::Cow;
use std::sync::Arc;

use missing_core::{Column, ColumnFills, Fill, Filled, Kind, Source, Trust, text};
use serde::Serialize;

/// The header of the report.
pub const CELL_COLUMNS: [&str; 8] = ["row", "column", "value", "low", "high", "confidence", "method", "note"];

/// One entry of the report.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Entry<'a> {
    /// Nothing.
    Empty,
    /// A row's number.
    Row(usize),
    /// A number.
    Number(f64),
    /// A name, a label, an ISO date or a note.
    Text(Cow<'a, str>),
}

/// One filled cell.
#[derive(Clone, Debug)]
pub struct FilledCell<'a> {
    column: &'a Column,
    fills: &'a ColumnFills,
    labels: Arc<Vec<String>>,
    fill: Fill,
}

impl FilledCell<'_> {
    /// Its line of the report, under [`CELL_COLUMNS`]. The table's rows are numbered from `first_row`.
    pub fn entries(&self, first_row: usize) -> [Entry<'_>; 8] {
        let typed = |value| {
            if self.kind().is_number() { Entry::Number(value) } else { Entry::Text(self.text_of(value).into()) }
        };
        let [value, low, high] = self.values().map(|value| value.map_or(Entry::Empty, typed));
        let [column, method] = [self.column(), self.method()].map(|name| Entry::Text(name.into()));
        let (row, confidence) =
            (Entry::Row(first_row + self.fill.row), self.confidence().map_or(Entry::Empty, Entry::Number));
        [row, column, value, low, high, confidence, method, Entry::Text(self.note().into())]
    }

    /// The data row, from 1.
    pub fn row(&self) -> usize {
        self.fill.row + 1
    }

    /// The name of the column.
    pub fn column(&self) -> &str {
        self.column.name()
    }

    /// What the column holds.
    pub fn kind(&self) -> Kind {
        self.column.kind()
    }

    /// The fill and, where it has a corridor, the lower and upper end of that. An angle's may wrap.
    pub fn values(&self) -> [Option<f64>; 3] {
        match self.fill.trust {
            Trust::Corridor { low, high } => {
                let (low, high) = self.column.spec().circle().map_or((low, high), |it| it.written_arc(low, high));
                [Some(self.fill.value), finite(low), finite(high)]
            }
            _ => [Some(self.fill.value), None, None],
        }
    }

    /// One of [`values`](Self::values) as a label, a number or an ISO date.
    pub fn text_of(&self, value: f64) -> String {
        text::value_text(self.kind(), &self.labels, value)
    }

    /// The share of true values that such corridors hold, or the probability of the label.
    pub fn confidence(&self) -> Option<f64> {
        match self.fill.trust {
            Trust::Corridor { .. } => self.fills.confidence,
            Trust::Probability(probability) => Some((probability * 1e3).round() / 1e3),
            Trust::Unknown | Trust::Extrapolated => None,
        }
    }

    /// The name of the method.
    pub fn method(&self) -> &str {
        &self.fills.method
    }

    /// Its donor, its fallback, whether it is extrapolated, and the method's own remarks.
    pub fn note(&self) -> String {
        let source = match self.fill.source {
            Source::Donor(row) => Some(format!("copied from row {} of the fitted table", u64::from(row) + 1)),
            Source::Fallback(fallback) => Some(fallback.description().into()),
            Source::Law => Some("from an exact law".into()),
            Source::Model | Source::Given | Source::Draw => None,
        };
        let extrapolated = (self.fill.trust == Trust::Extrapolated).then_some("extrapolated");
        let remarks = &self.fills.remarks[self.fills.remarks.partition_point(|remark| remark.0 < self.fill.row)..];
        let remarks = remarks.iter().take_while(|remark| remark.0 == self.fill.row).map(|remark| remark.1.as_str());
        extrapolated.into_iter().chain(source.as_deref()).chain(remarks).collect::<Vec<_>>().join("; ")
    }
}

/// Every filled cell, row by row and from left to right.
pub fn filled_cells(filled: &Filled) -> impl Iterator<Item = FilledCell<'_>> {
    let table = filled.source();
    let mut columns: Vec<_> = filled.columns().iter().map(|fills| (fills, filled.labels(fills))).collect();
    columns.sort_by_key(|(fills, _)| table.column(fills.column).position());
    let places = |(at, (fills, _)): (usize, &(&ColumnFills, _))| {
        fills.fills.iter().enumerate().map(|(nth, fill)| (fill.row as u32, at as u32, nth as u32)).collect::<Vec<_>>()
    };
    let mut places: Vec<(u32, u32, u32)> = columns.iter().enumerate().flat_map(places).collect();
    places.sort_unstable();
    places.into_iter().map(move |(_, at, nth)| {
        let (fills, labels) = &columns[at as usize];
        FilledCell {
            column: table.column(fills.column),
            fills,
            labels: labels.clone(),
            fill: fills.fills[nth as usize],
        }
    })
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
