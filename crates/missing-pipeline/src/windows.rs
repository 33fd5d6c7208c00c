//! Overlapping windows over a table that comes in batches, for a model that fills along time.
//!
//! A block of batches is filled together with the nearest rows of its units from the blocks before and after it.
//! That is right if any further rows of those units lie well beyond them in time, which is checked.

use std::borrow::Borrow;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use missing_core::{ColumnFills, Error, Fill, Fills, Kind, NoteKind, Result, Role, Schema, Table};

/// The rows of a unit that are in view on either side of a block: a week in steps of five minutes, and some more.
const CONTEXT_ROWS: usize = 2500;
/// So many rows of a unit must lie between those of a block and any that are out of its view: a week of hours.
const FEWEST_CONTEXT_ROWS: usize = 168;

/// The fills of a column and its remarks, each by rising row.
type Cells = (Vec<Fill>, Vec<(usize, String)>);

/// Some batches, and the rows that their fills depend on.
pub struct Window<B> {
    pub(crate) batches: Vec<B>,
    /// Their rows among the others, in the file's order.
    pub(crate) rows: Table,
    /// Where their own begin.
    start: usize,
}

/// Turns batches that were read for a model's schema into [`Window`]s. It holds three blocks of them at a time.
pub struct Windows<'a, B> {
    schema: &'a Schema,
    block_bytes: usize,
    before: Option<Block>,
    current: Option<(Vec<B>, Block)>,
    /// The batches of the next block, and their bytes.
    waiting: (Vec<B>, usize),
    /// By unit, its first and last time in the blocks before the current one.
    passed: HashMap<u64, (f64, f64)>,
    rows: usize,
}

/// Batches that follow each other, as one table. The parts of a folder may be too small to stand alone.
struct Block {
    table: Table,
    placement: Placement,
}

/// By a hash of each unit, `(time, row)` for its rows of one block, by rising time.
struct Placement(HashMap<u64, Vec<(f64, usize)>>);

impl<'a, B: Borrow<Table>> Windows<'a, B> {
    /// Starts before the first batch. Batches make a block once their frames have `block_bytes`.
    pub fn new(schema: &'a Schema, block_bytes: usize) -> Self {
        let (waiting, passed) = ((Vec::new(), 0), HashMap::new());
        Self { schema, block_bytes, before: None, current: None, waiting, passed, rows: 0 }
    }

    /// Takes the next batch, and gives a window if that completes one. After the last batch, it takes `None` until it
    /// gives that.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if rows that are neighbours in time lie too far apart in the file.
    pub fn advance(&mut self, next: Option<B>) -> Result<Option<Window<B>>> {
        let is_over = next.is_none();
        self.waiting.1 += next.as_ref().map_or(0, |batch| batch.borrow().frame().estimated_size());
        self.waiting.0.extend(next);
        if !is_over && self.waiting.1 < self.block_bytes {
            return Ok(None);
        }
        let (waiting, _) = std::mem::take(&mut self.waiting);
        let next = (!waiting.is_empty()).then(|| self.block_of(&waiting).map(|block| (waiting, block))).transpose()?;
        match std::mem::replace(&mut self.current, next) {
            Some((batches, block)) => self.window(batches, block).map(Some),
            None if is_over && self.current.is_some() => self.advance(None),
            None => Ok(None),
        }
    }

    fn window(&mut self, batches: Vec<B>, block: Block) -> Result<Window<B>> {
        let [before, after] = [self.before.as_ref(), self.current.as_ref().map(|next| &next.1)]
            .map(|other| other.map(|other| (&other.table, other.placement.rows_near(&block.placement))));
        let start = before.as_ref().map_or(0, |before| before.1.len());
        let parts = Vec::from_iter(before.into_iter().chain([all_rows(&block.table)]).chain(after));
        let rows = Table::joined(&parts, self.schema)?;
        for (&unit, rows) in &block.placement.0 {
            let (first, last) = span(rows);
            let passed = self.passed.entry(unit).or_insert((first, last));
            *passed = (passed.0.min(first), passed.1.max(last));
        }
        self.before = Some(block);
        Ok(Window { batches, rows, start })
    }

    fn block_of(&mut self, batches: &[B]) -> Result<Block> {
        let table = match batches {
            [only] => only.borrow().clone(),
            _ => Table::joined(&Vec::from_iter(batches.iter().map(|batch| all_rows(batch.borrow()))), self.schema)?,
        };
        let placement = Placement::of(&table, self.rows);
        let current = self.current.as_ref().map(|current| &current.1.placement.0);
        let between = |unit: &u64| current.and_then(|units| units.get(unit)).map_or(&[][..], Vec::as_slice);
        let is_cut_off = |(unit, rows): &(&u64, &Vec<(f64, usize)>)| {
            self.passed.get(unit).is_some_and(|passed| {
                let (first, last) = span(rows);
                let (from, to) = if first >= passed.1 { (passed.1, first) } else { (last, passed.0) };
                between(unit).iter().filter(|row| from <= row.0 && row.0 <= to && from < to).count()
                    < FEWEST_CONTEXT_ROWS
            })
        };
        if let Some(row) = placement.0.iter().filter(is_cut_off).map(|(_, rows)| rows[0].1).min() {
            let has_units = self.schema.columns.iter().any(|spec| matches!(spec.role, Role::Unit | Role::Group));
            return Err(Error::TooLarge(format!(
                "the file does not fit the memory budget, and row {} is too far from its neighbours in time to fill it in windows; \
                 sort the file by {}, or raise the budget",
                self.rows + row + 1,
                if has_units { "unit and time" } else { "time" },
            )));
        }
        self.rows += table.height();
        Ok(Block { table, placement })
    }
}

