//! Least squares, the Gaussian model and the encoding.

use faer::Mat;
use missing_core::Run;
use missing_numeric::encoding::{Classes, Scale};
use missing_numeric::gaussian::{Conditioned, Em, Gaussian, Rows};
use missing_numeric::least_squares::{Cholesky, LeastSquares, gram, product};
use proptest::prelude::*;

fn assert_near(found: &[f64], expected: &[f64]) {
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6),
        "{found:?}"
    );
}

#[test]
fn a_line_ignores_constant_and_collinear_columns() {
    // x = 1..4 and y = 1, 3, 2, 4 give 0.5 + 0.8x and a residual variance of 1.8 / 2.
    let x = Mat::from_fn(4, 3, |row, column| [row as f64 + 1.0, 0.1, 100.0 * row as f64][column]);
    let line = LeastSquares::fit(x.as_ref(), &[1.0, 3.0, 2.0, 4.0], 0.0);
    assert_near(&[line.intercept, line.slopes[0], line.residual_squares], &[0.5, 0.8, 1.8]);
    assert_eq!(line.factor.set_aside(), [1, 2]);
}

#[test]
fn em_finds_the_closed_form_for_a_monotone_pattern() {
    // The regression 0.5 + 0.8x of the complete rows, carried to the mean 3.5 of all x.
    let nan = f64::NAN;
    let cells = [1.0, 1.0, 2.0, 3.0, 3.0, 2.0, 4.0, 4.0, 5.0, nan, 6.0, nan];
    let em = Em { steps: 2000, tolerance: 1e-11, ridge: 0.0, degrees_of_freedom: None };
    let (model, settled) =
        Gaussian::fit(Rows { cells: &cells, width: 2 }, em, &Run::default().stage("test", 1)).unwrap();
    let spread = 35.0 / 12.0;
    assert!(settled);
    assert_near(&model.mean, &[3.5, 3.3]);
    assert_near(&model.covariance, &[spread, 0.8 * spread, 0.8 * spread, 0.45 + 0.64 * spread]);

    let mut row = Conditioned::default();
    model.condition(&[10.0, nan], &mut row);
    assert_near(&[model.mean[1] + row.offsets[1], row.gap_covariance[0]], &[8.5, 0.45]);
}

#[test]
fn a_long_tail_is_tamed_by_logarithms() {
    let scale = Scale::robust(&[1.0, 10.0, 100.0, 1000.0, 10_000.0, f64::NAN]);
    assert_near(&[scale.standardise(100.0), scale.restore(scale.standardise(7.0))], &[0.0, 7.0]);
    assert!(scale.standardise(f64::NAN).is_nan() && scale.standardise(-5.0).is_finite());
}

#[test]
fn of_many_labels_only_the_common_keep_a_class() {
    let codes: Vec<f64> = (0..200).map(|row| if row < 100 { 150.0 } else { f64::from(row - 100) }).collect();
    let classes = Classes::new(&codes, 151);
    assert_near(classes.shares(), &[0.5, 0.5]);
    assert_eq!(
        (classes.label(0), classes.class(3.0), classes.label(1), classes.class(120.0)),
        (Some(150.0), Some(1), None, None)
    );
}

proptest! {
    #![proptest_config(crate::seeded(32))]

    #[test]
    fn the_inverse_undoes_the_matrix(size in 1..10usize, cells in prop::collection::vec(-1.0..1.0f64, 300)) {
        let matrix = gram(Mat::from_fn(30, size, |row, column| cells[row * 10 + column]).as_ref());
        let inverse = Cholesky::new(matrix.as_ref(), 0.0).inverse();
        prop_assert!((product(matrix.as_ref(), inverse.as_ref()) - Mat::<f64>::identity(size, size)).norm_max() < 1e-9);
    }
}
