//! What the learners across a row make of rehearsed cells, so that they can be weighed against those along time.
//!
//! They cost far more than those, so in a large table they are tried on a sample of the rows.

use foldhash::HashMap;
use missing_core::{Fill, Law, Result, Run, Table};
use missing_numeric::folds::sample;
use rayon::prelude::*;

use super::frame::{Frame, Series};
use crate::auto::model::{AutoModel, Purpose};

/// The cells that all rounds have together, though a round has so many rows for each column if the table has.
const CELLS: usize = 24_000;
const ROWS_A_COLUMN: usize = 20;
const MOST_ROUNDS: usize = 6;

/// By variable, the fill for each `(round, slot)`.
pub type Audition = Vec<HashMap<(usize, usize), Fill>>;

/// `series` are the variables of the rehearsal, and `heard` says for which the row learners are to be tried.
pub fn audition(
    table: &Table,
    frame: &Frame,
    (series, heard): (&[Series], &[bool]),
    rounds: &[Vec<Vec<usize>>],
    laws: &[Law],
    run: &Run,
) -> Result<Audition> {
    let width = table.predictors().len();
    let height = (CELLS / width).max(ROWS_A_COLUMN * width).min(table.height());
    let count = if heard.contains(&true) { (CELLS / (height * width)).clamp(1, MOST_ROUNDS) } else { 0 };
    let mut variables = vec![None; table.columns().len()];
    for (variable, own) in series.iter().enumerate().filter(|it| heard[it.0]) {
        own.columns.iter().for_each(|&(column, offset)| variables[column] = Some((variable, offset)));
    }
    let narrowed = super::filling_only(table, |column| variables[column].is_some());
    let play = |(round, hidden): (usize, &Vec<Vec<usize>>)| {
        let run = run.unit("audition", round).nested();
        let mut cells = vec![Vec::new(); table.columns().len()];
        for (own, slots) in series.iter().zip(hidden).filter(|it| it.0.label.is_none()) {
            slots.iter().filter_map(|&slot| frame.cell(own, slot)).for_each(|(column, row)| cells[column].push(row));
        }
        let rows = sampled_rows(
            table.height(),
            height,
            &Vec::from_iter(narrowed.features().into_iter().map(|at| &cells[at][..])),
            &run,
        );
        for own in &mut cells {
            *own = own.iter().filter_map(|row| rows.binary_search(row).ok()).collect();
            own.sort_unstable();
        }
        let emptier = narrowed.subset(&rows)?.hiding(cells.iter().map(Vec::as_slice).enumerate())?;
        let (_, fills) = AutoModel::fit(&emptier, laws, true, Purpose::Guesses, &run, |target, guesses| {
            let hidden = guesses.iter().filter(|guess| cells[target.column].binary_search(&guess.0).is_ok());
            Vec::from_iter(hidden.filter_map(|(at, guess)| {
                let (variable, offset) = variables[target.column]?;
                Some((variable, (round, frame.slot(rows[*at], offset)?), guess.fill(rows[*at])))
            }))
        })?;
        Ok(fills.concat())
    };
    let mut audition = vec![HashMap::default(); series.len()];
    for (variable, cell, fill) in
        rounds.par_iter().take(count).enumerate().map(play).collect::<Result<Vec<_>>>()?.concat()
    {
        audition[variable].insert(cell, fill);
    }
    Ok(audition)
}

/// So many rows, rising. Up to a third of them are chosen for their hidden cells, evenly for each column.
fn sampled_rows(all: usize, wanted: usize, hidden: &[&[usize]], run: &Run) -> Vec<usize> {
    let mut stream = run.stream("rows", 0);
    let mut rows = sample(&Vec::from_iter(0..all), wanted, &mut stream);
    hidden.iter().for_each(|own| rows.extend(sample(own, wanted / 3 / hidden.len(), &mut stream)));
    rows.sort_unstable();
    rows.dedup();
    rows
}
