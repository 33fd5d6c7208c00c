//! Filling gaps: at once, by a fitted model, or several times at random.

use std::collections::HashMap;
use std::sync::Arc;

use missing_core::{Error, Filled, Insertion, Kind, Note, NoteKind, Result, Revision, Role, Schema, Summary, Table};
use missing_pipeline::{CELL_COLUMNS, FillReport, FilledCell, Imputer as _, Plan, SavedImputer, filled_cells};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::changes::Changes;
use crate::error::raising;
use crate::frame::Frame;
use crate::pages::fill_page;
use crate::placeholders;
use crate::report::{Report, json_of};
use crate::settings::Settings;
use crate::work::{interruptible, on_rows};

/// The result of filling one table.
#[pyclass(frozen, module = "missing._native")]
pub struct Filling {
    filled: Filled,
    summary: Summary,
    /// The fills and the indicator columns.
    #[pyo3(get)]
    changes: Changes,
}

impl Filling {
    fn new(filled: Filled, revision: fn(&Filled) -> Revision) -> Result<Self> {
        let changes = Changes::new(filled.source(), revision(&filled))?;
        Ok(Self { summary: filled.summary().clone(), filled, changes })
    }
}

#[pymethods]
impl Filling {
    /// The notes that must not pass unseen: not those on gaps that the user chose to leave.
    fn warnings(&self) -> Vec<String> {
        let was_to_fill = |note: &Note| {
            let column = self.summary.columns.iter().find(|column| note.column.as_ref() == Some(&column.name));
            column.is_none_or(|column| matches!(column.role, Role::Feature | Role::Identifier | Role::Key))
        };
        let matters = |note: &&Note| match note.kind {
            NoteKind::LeftUnfilled => was_to_fill(note),
            NoteKind::SetAside => note.cells > 0 && was_to_fill(note),
            NoteKind::Fallback | NoteKind::UnseenCategory | NoteKind::NotConverged | NoteKind::Caution => true,
            _ => false,
        };
        self.summary.notes.iter().filter(matters).map(Note::to_string).collect()
    }

    /// The counts and errors of each column.
    fn report(&self) -> PyResult<Report> {
        let report = FillReport::from(self.summary.clone());
        raising(|| Report::new(&report, &fill_page(&report)))
    }

    /// Each fill with its corridor, as JSON. Rows count from 0.
    fn cells(&self, py: Python<'_>) -> PyResult<String> {
        let record =
            |cell: FilledCell<'_>| Value::from_iter(CELL_COLUMNS.into_iter().zip(cell.entries(0).map(|it| json!(it))));
        py.detach(|| raising(|| json_of(&filled_cells(&self.filled).map(record).collect::<Vec<_>>())))
    }
}

/// The plan, and the table as it needs it.
pub fn planned(frame: Frame, settings: &Settings) -> Result<(Plan, Table)> {
    let plan = settings.plan()?;
    let table = frame.table(&plan.table_options(settings.table_options()?)?)?;
    Ok((plan, table))
}

