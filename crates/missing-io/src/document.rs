//! A table together with the file that it was read from.

use std::path::PathBuf;

use missing_core::{DataFrame, Note, RawColumn, Revision, Schema, Table, TableOptions};

use crate::cells::{self, Goal, Precedent, Spelling};
use crate::columnar::{self, Parquet};
use crate::source::Input;
use crate::text::{Hints, Passage, TextReader};
use crate::{BatchWriter, Destination, Format, ReadOptions, Result, Source, Staged, arff, sheet};

/// A table that remembers how its file was written, so that it can be written the same way.
#[derive(Debug)]
pub struct Document {
    pub(crate) table: Table,
    pub(crate) origin: Origin,
    /// The text of a text file or a sheet, with the spelling of each column.
    pub(crate) text: Option<(Passage, Vec<Spelling>)>,
}

/// The file that a table came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub format: Option<Format>,
    /// Whether the user or the file's ending named the format.
    pub is_named: bool,
    pub workbook: Option<PathBuf>,
    pub sheet: Option<String>,
}

impl Origin {
    pub fn of(source: &Source, input: &Input) -> Self {
        let workbook = source.path().filter(|_| input.format.is_workbook()).map(Into::into);
        Self { format: Some(input.format), is_named: input.is_named, workbook, sheet: None }
    }
}

impl Document {
    /// Reads a whole file. Each column gets the type of its cells.
    pub fn read(source: &Source, options: &ReadOptions, table: &TableOptions) -> Result<Self> {
        Self::whole(source, Input::open(source, options)?, options, Goal::Fresh(table))
    }

    /// Reads a whole file as a model fitted on `schema` sees it: with the fitted types and tokens.
    pub fn read_for(source: &Source, options: &ReadOptions, schema: &Schema) -> Result<Self> {
        Self::whole(source, Input::open(source, options)?, options, Goal::Fitted(schema))
    }

    /// A table that came from no file, so that it can be written to one.
    pub fn from_table(table: Table) -> Self {
        Self { table, origin: Origin::default(), text: None }
    }

    /// The table.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The table alone, which frees the file's text.
    pub fn into_table(self) -> Table {
        self.table
    }

    /// Writes the revised table under a temporary name. From text to text, only the revision's
    /// cells, rows and columns change.
    pub fn stage(&self, revision: &Revision, destination: &Destination) -> Result<Staged> {
        let mut writer = BatchWriter::create(destination)?;
        writer.write(self, revision)?;
        writer.finish()
    }

    /// Writes the revised table. The file appears whole or not at all.
    pub fn write(&self, revision: &Revision, destination: &Destination) -> Result<()> {
        self.stage(revision, destination)?.commit()
    }

    pub(crate) fn whole(source: &Source, mut input: Input, options: &ReadOptions, goal: Goal) -> Result<Self> {
        let mut origin = Origin::of(source, &input);
        tracing::debug!(name = input.name, format = input.format.name(), "reading");
        match input.format {
            Format::Parquet => {
                let mut file = Parquet::open(&input.name.clone(), input.seekable()?)?;
                Table::check_height(file.height())?;
                Self::of_frame(&file.next_rows(usize::MAX)?, origin, goal)
            }
            Format::Arrow => Self::of_frame(&columnar::read_arrow(input)?, origin, goal),
            Format::Arff => {
                Ok(Self { table: table_of(arff::read(input, options, goal.reading())?, goal)?, origin, text: None })
            }
            _ => {
                let passage;
                (passage, origin.sheet) = whole_text(input, Hints::new(options, goal))?;
                Self::of_passage(passage, origin, options, goal, &mut Precedent::default())
            }
        }
    }

    pub(crate) fn of_frame(frame: &DataFrame, origin: Origin, goal: Goal) -> Result<Self> {
        let columns = frame.materialized_column_iter().cloned().map(RawColumn::from).collect();
        Ok(Self { table: table_of(columns, goal)?, origin, text: None })
    }

    pub(crate) fn of_passage(
        passage: Passage,
        origin: Origin,
        options: &ReadOptions,
        goal: Goal,
        precedent: &mut Precedent,
    ) -> Result<Self> {
        let typed = cells::typed(&passage, options, goal, precedent)?;
        let table = match goal {
            Goal::Fresh(options) => {
                table_of(typed.columns, Goal::Fresh(&TableOptions { reading: typed.reading, ..options.clone() }))
            }
            Goal::Fitted(_) => table_of(typed.columns, goal),
        };
        Ok(Self { table: table?.with_notes(typed.notes), origin, text: Some((passage, precedent.spellings.clone())) })
    }
}

impl<'a> Hints<'a> {
    pub fn new(options: &'a ReadOptions, goal: Goal<'a>) -> Self {
        Self { options, reading: goal.reading(), schema: goal.schema() }
    }
}

/// All rows of a text file, or of a sheet with its name.
pub(crate) fn whole_text(input: Input, hints: Hints) -> Result<(Passage, Option<String>)> {
    if !input.format.is_workbook() {
        return Ok((TextReader::open(input, hints)?.whole()?, None));
    }
    let sheet = sheet::read(input, hints.options)?;
    let mut passage = TextReader::of_sheet(sheet.text, sheet.place, hints)?.whole()?;
    passage.notes.splice(0..0, Vec::<Note>::from_iter(sheet.note));
    Ok((passage, Some(sheet.name)))
}

fn table_of(columns: Vec<RawColumn>, goal: Goal) -> Result<Table> {
    Ok(match goal {
        Goal::Fresh(options) => Table::from_columns(columns, options),
        Goal::Fitted(schema) => Table::from_columns_for(columns, schema),
    }?)
}
