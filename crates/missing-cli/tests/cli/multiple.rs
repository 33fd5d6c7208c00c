//! `missing pool` and `missing impute --copies`

use serde_json::Value;

use crate::workdir::Workdir;

const OZONE: &str = "pool fixtures/airquality.csv --formula 'Ozone ~ Solar.R + Wind + Temp'";
const SMALL: &str = "kg,cm,sex\n61.5,165,f\n80.0,NA,m\n72.5,178,m\nNA,160,f\n55.0,158,NA\n90.5,188,m\n66.0,170,f\n77.0,181,m\n58.5,163,f\n";

fn number(term: &Value, field: &str) -> f64 {
    term[field].as_f64().unwrap_or_else(|| panic!("{term} has no {field}"))
}

fn small() -> Workdir {
    let dir = Workdir::new();
    dir.write("small.csv", SMALL);
    dir
}

#[test]
fn the_ozone_regression_agrees_with_mice() {
    let report = Workdir::new().ok(&format!("{OZONE} --copies 200 --json")).json();
    let by_mice =
        [("(Intercept)", -62.2, 22.7), ("Solar.R", 0.0575, 0.0224), ("Wind", -3.12, 0.666), ("Temp", 1.60, 0.240)];
    assert_eq!(report["terms"].as_array().unwrap().len(), by_mice.len());
    for (term, (name, estimate, std_error)) in report["terms"].as_array().unwrap().iter().zip(by_mice) {
        assert_eq!(term["term"], name);
        assert!((number(term, "estimate") - estimate).abs() < std_error / 5.0, "{term}");
        assert!((number(term, "std_error") / std_error - 1.0).abs() < 0.1, "{term}");
        assert!(number(term, "low") < estimate && estimate < number(term, "high") && number(term, "p_value") < 0.05);
        assert!(number(term, "df") < 149.0 && (0.1..0.5).contains(&number(term, "fmi")), "{term}");
    }
    // R's lm on the 111 complete rows.
    assert!((number(&report["terms"][2]["complete_case"], "estimate") + 3.333591).abs() < 1e-6);
}

#[test]
fn the_default_copies_follow_the_share_of_incomplete_rows() {
    let dir = Workdir::new();
    let copies = |formula: &str| {
        dir.ok(&format!("pool fixtures/airquality.csv --formula '{formula}' --json")).json()["copies"].clone()
    };
    assert_eq!(["Ozone ~ Solar.R", "Solar.R ~ Wind", "Temp ~ Wind"].map(copies), [28, 20, 0]);
}

#[test]
fn a_shift_moves_the_mean_by_its_share() {
    let report =
        Workdir::new().ok("pool fixtures/airquality.csv --formula 'Ozone ~ 1' --shift Ozone=-0.3 --json").json();
    let moved = number(&report["terms"][0], "estimate") - number(&report["terms"][0]["unshifted"], "estimate");
    assert!((moved + 0.3 * 37.0 / 153.0).abs() < 1e-9);
}

#[test]
fn one_seed_gives_one_result_on_any_thread_count() {
    let dir = Workdir::new();
    for call in [
        "pool fixtures/penguins.csv --formula 'sex ~ species * body_mass_g' --copies 4",
        "impute fixtures/penguins.csv --copies 3 --by island -o o.csv",
    ] {
        let with = |options: &str| dir.ok(&format!("{call} --json {options}")).stdout;
        assert_eq!(with("--threads 1"), with("--threads 5"));
        assert_ne!(with("--threads 1"), with("--seed 9"));
    }
}

#[test]
fn copies_are_stacked_under_the_original_and_differ_only_in_its_gaps() {
    let stacked = small().ok("impute small.csv --copies 5 --indicator").stdout;
    let rows: Vec<Vec<&str>> = stacked.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(
        (rows[0].join(","), rows.len()),
        (".imp,.id,kg,cm,sex,kg_missing,cm_missing,sex_missing".into(), 1 + 6 * 9)
    );
    for (at, row) in rows[1..].iter().enumerate() {
        assert_eq!(row[..2], [(at / 9).to_string(), (at % 9 + 1).to_string()]);
        for (column, original) in SMALL.lines().nth(at % 9 + 1).unwrap().split(',').enumerate() {
            assert_eq!(row[2 + column] == original, original != "NA" || at < 9);
            assert_eq!(row[5 + column] == "1", original == "NA");
        }
    }
    assert!((10..19).any(|row| (1..5).any(|later| rows[row + 9 * later][2..] != rows[row][2..])));
}

