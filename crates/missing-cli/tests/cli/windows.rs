//! Series and panels past the memory budget.

use crate::Workdir;

const PROBES: usize = 3;
const STEPS: usize = 5000;
const DECLARED: &str = "--order step --unit probe";

fn level(probe: usize, step: usize) -> f64 {
    10.0 * (step as f64 / (9 + probe) as f64).sin()
}

/// About 240 KB. `cell` gives the probe and the step of each row.
fn log(cell: impl Fn(usize) -> (usize, usize)) -> String {
    (0..PROBES * STEPS).map(cell).fold("probe,step,level\n".to_owned(), |all, (probe, step)| {
        let level = if (step + probe) % 23 < 2 { String::new() } else { format!("{:.4}", level(probe, step)) };
        all + &format!("p{probe},{step},{level}\n")
    })
}

/// The first batch has a megabyte whatever the budget, so remarks use that up. The rest makes several more.
fn padded(log: &str) -> String {
    let remark = |at: usize| if at == 0 { "remark".into() } else { "x".repeat(if at <= 1000 { 1100 } else { 0 }) };
    log.lines().enumerate().fold(String::new(), |all, (at, line)| all + &format!("{},{line}\n", remark(at)))
}

fn by_unit(row: usize) -> (usize, usize) {
    (row / STEPS, row % STEPS)
}

fn by_time(row: usize) -> (usize, usize) {
    (row % PROBES, row / PROBES)
}

fn levels(text: &str) -> Vec<f64> {
    text.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse().unwrap()).collect()
}

fn largest_difference(one: &str, other: &str) -> f64 {
    assert_eq!(one.lines().count(), other.lines().count());
    levels(one).into_iter().zip(levels(other)).map(|pair| (pair.0 - pair.1).abs()).fold(0.0, f64::max)
}

#[test]
fn windows_give_the_fills_of_the_whole_file_or_refuse_it() {
    let dir = Workdir::new();
    dir.write("start.csv", Vec::from_iter(log(by_time).lines().take(1500)).join("\n"));
    dir.ok(&format!("impute start.csv -o out.csv --save model {DECLARED}"));
    for text in [log(by_unit), log(by_time), log(|row| by_time(PROBES * STEPS - 1 - row))] {
        dir.write("log.csv", padded(&text));
        let whole = dir.ok("apply model log.csv -o whole.csv --json").json();
        let windowed = dir.ok("apply model log.csv -o out.csv --cells cells.csv --memory 1MB --json").json();
        assert!(windowed.to_string().contains("overlapping windows") && !whole.to_string().contains("windows"));
        assert_eq!([&windowed["rows"], &windowed["filled"]], [&whole["rows"], &whole["filled"]]);
        assert!(largest_difference(&dir.read("out.csv"), &dir.read("whole.csv")) < 0.05);
        let last_gap = Vec::from_iter(text.lines()).iter().rposition(|line| line.ends_with(',')).unwrap();
        assert!(dir.read("cells.csv").lines().last().unwrap().starts_with(&format!("{last_gap},level,")));
    }
    dir.write("log.csv", padded(&log(|row| by_unit(row * 7919 % (PROBES * STEPS)))));
    assert!(dir.fails("apply model log.csv -o mixed.csv --memory 1MB").contains("sort the file by unit and time"));
    assert!(!dir.exists("mixed.csv"));
}

#[test]
fn past_the_budget_only_a_declared_time_is_followed() {
    let dir = Workdir::new();
    dir.write("log.csv", log(by_time));
    let report = dir.ok(&format!("impute log.csv -o out.csv --memory 1MB --json {DECLARED}")).stdout;
    assert!(report.contains("fitted on stretches") && report.contains("overlapping windows"), "{report}");
    let error = |(row, value): (usize, f64)| (value - level(by_time(row).0, by_time(row).1)).abs();
    assert!(levels(&dir.read("out.csv")).into_iter().enumerate().map(error).fold(0.0, f64::max) < 2.0);
    let report = dir.ok("impute log.csv -o out.csv --memory 1MB --json").stdout;
    assert!(report.contains("--order would fill along it") && !report.contains("windows"), "{report}");
}

#[test]
fn small_parts_of_a_folder_see_one_another() {
    let (dir, text) = (Workdir::new(), log(by_time));
    let lines = Vec::from_iter(text.lines());
    dir.write("log.csv", &text);
    dir.write("start.csv", lines[..1500].join("\n"));
    std::fs::create_dir(dir.path("parts")).unwrap();
    for (at, rows) in lines[1..].chunks(150).enumerate() {
        dir.write(&format!("parts/{at:03}.csv"), format!("{}\n{}\n", lines[0], rows.join("\n")));
    }
    dir.ok(&format!("impute start.csv -o out.csv --save model {DECLARED}"));
    dir.ok("apply model log.csv -o whole.csv");
    assert!(dir.ok("apply model parts -o out.csv --memory 1MB --json").stdout.contains("overlapping windows"));
    assert!(largest_difference(&dir.read("out.csv"), &dir.read("whole.csv")) < 0.05);
}
