//! The missForest scheme (Stekhoven and Bühlmann 2012), on extremely randomised trees.
//!
//! Gaps start at the mean or mode. Each pass refits a forest for every column, fewest gaps first,
//! on the others as they are then filled. Small forests make such passes until the fills stop
//! coming closer together, and then large ones make the last. The model holds those alone, so its
//! size does not grow with the number of passes. The order of the columns can matter.

mod apply;
mod model;
mod working;

use missing_core::settings::{NonExhaustive, Setting, Settings};
use missing_core::{Error, Fills, Imputer, Note, NoteKind, Result, Role, Run, Stage, Table, Traits};
use missing_numeric::encoding::{Code, Encoding};
use missing_numeric::statistics;

pub use model::ForestModel;
use working::Working;

const MOST_PASSES: usize = 1000;
/// A forest tells this many labels apart at most.
const MOST_LABELS: usize = 400;
/// Fills that move less than this, in squared deviations or as a share of labels, have settled.
const SETTLED: f64 = 1e-3;
/// A pass must bring the fills this much closer than the one before.
const LEAST_PROGRESS: f64 = 0.9;
const LAST: ForestSize = ForestSize { trees: 64, rows: 50_000 };
/// The early passes over a table of up to `SMALL_TABLE_CELLS`, and over a larger one.
const EARLY_IF_SMALL: ForestSize = ForestSize { trees: 32, ..LAST };
const EARLY: ForestSize = ForestSize { trees: 16, rows: 20_000 };
const SMALL_TABLE_CELLS: usize = 50_000;

/// The trees of a forest, and the most rows that it learns from.
#[derive(Clone, Copy)]
struct ForestSize {
    trees: usize,
    rows: usize,
}

/// Iterated random forests.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forest {
    /// The most passes, from 1 to 1,000; 10 by default.
    pub iterations: usize,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl Default for Forest {
    fn default() -> Self {
        Self { iterations: 10, non_exhaustive: NonExhaustive::default() }
    }
}

impl Settings for Forest {
    fn options(&mut self) -> Vec<Setting<'_>> {
        vec![Setting::new("iterations", &mut self.iterations, "the most rounds over the columns")]
    }
}

impl Forest {
    fn learn(self, table: &Table, for_new_rows: bool, run: &Run) -> Result<(ForestModel, Fills)> {
        if !(1..=MOST_PASSES).contains(&self.iterations) {
            return Err(Error::parameter("iterations", "from 1 to 1000", self.iterations));
        }
        let columns: Vec<(usize, f64)> = table
            .predictors()
            .into_iter()
            .filter_map(|column| Some((column, statistics::typical(table.column(column))?)))
            .collect();
        let codes =
            columns.iter().map(|&(column, _)| Code::new(table.column(column), table.column(column).values())).collect();
        let model = ForestModel { columns, encoding: Encoding { codes }, learners: Vec::new() };
        let mut working = Working::new(table, &model);
        let (mut order, complete): (Vec<usize>, Vec<usize>) =
            (0..model.columns.len()).partition(|&place| !working.open[place].0.is_empty());
        order.sort_by_key(|&place| working.open[place].0.len());
        let early_passes = if order.len() > 1 { self.iterations - 1 } else { 0 };
        let stage = run.stage("growing forests", (early_passes + 1) * order.len());
        let has_settled = order.len() <= 1 || settle(&mut working, &order, early_passes, &stage, run)?;

        let (mut fills, mut learners) = (Fills::default(), Vec::new());
        let name = |place: usize| table.column(model.columns[place].0).name();
        let is_wanted = |place: usize| for_new_rows || table.column(model.columns[place].0).role() == Role::Feature;
        for &place in &order {
            stage.advance(1)?;
            if !is_wanted(place) {
                continue;
            }
            let (learner, change) = working.learn(place, LAST, &run.unit("column", place));
            fills.columns.push(working.fills(&learner));
            if !has_settled && change > SETTLED {
                let text = "its fills had not settled at the last pass; allow more iterations";
                fills.notes.push(Note::column(NoteKind::NotConverged, name(place), text));
            }
            learners.extend(for_new_rows.then_some(learner));
        }
        for &place in order.iter().filter(|&&place| table.column(model.columns[place].0).levels().len() > MOST_LABELS) {
            fills.notes.push(Note::column(
                NoteKind::Fallback,
                name(place),
                format!("only its {MOST_LABELS} commonest labels are used as fills"),
            ));
        }
        if table.height() > LAST.rows {
            fills
                .notes
                .push(Note::table(NoteKind::Sampled, format!("each forest learned from {} rows at most", LAST.rows)));
        }
        for place in complete.into_iter().filter(|_| for_new_rows) {
            stage.advance(0)?;
            learners.push(working.learn(place, LAST, &run.unit("column", place)).0);
        }
        Ok((ForestModel { learners, ..model }, fills))
    }
}

/// Makes early passes, and says whether the fills stopped coming closer together.
fn settle(working: &mut Working<'_>, order: &[usize], passes: usize, stage: &Stage, run: &Run) -> Result<bool> {
    let size = if working.cells() <= SMALL_TABLE_CELLS { EARLY_IF_SMALL } else { EARLY };
    let mut before = f64::INFINITY;
    for pass in 0..passes {
        let change_of = |&place: &usize| {
            stage.advance(1).map(|()| working.learn(place, size, &run.unit("pass", pass).unit("column", place)).1)
        };
        let now = order.iter().map(change_of).sum::<Result<f64>>()?;
        if now > LEAST_PROGRESS * before || now <= SETTLED * order.len() as f64 {
            return Ok(true);
        }
        before = now;
    }
    Ok(false)
}

impl Imputer for Forest {
    type Model = ForestModel;

    fn traits(&self) -> Traits {
        // A leaf of one or two rows gives their values away.
        Traits::WITH_DONORS
    }

    fn fit(&self, table: &Table, run: &Run) -> Result<ForestModel> {
        Ok(self.learn(table, true, run)?.0)
    }

    fn fit_fill(&self, table: &Table, run: &Run) -> Result<Fills> {
        Ok(self.learn(table, false, run)?.1)
    }

    fn fit_and_fill(&self, table: &Table, run: &Run) -> Result<(ForestModel, Fills)> {
        self.learn(table, true, run)
    }
}
