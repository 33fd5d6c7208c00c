//! The one place where fills are checked, bounded, rounded and accounted for.

use std::sync::Arc;

use polars_core::prelude::{DataFrame, NamedFrom, Series};
use rayon::prelude::*;

use crate::{
    Column, ColumnFills, ColumnSpec, ColumnSummary, Fallback, Fill, Fills, Grain, Note, NoteKind, Patch, Result,
    Revision, Role, Source, State, Summary, Table, Trust, merge_notes,
};

/// A table with its settled fills.
#[derive(Clone, Debug)]
pub struct Filled {
    table: Table,
    columns: Vec<ColumnFills>,
    summary: Summary,
}

impl Filled {
    /// Keeps the fills that are for gaps of columns to fill, bounds and rounds them, and gives
    /// every gap that is left a reason.
    pub fn settle(table: &Table, fills: Fills) -> Self {
        let Fills { mut columns, notes: method_notes } = fills;
        columns.retain(|fills| match table.columns().get(fills.column).map(Column::role) {
            // A declared time is never guessed, but its grid may decide it.
            Some(Role::Order) => fills.fills.iter().all(|fill| fill.source == Source::Law),
            role => role == Some(Role::Feature),
        });
        columns.sort_by_key(|fills| fills.column);
        columns.dedup_by_key(|fills| fills.column);
        let settle = |fills: &mut ColumnFills| {
            let column = table.column(fills.column);
            settle_column(column, column.spec(), fills);
        };
        if table.height() < 10_000 {
            columns.iter_mut().for_each(settle);
        } else {
            columns.par_iter_mut().for_each(settle);
        }

        let mut notes = table.notes().to_vec();
        merge_notes(&mut notes, method_notes);
        let mut shown: Vec<usize> =
            (0..table.columns().len()).filter(|&at| table.column(at).position().is_some()).collect();
        shown.sort_by_key(|&at| table.column(at).position());
        let account = |at: usize| {
            let fills = columns.binary_search_by_key(&at, |fills| fills.column).ok().map(|found| &columns[found]);
            account_for(table.column(at), fills, &mut notes)
        };
        let summaries = shown.into_iter().map(account).collect();
        let structure = table.structure_in_use().cloned();
        Self {
            table: table.clone(),
            columns,
            summary: Summary { rows: table.height(), inserted_rows: None, structure, columns: summaries, notes },
        }
    }

    /// The table before filling, as the method saw it.
    pub fn source(&self) -> &Table {
        &self.table
    }

    /// The settled fills by rising column index, each by rising row. They are also the mask of
    /// filled cells.
    pub fn columns(&self) -> &[ColumnFills] {
        &self.columns
    }

    /// The counts, errors and notes.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The same fills with another account of them.
    pub fn with_summary(self, summary: Summary) -> Self {
        Self { summary, ..self }
    }

    /// The labels that a column's fills are codes of.
    pub fn labels(&self, fills: &ColumnFills) -> Arc<Vec<String>> {
        let own = &self.table.column(fills.column).spec().levels;
        if fills.new_labels.is_empty() { own.clone() } else { Arc::new([own.as_slice(), &fills.new_labels].concat()) }
    }

    /// The fill of a cell as plain text, if it was filled.
    pub fn text(&self, row: usize, column: &str) -> Option<String> {
        let index = self.table.index_of(column).ok()?;
        let fills = self.columns.iter().find(|fills| fills.column == index)?;
        let fill = fills.fills[fills.fills.binary_search_by_key(&row, |fill| fill.row).ok()?];
        Some(crate::text::value_text(self.table.column(index).kind(), &self.labels(fills), fill.value))
    }

    /// The fills and the indicator columns as a change to [`source`](Self::source).
    pub fn revision(&self) -> Revision {
        let patch = |fills: &ColumnFills| Patch {
            labels: self.labels(fills),
            ..Patch::new(&self.table, fills.column, fills.fills.iter().map(|fill| (fill.row, fill.value)))
        };
        let indicator = |column: &Column| {
            let flags: Vec<i8> = column.states().iter().map(|state| i8::from(state.is_gap())).collect();
            Series::new(column.spec().indicator_name().into(), flags)
        };
        Revision {
            patches: self.columns.iter().filter(|fills| !fills.fills.is_empty()).map(patch).collect(),
            trailing: self.table.columns().iter().filter(|column| column.spec().indicator).map(indicator).collect(),
            ..Revision::default()
        }
    }

    /// Like [`revision`](Self::revision), but the resulting types do not depend on which cells
    /// this batch happens to lack, so that batches can be joined.
    pub fn batch_revision(&self) -> Revision {
        let mut revision = self.revision();
        let unpatched: Vec<usize> = (self.table.features().into_iter())
            .filter(|&column| revision.patches.iter().all(|patch| patch.column != column))
            .collect();
        revision.patches.extend(unpatched.into_iter().map(|column| Patch::new(&self.table, column, [])));
        for patch in &mut revision.patches {
            let spec = self.table.column(patch.column).spec();
            patch.widen = spec.kind.is_number() && !matches!(spec.grain, Grain::Step(_));
        }
        revision
    }

