//! One table, saved in many ways.

use missing_core::TableOptions;
use missing_io::{DateOrder, ReadOptions};

use crate::support::*;

const CLEAN: &str = "town,day,pay\nKöln,2024-01-15,1250.5\nBonn,,\n,2024-03-02,-0.25\n";

#[test]
fn dialects_give_the_clean_table() {
    let clean = content(csv(CLEAN).table());
    assert_eq!(
        clean,
        ["town category: Köln|Bonn|_", "day date: 2024-01-15|_|2024-03-02", "pay number: 1250.5|_|-0.25"]
    );
    let semicolons = CLEAN.replace(',', ";").replace('.', ",");
    let quoted = |line: &str| format!("\"{}\"\n", line.replace(',', "\",\""));
    let variants = [
        format!("sep=;\n{semicolons}"),
        semicolons.replace("1250", "1.250"),
        semicolons.replace("1250", "1\u{a0}250"),
        semicolons,
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace("1250.5", "\"1,250.50\""),
        CLEAN.replace("1250.5", "1.2505E+03"),
        CLEAN.replace("1250.5", "１２５０.５"),
        CLEAN.replace("-0.25", "(0.25)"),
        CLEAN.replace("-0.25", "0.25-"),
        CLEAN.replace("-0.25", "−.25"),
        CLEAN.replace("1250.5", "$1250.5").replace("-0.25", "-$0.25"),
        CLEAN.lines().map(quoted).collect(),
        CLEAN.trim_end().into(),
        format!("\u{feff}{CLEAN}"),
    ];
    for variant in variants {
        let document = csv(&variant);
        assert_eq!(content(document.table()), clean, "{variant}");
        assert_eq!(text(&document, &Default::default()), variant);
    }
}

#[test]
fn separators_inside_quotes_do_not_count() {
    for (field, label) in [("a;\n;z", "a;\n;z"), ("a;\n;\"\"z", "a;\n;\"z")] {
        assert_eq!(cells(csv(format!("n,word\n,\"{field}\"\n")).table(), "word"), label);
    }
}

#[test]
fn encodings_are_read_and_kept() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let latin = |text: &str| -> Vec<u8> { text.chars().map(|c| c as u8).collect() };
    let after = CLEAN.replace("\n,", "\nKöln,");
    let cases = [
        (utf16(CLEAN, u16::to_le_bytes), None, utf16(&after, u16::to_le_bytes)),
        (utf16(CLEAN, u16::to_be_bytes), None, utf16(&after, u16::to_be_bytes)),
        (latin(CLEAN), Some("latin-1".into()), latin(&after)),
    ];
    for (input, encoding, output) in cases {
        let document = try_read("in.csv", input, &ReadOptions { encoding, ..ReadOptions::default() }).unwrap();
        assert_eq!(content(document.table()), content(csv(CLEAN).table()));
        assert_eq!(written(&document, &filling(document.table(), &[("town", "Köln")]), "out.csv"), output);
    }
}

#[test]
fn a_date_is_read_and_filled_in_its_spelling() {
    let cases = [
        ("15/01/2024", "05/02/2024"),
        ("1/15/2024", "2/5/2024"),
        ("01/15/24", "02/05/24"),
        ("15.01.2024", "05.02.2024"),
        ("15. 1. 2024", "5. 2. 2024"),
        ("15-01-2024", "05-02-2024"),
        ("2024/01/15", "2024/02/05"),
        ("15 Jan 2024", "05 Feb 2024"),
        ("15-Jan-24", "05-Feb-24"),
        ("January 15, 2024", "February 05, 2024"),
    ];
    for (known, fill) in cases {
        let input = format!("n;day\n1;{known}\n2;\n");
        assert_eq!(cells(csv(&input).table(), "day"), "2024-01-15|_");
        assert_eq!(filled(&input, &[("day", "2024-02-05")]), format!("n;day\n1;{known}\n2;{fill}\n"));
    }
}

