//! Rows by group or class.

use foldhash::HashMap;
use missing_core::{Note, NoteKind, Role, Table};

/// The rows that share each value of a column.
pub(crate) struct Partition {
    /// Each value with its rising rows, in order of first appearance.
    pub parts: Vec<(f64, Vec<usize>)>,
    /// The rows whose value is not known.
    pub outside: Vec<usize>,
}

impl Partition {
    pub fn of(keys: &[f64], rows: impl IntoIterator<Item = usize>) -> Self {
        let mut places: HashMap<u64, usize> = HashMap::default();
        let (mut parts, mut outside) = (Vec::new(), Vec::new());
        for row in rows {
            if keys[row].is_nan() {
                outside.push(row);
                continue;
            }
            let place = *places.entry(keys[row].to_bits()).or_insert_with(|| {
                parts.push((keys[row], Vec::new()));
                parts.len() - 1
            });
            parts[place].1.push(row);
        }
        Self { parts, outside }
    }
}

/// The columns that divide training rows into pools, the coarser first.
pub(crate) fn dividing_columns(table: &Table) -> Vec<usize> {
    [Role::Group, Role::Class].into_iter().flat_map(|role| table.declared_as(role)).collect()
}

/// The warning that goes with values taken from within the class.
pub(crate) fn class_caution(table: &Table) -> Option<Note> {
    let text = "the fills were made within this class and now carry the label: a classifier tested on these rows \
                will look better than it is, so split first and fill the test part as new rows";
    table.with_role(Role::Class).map(|class| Note::column(NoteKind::Caution, table.column(class).name(), text))
}
