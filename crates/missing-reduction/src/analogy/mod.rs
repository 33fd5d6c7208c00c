//! The method `analogy`: a cell is estimated from the rows and the columns most like its own.

mod estimate;
mod fit;
mod link;

use missing_core::settings::{NonExhaustive, OptionKind, OptionValue, Setting, Settings, Value};
use missing_core::text::{listed, percent};
use missing_core::{
    ColumnFills, Error, Fallback, Fill, Fills, HeldOut, Imputer, Model, Result, Run, Schema, Source, Table, Traits,
    Trust,
};
use missing_numeric::neighbours::Donors;
use serde::{Deserialize, Serialize};

use estimate::Estimates;
use link::Link;

/// Gaps that are filled between two reports of progress.
const BATCH: usize = 2048;

/// Which analogues a number is estimated from. A label always comes from rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    /// The nearest rows.
    Rows,
    /// Straight lines from the nearest columns.
    Columns,
    /// Both, favouring the one that does better on the column's known cells.
    #[default]
    Both,
    /// The plain mean of both.
    Mean,
}

impl OptionValue for Basis {
    fn kind(&self) -> OptionKind {
        OptionKind::Word("rows|columns|both|mean")
    }

    fn read(&mut self, value: &Value) -> Option<()> {
        let all = [Self::Rows, Self::Columns, Self::Both, Self::Mean];
        all.into_iter().find(|basis| basis.shown().as_deref() == value.as_str()).map(|basis| *self = basis)
    }

    fn shown(&self) -> Option<String> {
        Some(format!("{self:?}").to_lowercase())
    }
}

/// Fills gaps from similar rows and columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Analogy {
    /// Rows, columns or both.
    pub basis: Basis,
    /// Compares rows on all columns and columns on all rows, and not only on the competent ones.
    pub full: bool,
    /// The number of analogues; by default 10 rows and 3 columns.
    pub neighbors: Option<usize>,
    #[doc(hidden)]
    #[serde(skip)]
    pub non_exhaustive: NonExhaustive,
}

impl Settings for Analogy {
    fn options(&mut self) -> Vec<Setting<'_>> {
        vec![
            Setting::new(
                "analogy",
                &mut self.basis,
                "estimate from similar rows, similar columns, both, or their plain mean",
            ),
            Setting::new("full", &mut self.full, "compare on all rows and columns, not only on the most telling"),
            Setting::new("neighbors", &mut self.neighbors, "how many analogues to use [default: 10 rows, 3 columns]"),
        ]
    }
}

/// The training rows, and how each column is estimated from them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AnalogyModel {
    settings: Analogy,
    slots: Vec<Slot>,
    donors: Donors<f64>,
    /// The donors are one group of a table, so their numbers are not the table's.
    in_group: bool,
    targets: Vec<FilledColumn>,
    quality: f64,
}

/// A column of the donors.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Slot {
    column: usize,
    is_label: bool,
    mean: f64,
    deviation: f64,
}

impl Slot {
    fn standardised(&self, table: &Table, row: usize) -> f64 {
        (table.column(self.column).values()[row] - self.mean) / self.deviation
    }
}

/// A column that is associated with a target.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Partner {
    slot: usize,
    association: f64,
    /// The line over all donors, for the full analogy.
    link: Link,
}

/// A column to fill.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct FilledColumn {
    slot: usize,
    /// By falling association.
    partners: Vec<Partner>,
    typical: f64,
    row_weight: f64,
    corridor: Option<f64>,
    /// Held-out labels that were right and that were tried, by [`support_class`].
    accuracy: [(u32, u32); 4],
    held_out: Option<HeldOut>,
}

fn support_class(share_of_vote: f64) -> usize {
    [0.6, 0.8, 0.99].iter().filter(|&&limit| share_of_vote > limit).count()
}

impl Imputer for Analogy {
    type Model = AnalogyModel;

    fn traits(&self) -> Traits {
        Traits::WITH_DONORS
    }

    fn fit(&self, table: &Table, run: &Run) -> Result<AnalogyModel> {
        self.fit_columns(table, table.features(), run)
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        self.fit_columns(table, table.features_with_gaps(), run)?.apply(table, run)
    }
}

