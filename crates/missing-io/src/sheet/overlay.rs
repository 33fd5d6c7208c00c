//! What a sheet knows of a table beside its values: formulas, merged cells and codes.

use std::collections::BTreeSet;
use std::sync::Arc;

use missing_core::{Mark, Note, NoteKind, RawColumn, State, Table};

use super::markup::Area;
use crate::declared::Declared;

#[derive(Debug, Default)]
pub struct Overlay {
    pub formulas: Vec<Area>,
    pub merges: Vec<Area>,
    /// The cells whose number is shown with leading zeros.
    pub codes: Vec<(u32, u32)>,
}

impl Overlay {
    /// What is to be known of the columns of a table whose cells lie in `body`.
    pub fn declared(&self, body: &Area, columns: &[RawColumn]) -> Declared {
        let counts = |cells: &mut dyn Iterator<Item = (u32, u32)>| {
            let mut counts = vec![0; columns.len()];
            cells.for_each(|(_, column)| counts[(column - body.first().1) as usize] += 1);
            counts
        };
        let formulas = counts(&mut self.formulas.iter().flat_map(|area| area.within(body).cells()));
        let codes = counts(
            &mut self.codes.iter().copied().filter(|it| body.rows.contains(&it.0) && body.columns.contains(&it.1)),
        );
        let mostly = |counts: Vec<usize>| -> Vec<String> {
            let is_most =
                |(column, count): &(&RawColumn, usize)| count * 2 > column.series.len() - column.series.null_count();
            columns.iter().zip(counts).filter(is_most).map(|(column, _)| column.series.name().to_string()).collect()
        };
        // A sheet that only shows another has no column from which the others are made.
        let derived = Some(mostly(formulas)).filter(|derived| derived.len() < columns.len()).unwrap_or_default();
        Declared {
            labels: mostly(codes),
            set_aside: derived,
            reason: "it holds formulas, so it is neither filled nor used",
        }
    }

    /// The table's columns with a mark on each gap that is a formula or lies under a merged cell;
    /// `None` if there is no such gap.
    pub fn locked(&self, body: &Area, table: &Table) -> Option<(Vec<RawColumn>, Vec<Note>)> {
        let formulas = self.formulas.iter().flat_map(|area| area.within(body).cells());
        let covered =
            self.merges.iter().flat_map(|area| area.within(body).cells().filter(|&cell| cell != area.first()));
        let mut by_position = vec![None; table.raw_columns().len()];
        table
            .columns()
            .iter()
            .for_each(|column| column.position().into_iter().for_each(|at| by_position[at] = Some(column)));
        let (top, left) = body.first();
        let cells = formulas.chain(covered).map(|(row, column)| ((column - left) as usize, (row - top) as usize));
        let gaps: BTreeSet<_> =
            cells.filter(|&(at, row)| by_position[at].is_some_and(|it| it.states()[row].is_gap())).collect();
        let (mut columns, mut notes) = (Some(table.raw_columns().to_vec()).filter(|_| !gaps.is_empty())?, Vec::new());
        for cells in Vec::from_iter(gaps).chunk_by(|a, b| a.0 == b.0) {
            let column = &mut columns[cells[0].0];
            let marks = Arc::make_mut(&mut column.marks);
            marks.splice(..0, cells.iter().map(|&(_, row)| Mark { row, state: State::Unusable, text: None }));
            marks.sort_by_key(|mark| mark.row);
            marks.dedup_by_key(|mark| mark.row);
            let text = "with a formula that has no result, or under an empty merged cell: not a gap";
            notes.push(Note::cells(NoteKind::Reading, column.series.name(), cells.len(), text));
        }
        Some((columns, notes))
    }
}
