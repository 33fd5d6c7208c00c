//! Finds the parts in a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Folder, PartFile, hive};
use crate::source::Input;
use crate::stamp::Stamp;
use crate::{Error, Format, ReadOptions, Result, Source};

/// Past this depth, links lead in a circle.
const MOST_LEVELS: usize = 32;

impl Folder {
    pub fn list(root: &Path, options: &ReadOptions) -> Result<Arc<Self>> {
        let name = root.display().to_string();
        let is_iceberg = root.join("metadata").read_dir().is_ok_and(|mut all| {
            all.any(|entry| entry.is_ok_and(|entry| entry.file_name().to_string_lossy().ends_with(".metadata.json")))
        });
        if is_iceberg || ["_delta_log", ".hoodie"].iter().any(|log| root.join(log).exists()) {
            let problem =
                "this is a Delta, Iceberg or Hudi table, whose log tells which files count; export it as plain Parquet";
            return Err(Error::invalid(name, problem));
        }
        let part = |path: PathBuf| {
            let whole = root.join(&path);
            PartFile { size: whole.metadata().map_or(0, |file| file.len()), stamp: Stamp::of(&whole), path }
        };
        // Spark writes an empty file for a task without rows.
        let parts: Vec<PartFile> = part_paths(root)?.into_iter().map(part).filter(|part| part.size > 0).collect();
        let Some(first) = parts.first() else {
            return Err(Error::invalid(
                name,
                "the folder holds no Parquet or CSV files; name a file, or a folder of such parts",
            ));
        };
        let format = Input::open(&Source::Path(root.join(&first.path)), options)?.format;
        let keys = hive::keys(&parts.iter().map(|part| &*part.path).collect::<Vec<_>>(), &name)?;
        Ok(Self { root: root.into(), options: options.clone(), format, parts, keys }.into())
    }
}

/// The parts, from the root: the files with the ending of one or, failing that, with none.
pub fn part_paths(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    walk(root, Path::new(""), &mut files)?;
    let is_part =
        |path: &PathBuf| Format::of_path(path).is_some_and(|format| format.is_delimited() || format == Format::Parquet);
    let (named, others): (Vec<PathBuf>, Vec<PathBuf>) = files.into_iter().partition(is_part);
    let mut parts = if named.is_empty() {
        others.into_iter().filter(|path| crate::format::ending(path).is_none()).collect()
    } else {
        named
    };
    parts.sort_by_cached_key(|path| natural(&path.to_string_lossy()));
    Ok(parts)
}

/// Names that start with a point or an underscore are a writer's own affair.
fn walk(root: &Path, below: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let folder = root.join(below);
    let name = folder.display().to_string();
    if below.components().count() > MOST_LEVELS {
        return Err(Error::invalid(
            name,
            format!("folders are nested past the limit of {MOST_LEVELS}; check their links"),
        ));
    }
    for entry in folder.read_dir().map_err(Error::reading(&name))? {
        let entry = entry.map_err(Error::reading(&name))?;
        let (own, path) = (entry.file_name(), entry.path());
        let own_text = own.to_string_lossy();
        if own_text.starts_with('.') || (own_text.starts_with('_') && !own_text.contains('=')) {
        } else if path.is_dir() {
            walk(root, &below.join(own), files)?;
        } else if path.is_file() {
            files.push(below.join(own));
        }
    }
    Ok(())
}

/// A key by which `part-2` comes before `part-10`.
fn natural(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 1 }, run.into())).collect()
}
