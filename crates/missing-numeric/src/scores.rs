//! The error of predictions, in the units that reports show.

use missing_core::Kind;

/// The root mean squared error of quantities, or the share of wrong labels, over
/// `(truth, prediction)` pairs. `None` without pairs.
pub fn error_of(kind: Kind, pairs: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let (total, count) = pairs
        .into_iter()
        .fold((0.0, 0), |(total, count), (truth, guess)| (total + loss(kind, truth, guess), count + 1));
    (count > 0).then(|| error_from_loss(kind, total / f64::from(count)))
}

/// The loss of one prediction: its squared error, or 1 for a wrong label.
pub fn loss(kind: Kind, truth: f64, guess: f64) -> f64 {
    if kind.is_label() { f64::from(truth != guess) } else { (truth - guess).powi(2) }
}

/// The error that a mean [`loss`] stands for.
pub fn error_from_loss(kind: Kind, mean_loss: f64) -> f64 {
    if kind.is_label() { mean_loss } else { mean_loss.sqrt() }
}
