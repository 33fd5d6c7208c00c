//! The parts of a folder batch by batch, each with the columns of its partition.

use std::sync::Arc;

use missing_core::{Kind, NoteKind, Patch, Revision, Role, Schema, Series, Table};

use super::Folder;
use crate::document::Original;
use crate::{Batches, Document, Error, Result, Source, stamp};

/// A batch of one part, as its file has it.
#[derive(Debug)]
pub(crate) struct Part {
    pub folder: Arc<Folder>,
    pub number: usize,
    pub document: Document,
}

impl Part {
    /// A revision of `table`, which has the keys too, as one of the part's own columns. With
    /// `adds_keys` those become columns of the file.
    pub fn own_share(&self, table: &Table, revision: &Revision, adds_keys: bool) -> Result<Revision> {
        let (own_width, mut share) = (self.document.table.raw_columns().len(), revision.clone());
        let is_own = |patch: &Patch| table.column(patch.column).position().is_some_and(|position| position < own_width);
        if let Some(patch) = share.patches.iter().find(|patch| !is_own(patch) && !patch.rows.is_empty()) {
            let problem = format!(
                "column {:?} is a key of the partitions, so it cannot change",
                table.column(patch.column).name()
            );
            return Err(Error::invalid(self.folder.root.display(), problem));
        }
        share.patches.retain(is_own);
        if adds_keys {
            let height = revision.height(table);
            let key = |key: &missing_core::RawColumn| {
                if table.height() == 0 { key.series.clone() } else { key.series.new_from_index(0, height) }
            };
            share.trailing.splice(..0, table.raw_columns()[own_width..].iter().map(key));
        }
        Ok(share)
    }
}

pub(crate) struct PartBatches {
    folder: Arc<Folder>,
    schema: Schema,
    number: usize,
    batches: Option<Batches>,
}

impl PartBatches {
    pub fn new(folder: Arc<Folder>, schema: &Schema) -> Self {
        Self { folder, schema: schema.clone(), number: 0, batches: None }
    }

    pub fn is_done(&self) -> bool {
        self.number == self.folder.parts.len()
    }

    pub fn share_done(&self) -> f64 {
        let within = self.batches.as_ref().and_then(Batches::share_done).unwrap_or(0.0);
        (self.number as f64 + within) / self.folder.parts.len() as f64
    }

    pub fn batch(&mut self, bytes: usize) -> Result<Document> {
        let (folder, number) = (self.folder.clone(), self.number);
        let source = Source::Path(folder.root.join(&folder.parts[number].path));
        let mut batches = match self.batches.take() {
            Some(batches) => batches,
            None => self.open(&source)?.with_batch_bytes(bytes),
        };
        let document = batches.next().unwrap_or_else(|| Err(stamp::changed(&source.to_string())))?;
        self.number += usize::from(batches.is_done());
        self.batches = Some(batches).filter(|batches| !batches.is_done());
        let mut columns = document.table.raw_columns().to_vec();
        let mut notes = folder.add_keys(&mut columns, &vec![number as u32; document.table.height()])?;
        let is_of_reader = |kind| matches!(kind, NoteKind::Reading | NoteKind::Suggestion);
        notes.extend(document.table.notes().iter().filter(|note| is_of_reader(note.kind)).cloned());
        let table = Table::from_columns_for(columns, &self.schema)?.with_notes(notes);
        Ok(Document {
            table,
            origin: document.origin.clone(),
            original: Original::Part(Part { folder, number, document }.into()),
        })
    }

    fn open(&self, source: &Source) -> Result<Batches> {
        self.folder.parts[self.number].stamp.iter().try_for_each(|stamp| stamp.check(&source.to_string()))?;
        let mut own = self.schema.clone();
        own.columns
            .iter_mut()
            .filter(|spec| self.folder.has_key(&spec.name))
            .for_each(|spec| spec.role = Role::Ignored);
        Batches::open(source, &self.folder.options, &own)
    }
}

impl Folder {
    /// Hands each batch of each part to `write`, with its share of a revision of the whole table.
    pub fn revise(
        self: &Arc<Self>,
        table: &Table,
        heights: &[usize],
        revision: &Revision,
        write: &mut dyn FnMut(&Document, &Revision) -> Result<()>,
    ) -> Result<()> {
        if revision.rows.is_some() {
            return Err(Error::invalid(
                self.root.display(),
                "its parts stay apart only when all rows stay; give the output a file",
            ));
        }
        let mut schema = table.schema();
        for (at, spec) in schema.columns.iter_mut().enumerate() {
            spec.role =
                if revision.patches.iter().any(|patch| patch.column == at) { Role::Feature } else { Role::Ignored };
        }
        // A fraction in one part makes its column hold fractions in all.
        let widens = |patch: &Patch| {
            table.column(patch.column).kind() == Kind::Integer && patch.values.iter().any(|it| it.fract().abs() > 0.0)
        };
        let widens: Vec<bool> = revision.patches.iter().map(widens).collect();
        let (mut parts, mut start) = (PartBatches::new(self.clone(), &schema), 0);
        while !parts.is_done() {
            let number = parts.number;
            let batch = parts.batch(usize::MAX)?;
            let (height, end) = (batch.table.height(), start + batch.table.height());
            if height != heights[number] {
                return Err(stamp::changed(&self.root.join(&self.parts[number].path).display().to_string()));
            }
            let patch = |(patch, &widen): (&Patch, &bool)| {
                let [from, to] = [start, end].map(|row| patch.rows.partition_point(|&it| it < row));
                let rows = patch.rows[from..to].iter().map(|row| row - start).collect();
                Patch {
                    column: patch.column,
                    rows,
                    values: patch.values[from..to].into(),
                    labels: patch.labels.clone(),
                    widen,
                }
            };
            let added = |columns: &[Series]| columns.iter().map(|series| series.slice(start as i64, height)).collect();
            let patches = revision.patches.iter().zip(&widens).map(patch).collect();
            write(
                &batch,
                &Revision {
                    rows: None,
                    patches,
                    leading: added(&revision.leading),
                    trailing: added(&revision.trailing),
                },
            )?;
            start = end;
        }
        Ok(())
    }
}
