//! Writes the parts of a folder under the names that they had.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use missing_core::Revision;

use super::Part;
use super::list::part_paths;
use crate::draft::{Draft, folder_of};
use crate::packing::Packing;
use crate::{BatchWriter, Destination, Error, Format, Result, Staged};

/// Tells Hadoop's readers that a folder is complete.
const SUCCESS: &str = "_SUCCESS";

/// Refuses a folder in which the parts would mix with others, or be read again as input.
pub(crate) fn check_output(input: &Path, output: &Path, format: Option<Format>) -> Result<()> {
    let refuse = |problem: String| Err(Error::invalid(output.display(), problem));
    if format.is_some_and(|format| !format.is_delimited() && format != Format::Parquet) {
        return refuse("the parts of a folder are CSV or Parquet; give the output the name of a file".into());
    }
    let real = |path: &Path| path.canonicalize().map_err(Error::writing(&output.display().to_string()));
    let (input_place, output_place) = (real(input)?, real(if output.exists() { output } else { folder_of(output) })?);
    if output_place.starts_with(&input_place) && !(output.exists() && output_place == input_place) {
        return refuse("it lies within the input folder; choose a place beside that".into());
    }
    if output.exists() {
        let written: BTreeSet<PathBuf> = part_paths(input)?.iter().map(|path| renamed(path, format)).collect();
        if let Some(stray) = part_paths(output)?.iter().find(|path| !written.contains(*path)) {
            return refuse(format!(
                "it holds {}, which would be read as a part of the result; name a new folder",
                stray.display()
            ));
        }
    }
    Ok(())
}

/// The name of a part in another format.
fn renamed(path: &Path, format: Option<Format>) -> PathBuf {
    let Some(format) = format.filter(|&format| Format::of_path(path) != Some(format)) else { return path.into() };
    let plain = if Packing::of_path(path).is_some() { path.with_extension("") } else { path.into() };
    plain.with_extension(format.ending())
}

pub(crate) struct FolderWriter {
    target: PathBuf,
    format: Option<Format>,
    /// A folder that is new appears at once. In one that exists, each part replaces its own file.
    draft: Option<Draft>,
    /// The part that is being written, by its number.
    current: Option<(usize, BatchWriter)>,
    staged: Staged,
}

impl FolderWriter {
    pub fn new(first: &Part, target: &Path, format: Option<Format>) -> Result<Self> {
        let (root, name) = (&first.folder.root, target.display().to_string());
        check_output(root, target, format)?;
        let draft = (!target.exists()).then(|| Draft::folder_beside(target.components().collect())).transpose();
        let mut writer = Self {
            target: target.into(),
            format,
            draft: draft.map_err(Error::writing(&name))?,
            current: None,
            staged: Staged::default(),
        };
        if root.join(SUCCESS).exists() && !target.join(SUCCESS).exists() {
            let staged = crate::stage_bytes(&writer.place().join(SUCCESS), b"")?;
            writer.keep(staged)?;
        }
        for summary in ["_metadata", "._metadata.crc"] {
            writer.staged.outdate(target.join(summary));
        }
        Ok(writer)
    }

    pub fn write(&mut self, part: &Part, revision: &Revision) -> Result<()> {
        if self.current.as_ref().is_none_or(|(number, _)| *number != part.number) {
            self.close()?;
            let below = renamed(&part.folder.parts[part.number].path, self.format);
            let path = self.place().join(&below);
            if self.draft.is_some() && path.exists() {
                return Err(Error::invalid(
                    self.target.join(below).display(),
                    "two parts would have this name; rename one",
                ));
            }
            fs::create_dir_all(folder_of(&path)).map_err(Error::writing(&self.target.display().to_string()))?;
            // Hadoop refuses a file that does not match the checksum beside it.
            let checksum = format!(".{}.crc", below.file_name().unwrap_or_default().to_string_lossy());
            self.staged.outdate(self.target.join(below).with_file_name(checksum));
            self.current =
                Some((part.number, BatchWriter::for_part(&Destination { path: Some(path), format: self.format })?));
        }
        self.current.iter_mut().try_for_each(|(_, writer)| writer.write(&part.document, revision))
    }

    pub fn finish(mut self) -> Result<Staged> {
        self.close()?;
        self.staged.join(Staged::of(self.target.display().to_string(), self.draft));
        Ok(self.staged)
    }

    fn place(&self) -> &Path {
        self.draft.as_ref().map_or(&self.target, |draft| &draft.path)
    }

    fn close(&mut self) -> Result<()> {
        self.current.take().map_or(Ok(()), |(_, writer)| self.keep(writer.finish()?))
    }

    fn keep(&mut self, file: Staged) -> Result<()> {
        if self.draft.is_some() {
            return file.commit();
        }
        self.staged.join(file);
        Ok(())
    }
}
