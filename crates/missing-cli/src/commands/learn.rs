//! `missing learn`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser};
use missing_core::{Role, TableOptions};
use missing_pipeline::rules::{Approximation, Certainty, Learner, PartialVote, RuleLearner, Settings};
use missing_pipeline::{
    CrossValidation, DEFAULT_METHOD, Learned, Method, MethodOptions, Plan, SavedModel, learn, rough_sets,
};

use crate::Status;
use crate::context::Context;
use crate::learn_text::{learn_text, sets_text};
use crate::shared::{Names, StructureArgs};

const RULES: &str = "Options of mlem2 and lem2";
const TREES: &str = "Options of c45, cart and mia";

/// Learn rules or a decision tree, with the gaps in place
///
/// Examples:
///   missing learn flu.csv --target flu --rules certain
///   missing learn penguins.csv --target species --method c45 --folds 10
///   missing learn penguins.csv --target species --save species.model
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// The table; - is standard input
    file: PathBuf,
    /// The column that holds the classes
    #[arg(long, value_name = "COL")]
    target: String,
    /// What to learn, and how
    #[arg(long, short, value_name = "M", default_value = "mlem2", value_parser = learner_names(), ignore_case = true)]
    method: String,
    /// Learn only from these columns, even if they look like identifiers
    #[arg(long, value_name = "A,B", value_parser = Names::parse)]
    columns: Vec<Names>,
    /// Cross-validate, beside the same learner after deletion and after filling
    #[arg(long, value_name = "K")]
    folds: Option<usize>,
    /// The method of impute that fills for that comparison, or none [default: auto]
    #[arg(long, value_name = "M", requires = "folds")]
    fill: Option<String>,
    /// Save the rules or the tree, to classify new rows with apply
    #[arg(long, value_name = "MODEL")]
    save: Option<PathBuf>,
    /// certain, possible, or the least share of like rows that must be in the class [default: 0.5]
    #[arg(long, value_name = "KIND|ALPHA", help_heading = RULES)]
    rules: Option<Certainty>,
    /// trimmed, or concept or subset as published; with --sets also singleton [default: trimmed; with --sets concept]
    #[arg(long, value_name = "KIND", help_heading = RULES)]
    approximation: Option<Approximation>,
    /// Which rules vote if none matches a row completely: the nearest, or all as in LERS [default: nearest]
    #[arg(long, value_name = "nearest|all", help_heading = RULES)]
    partial: Option<PartialVote>,
    /// List the blocks, characteristic sets and approximations in place of the rules
    #[arg(long, conflicts_with_all = ["folds", "save"], help_heading = RULES)]
    sets: bool,
    /// The fewest rows that two branches of a split must each get [default: 2]
    #[arg(long, value_name = "N", help_heading = TREES)]
    min_leaf: Option<usize>,
    /// The most tests above a leaf [default: 100]
    #[arg(long, value_name = "N", help_heading = TREES)]
    max_depth: Option<usize>,
    /// Keep only the leaves that each save this share of the root's errors [default: the method's own pruning]
    #[arg(long, value_name = "SHARE", help_heading = TREES)]
    complexity: Option<f64>,
    #[command(flatten)]
    structure: StructureArgs,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let Args { rules, approximation, partial, min_leaf, max_depth, complexity, .. } = args;
    let learner = Learner::named(
        &args.method,
        &Settings { rules, approximation, partial, min_leaf, max_depth, complexity, ..Settings::default() },
    )?;
    let validation = args
        .folds
        .map(|folds| {
            filling(args.fill.as_deref()).map(|filling| CrossValidation {
                folds,
                filling,
                ..CrossValidation::default()
            })
        })
        .transpose()?;
    cx.files(&args.file).writes("--save", &args.save).check()?;
    let options = TableOptions {
        target: Some(args.target),
        columns: Names::all(&args.columns),
        ..args.structure.onto(cx.table_options())
    };
    let table = cx.read(&args.file, &options)?.into_table();
    let table =
        table.with_roles(|_, column| if column.role() == Role::Predictor { Role::Ignored } else { column.role() });
    // Singleton approximations give no rules, so asking for them can only mean to see them.
    if args.sets || (approximation == Some(Approximation::Singleton) && args.folds.is_none() && args.save.is_none()) {
        let Learner::Rules(learner) = learner else { bail!("--sets belongs to mlem2 and lem2; leave out --method") };
        // Sets are listed to be compared with those of the literature.
        let learner = RuleLearner { approximation: approximation.unwrap_or_default(), ..learner };
        let report = rough_sets(&table, &learner, &cx.run())?;
        cx.report(&report, || sets_text(&report))?;
        return Ok(Status::Done);
    }
    let Learned { classifier, report } = learn(&table, &learner, validation.as_ref(), &cx.run())?;
    if let Some(path) = &args.save {
        missing_io::stage_bytes(path, &SavedModel::Classifier(classifier).to_bytes()?)?.commit()?;
    }
    cx.report(&report, || learn_text(&report))?;
    Ok(Status::Done)
}

fn learner_names() -> PossibleValuesParser {
    PossibleValuesParser::new([
        PossibleValue::new("mlem2").help("Rules from rough sets, with intervals for numbers"),
        PossibleValue::new("lem2").help("Rules from rough sets, with every number as a label"),
        PossibleValue::new("c45").alias("c4.5").help("A tree that divides a row with a gap among its branches"),
        PossibleValue::new("cart").help("A tree that asks a similar column when a row has a gap"),
        PossibleValue::new("mia").help("A tree that takes a gap for evidence"),
    ])
}

fn filling(name: Option<&str>) -> Result<Option<Plan>> {
    match name.unwrap_or(DEFAULT_METHOD) {
        "none" => Ok(None),
        name => Ok(Some(Method::named(name, &MethodOptions::default())?.into())),
    }
}
