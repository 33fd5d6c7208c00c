//! `apply` with a classifier: the rows go through in batches, and gain the answers.

use std::path::Path;

use anyhow::{Result, bail};
use missing_io::{BatchWriter, Source};
use missing_pipeline::Classifying;
use missing_pipeline::rules::Classifier;

use crate::Status;
use crate::context::Context;

use crate::filling::{FillOutput, read_batches};
use crate::learn_text::classify_text;

/// With `--strict`, a row that no rule matches is flagged like a gap that is left.
pub fn classify(classifier: &Classifier, file: &Path, output: &FillOutput, cx: &Context) -> Result<Status> {
    if output.cells.is_some() {
        bail!(
            "this model classifies rows and fills no cells, and the reasons go into the table itself; leave out --cells"
        );
    }
    let source = Source::new(file);
    let batches = read_batches(&source, classifier.schema(), "classifying", cx)?;
    let mut writer = BatchWriter::create(&output.table.destination())?;
    let (run, mut classifying) = (cx.run().nested(), Classifying::new(classifier));
    for document in batches {
        let document = document?;
        writer.write(&document, &classifying.batch(document.table(), &run)?)?;
    }
    writer.finish()?.commit()?;
    let report = classifying.finish();
    cx.summary(&report, || classify_text(&report))?;
    Ok(if output.strict && report.unmatched > 0 { Status::Flagged } else { Status::Done })
}
