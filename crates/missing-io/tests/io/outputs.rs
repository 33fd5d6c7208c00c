//! An output appears whole or not at all.

use std::fs;

use missing_core::Revision;
use missing_io::{Destination, Source, commit_all, stage_bytes};

use crate::support::*;

#[test]
fn nothing_changes_before_the_commit() {
    let folder = tempfile::tempdir().unwrap();
    let (old, new) = (folder.path().join("old"), folder.path().join("new"));
    fs::write(&old, "before").unwrap();
    let stage = || vec![stage_bytes(&old, b"after").unwrap(), stage_bytes(&new, b"fresh").unwrap()];
    drop(stage());
    assert_eq!((fs::read_to_string(&old).unwrap().as_str(), folder.path().read_dir().unwrap().count()), ("before", 1));
    commit_all(stage()).unwrap();
    assert_eq!([&old, &new].map(|path| fs::read_to_string(path).unwrap()), ["after", "fresh"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn two_outputs_cannot_share_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let staged = ["a", "./a"].map(|name| stage_bytes(&folder.path().join(name), b"x").unwrap());
    assert_mentions(&commit_all(staged.into()).unwrap_err().to_string(), &["two outputs"]);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn an_unwritable_output_is_refused_before_the_work() {
    let folder = tempfile::tempdir().unwrap();
    for (name, step) in [
        ("absent/out.csv", "create its folder"),
        ("", "not a folder"),
        ("out.arff", ".csv"),
        ("out.csv.xz", ".csv"),
        ("out.parquet.gz", "only text"),
    ] {
        let path = folder.path().join(name);
        let message = Destination::new(&path).check(&Source::Stdin).unwrap_err().to_string();
        assert_mentions(&message, &[path.to_str().unwrap(), step]);
        assert!(!message.contains(".missing-"), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_modes_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [file, link, plain, fresh] = ["file", "link", "plain", "fresh"].map(|name| folder.path().join(name));
    fs::write(&file, "before").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("file", &link).unwrap();
    stage_bytes(&link, b"after").unwrap().commit().unwrap();
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((link.is_symlink(), fs::read_to_string(&file).unwrap().as_str(), mode(&file)), (true, "after", 0o640));
    fs::write(&plain, "").unwrap();
    stage_bytes(&fresh, b"").unwrap().commit().unwrap();
    assert_eq!(mode(&fresh), mode(&plain));
}

#[cfg(target_os = "linux")]
#[test]
fn a_pipe_is_written_directly_and_its_end_is_recognised() {
    use std::os::fd::AsRawFd;

    use missing_io::Format;
    for (format, start) in [(Format::Csv, b"a\n1\n"), (Format::Arrow, b"ARRO")] {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let destination =
            Destination { path: Some(format!("/dev/fd/{}", writer.as_raw_fd()).into()), format: Some(format) };
        let listener = std::thread::spawn(move || {
            let mut start = [0; 4];
            std::io::Read::read_exact(&mut reader, &mut start).map(|()| start)
        });
        let error = csv("a\n1\n").write(&Revision::keeping(vec![0; 200_000]), &destination).unwrap_err();
        assert!(error.is_closed_pipe(), "{error}");
        assert_eq!(&listener.join().unwrap().unwrap(), start);
    }
}

#[test]
fn a_file_that_changed_since_it_was_read_is_not_replaced() {
    for name in ["a.csv", "a.parquet", "a.xlsx", "a.sav"] {
        let folder = tempfile::tempdir().unwrap();
        let (path, other) = (folder.path().join(name), written(&csv("a\n1\n2\n3\n"), &Revision::default(), name));
        fs::write(&path, written(&csv("a\n1\n"), &Revision::default(), name)).unwrap();
        let document =
            missing_io::Document::read(&Source::new(&path), &Default::default(), &Default::default()).unwrap();
        let stage = || document.stage(&Revision::default(), &Destination::new(&path)).unwrap();
        // Our own writing is no such change.
        stage().commit().and_then(|()| stage().commit()).unwrap();
        let staged = stage();
        fs::write(&path, &other).unwrap();
        assert_mentions(&staged.commit().unwrap_err().to_string(), &[name, "changed after it was read"]);
        assert!(fs::read(&path).unwrap() == other && folder.path().read_dir().unwrap().count() == 1);
    }
}
