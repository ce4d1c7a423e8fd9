//! Every path here lies in a temporary folder, and every descriptor is the test's own.

use std::env;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use ascend_ops_io::output::{Staged, commit, ensure_distinct, ensure_writable, same_file, write};
use tempfile::tempdir;

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn link_to_descriptor(folder: &Path, file: &impl AsRawFd) -> PathBuf {
    let link = folder.join("link");
    symlink(format!("/proc/self/fd/{}", file.as_raw_fd()), &link).unwrap();
    link
}

#[test]
fn a_file_is_replaced_through_its_link_and_keeps_its_mode() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("file");
    let link = folder.path().join("link");
    symlink("file", &link).unwrap();
    write(&link, "first").unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o662)).unwrap();
    let opened_before = File::open(&file).unwrap();

    write(&link, "second").unwrap();
    assert_eq!(text(&file), "second");
    assert_eq!(io::read_to_string(opened_before).unwrap(), "first");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o662);
    assert!(link.is_symlink());
    assert_eq!(names(folder.path()), ["file", "link"]);
}

/// So a signal at any moment before the commit leaves nothing to clean up.
#[test]
fn nothing_has_a_name_before_the_commit() {
    let folder = tempdir().unwrap();
    let old = folder.path().join("old");
    fs::write(&old, "kept").unwrap();
    let stage = |name: &str| {
        Staged::write(&folder.path().join(name), |out| {
            out.write_all(&[b'x'; 100_000])?;
            assert_eq!(names(folder.path()), ["old"]);
            io::Result::Ok(())
        })
    };
    let staged = [stage("old").unwrap(), stage("new").unwrap()];
    assert_eq!(text(&old), "kept");
    commit(staged).unwrap();
    assert_eq!(names(folder.path()), ["new", "old"]);
    assert_eq!(text(&old).len(), 100_000);
}

/// The files past the limit get hidden names, as all do on a file system without unnamed files.
#[test]
fn a_set_may_outnumber_the_descriptors() {
    const IS_LIMITED: &str = "ASCEND_OPS_TEST_IS_LIMITED";
    if env::var_os(IS_LIMITED).is_none() {
        let script = r#"ulimit -n 32 && exec "$0" a_set_may_outnumber_the_descriptors"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).arg(env::current_exe().unwrap());
        let printed = shell.env(IS_LIMITED, "1").output().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        return assert!(printed.contains("ok. 1 passed"), "{printed}");
    }
    let folder = tempdir().unwrap();
    let all: Vec<String> = (10..50).map(|number| number.to_string()).collect();
    let stage = |name: &String| {
        Staged::write(&folder.path().join(name), |out| write!(out, "{name}")).unwrap()
    };
    drop(all.iter().map(stage).collect::<Vec<_>>());
    assert!(names(folder.path()).is_empty());
    commit(all.iter().map(stage)).unwrap();
    assert_eq!(names(folder.path()), all);
    assert_eq!(text(&folder.path().join("49")), "49");
}

#[test]
fn folders_are_made_by_the_commit() {
    let folder = tempdir().unwrap();
    let stage = |name: &str| {
        Staged::write_with_folders(&folder.path().join(name), |out| out.write_all(b"new"))
    };
    let staged = [stage("a/b/x").unwrap(), stage("a/b/y").unwrap()];
    assert!(names(folder.path()).is_empty());
    commit(staged).unwrap();
    assert_eq!(names(&folder.path().join("a/b")), ["x", "y"]);
    assert!(stage("a/b/x/inside-a-file").is_err());
    assert!(stage("a/b").is_err());
}

#[test]
fn a_failed_write_changes_nothing() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "kept").unwrap();
    let result = Staged::write(&path, |out| {
        out.write_all(b"half").unwrap();
        Err("no more")
    });
    let expected = format!("cannot write {}: no more", path.display());
    assert_eq!(result.err().unwrap().to_string(), expected);
    assert_eq!(text(&path), "kept");
    assert_eq!(names(folder.path()), ["file"]);
}

#[test]
fn a_log_that_is_open_for_appending_keeps_its_lines() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("log");
    fs::write(&path, "earlier\n").unwrap();
    let mut log = File::options().append(true).open(&path).unwrap();
    let link = link_to_descriptor(folder.path(), &log);
    write(&link, "report\n").unwrap();
    log.write_all(b"later\n").unwrap();
    assert_eq!(text(&path), "earlier\nreport\nlater\n");
    assert!(link.is_symlink());
}

