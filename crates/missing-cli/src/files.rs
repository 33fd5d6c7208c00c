//! Where output goes, and the check that no file of a call destroys another.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use missing_io::{Destination, Format, Source};

/// Where a command writes its table.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Output {
    /// Where to write the table; it may be FILE itself [default: standard output]
    #[arg(long = "output", short = 'o', value_name = "OUT")]
    pub path: Option<PathBuf>,
    /// csv, tsv, jsonl, parquet, arrow, arrows, xlsx, dta or sav [default: by the ending of OUT, or the input's format]
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
}

impl Output {
    /// The file or standard output, with its format.
    pub fn destination(&self) -> Destination {
        Destination { format: self.to, ..self.path.as_deref().map_or_else(Destination::stdout, Destination::new) }
    }
}

/// The files that one call reads and writes.
#[must_use = "call `check`"]
pub struct Files<'a> {
    input: &'a Path,
    json: bool,
    data: Option<&'a Output>,
    read: Vec<(&'a str, &'a Path)>,
    written: Vec<(&'a str, &'a Path)>,
}

impl<'a> Files<'a> {
    /// Only the input table, so far.
    pub fn new(input: &'a Path, json: bool) -> Self {
        Self { input, json, data: None, read: Vec::new(), written: Vec::new() }
    }

    /// The output table. It alone may replace the input.
    pub fn data(self, output: &'a Output) -> Self {
        Self { data: Some(output), ..self }
    }

    /// A further file that is read, such as "the model".
    pub fn reads(mut self, what: &'a str, path: &'a Path) -> Self {
        self.read.push((what, path));
        self
    }

    /// A further output, if its option was given.
    pub fn writes(mut self, option: &'a str, path: &'a Option<PathBuf>) -> Self {
        self.written.extend(path.as_deref().map(|path| (option, path)));
        self
    }

    /// Refuses outputs that cannot be written, or that would overwrite an input or each other.
    pub fn check(self) -> Result<()> {
        let mut taken = self.read.clone();
        if let Some(output) = self.data {
            let destination = output.destination();
            match output.path.as_deref().filter(|path| !is_stream(path)) {
                Some(path) => claim(&mut taken, "-o", path)?,
                None if self.json => {
                    bail!("--json and the table would both go to standard output; give the table a file with -o")
                }
                None => {}
            }
            destination.check(&Source::new(self.input))?;
        }
        if !is_stream(self.input) {
            taken.push(("the input table", self.input));
        }
        for (option, path) in self.written {
            if is_stream(path) {
                bail!("{option} needs the name of a file, not -");
            }
            claim(&mut taken, option, path)?;
            // With a format given, only the path is judged, whatever its ending.
            Destination { format: Some(Format::Csv), ..Destination::new(path) }.check(&Source::Stdin)?;
        }
        Ok(())
    }
}

/// Puts the file's name before an error about its table, which knows no files.
pub fn naming(source: &Source) -> impl Fn(missing_io::Error) -> anyhow::Error {
    move |error| {
        if error.core().is_some() { anyhow::Error::from(error).context(source.to_string()) } else { error.into() }
    }
}

fn claim<'a>(taken: &mut Vec<(&'a str, &'a Path)>, option: &'a str, path: &'a Path) -> Result<()> {
    let place = place_of(path);
    if let Some((other, _)) = taken.iter().find(|(_, other)| place.is_some() && place_of(other) == place) {
        let other = if other.starts_with('-') { format!("the output of {other}") } else { (*other).to_owned() };
        bail!("{option} {} would overwrite {other}; give it another name", path.display());
    }
    taken.push((option, path));
    Ok(())
}

/// One spelling for all the paths to a file; `None` for a device, which holds nothing to lose.
fn place_of(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return path.canonicalize().ok().filter(|place| place.is_file());
    }
    let absolute = std::path::absolute(path).ok()?;
    Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?))
}

fn is_stream(path: &Path) -> bool {
    path == Path::new("-")
}
