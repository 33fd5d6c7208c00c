//! `apply` with a classifier: the rows go through in batches, and gain the answers.

use std::path::Path;

use anyhow::{Result, bail};
use missing_io::{BatchWriter, Batches, Source};
use missing_pipeline::Classifying;
use missing_pipeline::rules::Classifier;

use crate::Status;
use crate::context::Context;
use crate::files::naming;
use crate::filling::{FillOutput, PROGRESS_STEPS};
use crate::learn_text::classify_text;

/// With `--strict`, a row that no rule matches is flagged like a gap that is left.
pub fn classify(classifier: &Classifier, file: &Path, output: &FillOutput, cx: &Context) -> Result<Status> {
    if output.cells.is_some() {
        bail!(
            "this model classifies rows and fills no cells, and the reasons go into the table itself; leave out --cells"
        );
    }
    let source = Source::new(file);
    let mut batches = Batches::open(&source, &cx.read_options(), classifier.schema()).map_err(naming(&source))?;
    let mut writer = BatchWriter::create(&output.table.destination())?;
    let (run, mut classifying, mut steps_done) = (cx.run(), Classifying::new(classifier), 0);
    let stage = run.stage("classifying", PROGRESS_STEPS);
    while let Some(document) = batches.next().transpose().map_err(naming(&source))? {
        writer.write(&document, &classifying.batch(document.table(), &run.nested())?)?;
        let steps = (batches.share_done().unwrap_or(0.0) * PROGRESS_STEPS as f64) as usize;
        stage.advance(steps.saturating_sub(std::mem::replace(&mut steps_done, steps)))?;
    }
    writer.finish()?.commit()?;
    let report = classifying.finish();
    cx.summary(&report, || classify_text(&report))?;
    Ok(if output.strict && report.unmatched > 0 { Status::Flagged } else { Status::Done })
}
