//! Found units, absent steps, lost times and groups of several columns.

use missing_core::{Filled, Imputer, Insertion, Run, Table, example};
use missing_pipeline::eval::{ProfileOptions, Timeline, profile};
use missing_pipeline::{Method, MethodOptions, Plan};

use crate::support::{apply, plan, reloaded, table, table_with};

/// The columns `t` and `unit` are declared. A space ends a line.
fn series(lines: &str) -> Table {
    table_with(example::frame(&lines.replace(' ', "\n")).unwrap(), |options| {
        options.order = vec!["t".into()];
        options.unit.extend(lines.contains("unit").then(|| "unit".into()));
    })
}

fn lines_of(table: &Table) -> String {
    let line = |row: usize| Vec::from_iter(table.columns().iter().map(|it| it.text_of(it.values()[row]))).join(",");
    Vec::from_iter((0..table.height()).map(line)).join(" ")
}

fn impute(plan: &Plan, table: &Table) -> Filled {
    plan.impute(table, &Run::default()).unwrap()
}

fn inserted(lines: &str) -> String {
    let table = series(lines);
    let insertion = Insertion::of(&table).unwrap();
    let (_, revision) = insertion.finish(impute(&plan("interpolate"), insertion.table()));
    lines_of(&table.revise(&revision).unwrap())
}

fn timeline(lines: &str) -> Timeline {
    profile(&series(lines), &ProfileOptions::default(), &Run::default()).unwrap().timeline.unwrap()
}

#[test]
fn found_units_are_never_crossed_nor_forgotten_by_a_model() {
    let cell = |step: usize, base: usize| if step == 7 { String::new() } else { (base + step).to_string() };
    let rows = (0..30).map(|step| format!("\n{step},cold,{}\n{step},warm,{}", cell(step, 0), cell(step, 100)));
    let lines = rows.fold("t,sensor,v".to_owned(), |all, rows| all + &rows);
    for order in [vec![], vec!["t".to_owned()], vec![".".to_owned()]] {
        let fitted = table_with(example::frame(&lines).unwrap(), |options| options.order = order);
        let filled = impute(&plan("interpolate"), &fitted);
        assert_eq!([14, 15].map(|row| filled.text(row, "v").unwrap()), ["7", "107"]);
        let later = apply(&reloaded(&plan("forward"), &fitted), &table("t,sensor,v\n1,cold,2\n1,warm,90\n2,cold,_"));
        assert_eq!(later.text(2, "v").unwrap(), "2");
    }
}

#[test]
fn the_maximum_gap_counts_absent_steps() {
    let plan: Plan = Method::named("forward", &MethodOptions::default().with("max-gap", 2)).unwrap().into();
    let filled = impute(&plan, &series("t,v 1,5 2,_ 4,6 5,7 8,_ 9,8 10,9"));
    assert_eq!(lines_of(&filled.table().unwrap()), "1,5 2,5 4,6 5,7 8, 9,8 10,9");
}

#[test]
fn a_lost_time_is_restored_only_where_the_grid_leaves_no_choice() {
    let times = |lines: &str| {
        let filled = impute(&Plan::default(), &series(&format!("t {lines}")));
        let restored = lines_of(&filled.table().unwrap());
        assert_eq!(
            filled.summary().filled(),
            lines.matches('_').count() - restored.split(' ').filter(|it| it.is_empty()).count()
        );
        restored
    };
    assert_eq!(times("_ 2 3 _ _ 6 7 _"), "1 2 3 4 5 6 7 8");
    assert_eq!(times("9 8 _ _ 5 4 _"), "9 8 7 6 5 4 3");
    assert_eq!(times("1 2 _ 5 6 _ 8 9 _"), "1 2  5 6 7 8 9 ");
    assert_eq!(times("5 _ 1 4 2 6"), "5 3 1 4 2 6");
    assert_eq!(times("6 _ 1 _ 4 7 2"), "6  1  4 7 2");
}

