//! True figures for a method that scores itself on known cells, where gaps lie together.

use missing_core::{Filled, Fills, Imputer, Result, Run, Table};
use missing_numeric::corridor::Promise;
use missing_numeric::recalibration::{Recalibration, Scored, scored};
use missing_numeric::rehearsal::Rehearsal;
use missing_numeric::statistics::typical;
use serde::{Deserialize, Serialize};

/// By column, its figures on rehearsed gaps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Recalibrations(Vec<(usize, Recalibration)>);

impl Recalibrations {
    /// Lets a method fill each round of the table's rehearsal.
    pub fn of(method: &impl Imputer, table: &Table, run: &Run) -> Result<Self> {
        let Rehearsal { columns, rounds } = Rehearsal::of(table, run);
        let (mut cells, stage) = (vec![Vec::<Scored>::new(); columns.len()], run.stage("rehearsing", rounds.len()));
        for (index, round) in rounds.iter().enumerate() {
            let emptier = round.table(table)?;
            let filled = Filled::settle(&emptier, method.fit_fill(&emptier, &run.unit("round", index).nested())?);
            for fills in filled.columns() {
                let Ok(at) = columns.binary_search(&fills.column) else { continue };
                cells[at]
                    .extend(scored(fills, &round.0[fills.column].rows, |row| table.column(fills.column).values()[row]));
            }
            stage.advance(1)?;
        }
        let fit = |(&at, cells): (&usize, &Vec<Scored>)| {
            let promise =
                Promise::for_runs(run.confidence(), cells.len(), rounds.iter().map(|round| round.0[at].runs).sum());
            Some((at, Recalibration::fit(table.column(at).kind(), cells, typical(table.column(at))?, promise)?))
        };
        Ok(Self(columns.iter().zip(&cells).filter_map(fit).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, mut fills: Fills) -> Fills {
        for fills in &mut fills.columns {
            self.0.iter().find(|own| own.0 == fills.column).inspect(|own| own.1.apply(fills));
        }
        fills
    }
}
