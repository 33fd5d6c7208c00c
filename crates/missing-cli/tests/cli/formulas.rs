use crate::workdir::Workdir;

/// Orders with `total = price·quantity`, in a dialect of the caller's choice.
fn orders(delimiter: char, decimal: char, wrong_row: Option<usize>) -> String {
    let money = |cents: usize| format!("{}{decimal}{:02}", cents / 100, cents % 100);
    let line = |row: usize| {
        let (price, quantity) = (500 + row * 3719 % 4001, 1 + row * 5 % 11);
        let total = price * quantity * if wrong_row == Some(row) { 10 } else { 1 };
        format!("{}{delimiter}{quantity}{delimiter}{}\n", money(price), money(total))
    };
    format!("price{delimiter}quantity{delimiter}total\n{}", (1..=80).map(line).collect::<String>())
}

/// A folder with `orders.csv`, whose seventh total is ten times too large, and its `cells.csv`.
fn checked_orders() -> Workdir {
    let dir = Workdir::new();
    dir.write("orders.csv", orders(',', '.', Some(7)));
    assert_eq!(dir.run("check orders.csv --cells cells.csv").code, 1);
    dir
}

#[test]
fn golden_laws() {
    insta::assert_snapshot!(Workdir::new().ok("laws fixtures/diabetes.csv --categorical sex").transcript());
}

#[test]
fn golden_laws_with_a_corridor_that_cannot_be_had() {
    let call = "laws fixtures/penguins.csv --columns body_mass_g --corridor body_mass_g=200";
    insta::assert_snapshot!(Workdir::new().ok(call).transcript());
}

#[test]
fn golden_reduction() {
    insta::assert_snapshot!(
        Workdir::new().ok("impute fixtures/airquality.csv -o out.csv --method reduction").transcript()
    );
}

#[test]
fn golden_check() {
    insta::assert_snapshot!(checked_orders().run("check orders.csv").transcript());
}

#[test]
fn laws_gives_full_coefficients_as_json_and_charts_as_html() {
    let dir = Workdir::new();
    dir.write("orders.csv", orders(';', ',', None).replace("price", "<b>"));
    let law = &dir.ok("laws orders.csv --json --html laws.html").json()["laws"][0];
    assert_eq!((&law["column"], &law["verdict"], &law["exact"]), (&"total".into(), &"found".into(), &true.into()));
    assert!((law["terms"][0]["coefficient"].as_f64().unwrap() - 1.0).abs() < 1e-9);
    let page = dir.read("laws.html");
    assert!(page.matches("<svg").count() == 2 && !page.contains("`<b>`"));
}

#[test]
fn laws_names_a_bad_option() {
    let dir = Workdir::new();
    assert!(dir.fails("laws fixtures/diabetes.csv --quality 90").contains("between 0 and 1"));
    assert!(dir.fails("laws fixtures/diabetes.csv --quality NaN").contains("quality must be a number"));
    assert!(dir.fails("laws fixtures/diabetes.csv --corridor bmi").contains("such as price=2.5"));
    assert!(dir.fails("laws fixtures/diabetes.csv --corridor bmii=2").contains("did you mean \"bmi\""));
}

#[test]
fn the_default_imputer_restores_a_law_exactly() {
    let (dir, whole) = (Workdir::new(), orders(',', '.', None));
    dir.write("gaps.csv", whole.replace("42.19,6,253.14", "42.19,6,"));
    assert_ne!(dir.read("gaps.csv"), whole);
    assert_eq!(dir.ok("impute gaps.csv").stdout, whole);
}

#[test]
fn a_clean_table_passes_the_check() {
    let dir = Workdir::new();
    dir.write("orders.csv", orders(',', '.', None));
    assert!(dir.ok("check orders.csv --cells cells.csv").stdout.starts_with("No suspects among 240 cells"));
    assert_eq!(dir.read("cells.csv"), "row,column,value,suggested,low,high,score\n");
    assert_eq!(dir.ok("check orders.csv --fix cells.csv").stdout, dir.read("orders.csv"));
}

#[test]
fn a_fix_changes_only_the_listed_cell_in_any_dialect() {
    for (delimiter, decimal) in [(',', '.'), (';', ',')] {
        let dir = Workdir::new();
        dir.write("orders.csv", orders(delimiter, decimal, Some(7)));
        dir.run("check orders.csv --cells cells.csv");
        assert_eq!(dir.read("orders.csv"), orders(delimiter, decimal, Some(7)));
        dir.ok("check orders.csv --fix cells.csv -o orders.csv");
        assert_eq!(dir.read("orders.csv"), orders(delimiter, decimal, None));
    }
}

#[test]
fn a_cells_file_from_a_spreadsheet_may_set_and_empty_cells() {
    let dir = checked_orders();
    dir.write("cells.csv", "Row;Column;Value;Suggested\n1;price;42,19;42,5\n;;;\n1;quantity;6;\n");
    let fixed = dir.ok("check orders.csv --fix cells.csv -o out.csv --json").json();
    assert_eq!((&fixed["corrected"], &fixed["emptied"]), (&1.into(), &1.into()));
    assert_eq!(dir.read("out.csv").lines().nth(1), Some("42.50,,253.14"));
}

#[test]
fn a_cells_file_for_a_changed_table_is_refused() {
    let dir = checked_orders();
    dir.write("shifted.csv", dir.read("orders.csv").replace("42.19,6,253.14\n", ""));
    let refusal = dir.fails("check shifted.csv --fix cells.csv -o out.csv");
    assert!(refusal.contains("row 7, column \"total\" holds") && refusal.contains("check it again"), "{refusal}");
    assert!(!dir.exists("out.csv"));
    dir.ok("check orders.csv --fix cells.csv -o orders.csv");
    assert!(dir.fails("check orders.csv --fix cells.csv -o out.csv").contains("do not match"));
}

#[test]
fn a_damaged_cells_file_is_refused_with_its_line() {
    let dir = checked_orders();
    for (line, cause) in [
        ("1.5,price,42.19,1", "line 2"),
        ("1,price,42.19,cheap", "not a number"),
        ("1,cost,42.19,1", "no column \"cost\""),
    ] {
        dir.write("cells.csv", format!("row,column,value,suggested\n{line}\n"));
        assert!(dir.fails("check orders.csv --fix cells.csv -o out.csv").contains(cause), "{line}");
    }
    assert!(dir.fails("check orders.csv --fix cells.csv -o cells.csv").contains("would overwrite"));
    assert!(dir.fails("check orders.csv -o out.csv").contains("--fix"));
}

#[test]
fn a_wrong_label_and_a_wrong_number_are_found_among_penguins() {
    let dir = Workdir::new();
    let table = dir
        .read("fixtures/penguins.csv")
        .replace("Adelie,Torgersen,39.1,", "Gentoo,Torgersen,39.1,")
        .replace("39.5,17.4,186,", "39.5,17.4,228,");
    dir.write("penguins.csv", &table);
    let report = dir.run("check penguins.csv --json --html check.html").json();
    let mut found: Vec<String> = report["suspects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cell| format!("{} {}", cell["row"], cell["column"]))
        .collect();
    // The published table's one real oddity, a female with a bill of 58 mm, lies right at the fence.
    found.retain(|cell| cell != "294 \"bill_length_mm\"");
    found.sort();
    assert_eq!(found, ["1 \"species\"", "2 \"flipper_length_mm\""]);
    assert!(dir.read("check.html").contains("Adelie"));
}
