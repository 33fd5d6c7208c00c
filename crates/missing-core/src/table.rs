//! The one table type: a Polars data frame with a kind and a role for each column.

mod components;
mod joining;

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashMapExt};
use polars_core::prelude::{DataFrame, Series};
use rayon::prelude::*;

use crate::roles::role_of;
use crate::schema::position_of;
use crate::structure::{Declared, Time};
use crate::{
    Column, ColumnSpec, Error, Kind, Note, NoteKind, Patch, RawColumn, Reading, Result, Revision, Role, Schema, State,
    Structure, TableOptions, angle, decode, encode,
};

/// Rows are indexed by `u32`, and a patch may double a column for a moment.
const MOST_ROWS: usize = i32::MAX as usize;

/// A table with gaps. Cloning it copies no cells.
#[derive(Clone, Debug)]
pub struct Table {
    frame: DataFrame,
    raw: Vec<RawColumn>,
    columns: Vec<Column>,
    reading: Reading,
    notes: Vec<Note>,
    declared: Declared,
    /// Whether every column to fill that has gaps gets an indicator.
    marks_gaps: bool,
    /// Found on demand, and shared by the views of the same rows.
    structure: Arc<OnceLock<Option<Structure>>>,
}

impl Table {
    /// A table whose nulls and NaNs are gaps, with roles found by the default rules.
    pub fn new(frame: DataFrame) -> Result<Self> {
        Self::with_options(frame, &TableOptions::default())
    }

    /// A table with declared roles, gap tokens and bounds.
    pub fn with_options(frame: DataFrame, options: &TableOptions) -> Result<Self> {
        Self::from_columns(raw_columns(&frame), options)
    }

    /// A table from a reader's columns.
    pub fn from_columns(raw: Vec<RawColumn>, options: &TableOptions) -> Result<Self> {
        let frame = frame_of(&raw)?;
        let options = options.resolved(&names_of(&raw))?;
        let raw = marked(raw, &options.reading)?;
        let (columns, notes) = each_column(raw.len(), frame.height(), |position, notes| {
            let name = raw[position].series.name().as_str();
            let mut column =
                decode::infer(&raw[position], options.declares_labels(name), options.reading.exact_labels, notes)?;
            column.position = Some(position);
            column.spec.role = role_of(&column, &options, notes)?;
            column.spec.indicator = options.indicator && column.role() == Role::Feature && column.gap_count() > 0;
            column.spec.rank = options.rank(name);
            options.finish(&mut column.spec)?;
            column.spec.period = angle::period_of(&column, &options, notes)?;
            note_unusable(&column, &raw[position], notes);
            Ok(column)
        })?;
        let declared = Declared { file_order: options.takes_file_order()?, independent: options.independent };
        let (reading, marks_gaps) = (options.reading, options.indicator);
        let table = Self { frame, raw, columns, reading, notes, declared, marks_gaps, structure: Arc::default() };
        table.order()?;
        Ok(table)
    }

    /// New rows as a model sees them: see [`conform`](Self::conform).
    pub fn for_schema(frame: &DataFrame, schema: &Schema) -> Result<Self> {
        Self::from_columns_for(raw_columns(frame), schema)
    }

    /// New rows from a reader's columns, as a model sees them: see [`conform`](Self::conform).
    pub fn from_columns_for(raw: Vec<RawColumn>, schema: &Schema) -> Result<Self> {
        let frame = frame_of(&raw)?;
        let raw = marked(raw, &schema.reading)?;
        let mut positions = schema.positions_in(&names_of(&raw))?;
        let mut is_extra = vec![true; raw.len()];
        positions.iter().flatten().for_each(|&position| is_extra[position] = false);
        positions.extend((0..raw.len()).filter(|&position| is_extra[position]).map(Some));
        let (columns, notes) = each_column(positions.len(), frame.height(), |at, notes| {
            let Some(position) = positions[at] else { return Ok(decode::placeholder(frame.height())) };
            let raw = &raw[position];
            let mut column = match schema.columns.get(at) {
                Some(fitted) => decode::conform(raw, fitted, notes)?,
                None => decode::opaque(raw, ColumnSpec::bare(raw.series.name(), Kind::Other, Role::Ignored)),
            };
            note_unusable(&column, raw, notes);
            let cells = column.set_strays_aside();
            notes.extend(column.stray_note(cells));
            Ok(Column { position: Some(position), ..column })
        })?;
        let (reading, declared) =
            (schema.reading.clone(), Declared { file_order: schema.file_order, independent: false });
        Ok(Self { frame, raw, columns, reading, notes, declared, marks_gaps: false, structure: Arc::default() })
    }

