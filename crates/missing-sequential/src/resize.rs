//! The two methods that change the number of rows: listwise deletion, and assigning all possible values
//! (Grzymala-Busse 1991).

use std::rc::Rc;

use missing_core::settings::NonExhaustive;
use missing_core::text::thousands;
use missing_core::{Error, Fallback, NamedFrom, Note, NoteKind, Patch, Result, Revision, Series, Table};
use missing_numeric::statistics::tally;
use serde::Serialize;

use crate::partition::{Partition, class_caution, dividing_columns};

/// The name of the column that [`Expand::weights`] adds.
pub const WEIGHT_COLUMN: &str = "weight";

/// A change of a table's rows, with its report.
#[derive(Clone, Debug)]
pub struct Resized {
    /// The change.
    pub revision: Revision,
    /// What it does.
    pub report: ResizeReport,
}

/// What deletion or expansion did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ResizeReport {
    /// The rows of the table.
    pub rows_before: usize,
    /// The rows of the result.
    pub rows_after: usize,
    /// The rows that had a gap in a column to fill.
    pub incomplete_rows: usize,
    /// Reading decisions, fallbacks and cautions.
    pub notes: Vec<Note>,
}

impl Resized {
    fn new(table: &Table, revision: Revision, incomplete_rows: usize, notes: Vec<Note>) -> Self {
        let notes = [table.notes(), &notes].concat();
        let report =
            ResizeReport { rows_before: table.height(), rows_after: revision.height(table), incomplete_rows, notes };
        Self { revision, report }
    }
}

fn complete_rows(table: &Table) -> Vec<usize> {
    let mut complete = vec![true; table.height()];
    for index in table.features() {
        complete
            .iter_mut()
            .zip(table.column(index).states())
            .for_each(|(complete, state)| *complete &= !state.is_gap());
    }
    (0..table.height()).filter(|&row| complete[row]).collect()
}

/// Keeps the rows that have no gap in any column to fill. A missing class alone drops no row.
pub fn drop_incomplete(table: &Table) -> Resized {
    let kept = complete_rows(table);
    let dropped = table.height() - kept.len();
    let notes = if kept.is_empty() { Vec::from_iter(nothing_left(table)) } else { vanished_labels(table, &kept) };
    Resized::new(table, Revision::keeping(kept), dropped, notes)
}

fn nothing_left(table: &Table) -> Option<Note> {
    let worst =
        table.features().into_iter().rev().map(|index| table.column(index)).max_by_key(|column| column.gap_count())?;
    let text = format!(
        "no row is complete, so the result is empty; {:?} has the most gaps, so leave it out or fill it first",
        worst.name()
    );
    (table.height() > 0).then(|| Note::table(NoteKind::Caution, text))
}

/// Names the classes and groups that lose every row.
fn vanished_labels(table: &Table, kept: &[usize]) -> Vec<Note> {
    const MOST_NAMED: usize = 5;
    let note = |index: usize| {
        let column = table.column(index);
        let mut gone = vec![true; column.levels().len()];
        for code in kept.iter().filter_map(|&row| column.get(row)) {
            *gone.get_mut(code as usize)? = false;
        }
        let labels: Vec<_> =
            column.levels().iter().zip(gone).filter(|level| level.1).map(|level| format!("{:?}", level.0)).collect();
        let more =
            if labels.len() > MOST_NAMED { format!(" and {} more", labels.len() - MOST_NAMED) } else { String::new() };
        let text = format!("no row is left of {}{more}", labels[..labels.len().min(MOST_NAMED)].join(", "));
        (!labels.is_empty()).then(|| Note::column(NoteKind::Caution, column.name(), text))
    };
    dividing_columns(table).into_iter().filter_map(note).collect()
}

/// Replaces each incomplete row by a copy for every combination of the values that its gaps could
/// take, drawn from its group and class. It is meant for training tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Expand {
    /// The most rows that the result may have. The default is 10 million.
    pub limit: usize,
    /// Adds the column [`WEIGHT_COLUMN`], which gives each of k copies 1/k.
    pub weights: bool,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl Default for Expand {
    fn default() -> Self {
        Self { limit: 10_000_000, weights: false, non_exhaustive: NonExhaustive::default() }
    }
}

/// The values that one gap could take, in value order.
struct Choice {
    row: usize,
    values: Rc<[f64]>,
}

