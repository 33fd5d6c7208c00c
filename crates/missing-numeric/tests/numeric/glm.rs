//! Generalised linear models against R's `glm` and against closed forms.

use faer::Mat;
use missing_numeric::glm::{Family, GlmFit, Observations};

const Y: [f64; 10] = [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0];
const Z: [f64; 10] = [0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0];

fn assert_near(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?} is not {expected:?}");
}

fn unweighted(family: Family, x: &Mat<f64>, y: &[f64], ridge: f64) -> GlmFit {
    family.model().fit(Observations { x: x.as_ref(), y, weights: None }, ridge)
}

fn covariance(fit: &GlmFit) -> Vec<f64> {
    fit.covariance.iter().flat_map(|all| (0..all.ncols()).flat_map(|at| all.col_as_slice(at))).copied().collect()
}

#[test]
fn equals_glm_and_sets_useless_columns_aside() {
    let x = Mat::from_fn(10, 4, |row, at| [row as f64 + 1.0, 0.1, Z[row], 3.0 - 2.0 * Z[row]][at]);
    let fit = unweighted(Family::Binomial, &x, &Y, 0.0);
    assert_eq!((fit.separated, fit.set_aside.as_slice()), (false, [1, 3].as_slice()));
    assert_near(covariance(&fit).into_iter().step_by(6).map(f64::sqrt), &[1.991504, 0.343913, 0.0, 1.770269, 0.0]);
    assert_near([fit.intercept].into_iter().chain(fit.slopes), &[-2.451391, 0.587862, 0.0, -1.563695, 0.0]);
}

#[test]
fn separation_gives_firths_estimate() {
    // For a 2 by 2 table, Firth's estimate adds a half to each count.
    let x = Mat::from_fn(10, 1, |row, _| f64::from(row >= 6));
    for (successes, odds_without) in [(0, 0.5_f64 / 6.5), (2, 2.5 / 4.5)] {
        let y: Vec<f64> = (0..10).map(|row| f64::from(row < successes || row >= 6)).collect();
        let fit = unweighted(Family::Binomial, &x, &y, 0.0);
        assert!(fit.separated);
        assert_near([fit.intercept, fit.slopes[0]], &[odds_without.ln(), (4.5 / 0.5 / odds_without).ln()]);
    }
}

#[test]
fn a_ridge_shrinks_and_stays_finite() {
    let x = Mat::from_fn(10, 1, |row, _| Y[row]);
    let [weak, strong] = [0.1, 10.0].map(|ridge| unweighted(Family::Binomial, &x, &Y, ridge));
    assert!(0.0 < strong.slopes[0] && strong.slopes[0] < weak.slopes[0] && weak.slopes[0] < 10.0);
    assert!((weak.intercept + weak.slopes[0] / 2.0).abs() < 4e-6);
}

#[test]
fn the_covariance_of_a_line_is_the_inverse_of_its_normal_equations() {
    // x = 1..4 leaves a residual variance of 0.9, and XᵀX = [4 10; 10 30] has the determinant 20.
    let fit = unweighted(Family::Gaussian, &Mat::from_fn(4, 1, |row, _| row as f64 + 1.0), &[1.0, 3.0, 2.0, 4.0], 0.0);
    assert_near(covariance(&fit), &[30.0, -10.0, -10.0, 4.0].map(|entry| 0.9 * entry / 20.0));
}

#[test]
fn weighted_counts_of_a_two_by_two_table_give_woolfs_covariance() {
    let (x, counts) = (Mat::from_fn(4, 1, |row, _| f64::from(row >= 2)), [30.0, 10.0, 5.0, 20.0]);
    let fit = Family::Binomial
        .model()
        .fit(Observations { x: x.as_ref(), y: &[0.0, 1.0, 0.0, 1.0], weights: Some(&counts) }, 0.0);
    assert_near([fit.intercept, fit.slopes[0]], &[(10.0f64 / 30.0).ln(), 12.0f64.ln()]);
    let (without, with) = (1.0 / 30.0 + 1.0 / 10.0, 1.0 / 5.0 + 1.0 / 20.0);
    assert_near(covariance(&fit), &[without, -without, -without, without + with]);
}

#[test]
fn a_whole_weight_is_that_many_rows_in_every_family_also_under_separation() {
    let weights = [1.0, 3.0, 0.0, 2.0, 1.0, 1.0, 4.0, 2.0, 1.0, 2.0];
    let repeated: Vec<usize> = (0..10).flat_map(|row| vec![row; weights[row] as usize]).collect();
    let x_of = |rows: &[usize]| Mat::from_fn(rows.len(), 2, |at, column| [rows[at] as f64, Z[rows[at]]][column]);
    let separated: [f64; 10] = std::array::from_fn(|row| f64::from(row > 4));
    for (family, y) in Family::ALL.iter().flat_map(|&family| [(family, Y), (family, separated)]) {
        let x = x_of(&Vec::from_iter(0..10));
        let weighted = family.model().fit(Observations { x: x.as_ref(), y: &y, weights: Some(&weights) }, 0.0);
        let plain = unweighted(family, &x_of(&repeated), &Vec::from_iter(repeated.iter().map(|&row| y[row])), 0.0);
        // As in R, a dispersion has the degrees of freedom of the 9 weighted rows, not of the 17.
        let factor = if family.model().estimates_dispersion() { (17.0 - 3.0) / (9.0 - 3.0) } else { 1.0 };
        assert_near(covariance(&plain).iter().map(|entry| entry * factor), &covariance(&weighted));
        assert_near(
            [weighted.intercept].into_iter().chain(weighted.slopes),
            &[vec![plain.intercept], plain.slopes].concat(),
        );
    }
}
