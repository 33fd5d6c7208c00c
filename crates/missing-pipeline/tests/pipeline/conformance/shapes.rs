//! Tables of every shape and type.

use missing_core::{Imputer, NoteKind, Run, Table};

use super::fill_both_ways;
use crate::support::{for_each_method, frame, gappy, mixed, notes, signal, table, takes_value, typed, uniform};

fn every_method_fills(table: &Table) {
    for_each_method(|_, plan| drop(fill_both_ways(plan, table)));
}

#[test]
fn numbers_and_labels() {
    every_method_fills(&Table::new(mixed(120, 0.15)).unwrap());
}

#[test]
fn eight_rows_one_row_and_none() {
    for rows in [8, 2, 1, 0] {
        every_method_fills(&Table::new(mixed(rows, 0.3)).unwrap());
    }
}

#[test]
fn one_column() {
    every_method_fills(&table("v\n3\n_\n5"));
    every_method_fills(&table("v\nred\n_\nblue"));
    every_method_fills(&Table::new(frame([gappy("v", 80, 0.2, |row| signal("v", row))])).unwrap());
}

#[test]
fn more_columns_than_rows() {
    let names = (0..30).map(|at| format!("x{at}"));
    every_method_fills(&Table::new(frame(names.map(|name| gappy(&name, 12, 0.15, |row| signal(&name, row))))).unwrap());
}

#[test]
fn mostly_gaps_and_rows_of_nothing_else() {
    every_method_fills(&Table::new(mixed(60, 0.8)).unwrap());
    every_method_fills(&table("a,b\n_,_\n_,_"));
}

#[test]
fn booleans_dates_zoned_timestamps_and_small_types() {
    let table = Table::new(typed(60)).unwrap();
    for_each_method(|info, plan| {
        if takes_value(info) {
            let refusal = plan.impute(&table, &Run::default()).unwrap_err().to_string();
            assert!(refusal.contains("\"paid\""), "{refusal}");
        } else {
            fill_both_ways(plan, &table);
        }
    });
}

#[test]
fn an_empty_column_stays_in_place_and_is_reported() {
    let table = table("a,b,c\n1,_,x\n_,_,y\n3,_,x");
    for_each_method(|info, plan| {
        for filled in fill_both_ways(plan, &table).iter().filter(|_| !takes_value(info)) {
            assert_eq!(filled.summary().columns[1].filled, 0);
            assert!(notes(filled, NoteKind::LeftUnfilled).iter().any(|note| note.starts_with("b: 3 gaps left")));
        }
    });
}

#[test]
fn a_constant_column_and_a_single_value_give_that_value() {
    let table = table("site,once,tag,x\n7,_,k,1\n_,_,_,2\n7,4.5,k,3\n7,_,k,4");
    for_each_method(|info, plan| {
        for filled in fill_both_ways(plan, &table).iter().filter(|_| !takes_value(info)) {
            for (row, column, only) in [(1, "site", "7"), (1, "tag", "k"), (0, "once", "4.5"), (3, "once", "4.5")] {
                assert!(
                    filled.text(row, column).is_none_or(|fill| fill == only),
                    "{column}: {:?}",
                    filled.text(row, column)
                );
            }
        }
    });
}

#[test]
fn collinear_columns() {
    let metres = |row| (uniform("metres", row) * 100.0).round();
    let copies = [("m", 1.0), ("cm", 100.0), ("mm", 1000.0)];
    every_method_fills(
        &Table::new(frame(copies.map(|(name, unit)| gappy(name, 50, 0.15, |row| metres(row) * unit)))).unwrap(),
    );
}

#[test]
fn huge_and_tiny_numbers() {
    let scales = [("huge", 1e150), ("tiny", 1e-150), ("plain", 1.0)];
    let table =
        Table::new(frame(scales.map(|(name, scale)| gappy(name, 50, 0.15, |row| signal(name, row) * scale)))).unwrap();
    every_method_fills(&table);
}

#[test]
fn three_hundred_towns_are_filled_and_free_text_is_passed_through() {
    let table = Table::new(frame([
        gappy("town", 700, 0.05, |row| format!("town {}", row % 300)),
        gappy("rent", 700, 0.05, |row| (row % 300) as f64 + uniform("rent", row)),
        gappy("note", 700, 0.05, |row| format!("remark {row}")),
    ]));
    let table = table.unwrap();
    for_each_method(|_, plan| {
        let [filled, _] = fill_both_ways(plan, &table);
        assert_eq!(filled.summary().columns[2].filled, 0);
        assert!(
            notes(&filled, NoteKind::SetAside).iter().any(|note| note.starts_with("note: taken for an identifier"))
        );
    });
}

#[test]
fn a_single_guess_stays_in_the_observed_range() {
    let table = table("sun,rain\n1,6\n2,4\n3,2\n9,_");
    for_each_method(|info, plan| {
        for filled in
            fill_both_ways(plan, &table).iter().filter(|_| !takes_value(info) && !plan.traits().draws_at_random)
        {
            let rain = filled.text(3, "rain").map(|fill| fill.parse::<f64>().unwrap());
            assert!(rain.is_none_or(|rain| (2.0..=6.0).contains(&rain)), "{rain:?}");
        }
    });
}