impl Expand {
    /// Counts the result, refuses it if it passes the limit, and only then builds it.
    pub fn revise(&self, table: &Table) -> Result<Resized> {
        let mut notes = Vec::new();
        let choices: Vec<_> =
            table.features().into_iter().map(|index| (index, choices_of(table, index, &mut notes))).collect();
        let mut copies = vec![1usize; table.height()];
        for choice in choices.iter().flat_map(|column| &column.1) {
            copies[choice.row] = copies[choice.row].saturating_mul(choice.values.len());
        }
        self.check_size(&copies)?;

        let starts: Vec<usize> =
            copies.iter().scan(0, |next, &count| Some(std::mem::replace(next, *next + count))).collect();
        // How many copies in a row share a value of the column at hand: the rightmost gap ends at 1.
        let mut strides = copies.clone();
        let mut patches = Vec::new();
        for (index, choices) in choices.iter().filter(|column| !column.1.is_empty()) {
            let mut cells = Vec::new();
            for Choice { row, values } in choices {
                strides[*row] /= values.len();
                cells.extend(
                    (0..copies[*row]).map(|copy| (starts[*row] + copy, values[copy / strides[*row] % values.len()])),
                );
            }
            patches.push(Patch::new(table, *index, cells));
        }
        notes.extend(class_caution(table).filter(|_| !patches.is_empty()));

        let rows: Vec<usize> = (0..table.height()).flat_map(|row| std::iter::repeat_n(row, copies[row])).collect();
        let weights =
            || Series::new(WEIGHT_COLUMN.into(), rows.iter().map(|&row| 1.0 / copies[row] as f64).collect::<Vec<_>>());
        let trailing = Vec::from_iter(self.weights.then(weights));
        let revision = Revision { rows: Some(rows), patches, trailing, ..Revision::default() };
        revision.check(table)?;
        Ok(Resized::new(table, revision, table.height() - complete_rows(table).len(), notes))
    }

    fn check_size(&self, copies: &[usize]) -> Result<()> {
        let total = copies.iter().fold(0usize, |total, &count| total.saturating_add(count));
        if total <= self.limit {
            return Ok(());
        }
        let count = |rows: usize| if rows == usize::MAX { "over 10^19".into() } else { thousands(rows) };
        let (worst, most) = copies.iter().enumerate().rev().max_by_key(|row| row.1).unwrap_or((0, &0));
        Err(Error::TooLarge(format!(
            "all possible values would make {} rows, past the limit of {} (row {} alone makes {}); name fewer columns, \
             work within a class or raise the limit",
            count(total),
            thousands(self.limit),
            worst + 1,
            count(*most)
        )))
    }
}

/// The choice for each gap of a column that has any, from the narrowest pool that knows a value.
fn choices_of(table: &Table, index: usize, notes: &mut Vec<Note>) -> Vec<Choice> {
    let column = table.column(index);
    let gaps = column.gap_rows();
    if gaps.is_empty() {
        return Vec::new();
    }
    let dividers = dividing_columns(table);
    let mut narrowest: Vec<Option<(usize, Rc<[f64]>)>> = vec![None; table.height()];
    let mut pools = vec![Vec::from_iter(0..table.height())];
    for depth in 0..=dividers.len() {
        for pool in std::mem::take(&mut pools) {
            let cells: Vec<f64> = pool.iter().map(|&row| column.values()[row]).collect();
            let mut values: Vec<f64> = tally(&cells).into_iter().map(|counted| counted.0).collect();
            values.sort_by_cached_key(|&value| column.value_rank(value));
            if !values.is_empty() {
                let values: Rc<[f64]> = values.into();
                pool.iter().for_each(|&row| narrowest[row] = Some((depth, values.clone())));
            }
            if let Some(&divider) = dividers.get(depth) {
                pools.extend(Partition::of(table.column(divider).values(), pool).parts.into_iter().map(|part| part.1));
            }
        }
    }
    let widened =
        gaps.iter().filter(|&&row| narrowest[row].as_ref().is_some_and(|pool| pool.0 < dividers.len())).count();
    if widened > 0 {
        notes.push(Note::cells(NoteKind::Fallback, column.name(), widened, Fallback::EmptyGroup.description()));
    }
    let choices: Vec<_> =
        gaps.iter().filter_map(|&row| Some(Choice { row, values: narrowest[row].take()?.1 })).collect();
    if choices.is_empty() {
        notes.push(Note::left(column.name(), gaps.len(), "the column has no known value to choose from"));
    }
    choices
}
