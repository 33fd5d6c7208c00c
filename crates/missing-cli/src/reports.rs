//! Writes the HTML page of a command.

use std::path::{Path, PathBuf};

use anyhow::Result;
use missing_io::Source;
use missing_report::Page;

/// Writes the page of the table in `file`, if `--html` gave a path. Its title names the file
/// without its folder.
pub fn write_page(path: &Option<PathBuf>, file: &Path, page: impl FnOnce(&str) -> Page) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let source = Source::new(file.file_name().map_or(file, Path::new)).to_string();
    Ok(missing_io::stage_bytes(path, page(&source).document().as_bytes())?.commit()?)
}
