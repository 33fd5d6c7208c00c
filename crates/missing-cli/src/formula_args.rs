//! What is asked of a formula, by `laws` and by the method `reduction`.

use missing_pipeline::MethodOptions;

const HEADING: &str = "Options of formulas";

/// The options of formulas.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct FormulaArgs {
    /// The widest error to accept in a column; may be repeated [default: 0.8 of a blind guess's]
    #[arg(help_heading = HEADING, long, value_name = "COL=X")]
    corridor: Vec<String>,
    /// The share of values that a corridor must hold at least [default: 0.9]
    #[arg(help_heading = HEADING, long, value_name = "Q")]
    quality: Option<f64>,
    /// The certainty of that share [default: 0.95]
    #[arg(help_heading = HEADING, long, value_name = "R")]
    reliability: Option<f64>,
    /// The original alpha-procedure: gap-free predictors, no refitting, and a bound on the terms
    #[arg(help_heading = HEADING, long)]
    classic: bool,
    /// Keep a third of the rows out of each formula, so that its corridor is guaranteed
    #[arg(help_heading = HEADING, long)]
    split: bool,
}

impl FormulaArgs {
    /// Adds the options that were given.
    pub fn added_to(&self, options: MethodOptions) -> MethodOptions {
        // JSON has no NaN or infinity, and would take them for an absent option.
        let share = |share: Option<f64>| {
            share.map(|share| if share.is_finite() { share.into() } else { serde_json::Value::from(share.to_string()) })
        };
        options
            .with("corridor", (!self.corridor.is_empty()).then(|| self.corridor.clone()))
            .with("quality", share(self.quality))
            .with("reliability", share(self.reliability))
            .with("classic", self.classic.then_some(true))
            .with("split", self.split.then_some(true))
    }
}
