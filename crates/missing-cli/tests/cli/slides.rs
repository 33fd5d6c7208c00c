//! The worked examples on the flu tables: each expected value is asserted, and is a golden output.

use crate::Workdir;

/// The fills of the five gaps, in the order of rows and columns, and the cell report.
fn fills(dir: &Workdir, arguments: &str) -> (String, String) {
    let ran = dir.ok(&format!("impute fixtures/{arguments} -o out.csv --cells cells.csv --quiet"));
    let report = dir.read("cells.csv");
    let values: Vec<&str> = report.lines().skip(1).map(|line| line.split(',').nth(2).unwrap()).collect();
    (values.join(" "), ran.transcript() + &report)
}

fn checked(cases: &[(&str, &str)]) -> String {
    let dir = Workdir::new();
    let transcript = |(arguments, expected): &(&str, &str)| {
        let (values, transcript) = fills(&dir, arguments);
        assert_eq!(values, *expected, "{arguments}");
        transcript
    };
    cases.iter().map(transcript).collect::<Vec<_>>().join("\n")
}

#[test]
fn golden_most_common_value() {
    let reports = checked(&[
        ("flu.csv -m mode --target flu", "yes high yes high yes"),
        ("flu.csv -m mode --class flu", "yes normal no high yes"),
        ("flu-numeric.csv -m mode --target flu", "yes 37.5 yes 37.5 yes"),
        ("flu-numeric.csv -m mode --class flu", "yes 37.6 no 37.5 yes"),
    ]);
    insta::assert_snapshot!(reports);
}

#[test]
fn golden_mean() {
    let reports = checked(&[
        ("flu-numeric.csv -m mean --target flu", "yes 37.3833 yes 37.3833 yes"),
        ("flu-numeric.csv -m mean --class flu", "yes 36.8333 no 37.9333 yes"),
    ]);
    insta::assert_snapshot!(reports);
}

#[test]
fn golden_closest_fit() {
    let reports = checked(&[
        ("flu.csv -m closest-fit --target flu", "no high yes very_high yes"),
        ("flu.csv -m closest-fit --class flu", "yes normal no very_high yes"),
        ("flu-numeric.csv -m closest-fit --target flu", "yes 37.5 yes 39.1 yes"),
        ("flu-numeric.csv -m closest-fit --class flu", "yes 36.2 no 39.1 yes"),
    ]);
    insta::assert_snapshot!(reports);
}

#[test]
fn closest_fit_passes_over_a_donor_that_lacks_the_value() {
    let dir = Workdir::new();
    dir.ok("impute fixtures/flu-numeric.csv -m closest-fit --class flu --save flu.model");
    let ran = dir.pipe("apply flu.model - --cells cells.csv", "temperature,headache,nausea\n37.5,?,no\n");
    assert_eq!(ran.stdout, "temperature,headache,nausea\n37.5,yes,no\n");
    assert!(dir.read("cells.csv").contains("copied from row 6"));
}

/// How many rows of a table belong to each of the eight cases.
fn copies(table: &str) -> [usize; 8] {
    std::array::from_fn(|case| table.lines().filter(|line| line.starts_with(&format!("{},", case + 1))).count())
}

#[test]
fn golden_deletion() {
    let dir = Workdir::new();
    let [symbolic, numeric] =
        ["flu", "flu-numeric"].map(|name| dir.ok(&format!("drop fixtures/{name}.csv --class flu")));
    assert_eq!([copies(&symbolic.stdout), copies(&numeric.stdout)], [[0, 1, 0, 1, 0, 1, 1, 0]; 2]);
    let by_nausea = dir.ok("drop fixtures/flu.csv --columns nausea -o out.csv --json");
    assert_eq!(by_nausea.json()["rows_after"], 7);
    insta::assert_snapshot!([symbolic.transcript(), numeric.transcript()].join("\n"));
}

#[test]
fn golden_all_possible_values() {
    let dir = Workdir::new();
    let cases = [
        ("flu.csv", [2, 1, 3, 1, 2, 1, 1, 6]),
        ("flu.csv --class flu --weights", [1, 1, 2, 1, 2, 1, 1, 4]),
        ("flu-numeric.csv", [2, 1, 6, 1, 2, 1, 1, 12]),
        ("flu-numeric.csv --class flu", [1, 1, 3, 1, 2, 1, 1, 6]),
    ];
    let transcripts = cases.map(|(arguments, expected)| {
        let ran = dir.ok(&format!("expand fixtures/{arguments}"));
        assert_eq!(copies(&ran.stdout), expected);
        ran.transcript()
    });
    insta::assert_snapshot!(transcripts.join("\n"));
    assert!(dir.fails("expand fixtures/flu.csv --limit 16 -o out.csv").contains("17 rows"));
    assert!(!dir.exists("out.csv"));
}
