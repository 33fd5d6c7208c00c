//! What R, Stata, survey tools and sales systems write.

use missing_core::{NamedFrom, Revision, Series};

use crate::support::*;

#[test]
fn the_first_field_of_write_table_is_the_name_of_its_row() {
    let input = "\"a\",\"b\"\n\"1\",1.5,2\n\"2\",NA,3\n\"3\",2.5,4\n";
    assert_eq!(content(csv(input).table())[1..], ["a number: 1.5|_|2.5", "b integer: 2|3|4"]);
    assert_eq!(filled(input, &[("a", "2")]), input.replace("NA", "2.0"));
    let numbered = Revision { leading: vec![Series::new("n".into(), [7])], ..Revision::keeping(vec![0]) };
    assert_eq!(text(&csv(input), &numbered), "\"n\",\"\",\"a\",\"b\"\n7,\"1\",1.5,2\n");
    assert_mentions(&refusal("in.csv", "a,b\n5,1,2\n9,3,4\n5,3,4\n"), &["3 fields"]);
}

#[test]
fn semicolons_that_were_padded_with_commas_are_named() {
    let input = "Date;a;b,,\n13/03/2031;2,4;16;;,\n14/03/2031;28,3;18,2;;\n";
    assert_mentions(&refusal("in.csv", input), &["semicolons", "padded"]);
}

#[test]
fn the_questions_and_import_codes_of_a_survey_are_no_answers() {
    let questions = "Q1,Q2,Q3,Q4\nHow old are you?,Rooms,\"From 1 to 5, how safe?\",Remarks\n";
    let codes = ["A", "B", "C", "D"].map(|code| format!("\"{{\"\"ImportId\"\":\"\"{code}\"\"}}\"")).join(",") + "\n";
    for head in [questions.to_owned(), format!("{questions}{codes}")] {
        let input = head + "31,2,4,ok\n,3,5,ok\n45,1,2,\n";
        assert_eq!(cells(csv(&input).table(), "Q1"), "31|_|45");
        assert_eq!(filled(&input, &[("Q1", "38")]), input.replace("\n,3", "\n38,3"));
    }
}

#[test]
fn na_among_capital_codes_follows_how_the_file_spells_its_gaps() {
    for (input, expected, note) in [
        ("r,x\nNA,1\nEMEA,2\nAPAC,\n", "NA|EMEA|APAC", "kept as a label"),
        ("r,x\nNA,1\nABC,2\nXYZ,\n", "NA|ABC|XYZ", "kept as a label"),
        ("r,x\nNA,1\nABC,NA\nXYZ,\n", "_|ABC|XYZ", "taken for a gap"),
        ("r,x\nNA,1\nYES,2\nYES,3\n", "_|YES|YES", "taken for a gap"),
    ] {
        let document = csv(input);
        assert_eq!(cells(document.table(), "r"), expected);
        assert_mentions(&notes(document.table()), &["r: 1 cell with \"NA\"", note]);
    }
}

#[test]
fn the_kinds_of_gap_in_stata_are_gaps() {
    assert_eq!(cells(csv("k,x\na,1\nb,.\nc,.a\nd,.b\ne,2\n").table(), "x"), "1|_|_|_|2");
}

#[test]
fn hours_past_a_day_make_durations() {
    let input = "k,pause\na,08:00:00\nb,\nc,30:15:00\n";
    assert_eq!(content(csv(input).table())[1], "pause duration: 28800|_|108900");
    assert_eq!(filled(input, &[("pause", "90000")]), input.replace("b,", "b,25:00:00"));
    assert_eq!(text(&converted(&csv(input), "a.parquet"), &Revision::default()), input);
}

#[test]
fn two_digit_years_stay_together_and_a_note_names_their_century() {
    for (input, expected, note) in [
        ("k,born\na,13/02/45\nb,\nc,13/02/85\n", "1945-02-13|_|1985-02-13", "1945 to 2044"),
        ("k,born\na,13/02/99\nb,\nc,13/02/31\n", "1999-02-13|_|2031-02-13", "1969 to 2068"),
    ] {
        let document = csv(input);
        assert_eq!(cells(document.table(), "born"), expected);
        assert_mentions(&notes(document.table()), &[note]);
        assert_eq!(filled(input, &[("born", &expected[..10])]), input.replace("b,", &format!("b,{}", &input[9..17])));
    }
}