/// Fills a table and keeps no model.
#[pyfunction]
pub fn impute(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Filling> {
    interruptible(py, move |run| {
        let (plan, table) = planned(frame, &settings)?;
        let run = settings.filling_run(run)?;
        if !settings.or_default::<bool>("insert_rows")? {
            return Filling::new(plan.impute(&table, &run)?, Filled::revision);
        }
        // Such cells never reach Rust, so it cannot hand their columns back with other rows.
        if let Some(name) = table.columns().iter().find(|it| it.kind() == Kind::Other).map(|it| it.name()) {
            let problem = format!("column {name:?} holds nested or binary values; drop it to insert rows");
            return Err(Error::column(name, problem));
        }
        let insertion = Insertion::of(&table)?;
        let (filled, mut revision) = insertion.finish(plan.impute(insertion.table(), &run)?);
        // The index is treated alike whether or not a step was absent.
        revision.rows.get_or_insert_with(|| (0..table.height()).collect());
        Ok(Filling { summary: filled.summary().clone(), filled, changes: Changes::new(&table, revision)? })
    })
}

/// Draws several copies.
#[pyfunction]
pub fn copies(py: Python<'_>, frame: Frame, settings: Settings) -> PyResult<Vec<Filling>> {
    interruptible(py, move |run| {
        let (plan, table) = planned(frame, &settings)?;
        let shifts: Vec<(String, f64)> = settings.or_default("shift")?;
        let stacked = plan.copies(&table, settings.or_default("copies")?, &shifts, &settings.seeded(run)?)?;
        stacked.copies.into_iter().map(|filled| Filling::new(filled, Filled::revision)).collect()
    })
}

/// A fitted imputer.
#[pyclass(frozen, module = "missing._native")]
#[derive(Clone)]
pub struct Imputer {
    model: Arc<SavedImputer>,
    identifiers: Vec<String>,
}

#[pymethods]
impl Imputer {
    /// Reads a model file. `identifiers` are not in it.
    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8], identifiers: Vec<String>) -> PyResult<Self> {
        let model = py.detach(|| raising(|| SavedImputer::from_bytes(bytes)))?;
        Ok(Self { model: Arc::new(model), identifiers })
    }

    /// Fits a model and, if `fill` is set, fills the training table too.
    #[staticmethod]
    fn fit(py: Python<'_>, frame: Frame, settings: Settings, fill: bool) -> PyResult<(Self, Option<Filling>)> {
        interruptible(py, move |run| {
            let (plan, table) = planned(frame, &settings)?;
            let run = settings.filling_run(run)?;
            let (model, filled) = match fill {
                true => plan.learn_and_impute(&table, &run).map(|(model, filled)| (model, Some(filled)))?,
                false => (plan.learn(&table, &run)?, None),
            };
            let imputer = Self { model: Arc::new(model), identifiers: placeholders::identifiers(&table) };
            let placeholders = settings.or_default("placeholders")?;
            let filling = filled.map(|filled| imputer.finish(filled, Filled::revision, placeholders)).transpose()?;
            Ok((imputer, filling))
        })
    }

    /// Fills new rows. The types of a `partition` do not depend on its cells.
    fn fill(&self, py: Python<'_>, frame: Frame, placeholders: bool, partition: bool) -> PyResult<Filling> {
        let own = self.clone();
        on_rows(py, frame.height(), move |run| {
            let filled = own.model.fill_conformed(&frame.table_for(own.model.schema())?, &run)?;
            own.finish(filled, if partition { Filled::batch_revision } else { Filled::revision }, placeholders)
        })
    }

    /// Fills new rows, scores their known cells, and looks for drift.
    fn fill_and_score(&self, py: Python<'_>, frame: Frame, placeholders: bool) -> PyResult<Filling> {
        let own = self.clone();
        on_rows(py, frame.height(), move |run| {
            let filled = own.model.fill_and_score(&frame.table_for(own.model.schema())?, &run)?;
            own.finish(filled, Filled::revision, placeholders)
        })
    }

    /// The content of its model file.
    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| raising(|| self.model.to_bytes()))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>, Vec<String>)> {
        Ok((self.to_bytes(py)?, self.identifiers.clone()))
    }

    /// The name of each fitted column; `None` for one that new rows need not have.
    #[getter]
    fn columns(&self) -> Vec<Option<String>> {
        needed_names(self.model.schema())
    }

    /// By column to fill, the labels that it may get.
    #[getter]
    fn labels(&self) -> HashMap<String, Vec<String>> {
        self.features()
            .filter(|spec| spec.kind.is_label())
            .map(|spec| (spec.name.clone(), spec.levels.to_vec()))
            .collect()
    }

    /// By column of numbers to fill, the least and the greatest that it had.
    #[getter]
    fn ranges(&self) -> HashMap<String, (f64, f64)> {
        self.features()
            .filter(|spec| spec.kind.is_number())
            .filter_map(|spec| Some((spec.name.clone(), spec.range?)))
            .collect()
    }

    /// The columns whose gaps get an indicator.
    #[getter]
    fn indicators(&self) -> Vec<String> {
        self.model.schema().columns.iter().filter(|spec| spec.indicator).map(|spec| spec.name.clone()).collect()
    }

    /// Whether a table may be cut anywhere without changing a fill.
    #[getter]
    fn is_independent_of_batch(&self) -> bool {
        self.model.is_independent_of_batch()
    }

    /// The columns that name the units, if a table may be cut between those. None name the only one.
    #[getter]
    fn units(&self) -> Option<Vec<String>> {
        let units = self.model.schema().needed().filter(|spec| matches!(spec.role, Role::Unit | Role::Group));
        self.model.needs_only_neighbours().then(|| units.map(|spec| spec.name.clone()).collect())
    }

    /// Whether the order of the rows is their time.
    #[getter]
    fn takes_row_order(&self) -> bool {
        self.model.schema().file_order
    }

    /// What to tell the user on saving.
    #[getter]
    fn saving_note(&self) -> Option<String> {
        self.model.saving_note().map(|note| note.to_string())
    }
}

impl Imputer {
    fn features(&self) -> impl Iterator<Item = &missing_core::ColumnSpec> {
        self.model.schema().columns.iter().filter(|spec| spec.role == missing_core::Role::Feature)
    }

    fn finish(&self, filled: Filled, revision: fn(&Filled) -> Revision, with_placeholders: bool) -> Result<Filling> {
        let mut filling = Filling::new(filled, revision)?;
        if with_placeholders {
            let Filling { filled, summary, changes } = &mut filling;
            placeholders::place(filled, self.model.schema(), &self.identifiers, changes, summary)?;
        }
        Ok(filling)
    }
}

/// The name of each column of a model; `None` for one that new rows need not have.
pub fn needed_names(schema: &Schema) -> Vec<Option<String>> {
    schema.columns.iter().map(|spec| spec.role.is_needed().then(|| spec.name.clone())).collect()
}