impl Model for AnalogyModel {
    fn apply(&self, table: &Table, run: &Run) -> Result<Fills> {
        let column_of = |target: &FilledColumn| self.slots[target.slot].column;
        let stage = run.stage(
            "seeking analogues",
            self.targets.iter().map(|target| table.column(column_of(target)).gap_count()).sum(),
        );
        let fill_column = |target: &FilledColumn| {
            let mut fills = ColumnFills::new(column_of(target), "analogy", Vec::new());
            (fills.held_out, fills.confidence) =
                (target.held_out, Some(self.quality).filter(|_| !self.slots[target.slot].is_label));
            for rows in table.column(fills.column).gap_rows().chunks(BATCH) {
                let all = self.estimate(
                    target,
                    rows.len(),
                    |at, slot| self.slots[slot].standardised(table, rows[at]),
                    |_| None,
                );
                for (&row, estimates) in rows.iter().zip(&all) {
                    fills.fills.push(self.fill(target, row, estimates));
                    fills.remarks.extend(self.remark(target, table, estimates).map(|remark| (row, remark)));
                }
                stage.advance(rows.len())?;
            }
            Ok(fills)
        };
        self.targets.iter().map(fill_column).collect::<Result<_>>().map(Fills::of)
    }

    fn validate(&self, schema: &Schema) -> Result<()> {
        let width = self.slots.len();
        let slot_fits = |slot: &Slot| {
            schema
                .columns
                .get(slot.column)
                .is_some_and(|spec| spec.role.predicts() && spec.kind.is_label() == slot.is_label)
        };
        let target_fits =
            |target: &FilledColumn| target.slot < width && target.partners.iter().all(|partner| partner.slot < width);
        let is_whole =
            self.donors.width() == width && self.slots.iter().all(slot_fits) && self.targets.iter().all(target_fits);
        Error::check_model(is_whole, "table of analogues")
    }
}

impl AnalogyModel {
    /// The value in the column's own units, unless there is no analogue.
    fn blend(&self, target: &FilledColumn, estimates: &Estimates) -> Option<f64> {
        let standardised = match (&estimates.rows, &estimates.columns) {
            (Some(rows), Some(columns)) => target.row_weight * rows.value + (1.0 - target.row_weight) * columns.value,
            (rows, columns) => rows.as_ref().or(columns.as_ref())?.value,
        };
        let slot = &self.slots[target.slot];
        Some(slot.mean + slot.deviation * standardised)
    }

    fn fill(&self, target: &FilledColumn, row: usize, estimates: &Estimates) -> Fill {
        let Some(value) = self.blend(target, estimates) else {
            return Fill::new(row, target.typical, Source::Fallback(Fallback::NoDonors));
        };
        let is_exact = estimates.columns.as_ref().is_some_and(|columns| columns.is_exact);
        let source = if is_exact && (estimates.rows.is_none() || target.row_weight < 1e-6) {
            Source::Law
        } else {
            Source::Model
        };
        let trust = match (&estimates.rows, target.corridor) {
            (Some(vote), _) if self.slots[target.slot].is_label => {
                let (right, tried) = target.accuracy[support_class(vote.support)];
                Trust::Probability((f64::from(right) + 1.0) / (f64::from(tried) + 2.0))
            }
            (_, Some(width)) => Trust::Corridor { low: value - width, high: value + width },
            (_, None) => Trust::Unknown,
        };
        Fill { row, value, source, trust }
    }

    /// The analogues, and each kind's weight where there are both.
    fn remark(&self, target: &FilledColumn, table: &Table, estimates: &Estimates) -> Option<String> {
        const SHOWN: usize = 4;
        let rows = estimates.rows.as_ref().map(|rows| {
            let numbers: Vec<String> = rows.analogues.iter().map(|donor| (donor + 1).to_string()).collect();
            format!("rows {}{}", listed(&numbers, SHOWN), if self.in_group { " of the group" } else { "" })
        });
        let columns = estimates.columns.as_ref().map(|columns| {
            let names: Vec<&str> =
                columns.analogues.iter().map(|&slot| table.column(self.slots[slot].column).name()).collect();
            format!("columns {}", listed(&names, SHOWN))
        });
        match (rows, columns) {
            (Some(rows), Some(columns)) => {
                Some(format!("{} {rows}; {} {columns}", percent(target.row_weight), percent(1.0 - target.row_weight)))
            }
            (rows, columns) => rows.or(columns),
        }
    }
}
