//! Several copies at once, with the traces of their chains.

use missing_core::settings::Settings;
use missing_core::{Error, Fills, Note, NoteKind, Result, Run, Stage, Table};
use missing_numeric::convergence::{Convergence, Trace};
use missing_numeric::statistics::{Moments, mode};
use rayon::prelude::*;

use super::Chained;
use super::chain::Chain;
use crate::partition::dividing_columns;
use crate::within::fill_within;

/// The most copies of a table.
pub const MOST_COPIES: usize = 1000;
/// The most drawn cells of all copies together, which take about 6 GB.
const MOST_DRAWS: usize = 120_000_000;

/// The draws for several copies of one table.
#[derive(Clone, Debug)]
pub struct Copies {
    /// The exact fills of each copy. All carry the same notes.
    pub fills: Vec<Fills>,
    /// How the chains moved.
    pub convergence: Convergence,
}

/// A column whose draws are traced, with the label whose share stands for a mean.
type Traced = (usize, Option<f64>);
/// The moments of the draws, by iteration and traced column.
type Record = Vec<Vec<Option<Moments>>>;

impl Chained {
    /// Draws `count` copies in parallel, within the table's groups and class if it has any.
    /// The first copies are the same whatever the count.
    pub fn copies(&self, table: &Table, count: usize, run: &Run) -> Result<Copies> {
        self.check()?;
        let gaps: usize = table.features().iter().map(|&column| table.column(column).gap_count()).sum();
        if !(1..=MOST_COPIES).contains(&count) {
            return Err(Error::parameter("copies", &format!("from 1 to {MOST_COPIES}"), count));
        } else if gaps.saturating_mul(count) > MOST_DRAWS {
            let text = format!(
                "{count} copies of {gaps} gaps pass the limit of {MOST_DRAWS} draws; ask for fewer copies or columns"
            );
            return Err(Error::TooLarge(text));
        }
        let traced = traced_columns(table);
        let stage = run.stage("drawing copies", count * self.iterations);
        let copy = |index: usize| {
            let stage_by_iteration = dividing_columns(table).is_empty().then_some(&stage);
            let chain = |group: &Table, run: &Run| self.traced_chain(group, &traced, stage_by_iteration, run);
            let (fills, records) = fill_within(table, &run.unit("copy", index).nested(), chain)?;
            let record = joined(records);
            stage.advance(self.iterations - stage_by_iteration.map_or(0, |_| record.len()))?;
            Ok((fills, record))
        };
        let results: Vec<Result<_>> = (0..count).into_par_iter().with_max_len(1).map(copy).collect();
        let (mut fills, records): (Vec<Fills>, Vec<Record>) = results.into_iter().collect::<Result<_>>()?;
        let convergence = convergence_of(table, &traced, &records);
        let mut notes = shared_notes(&fills);
        notes.extend(convergence.warning());
        fills.iter_mut().for_each(|fills| fills.notes.clone_from(&notes));
        Ok(Copies { fills, convergence })
    }

    fn traced_chain(
        &self,
        table: &Table,
        traced: &[Traced],
        stage: Option<&Stage>,
        run: &Run,
    ) -> Result<(Fills, Record)> {
        let gaps: Vec<Vec<usize>> = traced.iter().map(|traced| table.column(traced.0).gap_rows()).collect();
        let mut record = Record::new();
        let watch = |cells: &[Vec<f64>]| {
            let moments = |(&(column, label), rows): (&Traced, &Vec<usize>)| {
                let draws = rows.iter().filter_map(|&row| cells[column].get(row));
                Moments::of(&Vec::from_iter(draws.map(|&draw| label.map_or(draw, |label| f64::from(draw == label)))))
            };
            record.push(traced.iter().zip(&gaps).map(moments).collect());
            stage.map_or(Ok(()), |stage| stage.advance(1))
        };
        Ok((Chain::run(self, table, run, watch)?.fills(), record))
    }
}

fn traced_columns(table: &Table) -> Vec<Traced> {
    let is_drawn = |&index: &usize| table.column(index).gap_count() > 0 && table.column(index).known().next().is_some();
    let label = |index: usize| Some(table.column(index)).filter(|column| column.kind().is_label()).and_then(mode);
    table.features().into_iter().filter(is_drawn).map(|index| (index, label(index))).collect()
}

/// The notes of all copies, each once. What depends on the draws counts if most copies say it.
fn shared_notes(copies: &[Fills]) -> Vec<Note> {
    let mut counted: Vec<(&Note, usize)> = Vec::new();
    for note in copies.iter().flat_map(|copy| &copy.notes) {
        match counted.iter_mut().find(|known| known.0 == note) {
            Some(known) => known.1 += 1,
            None => counted.push((note, 1)),
        }
    }
    counted.retain(|(note, count)| note.kind != NoteKind::Extrapolated || 2 * count > copies.len());
    counted.into_iter().map(|known| known.0.clone()).collect()
}

fn convergence_of(table: &Table, traced: &[Traced], records: &[Record]) -> Convergence {
    let trace = |(at, &(index, label)): (usize, &Traced)| {
        let of = |statistic: fn(Moments) -> f64| {
            records
                .iter()
                .map(|record| record.iter().filter_map(|iteration| iteration[at].map(statistic)).collect())
                .collect()
        };
        let column = table.column(index);
        let (means, deviations) = (of(|moments| moments.mean), of(|moments| moments.deviation()));
        Trace {
            column: column.name().into(),
            draws: column.gap_count(),
            label: label.map(|code| column.text_of(code)),
            means,
            deviations,
            r_hat: None,
        }
    };
    Convergence::of(traced.iter().enumerate().map(trace).collect(), records.len(), records[0].len())
}

/// The records of a copy's groups as one. A chain that needed fewer iterations stays at its last.
fn joined(records: Vec<Record>) -> Record {
    let iterations = records.iter().map(Vec::len).max().unwrap_or(0);
    let at = |iteration: usize| {
        let parts = records.iter().map(|record| record[iteration.min(record.len() - 1)].clone());
        let join = |(a, b): (Option<Moments>, Option<Moments>)| a.into_iter().chain(b).reduce(Moments::joined);
        parts.reduce(|all, part| all.into_iter().zip(part).map(join).collect()).unwrap_or_default()
    };
    (0..iterations).map(at).collect()
}
