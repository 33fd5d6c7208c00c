//! What the user declares of columns and cells holds for every method.

use missing_core::{Bounds, DataFrame, Imputer, NamedFrom, Run, Series, State, Token};

use super::fill_both_ways;
use crate::support::{
    cells, for_each_method, frame, gappy, message_pack, mixed, saved_bytes, signal, table_with, takes_value, uniform,
};

const ROWS: usize = 80;

fn beside(extra: impl IntoIterator<Item = Series>) -> DataFrame {
    frame(mixed(ROWS, 0.15).materialized_column_iter().cloned().chain(extra))
}

/// A target, an ignored column and an identifier whose cells all depend on `version`.
fn with_secrets(version: &str) -> missing_core::Table {
    let secrets = [
        gappy("outcome", ROWS, 0.1, |row| signal(version, row)),
        gappy("doctor", ROWS, 0.1, |row| format!("secret {version} {}", (signal(version, row) * 3.0) as u8)),
        gappy("patient_id", ROWS, 0.1, |row| format!("secret {version} {row}")),
    ];
    table_with(beside(secrets), |options| {
        (options.target, options.ignore) = (Some("outcome".into()), vec!["doctor".into()])
    })
}

#[test]
fn targets_ignored_columns_and_identifiers_change_no_fill_and_get_none() {
    let (first, second) = (with_secrets("first"), with_secrets("second"));
    for_each_method(|_, plan| {
        let [filled, _] = fill_both_ways(plan, &first);
        assert_eq!(cells(&filled), cells(&plan.impute(&second, &Run::default()).unwrap()));
        assert!(filled.summary().columns[5..].iter().all(|column| column.gaps > 0 && column.filled == 0));
    });
}

#[test]
fn a_model_holds_nothing_of_targets_ignored_columns_and_identifiers() {
    let (first, second) = (with_secrets("first"), with_secrets("second"));
    for_each_method(|_, plan| {
        let bytes = saved_bytes(plan, &first);
        assert!(bytes == saved_bytes(plan, &second));
        let text = String::from_utf8_lossy(&message_pack(&bytes)).into_owned();
        assert!(text.contains("length"));
        assert!(["secret", "outcome", "doctor", "patient_id"].iter().all(|word| !text.contains(word)));
    });
}

#[test]
fn a_model_that_declares_no_training_rows_does_not_grow_with_them() {
    let [few, many] = [60, 480].map(|rows| table_with(mixed(rows, 0.1), |_| {}));
    for_each_method(|_, plan| {
        if !plan.traits().holds_training_rows {
            let (few, many) = (saved_bytes(plan, &few).len(), saved_bytes(plan, &many).len());
            assert!(many < 4 * few, "{few} bytes became {many}");
        }
    });
}

#[test]
fn only_the_chosen_columns_are_filled() {
    let table = table_with(mixed(ROWS, 0.3), |options| options.columns = vec!["weight".into()]);
    for_each_method(|_, plan| {
        for filled in fill_both_ways(plan, &table) {
            assert!(cells(&filled).iter().all(|cell| cell.1 == "weight"));
        }
    });
}

#[test]
fn do_not_care_cells_are_not_filled_and_are_counted_apart() {
    let fuel = gappy("fuel", ROWS, 0.0, |row| if row % 4 == 0 { -1.0 } else { signal("fuel", row) });
    let table = table_with(beside([fuel]), |options| {
        options.reading.tokens = vec![Token::in_column("fuel", "-1", State::DontCare)]
    });
    for_each_method(|_, plan| {
        for filled in fill_both_ways(plan, &table) {
            let fuel = &filled.summary().columns[5];
            assert_eq!((fuel.dont_care, fuel.gaps, fuel.filled), (ROWS / 4, 0, 0));
        }
    });
}

#[test]
fn declared_bounds_hold() {
    let bounds = Bounds { column: "length".into(), low: Some("1".into()), high: Some("20".into()) };
    let table = table_with(mixed(ROWS, 0.2), |options| options.bounds = vec![bounds]);
    for_each_method(|_, plan| {
        for filled in fill_both_ways(plan, &table) {
            let fills = filled.columns().iter().filter(|fills| fills.column == 0).flat_map(|fills| &fills.fills);
            assert!(fills.map(|fill| fill.value).all(|length| (1.0..=20.0).contains(&length)));
        }
    });
}

/// Two stations whose levels lie a thousand apart, and a third with one row and no level.
fn stations() -> DataFrame {
    let station = |row: usize| if row == 0 { "new" } else { ["low", "high"][row % 2] };
    let level = |row: usize| (!row.is_multiple_of(7)).then(|| (row % 2) as f64 * 1000.0 + uniform("level", row));
    frame([
        gappy("station", ROWS, 0.0, station),
        Series::new("level".into(), (0..ROWS).map(level).collect::<Vec<_>>()),
        gappy("noise", ROWS, 0.1, |row| uniform("noise", row)),
    ])
}

fn stays_within_its_station(filled: &missing_core::Filled) -> bool {
    let level = |row: usize| filled.text(row, "level").map(|fill| fill.parse::<f64>().unwrap());
    (1..ROWS).all(|row| level(row).is_none_or(|level| (level - (row % 2) as f64 * 1000.0).abs() < 10.0))
}

#[test]
fn no_fill_crosses_a_group() {
    let table = table_with(stations(), |options| options.by = vec!["station".into()]);
    for_each_method(|info, plan| {
        assert!(fill_both_ways(plan, &table).iter().all(stays_within_its_station) || takes_value(info));
    });
}

#[test]
fn the_class_serves_training_rows_and_never_new_ones() {
    let as_class = table_with(stations(), |options| options.class = Some("station".into()));
    let as_target = table_with(stations(), |options| options.target = Some("station".into()));
    for_each_method(|info, plan| {
        let [training, new] = fill_both_ways(plan, &as_class);
        assert!(stays_within_its_station(&training) || takes_value(info));
        assert_eq!(cells(&new), cells(&fill_both_ways(plan, &as_target)[1]));
    });
}
