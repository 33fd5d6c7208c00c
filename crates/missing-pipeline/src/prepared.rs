//! The table as a plan learns from it: without strays, with its lost times, and with the units that it must keep to.

use missing_core::{ColumnFills, Fill, Filled, Fills, Patch, Result, Role, Source, Table};

use crate::{DEFAULT_METHOD, Method, Plan};

/// The name of the method in the summary of a restored time.
const BY_GRID: &str = "grid";

pub(crate) struct Prepared {
    /// What the methods see.
    pub table: Table,
    /// The same before any time was restored.
    source: Table,
    restored: Vec<Patch>,
}

impl Plan {
    /// The structure is sought here, so that the summary has it.
    pub(crate) fn prepared(&self, table: &Table) -> Result<Prepared> {
        let mut source = table.without_strays()?;
        if self.follows_order() {
            source = source.with_found(&[Role::Unit]);
            // These methods follow no time that is only found, so the summary must name none.
            source = if self.uses_other_columns() { source } else { source.as_declared() };
        }
        if self.follows_order() || self.uses_other_columns() {
            source.structure();
        }
        let restored = self.restored_times(&source)?;
        let table = source.writing(&restored)?;
        if !restored.is_empty() {
            table.structure();
        }
        Ok(Prepared { table, source, restored })
    }

    /// Whether some method reads a gap's neighbours in the order of the rows.
    pub fn follows_order(&self) -> bool {
        self.methods().any(Method::follows_order)
    }

    /// The lost times that the grid decides, in the columns that are left to the default method.
    fn restored_times(&self, table: &Table) -> Result<Vec<Patch>> {
        if self.method.name() != DEFAULT_METHOD {
            return Ok(Vec::new());
        }
        let (own, fills_all) = (self.own_methods(table)?, table.with_role(Role::Predictor).is_none());
        let is_to_fill = |patch: &Patch| match table.column(patch.column).role() {
            Role::Feature => own.iter().all(|own| own.0 != patch.column || own.2.name() == DEFAULT_METHOD),
            role => role == Role::Order && fills_all,
        };
        Ok(table.lost_times().into_iter().filter(is_to_fill).collect())
    }
}

impl Prepared {
    /// Settles the fills of [`table`](Self::table) together with the restored times.
    pub fn settle(&self, mut fills: Fills) -> Filled {
        for patch in &self.restored {
            let cells = patch.rows.iter().zip(&patch.values).map(|(&row, &time)| Fill::new(row, time, Source::Law));
            let mut all = ColumnFills::new(patch.column, BY_GRID, cells.collect());
            all.remarks.extend(patch.rows.iter().map(|&row| (row, "the free step of the time's grid".into())));
            all.new_labels = patch.labels[self.source.column(patch.column).levels().len()..].to_vec();
            let guessed = fills.columns.extract_if(.., |fills| fills.column == patch.column);
            for guessed in guessed.filter(|guessed| !guessed.fills.is_empty()) {
                all.method = format!("{BY_GRID}+{}", guessed.method);
                (all.held_out, all.confidence) = (guessed.held_out, guessed.confidence);
                all.fills.extend(guessed.fills);
                all.remarks.extend(guessed.remarks);
                all.new_labels.extend(guessed.new_labels);
            }
            fills.columns.push(all);
        }
        Filled::settle(&self.source, fills)
    }
}