    /// The same cells as a model fitted on `schema` sees them: the schema's columns first, with
    /// its kinds and codes, then the others as ignored. The data frame keeps its own order.
    pub fn conform(&self, schema: &Schema) -> Result<Self> {
        Self::from_columns_for(self.raw.clone(), schema)
    }

    /// The table with a reader's notes in front of its own.
    pub fn with_notes(mut self, mut notes: Vec<Note>) -> Self {
        notes.append(&mut self.notes);
        Self { notes, ..self }
    }

    /// The same cells with the role that `role_of` gives each column index.
    pub fn with_roles(&self, role_of: impl Fn(usize, &Column) -> Role) -> Self {
        let mut table = self.clone();
        for (at, column) in table.columns.iter_mut().enumerate().filter(|(_, column)| column.kind() != Kind::Other) {
            column.spec.role = role_of(at, column);
        }
        table
    }

    /// The same cells, but the predictors' [stray values](Column::stray_values) teach nothing. A note names them.
    pub fn without_strays(&self) -> Result<Self> {
        let (columns, notes) = each_column(self.columns.len(), self.height(), |at, notes| {
            let mut column = self.columns[at].clone();
            if matches!(column.role(), Role::Feature | Role::Predictor) {
                let cells = column.add_strays(&column.stray_values());
                notes.extend(column.stray_note(cells));
            }
            Ok(column)
        })?;
        Ok(Self { columns, notes: [self.notes.clone(), notes].concat(), structure: Arc::default(), ..self.clone() })
    }

    /// The same cells, but [keys](Role::Key) are identifiers, so that no model holds them.
    pub fn without_keys(&self) -> Self {
        self.with_roles(|_, column| if column.role() == Role::Key { Role::Identifier } else { column.role() })
    }

