//! The mechanisms of `Hide`.

use missing_core::{Run, Table, TableOptions, example};
use missing_eval::{Amount, Hide, Mechanism};
use missing_numeric::statistics::mean;

use crate::tables::{noisy, normal, stream, without};

fn hide(mechanism: Mechanism, amount: Amount) -> Hide {
    Hide { mechanism, amount, driver: None }
}

fn hidden(hide: &Hide, table: &Table, seed: u64) -> Table {
    table.revise(&hide.revise(table, &Run::seeded(seed)).unwrap().revision).unwrap()
}

fn refusal(hide: &Hide, text: &str) -> String {
    hide.revise(&example::table(text).unwrap(), &Run::default()).unwrap_err().to_string()
}

#[test]
fn each_mechanism_hides_the_exact_amount_and_changes_nothing_else() {
    let stream = &mut stream(1);
    let table =
        example::numbers([("whole", normal(100, stream)), ("gappy", without(&normal(100, stream), |row| row < 20))])
            .unwrap();
    for mechanism in [Mechanism::Mcar, Mechanism::Mar, Mechanism::Mnar, Mechanism::Top] {
        for (amount, gaps) in
            [(Amount::Rate(0.25), 40), (Amount::Count(7), 27), (Amount::Rate(0.0), 20), (Amount::Rate(1.0), 100)]
        {
            let after = hidden(&hide(mechanism, amount), &table, 0);
            assert_eq!(after.column(1).gap_count(), gaps);
            assert!(
                (0..2).all(|at| after.column(at).known().all(|(row, value)| table.column(at).get(row) == Some(value)))
            );
        }
    }
}

#[test]
fn each_mechanism_depends_on_what_it_says() {
    let stream = &mut stream(2);
    let frame =
        example::numbers([("own", normal(4000, stream)), ("other", normal(4000, stream))]).unwrap().frame().clone();
    let table =
        Table::with_options(frame, &TableOptions { columns: vec!["own".into()], ..TableOptions::default() }).unwrap();
    for (mechanism, shifted) in
        [(Mechanism::Mcar, [false, false]), (Mechanism::Mar, [false, true]), (Mechanism::Mnar, [true, false])]
    {
        let rows = hidden(&hide(mechanism, Amount::Rate(0.3)), &table, 0).column(0).gap_rows();
        let shifts =
            [0, 1].map(|at| mean(&rows.iter().map(|&row| table.column(at).values()[row]).collect::<Vec<_>>()).unwrap());
        assert!(
            (0..2).all(|at| if shifted[at] { shifts[at] > 0.5 } else { shifts[at].abs() < 0.1 }),
            "{mechanism:?}: {shifts:?}"
        );
    }
}

#[test]
fn the_driver_keeps_its_cells_and_is_the_most_correlated() {
    let stream = &mut stream(3);
    let y = normal(200, stream);
    let all = example::numbers([("far", normal(200, stream)), ("near", noisy(&y, 0.5, stream)), ("y", y)]).unwrap();
    let mar = hide(Mechanism::Mar, Amount::Count(20));
    assert_eq!(
        hidden(&mar, &all, 0).columns().iter().map(|column| column.gap_count()).collect::<Vec<_>>(),
        [0, 20, 20]
    );
    let only_y = Table::with_options(
        all.frame().clone(),
        &TableOptions { columns: vec!["y".into()], ..TableOptions::default() },
    )
    .unwrap();
    assert_eq!(mar.revise(&only_y, &Run::default()).unwrap().report.columns[0].driver.as_deref(), Some("near"));
}

#[test]
fn top_takes_the_highest_and_then_the_earliest() {
    let table = example::table("v,label\n5,a\n9,b\n5,a\n_,b\n1,a").unwrap();
    let after = hidden(&hide(Mechanism::Top, Amount::Count(2)), &table, 0);
    assert_eq!((after.column(0).gap_rows(), after.column(1).gap_count()), (vec![0, 1, 3], 0));
}

#[test]
fn the_seed_decides_the_cells() {
    let table = example::numbers([("v", normal(100, &mut stream(4)))]).unwrap();
    let rows = |seed| hidden(&Hide::default(), &table, seed).column(0).gap_rows();
    assert!(rows(1) == rows(1) && rows(1) != rows(2));
}

#[test]
fn impossible_requests_are_refused_with_the_cause() {
    assert!(refusal(&hide(Mechanism::Mcar, Amount::Rate(20.0)), "v\n1").contains("between 0 and 1"));
    assert!(refusal(&hide(Mechanism::Mcar, Amount::Rate(f64::NAN)), "v\n1").contains("between 0 and 1"));
    assert!(refusal(&hide(Mechanism::Mcar, Amount::Count(2)), "v\n1\n_").contains("\"v\", which has 1 known"));
    assert!(refusal(&hide(Mechanism::Mar, Amount::Count(1)), "v\n1\n2").contains("needs a second column"));
    assert!(refusal(&hide(Mechanism::Top, Amount::Count(1)), "v\na\nb").contains("labels have no top"));
    assert!(
        refusal(&Hide { driver: Some("w".into()), ..Hide::default() }, "v,w\n1,2").contains("only the mechanism mar")
    );
}
