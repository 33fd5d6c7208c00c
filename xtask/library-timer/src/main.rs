//! Prints the seconds of one job through the libraries: `library-timer TABLE MODEL TARGET FORMULA JOB...`

use std::time::Instant;
use std::{env, fs};

use anyhow::{Result, bail};
use missing_io::{Document, ReadOptions, Source};
use missing_pipeline::eval::{self, Amount, CompareOptions, Hide, Mechanism, ProfileOptions};
use missing_pipeline::rules::{Learner, Settings};
use missing_pipeline::sequential::{Expand, drop_incomplete};
use missing_pipeline::{self as pipeline, DataFrame, Imputer, Method, MethodOptions, Plan, Run};
use missing_pipeline::{SavedImputer, SavedModel, Table, TableOptions};

/// A run this short is repeated, as the other interfaces' are.
const SHORT_SECONDS: f64 = 0.5;
const SHORT_RUNS: usize = 3;

struct Inputs<'a> {
    frame: DataFrame,
    model: &'a str,
    target: &'a str,
    formula: &'a str,
    /// Opened before the clock starts, for the job on one row.
    opened: Option<SavedImputer>,
}

fn main() -> Result<()> {
    let words: Vec<String> = env::args().skip(1).collect();
    let [path, model, target, formula, job @ ..] = &Vec::from_iter(words.iter().map(String::as_str))[..] else {
        bail!("give a table, a model, a target, a formula and a job");
    };
    let document = Document::read(&Source::new(path), &ReadOptions::default(), &TableOptions::default())?;
    let opened = (job == ["apply", "row"]).then(|| open(model)).transpose()?;
    let inputs = Inputs { frame: document.table().frame().clone(), model, target, formula, opened };
    let mut seconds = Vec::new();
    while seconds.len() < SHORT_RUNS && seconds.first().is_none_or(|&first| first < SHORT_SECONDS) {
        let start = Instant::now();
        work(job, &inputs, &Run::default())?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    println!("{}", seconds[seconds.len() / 2]);
    Ok(())
}

fn open(model: &str) -> Result<SavedImputer> {
    Ok(SavedModel::from_bytes(&fs::read(model)?)?.into_imputer()?)
}

fn work(job: &[&str], inputs: &Inputs<'_>, run: &Run) -> Result<()> {
    let options = TableOptions {
        target: (job.first() == Some(&"learn")).then(|| inputs.target.into()),
        columns: if job == ["expand"] { vec!["label0".into()] } else { Vec::new() },
        ..TableOptions::default()
    };
    let (table, none) = (&Table::with_options(inputs.frame.clone(), &options)?, &MethodOptions::default());
    let hide = Hide { mechanism: Mechanism::Mcar, amount: Amount::default(), driver: None };
    match (job, &inputs.opened) {
        (_, Some(model)) => drop(model.fill(table, run)?.frame()?),
        (["profile"], _) => drop(eval::profile(table, &ProfileOptions::default(), run)?),
        (["impute", method], _) => drop(Plan::from(Method::named(method, none)?).impute(table, run)?.frame()?),
        (["fit"], _) => drop(Plan::default().learn_and_impute(table, run)?.1.frame()?),
        (["apply"], _) => drop(open(inputs.model)?.fill(table, run)?.frame()?),
        (["drop"], _) => drop(table.revised_frame(&drop_incomplete(table).revision)?),
        (["expand"], _) => drop(table.revised_frame(&Expand::default().revise(table)?.revision)?),
        (["hide"], _) => drop(table.revised_frame(&hide.revise(table, run)?.revision)?),
        (["compare"], _) => drop(pipeline::compare(table, &[], &CompareOptions::default(), run)?),
        (["pool"], _) => drop(Plan::default().pool(table, &inputs.formula.into(), run)?),
        (["learn", method], _) => {
            drop(pipeline::learn(table, &Learner::named(method, &Settings::default())?, None, run)?)
        }
        (["laws"], _) => drop(pipeline::laws(table, none, run)?),
        (["check"], _) => drop(pipeline::check(table, run)?),
        _ => bail!("there is no job {job:?}"),
    }
    Ok(())
}
