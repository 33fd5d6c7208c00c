//! Forward, backward and interpolated fills.

use missing_core::{NoteKind, Table};
use missing_sequential::{Ordered, Way, Within};

use crate::support::{apply, filled_cells, grouped, impute, notes, table, table_with};

fn way(way: Way) -> Within<Ordered> {
    Within(Ordered { way, max_gap: None, ..Way::Forward.into() })
}

fn by_day(lines: &str) -> Table {
    table_with(lines, |options| options.order = vec!["day".into()])
}

#[test]
fn each_way_leaves_the_end_that_it_cannot_reach() {
    let table = table("v,c\n_,_\n2,a\n_,_\n_,_\n8,b\n_,_");
    let run = |chosen| ["v", "c"].map(|name| filled_cells(&impute(&way(chosen), &table), name));
    assert_eq!(run(Way::Forward), ["_,2,2,2,8,8", "_,a,a,a,b,b"]);
    assert_eq!(run(Way::Backward), ["2,2,8,8,8,_", "a,a,b,b,b,_"]);
    assert_eq!(run(Way::Interpolate), ["_,2,4,6,8,_", "_,a,a,b,b,_"]);
    let left = notes(&impute(&way(Way::Forward), &table), NoteKind::LeftUnfilled);
    assert_eq!(left[0], "v: 1 gap left: the sequence has no known value before it");
}

#[test]
fn the_order_column_sorts_and_spaces_the_rows() {
    let filled = |lines| filled_cells(&impute(&way(Way::Interpolate), &by_day(lines)), "v");
    assert_eq!(filled("day,v\n1,0\n2,_\n11,10"), "0,1,10");
    assert_eq!(filled("day,v\n2,_\n11,10\n1,0"), "1,10,0");
    assert_eq!(filled("day,v\n1,0\n1,_\n1,10"), "0,5,10");
    assert_eq!(filled("day,v\n1,0\n_,_\n3,10"), "0,_,10");
}

#[test]
fn a_gap_past_the_maximum_stays_whole() {
    let table = table("v\n4\n_\n_\n_\n8\n_\n_\n2");
    let filled = impute(&Ordered { way: Way::Interpolate, max_gap: Some(2), ..Way::Forward.into() }, &table);
    assert_eq!(filled_cells(&filled, "v"), "4,_,_,_,8,6,4,2");
    assert_eq!(notes(&filled, NoteKind::LeftUnfilled), ["v: 3 gaps left: the gap is longer than the maximum of 2"]);
}

#[test]
fn nothing_crosses_a_group_boundary() {
    let lines = "shop,v\nA,1\nB,_\nA,_\n_,_\nC,5\nD,_\nC,_";
    assert_eq!(filled_cells(&impute(&way(Way::Forward), &grouped(lines, "shop")), "v"), "1,_,1,_,5,_,5");
    let on_new_groups = apply(&way(Way::Forward), &grouped("shop,v\nA,1\nA,2", "shop"), &table(lines));
    assert_eq!(filled_cells(&on_new_groups, "v"), "1,_,1,_,5,_,5");
}

#[test]
fn text_cannot_order_rows() {
    let options = missing_core::TableOptions { order: vec!["day".into()], ..Default::default() };
    let error =
        Table::with_options(missing_core::example::frame("day,v\nMon,1\nTue,_").unwrap(), &options).unwrap_err();
    assert!(error.to_string().starts_with("column \"day\" cannot order the rows"));
}
