//! Finished outputs, which appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::draft::{Draft, folder_of, pending};
use crate::stamp::Stamp;
use crate::{Error, Result};

/// An output that is on the disk under a temporary name. Dropping it removes it.
/// A pipe or a device has already got its bytes.
#[derive(Debug, Default)]
#[must_use = "the output appears only when it is committed"]
pub struct Staged {
    files: Vec<StagedFile>,
    /// Files that describe those that are replaced, and so become wrong.
    outdated: Vec<PathBuf>,
}

#[derive(Debug)]
struct StagedFile {
    name: String,
    draft: Draft,
    /// The input, if that is what the draft replaces.
    input: Option<Stamp>,
}

impl Staged {
    /// Gives the output its name, in place of any file that had it.
    pub fn commit(self) -> Result<()> {
        commit_all(vec![self])
    }

    pub(crate) fn of(name: String, draft: Option<Draft>) -> Self {
        Self { files: Vec::from_iter(draft.map(|draft| StagedFile { name, draft, input: None })), outdated: Vec::new() }
    }

    /// The same output, which replaces the input only if that is still as it was read.
    pub(crate) fn minding(mut self, input: Option<&Stamp>) -> Self {
        for file in &mut self.files {
            file.input = input.filter(|input| input.is_of(&file.draft.target)).cloned();
        }
        self
    }

    pub(crate) fn outdate(&mut self, path: PathBuf) {
        self.outdated.push(path);
    }

    pub(crate) fn join(&mut self, other: Self) {
        self.files.extend(other.files);
        self.outdated.extend(other.outdated);
    }
}

/// Commits several outputs, with nothing but the renames between the first and the last.
pub fn commit_all(outputs: Vec<Staged>) -> Result<()> {
    let mut all = Staged::default();
    outputs.into_iter().for_each(|staged| all.join(staged));
    let (mut places, mut folders) = (BTreeSet::new(), BTreeSet::new());
    for StagedFile { name, draft, input } in &all.files {
        let folder = folder_of(&draft.target);
        if !places.insert((folder.canonicalize().ok(), draft.target.file_name())) {
            return Err(Error::invalid(name, "two outputs have this name; give each its own"));
        }
        input.iter().try_for_each(|input| input.check(name))?;
        folders.insert(folder);
    }
    rename(&all)?;
    folders.into_iter().for_each(sync_folder);
    Ok(())
}

fn rename(staged: &Staged) -> Result<()> {
    let mut pending = pending();
    let pending = pending.as_mut().ok_or(missing_core::Error::Cancelled)?;
    for path in staged.outdated.iter().filter(|path| path.exists()) {
        fs::remove_file(path).map_err(Error::writing(&path.display().to_string()))?;
    }
    for StagedFile { name, draft, input } in &staged.files {
        fs::rename(&draft.path, &draft.target).map_err(Error::writing(name))?;
        pending.remove(&draft.path);
        input.iter().for_each(Stamp::renew);
    }
    Ok(())
}

/// Makes a rename outlast a loss of power. The output is in place by now, and some systems cannot
/// open or sync a folder, so a failure is no error.
pub(crate) fn sync_folder(folder: &Path) {
    if let Err(error) = File::open(folder).and_then(|folder| folder.sync_all()) {
        tracing::debug!(%error, ?folder, "the folder is not synced");
    }
}
