//! Streams one file or the parts of a folder, and joins their rows, or some of them, into one table.

use arrow_array::BooleanArray;
use arrow_select::filter::filter_record_batch;
use missing_core::{Note, RawColumn, Role, Table, TableOptions, merge_notes};

use crate::batches::BATCH_BYTES;
use crate::cells::{self, Goal, Precedent};
use crate::columnar::{self, ParquetFile, ParquetReader};
use crate::declared::Declared;
use crate::folder::Folder;
use crate::source::Input;
use crate::text::{Hints, Passage, TextReader};
use crate::witness::WitnessRows;
use crate::{Error, Format, ReadOptions, Result, Source};

/// Says which of the next rows to keep, given their number and the share of all that has been read.
pub(crate) type Draw<'a> = &'a mut dyn FnMut(usize, f64) -> Result<Vec<bool>>;

/// The table of these files, and how many rows each has. A `draw` chooses rows; those that
/// decide the type of a column are kept in any case.
pub(crate) fn gather(
    sources: &[Source],
    folder: Option<&Folder>,
    options: &ReadOptions,
    goal: Goal,
    draw: Option<Draw>,
) -> Result<(Table, Vec<usize>)> {
    let is_key = |name: &str| folder.is_some_and(|folder| folder.has_key(name));
    let (own_options, own_schema);
    let own_goal = match goal {
        Goal::Fresh(options) => {
            own_options = without(options, is_key);
            Goal::Fresh(&own_options)
        }
        Goal::Fitted(schema) => {
            let mut schema = schema.clone();
            schema.columns.iter_mut().filter(|spec| is_key(&spec.name)).for_each(|spec| spec.role = Role::Ignored);
            own_schema = schema;
            Goal::Fitted(&own_schema)
        }
    };
    let mut rows = Rows { draw, files: sources.len(), ..Rows::default() };
    for source in sources {
        let input = Input::open(source, options)?;
        rows.heights.push(0);
        match input.format {
            Format::Parquet if rows.first.is_none() => rows.add_parquet(input)?,
            Format::Csv | Format::Tsv if rows.batches.is_empty() => {
                rows.add_text(input, Hints::new(options, own_goal))?
            }
            _ => {
                return Err(Error::invalid(
                    source,
                    "the parts of a folder must be all Parquet or all CSV; move the others out",
                ));
            }
        }
    }
    let name = folder.map_or_else(|| sources[0].to_string(), |folder| folder.root.display().to_string());
    let (mut columns, reading, mut notes) = match rows.first {
        Some(mut first) => {
            (first.records.place.name, first.notes) = (name, rows.notes);
            let typed = cells::typed(
                &first.with_rows(rows.lines, rows.line_numbers),
                options,
                own_goal,
                &mut Precedent::default(),
            )?;
            (typed.columns, Some(typed.reading), typed.notes)
        }
        None => (columnar::joined(rows.batches, &name)?.into_iter().map(RawColumn::from).collect(), None, Vec::new()),
    };
    if let Some(folder) = folder {
        notes.extend(folder.add_keys(&mut columns, &rows.kept_from)?);
    }
    Ok((Declared::default().table(columns, goal, reading.as_ref())?.with_notes(notes), rows.heights))
}

/// The options for a table that lacks some of the columns.
fn without(options: &TableOptions, is_gone: impl Fn(&str) -> bool) -> TableOptions {
    let mut own = options.clone();
    for names in [
        &mut own.columns,
        &mut own.ignore,
        &mut own.categorical,
        &mut own.no_round_columns,
        &mut own.by,
        &mut own.order,
        &mut own.unit,
    ] {
        names.retain(|name| !is_gone(name));
    }
    for name in [&mut own.target, &mut own.class] {
        name.take_if(|name| is_gone(name));
    }
    own.bounds.retain(|bounds| !is_gone(&bounds.column));
    own.circular.retain(|angle| !is_gone(&angle.column));
    own.reading.tokens.retain(|token| !token.column.as_deref().is_some_and(&is_gone));
    own
}

/// The rows so far: as lines of text, or as batches.
#[derive(Default)]
struct Rows<'a> {
    draw: Option<Draw<'a>>,
    witnesses: WitnessRows,
    files: usize,
    heights: Vec<usize>,
    /// The file of each row that is kept.
    kept_from: Vec<u32>,
    first: Option<Passage>,
    lines: String,
    line_numbers: Vec<usize>,
    notes: Vec<Note>,
    batches: Vec<arrow_array::RecordBatch>,
}

impl Rows<'_> {
    fn keep(
        &mut self,
        height: usize,
        share_done: f64,
        witnesses: impl FnOnce(&mut WitnessRows) -> Result<Vec<usize>>,
    ) -> Result<Vec<bool>> {
        let file = self.heights.len() - 1;
        self.heights[file] += height;
        let mut kept = vec![true; height];
        if let Some(draw) = &mut self.draw {
            kept = draw(height, (file as f64 + share_done) / self.files as f64)?;
            witnesses(&mut self.witnesses)?.into_iter().for_each(|row| kept[row] = true);
        }
        self.kept_from.extend(kept.iter().filter(|&&is_kept| is_kept).map(|_| file as u32));
        Table::check_height(self.kept_from.len())?;
        Ok(kept)
    }

    fn add_text(&mut self, input: Input, hints: Hints) -> Result<()> {
        let mut reader = TextReader::open(input, hints)?;
        while !reader.is_done() {
            let passage = reader.passage(BATCH_BYTES)?;
            if let Some(first) = &self.first
                && (first.layout.names != passage.layout.names || first.layout.delimiter != passage.layout.delimiter)
            {
                return Err(unlike(&passage.records.place.name, &first.records.place.name));
            }
            let kept = self
                .keep(passage.records.height, reader.share_done().unwrap_or(0.0), |seen| Ok(seen.in_text(&passage)))?;
            passage.records.copy_rows(
                (0..kept.len()).filter(|&row| kept[row]),
                &mut self.lines,
                &mut self.line_numbers,
            );
            merge_notes(&mut self.notes, passage.notes.iter().cloned());
            self.first.get_or_insert_with(|| passage.with_rows(String::new(), Vec::new()));
        }
        Ok(())
    }

    fn add_parquet(&mut self, input: Input) -> Result<()> {
        let mut reader = ParquetReader::new(ParquetFile::open(input)?);
        let schema = reader.file.arrow.schema().clone();
        let names = |schema: &arrow_schema::Schema| {
            schema.fields().iter().map(|field| field.name().clone()).collect::<Vec<_>>()
        };
        if self.batches.first().is_some_and(|first| names(first.schema_ref()) != names(&schema)) {
            return Err(unlike(&reader.file.name, "the first part"));
        }
        self.batches.push(arrow_array::RecordBatch::new_empty(schema));
        while !reader.is_done() {
            let columns = reader.batch(BATCH_BYTES)?;
            let kept = self.keep(columns.height(), reader.share_done(), |seen| seen.in_columns(&columns.raw()?))?;
            let (kept, mut start) = (BooleanArray::from(kept), 0);
            for batch in &columns.batches {
                self.batches.push(filter_record_batch(batch, &kept.slice(start, batch.num_rows()))?);
                start += batch.num_rows();
            }
        }
        Ok(())
    }
}

fn unlike(part: &str, first: &str) -> Error {
    Error::invalid(part, format!("its columns differ from those of {first}; a folder must hold the parts of one table"))
}
