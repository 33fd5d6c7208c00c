//! Columns that are modelled together. An ordinary table is one panel; a wide one is several.

use missing_core::{Law, Result, Run, Schema, Stage, Table};
use missing_numeric::encoding::{Code, Encoding, Scale};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::effort::Effort;
use super::factors::Factors;
use super::keys::Keys;
use super::sheet::Sheet;
use super::stack::Question;
use super::target::{Guess, Hearing, Target};
use super::witnesses::{Evidence, Witnesses};

/// New rows whose evidence is held at once.
const ROWS_A_PASS: usize = 4096;

/// Which columns a panel holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Members {
    /// The columns that it can fill, then those that only help.
    pub columns: Vec<usize>,
    /// How many it can fill.
    pub own: usize,
}

/// What is asked of a table.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub table: &'a Table,
    /// For a wide table, its factors with each row's sums.
    pub factors: Option<(&'a Factors, &'a [Vec<f64>])>,
    /// Whether known cells are guessed as well as gaps.
    pub with_known: bool,
    pub stage: &'a Stage,
}

/// For each target of a panel, `(table row, guess)` in any order.
pub type Guesses = Vec<Vec<(usize, Guess)>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Panel {
    members: Members,
    witnesses: Witnesses,
    pub targets: Vec<Target>,
}

/// What a panel is fitted on.
pub struct Training<'a> {
    /// Table rows in random order.
    pub rows: &'a [usize],
    /// By table column, whether it needs a model.
    pub is_target: &'a [bool],
    pub laws: &'a [Law],
    /// `None` for the linear stage alone.
    pub effort: Option<Effort>,
}

impl Members {
    fn sheet(&self, request: Request<'_>, rows: &[usize], targets: &[usize], with_known: bool) -> Sheet {
        let values: Vec<&[f64]> = self.columns.iter().map(|&column| request.table.column(column).values()).collect();
        let width = values.len() + request.factors.map_or(0, |factors| factors.0.count());
        let mut cells = Vec::with_capacity(rows.len() * width);
        for &row in rows {
            cells.extend(values.iter().map(|values| values[row]));
            if let Some((factors, sums)) = request.factors {
                cells.extend(factors.scores_without(&self.columns[..self.own], request.table, row, &sums[row]));
            }
        }
        Sheet { cells, width, targets: (0..width).map(|variable| targets.contains(&variable)).collect(), with_known }
    }

    /// The variables that need a model.
    pub fn targets(&self, is_target: &[bool]) -> Vec<usize> {
        (0..self.own).filter(|&variable| is_target[self.columns[variable]]).collect()
    }
}

impl Panel {
    /// Fits the panel and answers the request for its training rows. The stage advances by the
    /// rows once for the witnesses of each target, and once for each target.
    pub fn fit(members: Members, training: &Training<'_>, request: Request<'_>, run: &Run) -> Result<(Self, Guesses)> {
        let (table, table_rows, variables) = (request.table, training.rows, members.targets(training.is_target));
        let sheet = members.sheet(request, table_rows, &variables, true);
        let code = |variable: usize| match members.columns.get(variable) {
            Some(&column) => Code::new(table.column(column), &sheet.column(variable)),
            None => Code::Quantity(Scale::plain(&sheet.column(variable))),
        };
        let plain = Encoding { codes: (0..sheet.width).map(code).collect() };
        let (witnesses, evidence) = Witnesses::fit(plain, &sheet, training.effort, run);
        request.stage.advance(variables.len() * sheet.rows())?;
        // Where known cells are judged, lookups would make a suspect of every exception to a habit.
        let keys = if training.effort.is_some() && !request.with_known {
            Keys::new(&sheet, members.columns.iter().map(|&column| table.column(column).values()).collect())
        } else {
            Keys::default()
        };
        let fit_target = |&variable: &usize| {
            let (known, unknown): (Vec<usize>, Vec<usize>) =
                (0..sheet.rows()).partition(|&row| !sheet.cell(row, variable).is_nan());
            let question =
                Question { encoding: witnesses.plain(), sheet: &sheet, evidence: &evidence, variable, rows: &known };
            let hearing = Hearing { question, witnesses: &witnesses, table, table_rows, is_training: true };
            let (mut target, held_out) =
                Target::fit(hearing, members.columns[variable], training.laws, &keys, training.effort, run);
            let mut guesses = guess(&target, Hearing { question: Question { rows: &unknown, ..question }, ..hearing });
            target.allow_for_gaps(&held_out, &guesses);
            if request.with_known {
                guesses.extend(hearing.asked_rows().into_iter().zip(held_out));
            }
            request.stage.advance(sheet.rows()).map(|()| (target, guesses))
        };
        let (targets, guesses) = variables.par_iter().with_max_len(1).map(fit_target).collect::<Result<_>>()?;
        Ok((Self { members, witnesses, targets }, guesses))
    }

