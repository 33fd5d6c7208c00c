//! The pages of a profile and of a comparison.

use missing_core::{
    Fills, Imputer, Model, NamedFrom, RawColumn, Result, Run, Schema, Series, Table, TableOptions, Traits, example,
};
use missing_eval::{CompareOptions, ProfileOptions, compare, profile};
use missing_report::{compare_page, profile_page};

/// A method that fills nothing, and its own model.
struct Idle;

impl Imputer for Idle {
    type Model = Self;

    fn traits(&self) -> Traits {
        Traits::PLAIN
    }

    fn fit(&self, _: &Table, _: &Run) -> Result<Self> {
        Ok(Self)
    }
}

impl Model for Idle {
    fn apply(&self, _: &Table, _: &Run) -> Result<Fills> {
        Ok(Fills::default())
    }

    fn validate(&self, _: &Schema) -> Result<()> {
        Ok(())
    }
}

fn profile_html(table: &Table, source: &str) -> String {
    profile_page(&profile(table, &ProfileOptions::default(), &Run::default()).unwrap(), source).document()
}

fn compare_html(table: &Table, source: &str) -> String {
    let options = CompareOptions { repeats: Some(1), ..CompareOptions::default() };
    compare_page(&compare(table, &[("idle", Idle)], &options, &Run::default()).unwrap(), source).document()
}

fn chance(row: usize, column: usize) -> f64 {
    (Run::seeded(row as u64).unit("", column).seed() % 10_000) as f64 / 1e4
}

/// Columns that follow one quantity, and lose cells where it is high.
fn scattered(rows: usize, width: usize) -> Table {
    let cell = |row, at| {
        if chance(row, at + 1) < chance(row, 0) * 0.6 { f64::NAN } else { chance(row, 0) + chance(row, at + 1_000) }
    };
    let column =
        |at| (format!("a rather long name of measurement number {at}"), (0..rows).map(|row| cell(row, at)).collect());
    example::numbers((0..width).map(column)).unwrap()
}

#[test]
fn the_profile_has_every_chart() {
    let html = profile_html(&scattered(400, 4), "a.csv");
    for heading in [
        "What to do",
        "How much is missing",
        "Where the gaps lie",
        "Who lacks the data",
        "Patterns of gaps",
        "Gaps that go together",
    ] {
        let section =
            html.split("<section>").find(|section| section.contains(&format!("<h2>{heading}</h2>"))).expect(heading);
        assert!(section.contains(if heading == "What to do" { "<pre>compare</pre>" } else { "<svg" }), "{heading}");
    }
}

#[test]
fn names_and_cells_stay_text() {
    let label = |row: usize| if row < 30 { "<script>a</script>" } else { "\"><img>" };
    let number = |gaps: usize| (0..90).map(|row| (row >= gaps).then(|| chance(row, gaps))).collect::<Vec<_>>();
    let columns = [
        Series::new("<script>goal".into(), (0..90).map(label).collect::<Vec<_>>()),
        Series::new("</svg><script>".into(), number(30)),
        Series::new("<img>".into(), number(25)),
    ];
    let options = TableOptions { target: Some("<script>goal".into()), ..TableOptions::default() };
    let table = Table::from_columns(columns.map(RawColumn::from).into(), &options).unwrap();
    for html in [profile_html(&table, "<script>.csv"), compare_html(&table, "<script>.csv")] {
        assert!(!html.contains("<script") && !html.contains("<img") && html.matches("&#60;script&#62;").count() > 5);
    }
}

#[test]
fn tall_and_wide_tables_make_small_pages() {
    for table in [scattered(100_000, 3), scattered(500, 300)] {
        let sizes = [profile_html(&table, "a.csv").len(), compare_html(&table, "a.csv").len()];
        assert!(sizes.iter().all(|&bytes| bytes < 1_000_000), "{sizes:?}");
    }
}

#[test]
fn tables_with_little_in_them_make_sound_pages() {
    for text in ["a", "a\n1", "a\n_", "a,b\n_,_", "a,b\n1,_\n_,2", "a,b\n1,_\n1,_\n1,3\n1,3"] {
        let html = profile_html(&example::table(text).unwrap(), "a.csv");
        assert!(html.contains("What to do") && !html.contains("NaN"), "{text}");
    }
}
