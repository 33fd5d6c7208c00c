//! The choice of a filling method, and the options of all methods.

use clap::builder::{PossibleValue, PossibleValuesParser};
use missing_core::Result;
use missing_pipeline::{Method, MethodOptions};

use crate::formula_args::FormulaArgs;

const HEADING: &str = "Options of single methods";

/// A method with its options. The registry refuses those that are not the method's own.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct MethodArgs {
    /// How to fill the gaps [default: auto]
    #[arg(long, short, value_name = "M", value_parser = method_names())]
    method: Option<String>,
    /// constant: the value for every gap
    #[arg(long, allow_hyphen_values = true, help_heading = HEADING)]
    value: Option<String>,
    /// knn, analogy: how many neighbours to use [default for knn: 5]
    #[arg(long, alias = "neighbours", value_name = "K", help_heading = HEADING)]
    neighbors: Option<u64>,
    /// forest and random draws: the most rounds over the columns
    #[arg(long, value_name = "N", help_heading = HEADING)]
    iterations: Option<u64>,
    /// pmm: how many near donors to pick from; cart: the fewest rows in a leaf [default: 5]
    #[arg(long, value_name = "K", help_heading = HEADING)]
    donors: Option<u64>,
    /// forward, backward, interpolate: the column that orders the rows [default: the file's order]
    #[arg(long, value_name = "COL", help_heading = HEADING)]
    pub order: Option<String>,
    /// forward, backward, interpolate: leave longer runs of gaps as they are
    #[arg(long, value_name = "N", help_heading = HEADING)]
    max_gap: Option<u64>,
    /// analogy: estimate from similar rows, similar columns, both, or their plain mean [default: both]
    #[arg(long, value_name = "rows|columns|both|mean", help_heading = HEADING)]
    analogy: Option<String>,
    /// analogy: compare on all rows and columns, not only on the most telling
    #[arg(long, help_heading = HEADING)]
    full: bool,
    /// reduction: fill also where no formula holds within the corridor, and labels by analogy
    #[arg(long, help_heading = HEADING)]
    anyway: bool,
    #[command(flatten)]
    formulas: FormulaArgs,
}

impl MethodArgs {
    /// The method that was asked for, or `default`.
    pub fn method_or(&self, default: &str) -> Result<Method> {
        Method::named(self.method.as_deref().unwrap_or(default), &self.options())
    }

    /// Whether the user named a method or gave any of a method's options.
    pub fn is_chosen(&self) -> bool {
        self.method.is_some() || self.options().names().next().is_some()
    }

    fn options(&self) -> MethodOptions {
        (self.formulas.added_to(MethodOptions::default()))
            .with("analogy", self.analogy.clone())
            .with("full", self.full.then_some(true))
            .with("anyway", self.anyway.then_some(true))
            .with("value", self.value.clone())
            .with("neighbors", self.neighbors)
            .with("iterations", self.iterations)
            .with("donors", self.donors)
            .with("max-gap", self.max_gap)
    }
}

/// Takes the name of any registered method, and lists them in the help.
pub fn method_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Method::ALL.iter().map(|info| PossibleValue::new(info.name).help(info.about)))
}
