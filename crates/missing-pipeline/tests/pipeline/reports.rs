//! The report of cells, and the verdicts.

use missing_core::{ColumnFills, Fallback, Fill, Filled, Fills, HeldOut, Source, Trust};
use missing_pipeline::{Verdict, filled_cells};

use crate::support::table;

#[test]
fn cells_come_by_row_with_corridor_probability_and_note() {
    let table = table("kg,pet\n1.5,_\n_,cat\n9.5,dog\n_,_");
    let trusted = |row, value, source, trust| Fill { row, value, source, trust };
    let kg = vec![
        trusted(1, 4.25, Source::Model, Trust::Corridor { low: 3.0, high: 5.5 }),
        trusted(3, 5.5, Source::Fallback(Fallback::NoPredictors), Trust::Unknown),
    ];
    let pet = vec![
        trusted(0, 1.0, Source::Donor(2), Trust::Probability(0.75)),
        trusted(3, 0.0, Source::Model, Trust::Extrapolated),
    ];
    let kg = ColumnFills {
        confidence: Some(0.9),
        remarks: vec![(1, "kg = 2 × age".into())],
        ..ColumnFills::new(0, "one", kg)
    };
    let filled = Filled::settle(&table, Fills::of(vec![kg, ColumnFills::new(1, "two", pet)]));
    let expected = serde_json::json!([
        [1, "pet", "dog", null, null, 0.75, "two", "copied from row 3 of the fitted table"],
        [2, "kg", 4.25, 3.0, 5.5, 0.9, "one", "kg = 2 × age"],
        [4, "kg", 5.5, null, null, null, "one", Fallback::NoPredictors.description()],
        [4, "pet", "cat", null, null, null, "two", "extrapolated"],
    ]);
    assert_eq!(
        filled_cells(&filled).map(|cell| serde_json::json!(cell.entries(1))).collect::<serde_json::Value>(),
        expected
    );
}

#[test]
fn verdicts_follow_the_ratio_to_the_plain_guess() {
    let verdict = |error, baseline, cells| Verdict::of(HeldOut { error, baseline, cells, relative_error: None }).text();
    assert_eq!(verdict(4.1, 4.0, 100), "no better");
    assert_eq!(verdict(3.7, 4.0, 100), "slightly better");
    assert_eq!(verdict(3.0, 4.0, 100), "better");
    assert_eq!(verdict(1.0, 4.0, 100), "much better");
    assert_eq!(verdict(0.0, 0.0, 100), "nearly exact");
    assert_eq!(verdict(5.0, 4.0, 100), "worse");
    assert_eq!(verdict(1.0, 4.0, 9), "too few to tell");
}
