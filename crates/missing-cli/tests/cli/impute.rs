//! `missing impute`: its options, its summary and its refusals.

use crate::Workdir;

/// The output of a call that reads this table from standard input.
#[track_caller]
fn filled(options: &str, table: &str) -> String {
    let ran = Workdir::new().pipe(&format!("impute - {options}"), table);
    assert_eq!(ran.code, 0, "{}", ran.transcript());
    ran.stdout
}

#[test]
fn with_no_options_every_gap_is_filled_and_nothing_else_changes() {
    let dir = Workdir::new();
    let report = dir.ok("impute fixtures/penguins.csv -o filled.csv --json").json();
    let (before, after) = (dir.read("fixtures/penguins.csv"), dir.read("filled.csv"));
    let changed: Vec<_> =
        before.split([',', '\n']).zip(after.split([',', '\n'])).filter(|(old, new)| old != new).collect();
    assert_eq!(changed.len(), 19);
    assert!(changed.iter().all(|(old, new)| *old == "NA" && !new.is_empty()));
    assert_eq!([&report["rows"], &report["gaps"], &report["filled"], &report["left"]], [344, 19, 19, 0]);
    assert_eq!([&report["columns"][6]["name"], &report["columns"][6]["verdict"]], ["sex", "much better"]);
}

#[test]
fn one_seed_gives_the_same_bytes_on_any_number_of_threads() {
    let dir = Workdir::new();
    let [one, two, sixteen] = [1, 2, 16].map(|threads| {
        let ran = dir
            .ok(&format!("impute fixtures/airquality.csv --seed 5 --threads {threads} --cells cells.csv --save model"));
        (ran.stdout, ran.stderr, dir.read("cells.csv"), dir.bytes("model"))
    });
    assert!(one == two && one == sixteen);
}

#[test]
fn golden_summary() {
    let dir = Workdir::new();
    dir.write("left.csv", "order_id,kg,fuel,empty\n501,1.5,*,\n502,,4,\n,2.5,,\n504,3.5,6,\n");
    let calls = [
        "impute fixtures/penguins.csv -o out.csv -m mean --by species",
        "impute left.csv -m median --dont-care * --strict",
        "impute fixtures/diabetes.csv -o out.csv -m mean",
    ];
    insta::assert_snapshot!(calls.map(|call| dir.run(call).transcript()).join("\n"));
}

#[test]
fn strict_fails_only_for_gaps_in_columns_to_fill_and_still_writes() {
    let dir = Workdir::new();
    dir.write("in.csv", "a,b\n1,\n,\n3,\n");
    assert_eq!(dir.run("impute in.csv -o out.csv -m mean --strict").code, 1);
    assert_eq!(dir.read("out.csv"), "a,b\n1,\n2,\n3,\n");
    dir.ok("impute in.csv -m mean");
    dir.ok("impute in.csv -m mean --strict --columns a");
}

#[test]
fn whole_numbers_get_whole_fills_unless_asked() {
    let kids = "name,kids\na,1\na,2\na,4\na,\n";
    assert!(filled("-m mean", kids).ends_with("a,2\n"));
    assert!(filled("-m mean --no-round", kids).ends_with("a,2.33333\n"));
    assert!(filled("-m mean --bounds kids=3..", kids).ends_with("a,3\n"));
    assert!(filled("-m constant --value -1", kids).ends_with("a,-1\n"));
    assert_eq!(Workdir::new().pipe("impute - -m constant --value 2.5", kids).code, 2);
}

#[test]
fn dates_booleans_and_identifiers() {
    let table = "order_id,d,paid\n501,2031-03-01,TRUE\n502,,\n,2031-03-05,TRUE\n";
    assert_eq!(filled("-m median", table), table.replace("502,,", "502,2031-03-03,TRUE"));
    assert!(filled("-m median --columns order_id", table).contains("\n502,2031-03-05"));
}

#[test]
fn declared_gaps_hold_everywhere_or_in_one_column() {
    let table = "rating,age\n1,99\n3,-999\n99,41\n";
    assert_eq!(filled("-m mean --na rating=99 --na -999", table), "rating,age\n1,99\n3,70\n2,41\n");
}

