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

/// The pipe is closed before the call starts.
fn exit_code_without_reader(dir: &Workdir, call: &str) -> Option<i32> {
    let (_, writer) = std::io::pipe().unwrap();
    dir.command(call).stdout(writer).output().unwrap().status.code()
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_of_a_further_output_does_not_cost_the_table() {
    let dir = with_earlier_outputs();
    for option in ["--cells", "--save"] {
        dir.write("out.csv", "earlier");
        let call = format!("impute in.csv -m mean -o out.csv {option} /dev/stdout");
        assert_eq!(exit_code_without_reader(&dir, &call), Some(0));
        assert_eq!(dir.read("out.csv"), "a,b\n1,x\n2,x\n3,x\n", "{option}");
    }
}

#[test]
fn a_closed_pipe_does_not_hide_that_check_found_suspects() {
    let dir = Workdir::new();
    let row = |x: usize| format!("{x},{}\n", if x == 20 { 9000 } else { 2 * x });
    dir.write("in.csv", format!("x,y\n{}", (0..60).map(|row| row * 7 % 61).map(row).collect::<String>()));
    assert_eq!(dir.run("check in.csv").code, 1);
    assert_eq!(exit_code_without_reader(&dir, "check in.csv"), Some(1));
}

/// A limit on the size of files makes writes fail midway, as a full disk does.
#[cfg(unix)]
#[test]
fn a_failed_write_of_any_output_leaves_all_as_they_were() {
    let dir = with_earlier_outputs();
    let table: String = (0..400).map(|row| format!("{},w{}\n,x\n", row * 7919 % 1009, row % 50)).collect();
    dir.write("in.csv", format!("a,b\n{table}"));
    dir.ok("impute in.csv -m mean --save fixtures/mean.model");
    let calls = [
        "impute in.csv -m mean -o in.csv",
        "impute in.csv -m mean -o out.csv --save model",
        "impute in.csv -m mean -o out.csv --to parquet",
        "impute in.csv -m mean -o out.csv --to arrow",
        "impute in.csv -m mean -o out.csv --to xlsx",
        "impute in.csv -m mean --cells cells.csv --save model",
        "impute in.csv -m knn --save model",
        "impute in.csv -m hot-deck --copies 2 -o out.csv",
        "apply fixtures/mean.model in.csv -o out.csv --cells cells.csv",
        "profile in.csv --html out.csv",
    ];
    for call in calls {
        let message = dir.fails_under("trap '' XFSZ; ulimit -f 1", call);
        assert!(message.contains("cannot write"), "{call}: {message}");
        assert_untouched(&dir);
        assert!(dir.read("in.csv").ends_with(&table), "{call}");
    }
}

#[cfg(unix)]
fn signalled_in_mid_write(signal: &str, starter: &str) -> (Workdir, std::process::ExitStatus) {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let dir = with_earlier_outputs();
    dir.ok("impute in.csv -m mean --save fixtures/mean.model");
    let mut command = Command::new(starter);
    command
        .arg(env!("CARGO_BIN_EXE_missing"))
        .args("apply fixtures/mean.model - -o out.csv --cells cells.csv".split(' '));
    let mut child = command
        .current_dir(dir.path(""))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut rows = child.stdin.take().unwrap();
    rows.write_all(TABLE.as_bytes()).unwrap();
    // The call cannot end while its input is open; two further files show that it is writing.
    let more = format!("2,{}\n", "x".repeat(200)).repeat(1000);
    while dir.listing().len() < 6 {
        rows.write_all(more.as_bytes()).unwrap();
    }
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
    if starter == "nohup" {
        drop(rows);
    }
    let status = child.wait().unwrap();
    (dir, status)
}

#[cfg(unix)]
#[test]
fn a_request_to_stop_in_mid_write_leaves_all_as_they_were() {
    for (signal, number) in [("INT", 2), ("TERM", 15), ("HUP", 1)] {
        let (dir, status) = signalled_in_mid_write(signal, "env");
        assert_eq!(std::os::unix::process::ExitStatusExt::signal(&status), Some(number));
        assert_untouched(&dir);
    }
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_survives_a_hang_up() {
    let (dir, status) = signalled_in_mid_write("HUP", "nohup");
    assert!(status.success() && dir.read("out.csv").ends_with("xxx\n"));
}

#[cfg(unix)]
#[test]
fn a_kill_in_mid_write_leaves_only_hidden_drafts() {
    let (dir, _) = signalled_in_mid_write("KILL", "env");
    for draft in dir.listing().iter().filter(|name| name.starts_with(".missing-") && name.ends_with(".tmp")) {
        std::fs::remove_file(dir.path(draft)).unwrap();
    }
    assert_untouched(&dir);
}
