//! An output on its way: a draft of a file, or a pipe or a device.

use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::draft::{Draft, folder_of};
use crate::staged::Staged;
use crate::synced::SyncedFile;
use crate::{Error, Result};

const MOST_LINKS: usize = 40;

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

    /// Whether what is written to a path appears only when it is committed.
    pub fn is_drafted(path: &Path) -> bool {
        replaceable(path).is_some()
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

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(Error::writing(&self.name))
    }

    pub fn failed(&self, error: impl ToString) -> Error {
        Error::failed_writing(&self.name, error)
    }

    pub fn finish(self) -> Result<Staged> {
        let draft = match self.sink {
            Sink::Draft(file, draft) => file.sync().map(|()| Some(draft)),
            Sink::Direct(mut writer) => writer.flush().map(|()| None),
        };
        let draft = draft.map_err(Error::writing(&self.name))?;
        Ok(Staged::of(self.name, draft))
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
