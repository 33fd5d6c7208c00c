//! A regression with honest standard errors: draw copies for it, fit each, and pool.

use missing_core::{Error, Result, Role, Run, Table};
use missing_eval::pool::{Family, Formula, PoolReport, Regression};
use missing_sequential::{Analysis, Chained, Copies};

use crate::Method;
use crate::copies::Shifts;

const FEWEST_DEFAULT_COPIES: usize = 20;

/// What [`pool`] fits, and how it draws the gaps.
#[derive(Clone, Debug)]
pub struct PoolOptions {
    /// The regression, such as `y ~ a + b * c`.
    pub formula: String,
    /// By default, logistic for an outcome of labels and else linear.
    pub family: Option<Family>,
    /// A method that draws at random. The default is `pmm`.
    pub method: Method,
    /// By default 20, or the percentage of rows with a gap in the formula's columns if that is more.
    pub copies: Option<usize>,
    /// Amounts to add to the draws of some columns, to see whether a conclusion survives them.
    pub shifts: Vec<(String, f64)>,
    /// The share of such intervals that should hold the true value. The default is 0.95.
    pub confidence: f64,
}

impl PoolOptions {
    /// The defaults for a formula.
    pub fn new(formula: &str) -> Self {
        let method = Method::Pmm(Chained::default());
        Self { formula: formula.into(), family: None, method, copies: None, shifts: Vec::new(), confidence: 0.95 }
    }
}

/// Fits a regression by multiple imputation. Columns outside the formula help to draw its gaps.
/// The draws are not rounded.
pub fn pool(table: &Table, options: &PoolOptions, run: &Run) -> Result<PoolReport> {
    let settings = options.method.chained()?;
    if let Some(copies @ ..2) = options.copies {
        return Err(Error::parameter("copies", "2 or more", copies));
    }
    let formula = Formula::parse(&options.formula, table)?;
    let (table, reading_notes) = with_roles_for(&formula, table);
    let regression = Regression::new(&table, &formula, options.family)?;
    let shifts = Shifts::new(&table, &options.shifts)?;
    let percentage = (100.0 * regression.incomplete_share() - 1e-9).ceil() as usize;
    if percentage == 0 {
        let report = regression.pool(&[], options.confidence, run)?;
        return Ok(PoolReport { notes: [reading_notes, report.notes].concat(), ..report });
    }
    let chained = Chained {
        analysis: Some(Analysis { outcome: formula.outcome, terms: formula.terms.clone() }),
        ..settings.clone()
    };
    let Copies { mut fills, convergence } =
        chained.copies(&table, options.copies.unwrap_or(percentage.max(FEWEST_DEFAULT_COPIES)), run)?;
    let mut report = regression.pool(&fills, options.confidence, run)?;
    if !shifts.0.is_empty() {
        fills.iter_mut().for_each(|copy| shifts.apply(&table, copy));
        let unshifted = std::mem::replace(&mut report, regression.pool(&fills, options.confidence, run)?).terms;
        for term in &mut report.terms {
            term.unshifted = unshifted.iter().find(|plain| plain.term == term.term).map(|plain| plain.pooled.result);
        }
    }
    Ok(PoolReport {
        method: Some(options.method.name().into()),
        shifts: shifts.0.iter().map(|&(index, amount)| (table.column(index).name().into(), amount)).collect(),
        convergence: Some(convergence),
        notes: [reading_notes, std::mem::take(&mut fills[0].notes), report.notes].concat(),
        ..report
    })
}

/// The table in which the formula's columns are those to fill, and the notes that still hold.
fn with_roles_for(formula: &Formula, table: &Table) -> (Table, Vec<missing_core::Note>) {
    let columns = formula.columns();
    let was_identifier = |name: &str| {
        columns
            .iter()
            .map(|&index| table.column(index))
            .any(|column| column.role() == Role::Identifier && column.name() == name)
    };
    let notes =
        table.notes().iter().filter(|note| !note.column.as_deref().is_some_and(was_identifier)).cloned().collect();
    let table = table.with_roles(|index, column| match column.role() {
        _ if columns.contains(&index) => Role::Feature,
        Role::Feature => Role::Predictor,
        role => role,
    });
    (table, notes)
}
