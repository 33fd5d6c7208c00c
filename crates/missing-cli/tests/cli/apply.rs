//! `missing apply`, and `impute` past its memory budget.

use crate::Workdir;

/// A folder with `model`, the mean fitted on this table.
fn fitted(table: &str, options: &str) -> Workdir {
    let dir = Workdir::new();
    dir.write("fitted.csv", table);
    dir.ok(&format!("impute fitted.csv -m mean --save model {options}"));
    dir
}

#[test]
fn columns_are_found_by_name_and_keep_the_order_of_the_batch() {
    let dir = fitted("a,b\n2,tea\n4,milk\n3,tea\n", "");
    let ran = dir.pipe("apply model -", "b,a,extra\n,90,\njuice,,1\n");
    assert_eq!(ran.stdout, "b,a,extra\ntea,90,\njuice,3,1\n");
    assert!(ran.stderr.contains("b: 1 cell with a label that the model has not seen"), "{}", ran.stderr);
    dir.write("lacking.csv", "b,aa\ntea,1\n");
    let message = dir.fails("apply model lacking.csv -o out.csv");
    assert!(message.contains("lacking.csv") && message.contains("needs the column \"a\""), "{message}");
    assert!(!dir.exists("out.csv"));
}

#[test]
fn a_batch_is_read_as_the_fitted_table_was() {
    let dir = fitted("zip,temp\n00742,11\n00742,-999\n30115,13\n", "--na -999");
    assert_eq!(dir.pipe("apply model -", "zip,temp\n30115,-999\n,5\n").stdout, "zip,temp\n30115,12\n00742,5\n");
    assert_eq!(dir.pipe("apply model - --na TEMP=0", "zip,temp\n30115,0\n").stdout, "zip,temp\n30115,12\n");
    assert!(dir.fails("apply model fitted.csv --ignore zip").contains("fixed when a model is fitted"));
}

#[test]
fn a_batch_with_nothing_to_do_comes_back_unchanged() {
    let dir = fitted("a,b\n2,tea\n,milk\n", "");
    for batch in ["a,b\n", "a,b\r\n1.50,\"tea\"\r\n"] {
        let ran = dir.pipe("apply model - --strict", batch);
        assert_eq!((ran.code, ran.stdout.as_str()), (0, batch));
    }
}

#[test]
fn a_fill_without_an_indicator_is_reported() {
    let ran = fitted("a,b\n2,1\n,3\n", "--indicator").pipe("apply model -", "a,b\n1,\n");
    assert_eq!(ran.stdout, "a,b,a_missing\n1,2,0\n");
    assert!(ran.stderr.contains("b: 1 cell filled with no indicator"), "{}", ran.stderr);
}

#[test]
fn a_file_that_is_no_whole_model_is_named() {
    let dir = fitted("a\n1\n2\n", "");
    dir.write("short", &dir.bytes("model")[..30]);
    assert!(
        dir.fails("apply short fitted.csv").starts_with("error: short: the model is not usable: the file is cut short")
    );
    assert!(
        dir.fails("apply fitted.csv model")
            .contains("fitted.csv: the model is not usable: the file is not a saved model")
    );
    assert!(dir.fails("apply absent fitted.csv").starts_with("error: absent: cannot open the model"));
}

#[test]
fn saving_says_when_the_model_holds_training_values() {
    let says = |method| {
        Workdir::new()
            .ok(&format!("impute fixtures/flu.csv --save model -m {method}"))
            .stderr
            .contains("holds values of training rows")
    };
    assert_eq!(["knn", "mean"].map(says), [true, false]);
}

const LONG_ROWS: usize = 45_000;

/// A file of several batches. `v` is 1 or 3, and a gap in every third row.
fn long_table() -> String {
    let padding = "x".repeat(400);
    let rows: String = (0..LONG_ROWS).map(|row| format!("{row},{},{padding}\n", ["1", "3", ""][row % 3])).collect();
    format!("row_id,v,text\n{rows}")
}

#[test]
fn batches_add_up_and_rows_count_on() {
    let dir = fitted("v\n1\n3\n", "");
    dir.write("long.csv", long_table());
    let report = dir.ok("apply model long.csv -o out.csv --cells cells.csv --json").json();
    assert_eq!([&report["rows"], &report["filled"]], [LONG_ROWS, LONG_ROWS / 3]);
    assert!(dir.read("out.csv") == long_table().replace(",,", ",2,"));
    assert_eq!(dir.read("cells.csv").lines().last().unwrap(), format!("{LONG_ROWS},v,2,,,,mean,"));
}

#[test]
fn batches_go_to_and_from_parquet() {
    let dir = fitted("v\n1\n3\n", "");
    dir.write("long.csv", long_table());
    dir.ok("impute long.csv -o long.parquet -m forward --columns row_id");
    dir.ok("apply model long.parquet -o out.parquet");
    assert!(dir.ok("apply model out.parquet --to csv").stdout == long_table().replace(",,", ",2,"));
}

#[test]
fn an_ordered_method_sees_across_batches() {
    let dir = Workdir::new();
    dir.write("long.csv", long_table().replace(",1,", ",,").replace(",3,", ",,").replacen(",,", ",7,", 1));
    assert_eq!(dir.pipe("impute - -m forward --save model", "v\n1\n2\n").code, 0);
    assert_eq!(dir.ok("apply model long.csv -o out.csv --json").json()["filled"], LONG_ROWS - 1);
}

#[test]
fn past_the_memory_budget_a_sample_is_fitted_and_the_summary_says_so() {
    let dir = Workdir::new();
    dir.write("long.csv", long_table());
    let report = dir.ok("impute long.csv -o out.csv -m mean --memory 5MB --save model --json").json();
    assert!(report["notes"].as_array().unwrap().iter().any(|note| note["kind"] == "sampled"), "{report}");
    assert_eq!(report["columns"][0]["role"], "identifier");
    assert!(dir.read("out.csv") == long_table().replace(",,", ",2,") && dir.exists("model"));
    assert!(dir.fails("impute long.csv -m forward --memory 5MB").contains("raise --memory"));
}

#[test]
fn drift_fails_only_on_request_and_the_table_is_written_all_the_same() {
    let table = |factor: usize| {
        (0..60).fold("id,kg\n".to_owned(), |all, row| {
            all + &format!(
                "{row},{}\n",
                if row % 10 == 0 { String::new() } else { (factor * (50 + row % 30)).to_string() }
            )
        })
    };
    let dir = fitted(&table(1), "");
    dir.write("grams.csv", table(1000));
    assert_eq!(dir.ok("apply model fitted.csv -o out.csv --fail-on-drift --json").json()["drift"], false);
    let ran = dir.ok("apply model grams.csv -o out.csv");
    assert!(ran.stderr.contains("kg: 54 cells outside the fitted range, 51 to 79") && ran.stderr.contains("at fit"));
    let ran = dir.run("apply model grams.csv -o flagged.csv --fail-on-drift --json");
    assert!(ran.code == 1 && ran.json()["drift"] == true && dir.read("flagged.csv") == dir.read("out.csv"));
}