#[test]
fn a_lost_time_is_restored_within_its_unit() {
    let filled = impute(&Plan::default(), &series("t,unit 1,a 1,b _,a 2,b 3,a _,b 4,a 4,b"));
    assert_eq!(lines_of(&filled.table().unwrap()), "1,a 1,b 2,a 2,b 3,a 3,b 4,a 4,b");
}

#[test]
fn inserted_rows_take_their_place_in_a_sorted_table() {
    assert_eq!(inserted("t,v 1,10 2,_ 5,50 6,60 7,70"), "1,10 2,20 3,30 4,40 5,50 6,60 7,70");
    assert_eq!(inserted("t,v 6,60 5,50 2,20 1,10"), "6,60 5,50 4,40 3,30 2,20 1,10");
    assert_eq!(inserted("t,v 5,50 1,10 4,40 2,20"), "5,50 1,10 4,40 2,20 3,30");
    assert_eq!(inserted("t,unit,v 1,a,1 3,a,3 4,a,4 3,b,7 4,b,8"), "1,a,1 2,a,2 3,a,3 4,a,4 3,b,7 4,b,8");
    assert_eq!(
        inserted("t,unit,v 1,a,1 1,b,5 2,b,6 4,a,4 4,b,8 5,a,5 5,b,9"),
        "1,a,1 1,b,5 2,a,2 2,b,6 3,a,3 3,b,7 4,a,4 4,b,8 5,a,5 5,b,9"
    );
    assert_eq!(inserted("t,v 2020Q2,1 2020Q3,2 2021Q1,4"), "2020Q2,1 2020Q3,2 2020Q4,3 2021Q1,4");
}

#[test]
fn a_row_with_a_lost_time_is_not_inserted_again() {
    assert_eq!(inserted("t,v 1,1 2,2 _,9 4,4 5,5 7,7"), "1,1 2,2 ,9 4,4 5,5 6,6 7,7");
}

#[test]
fn rows_are_inserted_only_into_a_grid_that_is_not_vast() {
    let refusal = |table: Table| Insertion::of(&table).unwrap_err().to_string();
    assert!(refusal(table("v\n1\n2")).contains("no column was found to be the time"));
    assert!(refusal(series("t 0 10.3 24.9 28.1 77.7 83")).contains("keeps to no regular step"));
    assert!(refusal(series("t 1 2 3000000003")).contains("would need 3,000,000,000 of them beside its 3 rows"));
}

#[test]
fn a_profile_counts_what_is_missing_along_time() {
    let found = timeline("t,unit,v 1,a,1 2,a,_ 5,a,3 6,a,_ 7,a,4 7,a,5 8,a,6 1,b,1 2,b,2 3,b,_ 8,c,1");
    assert_eq!((found.absent_steps, found.repeated_times, found.dropout), (Some(2), 1, 1));
    assert_eq!((found.dropouts[0].unit.as_str(), found.dropouts[0].last.as_deref()), ("b", Some("2")));
    let [absent, v] = &found.outages[..] else { panic!("{:?}", found.outages) };
    assert_eq!((&absent.lengths[..], absent.longest_from.as_str()), (&[(2, 1)][..], "3"));
    assert_eq!((&v.lengths[..], v.longest_from.as_str(), v.median), (&[(1, 2), (3, 1)][..], "2", 1));
    let lost = timeline("t,v 1,1 2,2 _,3 4,4 5,5");
    assert_eq!((lost.absent_steps, lost.restorable_times, lost.unplaced_rows), (Some(0), 1, 0));
}

#[test]
fn a_group_of_several_columns_falls_back_on_the_coarser() {
    let lines = "shop,land,v\na,x,10\nb,x,30\na,y,110\na,x,_\na,y,_\nc,x,_\na,z,_";
    let table = table_with(example::frame(lines).unwrap(), |options| options.by = vec!["land".into(), "shop".into()]);
    for filled in [impute(&plan("mean"), &table), apply(&reloaded(&plan("mean"), &table), &table)] {
        assert_eq!([3, 4, 5, 6].map(|row| filled.text(row, "v").unwrap()), ["10", "110", "20", "50"]);
    }
}
