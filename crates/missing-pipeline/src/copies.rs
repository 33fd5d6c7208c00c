//! Multiple imputation: several drawn copies of a table, stacked under the original.

use missing_core::{
    Column, Error, Filled, Fills, Grain, NamedFrom, Note, NoteKind, Patch, Result, Revision, Role, Run, Series, Table,
};
use missing_numeric::convergence::Convergence;
use missing_numeric::statistics::tally;
use missing_sequential::{Analysis, Chained, Copies};
use rayon::prelude::*;
use serde::Serialize;

use crate::angles::Angles;
use crate::scales::{scale_note, scale_setter};
use crate::{DEFAULT_DRAW_METHOD, FillReport, Method, MethodInfo, Plan};

/// The most cells of a stacked table.
const MOST_STACKED_CELLS: usize = 500_000_000;

/// Several copies of a table.
#[derive(Clone, Debug)]
pub struct Stacked {
    /// Each copy.
    pub copies: Vec<Filled>,
    /// What was drawn.
    pub report: CopiesReport,
}

/// What `impute --copies` reports.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CopiesReport {
    /// The number of copies.
    pub copies: usize,
    /// The counts of one copy, and the notes of all.
    #[serde(flatten)]
    pub fills: FillReport,
    /// Whether the chains have settled.
    pub convergence: Convergence,
}

impl Plan {
    /// Draws `count` copies. All columns share one chain, whatever their own methods. Each of
    /// `shifts` adds an amount to a column's draws, to try values that are missing not at random.
    pub fn copies(&self, table: &Table, count: usize, shifts: &[(String, f64)], run: &Run) -> Result<Stacked> {
        if let Some(target) = table.with_role(Role::Target) {
            return Err(Error::Settings(format!(
                "copies cannot have a target: inference needs the outcome {:?} as a predictor, so leave it an ordinary column",
                table.column(target).name()
            )));
        }
        let cells = count.saturating_add(1).saturating_mul(table.height()).saturating_mul(table.columns().len());
        if cells > MOST_STACKED_CELLS && count <= missing_sequential::MOST_COPIES {
            return Err(Error::TooLarge(format!(
                "{count} copies would make {cells} cells, past the limit of {MOST_STACKED_CELLS}; ask for fewer"
            )));
        }
        let table = &table.without_strays()?;
        // One chain has one set of groups, so a label that has gaps of its own cannot be one.
        let setter = scale_setter(table).filter(|&setter| table.column(setter).gap_count() == 0);
        let table = &table.with_roles(|at, column| if Some(at) == setter { Role::Group } else { column.role() });
        let shifts = Shifts::new(table, shifts)?;
        shifts.check_rounding(table)?;
        let angles = Angles::among(table, |role| matches!(role, Role::Feature | Role::Predictor)).for_draws(table);
        let Copies { mut fills, convergence } = draw(self.chain(table, None)?, table, &angles, count, run)?;
        fills.iter_mut().for_each(|copy| shifts.apply(table, copy));
        fills[0].notes.extend(setter.map(|setter| scale_note(table.column(setter))));
        let copies: Vec<Filled> = fills.into_par_iter().map(|fills| Filled::settle(table, fills)).collect();
        let report = CopiesReport { copies: count, fills: copies[0].summary().clone().into(), convergence };
        Ok(Stacked { copies, report })
    }

    /// The method of the draws for columns that have none of their own.
    pub(crate) fn draw_method(&self) -> Result<Method> {
        Ok(if self.is_chosen { self.method.clone() } else { MethodInfo::named(DEFAULT_DRAW_METHOD)?.at_defaults() })
    }

    /// The one chain of all columns, whose draws are to agree with `analysis`.
    pub(crate) fn chain(&self, table: &Table, analysis: Option<Analysis>) -> Result<Chained> {
        let mut chained = Chained { analysis, ..self.draw_method()?.chained()?.clone() };
        for (index, column, method) in self.own_methods(table)? {
            let own = method.chained().map_err(|error| column.refusal(error))?;
            let is_own = |setting: fn(&Chained) -> usize| {
                ![setting(&chained), setting(&Chained::default())].contains(&setting(own))
            };
            if is_own(|chain| chain.iterations) || is_own(|chain| chain.donors) {
                let text = "copies are drawn in one chain, so set iterations and donors for the whole plan";
                return Err(column.refusal(Error::Settings(text.into())));
            }
            chained.exceptions.push((index, own.draw));
        }
        Ok(chained)
    }
}

