//! Where a table goes, and in which format.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::output::Output;
use crate::{Error, Format, Result, Source};

/// Endings that promise something which is not written.
const FOREIGN_ENDINGS: [&str; 12] =
    ["gz", "zst", "bz2", "xz", "zip", "json", "jsonl", "xlsm", "xlsb", "sav", "dta", "rds"];

/// Where a table goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Destination {
    /// The file; standard output if `None`.
    pub path: Option<PathBuf>,
    /// The format. If `None`, the file's ending names it; failing that, text, Parquet and Arrow
    /// keep their format, and all else becomes CSV.
    pub format: Option<Format>,
}

impl Destination {
    /// A path as on a command line: `-` is standard output.
    pub fn new(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self { path: (path != Path::new("-")).then(|| path.into()), format: None }
    }

    /// Standard output.
    pub fn stdout() -> Self {
        Self::default()
    }

    /// Refuses now what writing would refuse after the work is done.
    pub fn check(&self, source: &Source) -> Result<()> {
        let format = source.path().and_then(Format::of_path);
        self.format_for(format)?;
        self.spare(source.path().filter(|_| format.is_some_and(Format::is_workbook)))?;
        self.path.as_deref().map_or(Ok(()), Output::probe)
    }

    pub(crate) fn name(&self) -> String {
        self.path.as_ref().map_or_else(|| "standard output".into(), |path| path.display().to_string())
    }

    pub(crate) fn open(&self) -> Result<Output> {
        self.path.as_deref().map_or_else(|| Ok(Output::stdout()), Output::create)
    }

    pub(crate) fn named_format(&self) -> Option<Format> {
        self.format.or_else(|| Format::of_path(self.path.as_deref()?))
    }

    /// The format to write a table in that was read in `input`.
    pub(crate) fn format_for(&self, input: Option<Format>) -> Result<Format> {
        let kept = input.filter(|format| !format.is_workbook() && *format != Format::Arff);
        let format = self.named_format().or(kept).unwrap_or(Format::Csv);
        let ending = self.path.as_deref().and_then(Path::extension).and_then(|ending| ending.to_str());
        let is_foreign = self.format.is_none()
            && ending.is_some_and(|ending| FOREIGN_ENDINGS.contains(&ending.to_lowercase().as_str()));
        if is_foreign || matches!(format, Format::Xls | Format::Ods | Format::Arff) {
            let problem = "this format is not written; end the name in .csv, .tsv, .parquet, .arrow or .xlsx";
            return Err(Error::invalid(self.name(), problem));
        }
        if self.path.is_none() && !format.is_delimited() && io::stdout().is_terminal() {
            return Err(Error::invalid(
                self.name(),
                format!("{} is not for a terminal; name a file with -o", format.name()),
            ));
        }
        Ok(format)
    }

    /// Refuses to write over the workbook that was read.
    pub(crate) fn spare(&self, workbook: Option<&Path>) -> Result<()> {
        let real = |path: Option<&Path>| path?.canonicalize().ok();
        if real(workbook).is_some_and(|workbook| Some(workbook) == real(self.path.as_deref())) {
            let problem = "a workbook is never overwritten in place, since its formulas and other sheets would be lost; choose another name";
            return Err(Error::invalid(self.name(), problem));
        }
        Ok(())
    }
}
