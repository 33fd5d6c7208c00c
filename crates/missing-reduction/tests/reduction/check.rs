use missing_core::{CellPredictor, Prediction, Result, Run, Table, example};
use missing_reduction::{CellValue, Checked, Correction, Witness, check, corrected};
use rand::RngExt;

use crate::support::{Law, drawn, first_only, noise, normal, penguins, rounded, with_cells, with_gaps};

fn checked(table: &Table) -> Checked {
    check(table, None, &Run::default()).unwrap()
}

/// The suspects as `(row from 0, column)`, sorted.
fn cells(checked: &Checked) -> Vec<(usize, &str)> {
    let mut cells: Vec<_> = checked.suspects.iter().map(|suspect| (suspect.row - 1, suspect.column.as_str())).collect();
    cells.sort_unstable();
    cells
}

#[test]
fn a_height_in_metres_is_flagged_alone_with_its_centimetres() {
    for rows in [12, 200] {
        let adults = drawn(&["height", "weight"], rows, 0, |stream| {
            let height = 172.0 + 8.0 * normal(stream);
            vec![height.round(), (height - 100.0 + 6.0 * normal(stream)).round()]
        });
        let found = checked(&with_cells(&adults, &[(3, 0, 1.74), (3, 1, 75.0)]));
        assert_eq!(cells(&found), [(3, "height")]);
        assert_eq!(
            (&found.suspects[0].suggested, found.suspects[0].slip),
            (&CellValue::Number(174.0), Some("a moved decimal point"))
        );
    }
}

#[test]
fn no_slip_is_named_where_any_power_of_ten_would_fit() {
    let savings = drawn(&["savings", "age"], 300, 0, |stream| {
        vec![(1000.0 + 2000.0 * normal(stream)).round(), f64::from(stream.random_range(20..70))]
    });
    let found = checked(&with_cells(&savings, &[(3, 0, 100_000.0)]));
    assert_eq!((found.suspects[0].row, found.suspects[0].slip), (4, None));
}

#[test]
fn a_broken_law_shows_an_error_that_is_small_for_its_column() {
    let found = checked(&with_cells(&Law::B.table(300, 0), &[(7, 0, 141.5), (7, 1, 20.15), (7, 2, 7.0)]));
    assert_eq!(cells(&found), [(7, "total")]);
    let suspect = &found.suspects[0];
    assert_eq!((suspect.witness, suspect.formula.as_deref()), (Witness::Formula, Some("total = price·quantity")));
    assert_eq!(suspect.suggested, CellValue::Number(141.05));
}

#[test]
fn a_sum_that_cannot_tell_which_cell_is_wrong_names_the_alternatives() {
    let clean = drawn(&["a", "b", "c"], 200, 0, |stream| {
        let [b, c] = [(); 2].map(|()| f64::from(stream.random_range(0..1000)));
        vec![b + c, b, c]
    });
    let found = checked(&with_cells(&clean, &[(5, 0, 1010.0), (5, 1, 500.0), (5, 2, 500.0)]));
    assert_eq!((found.suspects.len(), found.suspects[0].row, found.suspects[0].alternatives.len()), (1, 6, 2));
}

#[test]
fn cells_that_are_wrong_together_do_not_frame_a_sound_one() {
    let stones = drawn(&["carat", "x", "y", "z"], 1000, 0, |stream| {
        let size = stream.random_range(4.0..7.0);
        let [x, y, z] = [1.0, 1.0, 0.6].map(|share| rounded(share * size + 0.03 * normal(stream), 2));
        vec![rounded(0.006 * x * y * z, 2), x, y, z]
    });
    let found = checked(&with_cells(&stones, &[(9, 1, 0.0), (9, 2, 0.0), (9, 3, 0.0)]));
    assert_eq!(cells(&found), [(9, "x"), (9, "y"), (9, "z")]);
}

#[test]
fn zeros_are_not_cleared_by_a_law_that_they_keep() {
    let boxes = drawn(&["weight", "x", "y", "girth"], 500, 0, |stream| {
        let size = stream.random_range(40.0..70.0);
        let [weight, x, y] = [(); 3].map(|()| (size + 2.0 * normal(stream)).round());
        vec![weight, x, y, x + y]
    });
    let found = checked(&with_cells(&boxes, &[(9, 1, 0.0), (9, 2, 0.0), (9, 3, 0.0)]));
    assert_eq!(cells(&found), [(9, "girth"), (9, "x"), (9, "y")]);
}

#[test]
fn an_extreme_row_that_keeps_the_law_is_sound() {
    assert_eq!(cells(&checked(&with_cells(&Law::B.table(300, 0), &[(0, 0, 6000.0), (0, 1, 300.0), (0, 2, 20.0)]))), []);
}

#[test]
fn gaps_raise_no_alarms_and_hide_no_gross_error() {
    let found = checked(&with_cells(&with_gaps(&penguins(), 0.2, 0), &[(4, 5, 39_000.0)]));
    assert_eq!(cells(&found), [(4, "body_mass_g")]);
}

#[test]
fn rare_events_are_not_errors() {
    let table = drawn(&["claim", "flag", "age"], 1000, 0, |stream| {
        let claim = if stream.random_bool(0.04) { stream.random_range(100.0..900.0) } else { 0.0 };
        vec![claim, f64::from(stream.random_bool(0.01)), stream.random_range(20.0..70.0)]
    });
    assert_eq!(cells(&checked(&table)), []);
}

