//! Sheets as people keep them.

use std::io::Cursor;

use calamine::{CellErrorType, Data, Reader, Xlsx};
use missing_core::{Revision, TableOptions};
use missing_io::{Destination, Document, ReadOptions, Source};
use rust_xlsxwriter::{Format, Formula, Workbook};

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
fn a_workbook_is_replaced_only_by_an_edit_of_itself() {
    let folder = tempfile::tempdir().unwrap();
    let (path, bytes) = (folder.path().join("a.xlsx"), workbook(&[("Data", "a|b\n1|2\n3|")]));
    std::fs::write(&path, &bytes).unwrap();
    let (source, destination) = (Source::new(&path), Destination::new(folder.path().join("./a.xlsx")));
    let open = || Document::read(&source, &ReadOptions::default(), &TableOptions::default()).unwrap();
    let document = open();
    assert_mentions(
        &document.write(&Revision::keeping(vec![0]), &destination).unwrap_err().to_string(),
        &["another name"],
    );
    assert_eq!(std::fs::read(&path).unwrap(), bytes);
    document.write(&filling(document.table(), &[("b", "4")]), &destination).unwrap();
    assert_eq!(cells(open().table(), "b"), "2|4");
}

#[test]
fn merged_ranges_and_codes_are_read_as_they_show() {
    let (mut book, plain) = (Workbook::new(), Format::new());
    let sheet = book.add_worksheet();
    sheet.merge_range(0, 0, 0, 2, "Sales", &plain).unwrap().write_row(1, 0, ["region", "zip", "x"]).unwrap();
    sheet.merge_range(2, 0, 3, 0, "North", &plain).unwrap().merge_range(4, 0, 5, 0, "", &plain).unwrap();
    for (row, zip) in (2..).zip([2134, 501, 90210, 501]) {
        sheet
            .write_with_format(row, 1, zip, &Format::new().set_num_format("00000"))
            .unwrap()
            .write(row, 2, row)
            .unwrap();
    }
    let expected = ["region category: North|North|_|!", "zip category: 02134|00501|90210|00501", "x integer: 2|3|4|5"];
    assert_eq!(content(read("a.xlsx", book.save_to_buffer().unwrap()).table()), expected);
}

#[test]
fn a_formula_is_no_gap_and_a_column_of_them_predicts_nothing() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().write_row(0, 0, ["a", "mixed", "total"]).unwrap();
    for row in 1..5 {
        sheet.write_row(row, 0, [row, row]).unwrap().write(row, 2, Formula::new("A2+B2").set_result("2")).unwrap();
    }
    sheet.write(2, 1, Formula::new("NA()").set_result("#N/A")).unwrap();
    let document = read("a.xlsx", book.save_to_buffer().unwrap());
    let table = document.table();
    assert_eq!((cells(table, "mixed"), table.predictors()), ("1|!|3|4".into(), vec![0, 1]));
    assert_mentions(&notes(table), &["total: it holds formulas"]);
}

#[test]
fn a_formula_loses_its_stored_result_only_if_a_fill_changes_that() {
    // The gap is Data!A3. Each formula stands in column A of a second sheet, in this order.
    let formulas = [
        ("Data!A2+1.5E+3", true),
        ("SUM(Data!$B$2:B9,Data!4:5)", true),
        ("IF(A1,\"Data!A3\",LOG10(rate))", true),
        ("A6*2", false),
        ("SUM('Data'!A:A)", false),
        ("SUM(Data!A2:B4)", false),
        ("INDIRECT(\"x\")", false),
        ("gap+1", false),
        ("SUM(Table1[b])", false),
    ];
    let mut book = Workbook::new();
    book.define_name("rate", "=Data!$B$2").unwrap().define_name("gap", "=Data!$A$3").unwrap();
    let data = book.add_worksheet().set_name("Data").unwrap().write_row(0, 0, ["a", "b"]).unwrap();
    data.write_column(1, 0, [Some(1), None, Some(3)]).unwrap().write_column(1, 1, [1, 2, 3]).unwrap();
    let sums = book.add_worksheet().set_name("Sums").unwrap();
    for (row, (formula, _)) in (0..).zip(formulas) {
        sums.write(row, 0, Formula::new(formula).set_result("7")).unwrap();
    }
    let document = read("a.xlsx", book.save_to_buffer().unwrap());
    let file = written(&document, &filling(document.table(), &[("a", "2")]), "b.xlsx");
    let mut book = Xlsx::new(Cursor::new(file)).unwrap();
    let (results, texts) = (book.worksheet_range("Sums").unwrap(), book.worksheet_formula("Sums").unwrap());
    for (row, (formula, is_kept)) in (0..).zip(formulas) {
        assert_eq!(results.get_value((row, 0)) == Some(&Data::Float(7.0)), is_kept, "{formula}");
        assert_eq!(texts.get_value((row, 0)).unwrap(), formula);
    }
}

#[test]
fn totals_without_stored_results_are_no_row() {
    assert_eq!(cells(read("a.xlsx", workbook(&[("Data", "k|x\na|1\nb|2\nc|3\nTotal|")])).table(), "x"), "1|2|3");
}

#[test]
fn no_changed_bit_is_read_as_other_values() {
    let file = workbook(&[("Data", "a|b\n1|x\n3|y\n5|")]);
    let expected = content(read("a.xlsx", &file).table());
    for at in (0..file.len()).step_by(11) {
        let mut changed = file.clone();
        changed[at] ^= 1 << (at % 8);
        let outcome = try_read("a.xlsx", changed, &ReadOptions::default());
        assert!(outcome.into_iter().all(|read| content(read.table()) == expected), "byte {at}");
    }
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
