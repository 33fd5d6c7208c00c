//! Methods that take a fill from the nearest rows: `closest-fit` and `knn`.
//!
//! Closest fit is Grzymala-Busse's: a gap costs 1, also when both rows have it, and the earliest of
//! equally near rows gives the value, so the order of the rows can matter. `knn` is KNNimpute
//! (Troyanskaya and others 2001) as scikit-learn has it, on standardised numbers, with unequal labels as far apart as one-hot codes are.

use missing_core::settings::{NonExhaustive, Setting, Settings};
use missing_core::{
    Column, ColumnFills, ColumnSpec, Error, Fallback, Fill, Fills, Imputer, Model, Result, Run, Schema, Source, Table,
    Traits,
};
use missing_numeric::encoding::Scale;
use missing_numeric::neighbours::{Donors, Metric, Neighbour, Probe, Search, Term};
use missing_numeric::statistics;
use serde::{Deserialize, Serialize};

/// Rows searched between two reports of progress.
const ROWS_A_REPORT: usize = 2048;
const MOST_NEIGHBOURS: usize = 10_000;

/// Copies each gap's value from the nearest row that knows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClosestFit;

impl Settings for ClosestFit {}

/// Fills each gap with the mean, or the commonest label, of the nearest rows that know it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Knn {
    /// The number of rows, from 1 to 10,000; 5 by default.
    pub neighbors: usize,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl Default for Knn {
    fn default() -> Self {
        Self { neighbors: 5, non_exhaustive: NonExhaustive::default() }
    }
}

impl Settings for Knn {
    fn options(&mut self) -> Vec<Setting<'_>> {
        vec![Setting::new("neighbors", &mut self.neighbors, "how many neighbours to use")]
    }
}

/// The training rows, and how they are compared.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DonorModel {
    /// `None` for closest fit.
    neighbors: Option<usize>,
    attributes: Vec<Attribute>,
    donors: Donors<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Attribute {
    column: usize,
    /// The factor on a difference; `None` if values are only equal or not.
    weight: Option<f64>,
    /// The mean or mode, if the column is one to fill and has a known value.
    typical: Option<f64>,
}

impl DonorModel {
    fn new(table: &Table, neighbors: Option<usize>, weight_of: impl Fn(&Column) -> Option<f64>) -> Self {
        let features = table.features();
        let attribute = |column: usize| {
            let cells = table.column(column);
            let typical = features.binary_search(&column).ok().and_then(|_| statistics::typical(cells));
            Attribute {
                column,
                weight: weight_of(cells).filter(|weight| weight.is_normal() && cells.kind().is_quantity()),
                typical,
            }
        };
        let attributes: Vec<Attribute> = table.predictors().into_iter().map(attribute).collect();
        let rows = if attributes.is_empty() { 0 } else { table.height() };
        let donors = Donors::new(rows, attributes.len(), |row, at| table.column(attributes[at].column).values()[row]);
        Self { neighbors, attributes, donors }
    }

    fn search(&self, table: &Table, row: usize) -> Search {
        let mut search = Search::default();
        for (column, attribute) in self.attributes.iter().enumerate() {
            let cells = table.column(attribute.column);
            let (term, weight, absent) = match (self.neighbors, attribute.weight) {
                (Some(_), Some(weight)) => (Term::Squared, weight, 0.0),
                (Some(_), None) => (Term::Unequal, 2.0, 0.0),
                (None, Some(weight)) => (Term::Capped, weight, 1.0),
                (None, None) => (Term::Unequal, 1.0, 1.0),
            };
            match cells.get(row) {
                Some(value) => search.probes.push(Probe { column, value, term, weight, absent }),
                None if attribute.typical.is_some() && cells.states()[row].is_gap() => search.wanted.push(column),
                None => {}
            }
        }
        search
    }

    fn fill(&self, spec: &ColumnSpec, at: usize, row: usize, search: &Search, found: &[Neighbour]) -> Fill {
        let values: Vec<f64> = found.iter().map(|found| self.donors.cell(found.donor, at)).collect();
        let (value, source) = match found {
            [] => {
                let reason = if search.probes.is_empty() { Fallback::NoPredictors } else { Fallback::NoDonors };
                (self.attributes[at].typical, Source::Fallback(reason))
            }
            [only] => (Some(values[0]), Source::Donor(only.donor as u32)),
            // A tied vote goes to the label of the nearer row.
            _ if spec.kind.is_label() => (
                statistics::tally(&values).into_iter().rev().max_by_key(|counted| counted.1).map(|counted| counted.0),
                Source::Model,
            ),
            _ => (statistics::mean(&values), Source::Model),
        };
        Fill::new(row, value.unwrap_or(f64::NAN), source)
    }
}

impl Model for DonorModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let (method, metric) = match self.neighbors {
            Some(neighbors) => ("knn", Metric { per_shared_cell: true, ..Metric::sum(neighbors) }),
            None => ("closest-fit", Metric { tolerance: 1e-9, ..Metric::sum(1) }),
        };
        let column_of = |at: usize| table.column(self.attributes[at].column);
        let has_gap = |&row: &usize| {
            (0..self.attributes.len())
                .any(|at| self.attributes[at].typical.is_some() && column_of(at).states()[row].is_gap())
        };
        let rows: Vec<usize> = (0..table.height()).filter(has_gap).collect();
        let stage = run.stage("finding neighbours", rows.len());
        let mut columns: Vec<ColumnFills> =
            self.attributes.iter().map(|attribute| ColumnFills::new(attribute.column, method, Vec::new())).collect();
        for rows in rows.chunks(ROWS_A_REPORT) {
            let fill_row = |index: usize, search: &Search, lists: &[Vec<Neighbour>]| -> Vec<(usize, Fill)> {
                search
                    .wanted
                    .iter()
                    .zip(lists)
                    .map(|(&at, found)| (at, self.fill(column_of(at).spec(), at, rows[index], search, found)))
                    .collect()
            };
            let filled = self.donors.search_each(rows.len(), metric, |index| self.search(table, rows[index]), fill_row);
            filled.into_iter().flatten().for_each(|(at, fill)| columns[at].fills.push(fill));
            stage.advance(rows.len())?;
        }
        Ok(Fills::of(columns))
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let fits =
            |attribute: &Attribute| schema.columns.get(attribute.column).is_some_and(|spec| spec.role.predicts());
        let counted = self.neighbors.is_none_or(|neighbors| (1..=MOST_NEIGHBOURS).contains(&neighbors));
        Error::check_model(
            counted && self.attributes.iter().all(fits) && self.donors.width() == self.attributes.len(),
            "list of donors",
        )
    }
}

impl Imputer for ClosestFit {
    type Model = DonorModel;

    fn traits(&self) -> Traits {
        Traits::WITH_DONORS
    }

    fn fit(&self, table: &Table, _: &Run) -> Result<DonorModel> {
        // The range is the whole table's, also within a group.
        Ok(DonorModel::new(table, None, |column| column.spec().range.map(|(low, high)| (high - low).recip())))
    }
}

impl Imputer for Knn {
    type Model = DonorModel;

    fn traits(&self) -> Traits {
        Traits::WITH_DONORS
    }

    fn fit(&self, table: &Table, _: &Run) -> Result<DonorModel> {
        if !(1..=MOST_NEIGHBOURS).contains(&self.neighbors) {
            return Err(Error::parameter("neighbors", "from 1 to 10000", self.neighbors));
        }
        Ok(DonorModel::new(table, Some(self.neighbors), |column| Some(Scale::plain(column.values()).unit().powi(-2))))
    }
}
