//! Output appears whole or not at all, and never at the cost of another file.

use std::io::Read;

use crate::Workdir;

const TABLE: &str = "a,b\n1,x\n,x\n3,\n";

/// A folder with a table, and earlier outputs that a failure must leave as they are.
fn with_earlier_outputs() -> Workdir {
    let dir = Workdir::new();
    dir.write("in.csv", TABLE);
    ["out.csv", "cells.csv", "model"].iter().for_each(|name| dir.write(name, "earlier"));
    dir
}

#[track_caller]
fn assert_untouched(dir: &Workdir) {
    assert_eq!(dir.listing(), ["cells.csv", "in.csv", "model", "out.csv"]);
    assert_eq!(["out.csv", "cells.csv", "model"].map(|name| dir.read(name)), ["earlier"; 3]);
}

fn tall(rows: usize) -> String {
    format!("a,b\n{}", "1,x\n,x\n3,\n".repeat(rows / 3))
}

#[test]
fn the_output_may_be_the_input() {
    let dir = with_earlier_outputs();
    dir.ok("impute in.csv -o in.csv -m mean --save model");
    assert_eq!(dir.read("in.csv"), "a,b\n1,x\n2,x\n3,x\n");
    dir.write("in.csv", TABLE);
    dir.ok("apply model in.csv -o ./in.csv");
    assert_eq!(dir.read("in.csv"), "a,b\n1,x\n2,x\n3,x\n");
}

#[test]
fn no_output_overwrites_an_input_or_another_output() {
    let dir = with_earlier_outputs();
    let clashes = [
        "impute in.csv --cells in.csv",
        "impute in.csv --save fixtures/../in.csv",
        "impute in.csv -o out.csv --cells ./out.csv",
        "impute in.csv --cells new.csv --save ./new.csv",
        "impute in.csv --plan model -o model",
        "apply model in.csv -o model",
        "apply model in.csv --cells model",
    ];
    for call in clashes {
        assert!(dir.fails(call).contains("would overwrite"), "{call}");
    }
    assert_untouched(&dir);
    assert_eq!(dir.read("in.csv"), TABLE);
}

#[test]
fn an_unwritable_output_is_noticed_before_the_table_is_read() {
    let dir = with_earlier_outputs();
    dir.write("in.csv", "a,a\n1,2\n");
    for option in ["-o", "--cells", "--save"] {
        assert!(dir.fails(&format!("impute in.csv {option} nowhere/file.csv")).contains("nowhere"), "{option}");
        assert!(dir.fails(&format!("impute in.csv {option} fixtures")).contains("fixtures"), "{option}");
    }
    assert_untouched(&dir);
}

#[test]
fn bad_input_leaves_earlier_outputs_as_they_were() {
    let dir = with_earlier_outputs();
    for table in ["", "a,b\n1,2\n3,4,5\n6,7\n", "a,a\n1,2\n", "a,b\n1,\"open\n", "a,a_missing\n1,0\n,1\n"] {
        dir.write("in.csv", table);
        dir.fails("impute in.csv -o out.csv --cells cells.csv --save model -m mean --indicator");
        assert_untouched(&dir);
    }
}

#[test]
fn a_closed_pipe_is_success_and_the_other_outputs_are_whole() {
    let dir = with_earlier_outputs();
    dir.write("in.csv", tall(60_000));
    for call in ["impute in.csv -m mean --save model", "apply model in.csv"] {
        dir.write("cells.csv", "earlier");
        let mut child = dir.command(&format!("{call} --cells cells.csv")).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
        assert!(child.wait_with_output().unwrap().status.success());
        assert_eq!(dir.read("cells.csv").lines().count(), 1 + 40_000);
    }
}

/// A limit on the size of files makes writes fail midway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_failed_write_of_one_output_leaves_all_as_they_were() {
    let dir = with_earlier_outputs();
    dir.write("in.csv", format!("{TABLE}{}", "2,x\n".repeat(20_000)));
    let script =
        "trap '' XFSZ; ulimit -f 16; exec \"$0\" impute in.csv -o out.csv --cells cells.csv --save model -m mean";
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_missing")]).current_dir(dir.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("out.csv"));
    assert_untouched(&dir);
}

#[cfg(unix)]
#[test]
fn ctrl_c_in_mid_write_leaves_all_as_they_were() {
    use std::io::Write;
    use std::process::Command;

    let dir = with_earlier_outputs();
    dir.ok("impute in.csv -m mean --save fixtures/mean.model");
    let mut child = dir.command("apply fixtures/mean.model - -o out.csv --cells cells.csv").spawn().unwrap();
    let mut rows = child.stdin.take().unwrap();
    rows.write_all(TABLE.as_bytes()).unwrap();
    // The call cannot end while its input is open; two further files show that it is writing.
    let more = format!("2,{}\n", "x".repeat(200)).repeat(1000);
    while dir.listing().len() < 6 {
        rows.write_all(more.as_bytes()).unwrap();
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_untouched(&dir);
}
