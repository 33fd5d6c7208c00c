//! Sheets as people keep them.

use std::io::Cursor;

use calamine::{CellErrorType, Data, Reader, Xlsx};
use missing_core::{Revision, TableOptions};
use missing_io::{Destination, Document, ReadOptions, Source};
use rust_xlsxwriter::{Formula, Workbook};

use crate::support::*;

/// Sheets from lines of cells. `'` starts a text cell, and `#` a formula's error.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, lines) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (row, line) in (0..).zip(lines.lines()) {
            for (column, cell) in (0..).zip(line.split('|')) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write_number(row, column, number),
                    _ if cell.starts_with('#') => {
                        sheet.write_formula(row, column, Formula::new("1/0").set_result(cell))
                    }
                    _ => sheet.write_string(row, column, cell.trim_start_matches('\'')),
                }
                .unwrap();
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

fn rows(bytes: Vec<u8>) -> Vec<Vec<Data>> {
    let range = Xlsx::new(Cursor::new(bytes)).unwrap().worksheet_range_at(0).unwrap().unwrap();
    range.rows().map(<[Data]>::to_vec).collect()
}

#[test]
fn an_error_cell_is_counted_with_its_address_and_an_empty_row_stays() {
    let document = read("a.xlsx", workbook(&[("Data", "\n|k|x\n|a|1\n|b|#DIV/0!\n\n|c|3")]));
    assert_eq!(content(document.table()), ["k category: a|b|_|c", "x integer: 1|!|_|3"]);
    assert_mentions(&notes(document.table()), &["x: 1 cell with a spreadsheet error", "\"#DIV/0!\" in cell C4"]);
    let output = rows(written(&document, &filling(document.table(), &[("x", "2")]), "b.xlsx"));
    assert_eq!((&output[2][1], &output[3][1]), (&Data::Error(CellErrorType::Div0), &Data::Float(2.0)));
}

#[test]
fn text_stays_text_and_titles_stay() {
    let document = read("a.xlsx", workbook(&[("Data", "Harvest\n\nzip|sum|x\n'30115|=A1|1.5\n||\n'10115|@b|2")]));
    let revision = filling(document.table(), &[("zip", "30115"), ("sum", "=A1"), ("x", "1.75")]);
    let output = rows(written(&document, &revision, "b.xlsx"));
    let text = |text: &str| Data::String(text.into());
    assert_eq!(output[0][0], text("Harvest"));
    assert_eq!(
        output[3..5],
        [[text("30115"), text("=A1"), Data::Float(1.5)], [text("30115"), text("=A1"), Data::Float(1.75)]]
    );
    assert_eq!(rows(written(&csv("k,x\n=1+1,007\n"), &Revision::default(), "b.xlsx"))[1], [text("=1+1"), text("007")]);
}

#[test]
fn real_numbers_are_never_read_by_the_marks_of_text() {
    let document = read("a.xlsx", workbook(&[("Data", "k|x\na|1.234\nb|2,5\nc|'1.000,5")]));
    assert_eq!(cells(document.table(), "x"), "1.234|2.5|1000.5");
}

#[test]
fn the_sheet_with_the_table_is_read_unless_another_is_named() {
    let bytes = workbook(&[("Notes", "Read me\nAuthor|Kim"), ("Data", "a|b\n1|2\n3|4"), ("More", "c|d\n5|6")]);
    assert_mentions(&notes(read("a.xlsx", &bytes).table()), &["\"Data\"", "--sheet"]);
    let named =
        |sheet: &str| try_read("a.xlsx", &bytes, &ReadOptions { sheet: Some(sheet.into()), ..ReadOptions::default() });
    for sheet in ["more", "3"] {
        assert_eq!(cells(named(sheet).unwrap().table(), "c"), "5");
    }
    assert_mentions(&named("Daten").unwrap_err().to_string(), &["\"Daten\"", "\"Data\""]);
}

#[test]
fn a_workbook_is_not_overwritten_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let (path, bytes) = (folder.path().join("a.xlsx"), workbook(&[("Data", "a|b\n1|2")]));
    std::fs::write(&path, &bytes).unwrap();
    let (source, destination) = (Source::new(&path), Destination::new(folder.path().join("./a.xlsx")));
    let document = Document::read(&source, &ReadOptions::default(), &TableOptions::default()).unwrap();
    for refused in [destination.check(&source), document.write(&Revision::default(), &destination)] {
        assert_mentions(&refused.unwrap_err().to_string(), &["never overwritten", "another name"]);
    }
    assert_eq!(std::fs::read(&path).unwrap(), bytes);
}

#[test]
fn the_limits_of_a_sheet() {
    let mut far = Workbook::new();
    far.add_worksheet().write(0, 0, "a").unwrap().write(1_000_000, 16_000, 1).unwrap();
    assert_mentions(&refusal("a.xlsx", far.save_to_buffer().unwrap()), &["limit", "stray cells"]);
    let folder = tempfile::tempdir().unwrap();
    let refused = |input: &str, revision| {
        csv(input).write(&revision, &Destination::new(folder.path().join("a.xlsx"))).unwrap_err().to_string()
    };
    assert_mentions(&refused("a\n1\n", Revision::keeping(vec![0; 1_100_000])), &["1048576 rows", "CSV"]);
    assert_mentions(&refused(&format!("a\n{}\n", "x".repeat(40_000)), Revision::default()), &["cell A2", "32767"]);
}

/// The files were written by xlwt and odfpy. The second pads and repeats cells as LibreOffice does.
#[test]
fn excel_97_and_opendocument() {
    let files: [(&str, &[u8]); 2] =
        [("in.xls", include_bytes!("files/deliveries.xls")), ("in.ods", include_bytes!("files/deliveries.ods"))];
    let expected = "item,code,price,packs,paid,day,loaded,at\n\
        tea,007,1.5,2,true,2031-03-01,2031-03-01 09:30:00,09:30:00\n\
        \"Käse, \"\"alt\"\"\",012,2.5,2,false,,2031-03-02 17:00:15,17:00:15\n\
        ,020,3,3,,2031-03-05,,\n\
        milk,031,2.5,,true,2031-03-06,2031-03-06 08:00:00,08:00:00\n";
    for (name, bytes) in files {
        let document = read(name, bytes);
        assert_eq!(content(read("pipe", bytes).table()), content(document.table()), "{name}");
        assert_mentions(&notes(document.table()), &["sheet \"Data\" of 3", "row 3"]);
        let filled = csv(text(&document, &filling(document.table(), &[("price", "2.5")])));
        assert_eq!(content(filled.table()), content(csv(expected).table()), "{name}");

        let third = ReadOptions { sheet: Some("3".into()), ..ReadOptions::default() };
        assert_eq!(content(try_read(name, bytes, &third).unwrap().table()), ["x integer: 1|_", "y integer: 2|4"]);
        assert_mentions(&refusal(name, &bytes[..bytes.len() / 2]), &[name, "not a readable"]);
    }
}
