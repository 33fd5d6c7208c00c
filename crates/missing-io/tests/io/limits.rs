//! Input past a limit is refused before it takes the memory that it stands for.

use std::io::{Cursor, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, NullArray, RecordBatch};
use arrow_ipc::writer::FileWriter;
use missing_io::limits::{MOST_COLUMNS, MOST_ROW_BYTES};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::*;

fn zipped(parts: &[(&str, &str)], options: SimpleFileOptions) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, options).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A sheet of one text, repeated down and across.
fn repeating_ods(rows: usize, columns: usize, text: &str) -> Vec<u8> {
    let content = format!(
        "<table:table table:name='S'><table:table-row table:number-rows-repeated='{rows}'>\
         <table:table-cell table:number-columns-repeated='{columns}' office:value-type='string'>\
         <text:p>{text}</text:p></table:table-cell></table:table-row></table:table>"
    );
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", ""),
        ("content.xml", &content),
    ];
    zipped(&parts, SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored))
}

#[test]
fn wide_and_long_rows_of_text() {
    assert_mentions(&refusal("in.csv", "a,".repeat(MOST_COLUMNS) + "a\n"), &["100000 columns"]);
    assert_mentions(&refusal("in.csv", vec![b'a'; MOST_ROW_BYTES + (1 << 20)]), &["line 1", "64 MB"]);
    let separators = ",".repeat(3 * MOST_COLUMNS);
    assert_mentions(&refusal("in.csv", format!("a,b\n1,2\n{separators}x\n3,4\n")), &["line 3", "300001 fields"]);
    assert_mentions(&refusal("in.csv", format!("a,b\n1,2\n3,4\n{separators}x\n")), &["line 4", "300001 fields"]);
    let arff = format!("@relation r\n@attribute x numeric\n@data\n{separators}x\n");
    assert_mentions(&refusal("in.arff", arff), &["line 4", "more than 100000 values"]);
}

#[test]
fn what_sparse_rows_stand_for() {
    let sparse = |attributes: String| format!("@relation r\n{attributes}@data\n{}", "{}\n".repeat(20_000));
    let wide = (0..6000).map(|column| format!("@attribute x{column} numeric\n")).collect();
    assert_mentions(&refusal("in.arff", sparse(wide)), &["20000 rows by 6000 columns"]);
    let long_label = format!("@attribute x {{{},b}}\n", "a".repeat(60_000));
    assert_mentions(&refusal("in.arff", sparse(long_label)), &["text", "1 GB"]);
}

#[test]
fn what_repeated_cells_stand_for() {
    assert_eq!(read("in.ods", repeating_ods(4, 1, "x")).table().height(), 3);
    assert_mentions(&refusal("in.ods", repeating_ods(1_000_000, 200, "x")), &["1000000 rows by 200 columns"]);
    assert_mentions(&refusal("in.ods", repeating_ods(1_000_000, 1, &"x".repeat(2000))), &["text", "1 GB"]);
}

#[test]
fn what_a_workbook_unpacks_to() {
    let content = "x".repeat(0x1234);
    let mut workbook = zipped(&[("xl/sharedStrings.xml", &content)], SimpleFileOptions::default().large_file(true));
    let size = (content.len() as u64).to_le_bytes();
    while let Some(at) = workbook.windows(size.len()).position(|bytes| bytes == size) {
        workbook[at..][..size.len()].copy_from_slice(&(9u64 << 30).to_le_bytes());
    }
    assert_mentions(&refusal("in.xlsx", workbook), &["unpacks", "8 GB"]);
}

#[test]
fn more_rows_than_a_table_holds() {
    let nulls = RecordBatch::try_from_iter([("x", Arc::new(NullArray::new(1 << 30)) as ArrayRef)]).unwrap();
    let mut writer = FileWriter::try_new(Vec::new(), nulls.schema_ref()).unwrap();
    (0..3).for_each(|_| writer.write(&nulls).unwrap());
    let file = writer.into_inner().unwrap();
    assert_mentions(&refusal("in.arrow", file), &["2147483647 rows"]);
}