#[test]
fn timestamps_keep_their_clock_and_zone() {
    let cases = [
        ("2024-01-15T09:30:00", "2024-02-05T23:05:00"),
        ("2024-01-15 09:30:00.000", "2024-02-05 23:05:00.000"),
        ("2024-01-15T09:30:00Z", "2024-02-05T23:05:00Z"),
        ("2024-01-15 11:30:00+02:00", "2024-02-06 01:05:00+02:00"),
        ("1/15/2024 9:30 AM", "2/5/2024 11:05 PM"),
    ];
    for (known, fill) in cases {
        let input = format!("n,at\n1,{known}\n2,\n");
        assert_eq!(cells(csv(&input).table(), "at"), "2024-01-15T09:30:00|_");
        assert_eq!(filled(&input, &[("at", "2024-02-05T23:05:00")]), format!("n,at\n1,{known}\n2,{fill}\n"));
    }
    assert_eq!(filled("n,t\n1,9:30\n2,\n", &[("t", "08:05:00")]), "n,t\n1,9:30\n2,8:05\n");
}

#[test]
fn a_number_is_filled_in_its_spelling() {
    let cases = [
        ("3750.0", "-4200", "-4200.0"),
        ("1.234,50", "12345.5", "12.345,50"),
        ("1'234.5", "1234567", "1'234'567.0"),
        ("12,5 %", "7.25", "7,25 %"),
        ("($1,200.00)", "-3400.5", "($3,400.50)"),
        ("\"5\"", "6", "\"6\""),
        (" 5", "6", " 6"),
        ("0,5", "1e-9", "1e-9"),
        ("12 kg", "7", "7 kg"),
    ];
    for (known, value, fill) in cases {
        assert_eq!(filled(&format!("n;x\na;{known}\nb;\n"), &[("x", value)]), format!("n;x\na;{known}\nb;{fill}\n"));
    }
    assert_eq!(filled("n,x\na,\"1,5\"\nb,\n", &[("x", "2.5")]), "n,x\na,\"1,5\"\nb,\"2,5\"\n");
    assert_eq!(filled("n,x\na,True\nb,False\nc,\n", &[("x", "false")]), "n,x\na,True\nb,False\nc,False\n");
}

#[test]
fn ambiguous_dates_stop_unless_something_settles_them() {
    let input = "n,day\n1,03/03/2024\n2,01/02/2024\n";
    assert_mentions(&refusal("in.csv", input), &["in.csv, line 3", "\"01/02/2024\"", "\"day\"", "--date-order"]);
    let options = ReadOptions { date_order: Some(DateOrder::MonthFirst), ..ReadOptions::default() };
    assert_eq!(cells(try_read("in.csv", input, &options).unwrap().table(), "day"), "2024-03-03|2024-01-02");
    assert_eq!(cells(csv("day,end\n01/02/2024,01/31/2024\n").table(), "day"), "2024-01-02");
    assert_eq!(cells(csv("n,day\n1,01.02.2024\n").table(), "day"), "2024-02-01");
    let late = format!("n,day\n{}1,01/31/2024\n", "1,01/02/2024\n".repeat(3000));
    assert!(cells(csv(late).table(), "day").starts_with("2024-01-02|"));
    csv_with(input, &TableOptions { ignore: vec!["day".into()], ..TableOptions::default() });
    assert_mentions(
        &refusal("in.csv", "n,day\n1,13/01/2024\n2,01/13/2024\n3,01/02/2024\n"),
        &["line 4", "--date-order"],
    );
}

#[test]
fn ambiguous_numbers_stop_unless_something_settles_them() {
    let input = "n;x\na;12\nb;1,234\n";
    assert_mentions(&refusal("in.csv", input), &["in.csv, line 3", "\"1,234\"", "--decimal"]);
    assert_mentions(&refusal("in.csv", "n;x\na;1.234\n"), &["line 2", "--decimal"]);
    for (decimal, values) in [(',', "12|1.234"), ('.', "12|1234")] {
        let options = ReadOptions { decimal: Some(decimal), ..ReadOptions::default() };
        assert_eq!(cells(try_read("in.csv", input, &options).unwrap().table(), "x"), values);
    }
    assert_eq!(cells(csv("y;x\n0,5;1.234\n").table(), "x"), "1234");
    assert_eq!(content(csv("y,x\n1.234,\"1,234\"\n").table()), ["y number: 1.234", "x integer: 1234"]);
    let late = format!("n;x\n{}a;0,5\n", "a;1,234\n".repeat(3000));
    assert!(cells(csv(late).table(), "x").starts_with("1.234|"));
}