fn all_rows(table: &Table) -> (&Table, Vec<usize>) {
    (table, (0..table.height()).collect())
}

fn span(rows: &[(f64, usize)]) -> (f64, f64) {
    (rows[0].0, rows[rows.len() - 1].0)
}

impl Placement {
    /// A row of unknown time or unit has no neighbours, and no place here.
    fn of(table: &Table, rows_before: usize) -> Self {
        let table = &table.with_roles(|_, it| if it.role() == Role::Group { Role::Unit } else { it.role() });
        let (mut units, structure) = (HashMap::new(), table.declared_structure());
        let Some((structure, clock)) = structure.as_ref().and_then(|it| Some((it, it.clock()?))) else {
            return Self(units);
        };
        let time = |row: usize| match clock.columns() {
            [] => (rows_before + row) as f64,
            // Such parts are counted anew in each block, so a unit must be in view whole.
            [_, _, ..] if clock.kind() == Kind::Integer => 0.0,
            _ => clock.times()[row],
        };
        for rows in structure.sequences() {
            // Codes of labels that the model has not seen differ between batches.
            let mut unit = DefaultHasher::new();
            for column in structure.unit_columns().iter().map(|&at| table.column(at)) {
                let text = column.text_of(column.values_with_unseen()[rows[0] as usize]);
                if column.spec().folds_labels { text.trim().to_lowercase() } else { text }.hash(&mut unit);
            }
            let own: &mut Vec<_> = units.entry(unit.finish()).or_default();
            own.extend(rows.iter().map(|&row| (time(row as usize), row as usize)));
            own.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        Self(units)
    }

    /// Its rows, rising, that lie among or around those of the same units in `other`.
    fn rows_near(&self, other: &Self) -> Vec<usize> {
        let mut near = Vec::new();
        for (rows, (first, last)) in self.0.iter().filter_map(|(unit, rows)| Some((rows, span(other.0.get(unit)?)))) {
            let from = rows.partition_point(|row| row.0 < first).saturating_sub(CONTEXT_ROWS);
            let to = rows.len().min(rows.partition_point(|row| row.0 <= last) + CONTEXT_ROWS);
            near.extend(rows[from..to].iter().map(|row| row.1));
        }
        near.sort_unstable();
        near
    }
}

impl<B: Borrow<Table>> Window<B> {
    /// The fills of each batch, from those of all rows.
    pub(crate) fn divide(&self, mut all: Fills) -> Vec<Fills> {
        // Their counts are of all rows. Settling counts a batch's own.
        all.notes.retain(|note| note.kind != NoteKind::LeftUnfilled);
        let mut cells = Vec::new();
        for column in &mut all.columns {
            column.fills.sort_by_key(|fill| fill.row);
            column.remarks.sort_by_key(|remark| remark.0);
            cells.push((std::mem::take(&mut column.fills), std::mem::take(&mut column.remarks)));
        }
        let mut end = self.start;
        let of_batch = |table: &Table| {
            let start = end;
            end += table.height();
            let own = |(column, (fills, remarks)): (&ColumnFills, &Cells)| {
                let fills = fills[fills.partition_point(|it| it.row < start)..].iter().take_while(|it| it.row < end);
                let remarks = remarks[remarks.partition_point(|it| it.0 < start)..].iter().take_while(|it| it.0 < end);
                let own = ColumnFills {
                    fills: fills.map(|&fill| Fill { row: fill.row - start, ..fill }).collect(),
                    remarks: remarks.map(|(row, text)| (row - start, text.clone())).collect(),
                    ..column.clone()
                };
                recoded(own, self.rows.column(column.column).levels(), table.column(column.column).levels())
            };
            Fills { columns: all.columns.iter().zip(&cells).map(own).collect(), notes: std::mem::take(&mut all.notes) }
        };
        self.batches.iter().map(Borrow::borrow).map(of_batch).collect()
    }
}

/// The fills with their codes among a batch's `own` labels, which differ for those that the model has not seen.
fn recoded(mut fills: ColumnFills, all: &[String], own: &[String]) -> ColumnFills {
    if own == all {
        return fills;
    }
    let (labels, mut new_labels) = ([all, &fills.new_labels].concat(), Vec::new());
    for fill in &mut fills.fills {
        let code = fill.value as usize;
        let Some(label) = labels.get(code).filter(|&label| own.get(code) != Some(label)) else { continue };
        let known = own.iter().chain(&new_labels).position(|other| other == label);
        fill.value = known.unwrap_or(own.len() + new_labels.len()) as f64;
        new_labels.extend(known.is_none().then(|| label.clone()));
    }
    ColumnFills { new_labels, ..fills }
}
