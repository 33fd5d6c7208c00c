//! Reports on cells go to a spreadsheet and come back.

use missing_io::{Cell, Destination, Report, ReportWriter};

use crate::support::*;

const TEXTS: [&str; 8] = ["=1+1", "+x", "-a", "@b", "'=c", "'plain", "-1.5", "a;=b"];

fn report(name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let mut writer = ReportWriter::create(&Destination::new(&path), &["row", "value", "low"]).unwrap();
    for (row, text) in (1..).zip(TEXTS) {
        writer
            .row(&[
                Cell::Number(f64::from(row)),
                Cell::Text(text),
                if row == 1 { Cell::Number(-1.234) } else { Cell::Empty },
            ])
            .unwrap();
    }
    writer.finish().unwrap().commit().unwrap();
    std::fs::read(path).unwrap()
}

#[test]
fn text_cannot_run_as_a_formula() {
    let expected = "row,value,low\n1,\"'=1+1\",-1.234\n2,\"'+x\",\n3,\"'-a\",\n4,\"'@b\",\n5,\"''=c\",\n6,'plain,\n7,-1.5,\n8,\"a;=b\",\n";
    assert_eq!(String::from_utf8(report("a.csv")).unwrap(), expected);
}

#[test]
fn every_format_gives_the_cells_back() {
    for name in ["a.csv", "a.tsv", "a.xlsx", "a.parquet", "a.arrow"] {
        let report = Report::read(&source(name, report(name))).unwrap();
        let value = report.column("value").unwrap();
        assert_eq!((0..report.height()).map(|row| report.text(row, value)).collect::<Vec<_>>(), TEXTS, "{name}");
        assert_eq!([0, 1].map(|row| report.number(row, 2).unwrap()), [Some(-1.234), None], "{name}");
    }
}

#[test]
fn a_report_is_read_as_a_spreadsheet_saves_it() {
    let document = csv("x,zip,day,flag\n1.5,00742,2024-01-15,true\n2.5,30115,2024-01-16,false\n");
    let saved = "\u{feff}Row;column;suggested\r\n1;x;1,234\r\n;;\r\n1;zip;742\r\n1;day;02.01.2024\r\n1;flag;FALSE\r\n2;x;\r\n2;x;much\r\n";
    let report = Report::read(&source("cells.csv", saved)).unwrap();
    let value = |row: usize| {
        let column = document.table().column_named(report.text(row, 1)).unwrap();
        report.value(row, 2, column).map(|value| value.map_or_else(String::new, |value| column.text_of(value)))
    };
    assert_eq!([0, 1, 2, 3, 4].map(|row| value(row).unwrap()), ["1.234", "00742", "2024-01-02", "false", ""]);
    assert_mentions(&value(5).unwrap_err().to_string(), &["cells.csv, line 8", "\"much\"", "a number"]);
    assert_eq!(report.column("row").unwrap(), 0);
}
