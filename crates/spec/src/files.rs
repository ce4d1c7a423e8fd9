//! Specs on disk.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::check::{ensure_small, link};
use crate::error::Error;
use crate::model::Spec;
use crate::parse::parse_file;

/// Reads and checks every `.yaml` or `.yml` file in `folder`.
pub fn read_folder(folder: &Path) -> Result<Vec<Spec>, Error> {
    let mut specs = read_unlinked(folder)?;
    link(&mut specs)?;
    Ok(specs)
}

/// Reads the specs of every folder in `parent`, and checks them as one set.
pub fn read_groups(parent: &Path) -> Result<Vec<Spec>, Error> {
    let mut specs = Vec::new();
    for folder in sorted_entries(parent)?.iter().filter(|path| path.is_dir()) {
        specs.extend(read_unlinked(folder)?);
    }
    link(&mut specs)?;
    Ok(specs)
}

/// Reads each path, which is a spec's file or a folder of them, and checks all as one set. A file
/// that comes up twice counts once.
pub fn read_paths(paths: &[PathBuf]) -> Result<Vec<Spec>, Error> {
    let mut specs = Vec::new();
    let mut seen = BTreeSet::new();
    for path in paths {
        let files = if path.is_dir() {
            files_in(path)?
        } else {
            vec![path.clone()]
        };
        for file in &files {
            if seen.insert(fs::canonicalize(file).map_err(Error::io(file))?) {
                specs.extend(parse_file(file, &read_text(file)?)?);
            }
        }
    }
    link(&mut specs)?;
    Ok(specs)
}

fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(Error::io(folder))?;
    paths.sort();
    Ok(paths)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files = sorted_entries(folder)?;
    files.retain(|file| is_spec(file));
    if files.is_empty() {
        return Err(Error::io(folder)(std::io::Error::other(
            "it holds no .yaml file",
        )));
    }
    Ok(files)
}

fn read_unlinked(folder: &Path) -> Result<Vec<Spec>, Error> {
    let mut specs = Vec::new();
    for file in &files_in(folder)? {
        specs.extend(parse_file(file, &read_text(file)?)?);
    }
    Ok(specs)
}

/// Editors leave hidden files beside the ones that they have open.
fn is_spec(file: &Path) -> bool {
    let hidden = file
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !hidden
        && file.extension().is_some_and(|extension| {
            extension.eq_ignore_ascii_case("yaml") || extension.eq_ignore_ascii_case("yml")
        })
}

pub(crate) fn read_text(file: &Path) -> Result<String, Error> {
    let size = fs::metadata(file).map_err(Error::io(file))?.len();
    ensure_small(size).map_err(|fault| fault.in_file(file))?;
    fs::read_to_string(file).map_err(Error::io(file))
}
