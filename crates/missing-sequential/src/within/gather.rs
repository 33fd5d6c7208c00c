//! Joins the fills of groups into those of their table.

use std::collections::{BTreeMap, BTreeSet};

use missing_core::{ColumnFills, Fallback, Fills, HeldOut, Note, NoteKind, Source, Table, merge_notes};

/// For each feature that a group knows, by rising index, the error in that group of the whole
/// table's mean or mode. A method within groups is measured against that.
pub(super) type Baselines = Vec<(usize, f64)>;

/// What a method made of one group.
pub(super) struct Part {
    /// The group's rows in the table.
    rows: Vec<usize>,
    /// The fills, by the group's own row numbers.
    pub fills: Fills,
    pub baselines: Baselines,
}

impl Part {
    pub fn unfilled(rows: Vec<usize>) -> Self {
        Self { rows, fills: Fills::default(), baselines: Vec::new() }
    }

    /// Gives donors the row numbers that they have in the whole fitted table.
    pub fn renumber_donors(&mut self, in_table: impl Fn(usize) -> Option<u32>) {
        for fill in self.fills.columns.iter_mut().flat_map(|column| &mut column.fills) {
            if let Source::Donor(donor) = fill.source {
                fill.source = in_table(donor as usize).map_or(Source::Model, Source::Donor);
            }
        }
    }
}

/// The fills of all groups, and the gaps that wait for the whole table's.
pub(super) struct Gathered<'a> {
    table: &'a Table,
    columns: BTreeMap<usize, ColumnFills>,
    notes: Vec<Note>,
    waiting: BTreeMap<usize, BTreeSet<usize>>,
}

impl<'a> Gathered<'a> {
    /// Joins the parts; `outside` are the rows that belong to none.
    pub fn new(table: &'a Table, outside: &[usize], parts: Vec<Part>) -> Self {
        let mut gathered = Self { table, columns: BTreeMap::new(), notes: Vec::new(), waiting: BTreeMap::new() };
        let features = table.features();
        features.iter().for_each(|&column| gathered.wait(column, outside));
        for Part { rows, fills: Fills { columns, mut notes }, baselines } in parts {
            let is_filled = |index: usize| columns.iter().any(|fills| fills.column == index && !fills.fills.is_empty());
            let baseline = |index| Some(baselines[baselines.binary_search_by_key(&index, |own| own.0).ok()?].1);
            for &index in features.iter().filter(|&&index| baseline(index).is_none() && !is_filled(index)) {
                gathered.wait(index, &rows);
                notes.retain(|note| note.column.as_deref() != Some(table.column(index).name()));
            }
            merge_notes(&mut gathered.notes, notes);
            for fills in columns {
                let held_out =
                    fills.held_out.zip(baseline(fills.column)).map(|(own, baseline)| HeldOut { baseline, ..own });
                gathered.add(renumbered(ColumnFills { held_out, ..fills }, |row| rows[row]));
            }
        }
        gathered
    }

    pub fn waiting_columns(&self) -> Vec<usize> {
        self.waiting.keys().copied().collect()
    }

    pub fn waiting_rows(&self) -> Vec<usize> {
        Vec::from_iter(self.waiting.values().flatten().copied().collect::<BTreeSet<_>>())
    }

    /// Takes the waiting gaps from the whole table's fills.
    pub fn add_fallback(&mut self, whole: Fills, in_table: impl Fn(usize) -> usize) {
        // Counts of cells would take in the rows that their groups have filled.
        merge_notes(&mut self.notes, whole.notes.into_iter().filter(|note| note.cells == 0));
        for fills in whole.columns {
            let Some(waiting) = self.waiting.get(&fills.column) else { continue };
            let mut fills = renumbered(fills, &in_table);
            fills.fills.retain(|fill| waiting.contains(&fill.row));
            fills.remarks.retain(|remark| waiting.contains(&remark.0));
            let mut unmarked = 0;
            for fill in &mut fills.fills {
                match fill.source {
                    Source::Given => {}
                    // As a fallback, these would be cut to the observed range.
                    Source::Draw | Source::Law => unmarked += 1,
                    _ => fill.source = Source::Fallback(Fallback::EmptyGroup),
                }
            }
            if unmarked > 0 {
                let name = self.table.column(fills.column).name();
                merge_notes(
                    &mut self.notes,
                    [Note::cells(NoteKind::Fallback, name, unmarked, Fallback::EmptyGroup.description())],
                );
            }
            self.add(fills);
        }
    }

    pub fn finish(self) -> Fills {
        Fills { columns: self.columns.into_values().collect(), notes: self.notes }
    }

    fn wait(&mut self, column: usize, rows: &[usize]) {
        let states = self.table.column(column).states();
        for &row in rows.iter().filter(|&&row| states[row].is_gap()) {
            self.waiting.entry(column).or_default().insert(row);
        }
    }

    fn add(&mut self, mut more: ColumnFills) {
        if more.fills.is_empty() {
            return;
        }
        let Some(all) = self.columns.get_mut(&more.column) else {
            self.columns.insert(more.column, more);
            return;
        };
        for method in more.method.split('+') {
            if !all.method.split('+').any(|known| known == method) {
                all.method = format!("{}+{method}", all.method);
            }
        }
        let is_label = self.table.column(more.column).kind().is_label();
        let share = all.fills.len() as f64 / (all.fills.len() + more.fills.len()) as f64;
        all.held_out = all.held_out.into_iter().chain(more.held_out).reduce(|a, b| joined(a, b, share, is_label));
        all.confidence = all.confidence.or(more.confidence);
        all.fills.append(&mut more.fills);
        all.remarks.append(&mut more.remarks);
    }
}

fn renumbered(mut fills: ColumnFills, in_table: impl Fn(usize) -> usize) -> ColumnFills {
    fills.fills.iter_mut().for_each(|fill| fill.row = in_table(fill.row));
    fills.remarks.iter_mut().for_each(|remark| remark.0 = in_table(remark.0));
    fills
}

/// The errors over the fills of both, of which `a` has this `share`: shares of wrong labels add up, and so do squared errors.
fn joined(a: HeldOut, b: HeldOut, share: f64, is_label: bool) -> HeldOut {
    let mix = |a: f64, b: f64| share * a + (1.0 - share) * b;
    let join = |a: f64, b: f64| if is_label { mix(a, b) } else { (share.sqrt() * a).hypot((1.0 - share).sqrt() * b) };
    HeldOut {
        error: join(a.error, b.error),
        baseline: join(a.baseline, b.baseline),
        cells: a.cells.saturating_add(b.cells),
        relative_error: a.relative_error.into_iter().chain(b.relative_error).reduce(mix),
    }
}
