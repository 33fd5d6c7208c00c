//! How unlikely a count is by chance.

/// Minus the logarithm of Chernoff's bound on the chance of so many `hits` or more: trials × the
/// Kullback–Leibler divergence. 7 is about one in a thousand, and a count below the expected one has 0.
pub fn surprise(hits: usize, trials: usize, chance: f64) -> f64 {
    let share = hits as f64 / trials.max(1) as f64;
    let term = |share: f64, chance: f64| if share > 0.0 { share * (share / chance).ln() } else { 0.0 };
    if share > chance { trials as f64 * (term(share, chance) + term(1.0 - share, 1.0 - chance)) } else { 0.0 }
}

/// A surprise that one test in a thousand reaches by chance.
pub const SURPRISING: f64 = 7.0;

#[cfg(test)]
mod tests {
    use super::surprise;

    #[test]
    fn the_bound_is_exact_where_every_trial_hits() {
        assert!((surprise(10, 10, 0.5) - 1024f64.ln()).abs() < 1e-12);
        assert!(surprise(5, 10, 0.5) == 0.0 && surprise(0, 0, 0.5) == 0.0);
    }
}
