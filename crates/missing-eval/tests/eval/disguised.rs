//! Codes for gaps among the values.

use missing_core::{State, Table, TableOptions, Token, example};

use crate::profiling::profiled;
use crate::tables::{normal, stream};

fn suspects(values: impl IntoIterator<Item = f64>) -> Vec<String> {
    let table = example::numbers([("v", values.into_iter().collect())]).unwrap();
    profiled(&table).disguised.into_iter().map(|code| code.value).collect()
}

fn around(mean: f64, deviation: f64) -> impl Iterator<Item = f64> {
    normal(300, &mut stream(1)).into_iter().map(move |z| (mean + deviation * z).round())
}

fn scale(low: i32, high: i32) -> impl Iterator<Item = f64> {
    (low..=high).cycle().take(300).map(f64::from)
}

#[test]
fn a_sentinel_is_suggested_and_never_recoded_unasked() {
    let frame = example::frame("temp\n11\n13\n-999\n_").unwrap();
    let before = profiled(&Table::new(frame.clone()).unwrap());
    assert_eq!((before.gaps, before.disguised[0].value.as_str(), before.disguised[0].cells), (1, "-999", 1));
    assert_eq!(before.next[0].options.reading.tokens, [Token::in_column("temp", "-999", State::Lost)]);

    let mut options = TableOptions::default();
    options.reading.tokens.push(Token::in_column("temp", "-999", State::Lost));
    let after = profiled(&Table::with_options(frame, &options).unwrap());
    assert_eq!((after.gaps, after.disguised.len()), (2, 0));
}

#[test]
fn usual_codes_are_found() {
    assert_eq!(suspects(scale(1, 5).chain([99.0])), ["99"]);
    assert_eq!(suspects(scale(1, 5).chain([9.0; 6])), ["9"]);
    assert_eq!(suspects(scale(0, 10).chain([97.0, 98.0, 99.0, 98.0, 97.0, 97.0])), ["99", "98", "97"]);
    assert_eq!(suspects(around(40.0, 9.0).chain([-1.0, 999.0])), ["-1", "999"]);
    assert_eq!(suspects(scale(0, 60).chain([-1.0; 9])), ["-1"]);
    assert_eq!(suspects(around(12.0, 8.0).chain([-99.9, -9999.0])), ["-9999", "-99.9"]);
    assert_eq!(suspects(around(5e4, 1e4).chain([99_999_999.0])), ["99999999"]);
    assert_eq!(suspects(scale(0, 1).chain([-9.0; 4])), ["-9"]);
    assert_eq!(suspects([-999.0, 9.0, 7.0, 8.0, 9.0]), ["-999"]);
}

#[test]
fn an_impossible_zero_is_found() {
    assert_eq!(suspects(around(120.0, 25.0).chain([0.0; 5])), ["0"]);
    assert_eq!(suspects(around(120.0, 25.0).chain([0.0, -999.0])), ["-999", "0"]);
}

#[test]
fn real_values_are_left_alone() {
    let clean: [Vec<f64>; 13] = [
        around(8.0, 2.0).chain((0..16).map(f64::from)).collect(),
        around(120.0, 25.0).chain([0.0; 400]).collect(),
        vec![0.0, 0.0, 0.0, 7.0],
        vec![0.0, 0.0, 0.0, 9.0],
        scale(18, 99).collect(),
        scale(1, 9).collect(),
        scale(-1, 1).collect(),
        scale(0, 30).chain([-1.0]).collect(),
        scale(-9, 25).collect(),
        scale(0, 100).collect(),
        around(70.0, 8.0).chain([99.0]).collect(),
        around(0.0, 2.0).map(|z| (z.exp() * 100.0).round()).chain([0.0; 90]).collect(),
        [199.0, 299.0, 499.0, 799.0, 999.0].repeat(20),
    ];
    for values in clean {
        assert_eq!(suspects(values.clone()), [""; 0], "{:?}", &values[..4]);
    }
}

#[test]
fn labels_that_stand_for_gaps_are_found() {
    let profile = profiled(&example::table("job,sauce\nclerk,None\nUnknown,Chili\nUnknown,None").unwrap());
    let found: Vec<_> =
        profile.disguised.iter().map(|code| (code.column.as_str(), code.value.as_str(), code.cells)).collect();
    assert_eq!(found, [("job", "Unknown", 2)]);
}