#[test]
fn only_features_are_reported() {
    assert_eq!(
        cells(&checked(&first_only(&with_cells(&noise(3, 100, 0, normal), &[(1, 0, 50.0), (2, 1, 50.0)])))),
        [(1, "x1")]
    );
}

#[test]
fn a_wide_table_is_checked_in_parts() {
    let found = checked(&with_cells(&noise(70, 60, 0, normal), &[(1, 2, 50.0), (2, 69, -50.0)]));
    assert_eq!(cells(&found), [(1, "x3"), (2, "x70")]);
    assert_eq!(found.cells, 70 * 60);
}

#[test]
fn a_table_too_short_to_check_says_so() {
    let found = checked(&example::table("v\n1\n2\n900").unwrap());
    assert_eq!((found.cells, found.notes[0].text.as_str()), (0, "v: not checked, since that needs 8 known values"));
}

#[test]
fn a_rare_misspelling_is_flagged_but_a_rare_code_is_not() {
    let table =
        example::table(&format!("town,grade\n{}Londno,type B\nLeeds,type A", "London,type A\n".repeat(40))).unwrap();
    let found = checked(&table);
    assert_eq!(cells(&found), [(40, "town")]);
    assert_eq!(found.suspects[0].suggested, CellValue::Text("London".into()));
}

/// Knows the true species of each penguin.
struct Oracle(Table);

impl CellPredictor for Oracle {
    fn predict_cells(&self, table: &Table, _: &Run) -> Result<Vec<Vec<Prediction>>> {
        let predict = |(row, truth): (usize, f64)| {
            let value = table.column(0).value_of(&self.0.column(0).text_of(truth)).unwrap();
            let own_probability =
                table.column(0).get(row).map_or(f64::NAN, |own| if own == value { 0.999 } else { 0.0005 });
            Prediction::Label { value, probability: 0.999, own_probability }
        };
        Ok(vec![self.0.column(0).known().map(predict).collect()])
    }
}

#[test]
fn a_wrong_label_is_blamed_and_not_the_numbers_that_it_contradicts() {
    let gentoo = penguins().column(0).value_of("Gentoo").unwrap();
    let found = check(&with_cells(&penguins(), &[(0, 0, gentoo)]), Some(&Oracle(penguins())), &Run::default()).unwrap();
    assert_eq!(cells(&found), [(0, "species")]);
    assert_eq!(found.suspects[0].suggested, CellValue::Text("Adelie".into()));
}

/// Predicts the first column as a wave of the second, which no formula can follow.
struct Wave;

impl CellPredictor for Wave {
    fn predict_cells(&self, table: &Table, _: &Run) -> Result<Vec<Vec<Prediction>>> {
        Ok(vec![
            table
                .column(1)
                .values()
                .iter()
                .map(|x| Prediction::Quantity { value: 9.0 + x.sin(), spread: 0.001 })
                .collect(),
        ])
    }
}

#[test]
fn the_imputer_finds_what_no_formula_does_in_short_and_tall_tables() {
    for rows in [500, 13_000] {
        let wave = drawn(&["y", "x"], rows, 0, |stream| {
            let x: f64 = stream.random_range(0.0..100.0);
            vec![9.0 + x.sin() + stream.random_range(-0.01..0.01), x]
        });
        let table = with_cells(&wave, &[0, 1, 2].map(|row| [(row, 0, 9.9), (row, 1, 22.0)]).concat());
        assert_eq!(cells(&check(&table, Some(&Wave), &Run::default()).unwrap()), [(0, "y"), (1, "y"), (2, "y")]);
        assert_eq!(cells(&checked(&table)), []);
    }
}

fn correction(row: usize, column: &str, value: &str, suggested: Option<&str>) -> Correction {
    Correction {
        row,
        column: column.into(),
        value: CellValue::Text(value.into()),
        suggested: suggested.map(|text| CellValue::Text(text.into())),
    }
}

#[test]
fn corrections_write_values_gaps_and_new_labels() {
    let table = example::table("n,pet\n1,cat\n20,dog\n3,dgo").unwrap();
    let list =
        [correction(2, "n", "20", Some("2")), correction(1, "n", "1", None), correction(3, "pet", "dgo", Some("eel"))];
    let fixed = table.revised_frame(&corrected(&table, &list).unwrap()).unwrap();
    assert!(fixed.equals_missing(&example::frame("n,pet\n_,cat\n2,dog\n3,eel").unwrap()));
}

#[test]
fn corrections_that_do_not_match_the_table_are_all_refused() {
    let table = example::table("n,pet\n1,cat\n_,dog").unwrap();
    let refusal =
        |bad: Correction| corrected(&table, &[correction(1, "pet", "cat", Some("dog")), bad]).unwrap_err().to_string();
    assert!(refusal(correction(1, "n", "7", Some("2"))).starts_with("row 1, column \"n\" holds \"1\", not \"7\""));
    assert!(refusal(correction(2, "n", "7", Some("2"))).contains("has no value"));
    assert!(refusal(correction(3, "n", "1", Some("2"))).contains("not among the table's 2 rows"));
    assert!(refusal(correction(0, "n", "1", Some("2"))).contains("not among"));
    assert!(refusal(correction(1, "n", "1", Some("two"))).contains("cannot hold \"two\""));
    assert!(refusal(correction(1, "pet", "cat", None)).contains("listed twice"));
}
