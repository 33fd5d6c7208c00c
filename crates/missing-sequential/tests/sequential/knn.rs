//! Nearest neighbours against scikit-learn.

use missing_core::{Imputer, Run, example};
use missing_sequential::Knn;

/// `(row, column, fill)` by scikit-learn 1.9's `KNNImputer` on the standardised table.
const PEER: &[(usize, usize, f64)] = &[
    (0, 0, -0.138571516),
    (3, 2, 0.836682011),
    (13, 1, 0.494579533),
    (16, 3, -0.693274963),
    (23, 0, 0.535549515),
    (26, 2, 0.439818944),
    (36, 1, 0.955246333),
    (39, 3, -2.058375140),
    (46, 0, -0.579967929),
    (49, 2, -0.217320474),
    (59, 1, 0.438384141),
    (62, 3, 0.754436223),
    (69, 0, -0.388294699),
];

#[test]
fn fills_equal_those_of_scikit_learn() {
    let cell = |row: usize, column: usize| {
        let (i, j) = (row as f64, column as f64);
        if (3 * row + 7 * column).is_multiple_of(23) {
            f64::NAN
        } else {
            (1.7 * i * (j + 1.0) + j * j).sin() * (j + 1.0) + (0.37 * i).cos()
        }
    };
    let table =
        example::numbers((0..4).map(|column| (format!("x{column}"), (0..70).map(|row| cell(row, column)).collect())))
            .unwrap();
    let fills = Knn::default().fit_fill(&table, &Run::default()).unwrap();
    assert_eq!(fills.columns.iter().map(|column| column.fills.len()).sum::<usize>(), PEER.len());
    for &(row, column, expected) in PEER {
        assert!((fills.value(row, column).unwrap() - expected).abs() < 1e-8, "row {row}, column {column}");
    }
}