#[test]
fn a_plan_gives_columns_their_own_draws_in_one_chain() {
    let dir = small();
    dir.write("plan.toml", "[columns.kg]\nmethod = \"norm\"\n");
    let report = dir.ok("impute small.csv --copies 2 --plan plan.toml -o o.csv --json").json();
    assert_eq!([0, 1, 2].map(|at| report["columns"][at]["method"].clone()), ["norm", "pmm", "logistic"]);
    dir.write("plan.toml", "[columns.kg]\nmethod = \"mean\"\n");
    assert!(dir.fails("impute small.csv --copies 2 --plan plan.toml").contains("mean gives one best guess"));
}

#[test]
fn calls_that_would_mislead_are_refused() {
    let dir = small();
    for (call, reason) in [
        ("impute small.csv --copies 3 --method knn", "knn gives one best guess"),
        ("impute small.csv --copies 3 --target sex", "inference needs the outcome"),
        ("impute small.csv --copies 0", "from 1 to 1000"),
        ("impute small.csv --copies 99999999999", "from 1 to 1000"),
        ("impute small.csv --copies 3 --save m", "cannot be used with"),
        ("impute small.csv --copies 3 --shift cm=0.5", "lost in the rounding"),
        ("impute small.csv --copies 3 --shift sex=1", "labels"),
        ("impute small.csv --copies 3 --shift kg=inf", "finite"),
        ("pool small.csv --formula 'kg ~ cm' --method auto", "auto gives one best guess"),
        ("pool small.csv --formula 'kg ~ cm' --copies 1", "2 or more"),
        ("pool small.csv --formula 'kg ~ cm' --confidence 95", "between 0 and 1"),
        ("pool small.csv --formula 'kg ~ cm' --iterations 5000", "from 1 to 1000"),
        ("pool small.csv --formula 'kg ~ sex' --shift cm=1", "not part of the result"),
        ("pool small.csv --formula 'kg ~ cm' --ignore cm", "the column is ignored"),
    ] {
        let message = dir.fails(call);
        assert!(message.contains(reason), "{call}: {message}");
    }
}

#[test]
fn the_page_has_densities_and_traces_and_keeps_names_as_text() {
    let dir = Workdir::new();
    dir.write("odd.csv", SMALL.replace("kg", "<i>kg"));
    dir.ok("pool odd.csv --formula '`<i>kg` ~ cm + sex' --html pooled.html");
    let page = dir.read("pooled.html");
    assert!(
        ["Known and drawn values", "mean of draws", "share of f", "&#60;i&#62;kg"]
            .iter()
            .all(|part| page.contains(part))
    );
    assert!(!page.contains("<i>kg") && !page.contains("NaN"));
}

#[test]
fn golden_pool() {
    let dir = Workdir::new();
    let calls = [OZONE, "pool fixtures/penguins.csv --formula 'sex ~ species + body_mass_g' --shift body_mass_g=-500"];
    let error = dir.run("pool fixtures/airquality.csv --formula 'Ozone ~ Wnd + Temp'").transcript();
    insta::assert_snapshot!(calls.map(|call| dir.ok(call).transcript()).join("\n") + "\n" + &error);
}

#[test]
fn golden_copies() {
    insta::assert_snapshot!(small().ok("impute small.csv --copies 2").transcript());
}

#[test]
fn pool_takes_a_plan_groups_and_bounds_and_gives_the_librarys_result() {
    use missing_pipeline::{Bounds, Pipeline, Plan, TableOptions};
    const PLAN: &str = "[columns]\nOzone = 'norm'";

    let dir = Workdir::new();
    dir.write("plan.toml", PLAN);
    let call = "pool fixtures/airquality.csv -f Ozone~Wind+Month --plan plan.toml --by Month --bounds Ozone=0.. --json";
    let printed: serde_json::Value = serde_json::from_str(&dir.ok(call).stdout).unwrap();

    let source = missing_io::Source::new(dir.path("fixtures/airquality.csv"));
    let document = missing_io::Document::read(&source, &Default::default(), &Default::default()).unwrap();
    let bounds = vec![Bounds { column: "Ozone".into(), low: Some("0".into()), high: None }];
    let options = TableOptions { by: vec!["Month".into()], bounds, ..TableOptions::default() };
    let pipeline = Pipeline { plan: Plan::from_toml(PLAN, None).unwrap(), options, ..Pipeline::default() };
    let report = pipeline.pool(document.table().frame().clone(), "Ozone ~ Wind + Month").unwrap();
    assert_eq!(printed["terms"], serde_json::to_value(&report.terms).unwrap());
    assert!(report.drawn[0].draws.concat().iter().all(|&draw| draw >= 0.0));
}
