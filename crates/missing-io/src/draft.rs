//! Temporary files and folders beside those that they will replace, and their removal on a signal.

use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The drafts that exist now; `None` once the process is being stopped.
static PENDING: Mutex<Pending> = Mutex::new(Some(BTreeSet::new()));

type Pending = Option<BTreeSet<PathBuf>>;

/// While this is held, no signal removes a draft.
pub(crate) fn pending() -> MutexGuard<'static, Pending> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every output that is not yet committed, for a handler of Ctrl-C that then exits.
/// A commit under way ends first, and no later one takes place.
pub fn remove_pending_files() {
    remove_all(&mut pending());
}

/// The same for a caller that cannot wait, since its own thread may be starting or committing an
/// output. Nothing is removed then.
pub fn try_remove_pending_files() {
    if let Ok(mut pending) = PENDING.try_lock() {
        remove_all(&mut pending);
    }
}

fn remove_all(pending: &mut Pending) {
    pending.take().iter().flatten().for_each(|path| remove(path));
}

fn remove(path: &Path) {
    // Nothing more can be done for a draft that will not go.
    let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}

/// A temporary file or folder. Dropping it removes it, unless it has been renamed.
#[derive(Debug)]
pub(crate) struct Draft {
    pub path: PathBuf,
    pub target: PathBuf,
}

impl Draft {
    /// A file with the mode and the owner of the one that it will replace.
    pub fn beside(target: PathBuf) -> io::Result<(File, Self)> {
        // A rename would replace a read-only file, so ask whether it may be written.
        let existing = match OpenOptions::new().append(true).open(&target) {
            Ok(file) => Some(file.metadata()?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let (file, draft) = Self::new(target, |path| {
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, if existing.is_some() { 0o600 } else { 0o666 });
            options.write(true).create_new(true).open(path)
        })?;
        if let Some(existing) = existing {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only a privileged user can give a file away; others keep at least its group.
                let _ = fchown(&file, Some(existing.uid()), Some(existing.gid()))
                    .or_else(|_| fchown(&file, None, Some(existing.gid())));
            }
            file.set_permissions(existing.permissions())?;
        }
        Ok((file, draft))
    }

    pub fn folder_beside(target: PathBuf) -> io::Result<Self> {
        Ok(Self::new(target, |path| fs::create_dir(path))?.1)
    }

    fn new<T>(target: PathBuf, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let mut pending = pending();
        let pending = pending.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        let (made, path) = tempfile::Builder::new()
            .prefix(".missing-")
            .suffix(".tmp")
            .disable_cleanup(true)
            .make_in(folder_of(&target), create)?
            .into_parts();
        pending.insert(path.to_path_buf());
        Ok((made, Self { path: path.to_path_buf(), target }))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if pending().as_mut().is_some_and(|pending| pending.remove(&self.path)) {
            remove(&self.path);
        }
    }
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
