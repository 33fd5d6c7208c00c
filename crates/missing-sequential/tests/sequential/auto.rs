//! The default method on tables whose best possible error is known.

use missing_core::{
    CellPredictor, Fill, Filled, Kind, NamedFrom, Prediction, RawColumn, Run, Series, Table, TableOptions, Trust,
    example,
};
use missing_numeric::scores::error_of;
use missing_sequential::{Auto, Forest, Linear};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::support::{apply, impute, table};

fn normal(rows: usize, index: usize) -> Vec<f64> {
    let mut stream = Run::default().stream("normal", index);
    (0..rows).map(|_| stream.sample(StandardNormal)).collect()
}

fn plus_noise(values: impl IntoIterator<Item = f64>, deviation: f64, index: usize) -> Vec<f64> {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().zip(normal(values.len(), index)).map(|(value, noise)| value + deviation * noise).collect()
}

/// The values without those in every fifth row, from `first`.
fn hidden(values: &[f64], first: usize) -> Vec<f64> {
    values.iter().enumerate().map(|(row, &value)| if row % 5 == first % 5 { f64::NAN } else { value }).collect()
}

fn error(filled: &Filled, column: usize, truth: &[f64]) -> f64 {
    let fills = &filled.columns().iter().find(|fills| fills.column == column).unwrap().fills;
    error_of(filled.source().column(column).kind(), fills.iter().map(|fill| (truth[fill.row], fill.value))).unwrap()
}

#[test]
fn a_curve_is_filled_to_near_its_noise_and_the_error_is_foretold() {
    // Bounded, since nothing can follow a curve past the last rows.
    let x: Vec<f64> = normal(1000, 0).into_iter().map(|x| x % 2.5).collect();
    let y = plus_noise(x.iter().map(|x| (2.0 * x).cos()), 0.1, 1);
    let noise = error_of(Kind::Number, (0..1000).step_by(5).map(|row| (y[row], (2.0 * x[row]).cos()))).unwrap();
    let table = example::numbers([("y", hidden(&y, 0)), ("x", x), ("decoy", normal(1000, 2))]).unwrap();
    let filled = impute(&Auto::default(), &table);
    assert!(error(&filled, 0, &y) < 1.25 * noise, "{} against {noise}", error(&filled, 0, &y));
    assert!((filled.columns()[0].held_out.unwrap().error - 0.11).abs() < 0.02);
    assert!(error(&impute(&Forest::default(), &table), 0, &y) < 0.2);
    assert!(error(&impute(&Linear, &table), 0, &y) > 0.6);
}

#[test]
fn corridors_hold_their_share_and_widen_without_the_best_predictor() {
    let x = normal(2000, 0);
    let y = plus_noise(x.iter().copied(), 0.2, 1);
    let sometimes: Vec<f64> = x.iter().enumerate().map(|(row, &x)| if row % 3 == 0 { f64::NAN } else { x }).collect();
    let filled = impute(
        &Auto::default(),
        &example::numbers([("y", hidden(&y, 0)), ("x", sometimes), ("decoy", normal(2000, 2))]).unwrap(),
    );
    // A normal error lies within 1.645 deviations nine times in ten.
    for (lacks_x, deviation) in [(false, 0.2), (true, 1.02)] {
        let fills = filled.columns()[0].fills.iter().filter(|fill| (fill.row % 3 == 0) == lacks_x);
        let corridors: Vec<(f64, bool)> = fills
            .filter_map(|fill| match fill.trust {
                Trust::Corridor { low, high } => Some((high - low, (low..=high).contains(&y[fill.row]))),
                _ => None,
            })
            .collect();
        let count = corridors.len() as f64;
        let width = corridors.iter().map(|corridor| corridor.0).sum::<f64>() / count;
        assert!((width / (2.0 * 1.645 * deviation) - 1.0).abs() < 0.12, "width {width}");
        assert!((corridors.iter().filter(|corridor| corridor.1).count() as f64 / count - 0.9).abs() < 0.06);
    }
}

