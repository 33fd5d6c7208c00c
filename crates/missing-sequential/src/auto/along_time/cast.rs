//! Which columns take part along time, and as what.

use missing_core::{Column, Role, Structure, Table};
use missing_series::Variable;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::frame::{Frame, Series};
use super::serial::dependence;

/// A label helps to fill quantities if it has at most so many values.
const MOST_HELPING_LABELS: usize = 4;

/// The variables of a panel.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cast {
    /// The quantities and the indicators of labels, which the learners see, and then the labels to fill.
    pub series: Vec<Series>,
    /// How many the learners see.
    pub seen: usize,
}

/// The columns of a table with a time, each as a series of its own.
pub fn columns_along(table: &Table, structure: &Structure) -> Vec<Series> {
    let time = structure.clock().map_or(&[][..], |clock| clock.columns());
    let is_free =
        |at: &usize| !time.contains(at) && !structure.unit.iter().any(|unit| unit == table.column(*at).name());
    table
        .indices_where(|role| matches!(role, Role::Feature | Role::Predictor))
        .into_iter()
        .filter(is_free)
        .map(Series::of)
        .collect()
}

impl Cast {
    /// The cast with its variables, and how strongly each target follows itself. `None` if no column that
    /// `is_wanted` does.
    pub fn choose(
        table: &Table,
        frame: &Frame,
        all: Vec<Series>,
        is_wanted: impl Fn(&Column) -> bool + Sync,
    ) -> Option<(Self, Vec<Variable>, Vec<f64>)> {
        let first = |series: &Series| table.column(series.columns[0].0);
        let judge = |series: &Series| {
            let is_to_fill =
                |&(at, _): &(usize, usize)| table.column(at).role() == Role::Feature && is_wanted(table.column(at));
            let variable = series.columns.iter().any(is_to_fill).then(|| frame.variable(table, series, true));
            variable.map_or(0.0, |variable| dependence(&frame.panel, &variable, first(series).kind().is_label()))
        };
        let judged = Vec::from_iter(all.par_iter().map(judge).collect::<Vec<_>>().into_iter().zip(all));
        let (labels, quantities): (Vec<_>, Vec<_>) = judged.into_iter().partition(|it| first(&it.1).kind().is_label());
        let mut chosen = Vec::new();
        if quantities.iter().any(|it| it.0 > 0.0) {
            let few_valued =
                labels.iter().map(|it| &it.1).filter(|series| first(series).levels().len() <= MOST_HELPING_LABELS);
            let indicators = few_valued.flat_map(|series| {
                (1..first(series).levels().len())
                    .map(|label| (0.0, Series { label: Some(label as f64), ..series.clone() }))
            });
            chosen.extend(quantities.into_iter().chain(indicators));
        }
        chosen.extend(labels.into_iter().filter(|it| it.0 > 0.0));
        let with_variable = |(dependence, series): (f64, Series)| {
            let variable = frame.variable(table, &series, dependence > 0.0);
            (variable.is_target || moves(frame, &variable)).then_some((series, (variable, dependence)))
        };
        let (series, (variables, dependences)): (Vec<Series>, _) =
            chosen.into_par_iter().filter_map(with_variable).unzip();
        let seen = series.iter().filter(|series| series.label.is_some() || !first(series).kind().is_label()).count();
        (!series.is_empty()).then_some((Self { series, seen }, variables, dependences))
    }
}

/// Whether a variable changes within some unit.
fn moves(frame: &Frame, variable: &Variable) -> bool {
    frame.panel.units.iter().any(|unit| {
        let mut known = variable.values[unit.clone()].iter().filter(|value| !value.is_nan());
        known.next().is_some_and(|first| known.any(|value| value != first))
    })
}