#[test]
fn an_unlinked_file_is_written_at_its_descriptors_position() {
    let folder = tempdir().unwrap();
    let mut file = tempfile::tempfile_in(folder.path()).unwrap();
    let link = link_to_descriptor(folder.path(), &file);
    file.write_all(b"earlier\n").unwrap();
    write(&link, "report\n").unwrap();
    file.write_all(b"later\n").unwrap();
    file.rewind().unwrap();
    assert_eq!(
        io::read_to_string(file).unwrap(),
        "earlier\nreport\nlater\n"
    );
    assert_eq!(names(folder.path()), ["link"]);
    assert!(link.is_symlink());
}

#[test]
fn a_log_of_another_process_is_appended_to() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("log");
    fs::write(&path, "earlier\n").unwrap();
    let log = File::options().append(true).open(&path).unwrap();
    let mut command = Command::new("cat");
    let mut child = command.stdin(Stdio::piped()).stdout(log).spawn().unwrap();
    let link = folder.path().join("link");
    symlink(format!("/proc/{}/fd/1", child.id()), &link).unwrap();
    write(&link, "report\n").unwrap();
    child.wait().unwrap();
    assert_eq!(text(&path), "earlier\nreport\n");
}

#[test]
fn pipes_are_written_through() {
    let folder = tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    assert!(
        Command::new("mkfifo")
            .arg(&fifo)
            .status()
            .unwrap()
            .success()
    );
    // This would block if it opened the pipe, which has no reader yet.
    ensure_writable(&fifo).unwrap();
    thread::scope(|scope| {
        let reader = scope.spawn(|| text(&fifo));
        write(&fifo, "report").unwrap();
        assert_eq!(reader.join().unwrap(), "report");
    });
    assert!(fifo.metadata().unwrap().file_type().is_fifo());

    let (mut reader, writer) = io::pipe().unwrap();
    let link = link_to_descriptor(folder.path(), &writer);
    write(&link, "report").unwrap();
    let mut received = [0; 6];
    reader.read_exact(&mut received).unwrap();
    assert_eq!(&received, b"report");
    drop(reader);
    write(&link, "nobody reads this").unwrap();
}

#[test]
fn what_cannot_be_written_is_refused_with_its_cause() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::write(at("golden"), "kept").unwrap();
    fs::set_permissions(at("golden"), Permissions::from_mode(0o444)).unwrap();
    symlink("golden", at("alias")).unwrap();
    symlink("loop", at("loop")).unwrap();
    fs::create_dir(at("folder")).unwrap();
    fs::write(at("input"), "kept").unwrap();
    let input = File::open(at("input")).unwrap();
    link_to_descriptor(folder.path(), &input);
    for (name, cause) in [
        ("golden", "it is read-only"),
        ("alias", "it is read-only"),
        ("link", "it is read-only"),
        ("folder", "it is a folder"),
        ("new/", "it names a folder"),
        ("missing/file", "there is no folder"),
        ("loop", "symbolic links"),
    ] {
        for result in [ensure_writable(&at(name)), write(&at(name), "new")] {
            let message = result.unwrap_err().to_string();
            assert!(message.contains(cause), "{name}: {message}");
        }
    }
    assert_eq!(text(&at("golden")), "kept");
    assert_eq!(text(&at("input")), "kept");
}

#[test]
fn every_spelling_of_a_file_is_recognised() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    fs::create_dir_all(at("sub/deep")).unwrap();
    symlink("sub/deep", at("shortcut")).unwrap();
    symlink("z", at("alias")).unwrap();
    let check = || {
        for same in [
            "./z",
            "sub/../z",
            "unmade/../z",
            "alias",
            "shortcut/../../z",
        ] {
            assert!(same_file(&at(same), &at("z")), "{same}");
        }
        for other in ["y", "sub/z", "shortcut/../z"] {
            assert!(!same_file(&at(other), &at("z")), "{other}");
        }
    };
    check();
    fs::write(at("z"), "").unwrap();
    check();
    fs::hard_link(at("z"), at("hard")).unwrap();
    assert!(same_file(&at("hard"), &at("z")));
}

#[test]
fn an_output_may_share_only_a_stream() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let log = File::create(at("log")).unwrap();
    link_to_descriptor(folder.path(), &log);
    let problem = |outputs: [&str; 2], input: &str| {
        let result = ensure_distinct(&outputs.map(at), &[at(input)]);
        result.err().map(|error| error.problem)
    };
    let also =
        |role: &str, name: &str| Some(format!("it is also the {role} {}", at(name).display()));
    assert_eq!(problem(["a", "b"], "log"), None);
    assert_eq!(problem(["link", "link"], "a"), None);
    assert_eq!(problem(["a", "sub/../a"], "b"), also("output", "a"));
    assert_eq!(problem(["link", "log"], "a"), also("output", "link"));
    assert_eq!(problem(["a", "log"], "link"), also("input", "link"));
    assert_eq!(problem(["a", "link"], "log"), also("input", "log"));
}
