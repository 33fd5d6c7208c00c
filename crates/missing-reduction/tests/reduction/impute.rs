use missing_core::{Filled, Imputer, Model, NoteKind, Run, Table, Trust, example};
use missing_reduction::{Reduction, Settings};

use crate::support::{Law, drawn, first_only, noise, normal, penguins, with_cells, with_gaps};

const GAP: f64 = f64::NAN;

fn impute(table: &Table, anyway: bool) -> Filled {
    Reduction { anyway, ..Reduction::default() }.impute(table, &Run::default()).unwrap()
}

fn notes(filled: &Filled, kind: NoteKind) -> Vec<String> {
    filled.summary().notes.iter().filter(|note| note.kind == kind).map(ToString::to_string).collect()
}

#[test]
fn an_exact_law_restores_any_of_its_columns_even_beyond_their_range() {
    let truth = with_cells(&Law::B.table(100, 0), &[(0, 0, 90_000.0), (0, 1, 900.0), (0, 2, 100.0)]);
    let filled = impute(&with_cells(&truth, &[(0, 0, GAP), (1, 1, GAP), (2, 2, GAP)]), false);
    for (at, name) in ["total", "price", "quantity"].into_iter().enumerate() {
        assert_eq!(filled.text(at, name).unwrap(), truth.column(at).text_of(truth.column(at).values()[at]));
    }
    assert_eq!(filled.columns()[0].remarks, [(0, "total = price·quantity".into())]);
}

#[test]
fn a_row_that_lacks_an_input_gets_another_formula_and_a_wider_corridor() {
    let filled = impute(&with_cells(&Law::A.table(300, 0), &[(0, 0, GAP), (1, 0, GAP), (1, 3, GAP)]), false);
    let fills = &filled.columns()[0];
    let widths: Vec<f64> = fills
        .fills
        .iter()
        .map(|fill| if let Trust::Corridor { low, high } = fill.trust { (high - low) / 2.0 } else { GAP })
        .collect();
    // Without x3 the error is a unit normal, of which ± 1.64 holds 90%.
    assert!((0.16..0.21).contains(&widths[0]) && (1.6..2.1).contains(&widths[1]), "{widths:?}");
    assert!(fills.remarks[0].1.contains("x3") && !fills.remarks[1].1.contains("x3"));
}

#[test]
fn a_divisor_of_zero_is_avoided() {
    let table = with_cells(&Law::B.table(100, 0), &[(0, 0, 0.0), (0, 1, GAP), (0, 2, 0.0)]);
    assert!(!impute(&table, true).columns()[0].remarks[0].1.contains("/quantity"));
}

#[test]
fn noise_is_left_unfilled_unless_the_user_insists() {
    let table = with_cells(&noise(3, 100, 0, normal), &[(0, 0, GAP)]);
    let refused = impute(&table, false);
    assert_eq!(
        notes(&refused, NoteKind::LeftUnfilled),
        ["x1: 1 gap left: no formula explains the column; fill with the option `anyway`"]
    );
    let filled = impute(&table, true);
    assert_eq!(filled.summary().filled(), 1);
    assert!(filled.columns()[0].remarks[0].1.ends_with("(no regularity)"));
    assert_eq!(notes(&filled, NoteKind::Caution).len(), 1);
}

#[test]
fn the_corridor_that_a_refusal_names_is_granted() {
    let table = with_cells(&Law::A.table(300, 0), &[(0, 0, GAP)]);
    let asking = |half_width: f64| {
        let settings = Settings { corridors: vec![("y".into(), half_width)], ..Settings::default() };
        Reduction { settings, anyway: false, ..Reduction::default() }.impute(&table, &Run::default()).unwrap()
    };
    let refusal = &notes(&asking(0.05), NoteKind::LeftUnfilled)[0];
    let named = refusal.split("`corridor` as y=").nth(1).unwrap().split(',').next().unwrap();
    assert_eq!(asking(named.parse().unwrap()).summary().filled(), 1);
}

#[test]
fn an_input_outside_the_training_range_is_marked() {
    let filled = impute(&with_cells(&Law::A.table(300, 0), &[(0, 0, GAP), (0, 1, 40.0)]), false);
    assert_eq!(filled.columns()[0].fills[0].trust, Trust::Extrapolated);
}

#[test]
fn the_held_out_error_stands_beside_that_of_the_mean() {
    // A tenth of the values are 10 and the rest 0: the mean is off by 3, and the median by √10.
    let mut values: Vec<f64> = (0..100).map(|row| if row % 10 == 0 { 10.0 } else { 0.0 }).collect();
    values.push(GAP);
    let fills = Reduction::default().fit_fill(&example::numbers([("y", values)]).unwrap(), &Run::default()).unwrap();
    assert!((fills.columns[0].held_out.unwrap().baseline - 3.0).abs() < 1e-9);
}

#[test]
fn labels_are_filled_only_on_request() {
    let table = with_cells(&penguins(), &[(0, 0, GAP)]);
    assert!(notes(&impute(&table, false), NoteKind::LeftUnfilled)[0].contains("formulas give only numbers"));
    assert_eq!(impute(&table, true).text(0, "species").unwrap(), "Adelie");
}

#[test]
fn a_model_from_a_complete_table_fills_rows_with_any_gaps() {
    let anyway = Reduction { anyway: true, ..Reduction::default() };
    let model = missing_core::Fitted::fit(&anyway, &first_only(&Law::A.table(200, 0)), &Run::default()).unwrap();
    let filled = model.fill(&with_gaps(&Law::A.table(200, 1), 0.5, 0), &Run::default()).unwrap();
    assert_eq!(filled.summary().left_in_features(), 0);
    assert!(model.validate().is_ok());
    assert!(model.model.validate(&example::table("y\n1").unwrap().schema()).is_err());
}

#[test]
fn the_runs_confidence_is_the_default_quality() {
    let line = drawn(&["y", "x"], 1000, 0, |stream| {
        let x = normal(stream);
        vec![5.0 * x + normal(stream), x]
    });
    let fills = Reduction::default()
        .fit_fill(&with_cells(&line, &[(0, 0, GAP)]), &Run::default().with_confidence(0.5).unwrap())
        .unwrap();
    let Trust::Corridor { low, high } = fills.columns[0].fills[0].trust else { panic!("no corridor") };
    // Half of a unit normal lies within ± 0.674.
    assert!((0.65..0.8).contains(&((high - low) / 2.0)));
    assert_eq!(fills.columns[0].confidence, Some(0.5));
}