    /// Answers the request for rows that the panel was not fitted on. The stage advances by the
    /// rows once for each target.
    pub fn predict(&self, request: Request<'_>, rows: &[usize]) -> Result<Guesses> {
        let pass = |rows: &[usize]| {
            let has_gap = |row: usize| {
                self.targets.iter().any(|target| request.table.column(target.column).states()[row].is_gap())
            };
            let wanted: Vec<usize> = rows.iter().copied().filter(|&row| request.with_known || has_gap(row)).collect();
            let guesses = if wanted.is_empty() { Vec::new() } else { self.predict_pass(request, &wanted) };
            request.stage.advance(rows.len() * self.targets.len()).map(|()| guesses)
        };
        let passes: Vec<Guesses> = if rows.len() <= ROWS_A_PASS {
            vec![pass(rows)?]
        } else {
            rows.par_chunks(ROWS_A_PASS).map(pass).collect::<Result<_>>()?
        };
        let mut guesses = vec![Vec::new(); self.targets.len()];
        for pass in passes {
            guesses.iter_mut().zip(pass).for_each(|(all, part)| all.extend(part));
        }
        Ok(guesses)
    }

    fn predict_pass(&self, request: Request<'_>, table_rows: &[usize]) -> Guesses {
        let variables: Vec<usize> = self.targets.iter().map(|target| target.variable).collect();
        let sheet = self.members.sheet(request, table_rows, &variables, request.with_known);
        let evidence: Evidence = self.witnesses.testify(&sheet);
        let predict = |target: &Target| {
            let rows: Vec<usize> = (0..sheet.rows()).filter(|&row| sheet.wants(row, target.variable)).collect();
            let question = Question {
                encoding: self.witnesses.plain(),
                sheet: &sheet,
                evidence: &evidence,
                variable: target.variable,
                rows: &rows,
            };
            guess(
                target,
                Hearing { question, witnesses: &self.witnesses, table: request.table, table_rows, is_training: false },
            )
        };
        if sheet.rows() < 64 {
            self.targets.iter().map(predict).collect()
        } else {
            self.targets.par_iter().map(predict).collect()
        }
    }

    /// Whether a panel loaded from a file is whole, beside this many factors.
    pub fn is_sound(&self, schema: &Schema, factors: usize) -> bool {
        let levels_of = |&column: &usize| {
            let spec = schema.columns.get(column).filter(|spec| spec.role.predicts())?;
            Some(spec.kind.is_label().then_some(spec.levels.len()))
        };
        let levels: Option<Vec<Option<usize>>> =
            self.members.columns.iter().map(levels_of).chain(vec![Some(None); factors]).collect();
        let target_fits = |target: &Target| {
            self.members.columns.get(target.variable) == Some(&target.column)
                && target.is_sound(&self.witnesses, schema)
        };
        self.members.own <= self.members.columns.len()
            && levels.is_some_and(|levels| self.witnesses.are_sound(&levels))
            && self.targets.iter().all(target_fits)
    }
}

fn guess(target: &Target, hearing: Hearing<'_>) -> Vec<(usize, Guess)> {
    hearing.asked_rows().into_iter().zip(target.predict(hearing)).collect()
}
