//! Where a table goes, and in which format.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::format::ending;
use crate::output::Output;
use crate::packing::Packing;
use crate::{Error, Format, Result, Source, Staged};

/// Endings that promise something which is not written.
const FOREIGN_ENDINGS: [&str; 5] = ["bz2", "xz", "zip", "xlsb", "rds"];

/// Where a table goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Destination {
    /// The file, or the folder for a folder's parts; standard output if `None`.
    pub path: Option<PathBuf>,
    /// The format. If `None`, the file's ending names it; failing that, the input keeps its format,
    /// but a workbook and a format that is only read become CSV.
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
        if let Some((input, output)) = source.folder().zip(self.folder()) {
            return crate::folder::check_output(input, output, self.format);
        }
        let format = source.path().and_then(Format::of_path);
        let input = if self.ending().as_deref() == Some("json") { Some(Format::JsonLines) } else { format };
        self.format_for(input)?;
        self.path.as_deref().map_or(Ok(()), Output::probe)
    }

    /// The format that was given, or that the ending names.
    pub fn named_format(&self) -> Option<Format> {
        self.format.or_else(|| Format::of_path(self.path.as_deref()?))
    }

    pub(crate) fn name(&self) -> String {
        self.path.as_ref().map_or_else(|| "standard output".into(), |path| path.display().to_string())
    }

    pub(crate) fn open(&self) -> Result<Output> {
        self.path.as_deref().map_or_else(|| Ok(Output::stdout()), Output::create)
    }

    pub(crate) fn ending(&self) -> Option<String> {
        ending(self.path.as_deref()?)
    }

    pub(crate) fn packing(&self) -> Option<Packing> {
        Packing::of_path(self.path.as_deref()?)
    }

    /// The path, if the parts of a folder are to stay apart there. Spark's folders end in
    /// `.parquet`, so one that exists or ends in a slash counts whatever its name.
    pub(crate) fn folder(&self) -> Option<&Path> {
        let is_bare = |path: &Path| !path.exists() && Format::of_path(path).is_none() && self.packing().is_none();
        let has_slash = |path: &Path| path.to_string_lossy().ends_with(std::path::is_separator);
        self.path.as_deref().filter(|path| path.is_dir() || has_slash(path) || is_bare(path))
    }

    /// The format to write a table in that was read in `input`.
    pub(crate) fn format_for(&self, input: Option<Format>) -> Result<Format> {
        let kept = input.filter(|format| format.is_written() && !format.is_workbook());
        let format = self.named_format().or(kept).unwrap_or(Format::Csv);
        let is_foreign =
            |ending: String| FOREIGN_ENDINGS.contains(&&*ending) || (ending == "json" && format != Format::JsonLines);
        let problem = if !format.is_written() || (self.format.is_none() && self.ending().is_some_and(is_foreign)) {
            "this format is not written; end the name in .csv, .tsv, .jsonl, .parquet, .arrow, .xlsx, .dta or .sav"
                .into()
        } else if self.packing().is_some() && !format.is_text() {
            format!("only text is compressed, and {} is not text; leave out the last ending", format.name())
        } else if self.path.is_none() && !format.is_text() && io::stdout().is_terminal() {
            format!("{} is not for a terminal; name a file with -o", format.name())
        } else {
            return Ok(format);
        };
        Err(Error::invalid(self.name(), problem))
    }
}

/// Stages a file with this content. A pipe whose reader has gone is no error.
pub fn stage_bytes(path: &Path, bytes: &[u8]) -> Result<Staged> {
    let mut output = Destination::new(path).open()?.outliving_its_reader();
    output.put(bytes)?;
    output.finish()
}
