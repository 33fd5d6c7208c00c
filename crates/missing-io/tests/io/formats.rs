//! Any format to any other.

use missing_core::{NamedFrom, Revision, Series, Table, df};
use missing_io::{Destination, Document};
use polars_core::prelude::{Categories, DataType};

use crate::support::*;

const ALL_KINDS: &str = "n,x,flag,word,day,at,clock\n\
    1,0.1,true,=1+1,2024-01-15,2024-01-15 09:30:00,09:30:00\n\
    ,,,,,,\n\
    -3,1e-9,false,\"a, \"\"b\"\"\nc\",1850-03-02,2024-03-02 00:00:01.500,23:59:59\n";

#[test]
fn every_kind_survives_every_pair_of_formats() {
    let document = csv(ALL_KINDS);
    let kinds: Vec<_> = document.table().columns().iter().map(|column| column.kind().name()).collect();
    assert_eq!(kinds, ["integer", "number", "boolean", "category", "date", "timestamp", "time"]);
    let names = ["a.csv", "a.tsv", "a.parquet", "a.arrow", "a.xlsx"];
    for first in names {
        let between = converted(&document, first);
        for second in names {
            assert_eq!(content(converted(&between, second).table()), content(document.table()), "{first} to {second}");
        }
    }
}

#[test]
fn fills_reach_every_format() {
    let fills = [
        ("n", "2"),
        ("x", "0.5"),
        ("flag", "false"),
        ("word", "=1+1"),
        ("day", "2024-02-01"),
        ("at", "2024-02-01T08:00:00"),
        ("clock", "08:00:00"),
    ];
    let expected = content(csv(filled(ALL_KINDS, &fills)).table());
    assert!(expected.iter().all(|column| !column.contains('_')));
    for from in ["a.parquet", "a.xlsx"] {
        let document = converted(&csv(ALL_KINDS), from);
        for to in ["b.csv", "b.arrow", "b.xlsx"] {
            let output = written(&document, &filling(document.table(), &fills), to);
            assert_eq!(content(read(to, output).table()), expected, "{from} to {to}");
        }
    }
}

#[test]
fn the_content_names_the_format_where_the_ending_does_not() {
    let document = csv("a,b\n1,x\n");
    for name in ["a.parquet", "a.arrow", "a.xlsx"] {
        assert_eq!(
            content(read("pipe", written(&document, &Revision::default(), name)).table()),
            content(document.table())
        );
    }
}

#[test]
fn a_null_may_hide_an_invalid_dictionary_key() {
    let labels = Series::new("k".into(), [Some("u"), None, Some("v")])
        .cast(&DataType::from_categories(Categories::global()))
        .unwrap();
    let document = Document::from_table(Table::new(df!("k" => labels, "x" => [1, 2, 3]).unwrap()).unwrap());
    let mut bytes = written(&document, &Revision::default(), "a.arrow");
    let as_bytes = |keys: [i32; 3]| keys.map(i32::to_le_bytes).concat();
    let at = bytes.windows(16).rposition(|keys| keys[..12] == as_bytes([0, 0, 1]) && keys[12..] == [0; 4]).unwrap();
    bytes[at..at + 12].copy_from_slice(&as_bytes([0, -1, 1]));
    assert_eq!(content(read("a.arrow", bytes).table()), ["k category: u|_|v", "x integer: 1|2|3"]);
}

#[test]
fn nested_values_pass_through_parquet_and_are_refused_by_text() {
    let lists = Series::new("tags".into(), [Series::new("".into(), [1, 2]), Series::new("".into(), [3])]);
    let frame = df!("x" => [1.5, 2.5], "tags" => lists).unwrap();
    let document = Document::from_table(Table::new(frame.clone()).unwrap());
    assert!(converted(&document, "a.parquet").table().frame().equals_missing(&frame));
    let folder = tempfile::tempdir().unwrap();
    let error = document.write(&Revision::default(), &Destination::new(folder.path().join("a.csv"))).unwrap_err();
    assert_mentions(&error.to_string(), &["\"tags\"", "Parquet"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_table_without_rows_keeps_its_names() {
    for name in ["a.csv", "a.parquet", "a.arrow", "a.xlsx"] {
        assert_eq!(text(&converted(&csv("a,b\n"), name), &Revision::default()), "a,b\n", "{name}");
    }
}
