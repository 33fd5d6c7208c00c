//! Notices that a file has changed since it was read.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use crate::{Error, Result};

/// What changes when a file is written to or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Version {
    length: u64,
    modified: Option<SystemTime>,
    inode: u64,
}

impl Version {
    pub fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(file);
        #[cfg(not(unix))]
        let inode = 0;
        Self { length: file.len(), modified: file.modified().ok(), inode }
    }
}

/// A file, and the version of it that may be replaced.
#[derive(Clone, Debug)]
pub(crate) struct Stamp {
    path: PathBuf,
    version: Arc<Mutex<Option<Version>>>,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let stamp = Self { path: path.canonicalize().ok()?, version: Arc::default() };
        stamp.renew();
        Some(stamp)
    }

    pub fn is_of(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| path == self.path)
    }

    /// Accepts the file as it is now, as after our own writing.
    pub fn renew(&self) {
        *self.version.lock().unwrap_or_else(PoisonError::into_inner) = self.present();
    }

    pub fn check(&self, name: &str) -> Result<()> {
        let is_same = *self.version.lock().unwrap_or_else(PoisonError::into_inner) == self.present();
        if is_same { Ok(()) } else { Err(changed(name)) }
    }

    fn present(&self) -> Option<Version> {
        self.path.metadata().ok().as_ref().map(Version::of)
    }
}

pub(crate) fn changed(name: &str) -> Error {
    Error::invalid(name, "the file changed after it was read, so nothing is written; run the command again")
}