#[test]
fn a_number_that_decides_another_is_looked_up_also_for_new_rows() {
    // 150 products, whose numbers say nothing of their prices, each in 8 rows.
    let products: Vec<f64> = (0..1200).map(|row| f64::from(row / 8)).collect();
    let prices: Vec<f64> = normal(150, 0).iter().flat_map(|price| [(100.0 + 20.0 * price).round(); 8]).collect();
    let sometimes = products.iter().enumerate().map(|(row, &product)| if row % 7 == 0 { f64::NAN } else { product });
    let decoys = (1..5).map(|at| (format!("decoy{at}"), normal(1200, at)));
    let columns = [("price".into(), hidden(&prices, 0)), ("product".into(), sometimes.collect())];
    let table = example::numbers(columns.into_iter().chain(decoys)).unwrap();
    let other_rows = table.take(&Vec::from_iter((0..1200).filter(|row| row % 10 != 0))).unwrap();
    for filled in [impute(&Auto::default(), &table), apply(&Auto::default(), &other_rows, &table)] {
        let (by_product, without): (Vec<&Fill>, Vec<&Fill>) =
            filled.columns()[0].fills.iter().partition(|fill| fill.row % 7 != 0);
        assert!(by_product.iter().all(|fill| fill.value == prices[fill.row]));
        let holds = |fill: &&&Fill| matches!(fill.trust, Trust::Corridor { low, high } if (low..=high).contains(&prices[fill.row]));
        assert!(without.iter().filter(holds).count() * 4 >= without.len() * 3);
    }
}

#[test]
fn a_table_larger_than_the_training_sample_is_looked_up_whole() {
    // With 100 columns the sample has 4,000 rows, so it lacks the other row of many a pair.
    let pairs: Vec<f64> = (0..6_000).map(|row| f64::from(row / 2)).collect();
    let ages: Vec<f64> = normal(3_000, 0).iter().flat_map(|age| [(45.0 + 10.0 * age).round(); 2]).collect();
    let constants = (2..100).map(|at| (format!("constant{at}"), vec![1.0; 6_000]));
    let columns = [("age".into(), hidden(&ages, 0)), ("pair".into(), pairs)].into_iter().chain(constants);
    let filled = impute(&Auto::default(), &example::numbers(columns).unwrap());
    assert_eq!(error(&filled, 0, &ages), 0.0);
}

#[test]
fn gaps_that_always_lack_the_best_predictor_are_priced_without_it() {
    let (x, other) = (normal(1000, 0), normal(1000, 2));
    let y = plus_noise(x.iter().zip(&other).map(|(x, other)| x + other), 0.05, 1);
    let table = example::numbers([("y", hidden(&y, 0)), ("x", hidden(&x, 0)), ("other", other)]).unwrap();
    // Known cells are missed by 0.05, but every gap by the deviation of x.
    for filled in [impute(&Auto::default(), &table), impute(&Linear, &table)] {
        let fills = &filled.columns()[0];
        assert!((fills.held_out.unwrap().error - 1.0).abs() < 0.15, "{:?}", fills.held_out);
        let holds =
            |fill: &&Fill| matches!(fill.trust, Trust::Corridor { low, high } if (low..=high).contains(&y[fill.row]));
        assert!((165..=195).contains(&fills.fills.iter().filter(holds).count()));
    }
}

#[test]
fn many_noise_columns_neither_flatter_the_error_nor_spoil_the_fills() {
    let columns: Vec<Vec<f64>> = (0..14).map(|index| normal(1200, index)).collect();
    let table = example::numbers(
        columns
            .iter()
            .enumerate()
            .map(|(at, values)| (format!("x{at}"), if at < 5 { hidden(values, at) } else { values.clone() })),
    );
    let filled = impute(&Auto::default(), &table.unwrap());
    for fills in filled.columns() {
        let held_out = fills.held_out.unwrap();
        assert!(held_out.error > 0.98 * held_out.baseline, "{held_out:?}");
        assert!(error_of(Kind::Number, fills.fills.iter().map(|fill| (0.0, fill.value))).unwrap() < 0.2);
    }
}

