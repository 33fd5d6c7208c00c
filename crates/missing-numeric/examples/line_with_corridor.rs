//! A regression line, and a corridor from its held-out errors.

use faer::Mat;
use missing_core::Run;
use missing_numeric::corridor::Promise;
use missing_numeric::folds::Folds;
use missing_numeric::least_squares::LeastSquares;

fn main() {
    let y = |row: usize| 3.0 + 0.5 * row as f64 + (row as f64 * 2.4).sin();
    let folds = Folds::deal(100, 5, &mut Run::default().stream("folds", 0));
    let errors = (0..folds.count()).flat_map(|fold| {
        let (training, held_out) = folds.split(fold);
        let x = Mat::from_fn(training.len(), 1, |at, _| training[at] as f64);
        let line = LeastSquares::fit(x.as_ref(), &Vec::from_iter(training.iter().map(|&row| y(row))), 0.0);
        held_out.into_iter().map(move |row| y(row) - line.predict(&[row as f64]))
    });
    println!("90% of values lie within {:.2?} of the line", Promise::OnAverage(0.9).half_width(errors));
}
