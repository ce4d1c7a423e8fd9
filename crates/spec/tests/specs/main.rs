//! Reading specs: what is taken, what is refused and where, and what editors and the manual say.

mod emulated;
mod extends;
mod families;
mod format_1;
mod format_2;
mod inherited;
mod manual;
mod schema;

use std::fs;
use std::path::{Path, PathBuf};

use ascend_ops_spec::model::Spec;
use ascend_ops_spec::{Error, read_folder};

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

fn read(files: &[(&str, &[u8])]) -> Result<Vec<Spec>, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    read_folder(folder.path())
}

fn fault(text: &str) -> (usize, usize, String) {
    match read(&[("scale.yaml", text.as_bytes())]) {
        Err(Error::Spec {
            file,
            line,
            column,
            message,
            ..
        }) if file.ends_with("scale.yaml") => (line, column, message),
        other => panic!("expected a fault in the spec, got {:?}", other.map(drop)),
    }
}

/// Each mistake is some text of `spec`, its replacement, and part of the message. In the replacement,
/// `^` marks where the error must point.
#[track_caller]
fn assert_located(spec: &str, mistakes: &[(&str, &str, &str)]) {
    read(&[("scale.yaml", spec.as_bytes())]).unwrap();
    let mut missed = Vec::new();
    for (right, wrong, expected) in mistakes {
        assert!(spec.contains(right), "{right}");
        let marked = spec.replacen(right, wrong, 1);
        let before = marked.split('^').next().unwrap();
        let place = (
            before.matches('\n').count() + 1,
            before.rsplit('\n').next().unwrap().len() + 1,
        );
        let (line, column, message) = fault(&marked.replace('^', ""));
        if (line, column) != place || !message.contains(expected) {
            missed.push(format!(
                "{wrong}: wanted {place:?}, got {line}:{column}: {message}"
            ));
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}
