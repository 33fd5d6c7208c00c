//! The rough sets behind the rules of a small table, listed for people to check.

use missing_core::text::counted;
use missing_core::{Error, Note, Result, Run, Table};
use missing_parallel_rules::{Cases, Certainty, Phrase, RowSet, RuleLearner};
use serde::Serialize;

use crate::learn::table_notes;

/// The characteristic sets of n rows may list n × n of them.
const MOST_ROWS_OF_SETS: usize = 2000;
const MOST_LISTED_ROWS: usize = 20_000_000;

/// The rough sets that rules come from.
#[derive(Clone, Debug, Serialize)]
pub struct SetsReport {
    /// Each condition with the rows that may satisfy it.
    pub blocks: Vec<NamedSet<Phrase>>,
    /// Each row, counted from 1, with the rows that cannot be told from it.
    pub characteristic_sets: Vec<NamedSet<usize>>,
    /// `singleton`, `subset` or `concept`.
    pub approximation: &'static str,
    /// The α of the probabilistic approximations.
    pub alpha: String,
    /// The approximations of each class.
    pub classes: Vec<ClassSets>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

/// A set of rows, and what it is the set of.
#[derive(Clone, Debug, Serialize)]
pub struct NamedSet<T> {
    /// The condition or the row.
    pub of: T,
    /// The set.
    pub rows: RowSet,
}

/// A class and its approximations.
#[derive(Clone, Debug, Serialize)]
pub struct ClassSets {
    /// Its label.
    pub class: String,
    /// Its rows.
    pub rows: RowSet,
    /// The rows that are certainly of it.
    pub lower: RowSet,
    /// The approximation for [`SetsReport::alpha`].
    pub probabilistic: RowSet,
    /// The rows that are possibly of it.
    pub upper: RowSet,
}

/// Lists the blocks, characteristic sets and approximations of a small table.
pub fn rough_sets(table: &Table, learner: &RuleLearner, run: &Run) -> Result<SetsReport> {
    let cases = Cases::new(table)?;
    let too_large =
        |limit: String| Error::TooLarge(format!("the sets are listed for {limit} at most; take a sample of the table"));
    if cases.count() > MOST_ROWS_OF_SETS {
        return Err(too_large(counted(MOST_ROWS_OF_SETS, "row")));
    }
    let (sets, schema) = (learner.rough_sets(&cases), cases.table().schema());
    let (mut blocks, mut listed) = (Vec::new(), 0);
    for (condition, rows) in sets.blocks() {
        listed += rows.rows().len();
        if listed > MOST_LISTED_ROWS {
            return Err(too_large(format!("blocks of {} in all", counted(MOST_LISTED_ROWS, "row"))));
        }
        blocks.push(NamedSet { of: condition.describe(&schema), rows });
    }
    let alpha = if learner.certainty.is_extreme() { Certainty::MIDDLE } else { learner.certainty };
    let at = |certainty| sets.approximations(learner.approximation, certainty, run);
    let levels = at(Certainty::CERTAIN)?.into_iter().zip(at(alpha)?).zip(at(Certainty::POSSIBLE)?);
    let class_sets = |(class, ((lower, probabilistic), upper)): (usize, _)| ClassSets {
        class: cases.target().classes[class].clone(),
        rows: sets.concept(class),
        lower,
        probabilistic,
        upper,
    };
    let characteristic = |&row: &usize| Some(NamedSet { of: row + 1, rows: sets.characteristic_set(row)? });
    Ok(SetsReport {
        blocks,
        characteristic_sets: cases.rows().iter().filter_map(characteristic).collect(),
        approximation: learner.approximation.name(),
        alpha: alpha.to_string(),
        classes: levels.enumerate().map(class_sets).collect(),
        notes: table_notes(table, &cases),
    })
}
