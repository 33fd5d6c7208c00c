//! `missing learn`, and `missing apply` with what it saves.

use crate::Workdir;

const FLU: &str = "learn fixtures/flu.csv --target flu";
const PENGUINS: &str = "learn fixtures/penguins.csv --target species";

fn rules(dir: &Workdir, line: &str) -> Vec<String> {
    let spell = |rule: &serde_json::Value| {
        let conditions: Vec<_> = rule["conditions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|condition| condition["text"].as_str().unwrap())
            .collect();
        format!(
            "{}: {} {}/{}",
            conditions.join(", "),
            rule["class"].as_str().unwrap(),
            rule["strength"],
            rule["coverage"]
        )
    };
    dir.ok(&format!("{line} --json")).json()["rules"].as_array().unwrap().iter().map(spell).collect()
}

#[test]
fn golden_learn_rules() {
    insta::assert_snapshot!(
        Workdir::new().ok("learn fixtures/flu-numeric.csv --target flu --rules certain").transcript()
    );
}

#[test]
fn golden_learn_sets() {
    insta::assert_snapshot!(Workdir::new().ok(&format!("{FLU} --sets")).transcript());
}

#[test]
fn golden_learn_c45_with_folds() {
    insta::assert_snapshot!(Workdir::new().ok(&format!("{PENGUINS} --method c45 --folds 5 --fill mean")).transcript());
}

#[test]
fn golden_learn_cart() {
    insta::assert_snapshot!(Workdir::new().ok(&format!("{PENGUINS} --method cart --complexity 0.01")).transcript());
}

#[test]
fn golden_learn_mia_as_json() {
    insta::assert_snapshot!(
        Workdir::new().ok("learn fixtures/flu-numeric.csv --target flu --method mia --max-depth 1 --json").transcript()
    );
}

#[test]
fn golden_learn_then_apply() {
    let dir = Workdir::new();
    dir.ok(&format!("{FLU} --rules certain --save flu.model"));
    dir.write("new.csv", "nausea,headache,temperature\nyes,yes,normal\nno,no,high\nno,no,*\nyes,?,high\n?,?,?\n");
    let ran = dir.ok("apply flu.model new.csv --dont-care '*'");
    let answers: Vec<String> =
        ran.stdout.lines().skip(1).map(|line| line.split(',').skip(3).take(3).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(answers[..3], ["yes 0.6667 complete", "yes 0.5 complete", "no 0.6667 complete"]);
    assert!(answers[3].starts_with("yes 1") && answers[3].ends_with("partial") && answers[4] == "yes 0.5 default");
    insta::assert_snapshot!(ran.transcript());
    assert_eq!(dir.run("apply flu.model new.csv --strict").code, 1);
}

#[test]
fn the_three_kinds_of_gap_mix_in_one_file() {
    let dir = Workdir::new();
    let mixed = dir.read("fixtures/flu.csv").replace("1,high,?", "1,high,-").replace("8,?,yes,?", "8,-,yes,*");
    dir.write("mixed.csv", mixed);
    assert_eq!(
        rules(&dir, "learn mixed.csv --target flu --rules certain --dont-care '*' --concept -"),
        [
            "headache = yes, temperature = high: yes 3/3",
            "temperature = very_high: yes 2/2",
            "temperature = normal: no 2/2",
            "headache = no: no 2/2"
        ]
    );
}

#[test]
fn dates_are_cut_between_days_and_a_word_among_numbered_classes_is_a_class() {
    let dir = Workdir::new();
    let rows = ["2031-03-01,1\n".repeat(20), "2031-03-02,2\n".repeat(20), "2031-03-06,3+\n".into()];
    dir.write("visits.csv", format!("day,kids\n{}", rows.concat()));
    assert_eq!(
        rules(&dir, "learn visits.csv --target kids"),
        ["day < 2031-03-02: 1 20/20", "2031-03-02 <= day < 2031-03-04: 2 20/20", "day >= 2031-03-04: 3+ 1/1"]
    );
}

#[test]
fn named_columns_alone_predict_even_an_identifier() {
    let dir = Workdir::new();
    dir.write("a.csv", "price_index,hint,class\n1,x,p\n2,x,p\n3,y,q\n4,y,q\n");
    assert_eq!(rules(&dir, "learn a.csv --target class"), ["hint = x: p 2/2", "hint = y: q 2/2"]);
    let by_index = rules(&dir, "learn a.csv --target class --columns price_index --save a.model");
    assert_eq!(by_index, ["price_index < 2.5: p 2/2", "price_index >= 2.5: q 2/2"]);
    assert!(dir.pipe("apply a.model -", "price_index\n9\n").stdout.contains("9,q,"));
}

#[test]
fn folds_give_the_error_rate_on_any_number_of_threads() {
    let dir = Workdir::new();
    for method in missing_pipeline::rules::Learner::NAMES {
        let on =
            |threads| dir.ok(&format!("{PENGUINS} --method {method} --folds 4 --fill knn --json --threads {threads}"));
        let ran = on(1);
        assert_eq!(ran.stdout, on(3).stdout);
        assert!(ran.json()["error_rate"].as_f64().unwrap() < if method == "lem2" { 0.3 } else { 0.08 });
    }
}

#[test]
fn rows_without_a_class_and_uncovered_rows_are_counted() {
    let dir = Workdir::new();
    dir.write("a.csv", "a,class\nx,p\nx,\ny,q\n,q\n");
    let report = dir.ok("learn a.csv --target class --json").json();
    assert_eq!((&report["rows"], &report["rows_without_class"]), (&3.into(), &1.into()));
    assert_eq!(report["uncovered_rows"], serde_json::json!([4]));
}

#[test]
fn applying_keeps_every_cell_and_scores_rows_that_have_their_class() {
    let dir = Workdir::new();
    let learned = dir.ok(&format!("{PENGUINS} --method c45 --save a.model --json")).json();
    let applied = dir.ok("apply a.model fixtures/penguins.csv -o out.csv --json").json();
    assert_eq!(applied["wrong"].as_f64().unwrap() / 344.0, learned["training_error_rate"].as_f64().unwrap());
    let (before, after) = (dir.read("fixtures/penguins.csv"), dir.read("out.csv"));
    assert!(
        before.lines().count() == after.lines().count()
            && before.lines().zip(after.lines()).all(|(old, new)| new.starts_with(old))
    );

    dir.write("none.csv", before.lines().next().unwrap());
    assert!(dir.ok("apply a.model none.csv").stdout.trim_end().ends_with("species_basis,species_reason"));
    assert!(dir.fails("apply a.model out.csv").contains("already has a column \"species_predicted\""));
    assert!(dir.fails("apply a.model fixtures/flu.csv").contains("needs the column"));
    assert!(dir.fails("apply a.model none.csv --cells cells.csv").contains("leave out --cells"));
}

#[test]
fn bad_calls_name_the_next_step_and_save_nothing() {
    let dir = Workdir::new();
    dir.write("same.csv", "a,class\n1,p\n2,p\n");
    for (line, advice) in [
        ("learn fixtures/flu.csv --target flue", "did you mean \"flu\""),
        ("learn same.csv --target class", "only one class"),
        ("learn fixtures/flu.csv --target case", "8 different values in 8 rows"),
        ("learn fixtures/penguins.csv --target bill_length_mm", "looks like an amount"),
        ("learn fixtures/penguins.csv --target body_mass_g", "looks like an amount"),
        (&format!("{FLU} --folds 1"), "at least 2"),
        (&format!("{FLU} --folds 2 --fill meen"), "did you mean \"mean\""),
        (&format!("{FLU} --rules 1.5"), "certain, possible, or a number"),
        (&format!("{FLU} --method cart --rules certain"), "belongs to mlem2"),
        (&format!("{FLU} --approximation singleton"), "concept or subset"),
    ] {
        let message = dir.fails(&format!("{line} --save a.model"));
        assert!(message.contains(advice) && !dir.exists("a.model"), "{line}: {message}");
    }
}
