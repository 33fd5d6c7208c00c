//! Reads only those columns of a Parquet file that a method needs. The others are copied as bytes.

use std::sync::Arc;

use missing_core::{ColumnSummary, Filled, Fills, Note, NoteKind, Role, Summary, Table, TableOptions};
use rayon::prelude::*;

use super::{ParquetFile, ParquetReader};
use crate::cells::Goal;
use crate::document::{Document, Origin};
use crate::output::Output;
use crate::sample::BYTES_A_CELL;
use crate::source::Input;
use crate::{Destination, Error, Format, ReadOptions, Result, Source};

/// A smaller table is read in less time than it takes to choose.
const FEWEST_CELLS: usize = 1 << 20;
/// The columns that are not read are described by the rows that would fill this much text.
const HEAD_BYTES: usize = 1 << 20;

/// The columns of a large Parquet file that have gaps to fill, for a method that fills each column
/// from its own cells.
pub struct Selection {
    file: Arc<ParquetFile>,
    origin: Origin,
    options: TableOptions,
    /// The first rows of all columns.
    head: Table,
    is_named: Vec<bool>,
    /// The gaps of each column that is not named.
    gaps: Vec<usize>,
    /// Whether those leave out the NaNs that the file's statistics do not count.
    is_guess: bool,
}

impl Selection {
    /// Chooses the columns to read: those with gaps to fill, and those that `table` or `also` names.
    /// `None` unless a large Parquet file is to become Parquet again.
    pub fn new(
        source: &Source,
        options: &ReadOptions,
        table: &TableOptions,
        also: &[&str],
        destination: &Destination,
    ) -> Result<Option<Self>> {
        if source.size().is_none() || table.reading.tokens.iter().any(|token| token.column.is_none()) {
            return Ok(None);
        }
        let input = Input::open(source, options)?;
        if input.format != Format::Parquet || destination.format_for(Some(Format::Parquet))? != Format::Parquet {
            return Ok(None);
        }
        let (origin, file) = (Origin::of(&input), ParquetFile::open(input)?);
        if file.height().saturating_mul(file.width()) < FEWEST_CELLS {
            return Ok(None);
        }
        let head = Table::from_columns(ParquetReader::new(file.clone()).batch(HEAD_BYTES)?.raw()?, table)?;
        let mut is_named = vec![false; file.width()];
        for name in table.clone().names_mut().map(|name| name.as_str()).chain(also.iter().copied()) {
            // An unknown name gets its message when the file is read whole.
            let Ok(place) = head.index_of(name) else { return Ok(None) };
            is_named[place] = true;
        }
        // What has gone into a pipe cannot be taken back.
        let is_guess = destination.path.as_deref().is_some_and(Output::is_drafted);
        let mut selection = Self { file, origin, options: table.clone(), head, is_named, gaps: Vec::new(), is_guess };
        selection.gaps = selection.count_gaps(!is_guess)?;
        Ok(Some(selection))
    }

    /// About how many bytes it takes to hold these columns.
    pub fn memory_needed(&self) -> u64 {
        let places = self.places();
        let leaves = || places.iter().flat_map(|&place| self.file.leaves(place));
        let stored = |group| leaves().map(|leaf| self.file.chunk(group, leaf).uncompressed_size() as f64).sum::<f64>();
        let cells = self.file.height() as f64 * places.len() as f64;
        (self.file.groups().map(stored).sum::<f64>() + cells * BYTES_A_CELL) as u64
    }

    /// Hands a document of these columns to `stage`, which fills it and stages it as Parquet. Meanwhile the
    /// other columns are searched for NaN. If that finds more to fill, the result is dropped and
    /// `None` returned; the selection is right from then on.
    pub fn stage<T: Send, E: From<Error> + Send>(
        &mut self,
        stage: impl FnOnce(&Document) -> Result<T, E> + Send,
    ) -> Result<Option<T>, E> {
        let places = self.places();
        let read =
            || Document::of_columns(self.file.read(places.clone())?, self.origin.clone(), Goal::Fresh(&self.options));
        let (staged, gaps) =
            rayon::join(|| stage(&read()?), || self.is_guess.then(|| self.count_gaps(true)).transpose());
        if let Some(gaps) = gaps? {
            (self.gaps, self.is_guess) = (gaps, false);
        }
        Ok(Some(staged?).filter(|_| self.places() == places))
    }

    /// Adds the columns that were not read to the summary of a filling.
    pub fn complete(&self, summary: &mut Summary) {
        let (places, described) = (self.places(), Filled::settle(&self.head, Fills::default()));
        let others =
            described.summary().columns.iter().enumerate().filter(|(place, _)| places.binary_search(place).is_err());
        for (place, column) in others {
            let (name, gaps) = (&column.name, self.gaps[place]);
            summary.columns.insert(place.min(summary.columns.len()), ColumnSummary { gaps, ..column.clone() });
            let is_reason =
                |note: &&Note| note.kind == NoteKind::SetAside && note.cells == 0 && note.column.as_ref() == Some(name);
            summary.notes.extend(self.head.notes().iter().filter(is_reason).cloned());
            if gaps > 0 && column.role != Role::Feature {
                summary.notes.push(Note::left(name, gaps, format!("the column is {}", column.role.description())));
            }
        }
    }

    /// The columns to read; one at least, which gives the table its height.
    fn places(&self) -> Arc<[usize]> {
        let is_read =
            |&place: &usize| self.is_named[place] || (self.gaps[place] > 0 && self.options.columns.is_empty());
        Some((0..self.file.width()).filter(is_read).collect::<Arc<[usize]>>())
            .filter(|all| !all.is_empty())
            .unwrap_or([0].into())
    }

    fn count_gaps(&self, seeks_nans: bool) -> Result<Vec<usize>> {
        let gaps =
            |(place, &is_named): (usize, &bool)| if is_named { Ok(0) } else { self.file.count_gaps(place, seeks_nans) };
        self.is_named.par_iter().enumerate().map(gaps).collect()
    }
}