/// Copies of a table, in whose chain these angles are their components.
pub(crate) fn draw(mut chain: Chained, table: &Table, angles: &Angles, count: usize, run: &Run) -> Result<Copies> {
    let of_sines = Vec::from_iter(chain.exceptions.iter().filter_map(|&(at, draw)| Some((angles.sine_of(at)?, draw))));
    chain.exceptions.extend(of_sines);
    let seen = angles.components(table)?;
    let Copies { fills, convergence } = chain.copies(&seen, count, run)?;
    Ok(Copies { fills: fills.into_iter().map(|copy| angles.turn_back(table, &seen, copy)).collect(), convergence })
}

impl Stacked {
    /// The original rows as `.imp` 0 and then each copy, with `.id` numbering the rows from 1.
    /// R's `mice::as.mids` reads this layout.
    pub fn revision(&self) -> Result<Revision> {
        let revisions: Vec<Revision> = self.copies.iter().map(Filled::revision).collect();
        let (height, layers) = (self.report.fills.rows, revisions.len() + 1);
        let rows: Vec<usize> = (0..layers).flat_map(|_| 0..height).collect();
        let imp: Vec<i32> = (0..layers).flat_map(|layer| std::iter::repeat_n(layer as i32, height)).collect();
        let id: Vec<i64> = rows.iter().map(|&row| row as i64 + 1).collect();
        let mut patches: Vec<Patch> = Vec::new();
        for (copy, revision) in revisions.iter().enumerate() {
            for patch in &revision.patches {
                let at = patches.iter().position(|stacked| stacked.column == patch.column).unwrap_or(patches.len());
                if at == patches.len() {
                    patches.push(Patch { rows: Vec::new(), values: Vec::new(), ..patch.clone() });
                }
                patches[at].rows.extend(patch.rows.iter().map(|row| (copy + 1) * height + row));
                patches[at].values.extend(&patch.values);
            }
        }
        let repeated = |series: &Series| {
            (1..layers).try_fold(series.clone(), |mut all, _| all.append(series).map(drop).map(|()| all))
        };
        let trailing =
            revisions.iter().take(1).flat_map(|revision| &revision.trailing).map(repeated).collect::<Result<_, _>>()?;
        Ok(Revision {
            rows: Some(rows),
            patches,
            leading: vec![Series::new(".imp".into(), imp), Series::new(".id".into(), id)],
            trailing,
        })
    }

    /// The stacked data frame of [`revision`](Self::revision).
    pub fn frame(&self, table: &Table) -> Result<missing_core::DataFrame> {
        table.revised_frame(&self.revision()?)
    }
}

/// Amounts to add to the draws of some columns, once the chains have ended.
pub(crate) struct Shifts(pub Vec<(usize, f64)>);

impl Shifts {
    pub fn new(table: &Table, shifts: &[(String, f64)]) -> Result<Self> {
        let mut checked: Vec<(usize, f64)> = Vec::new();
        for (name, amount) in shifts {
            let index = table.index_of(name)?;
            let is_repeated = checked.iter().any(|shift| shift.0 == index);
            if let Some(reason) = obstacle(table.column(index), *amount).or(is_repeated.then_some("it is named twice"))
            {
                return Err(Error::column(name, format!("column {name:?} cannot be shifted: {reason}")));
            }
            checked.push((index, *amount));
        }
        Ok(Self(checked))
    }

    /// Rounding would undo a fractional shift of whole numbers, or make it a whole one.
    fn check_rounding(&self, table: &Table) -> Result<()> {
        let is_rounded_off = |&&(index, amount): &&(usize, f64)| {
            let grain = table.column(index).spec().grain;
            matches!(grain, Grain::Step(_)) && grain.round(amount) != amount
        };
        self.0.iter().find(is_rounded_off).map_or(Ok(()), |&(index, amount)| {
            let name = table.column(index).name();
            Err(Error::column(name, format!(
                "a shift of {amount} would be lost in the rounding of {name:?}; give a whole amount, or allow fractions"
            )))
        })
    }

    pub fn apply(&self, table: &Table, copy: &mut Fills) {
        for &(index, amount) in &self.0 {
            let own = copy.columns.iter_mut().filter(|fills| fills.column == index);
            own.flat_map(|fills| &mut fills.fills).for_each(|fill| fill.value += amount);
            let column = table.column(index);
            copy.notes.push(Note::cells(
                NoteKind::Caution,
                column.name(),
                column.gap_count(),
                format!("shifted by {amount} in each copy"),
            ));
        }
    }
}

fn obstacle(column: &Column, amount: f64) -> Option<&'static str> {
    let obstacles = [
        (!amount.is_finite(), "the amount is not a finite number"),
        (column.gap_count() == 0, "it has no gaps"),
        (column.spec().period.is_some(), "it is an angle, which has no higher or lower"),
        (column.role() != Role::Feature, "its draws are not part of the result"),
        (column.kind().is_label() || tally(column.values()).len() == 2, "its values are labels, or only two"),
    ];
    obstacles.into_iter().find(|obstacle| obstacle.0).map(|obstacle| obstacle.1)
}
