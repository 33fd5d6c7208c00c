//! Adds a row for each absent step of a regular series.

use super::lost::ROWS_A_BREAK;
use super::spelling::TimeWriter;
use super::{Clock, Structure};
use crate::text::{counted, thousands};
use crate::{Error, Filled, Note, NoteKind, Patch, Result, Revision, Role, Summary, Table};

/// A table with rows for its absent steps. They hold their time, unit and group, and gaps.
///
/// ```
/// use missing_core::{Insertion, Table, TableOptions, df};
///
/// let options = TableOptions { order: vec!["day".into()], ..TableOptions::default() };
/// let table = Table::with_options(df!("day" => [1, 2, 4, 5], "sales" => [7, 9, 8, 6])?, &options)?;
/// let insertion = Insertion::of(&table)?;
/// assert_eq!(insertion.table().column(0).values(), [1.0, 2.0, 3.0, 4.0, 5.0]);
/// assert_eq!(insertion.table().column(1).gap_rows(), [2]);
/// # Ok::<(), missing_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Insertion {
    table: Table,
    /// From the given table to `table`.
    revision: Revision,
    added: usize,
}

/// A row to add.
struct NewRow {
    time: f64,
    /// The rows of its unit before and after it in time.
    neighbours: (usize, usize),
    unit: usize,
}

impl Insertion {
    /// Adds the rows within each unit's span: in their places if the rows are sorted, and else at the end. The time
    /// and units that were found count as declared in the result. It refuses a table without a regular grid.
    pub fn of(table: &Table) -> Result<Self> {
        let table = table.with_found(&[Role::Order, Role::Unit]);
        let series = table.with_roles(|_, it| if it.role() == Role::Group { Role::Unit } else { it.role() });
        let series = series.as_declared();
        // A row whose time was lost has its step already.
        let series = series.writing(&series.lost_times())?;
        let (structure, clock) = grid_of(&series)?;
        let new_rows = new_rows(structure, clock);
        let mut new_rows = placed(new_rows, structure, clock, table.height()).into_iter().peekable();
        let (mut rows, mut added, mut times) = (Vec::new(), Vec::new(), TimeWriter::new(&table, clock.time()));
        for row in 0..=table.height() {
            while let Some((_, new)) = new_rows.next_if(|new| new.0 == row) {
                times.write(rows.len(), new.time);
                added.push(rows.len());
                rows.push(new.neighbours.0);
            }
            rows.extend((row < table.height()).then_some(row));
        }
        // A new row is a copy of its neighbour, so that its unit is spelled as in the file.
        let emptied = series.indices_where(|role| !matches!(role, Role::Order | Role::Unit));
        let emptied = emptied.into_iter().filter(|&at| !added.is_empty() && table.column(at).position().is_some());
        let blanks = emptied.map(|at| Patch::new(&table, at, added.iter().map(|&row| (row, f64::NAN))));
        let patches: Vec<Patch> = blanks.chain(times.finish()).collect();
        let mut notes = table.notes().to_vec();
        let unplaced = table.height() - structure.sequences().map(<[u32]>::len).sum::<usize>();
        if unplaced > 0 && !added.is_empty() {
            let text =
                format!("an added row may stand for one of {} of unknown time or unit", counted(unplaced, "row"));
            notes.push(Note::table(NoteKind::Caution, text));
        }
        let longer = table.subset(&rows)?.writing(&patches)?.with_notes(notes);
        let revision = Revision { rows: Some(rows).filter(|_| !added.is_empty()), ..Revision::patching(patches) };
        Ok(Self { table: longer, revision, added: added.len() })
    }

    /// The longer table, for a method to fill.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The fills of [`table`](Self::table) with a summary that counts the added rows, and the change that the rows and
    /// the fills together make to the given table.
    pub fn finish(&self, filled: Filled) -> (Filled, Revision) {
        let mut revision = Revision { rows: self.revision.rows.clone(), ..filled.revision() };
        for own in &self.revision.patches {
            let Some(later) = revision.patches.iter_mut().find(|later| later.column == own.column) else {
                revision.patches.push(own.clone());
                continue;
            };
            let cells = |patch: &Patch| Vec::from_iter(patch.rows.iter().copied().zip(patch.values.iter().copied()));
            let unfilled = cells(own).into_iter().filter(|cell| later.rows.binary_search(&cell.0).is_err());
            let both = Patch::new(&self.table, own.column, unfilled.chain(cells(later)));
            (later.rows, later.values) = (both.rows, both.values);
        }
        let summary = Summary { inserted_rows: Some(self.added), ..filled.summary().clone() };
        (filled.with_summary(summary), revision)
    }
}