#[test]
fn indicators_mark_the_filled_cells() {
    assert_eq!(filled("-m mean --indicator", "a,b\n1,5\n,6\n3,7\n"), "a,b,a_missing\n1,5,0\n2,6,1\n3,7,0\n");
}

#[test]
fn ordered_data_follows_its_order_column() {
    assert_eq!(filled("-m interpolate --order day", "day,v\n11,10\n2,\n1,0\n"), "day,v\n11,10\n2,1\n1,0\n");
    let long_gap = "day,v\n1,4\n2,\n3,\n4,\n5,8\n";
    assert_eq!(filled("-m forward --max-gap 2", long_gap), long_gap);
}

#[test]
fn a_name_may_hold_a_comma() {
    assert_eq!(
        filled(r"-m mean --columns 'net\, kg'", "\"net, kg\",b\n1,\n,2\n3,2\n"),
        "\"net, kg\",b\n1,\n2,2\n3,2\n"
    );
}

#[test]
fn a_plan_gives_columns_their_own_method() {
    let dir = Workdir::new();
    dir.write("in.csv", "a,b\n1,1\n2,2\n9,9\nNA,NA\n");
    dir.write("plan.toml", "[columns.b]\nmethod = \"median\"\n");
    assert!(dir.ok("impute in.csv --plan plan.toml -m mean").stdout.ends_with("\n4,2\n"));
    dir.write("plan.toml", "[columns.b]\nmethod = \"medain\"\n");
    assert!(dir.fails("impute in.csv --plan plan.toml").starts_with("error: plan.toml: line 2: there is no method"));
}

#[test]
fn a_wide_table_has_a_short_summary_that_leads_with_what_is_left() {
    let line = |cell: &dyn Fn(usize) -> String| (0..300).map(cell).collect::<Vec<_>>().join(",") + "\n";
    let row = |row: usize| line(&|at| if at >= 290 || at % 4 == row { String::new() } else { (at + row).to_string() });
    let table = line(&|at| format!("x{at}")) + &(0..4).map(row).collect::<String>();
    let summary = Workdir::new().pipe("impute - -m mean", &table).stderr;
    assert!(summary.lines().count() < 35, "{summary}");
    assert!(summary.contains("\nx299 ") && summary.contains("280 more columns"), "{summary}");
    assert!(summary.contains("x290, x291, x292 and 7 more columns: 40 gaps left"), "{summary}");
}

#[test]
fn names_cannot_steer_the_terminal() {
    let dir = Workdir::new();
    dir.write("in.csv", "\"a\u{1b}[2J\nb\",體重\n1,\n,\n3,\n");
    let summary = dir.ok("impute in.csv -m mean -o out.csv").stderr;
    assert!(summary.contains("a\\u{1b}[2J\\nb     1") && summary.contains("\n體重              3"), "{summary}");
    assert!(!summary.contains('\u{1b}') && !dir.fails("impute in.csv --by 'a\u{1b}[2J'").contains('\u{1b}'));
}

#[test]
fn golden_refusals() {
    let dir = Workdir::new();
    let calls = [
        "--columns body_mas_g",
        "--method mean --neighbors 3",
        "--method mean --order year",
        "--method constant",
        "--target sex --by sex",
        "--bounds year=2009..2007",
        "--bounds year",
        "--confidence 90",
        "--json",
        "--memory 5",
    ];
    let refusal = |options| format!("{options}\n{}", dir.fails(&format!("impute fixtures/penguins.csv {options}")));
    insta::assert_snapshot!(calls.map(refusal).join("\n"));
}

#[test]
fn short_and_long_help_open_with_an_example() {
    let dir = Workdir::new();
    for command in ["impute -h", "impute --help", "apply -h", "drop -h", "expand -h"] {
        assert!(dir.ok(command).stdout.lines().nth(3).unwrap().starts_with("  missing "), "{command}");
    }
    assert!(dir.fails("impute in.csv --method maen").contains("a similar value exists: 'mean'"));
}

#[test]
fn completions_know_commands_and_methods() {
    let script = Workdir::new().ok("completions bash").stdout;
    assert!(script.contains("impute") && script.contains("closest-fit"));
}
