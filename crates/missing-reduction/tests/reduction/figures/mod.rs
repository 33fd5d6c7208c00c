//! The acceptance figures. A plain test run draws few tables; `cargo xtask figures` draws them
//! all and prints what it measures.
//!
//! Random streams differ from those behind the expected figures, so a count may fall short by 5
//! in 50, an error exceed by 10%, coverage differ by 0.03, and precision and recall by 0.12.

mod corridors;
mod editing;
mod real_tables;
mod recovery;

/// The number of tables to draw, of `all`.
fn tables(quick: usize, all: usize) -> usize {
    if is_full() { all } else { quick }
}

fn is_full() -> bool {
    std::env::var_os("MISSING_ALL_FIGURES").is_some()
}

/// Figures beside their limits. All are printed before any miss fails the test.
#[derive(Default)]
struct Figures {
    lines: Vec<String>,
    misses: usize,
}

impl Figures {
    fn at_least(&mut self, name: impl AsRef<str>, measured: f64, limit: f64) {
        self.add(name.as_ref(), measured, measured >= limit - 1e-9, format!("at least {limit:.3}"));
    }

    fn at_most(&mut self, name: impl AsRef<str>, measured: f64, limit: f64) {
        self.add(
            name.as_ref(),
            measured,
            measured <= limit,
            format!("at most {}", missing_core::text::brief(limit, 3)),
        );
    }

    fn add(&mut self, name: &str, measured: f64, is_met: bool, limit: String) {
        let measured = missing_core::text::brief(measured, 3);
        self.lines.push(format!("{name:<58} {measured:>9}  {limit}{}", if is_met { "" } else { "  MISSED" }));
        self.misses += usize::from(!is_met);
    }

    fn finish(self) {
        println!("\n{}", self.lines.join("\n"));
        assert_eq!(self.misses, 0, "figures were missed");
    }
}
