//! A table together with the file that it was read from.

use missing_core::{Revision, Schema, Table, TableOptions};

use crate::cells::{self, Goal, Precedent, Spelling};
use crate::columnar::{self, Columns, ParquetFile};
use crate::declared::{Declared, table_of};
use crate::folder::{Folder, Part};
use crate::labelled::{self, Dataset};
use crate::packing::Packing;
use crate::sheet::{self, Book, Sheet};
use crate::source::Input;
use crate::stamp::Stamp;
use crate::text::{Hints, Passage, TextReader};
use crate::{BatchWriter, Destination, Format, ReadOptions, Result, Source, Staged, arff, json};

/// A table that remembers its file, so that the file can be written again with only some cells changed.
#[derive(Debug)]
pub struct Document {
    pub(crate) table: Table,
    pub(crate) origin: Origin,
    pub(crate) original: Original,
}

/// The file that a table came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub format: Option<Format>,
    /// Whether the user or the file's ending named the format.
    pub is_named: bool,
    pub packing: Option<Packing>,
    pub stamp: Option<Stamp>,
    pub sheet: Option<String>,
}

/// What is kept of that file.
#[derive(Debug)]
pub(crate) enum Original {
    None,
    /// The text of a text file or a sheet, with the spelling of each column.
    Text(Passage, Vec<Spelling>, Option<Box<Book>>),
    Json(json::Objects, Vec<Spelling>),
    Columns(Columns),
    Dataset(Dataset),
    /// All parts of a folder, with the rows of each.
    Folder(std::sync::Arc<Folder>, Vec<usize>),
    Part(Box<Part>),
}

impl std::borrow::Borrow<Table> for Document {
    fn borrow(&self) -> &Table {
        &self.table
    }
}

impl Origin {
    pub fn of(input: &Input) -> Self {
        let Input { format, is_named, packing, .. } = *input;
        Self { format: Some(format), is_named, packing, stamp: input.stamp.clone(), sheet: None }
    }
}

impl Document {
    /// Reads a whole file, or all parts of a folder. Each column gets the type of its cells.
    pub fn read(source: &Source, options: &ReadOptions, table: &TableOptions) -> Result<Self> {
        Self::open(source, options, Goal::Fresh(table))
    }

    /// Reads a whole file as a model fitted on `schema` sees it: with the fitted types and tokens.
    pub fn read_for(source: &Source, options: &ReadOptions, schema: &Schema) -> Result<Self> {
        Self::open(source, options, Goal::Fitted(schema))
    }

    /// A table that came from no file, so that it can be written to one.
    pub fn from_table(table: Table) -> Self {
        Self { table, origin: Origin::default(), original: Original::None }
    }

    /// The table.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The table alone, which frees what is kept of the file.
    pub fn into_table(self) -> Table {
        self.table
    }

    /// Writes the revised table under a temporary name. In the format that it was read in, only the
    /// revision's cells, rows and columns change.
    pub fn stage(&self, revision: &Revision, destination: &Destination) -> Result<Staged> {
        let mut writer = BatchWriter::create(destination)?;
        writer.write(self, revision)?;
        writer.finish()
    }

    /// Writes the revised table. The file appears whole or not at all.
    pub fn write(&self, revision: &Revision, destination: &Destination) -> Result<()> {
        self.stage(revision, destination)?.commit()
    }

    fn open(source: &Source, options: &ReadOptions, goal: Goal) -> Result<Self> {
        match source.folder() {
            Some(path) => Folder::list(path, options)?.whole(goal),
            None => Self::whole(Input::open(source, options)?, options, goal),
        }
    }

    pub(crate) fn whole(input: Input, options: &ReadOptions, goal: Goal) -> Result<Self> {
        let (origin, hints) = (Origin::of(&input), Hints::new(options, goal));
        tracing::debug!(name = input.name, format = input.format.name(), "reading");
        match input.format {
            Format::Csv | Format::Tsv => Self::of_passage(
                TextReader::open(input, hints)?.whole()?,
                origin,
                options,
                goal,
                &mut Precedent::default(),
            ),
            Format::Xlsx | Format::Xls | Format::Ods => {
                Self::of_sheet(sheet::read(input, hints)?, origin, options, goal)
            }
            Format::JsonLines => Self::of_json(json::read(input, options, goal)?, origin, options, goal),
            Format::Parquet => {
                let file = ParquetFile::open(input)?;
                Self::of_columns(file.read(file.all_places())?, origin, goal)
            }
            Format::Arrow | Format::ArrowStream => Self::of_columns(columnar::read_ipc(input)?, origin, goal),
            Format::Stata | Format::Spss | Format::Sas => {
                let dataset = labelled::read(input, options)?;
                let (columns, notes) = dataset.columns(goal)?;
                Ok(Self {
                    table: table_of(columns, goal)?.with_notes(notes),
                    origin,
                    original: Original::Dataset(dataset),
                })
            }
            Format::Arff => {
                let (columns, notes) = arff::read(input, options, goal.reading())?;
                Ok(Self { table: table_of(columns, goal)?.with_notes(notes), origin, original: Original::None })
            }
        }
    }

    pub(crate) fn of_columns(columns: Columns, origin: Origin, goal: Goal) -> Result<Self> {
        Ok(Self { table: table_of(columns.raw()?, goal)?, origin, original: Original::Columns(columns) })
    }

    pub(crate) fn of_passage(
        passage: Passage,
        origin: Origin,
        options: &ReadOptions,
        goal: Goal,
        precedent: &mut Precedent,
    ) -> Result<Self> {
        let typed = cells::typed(&passage, options, goal, precedent)?;
        let table = Declared::default().table(typed.columns, goal, Some(&typed.reading))?.with_notes(typed.notes);
        Ok(Self { table, origin, original: Original::Text(passage, precedent.spellings.clone(), None) })
    }

    fn of_sheet(sheet: Sheet, origin: Origin, options: &ReadOptions, goal: Goal) -> Result<Self> {
        let (Sheet { name, passage, body, overlay, book }, mut precedent) = (sheet, Precedent::default());
        let mut typed = cells::typed(&passage, options, goal, &mut precedent)?;
        let declared = overlay.declared(&body, &typed.columns);
        let mut table = declared.table(typed.columns, goal, Some(&typed.reading))?;
        if let Some((columns, notes)) = overlay.locked(&body, &table) {
            table = declared.table(columns, goal, Some(&typed.reading))?;
            typed.notes.extend(notes);
        }
        let original = Original::Text(passage, precedent.spellings, book.map(Box::new));
        Ok(Self { table: table.with_notes(typed.notes), origin: Origin { sheet: Some(name), ..origin }, original })
    }

    fn of_json(
        (objects, passage): (json::Objects, Passage),
        origin: Origin,
        options: &ReadOptions,
        goal: Goal,
    ) -> Result<Self> {
        // JSON's own numbers leave no doubt of the decimal mark.
        let (options, mut precedent) = (ReadOptions { decimal: Some('.'), ..options.clone() }, Precedent::default());
        let typed = cells::typed(&passage, &options, goal, &mut precedent)?;
        let reason = "arrays and objects are carried through and not used";
        let declared = Declared { set_aside: objects.nested.clone(), reason, ..Declared::default() };
        let table = declared.table(typed.columns, goal, Some(&typed.reading))?.with_notes(typed.notes);
        Ok(Self { table, origin, original: Original::Json(objects, precedent.spellings) })
    }
}

impl<'a> Hints<'a> {
    pub fn new(options: &'a ReadOptions, goal: Goal<'a>) -> Self {
        Self { options, reading: goal.reading(), schema: goal.schema() }
    }
}