    /// The same table with gaps in these rows of these columns. Codes, ranges and the structure stay.
    pub fn hiding<'a>(&self, cells: impl IntoIterator<Item = (usize, &'a [usize])>) -> Result<Self> {
        let (mut columns, mut patches) = (self.columns.clone(), Vec::new());
        for (at, rows) in cells.into_iter().filter(|cells| !cells.1.is_empty()) {
            patches.push(Patch::new(self, at, rows.iter().map(|&row| (row, f64::NAN))));
            columns[at].blank(rows, State::Lost);
        }
        let raw = self.revised_columns(&Revision::patching(patches))?;
        Ok(Self { structure: self.structure.clone(), ..self.of_other_cells(raw, columns)? })
    }

    /// The same table with these cells written, NaN as a gap. Roles, codes and notes stay; the structure is sought anew.
    pub fn writing(&self, patches: &[Patch]) -> Result<Self> {
        if patches.is_empty() {
            return Ok(self.clone());
        }
        let (raw, mut columns) = (self.revised_columns(&Revision::patching(patches.to_vec()))?, self.columns.clone());
        for patch in patches {
            let column = &mut columns[patch.column];
            column.write(patch);
            column.spec.indicator |= self.marks_gaps && column.role() == Role::Feature && column.gap_count() > 0;
        }
        Ok(Self { notes: self.notes.clone(), ..self.of_other_cells(raw, columns)? })
    }

    /// The same cells, with the time ([`Role::Order`]) or the units ([`Role::Unit`]) that were found as if they were
    /// declared. A saved model then keeps to them.
    pub fn with_found(&self, roles: &[Role]) -> Self {
        let mut table = self.clone();
        let Some(structure) = self.structure() else { return table };
        let time = structure.clock().map_or(&[][..], |clock| clock.columns());
        for (role, columns) in [(Role::Order, time), (Role::Unit, structure.unit_columns())] {
            for &at in columns.iter().filter(|_| roles.contains(&role)) {
                let spec = &mut table.columns[at].spec;
                if matches!(spec.role, Role::Identifier | Role::Key) {
                    let is_on_role = |note: &Note| note.kind == NoteKind::SetAside && note.cells == 0;
                    table.notes.retain(|note| !is_on_role(note) || note.column.as_ref() != Some(&spec.name));
                }
                spec.role = if spec.role == Role::Group { spec.role } else { role };
            }
        }
        table
    }

    /// The same cells, in which no time and no units are sought.
    pub fn as_declared(&self) -> Self {
        Self { declared: Declared { independent: true, ..self.declared }, structure: Arc::default(), ..self.clone() }
    }

    /// Its time and units, as they are declared or found; `None` for independent rows.
    pub fn structure(&self) -> Option<&Structure> {
        // The search runs in parallel, so a thread that waited for it here could be the one it needs.
        if self.structure.get().is_none() {
            self.structure.set(Structure::of(self, self.declared)).ok();
        }
        self.structure_in_use()
    }

    /// Its time and units as far as they are declared. Nothing is sought, so the other rows have no say in them.
    pub fn declared_structure(&self) -> Option<Structure> {
        Structure::of(self, Declared { independent: true, ..self.declared })
    }

    /// Whether the user asks that no time and no units be sought.
    pub fn is_declared_independent(&self) -> bool {
        self.declared.independent
    }

    /// The [`structure`](Self::structure), if anything has asked for it.
    pub fn structure_in_use(&self) -> Option<&Structure> {
        self.structure.get()?.as_ref()
    }

    /// The column that is declared to order the rows, or the coarsest of its parts. It refuses any that cannot.
    pub fn order(&self) -> Result<Option<&Column>> {
        Ok(Time::declared(self)?.map(|time| self.column(time.columns[0])))
    }

    /// The data frame behind the table. Marked cells of a text file are null in it.
    pub fn frame(&self) -> &DataFrame {
        &self.frame
    }

    /// The series and marks of each column, in the data frame's order.
    pub fn raw_columns(&self) -> &[RawColumn] {
        &self.raw
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.frame.height()
    }

    /// The columns, in the order by which methods index them.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column at an index.
    pub fn column(&self, index: usize) -> &Column {
        &self.columns[index]
    }

    /// The index of a named column. The error suggests the nearest name.
    pub fn index_of(&self, name: &str) -> Result<usize> {
        position_of(name, &self.columns.iter().map(Column::name).collect::<Vec<_>>())
    }

    /// A column by name.
    pub fn column_named(&self, name: &str) -> Result<&Column> {
        Ok(self.column(self.index_of(name)?))
    }

    /// Refuses more rows than a table can hold.
    pub fn check_height(height: usize) -> Result<()> {
        if height > MOST_ROWS {
            return Err(Error::TooLarge(format!(
                "a table in memory holds {MOST_ROWS} rows at most; fit on a sample and apply in batches"
            )));
        }
        Ok(())
    }

    /// The indices of the columns to fill, with or without gaps.
    pub fn features(&self) -> Vec<usize> {
        self.indices_where(|role| role == Role::Feature)
    }

    /// Those of them that have gaps.
    pub fn features_with_gaps(&self) -> Vec<usize> {
        self.features().into_iter().filter(|&at| self.column(at).gap_count() > 0).collect()
    }

    /// The indices of the columns that methods may predict from, features included.
    pub fn predictors(&self) -> Vec<usize> {
        self.indices_where(Role::predicts)
    }

    /// The indices of the columns with a role, in the order in which the user named them.
    pub fn declared_as(&self, role: Role) -> Vec<usize> {
        let mut columns = self.indices_where(|own| own == role);
        columns.sort_by_key(|&at| self.column(at).spec().rank);
        columns
    }

    /// The index of the first column with a role.
    pub fn with_role(&self, role: Role) -> Option<usize> {
        self.columns.iter().position(|column| column.role() == role)
    }

    /// What was decided or noticed while the table was read.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// The kinds, roles and labels of all columns.
    pub fn schema(&self) -> Schema {
        Schema {
            columns: self.columns.iter().map(|column| column.spec.clone()).collect(),
            reading: self.reading.clone(),
            file_order: self.declared.file_order,
        }
    }

    /// These rows with the whole table's codes and ranges, as for a group. A training part
    /// must not know the other rows: use [`take`](Self::take) for that.
    pub fn subset(&self, rows: &[usize]) -> Result<Self> {
        let raw = self.revised_columns(&Revision::keeping(rows.to_vec()))?;
        let columns = self.columns.iter().map(|column| column.take(rows)).collect();
        self.of_other_cells(raw, columns)
    }

    /// These rows as a table of their own: see [`revise`](Self::revise).
    pub fn take(&self, rows: &[usize]) -> Result<Self> {
        self.revise(&Revision::keeping(rows.to_vec()))
    }

    /// The table after a revision, in the data frame's order. Columns keep their role, rounding,
    /// bounds and strays; labels, codes and ranges are found afresh, so nothing removed shows through.
    pub fn revise(&self, revision: &Revision) -> Result<Self> {
        let raw = self.revised_columns(revision)?;
        let mut earlier: Vec<Option<&ColumnSpec>> = vec![None; raw.len()];
        for column in &self.columns {
            if let Some(position) = column.position {
                earlier[revision.leading.len() + position] = Some(&column.spec);
            }
        }
        let (columns, _) = each_column(raw.len(), revision.height(self), |position, notes| {
            let old = earlier[position];
            let as_labels = old.is_some_and(|old| old.kind.is_label());
            let exact_labels = old.is_some_and(|old| !old.folds_labels);
            let mut column = decode::infer(&raw[position], as_labels, exact_labels, notes)?;
            column.position = Some(position);
            if let Some(old) = old {
                let spec = &mut column.spec;
                (spec.role, spec.rank, spec.bounds, spec.indicator) = (old.role, old.rank, old.bounds, old.indicator);
                if old.kind.is_quantity() && spec.kind.is_quantity() {
                    (spec.grain, spec.period) = (old.grain, old.period);
                    spec.kind = if old.kind == Kind::Number { old.kind } else { spec.kind };
                    column.add_strays(&old.strays);
                }
            }
            Ok(column)
        })?;
        self.of_other_cells(raw, columns)
    }

    /// The data frame after a revision. A column that has words among its numbers comes out as
    /// text, so that they are not lost.
    pub fn revised_frame(&self, revision: &Revision) -> Result<DataFrame> {
        let raw = self.revised_columns(revision)?;
        let whole = raw.iter().map(|raw| encode::with_marked_text(raw).map(RawColumn::from));
        frame_of(&whole.collect::<Result<Vec<_>>>()?)
    }

    /// The series and marks of each column after a revision, added columns included.
    pub fn revised_columns(&self, revision: &Revision) -> Result<Vec<RawColumn>> {
        revision.check(self)?;
        Self::check_height(revision.height(self))?;
        let rows: Option<Vec<u32>> = revision.rows.as_ref().map(|rows| rows.iter().map(|&row| row as u32).collect());
        let mut patches = vec![None; self.raw.len()];
        for patch in &revision.patches {
            let column = self.column(patch.column);
            column.position.into_iter().for_each(|position| patches[position] = Some((column.kind(), patch)));
        }
        let (own, _) = each_column(self.raw.len(), revision.height(self), |position, _| {
            let raw = &self.raw[position];
            let raw = rows.as_ref().map_or_else(|| Ok(raw.clone()), |rows| raw.take(rows))?;
            patches[position].map_or_else(|| Ok(raw.clone()), |(kind, patch)| encode::patched(&raw, kind, patch))
        })?;
        let added = |series: &[Series]| series.iter().cloned().map(RawColumn::from).collect::<Vec<_>>();
        Ok([added(&revision.leading), own, added(&revision.trailing)].concat())
    }

    /// The values of a patch as a series: in its column's type, or a wider one if that cannot hold them.
    pub fn patch_cells(&self, patch: &Patch) -> Result<Series> {
        let column = self.columns.get(patch.column).and_then(|column| Some((column.position?, column.kind())));
        let (position, kind) = column.ok_or_else(|| Error::Mismatch("the patch belongs to another table".into()))?;
        encode::cells(&self.raw[position], kind, patch)
    }

    fn of_other_cells(&self, raw: Vec<RawColumn>, columns: Vec<Column>) -> Result<Self> {
        let (reading, declared) = (self.reading.clone(), self.declared);
        Ok(Self {
            frame: frame_of(&raw)?,
            raw,
            columns,
            reading,
            notes: Vec::new(),
            declared,
            marks_gaps: self.marks_gaps,
            structure: Arc::default(),
        })
    }

    /// The indices of the columns whose role is wanted.
    pub fn indices_where(&self, wanted: impl Fn(Role) -> bool) -> Vec<usize> {
        (0..self.columns.len()).filter(|&at| wanted(self.columns[at].role())).collect()
    }
}

