//! Gaps that no method has a reason to leave: each lies between two known cells, and follows a law.

use missing_core::{Filled, Fills, Fitted, Imputer, Model, NamedFrom, Result, Run, Schema, Series, Table, Traits};

use crate::support::{for_each_method, frame, gappy, takes_value};

const ROWS: usize = 120;

fn hour(row: usize) -> f64 {
    row as f64 / 4.0
}

fn distance(row: usize) -> f64 {
    3.0 * hour(row) + 5.0
}

fn journey() -> Table {
    let distances: Vec<Option<f64>> = (0..ROWS).map(|row| (row % 5 != 2).then(|| distance(row))).collect();
    Table::new(frame([gappy("hour", ROWS, 0.0, hour), Series::new("distance".into(), distances)])).unwrap()
}

/// The root mean squared error of the fills, as training rows and as new ones. All gaps must be filled.
fn errors(method: &impl Imputer) -> [f64; 2] {
    let (table, run) = (journey(), Run::default());
    let as_new = Fitted::fit(method, &table, &run).and_then(|model| model.fill(&table, &run));
    [method.impute(&table, &run), as_new].map(|filled: Result<Filled>| {
        let filled = filled.unwrap();
        assert_eq!(filled.summary().filled(), ROWS / 5, "the easy gaps");
        let fills = filled.columns().iter().flat_map(|column| &column.fills);
        (fills.map(|fill| (fill.value - distance(fill.row)).powi(2)).sum::<f64>() / (ROWS / 5) as f64).sqrt()
    })
}

#[test]
fn every_method_fills_them_and_one_that_looks_at_other_cells_comes_close() {
    // The distances have a deviation of 26.
    for_each_method(|info, plan| {
        let is_blind = takes_value(info) || ["mean", "median", "mode", "hot-deck"].contains(&info.name);
        assert!(errors(plan).into_iter().all(|error| error < 5.0) || is_blind);
    });
}

struct Idle;

impl Imputer for Idle {
    type Model = Self;

    fn traits(&self) -> Traits {
        Traits { may_leave_gaps: true, ..Traits::PLAIN }
    }

    fn fit(&self, _: &Table, _: &Run) -> Result<Self> {
        Ok(Self)
    }
}

impl Model for Idle {
    fn apply(&self, _: &Table, _: &Run) -> Result<Fills> {
        Ok(Fills::default())
    }

    fn validate(&self, _: &Schema) -> Result<()> {
        Ok(())
    }
}

#[test]
#[should_panic(expected = "the easy gaps")]
fn a_method_that_fills_nothing_fails_whatever_it_declares() {
    errors(&Idle);
}
