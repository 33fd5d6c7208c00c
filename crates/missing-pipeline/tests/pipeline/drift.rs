//! What `apply` says of new rows, like and unlike the fitted ones.

use missing_core::{DataFrame, Filled, NoteKind, Run, Table, Trust};
use missing_pipeline::{BatchFiller, Pipeline, SavedImputer};

use crate::support::{frame, gappy, normal, notes, uniform};

/// How a batch differs from the fitted rows.
#[derive(Clone, Copy)]
struct Batch {
    first: usize,
    rows: usize,
    gaps: f64,
    /// What x is multiplied by when it is written, and the noise of y.
    unit: f64,
    noise: f64,
    shops: usize,
}

const FITTED: Batch = Batch { first: 0, rows: 1000, gaps: 0.15, unit: 1.0, noise: 1.0, shops: 3 };
const SOUND: Batch = Batch { first: 1000, ..FITTED };

impl Batch {
    fn x(self, row: usize) -> f64 {
        100.0 * uniform("x", self.first + row)
    }

    fn y(self, row: usize) -> f64 {
        0.5 * self.x(row) + self.noise * normal("noise", self.first + row)
    }

    fn cells(self) -> DataFrame {
        frame([
            gappy("y", self.rows, self.gaps, |row| self.y(row)),
            gappy("x", self.rows, 0.0, |row| self.unit * self.x(row)),
            gappy("shop", self.rows, 0.0, |row| {
                format!("shop {}", (uniform("shop", self.first + row) * self.shops as f64) as usize)
            }),
            gappy("day", self.rows, 0.0, |row| (self.first + row) as i32).into_date(),
        ])
    }

    fn real_error(self, filled: &Filled) -> f64 {
        let fills = &filled.columns()[0].fills;
        (fills.iter().map(|fill| (fill.value - self.y(fill.row)).powi(2)).sum::<f64>() / fills.len() as f64).sqrt()
    }

    fn held(self, filled: &Filled) -> Option<f64> {
        let holds = filled.columns()[0].fills.iter().filter_map(|fill| match fill.trust {
            Trust::Corridor { low, high } => Some((low..=high).contains(&self.y(fill.row))),
            _ => None,
        });
        let holds: Vec<bool> = holds.collect();
        (!holds.is_empty()).then(|| holds.iter().filter(|&&holds| holds).count() as f64 / holds.len() as f64)
    }
}

fn model(method: &str) -> SavedImputer {
    let bytes = Pipeline::method(method).unwrap().fit(FITTED.cells()).unwrap().to_bytes().unwrap();
    SavedImputer::from_bytes(&bytes).unwrap()
}

fn drift(filled: &Filled) -> String {
    notes(filled, NoteKind::Drift).join("\n")
}

#[test]
fn sound_batches_of_any_size_show_no_drift() {
    for method in ["auto", "linear", "mean", "knn"] {
        let model = model(method);
        for (turn, rows) in [1, 5, 12, 30, 30, 30, 100, 100, 400, 3000].into_iter().enumerate() {
            let filled = model.apply(&Batch { first: 1000 + 500 * turn, rows, ..SOUND }.cells()).unwrap();
            assert_eq!(drift(&filled), "", "{method} on {rows} rows");
        }
    }
}

#[test]
fn the_error_is_that_of_the_batch_and_stands_beside_the_fitted_one() {
    let model = model("auto");
    for batch in [SOUND, Batch { noise: 2.5, ..SOUND }, Batch { unit: 0.4, ..SOUND }, Batch { unit: 1000.0, ..SOUND }] {
        let filled = model.apply(&batch.cells()).unwrap();
        let column = &filled.summary().columns[0];
        assert!((column.held_out.unwrap().error / batch.real_error(&filled) - 1.0).abs() < 0.2, "{column:?}");
        assert!((0.9..1.2).contains(&column.at_fit.unwrap().error));
        assert!(batch.held(&filled).is_none_or(|held| held > 0.8), "{:?}", batch.held(&filled));
        assert_eq!(filled.summary().has_drift(), batch.noise != 1.0 || batch.unit != 1.0);
    }
}

#[test]
fn each_kind_of_drift_is_named() {
    let model = model("linear");
    let said = |batch: Batch| drift(&model.apply(&batch.cells()).unwrap());
    assert!(said(Batch { gaps: 0.6, ..SOUND }).contains("of its cells are gaps, against 1"));
    assert!(said(Batch { shops: 4, ..SOUND }).contains("with a new label"));
    let other_unit = said(Batch { unit: 2.54, ..SOUND });
    for part in [
        "cells outside the fitted range",
        "filled with an end of the fitted range",
        "y: its known cells are predicted far worse",
    ] {
        assert!(other_unit.contains(part), "{other_unit}");
    }
    let wild = Batch { noise: 60.0, ..SOUND };
    assert!(said(wild).contains("no corridor") && wild.held(&model.apply(&wild.cells()).unwrap()).is_none());
}

#[test]
fn the_fitted_rows_themselves_do_not_flatter_the_model() {
    let filled = model("auto").apply(&FITTED.cells()).unwrap();
    assert!(filled.summary().columns[0].held_out.unwrap().error > 0.7 * FITTED.real_error(&filled));
}

#[test]
fn scoring_changes_no_fill_and_batches_add_up() {
    let (model, run) = (model("auto"), Run::default());
    let table = Table::for_schema(&Batch { unit: 2.54, ..SOUND }.cells(), model.schema()).unwrap();
    let (plain, scored) = (model.fill_conformed(&table, &run).unwrap(), model.fill_and_score(&table, &run).unwrap());
    assert!(plain.frame().unwrap().equals_missing(&scored.frame().unwrap()));
    let mut filler = BatchFiller::new(&model);
    for rows in [0..400, 400..1000] {
        filler.batch(&table.subset(&Vec::from_iter(rows)).unwrap(), &run).unwrap();
    }
    let outside =
        |notes: &[missing_core::Note]| notes.iter().find(|note| note.text.starts_with("outside")).cloned().unwrap();
    assert_eq!(outside(&filler.finish().notes), outside(&scored.summary().notes));
}

#[test]
fn fills_that_were_clipped_at_fitting_too_are_no_drift() {
    let y: Vec<_> = (0..400).map(|row| (row < 150).then(|| row as f64 + normal("y", row))).collect();
    let cells = missing_core::df!("y" => y, "x" => Vec::from_iter((0..400).map(f64::from))).unwrap();
    let filled = Pipeline::method("linear").unwrap().fit(cells.clone()).unwrap().apply(&cells).unwrap();
    assert!(filled.summary().columns[0].extrapolated > 200);
    assert_eq!(drift(&filled), "");
}