fn grid_of(table: &Table) -> Result<(&Structure, &Clock)> {
    let refuse = |problem: &str| Err(Error::Settings(format!("no rows can be inserted, since {problem}")));
    let timed = table.structure().and_then(|structure| Some((structure, structure.clock()?)));
    let Some((structure, clock)) = timed.filter(|timed| !timed.1.time().is_file_order()) else {
        return refuse("no column was found to be the time; name it as the order of the rows");
    };
    let name = clock.time().name(table);
    if !clock.keeps_grid() {
        return refuse(&format!("{name:?} keeps to no regular step; round the times to one, or name the units"));
    }
    if !structure.is_dense() {
        let (absent, rows) = (thousands(structure.absent_steps()), counted(table.height(), "row"));
        return refuse(&format!(
            "{name:?} would need {absent} of them beside its {rows}; look for a wrong time, or split the table at its long breaks"
        ));
    }
    Ok((structure, clock))
}

fn new_rows(structure: &Structure, clock: &Clock) -> Vec<NewRow> {
    let mut units: Vec<&[u32]> = structure.sequences().collect();
    units.sort_by_cached_key(|rows| rows.iter().min());
    let mut new_rows = Vec::new();
    for (unit, rows) in units.into_iter().enumerate() {
        for neighbours in rows.windows(2).map(|pair| (pair[0] as usize, pair[1] as usize)) {
            let times = clock.times_between(neighbours.0, neighbours.1);
            new_rows.extend(times.map(|time| NewRow { time, neighbours, unit }));
        }
    }
    new_rows
}

/// The new rows in the order of the result, each with the row that it goes before.
fn placed(new_rows: Vec<NewRow>, structure: &Structure, clock: &Clock, height: usize) -> Vec<(usize, NewRow)> {
    let pairs = || structure.sequences().flat_map(|rows| rows.windows(2));
    let time = |row: u32| clock.time().values[row as usize];
    let moves = pairs().filter(|pair| time(pair[0]) < time(pair[1]));
    let (all, falling) = moves.fold((0, 0), |(all, falling), pair| (all + 1, falling + usize::from(pair[0] > pair[1])));
    let direction = if 2 * falling > all { -1.0 } else { 1.0 };
    let is_sorted = falling.min(all - falling) <= all / ROWS_A_BREAK;
    let takes_turns = 2 * pairs().filter(|pair| pair[0].abs_diff(pair[1]) > 1).count() > all;
    let turns = (is_sorted && takes_turns).then(|| Turns::of(structure, clock, direction, height));
    let place = |new: NewRow| {
        let (before, after) = new.neighbours;
        let earliest = 1 + if direction > 0.0 { before } else { after };
        let (row, rank) = match &turns {
            _ if !is_sorted => (height, new.unit),
            Some(turns) => {
                let row = turns.place(direction * new.time, before).min(before.max(after)).max(earliest);
                (row, turns.ranks[before])
            }
            None => (earliest, new.unit),
        };
        (row, rank, new)
    };
    let mut placed: Vec<_> = new_rows.into_iter().map(place).collect();
    placed.sort_by(|a, b| {
        a.0.cmp(&b.0).then((direction * a.2.time).total_cmp(&(direction * b.2.time))).then(a.1.cmp(&b.1))
    });
    placed.into_iter().map(|(row, _, new)| (row, new)).collect()
}

/// A file that is sorted by time, in which the units take turns.
struct Turns {
    /// The latest time up to each row, negated if the file runs backwards.
    times: Vec<f64>,
    /// By row, the turn of its unit.
    ranks: Vec<usize>,
}

impl Turns {
    fn of(structure: &Structure, clock: &Clock, direction: f64, height: usize) -> Self {
        let latest = |latest: &mut f64, time: &f64| {
            *latest = latest.max(direction * time);
            Some(*latest)
        };
        let times: Vec<f64> = clock.time().values.iter().scan(f64::NEG_INFINITY, latest).collect();
        // The time with most rows shows the order of most units.
        let fullest = times.chunk_by(|a, b| a == b).rev().max_by_key(|equal| equal.len()).map(|equal| equal[0]);
        let mut ranks = vec![0; height];
        for rows in structure.sequences() {
            let turn = |&row: &u32| row as usize + if Some(times[row as usize]) == fullest { 0 } else { height };
            let rank = rows.iter().map(turn).min().unwrap_or_default();
            rows.iter().for_each(|&row| ranks[row as usize] = rank);
        }
        Self { times, ranks }
    }

    /// The row before which a time goes, for the unit of the row `of_unit`.
    fn place(&self, time: f64, of_unit: usize) -> usize {
        let (start, end) = (self.times.partition_point(|&it| it < time), self.times.partition_point(|&it| it <= time));
        start + self.ranks[start..end].partition_point(|&rank| rank < self.ranks[of_unit])
    }
}
