//! Rubin's rules (Rubin 1987). Over m copies, with Ū the mean of their variances and B the variance of
//! their estimates, the pooled variance is T = Ū + (1 + 1/m)·B. The degrees of freedom are those of
//! Barnard and Rubin (1999).

use missing_core::{Error, Result};
use missing_numeric::statistics::{Moments, mean};
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Past this, Student's distribution is the normal one to five digits, and harder to compute.
const NORMAL_FREEDOM: f64 = 1e5;
/// Below this, quantiles overflow.
const LEAST_FREEDOM: f64 = 0.1;

/// An estimate with its interval and test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The value.
    pub estimate: f64,
    /// Its standard error.
    pub std_error: f64,
    /// The degrees of freedom, which may be infinite.
    pub df: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The two-sided p-value of a true value of 0.
    pub p_value: f64,
}

impl Estimate {
    pub(super) fn new(estimate: f64, variance: f64, df: f64, confidence: f64) -> Self {
        let std_error = variance.sqrt();
        let distance = if estimate == 0.0 { 0.0 } else { estimate.abs() / std_error };
        let level = 0.5 + confidence / 2.0;
        let (reach, tail) = match StudentsT::new(0.0, 1.0, df.max(LEAST_FREEDOM)) {
            Ok(student) if df < NORMAL_FREEDOM => (student.inverse_cdf(level), student.sf(distance.min(1e150))),
            _ => (Normal::standard().inverse_cdf(level), Normal::standard().sf(distance)),
        };
        Self {
            estimate,
            std_error,
            df,
            low: estimate - reach * std_error,
            high: estimate + reach * std_error,
            p_value: 2.0 * tail,
        }
    }

    /// Whether the interval lies wholly above or wholly below 0, as 1 or -1; else 0.
    pub fn side(&self) -> i8 {
        i8::from(self.low > 0.0) - i8::from(self.high < 0.0)
    }
}

/// One quantity, pooled over copies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pooled {
    /// The mean of the estimates, with the error that includes the gaps' share.
    #[serde(flatten)]
    pub result: Estimate,
    /// The fraction of missing information.
    pub fmi: f64,
    /// The mean of the copies' own variances.
    pub within: f64,
    /// The variance of the estimates between copies.
    pub between: f64,
}

/// Pools one estimate and its variance from each of two or more copies. `complete_df` is the
/// degrees of freedom that a table without gaps would give, or infinity for a large sample.
pub fn rubin(estimates: &[f64], variances: &[f64], complete_df: f64, confidence: f64) -> Result<Pooled> {
    check_confidence(confidence)?;
    if estimates.len() != variances.len() {
        return Err(Error::parameter(
            "the number of variances",
            &format!("that of the estimates, {}", estimates.len()),
            variances.len(),
        ));
    } else if let Some(bad) = estimates.iter().find(|estimate| !estimate.is_finite()) {
        return Err(Error::parameter("each estimate", "a finite number", bad));
    } else if let Some(bad) = variances.iter().find(|variance| !(0.0..f64::INFINITY).contains(*variance)) {
        return Err(Error::parameter("each variance", "a finite number of 0 or more", bad));
    } else if complete_df.is_nan() || complete_df <= 0.0 {
        return Err(Error::parameter("the degrees of freedom", "above 0", complete_df));
    }
    let too_few = || Error::parameter("the number of estimates", "2 or more", estimates.len());
    let (spread, within) =
        Moments::of(estimates).zip(mean(variances)).filter(|_| estimates.len() > 1).ok_or_else(too_few)?;
    let copies = estimates.len() as f64;
    let between = if estimates.iter().all(|&estimate| estimate == estimates[0]) { 0.0 } else { spread.variance };
    let added = (1.0 + 1.0 / copies) * between;
    let share = if added > 0.0 { added / (within + added) } else { 0.0 };
    let observed_df = if complete_df.is_finite() {
        (1.0 - share) * complete_df * (complete_df + 1.0) / (complete_df + 3.0)
    } else {
        complete_df
    };
    let df = 1.0 / (share * share / (copies - 1.0) + 1.0 / observed_df);
    let fmi = share + (1.0 - share) * 2.0 / (df + 3.0);
    Ok(Pooled { result: Estimate::new(spread.mean, within + added, df, confidence), fmi, within, between })
}

pub(super) fn check_confidence(confidence: f64) -> Result<()> {
    missing_core::Run::default().with_confidence(confidence).map(drop)
}
