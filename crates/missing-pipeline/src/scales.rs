//! Finds a label that puts rows on very different scales, as the indicator does where growth rates and
//! populations share columns. One model of all rows would see only the largest.

use missing_core::{Column, Kind, Note, NoteKind, Role, Table};
use missing_numeric::statistics::Moments;

const SAMPLED_ROWS: usize = 4000;
/// The labels that are tried, and the numbers that they are tried on.
const MOST_COLUMNS: usize = 12;
/// A label needs this many rows on average, to have a model of its own.
const FEWEST_ROWS: usize = 10;
const FEWEST_SAMPLED_CELLS: usize = 3;
/// The powers of ten between the labels' typical sizes, and the share of the variance of log sizes that they explain.
const LEAST_DECADES: f64 = 3.0;
const LEAST_EXPLAINED: f64 = 0.6;

/// The label that sets the scale of at least half of the numbers, if the table has no groups of its own.
pub(crate) fn scale_setter(table: &Table) -> Option<usize> {
    if table.with_role(Role::Group).or(table.with_role(Role::Class)).is_some() {
        return None;
    }
    let first = |wanted: &dyn Fn(&Column) -> bool| -> Vec<usize> {
        let all = table.indices_where(|role| matches!(role, Role::Feature | Role::Predictor | Role::Unit)).into_iter();
        all.filter(|&at| wanted(table.column(at))).take(MOST_COLUMNS).collect()
    };
    let most_labels = table.height() / FEWEST_ROWS;
    let labels =
        first(&|column| column.kind() == Kind::Categorical && (2..=most_labels).contains(&column.levels().len()));
    let numbers = first(&|column| column.kind().is_number() && !labels.is_empty());
    // A prime stride seldom keeps in step with the labels.
    let rows: Vec<usize> = (0..table.height().min(SAMPLED_ROWS)).map(|at| at * 1_000_003 % table.height()).collect();
    let sizes = |&at: &usize| {
        let size =
            |&row: &usize| table.column(at).get(row).filter(|&value| value != 0.0).map(|it| (row, it.abs().log10()));
        rows.iter().filter_map(size).collect::<Vec<_>>()
    };
    let sizes: Vec<Vec<(usize, f64)>> = numbers.iter().map(sizes).collect();
    let score = |&label: &usize| {
        let explained: Vec<f64> = sizes.iter().filter_map(|sizes| explained(table.column(label), sizes)).collect();
        (2 * explained.len() >= sizes.len().max(1)).then(|| (label, explained.iter().sum::<f64>()))
    };
    labels.iter().rev().filter_map(score).max_by(|a, b| a.1.total_cmp(&b.1)).map(|best| best.0)
}

pub(crate) fn scale_note(label: &Column) -> Note {
    Note::column(
        NoteKind::Reading,
        label.name(),
        "its labels put the rows on very different scales, so each has its own model",
    )
}

/// The adjusted R² of the label for `(row, log size)`, if that sets their scale.
fn explained(label: &Column, sizes: &[(usize, f64)]) -> Option<f64> {
    let mut by_label = vec![Vec::new(); label.levels().len()];
    sizes
        .iter()
        .for_each(|&(row, size)| label.get(row).into_iter().for_each(|code| by_label[code as usize].push(size)));
    let groups = by_label.iter().filter_map(|sizes| Moments::of(sizes)).filter(|own| own.count >= FEWEST_SAMPLED_CELLS);
    let groups: Vec<Moments> = groups.collect();
    let (all, means) = (groups.iter().copied().reduce(Moments::joined)?, groups.iter().map(|own| own.mean));
    let within =
        groups.iter().map(|own| own.variance * (own.count - 1) as f64).sum::<f64>() / (all.count - groups.len()) as f64;
    let decades = means.clone().fold(f64::MIN, f64::max) - means.fold(f64::MAX, f64::min);
    Some(1.0 - within / all.variance).filter(|&explained| explained >= LEAST_EXPLAINED && decades >= LEAST_DECADES)
}