#[test]
fn a_known_cell_does_not_vouch_for_itself() {
    let x = normal(300, 0);
    let mut y = plus_noise(x.iter().copied(), 0.1, 1);
    y[17] += 3.0;
    let predictions = Auto::default()
        .predict_cells(&example::numbers([("y", y), ("x", x.clone())]).unwrap(), &Run::default())
        .unwrap();
    assert!(matches!(predictions[0][17], Prediction::Quantity { value, .. } if (value - x[17]).abs() < 0.2));
}

#[test]
fn a_wide_table_uses_its_factor_and_a_far_twin() {
    let factor = normal(150, 0);
    let mut columns: Vec<Vec<f64>> = (1..=200).map(|index| plus_noise(factor.iter().copied(), 1.0, index)).collect();
    columns[199] = plus_noise(columns[0].iter().copied(), 0.1, 999);
    let (twin, other) = (columns[0].clone(), columns[1].clone());
    (columns[0], columns[1]) = (hidden(&twin, 0), hidden(&other, 1));
    let table =
        example::numbers(columns.into_iter().enumerate().map(|(at, values)| (format!("x{at}"), values))).unwrap();
    let filled = impute(&Auto::default(), &table);
    // The mean misses either by √2, and nothing can miss the second by less than 1.
    assert!(error(&filled, 0, &twin) < 0.3, "{}", error(&filled, 0, &twin));
    assert!(error(&filled, 1, &other) < 1.2, "{}", error(&filled, 1, &other));
    let model = missing_core::Fitted::fit(&Linear, &table, &Run::default()).unwrap();
    model.validate().unwrap();
    assert!(error(&model.fill(&table, &Run::default()).unwrap(), 0, &twin) < 0.3);
}

#[test]
fn many_labels_predict_and_are_predicted() {
    let towns: Vec<usize> = (0..2400).map(|row| row / 7 % 100).collect();
    let place = |axis: usize| plus_noise(towns.iter().map(|&town| normal(100, axis)[town]), 0.01, axis + 10);
    let rent = place(2);
    let names: Vec<Option<String>> =
        towns.iter().enumerate().map(|(row, town)| (row % 5 != 0).then(|| format!("town {town}"))).collect();
    let with = |more: Vec<(&str, Vec<f64>)>| {
        let columns = [Series::new("town".into(), &names)]
            .into_iter()
            .chain(more.into_iter().map(|(name, values)| Series::new(name.into(), values)));
        impute(
            &Auto::default(),
            &Table::from_columns(columns.map(RawColumn::from).collect(), &TableOptions::default()).unwrap(),
        )
    };
    assert!(error(&with(vec![("rent", hidden(&rent, 1))]), 1, &rent) < 0.05);
    let truth: Vec<f64> = towns.iter().map(|&town| town as f64).collect();
    assert!(error(&with(vec![("east", place(0)), ("north", place(1)), ("decoy", normal(2400, 3))]), 0, &truth) < 0.05);
}

#[test]
fn a_label_that_never_comes_with_the_value_is_extrapolated() {
    let row = |row: usize| {
        if row.is_multiple_of(2) {
            "man,_".to_owned()
        } else {
            format!("woman,{}", if row == 1 { "_".into() } else { (row % 4).to_string() })
        }
    };
    let lines = (0..60).map(row).fold("sex,births".to_owned(), |lines, row| format!("{lines}\n{row}"));
    let filled = impute(&Auto::default(), &table(&lines));
    assert_eq!((filled.summary().columns[1].filled, filled.summary().columns[1].extrapolated), (31, 30));
}
