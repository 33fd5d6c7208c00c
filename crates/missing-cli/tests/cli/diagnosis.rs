//! `missing profile`, `missing hide` and `missing compare`.

use crate::Workdir;

/// The transcript of a comparison, without the seconds at the end of each line of the ranking.
fn untimed(dir: &Workdir, line: &str) -> String {
    let mut in_ranking = false;
    let cut = |line: &str| {
        in_ranking = line.ends_with("seconds") || (in_ranking && !line.is_empty());
        format!("{}\n", if in_ranking { line.rsplit_once(' ').unwrap().0.trim_end() } else { line })
    };
    dir.ok(line).transcript().lines().map(cut).collect()
}

#[test]
fn golden_profile_of_airquality() {
    insta::assert_snapshot!(Workdir::new().ok("profile fixtures/airquality.csv").transcript());
}

#[test]
fn golden_profile_for_a_model() {
    let line = "profile fixtures/penguins.csv --columns bill_length_mm,flipper_length_mm --target body_mass_g";
    insta::assert_snapshot!(Workdir::new().ok(line).transcript());
}

#[test]
fn golden_profile_as_json() {
    let dir = Workdir::new();
    dir.write("temp.csv", "temp\n11\n13\n-999\nNA\n");
    insta::assert_snapshot!(dir.ok("profile temp.csv --json").transcript());
}

#[test]
fn golden_hide() {
    insta::assert_snapshot!(
        Workdir::new().ok("hide fixtures/flu-numeric.csv --mechanism mar --count 2 --target flu").transcript()
    );
}

#[test]
fn golden_compare_with_a_target() {
    insta::assert_snapshot!(untimed(
        &Workdir::new(),
        "compare fixtures/airquality.csv --methods median,knn --target Temp"
    ));
}

#[test]
fn every_suggested_command_runs_on_the_table_as_it_was_read() {
    let dir = Workdir::new();
    let row = |at: usize| {
        let size = if at % 30 < 8 { "none given".to_owned() } else { format!("{},5", 20 + at % 30 + at % 7) };
        format!(
            "{}|{size}|{}|{}\n",
            at % 30,
            if at == 5 { -999 } else { at as i32 % 11 },
            if at % 30 < 12 { "low" } else { "high" }
        )
    };
    dir.write("my table.csv", format!("age|net size|code|grade\n{}", (0..90).map(row).collect::<String>()));
    let profile = dir
        .ok("profile 'my table.csv' --delimiter | --decimal , --na 'net size=none given' --target grade --json")
        .json();
    let commands: Vec<&str> =
        profile["next"].as_array().unwrap().iter().map(|step| step["command"].as_str().unwrap()).collect();
    assert_eq!(
        commands.iter().map(|line| line.split(' ').nth(1).unwrap()).collect::<Vec<_>>(),
        ["profile", "compare", "impute", "learn"]
    );
    let outputs: Vec<String> = commands.iter().map(|line| dir.ok(line.trim_start_matches("missing ")).stdout).collect();
    assert!(outputs[0].starts_with("90 rows, 4 columns, 25 gaps"), "{}", outputs[0]);
    assert!(!dir.read("my table-filled.csv").contains("none given"));
}

#[test]
fn a_declared_code_is_a_gap_for_every_command_and_only_in_its_column() {
    let dir = Workdir::new();
    dir.write("a.csv", "temp,depth\n11,-999\n13,-980\n-999,-990\n,-970\n");
    assert_eq!(dir.ok("profile a.csv --na temp=-999 --json").json()["gaps"], 2);
    assert_eq!(
        dir.ok("impute a.csv --na temp=-999 -m mean").stdout,
        "temp,depth\n11,-999\n13,-980\n12,-990\n12,-970\n"
    );
    assert_eq!(dir.ok("hide a.csv --na temp=-999 --rate 1 -o b.csv --json").json()["columns"][0]["known"], 2);
}

#[test]
fn hiding_keeps_the_spelling_of_every_other_cell() {
    let dir = Workdir::new();
    dir.write("a.csv", "order_id;price;note\r\n007;1,50;\"a;b\"\r\n008;9,00;c\r\n009;2,25;c\r\n");
    let hidden = dir.ok("hide a.csv --mechanism top --count 1").stdout;
    assert_eq!(hidden, "order_id;price;note\r\n007;1,50;\"a;b\"\r\n008;;c\r\n009;2,25;c\r\n");
}

#[test]
fn pages_are_written_and_never_over_the_table() {
    let dir = Workdir::new();
    for (command, title) in
        [("profile", "Gaps in penguins.csv"), ("compare --methods median", "Filling methods on penguins.csv")]
    {
        dir.ok(&format!("{command} fixtures/penguins.csv --html page.html"));
        assert!(dir.read("page.html").contains(&format!("<h1>{title}</h1>")));
        assert!(
            dir.fails(&format!("{command} fixtures/penguins.csv --html fixtures/penguins.csv"))
                .contains("would overwrite the input")
        );
    }
}

#[test]
fn slips_are_named() {
    let dir = Workdir::new();
    assert!(dir.fails("compare fixtures/penguins.csv --methods forrest").contains("did you mean \"forest\""));
    assert!(dir.fails("profile fixtures/penguins.csv --target specie").contains("did you mean \"species\""));
    assert!(dir.fails("hide fixtures/penguins.csv --mechanism random").contains("mcar, mar, mnar, top or alike"));
    assert!(dir.fails("hide fixtures/penguins.csv --rate 0.1 --count 3").contains("cannot be used with"));
}

#[test]
fn suggested_commands_are_quoted_and_read_the_file_in_the_same_way() {
    let dir = Workdir::new();
    let row = |row: usize| {
        let known = |is_known: bool| if is_known { (row * 37 % 101).to_string() } else { String::new() };
        format!("{};{};{}\n", known(row.is_multiple_of(10)), known(row % 4 != 1), row * 13 % 17)
    };
    dir.write("data(1).tsv", format!("it's, rare;size;other\n{}", (0..200).map(row).collect::<String>()));
    let expected = r"missing impute 'data(1).tsv' --delimiter ';' --ignore 'it'\''s\, rare' -o 'data(1)-filled.tsv'";
    let printed = dir.ok("profile data(1).tsv --delimiter ;").stdout;
    assert!(printed.contains(expected), "{printed}");
}