fn note_unusable(column: &Column, raw: &RawColumn, notes: &mut Vec<Note>) {
    // A mark without text stands on a cell that holds nothing, which its reader explains.
    let silent = raw.marks.iter().filter(|mark| mark.state == State::Unusable && mark.text.is_none()).count();
    let cells = column.count(State::Unusable).saturating_sub(silent);
    if cells > 0 && column.kind().is_quantity() {
        let text = format!("kept as written and not used: not a finite {}", column.kind().name());
        notes.push(Note::cells(NoteKind::SetAside, column.name(), cells, text));
    }
}

/// Runs `work` for each column, in parallel unless the table is so small that threads cost more.
fn each_column<T: Send>(
    width: usize,
    height: usize,
    work: impl Fn(usize, &mut Vec<Note>) -> Result<T> + Sync,
) -> Result<(Vec<T>, Vec<Note>)> {
    let noted = |at| {
        let mut notes = Vec::new();
        work(at, &mut notes).map(|done| (done, notes))
    };
    let results: Vec<_> = if width * height < 20_000 {
        (0..width).map(noted).collect()
    } else {
        (0..width).into_par_iter().map(noted).collect()
    };
    let (done, notes): (Vec<T>, Vec<Vec<Note>>) = results.into_iter().collect::<Result<_>>()?;
    Ok((done, notes.concat()))
}

fn raw_columns(frame: &DataFrame) -> Vec<RawColumn> {
    frame.materialized_column_iter().cloned().map(RawColumn::from).collect()
}

fn names_of(raw: &[RawColumn]) -> Vec<&str> {
    raw.iter().map(|raw| raw.series.name().as_str()).collect()
}

fn marked(raw: Vec<RawColumn>, reading: &Reading) -> Result<Vec<RawColumn>> {
    raw.into_iter().map(|raw| decode::mark_tokens(raw, reading)).collect()
}

fn frame_of(raw: &[RawColumn]) -> Result<DataFrame> {
    let mut seen = HashMap::new();
    for (position, name) in names_of(raw).into_iter().enumerate() {
        if let Some(first) = seen.insert(name, position) {
            return Err(Error::DuplicateColumn { name: name.into(), first: first + 1, second: position + 1 });
        }
    }
    let frame = DataFrame::new_infer_height(raw.iter().map(|raw| raw.series.clone().into()).collect())?;
    Table::check_height(frame.height())?;
    if raw.iter().flat_map(|raw| raw.marks.iter()).any(|mark| mark.row >= frame.height()) {
        return Err(Error::Mismatch("a mark lies past the last row".into()));
    }
    Ok(frame)
}
