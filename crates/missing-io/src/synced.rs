//! A file that goes to the disk while it is still being written, so that the last sync is short.

use std::fs::File;
use std::io::{self, Write};
use std::thread::{self, JoinHandle};

const BYTES_BETWEEN_SYNCS: usize = 8 << 20;

pub(crate) struct SyncedFile {
    file: File,
    unsynced_bytes: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

impl SyncedFile {
    pub fn new(file: File) -> Self {
        Self { file, unsynced_bytes: 0, syncing: None }
    }

    /// Returns once all is on the disk.
    pub fn sync(mut self) -> io::Result<()> {
        self.wait()?;
        self.file.sync_all()
    }

    /// The system reports a failed sync only once, so no outcome may be dropped.
    fn wait(&mut self) -> io::Result<()> {
        self.syncing
            .take()
            .map_or(Ok(()), |syncing| syncing.join().unwrap_or_else(|_| Err(io::ErrorKind::Other.into())))
    }
}

impl Write for SyncedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced_bytes >= BYTES_BETWEEN_SYNCS && self.syncing.as_ref().is_none_or(JoinHandle::is_finished) {
            self.wait()?;
            let file = self.file.try_clone()?;
            (self.syncing, self.unsynced_bytes) = (thread::Builder::new().spawn(move || file.sync_data()).ok(), 0);
        }
        self.file.write(bytes).inspect(|written| self.unsynced_bytes += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
