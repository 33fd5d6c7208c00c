//! From a reader's columns to a table, with what the file itself declares of them.

use missing_core::{Note, NoteKind, RawColumn, Reading, Table, TableOptions};

use crate::Result;
use crate::cells::Goal;

/// What a file says of its columns. The user's options go before it, and so does a model.
#[derive(Default)]
pub(crate) struct Declared {
    /// The columns whose numbers are labels.
    pub labels: Vec<String>,
    /// The columns that are carried through and not used, and why.
    pub set_aside: Vec<String>,
    pub reason: &'static str,
}

impl Declared {
    /// `reading` has the decisions by which text was read.
    pub fn table(&self, columns: Vec<RawColumn>, goal: Goal, reading: Option<&Reading>) -> Result<Table> {
        let options = match goal {
            Goal::Fitted(schema) => return Ok(Table::from_columns_for(columns, schema)?),
            Goal::Fresh(options) => options,
        };
        let mut options =
            options.resolved(&columns.iter().map(|raw| raw.series.name().as_str()).collect::<Vec<_>>())?;
        if let Some(reading) = reading {
            options.reading = Reading { tokens: options.reading.tokens, ..reading.clone() };
        }
        let set_aside: Vec<&String> = self.set_aside.iter().filter(|name| !has_role(&options, name)).collect();
        options.ignore.extend(set_aside.iter().copied().cloned());
        options.categorical.extend_from_slice(&self.labels);
        let notes = set_aside.iter().map(|name| Note::column(NoteKind::SetAside, name, self.reason)).collect();
        Ok(Table::from_columns(columns, &options)?.with_notes(notes))
    }
}

fn has_role(options: &TableOptions, name: &String) -> bool {
    let TableOptions { columns, ignore, target, class, by, order, .. } = options;
    columns
        .iter()
        .chain(ignore)
        .chain(by)
        .chain(order)
        .chain([target, class].into_iter().flatten())
        .any(|named| named == name)
}

/// The table of columns of which the file declares nothing.
pub(crate) fn table_of(columns: Vec<RawColumn>, goal: Goal) -> Result<Table> {
    Declared::default().table(columns, goal, None)
}