    /// The filled data frame.
    pub fn frame(&self) -> Result<DataFrame> {
        self.table.revised_frame(&self.revision())
    }

    /// The filled table.
    pub fn table(&self) -> Result<Table> {
        self.table.revise(&self.revision())
    }
}

impl Fills {
    /// Checks and bounds the fills as [`Filled::settle`] does, but leaves them unrounded, for an analysis.
    pub fn settle_unrounded(&mut self, table: &Table) {
        for fills in &mut self.columns {
            let column = table.column(fills.column);
            settle_column(column, &ColumnSpec { grain: Grain::Full, ..column.spec().clone() }, fills);
        }
    }
}

fn settle_column(column: &Column, spec: &ColumnSpec, fills: &mut ColumnFills) {
    let labels = (column.levels().len() + fills.new_labels.len()) as f64;
    let is_value =
        |value: f64| if column.kind().is_label() { (0.0..labels).contains(&value) } else { value.is_finite() };
    fills
        .fills
        .retain(|fill| column.states().get(fill.row).is_some_and(|state| state.is_gap()) && is_value(fill.value));
    if !fills.fills.is_sorted_by(|a, b| a.row < b.row) {
        fills.fills.sort_by_key(|fill| fill.row);
        fills.fills.dedup_by_key(|fill| fill.row);
    }
    fills.remarks.sort_by_key(|remark| remark.0);
    if column.kind().is_quantity() {
        // Simple methods repeat one value, and rounding it is the dearest step here.
        let mut last: Option<(Fill, Fill)> = None;
        for fill in &mut fills.fills {
            let exact = Fill { row: 0, ..*fill };
            let settled =
                last.filter(|last| last.0 == exact).map_or_else(|| settle_quantity(spec, exact), |last| last.1);
            last = Some((exact, settled));
            *fill = Fill { row: fill.row, ..settled };
        }
    }
}

fn settle_quantity(spec: &ColumnSpec, fill: Fill) -> Fill {
    let stays_in_range = matches!(fill.source, Source::Model | Source::Fallback(_)) && spec.period.is_none();
    let limits = spec.bounds.or(spec.range.filter(|_| stays_in_range));
    let limit = |value: f64| limits.map_or(value, |(low, high)| value.max(low).min(high));
    let value = limit(spec.grain.round(fill.value));
    let trust = match fill.trust {
        Trust::Corridor { low, high } => {
            let (low, high) = spec.grain.outward(low, high);
            Trust::Corridor { low: limit(low).min(value), high: limit(high).max(value) }
        }
        other => other,
    };
    Fill { value, trust, ..fill }
}

/// Sums up a column, and adds the notes that its fills call for.
fn account_for(column: &Column, fills: Option<&ColumnFills>, notes: &mut Vec<Note>) -> ColumnSummary {
    let name = column.name();
    let cells = fills.map_or(&[][..], |fills| &fills.fills);
    let (mut extrapolated, mut fallbacks) = (0, [0; Fallback::ALL.len()]);
    for fill in cells {
        extrapolated += usize::from(matches!(fill.trust, Trust::Extrapolated));
        if let Source::Fallback(fallback) = fill.source {
            fallbacks[fallback as usize] += 1;
        }
    }
    for (fallback, count) in Fallback::ALL.into_iter().zip(fallbacks).filter(|counted| counted.1 > 0) {
        notes.push(Note::cells(NoteKind::Fallback, name, count, fallback.description()));
    }
    if extrapolated > 0 {
        let text = "extrapolated, with no promise of accuracy: the row is unlike any that has this value";
        notes.push(Note::cells(NoteKind::Extrapolated, name, extrapolated, text));
    }
    let gaps = column.gap_count();
    let explains = |note: &&Note| note.kind == NoteKind::LeftUnfilled && note.column.as_deref() == Some(name);
    let explained: usize = notes.iter().filter(explains).map(|note| note.cells).sum();
    let unexplained = (gaps - cells.len()).saturating_sub(explained);
    if unexplained > 0 {
        notes.push(Note::left(name, unexplained, reason_left(column)));
    }
    ColumnSummary {
        name: name.into(),
        kind: column.kind(),
        role: column.role(),
        gaps,
        filled: cells.len(),
        dont_care: column.count(State::DontCare),
        extrapolated,
        method: fills.filter(|_| !cells.is_empty()).map(|fills| fills.method.clone()),
        held_out: fills.and_then(|fills| fills.held_out).map(|held_out| held_out.shown(column.is_skewed())),
        at_fit: None,
    }
}

fn reason_left(column: &Column) -> String {
    match column.role() {
        Role::Feature if column.spec().range.is_none() && column.levels().is_empty() => {
            "the column has no known value to learn from".into()
        }
        Role::Feature => "the method has no value for the row".into(),
        role => format!("the column is {}", role.description()),
    }
}
