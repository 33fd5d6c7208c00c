//! Logistic regression against R's `glm` and against closed forms.

use faer::Mat;
use missing_numeric::logistic::Logistic;

const Y: [f64; 10] = [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 1.0];
const Z: [f64; 10] = [0.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0];

fn assert_near(found: impl IntoIterator<Item = f64>, expected: &[f64]) {
    let found: Vec<f64> = found.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?} is not {expected:?}");
}

#[test]
fn equals_glm_and_sets_useless_columns_aside() {
    let x = Mat::from_fn(10, 4, |row, at| [row as f64 + 1.0, 0.1, Z[row], 3.0 - 2.0 * Z[row]][at]);
    let fit = Logistic::fit(x.as_ref(), &Y, 0.0);
    assert_eq!((fit.separated, fit.set_aside.as_slice()), (false, [1, 3].as_slice()));
    assert_near([fit.intercept].into_iter().chain(fit.slopes), &[-2.451391, 0.587862, 0.0, -1.563695, 0.0]);
    assert_near(fit.variances.iter().map(|variance| variance.sqrt()), &[1.991504, 0.343913, 0.0, 1.770269, 0.0]);
}

#[test]
fn separation_gives_firths_estimate() {
    // For a 2 by 2 table, Firth's estimate adds a half to each count.
    let x = Mat::from_fn(10, 1, |row, _| f64::from(row >= 6));
    for (successes, odds_without) in [(0, 0.5_f64 / 6.5), (2, 2.5 / 4.5)] {
        let y: Vec<f64> = (0..10).map(|row| f64::from(row < successes || row >= 6)).collect();
        let fit = Logistic::fit(x.as_ref(), &y, 0.0);
        assert!(fit.separated);
        assert_near([fit.intercept, fit.slopes[0]], &[odds_without.ln(), (4.5 / 0.5 / odds_without).ln()]);
    }
}

#[test]
fn a_ridge_shrinks_and_stays_finite() {
    let x = Mat::from_fn(10, 1, |row, _| Y[row]);
    let [weak, strong] = [0.1, 10.0].map(|ridge| Logistic::fit(x.as_ref(), &Y, ridge));
    assert!(0.0 < strong.slopes[0] && strong.slopes[0] < weak.slopes[0] && weak.slopes[0] < 10.0);
    assert!((weak.predict(&[0.5]) - 0.5).abs() < 1e-6);
}
