//! A regression with honest standard errors: draw copies for it, fit each, and pool.

use missing_core::settings::NonExhaustive;
use missing_core::{Error, Fills, Note, NoteKind, Result, Role, Run, Table};
use missing_eval::pool::{Family, Formula, PoolReport, Regression};
use missing_sequential::{Analysis, Copies};

use crate::Plan;
use crate::angles::Angles;
use crate::copies::{Shifts, draw};

const FEWEST_DEFAULT_COPIES: usize = 20;

/// What [`Plan::pool`] fits.
#[derive(Clone, Debug)]
pub struct PoolOptions {
    /// The regression, such as `y ~ a + b * c`.
    pub formula: String,
    /// By default, logistic for an outcome of labels and else linear.
    pub family: Option<Family>,
    /// By default 20, or the percentage of rows with a gap in the formula's columns if that is more.
    pub copies: Option<usize>,
    /// Amounts to add to the draws of some columns, to see whether a conclusion survives them.
    pub shifts: Vec<(String, f64)>,
    /// The share of such intervals that should hold the true value. The default is 0.95.
    pub confidence: f64,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl From<&str> for PoolOptions {
    /// The defaults for a formula.
    fn from(formula: &str) -> Self {
        let non_exhaustive = NonExhaustive::default();
        Self {
            formula: formula.into(),
            family: None,
            copies: None,
            shifts: Vec::new(),
            confidence: 0.95,
            non_exhaustive,
        }
    }
}

impl Plan {
    /// Fits a regression on the [`copies`](Self::copies) of a table, and pools it by Rubin's rules.
    /// Columns outside the formula help to draw its gaps. The draws keep to their bounds, and are not rounded.
    pub fn pool(&self, table: &Table, options: &PoolOptions, run: &Run) -> Result<PoolReport> {
        if let Some(copies @ ..2) = options.copies {
            return Err(Error::parameter("copies", "2 or more", copies));
        }
        let formula = Formula::parse(&options.formula, table)?;
        let (table, reading_notes) = with_roles_for(&formula, &table.without_strays()?)?;
        let chain = self.chain(&table, Some(analysis_of(&formula, &table)))?;
        let regression = Regression::new(&table, &formula, options.family)?;
        let shifts = Shifts::new(&table, &options.shifts)?;
        let pooled = |mut copies: Vec<Fills>| {
            copies.iter_mut().for_each(|copy| copy.settle_unrounded(&table));
            regression.pool(&copies, options.confidence, run)
        };
        let percentage = (100.0 * regression.incomplete_share() - 1e-9).ceil() as usize;
        if percentage == 0 {
            let report = pooled(Vec::new())?;
            return Ok(PoolReport { notes: [reading_notes, report.notes].concat(), ..report });
        }
        // Draws must agree with the regression, to which an angle in the formula is a number.
        let angles = Angles::among(&table, |role| role == Role::Predictor).for_draws(&table);
        let count = options.copies.unwrap_or(percentage.max(FEWEST_DEFAULT_COPIES));
        let Copies { mut fills, convergence } = draw(chain, &table, &angles, count, run)?;
        let unshifted = if shifts.0.is_empty() { Vec::new() } else { pooled(fills.clone())?.terms };
        fills.iter_mut().for_each(|copy| shifts.apply(&table, copy));
        let drawing_notes = std::mem::take(&mut fills[0].notes);
        let mut report = pooled(fills)?;
        for term in &mut report.terms {
            term.unshifted = unshifted.iter().find(|plain| plain.term == term.term).map(|plain| plain.pooled.result);
        }
        Ok(PoolReport {
            method: Some(self.draw_method()?.name().into()),
            shifts: shifts.0.iter().map(|&(index, amount)| (table.column(index).name().into(), amount)).collect(),
            convergence: Some(convergence),
            notes: [reading_notes, drawing_notes, report.notes].concat(),
            ..report
        })
    }
}

/// The regression as a chain meets it. Within one group, that column is no term.
fn analysis_of(formula: &Formula, table: &Table) -> Analysis {
    let is_drawn = |&column: &usize| table.column(column).role() == Role::Feature;
    let terms = formula.terms.iter().map(|term| term.iter().copied().filter(is_drawn).collect());
    Analysis { outcome: formula.outcome, terms: terms.collect() }
}

/// The table in which the formula's columns are those to fill, and the notes that still hold.
fn with_roles_for(formula: &Formula, table: &Table) -> Result<(Table, Vec<Note>)> {
    let indices = formula.columns();
    let with_role = |role| indices.iter().map(|&index| table.column(index)).filter(move |column| column.role() == role);
    if let Some(name) = with_role(Role::Group).find(|group| group.gap_count() > 0).map(|group| group.name()) {
        let problem =
            format!("the group {name:?} is in the formula and has gaps, which groups cannot draw; fill it first");
        return Err(Error::column(name, problem));
    }
    let was_identifier =
        |name: &str| with_role(Role::Identifier).chain(with_role(Role::Key)).any(|column| column.name() == name);
    let notes = table.notes().iter().filter(|note| !note.column.as_deref().is_some_and(was_identifier));
    let table_to_draw = table.with_roles(|index, column| match column.role() {
        Role::Group => Role::Group,
        _ if indices.contains(&index) => Role::Feature,
        Role::Feature => Role::Predictor,
        role => role,
    });
    let text = "the formula takes this angle for a plain number, and so do its draws; use its sine and cosine instead";
    let angles = indices.iter().map(|&index| table.column(index)).filter(|column| column.spec().period.is_some());
    let cautions = angles.map(|angle| Note::column(NoteKind::Caution, angle.name(), text));
    Ok((table_to_draw, notes.cloned().chain(cautions).collect()))
}
