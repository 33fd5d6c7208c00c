//! Finds the columns that must be drawn together.
//!
//! Where two near copies are both missing, drawing each from the other would keep them at their
//! random start. Drawing the first without the second, and the second at once after it, is as
//! valid and forgets the start in one step.

use foldhash::HashMap;
use missing_core::Table;
use missing_numeric::statistics::correlation;

use super::screen::spread_over;
use super::variable::Variable;

/// The correlation of near copies. A glance at a few rows rules out most pairs.
const TWIN: f64 = 0.99;
const GLANCE_ROWS: usize = 12;
const GLANCE_TWIN: f64 = 0.9;
const TWIN_ROWS: usize = 300;

/// Variables in the order in which they are drawn.
pub(super) struct Block<'a> {
    pub members: Vec<&'a Variable>,
    /// Whether all lack the same rows.
    pub same_gaps: bool,
}

/// Joins the variables that lack the same rows, and then those that are near copies.
pub(super) fn blocks_of<'a>(table: &Table, incomplete: impl Iterator<Item = &'a Variable>) -> Vec<Block<'a>> {
    let mut places: HashMap<&[usize], usize> = HashMap::default();
    let mut by_gaps: Vec<Vec<&Variable>> = Vec::new();
    for variable in incomplete {
        let place = *places.entry(&variable.open).or_insert(by_gaps.len());
        by_gaps.resize_with(by_gaps.len().max(place + 1), Vec::new);
        by_gaps[place].push(variable);
    }
    let mut blocks: Vec<Block> = Vec::new();
    for members in by_gaps {
        let (first, rows) = (members[0], spread_over(&members[0].known, TWIN_ROWS));
        let glance = spread_over(&rows, GLANCE_ROWS);
        let is_twin = |block: &&mut Block| {
            let close = |rows, least| are_close(table, [first, block.members[0]], rows, least);
            (block.members.len() == 1 || !block.same_gaps)
                && close(&glance, GLANCE_TWIN) != Some(false)
                && close(&rows, TWIN) == Some(true)
        };
        match blocks.iter_mut().filter(|_| members.len() == 1).find(is_twin) {
            Some(block) => {
                block.members.push(first);
                block.same_gaps = false;
            }
            None => blocks.push(Block { members, same_gaps: true }),
        }
    }
    blocks
}

/// Whether two columns correlate that closely; `None` if these rows cannot tell.
fn are_close(table: &Table, pair: [&Variable; 2], rows: &[usize], least: f64) -> Option<bool> {
    if pair.iter().any(|variable| variable.width() != 1 || variable.is_coded) {
        return Some(false);
    }
    let [first, second] = pair.map(|variable| table.column(variable.column));
    let (a, b): (Vec<f64>, Vec<f64>) = rows.iter().filter_map(|&row| first.get(row).zip(second.get(row))).unzip();
    let varies = |values: &[f64]| values.iter().any(|&value| value != values[0]);
    correlation(&a, &b).filter(|found| found.1 > 3 && (varies(&a) || varies(&b))).map(|found| found.0.abs() >= least)
}
