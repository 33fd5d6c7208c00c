//! New rows are read as the fitted ones were, whole or in batches.

use missing_core::{Kind, Revision, Run, Schema, TableOptions};
use missing_io::{BatchWriter, Batches, Destination, Document, ReadOptions, Source, memory_needed, read_sample};

use crate::support::*;

fn schema(input: &str) -> Schema {
    csv(input).table().schema().for_model()
}

fn read_for(schema: &Schema, input: &str) -> Document {
    Document::read_for(&source("new.csv", input), &ReadOptions::default(), schema).unwrap()
}

/// The number of batches, and the file that they make.
fn streamed(source: &Source, schema: &Schema, fills: &[(&str, &str)], name: &str) -> (usize, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut writer = BatchWriter::create(&Destination::new(&path)).unwrap();
    let batches = Batches::open(source, &ReadOptions::default(), schema).unwrap().with_batch_bytes(100_000);
    let count =
        batches.map(Result::unwrap).map(|batch| writer.write(&batch, &filling(batch.table(), fills)).unwrap()).count();
    writer.finish().unwrap().commit().unwrap();
    (count, std::fs::read(path).unwrap())
}

#[test]
fn the_fitted_types_hold() {
    let fitted = schema("zip,land,x\n00742,NA,1.5\n30115,ZA,2.5\n");
    let document = read_for(&fitted, "x,extra,land,zip\n,01/02/2024,NA,30115\n");
    assert_eq!(
        content(document.table()),
        ["x number: _", "extra other: !", "land category: NA", "zip category: 30115"]
    );
    assert_eq!(kind(read_for(&fitted, "zip,land,x\n").table(), "x"), Kind::Number);
    let absent = Document::read_for(&source("new.csv", "zip,land\n1,ZA\n"), &ReadOptions::default(), &fitted);
    assert_mentions(&absent.unwrap_err().to_string(), &["needs the column \"x\""]);
}

#[test]
fn the_model_settles_what_a_small_batch_cannot() {
    let fitted = schema("day;x\n1/31/2024;0,5\n");
    assert_eq!(
        content(read_for(&fitted, "day;x\n1/2/2024;1,234\n").table()),
        ["day date: 2024-01-02", "x number: 1.234"]
    );
    assert_eq!(
        content(read_for(&fitted, "day,x\n2024-01-02,1.234\n").table()),
        ["day date: 2024-01-02", "x number: 1.234"]
    );
    let gaps = read_for(&fitted, "day;x;n\n;;1\n");
    assert_eq!(
        text(&gaps, &filling(gaps.table(), &[("day", "2024-03-04"), ("x", "2.5")])),
        "day;x;n\n3/4/2024;2,5;1\n"
    );
}

#[test]
fn a_gap_word_needs_its_quotes_to_be_a_label_again() {
    let input = "k,x\nyes,1\n\"NULL\",2\nNULL,3\n";
    assert_eq!(cells(read_for(&schema(input), input).table(), "k"), "yes|NULL|_");
}

#[test]
fn numbers_declared_as_labels_match_by_value() {
    let options = TableOptions { categorical: vec!["grade".into()], ..TableOptions::default() };
    let fitted = csv_with("grade,x\n1.0,5\n2.5,6\n", &options).table().schema();
    assert_eq!(cells(read_for(&fitted, "grade;x\n1,0;5\n2,50;6\n").table(), "grade"), "1|2.5");
}

fn long_file() -> String {
    let row = |at: usize| match at % 5 {
        0 => "\"two\r\nlines, a: b\r\n\r\n\",\r\n".into(),
        1 => ",\r\n\r\n".into(),
        _ => format!("some words to make the file long enough for many batches,{at}\r\n"),
    };
    format!("Title\r\n\r\nk,x\r\n{}", (0..40_000).map(row).collect::<String>())
}

#[test]
fn streamed_text_equals_text_written_at_once() {
    let (fitted, input) = (schema("k,x\na,1\n"), long_file() + ",\r\nSource: none");
    let (count, output) = streamed(&source("new.csv", &input), &fitted, &[("x", "7")], "out.csv");
    assert!(count > 3 && output == filled(&input, &[("x", "7")]).as_bytes());
}

#[test]
fn a_fault_in_a_late_batch_has_its_line_in_the_file() {
    let input = long_file();
    let line = format!("line {}", input.lines().count() + 1);
    let batches =
        Batches::open(&source("new.csv", input + "a,1,2\r\n"), &ReadOptions::default(), &schema("k,x\na,1\n"));
    let error = batches.unwrap().with_batch_bytes(100_000).find_map(Result::err).unwrap();
    assert_mentions(&error.to_string(), &[&line]);
}

#[test]
fn a_late_batch_may_widen_a_column() {
    let (fitted, input) = (schema("k,x\na,1\n"), long_file() + "z,7.5\r\n");
    let expected = content(csv(&input).table());
    for name in ["out.parquet", "out.arrow"] {
        let (_, output) = streamed(&source("new.csv", &input), &fitted, &[], name);
        assert!(content(read(name, &output).table()) == expected, "{name}");
    }
}

#[test]
fn parquet_is_streamed() {
    let document = csv(long_file());
    let input = source("new.parquet", written(&document, &Revision::default(), "a.parquet"));
    let (count, output) = streamed(&input, &schema("k,x\na,1\n"), &[], "out.parquet");
    assert!(count > 1 && content(read("out.parquet", output).table()) == content(document.table()));
}

#[test]
fn a_sample_fits_its_budget_and_follows_its_seed() {
    let input: String = std::iter::once("n,x\n".into()).chain((0..40_000).map(|at| format!("{at},1.5\n"))).collect();
    let parquet = written(&csv(&input), &Revision::default(), "a.parquet");
    for source in [source("a.csv", &input), source("a.parquet", parquet)] {
        let options = ReadOptions::default();
        let needed = memory_needed(&source, &options).unwrap().unwrap();
        assert!((2_000_000..6_000_000).contains(&needed), "{needed}");
        let sample =
            |seed| read_sample(&source, &options, &TableOptions::default(), needed / 10, &Run::seeded(seed)).unwrap();
        let table = sample(1);
        let rows = table.column(0).values();
        assert!((3700..4300).contains(&rows.len()) && rows.is_sorted() && rows[rows.len() - 1] > 39_000.0);
        assert_mentions(&notes(&table), &["of its 40,000 rows"]);
        assert!(rows == sample(1).column(0).values() && rows != sample(2).column(0).values());
    }
}

#[test]
fn one_late_cell_means_to_a_sample_what_it_means_to_the_whole() {
    let rows = "10115,5,01/02/2031,true,08:00:00,,NA\n10117,6,02/03/2031,false,09:00:00,,ABC\n".repeat(10_000);
    let input = format!("zip,x,day,ok,pause,rare,code\n{rows}00742,0.5,02/13/2031,maybe,30:00:00,7,XYZ\n");
    let whole = csv(&input);
    for source in [source("a.csv", &input), source("a.parquet", written(&whole, &Revision::default(), "a.parquet"))] {
        let sample =
            read_sample(&source, &ReadOptions::default(), &TableOptions::default(), 1, &Run::seeded(1)).unwrap();
        assert!(sample.height() < 1200);
        assert!(cells(&sample, "day").starts_with("2031-01-02|") && cells(&sample, "code").starts_with("NA|"));
        assert!(sample.columns().iter().map(|it| it.kind()).eq(whole.table().columns().iter().map(|it| it.kind())));
    }
}
