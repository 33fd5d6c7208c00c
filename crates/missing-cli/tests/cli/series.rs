//! Absent steps and lost times, from file to file.

use crate::Workdir;

const LOG: &str = "\
at;probe;level;remark
30.01.2031 22:00;007;1,0;new
30.01.2031 22:00;012;5,5;new
30.01.2031 23:00;007;2,0;fine
30.01.2031 23:00;012;6,5;fine
31.01.2031 00:00;012;;fine
31.01.2031 01:00;007;4,0;fine
31.01.2031 01:00;012;8,5;fine
";
const FILLING: &str = "-m interpolate --order at --unit probe --ignore remark --insert-rows";

#[test]
fn an_inserted_row_is_spelled_like_the_file_and_counted_in_its_cells() {
    let dir = Workdir::new();
    dir.write("log.csv", LOG);
    let report = dir.ok(&format!("impute log.csv -o out.csv --cells cells.csv --json {FILLING}")).json();
    let with_row = LOG.replace("31.01.2031 00:00;012;;", "31.01.2031 00:00;007;3,0;\n31.01.2031 00:00;012;7,5;");
    assert_eq!(dir.read("out.csv"), with_row);
    assert_eq!([&report["rows"], &report["inserted_rows"], &report["filled"]], [8, 1, 2]);
    let cells = dir.read("cells.csv");
    assert_eq!(Vec::from_iter(cells.lines().skip(1).map(|line| &line[..9])), ["5,level,3", "6,level,7"]);
}

#[test]
fn rows_are_inserted_in_every_format() {
    let dir = Workdir::new();
    dir.write("log.csv", LOG.replace(";0", ";p"));
    for ending in ["tsv", "jsonl", "parquet", "arrow", "xlsx", "dta", "sav"] {
        dir.ok(&format!("impute log.csv -o in.{ending} -m mean --columns probe"));
        dir.ok(&format!("impute in.{ending} -o out.{ending} {FILLING}"));
        let profile = dir.ok(&format!("profile out.{ending} --order at --unit probe --ignore remark --json")).json();
        let found = [&profile["rows"], &profile["columns"][2]["gaps"], &profile["timeline"]["absent_steps"]];
        assert_eq!(found, [8, 0, 0], "{ending}");
    }
}

#[test]
fn a_profile_names_the_absent_steps_and_the_command_that_adds_them() {
    let dir = Workdir::new();
    dir.write("log.csv", LOG);
    let text = dir.ok("profile log.csv --order at --unit probe --html page.html").stdout;
    assert!(text.contains("From 2031-01-30T22:00:00 to 2031-01-31T01:00:00, 1 step is absent."), "{text}");
    assert!(text.contains("missing impute log.csv --order at --unit probe --insert-rows -o log-filled.csv"), "{text}");
    assert!(dir.read("page.html").contains("(absent rows)"));
}

#[test]
fn a_lost_timestamp_is_restored_without_options() {
    let dir = Workdir::new();
    let line = |minute: usize| format!("2031-01-06 09:{minute:02}:00,{}\n", minute * minute / 10);
    let whole = (0..60).map(line).fold("time,price\n".to_owned(), |all, line| all + &line);
    dir.write("bars.csv", whole.replace("2031-01-06 09:21:00", "").replace("2031-01-06 09:22:00", ""));
    assert_eq!(dir.ok("impute bars.csv -o out.csv --json").json()["filled"], 2);
    assert_eq!(dir.read("out.csv"), whole);
}
