//! Files that appear whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::synced::SyncedFile;
use crate::{Error, Result};

const MOST_LINKS: usize = 40;

/// The temporary files that exist now; `None` once the process is being stopped.
static PENDING: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

fn pending() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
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

fn remove_all(pending: &mut Option<Vec<PathBuf>>) {
    for path in pending.take().into_iter().flatten() {
        // Nothing more can be done for a file that will not go.
        let _ = fs::remove_file(path);
    }
}

/// A temporary file beside the one that it will replace.
#[derive(Debug)]
struct Draft {
    path: TempPath,
    target: PathBuf,
}

impl Draft {
    fn beside(target: PathBuf) -> io::Result<(File, Self)> {
        // A rename would replace a read-only file, so ask whether it may be written.
        let existing = match OpenOptions::new().append(true).open(&target) {
            Ok(file) => Some(file.metadata()?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let create = |path: &Path| {
            let mut options = OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, if existing.is_some() { 0o600 } else { 0o666 });
            options.write(true).create_new(true).open(path)
        };
        let mut pending = pending();
        let pending = pending.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        let (file, path) = tempfile::Builder::new()
            .prefix(".missing-")
            .suffix(".tmp")
            .make_in(folder_of(&target), create)?
            .into_parts();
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
        pending.retain(|earlier| earlier.exists());
        pending.push(path.to_path_buf());
        Ok((file, Self { path, target }))
    }
}

/// An output that is being written.
pub(crate) struct Output {
    pub name: String,
    sink: Sink,
}

enum Sink {
    Draft(SyncedFile, Draft),
    Direct(Box<dyn Write + Send>),
}

impl Output {
    pub fn stdout() -> Self {
        Self { name: "standard output".into(), sink: Sink::Direct(Box::new(io::stdout())) }
    }

    pub fn create(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let sink = match replaceable(path) {
            Some(target) => Draft::beside(target).map(|(file, draft)| Sink::Draft(SyncedFile::new(file), draft)),
            None => OpenOptions::new().append(true).open(path).map(|file| Sink::Direct(Box::new(file))),
        };
        let sink = sink.map_err(Error::writing(&name))?;
        Ok(Self { name, sink })
    }

    /// Checks that the path can be written. A pipe is not opened, since closing would end it.
    pub fn probe(path: &Path) -> Result<()> {
        replaceable(path).map_or(Ok(()), |_| Self::create(path).map(drop))
    }

    /// The same output, which drops what is left to write once the reader of its pipe has gone.
    /// An error would cost the call its other outputs.
    pub fn outliving_its_reader(self) -> Self {
        match self.sink {
            Sink::Direct(writer) => Self { sink: Sink::Direct(Box::new(UntilClosed(writer))), ..self },
            Sink::Draft(..) => self,
        }
    }

    /// A folder on the disk that the output goes to.
    pub fn scratch_folder(&self) -> PathBuf {
        match &self.sink {
            Sink::Draft(_, draft) => folder_of(&draft.target).into(),
            Sink::Direct(_) => std::env::temp_dir(),
        }
    }

    /// A nameless file in that folder.
    pub fn scratch(&self) -> Result<File> {
        tempfile::tempfile_in(self.scratch_folder()).map_err(Error::writing(&self.name))
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(Error::writing(&self.name))
    }

    /// The error for a failure that a format's writer reports. Of a failure of the system, such a
    /// writer keeps only the text.
    pub fn failed(&self, error: impl ToString) -> Error {
        let message = error.to_string();
        let code = message.rsplit_once("(os error ").and_then(|(_, code)| code.split(')').next()?.parse().ok());
        Error::writing(&self.name)(code.map_or_else(|| io::Error::other(message), io::Error::from_raw_os_error))
    }

    pub fn finish(self) -> Result<Staged> {
        let draft = match self.sink {
            Sink::Draft(file, draft) => file.sync().map(|()| Some(draft)),
            Sink::Direct(mut writer) => writer.flush().map(|()| None),
        };
        let draft = draft.map_err(Error::writing(&self.name))?;
        Ok(Staged { name: self.name, draft })
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Draft(file, _) => file,
            Sink::Direct(writer) => writer,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// A writer to which a closed pipe is no error.
struct UntilClosed(Box<dyn Write + Send>);

impl Write for UntilClosed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).or_else(|error| if_closed(error, bytes.len()))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|error| if_closed(error, ()))
    }
}

fn if_closed<T>(error: io::Error, outcome: T) -> io::Result<T> {
    if error.kind() == io::ErrorKind::BrokenPipe { Ok(outcome) } else { Err(error) }
}

/// An output that is on the disk under a temporary name. Dropping it removes it.
/// A pipe or a device has already got its bytes.
#[derive(Debug)]
#[must_use = "the output appears only when it is committed"]
pub struct Staged {
    name: String,
    draft: Option<Draft>,
}

impl Staged {
    /// Gives the output its name, in place of any file that had it.
    pub fn commit(self) -> Result<()> {
        commit_all(vec![self])
    }
}

/// Stages a file with this content. A pipe whose reader has gone is no error.
pub fn stage_bytes(path: &Path, bytes: &[u8]) -> Result<Staged> {
    let mut output = crate::Destination::new(path).open()?.outliving_its_reader();
    output.put(bytes)?;
    output.finish()
}

/// Commits several outputs, with nothing but the renames between the first and the last.
pub fn commit_all(outputs: Vec<Staged>) -> Result<()> {
    let drafts: Vec<(String, Draft)> =
        outputs.into_iter().filter_map(|staged| Some((staged.name, staged.draft?))).collect();
    let real =
        |draft: &Draft| (folder_of(&draft.target).canonicalize().ok(), draft.target.file_name().map(ToOwned::to_owned));
    for (at, (name, draft)) in drafts.iter().enumerate() {
        if drafts[..at].iter().any(|(_, earlier)| real(earlier) == real(draft)) {
            return Err(Error::invalid(name, "two outputs have this name; give each its own"));
        }
    }
    let pending = pending();
    for (name, draft) in drafts {
        if pending.is_none() {
            return Err(missing_core::Error::Cancelled.into());
        }
        draft.path.persist(&draft.target).map_err(|failure| Error::writing(&name)(failure.error))?;
    }
    Ok(())
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The file at the end of a path's links, unless it is a pipe, a device or an open descriptor.
fn replaceable(path: &Path) -> Option<PathBuf> {
    if path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()) {
        return None;
    }
    let mut target = path.to_owned();
    for _ in 0..MOST_LINKS {
        if target.starts_with("/dev/fd") || target.starts_with("/proc/self/fd") {
            return None;
        }
        let Ok(link) = target.read_link() else { break };
        target = folder_of(&target).join(link);
    }
    Some(target)
}
