//! `missing apply`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use missing_core::Token;
use missing_pipeline::{BatchFiller, SavedModel};

use crate::Status;
use crate::context::Context;
use crate::filling::{DEFAULT_MEMORY, FillOutput};
use crate::text::parse_size;

/// Fill or classify new rows with a saved model, in batches
///
/// Examples:
///   missing impute penguins.csv -o filled.csv --save penguins.model
///   missing apply penguins.model new-rows.csv -o new-filled.csv
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Args {
    /// A file written by --save
    model: PathBuf,
    /// The new rows, or a folder of their parts; - is standard input
    file: PathBuf,
    #[command(flatten)]
    output: FillOutput,
    /// Exit with 1 if the rows are unlike those that the model was fitted on
    #[arg(long)]
    fail_on_drift: bool,
    /// A model that fills along time takes a table that needs more than this in overlapping windows
    #[arg(long, value_name = "SIZE", default_value = DEFAULT_MEMORY, value_parser = parse_size)]
    memory: u64,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    let Args { model, file, output, fail_on_drift, memory } = &args;
    cx.files(file).reads("the model", model).data(&output.table).writes("--cells", &output.cells).check()?;
    output.writer()?;
    let tokens = further_tokens(cx)?;
    match load(model).with_context(|| model.display().to_string())? {
        SavedModel::Imputer(imputer) => {
            let imputer = imputer.with_tokens(tokens)?;
            let imputer = match cx.seed() {
                Some(seed) => imputer.with_seed(seed),
                None => imputer,
            };
            let written = output.write_applied(BatchFiller::new(&imputer), file, *memory, cx)?;
            let fails = *fail_on_drift && written.summary.has_drift();
            output.finish(written, cx).map(|status| if fails { Status::Flagged } else { status })
        }
        SavedModel::Classifier(_) if *fail_on_drift => {
            bail!("--fail-on-drift belongs to models that fill; leave it out")
        }
        SavedModel::Classifier(classifier) => {
            crate::classifying::classify(&classifier.with_tokens(tokens)?, file, output, cx)
        }
    }
}

fn load(path: &Path) -> Result<SavedModel> {
    let mut file = File::open(path).context("cannot open the model")?;
    let mut bytes = Vec::new();
    file.by_ref().take(SavedModel::HEADER_BYTES as u64).read_to_end(&mut bytes).context("cannot read the model")?;
    let length = SavedModel::check_header(&bytes)?;
    // One byte more shows a file that is too long.
    file.take(length + 1).read_to_end(&mut bytes).context("cannot read the model")?;
    Ok(SavedModel::from_bytes(&bytes)?)
}

/// New rows may spell their gaps in more ways; all else about the columns is the model's.
fn further_tokens(cx: &Context) -> Result<Vec<Token>> {
    let options = cx.table_options();
    if !options.ignore.is_empty() || !options.categorical.is_empty() || options.reading.exact_labels {
        bail!(
            "--ignore, --categorical and --exact-labels are fixed when a model is fitted; leave them out, or fit it again"
        );
    }
    Ok(options.reading.tokens)
}
