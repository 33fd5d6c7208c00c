//! A scratch folder to run the binary in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A fresh folder that holds a copy of `fixtures/`.
pub struct Workdir(TempDir);

/// What one call did.
#[derive(Debug)]
pub struct Ran {
    /// The arguments, as they were given.
    pub line: String,
    /// The exit code.
    pub code: i32,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

/// The root of the repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

impl Workdir {
    /// Makes the folder.
    #[allow(clippy::new_without_default, reason = "it makes a folder")]
    pub fn new() -> Self {
        let dir = Self(TempDir::new().unwrap());
        copy_folder(&repository().join("fixtures"), &dir.path("fixtures"));
        dir
    }

    /// The full path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// The text of a file.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The bytes of a file.
    #[track_caller]
    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Whether a file exists.
    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// The names in the folder apart from `fixtures`, sorted.
    pub fn listing(&self) -> Vec<String> {
        let names = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.filter(|name| name != "fixtures").collect();
        names.sort();
        names
    }

    /// The call of `missing` with these arguments; single quotes keep spaces within one.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_missing"));
        command.args(words(line)).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a call, whatever its exit code.
    pub fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    /// Runs a call with this text on standard input.
    pub fn pipe(&self, line: &str, input: &str) -> Ran {
        let mut child = self.command(line).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A call that fails need not read its input.
            scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            line: line.into(),
            code: output.status.code().unwrap(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Runs a call that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Ran {
        let ran = self.run(line);
        assert_eq!(ran.code, 0, "{}", ran.transcript());
        ran
    }

    /// Runs a call that must be refused with exit code 2, and returns its message.
    #[track_caller]
    pub fn fails(&self, line: &str) -> String {
        let ran = self.run(line);
        assert_eq!(ran.code, 2, "{}", ran.transcript());
        ran.stderr
    }

    /// The same after a shell command that sets a limit, such as `ulimit -f 1`.
    #[cfg(unix)]
    #[track_caller]
    pub fn fails_under(&self, limit: &str, line: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limit}; exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_missing")]).args(words(line));
        let output = shell.current_dir(self.0.path()).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(2), "{line}: {message}");
        message
    }
}

impl Ran {
    /// Standard output as JSON.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The call as it would look in a terminal, for a golden output.
    pub fn transcript(&self) -> String {
        let exit = if self.code == 0 { String::new() } else { format!("[exit {}]\n", self.code) };
        format!("$ missing {}\n{}{}{exit}", self.line, self.stdout, self.stderr)
    }
}

fn words(line: &str) -> Vec<String> {
    let part = |(nth, part): (usize, &str)| match nth % 2 {
        0 => part.split_whitespace().map(str::to_owned).collect(),
        _ => vec![part.to_owned()],
    };
    line.split('\'').enumerate().flat_map(part).collect()
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

/// Whether `cargo xtask` asks the test to write what it checks.
pub fn is_updating_goldens() -> bool {
    std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always")
}
