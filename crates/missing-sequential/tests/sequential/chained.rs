//! Chained equations: the draws have the right centre, spread and relations.

use missing_core::{Fills, Imputer, NoteKind, Role, Run, Stream, Table, example};
use missing_numeric::statistics::{Moments, correlation};
use missing_sequential::{Analysis, Chained, Draw};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::support::{apply, filled_cells, grouped, impute, notes, table};

const MODELS: [Draw; 3] = [Draw::Pmm, Draw::Norm, Draw::Cart];

fn stream() -> Stream {
    Run::default().stream("test", 0)
}

fn noise(count: usize, stream: &mut Stream) -> Vec<f64> {
    (0..count).map(|_| stream.sample(StandardNormal)).collect()
}

fn sum(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

fn hidden(values: &[f64], is_lost: impl Fn(usize) -> bool) -> Vec<f64> {
    values.iter().enumerate().map(|(row, &value)| if is_lost(row) { f64::NAN } else { value }).collect()
}

fn draws(fills: &Fills, column: usize) -> Vec<f64> {
    fills.column(column).unwrap().fills.iter().map(|fill| fill.value).collect()
}

fn completed(table: &Table, fills: &Fills, column: usize) -> Vec<f64> {
    let mut values = table.column(column).values().to_vec();
    fills.column(column).iter().flat_map(|own| &own.fills).for_each(|fill| values[fill.row] = fill.value);
    values
}

fn one_copy(chained: impl Into<Chained>, table: &Table) -> Fills {
    chained.into().fit_fill(table, &Run::default()).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, within: f64) {
    assert!((found - expected).abs() < within, "{found} is not within {within} of {expected}");
}

#[test]
fn draws_keep_the_spread_and_the_correlation() {
    let stream = &mut stream();
    let x = noise(3000, stream);
    let y = sum(&x, &noise(3000, stream));
    let table =
        example::numbers([("x", hidden(&x, |row| row % 3 == 0)), ("y", hidden(&y, |row| row % 4 == 0))]).unwrap();
    for draw in MODELS {
        let fills = one_copy(draw, &table);
        assert_near(Moments::of(&draws(&fills, 1)).unwrap().variance, 2.0, 0.35);
        assert_near(
            correlation(&completed(&table, &fills, 0), &completed(&table, &fills, 1)).unwrap().0,
            0.5f64.sqrt(),
            0.04,
        );
    }
}

#[test]
fn a_helping_column_with_gaps_of_its_own_keeps_the_relations() {
    let stream = &mut stream();
    let x = noise(18_000, stream);
    let (y, helper) = (sum(&x, &noise(18_000, stream)), sum(&x, &noise(18_000, stream)));
    let known = [
        ("x", hidden(&x, |row| y[row] > 0.0 && row % 3 > 0)),
        ("y", y.clone()),
        ("helper", hidden(&helper, |row| row % 2 == 0)),
    ];
    let table = example::numbers(known)
        .unwrap()
        .with_roles(|column, _| if column < 2 { Role::Feature } else { Role::Predictor });
    let drawn = completed(&table, &one_copy(Draw::Pmm, &table), 0);
    assert_near(Moments::of(&drawn).unwrap().mean, 0.0, 0.05);
    assert_near(correlation(&drawn, &y).unwrap().0, 0.5f64.sqrt(), 0.02);
    // Where the helper is known, it tells as much about the draws as about the truth.
    let odd = |values: &[f64]| Vec::from_iter(values.iter().copied().skip(1).step_by(2));
    assert_near(correlation(&odd(&drawn), &odd(&helper)).unwrap().0, 0.5f64.sqrt(), 0.03);
}

#[test]
fn copies_vary_as_much_as_the_unknown_parameters_do() {
    // The mean of 800 draws from 80 known values varies by s²(1/80 + 1/800); without the
    // parameters' own draw it would be s²/800. Donors tie here, since the predictor is a label.
    let values = noise(880, &mut stream());
    let group: Vec<f64> = (0..880).map(|row| f64::from(row % 2)).collect();
    let table = example::numbers([("y", hidden(&values, |row| row >= 80)), ("g", group)]).unwrap();
    let expected = Moments::of(&values[..80]).unwrap().variance * (1.0 / 80.0 + 1.0 / 800.0);
    for draw in [Draw::Pmm, Draw::Norm, Draw::Cart, Draw::HotDeck] {
        let copies = Chained::from(draw).copies(&table, 200, &Run::default()).unwrap();
        let means: Vec<f64> = copies.fills.iter().map(|copy| Moments::of(&draws(copy, 0)).unwrap().mean).collect();
        assert_near(Moments::of(&means).unwrap().variance / expected, 1.0, 0.3);
    }
}

#[test]
fn labels_are_drawn_in_their_true_shares() {
    // Given side, the three labels have the shares 0.6, 0.3, 0.1 or the reverse.
    let label = |row: usize| ["a", "a", "a", "a", "a", "a", "b", "b", "b", "c"][row / 2 % 10];
    let line = |row: usize| {
        let label = if row.is_multiple_of(2) {
            label(row)
        } else {
            ["c", "b", "a"][usize::from(label(row).as_bytes()[0] - b'a')]
        };
        format!("{},{}\n", row % 2, if row < 2000 { label } else { "_" })
    };
    let table = table(&format!("side,label\n{}", (0..6000).map(line).collect::<String>()));
    for draw in MODELS {
        let drawn = draws(&one_copy(draw, &table), 1);
        for (code, share) in [("a", 0.6), ("b", 0.3), ("c", 0.1)] {
            let code = table.column(1).value_of(code).unwrap();
            assert_near(drawn.iter().step_by(2).filter(|&&value| value == code).count() as f64 / 2000.0, share, 0.06);
        }
    }
}

#[test]
fn many_labels_predict_and_are_predicted() {
    let stream = &mut stream();
    let (effects, small) = (noise(300, stream), noise(6000, stream));
    let line = |row: usize| {
        let (town, pay) = (format!("t{}", row % 300), (effects[row % 300] + 0.1 * small[row]).to_string());
        format!("{},{}\n", if row.is_multiple_of(7) { "_" } else { &town }, if row % 7 == 1 { "_" } else { &pay })
    };
    let table = table(&format!("town,pay\n{}", (0..6000).map(line).collect::<String>()));
    for draw in MODELS {
        let fills = one_copy(draw, &table);
        let effect_of = |code: f64| effects[table.column(0).text_of(code)[1..].parse::<usize>().unwrap()];
        let truth = |offset: usize| (offset..6000).step_by(7).map(|row| effects[row % 300]).collect::<Vec<_>>();
        assert!(correlation(&draws(&fills, 1), &truth(1)).unwrap().0 > 0.9, "{draw:?}");
        assert!(
            correlation(&draws(&fills, 0).into_iter().map(effect_of).collect::<Vec<_>>(), &truth(0)).unwrap().0 > 0.9,
            "{draw:?}"
        );
    }
}

#[test]
fn exact_copies_that_are_missing_together_still_follow_the_other_columns() {
    let stream = &mut stream();
    let y = noise(2000, stream);
    let m = sum(&y, &noise(2000, stream));
    let cm: Vec<f64> = m.iter().map(|m| 100.0 * m).collect();
    for also_lost in [usize::MAX, 1] {
        let columns = [
            ("m", hidden(&m, |row| row % 2 == 0)),
            ("cm", hidden(&cm, |row| row % 2 == 0 || row == also_lost)),
            ("y", y.clone()),
        ];
        let table = example::numbers(columns).unwrap();
        let model = missing_core::Fitted::fit(&Chained::from(Draw::Norm), &table, &Run::default()).unwrap();
        let applied = Fills::of(model.fill(&table, &Run::default()).unwrap().columns().to_vec());
        for fills in [one_copy(Draw::Norm, &table), applied] {
            let [m, cm] = [0, 1].map(|column| completed(&table, &fills, column));
            assert_near(correlation(&m, &y).unwrap().0, 0.5f64.sqrt(), 0.05);
            assert!(correlation(&m, &cm).unwrap().0 > 0.999_999);
        }
    }
}

#[test]
fn an_interaction_of_the_analysis_survives() {
    let stream = &mut stream();
    let (x, z) = (noise(3000, stream), noise(3000, stream));
    let product = |x: &[f64]| x.iter().zip(&z).map(|(x, z)| x * z).collect::<Vec<f64>>();
    let y = sum(&product(&x), &noise(3000, stream));
    let table = example::numbers([("y", y.clone()), ("x", hidden(&x, |row| row % 2 == 0)), ("z", z.clone())]).unwrap();
    let kept = |draw, analysis| {
        correlation(&y, &product(&completed(&table, &one_copy(Chained { analysis, ..Chained::from(draw) }, &table), 1)))
            .unwrap()
            .0
    };
    for draw in MODELS {
        assert_near(
            kept(draw, Some(Analysis { outcome: 0, terms: vec![vec![1], vec![2], vec![1, 2]] })),
            0.5f64.sqrt(),
            0.04,
        );
    }
    assert!(kept(Draw::Pmm, None) < 0.6);
}

#[test]
fn draws_in_an_interaction_reach_past_a_lost_tail_and_keep_a_heap() {
    let stream = &mut stream();
    let x: Vec<f64> = noise(1500, stream).into_iter().map(|x| (x + 0.5).max(0.0)).collect();
    let z: Vec<f64> = (0..1500).map(|row| f64::from(row % 2)).collect();
    let y = sum(&Vec::from_iter(x.iter().zip(&z).map(|(x, z)| 2.0 * x * (1.0 + z))), &noise(1500, stream));
    let known = hidden(&x, |row| row % 5 == 0 || y[row] > 5.0);
    let greatest = known.iter().copied().fold(0.0, f64::max);
    let table = example::numbers([("y", y), ("x", known), ("z", z)]).unwrap();
    let analysis = Some(Analysis { outcome: 0, terms: vec![vec![1], vec![2], vec![1, 2]] });
    let drawn = completed(&table, &one_copy(Chained { analysis, ..Chained::default() }, &table), 1);
    assert!(drawn.iter().any(|&value| value > greatest) && drawn.iter().all(|&value| value >= 0.0));
    let zeros = |values: &[f64]| values.iter().filter(|&&value| value == 0.0).count() as f64 / 1500.0;
    assert_near(zeros(&drawn), zeros(&x), 0.02);
}

#[test]
fn a_wide_table_finds_the_one_column_that_matters() {
    let stream = &mut stream();
    let mut columns: Vec<(String, Vec<f64>)> = (0..200).map(|at| (format!("c{at}"), noise(150, stream))).collect();
    let truth = columns[170].1.clone();
    let small: Vec<f64> = noise(150, stream).iter().map(|noise| 0.1 * noise).collect();
    columns[0].1 = hidden(&sum(&truth, &small), |row| row < 50);
    let all = example::numbers(columns).unwrap();
    let first_alone = all.with_roles(|column, _| if column == 0 { Role::Feature } else { Role::Predictor });
    for table in [all, first_alone] {
        let fills = one_copy(Draw::Norm, &table);
        assert!(correlation(&draws(&fills, 0), &truth[..50]).unwrap().0 > 0.95);
        assert!(fills.notes.iter().any(|note| note.text.contains("those most related")));
    }
}

#[test]
fn collinear_constant_and_separating_columns_are_reported() {
    let line = |row: usize| {
        let (side, y) = (if row < 15 { "low" } else { "high" }, (row * 7 % 11).to_string());
        format!(
            "{row},{},7,{},{}\n",
            100 * row,
            if row % 10 == 3 { "_" } else { side },
            if row % 10 == 6 { "_" } else { &y }
        )
    };
    let filled =
        impute(&Chained::default(), &table(&format!("m,cm,site,side,y\n{}", (0..30).map(line).collect::<String>())));
    assert_eq!(filled.summary().filled(), 6);
    let expected = [
        "cm: set aside as a predictor where it is constant or repeats other columns",
        "site: not used as a predictor where it has only one value",
    ];
    assert_eq!(notes(&filled, NoteKind::SetAside), expected);
    assert!(notes(&filled, NoteKind::Caution)[0].starts_with("side: other columns separate its values perfectly"));
}

#[test]
fn normal_draws_are_not_clipped_and_matching_says_when_it_cannot_reach() {
    let x: Vec<f64> = (0..40).map(f64::from).collect();
    let table = example::numbers([("x", x.clone()), ("y", hidden(&x, |row| row >= 30))]).unwrap();
    assert_eq!(impute(&Chained::from(Draw::Norm), &table).text(39, "y").unwrap(), "39");
    assert!(notes(&impute(&Chained::default(), &table), NoteKind::Extrapolated)[0].contains("beyond every donor"));
}

#[test]
fn numbers_with_two_values_get_one_of_them() {
    let flags: Vec<f64> = (0..100).map(|row| if row % 3 == 0 { 0.5 } else { 1.5 }).collect();
    let table =
        example::numbers([("flag", hidden(&flags, |row| row % 4 == 0)), ("x", noise(100, &mut stream()))]).unwrap();
    assert!(draws(&one_copy(Draw::Norm, &table), 0).iter().all(|value| [0.5, 1.5].contains(value)));
}

#[test]
fn draws_stay_within_their_group_also_for_new_rows() {
    let fitted = grouped("g,v\nA,1\nA,1\nA,_\nB,9\nB,9\nB,_", "g");
    let method = missing_sequential::Within(Chained::from(Draw::HotDeck));
    assert_eq!(filled_cells(&apply(&method, &fitted, &table("g,v\nB,_\nA,_")), "v"), "9,1");
    let copies = method.0.copies(&fitted, 3, &Run::default()).unwrap();
    assert!(copies.fills.iter().all(|copy| draws(copy, 1) == [1.0, 9.0]));
    assert_eq!(copies.convergence.columns[0].means, [[5.0]; 3]);
}

#[test]
fn a_predictor_with_gaps_stays_empty() {
    let table = table("x,y\n1,2\n2,4\n3,5\n4,9\n5,9\n_,_")
        .with_roles(|at, _| if at == 0 { Role::Predictor } else { Role::Feature });
    let filled = impute(&Chained::default(), &table);
    assert!(filled.text(5, "x").is_none() && filled.text(5, "y").is_some());
}

#[test]
fn r_hat_tells_chains_that_are_stuck_from_those_that_are_not() {
    let stream = &mut stream();
    let (a, b) = (noise(400, stream), noise(400, stream));
    let warnings = |total: Vec<f64>| {
        // Where a and b are both missing, an exact total pins each to the other's last draw.
        let columns =
            [("a", hidden(&a, |row| row < 150)), ("b", hidden(&b, |row| (10..160).contains(&row))), ("total", total)];
        let copies =
            Chained::from(Draw::Norm).copies(&example::numbers(columns).unwrap(), 10, &Run::default()).unwrap();
        copies.fills[0]
            .notes
            .iter()
            .filter(|note| note.kind == NoteKind::NotConverged)
            .map(ToString::to_string)
            .collect::<Vec<_>>()
    };
    assert!(warnings(sum(&a, &b))[0].starts_with("the draws of a and b had not settled after 10 iterations"));
    assert_eq!(warnings(sum(&sum(&a, &b), &noise(400, stream))), [""; 0]);
}

#[test]
fn one_iteration_gives_a_result_and_names_the_columns() {
    let filled = impute(&Chained { iterations: 1, ..Chained::default() }, &table("a,b\n1,2\n2,_\n_,5\n4,9\n5,9\n6,11"));
    assert_eq!(filled.summary().filled(), 2);
    assert_eq!(
        notes(&filled, NoteKind::NotConverged),
        ["a and b may not have settled after 1 iteration; use 10 or more"]
    );
}

#[test]
fn matching_gives_known_values_and_keeps_a_heap_of_zeros() {
    let stream = &mut stream();
    let amounts: Vec<f64> = noise(4000, stream).iter().map(|value| value.max(0.0).powi(3)).collect();
    let table = example::numbers([("y", hidden(&amounts, |row| row >= 1000)), ("x", noise(4000, stream))]).unwrap();
    let drawn = draws(&one_copy(Draw::Pmm, &table), 0);
    assert!(drawn.iter().all(|value| amounts[..1000].contains(value)));
    assert_near(drawn.iter().filter(|&&value| value == 0.0).count() as f64 / 3000.0, 0.5, 0.05);
}

#[test]
fn matching_does_not_flatten_the_slope_where_donors_end() {
    let stream = &mut stream();
    // The gaps lie at x from 0 to 1 and the donors below 0, so copied values would average about 0.
    let x: Vec<f64> = (0..1000).map(|row| f64::from(row - 750) / 250.0).collect();
    let y = sum(&x, &noise(1000, stream));
    let table = example::numbers([("y", hidden(&y, |row| row >= 750)), ("x", x.clone())]).unwrap();
    let copies = Chained { donors: 50, ..Chained::default() }.copies(&table, 20, &Run::default()).unwrap().fills;
    let drawn: Vec<f64> = copies.iter().flat_map(|copy| draws(copy, 0)).collect();
    assert_near(Moments::of(&drawn).unwrap().mean, 0.5, 0.25);
}

#[test]
fn matching_draws_from_all_donors_that_tie() {
    let values: Vec<f64> = (0..2200).map(f64::from).collect();
    let table = example::numbers([
        ("y", hidden(&values, |row| row >= 200)),
        ("g", values.iter().map(|row| row % 2.0).collect()),
    ])
    .unwrap();
    assert!(missing_numeric::statistics::tally(&draws(&one_copy(Draw::Pmm, &table), 0)).len() > 100);
}
