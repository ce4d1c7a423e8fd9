//! The user's files stay as they are.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::{CLIENT, emulate, finish};

#[test]
fn a_program_that_closes_its_descriptors_gets_nothing_of_ours_in_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    fs::write(folder.path().join("own"), "its data").unwrap();
    let mut command = emulate(&["--trace", "trace", "--", &CLIENT, "reopen", "own"]);
    assert_eq!(finish(command.current_dir(&folder)).status, 0);
    assert_eq!(read("own"), "its data");
    assert!(read("trace").contains("aclnnRmsNorm"));
}

#[test]
fn a_trace_replaces_only_a_trace_that_may_be_written() {
    let trace = "{\"version\": 1, \"call\": \"aclnnNeg\", \"args\": []}\n";
    for (contents, mode, cause) in [
        ("echo hello\n", 0o644, "other than a trace"),
        ("{\"version\": 1}\n", 0o644, "other than a trace"),
        (trace, 0o444, "read-only"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("script");
        fs::write(&file, contents).unwrap();
        fs::set_permissions(&file, Permissions::from_mode(mode)).unwrap();
        let run =
            finish(emulate(&["--trace", "./script", "--", "sh", "script"]).current_dir(&folder));
        assert!(
            run.status == 2 && run.stderr.contains(cause),
            "{}",
            run.stderr
        );
        assert_eq!(fs::read_to_string(file).unwrap(), contents);
    }
}

#[test]
fn a_trace_to_standard_output_is_appended_to_its_log() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log");
    fs::write(&log, "earlier\n").unwrap();
    symlink("/proc/self/fd/1", folder.path().join("out")).unwrap();
    let mut command = emulate(&["--trace", "out", "--", &CLIENT, "normalise"]);
    command.stdout(File::options().append(true).open(&log).unwrap());
    assert_eq!(finish(command.current_dir(&folder)).status, 0);
    let text = fs::read_to_string(log).unwrap();
    assert!(
        text.starts_with("earlier\n{") && text.contains("aclnnRmsNorm"),
        "{text}"
    );
}

#[test]
fn a_trace_reaches_a_reader_who_opened_the_file_before_the_run() {
    let trace = tempfile::NamedTempFile::new().unwrap();
    let path = trace.path().to_str().unwrap();
    let run = finish(&mut emulate(&["--trace", path, "--", &CLIENT, "normalise"]));
    assert_eq!(run.status, 0);
    assert!(io::read_to_string(trace).unwrap().contains("aclnnRmsNorm"));
}
