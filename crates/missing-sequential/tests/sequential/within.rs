//! Methods within groups and classes.

use missing_core::{NoteKind, Role, example};
use missing_sequential::{Constant, Simple, Within};

use crate::support::{apply, filled_cells, flu, grouped, impute, notes, table, table_with};

const FROM_THE_TABLE: &str = "filled from the whole table: the row's group is unknown or has no value here";

#[test]
fn a_group_without_values_gets_the_overall_mean_and_says_so() {
    let filled = impute(&Within(Simple::Mean), &grouped("shop,sales\nA,8\nA,10\nB,_", "shop"));
    assert_eq!(filled_cells(&filled, "sales"), "8,10,9");
    assert_eq!(notes(&filled, NoteKind::Fallback), [format!("sales: 1 cell {FROM_THE_TABLE}")]);
    assert!(notes(&filled, NoteKind::LeftUnfilled).is_empty());
}

#[test]
fn a_row_without_a_class_is_in_the_global_pool_only() {
    let filled = impute(&Within(Simple::Mean), &flu("v,flu\n2,yes\n_,yes\n10,_\n_,_", true));
    assert_eq!(filled_cells(&filled, "v"), "2,2,10,6");
}

#[test]
fn ties_follow_the_value_order_of_the_whole_column() {
    for (lines, expected) in [("g,v\nA,5\nB,3\nB,5\nB,_", "5,3,5,5"), ("g,v\nA,x\nB,y\nB,x\nB,_", "x,y,x,x")] {
        assert_eq!(filled_cells(&impute(&Within(Simple::Mode), &grouped(lines, "g")), "v"), expected);
    }
}

#[test]
fn new_rows_use_their_group_if_it_was_fitted_and_knows_the_column() {
    let fitted = grouped("shop,sales\nA,2\nB,10\nC,_", "shop");
    let filled = apply(&Within(Simple::Mean), &fitted, &table("sales,shop\n_,B\n_,new\n_,A\n_,C\n100,C\n_,_"));
    assert_eq!(filled_cells(&filled, "sales"), "10,6,2,6,100,6");
    assert_eq!(notes(&filled, NoteKind::Fallback), [format!("sales: 3 cells {FROM_THE_TABLE}")]);
}

#[test]
fn group_means_are_measured_against_the_mean_of_the_whole_column() {
    let table = grouped("g,v\nA,1\nA,3\nA,_\nB,11\nB,13\nB,_", "g");
    for filled in [impute(&Within(Simple::Mean), &table), apply(&Within(Simple::Mean), &table, &table)] {
        let held_out = filled.columns()[0].held_out.unwrap();
        assert!((held_out.error - 2.0).abs() < 1e-12 && (held_out.baseline - 26f64.sqrt()).abs() < 1e-12);
    }
}

#[test]
fn a_class_lies_within_its_group() {
    let table = table_with("g,c,v\nA,x,2\nA,y,4\nA,x,_\nA,z,_\nB,x,30\nC,x,_", |options| {
        (options.by, options.class) = (vec!["g".into()], Some("c".into()));
    });
    assert_eq!(filled_cells(&impute(&Within(Simple::Mean), &table), "v"), "2,4,2,3,30,16");
}

#[test]
fn a_constant_is_the_same_in_every_group() {
    let filled =
        impute(&Within(Constant { value: "0".into(), ..Constant::default() }), &grouped("g,v\nA,5\nB,_\n_,_", "g"));
    assert_eq!(filled_cells(&filled, "v"), "5,0,0");
    assert!(notes(&filled, NoteKind::Fallback).is_empty());
}

#[test]
fn thousands_of_interleaved_groups_each_get_their_own_mean() {
    const GROUPS: usize = 3000;
    let groups: Vec<f64> = (0..3 * GROUPS).map(|row| (row % GROUPS) as f64).collect();
    let values = (0..3 * GROUPS).map(|row| groups[row] + [-1.0, f64::NAN, 1.0][row / GROUPS]).collect();
    let table = example::numbers([("g", groups.clone()), ("v", values)]).unwrap();
    let table = table.with_roles(|at, _| if at == 0 { Role::Group } else { Role::Feature });
    for filled in [impute(&Within(Simple::Mean), &table), apply(&Within(Simple::Mean), &table, &table)] {
        let fills = &filled.columns()[0];
        assert_eq!(fills.fills.len(), GROUPS);
        assert!(fills.fills.iter().all(|fill| fill.value == groups[fill.row]));
        assert!((fills.held_out.unwrap().error - 2.0).abs() < 1e-9);
    }
}
