//! The made-up populations of `cargo xtask simulate`, whose true slopes are known.

use std::fmt::Write;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use Gaps::{Binary, Everywhere, Label, Number, Outcome};
use Model::{Interaction, Labelled, Linear, Logistic};

/// The log odds of a gap in an average row: about 30% of a column is lost.
const GAP_LOG_ODDS: f64 = -0.9;

#[derive(Clone, Copy, PartialEq)]
enum Model {
    Linear,
    Logistic,
    /// Linear, with the product of the two predictors.
    Interaction,
    /// Linear, with a predictor of three labels.
    Labelled,
}

#[derive(Clone, Copy, PartialEq)]
enum Gaps {
    Outcome,
    Number,
    Binary,
    Label,
    Everywhere,
}

/// A model, the column that has gaps, and whether these depend on other columns.
pub struct Scenario(Model, Gaps, Mechanism);

#[derive(Clone, Copy, PartialEq)]
enum Mechanism {
    Mcar,
    Mar,
}

pub const SCENARIOS: [Scenario; 16] = {
    use Mechanism::{Mar, Mcar};
    [
        Scenario(Linear, Outcome, Mcar),
        Scenario(Linear, Outcome, Mar),
        Scenario(Linear, Number, Mcar),
        Scenario(Linear, Number, Mar),
        Scenario(Linear, Binary, Mcar),
        Scenario(Linear, Binary, Mar),
        Scenario(Logistic, Outcome, Mcar),
        Scenario(Logistic, Outcome, Mar),
        Scenario(Logistic, Number, Mcar),
        Scenario(Logistic, Number, Mar),
        Scenario(Logistic, Binary, Mcar),
        Scenario(Logistic, Binary, Mar),
        Scenario(Linear, Everywhere, Mcar),
        Scenario(Labelled, Label, Mar),
        Scenario(Interaction, Number, Mar),
        Scenario(Interaction, Binary, Mar),
    ]
};

impl Scenario {
    pub fn name(&self) -> String {
        let model = ["linear", "logistic", "interaction", "three labels"][self.0 as usize];
        let gaps = ["y", "x", "z", "g", "all"][self.1 as usize];
        format!("{model}, {} gaps in {gaps}", ["MCAR", "MAR"][self.2 as usize])
    }

    pub fn formula(&self) -> &'static str {
        match self.0 {
            Linear | Logistic => "y ~ x + z",
            Interaction => "y ~ x * z",
            Labelled => "y ~ x + g",
        }
    }

    /// Each term with its true value.
    pub fn slopes(&self) -> Vec<(&'static str, f64)> {
        match self.0 {
            Linear | Logistic => vec![("x", 0.7), ("z", 1.0)],
            Interaction => vec![("x", 0.7), ("z", 1.0), ("x:z", 0.8)],
            Labelled => vec![("x", 0.7), ("g[b]", 1.0), ("g[c]", 2.0)],
        }
    }

    /// A table as CSV. `x` is normal and `z` is 0 or 1; they are correlated, and `g` goes with `x` too.
    pub fn table(&self, rows: usize, seed: u64) -> String {
        let stream = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut text = format!("y,x,{}\n", if self.0 == Labelled { "g" } else { "z" });
        for _ in 0..rows {
            let z = f64::from(stream.random_range(0..if self.0 == Labelled { 3 } else { 2 }));
            let x = 0.5 * z + normal(stream);
            let mean = -0.5 + 0.7 * x + z + if self.0 == Interaction { 0.8 * x * z } else { 0.0 };
            let y = if self.0 == Logistic { f64::from(happens(mean, stream)) } else { mean + normal(stream) };
            // Gaps in the outcome follow x. Gaps in a predictor follow the outcome, which biases complete cases.
            let cause = match (self.2, self.1, self.0) {
                (Mechanism::Mcar, ..) => 0.0,
                (_, Outcome, _) => x - 0.25,
                (_, _, Logistic) => y * (x * f64::from(self.1 == Binary) + 2.0 * z * f64::from(self.1 == Number)) - 0.5,
                _ => 0.7 * (y - 0.5),
            };
            let y = if self.0 == Logistic { ["no", "yes"][y as usize].into() } else { format!("{y:.4}") };
            let z = if self.0 == Labelled { ["a", "b", "c"][z as usize].into() } else { z.to_string() };
            let mut cell = |text: String, own: &[Gaps]| {
                let is_lost = (own.contains(&self.1) || self.1 == Everywhere) && happens(GAP_LOG_ODDS + cause, stream);
                if is_lost { "NA".into() } else { text }
            };
            let cells = [cell(y, &[Outcome]), cell(format!("{x:.4}"), &[Number]), cell(z, &[Binary, Label])];
            writeln!(text, "{}", cells.join(",")).ok();
        }
        text
    }
}

fn normal(stream: &mut ChaCha8Rng) -> f64 {
    stream.sample(StandardNormal)
}

fn happens(log_odds: f64, stream: &mut ChaCha8Rng) -> bool {
    stream.random::<f64>() * (1.0 + (-log_odds).exp()) < 1.0
}
