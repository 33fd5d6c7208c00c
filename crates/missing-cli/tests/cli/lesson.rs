//! Every figure of the lesson on who lacks the data, from the commands of its page in the manual.

use serde_json::Value;

use crate::Workdir;

const MODEL: &str = "--columns bmi --target progression";

/// A number to as many decimals as the lesson prints.
fn printed(value: &Value, decimals: usize) -> String {
    format!("{:.decimals$}", value.as_f64().unwrap())
}

#[track_caller]
fn assert_within(value: &Value, low: f64, high: f64, allowance: f64) {
    assert!(
        (low - allowance..=high + allowance).contains(&value.as_f64().unwrap()),
        "{value} is not in {low} to {high}"
    );
}

/// The profile's first difference and the comparison, after `bmi` was hidden for 110 patients.
fn with_bmi_hidden(mechanism: &str) -> (Value, Value, Value) {
    let dir = Workdir::new();
    let hidden = dir
        .ok(&format!("hide fixtures/diabetes.csv -o gaps.csv --columns bmi --count 110 --mechanism {mechanism} --json"))
        .json();
    let profile = dir.ok("profile gaps.csv --target progression --json").json();
    (hidden, profile["contrasts"][0].clone(), dir.ok(&format!("compare gaps.csv {MODEL} --methods mean --json")).json())
}

#[test]
fn penguins_lose_fewer_rows_when_only_the_models_columns_count() {
    let columns = "bill_length_mm,bill_depth_mm,flipper_length_mm";
    let profile = Workdir::new()
        .ok(&format!("profile fixtures/penguins.csv --columns {columns} --target body_mass_g --json"))
        .json();
    let gaps: Vec<u64> =
        profile["columns"].as_array().unwrap().iter().map(|column| column["gaps"].as_u64().unwrap()).collect();
    assert_eq!((&profile["rows"], gaps), (&344.into(), vec![0, 0, 2, 2, 2, 2, 11, 0]));
    assert_eq!(
        (&profile["deletion"]["rows_kept"], &profile["chosen_deletion"]["rows_kept"]),
        (&333.into(), &342.into())
    );
    let all_five = &profile["patterns"][2];
    assert_eq!((&all_five["rows"], all_five["columns"].as_array().unwrap().len()), (&2.into(), 5));
}

#[test]
fn the_penguins_without_a_sex_are_six_adelie_and_five_gentoo() {
    let text = Workdir::new().ok("profile fixtures/penguins.csv --target species").stdout;
    assert!(text.contains("Rows without sex by species: Adelie 6, Gentoo 5."), "{text}");
}

#[test]
fn with_nothing_hidden() {
    let comparison = Workdir::new().ok(&format!("compare fixtures/diabetes.csv {MODEL} --methods mean --json")).json();
    let (observed, validation) = (&comparison["columns"][0]["observed"], &comparison["validation"]);
    assert_eq!([printed(&observed["std_dev"], 1), printed(&observed["correlation"], 3)], ["4.4", "0.586"]);
    assert_eq!([&comparison["rows"], &validation["folds"], &validation["repeats"]], [442, 5, 10]);
    assert_within(&validation["strategies"][0]["score"], 0.328, 0.332, 0.02);
}

#[test]
fn with_the_heaviest_hidden() {
    let (hidden, contrast, comparison) = with_bmi_hidden("top");
    assert_eq!((&hidden["hidden"], &hidden["columns"][0]["lowest"]), (&110.into(), &"29.4".into()));
    let difference = &contrast["differences"][0];
    assert_eq!([printed(&difference["with_gap"], 0), printed(&difference["rest"], 0)], ["209", "133"]);
    assert_eq!([&contrast["informative"], &difference["clear"]], [true, true]);

    let (observed, filled) = (&comparison["columns"][0]["observed"], &comparison["columns"][0]["methods"][0]["filled"]);
    assert_eq!(
        [printed(&filled["mean_fill"], 1), printed(&filled["std_dev"], 1), printed(&filled["correlation"], 3)],
        ["24.3", "2.3", "0.352"]
    );
    assert_eq!([printed(&observed["correlation"], 3), printed(&observed["rows"], 0)], ["0.459", "332"]);

    let strategies = &comparison["validation"]["strategies"];
    assert_eq!(printed(&comparison["validation"]["indicator_weights"][0]["weight"], 0), "76");
    assert_within(&strategies[0]["score"], 0.106, 0.112, 0.02);
    assert_within(&strategies[1]["score"], 0.284, 0.289, 0.02);
    assert_within(&strategies[1]["folds_won_by_indicators"], 45.0, 50.0, 0.0);
}

#[test]
fn with_a_random_quarter_hidden() {
    let (_, contrast, comparison) = with_bmi_hidden("mcar");
    let (strategies, weight) =
        (&comparison["validation"]["strategies"], &comparison["validation"]["indicator_weights"][0]["weight"]);
    assert_eq!([&contrast["informative"], &strategies[1]["clearly_better"]], [false, false]);
    // Two standard errors of the difference between the two groups' mean progression are 17.
    let rest = contrast["differences"][0]["rest"].as_f64().unwrap();
    assert_within(&contrast["differences"][0]["with_gap"], rest, rest, 17.0);
    assert_within(weight, 0.0, 0.0, 17.0);
    assert_within(&comparison["columns"][0]["methods"][0]["filled"]["correlation"], 0.5, 0.5, 0.06);
    assert_within(&strategies[0]["score"], 0.24, 0.27, 0.06);
    assert_within(&strategies[1]["gain"], 0.0, 0.0, 0.01);
}
