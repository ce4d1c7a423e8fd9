//! Specs on disk.

use std::fs;
use std::path::{Path, PathBuf};

use crate::check::{ensure_small, link, parse};
use crate::error::Error;
use crate::model::Spec;

/// Reads and checks every `.yaml` or `.yml` file in `folder`.
pub fn read_folder(folder: &Path) -> Result<Vec<Spec>, Error> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(Error::io(folder))?;
    files.retain(|file| is_spec(file));
    files.sort();
    if files.is_empty() {
        return Err(Error::io(folder)(std::io::Error::other(
            "it holds no .yaml file",
        )));
    }
    let mut specs = files
        .iter()
        .map(|file| parse(file, &read_text(file)?))
        .collect::<Result<Vec<_>, _>>()?;
    link(&mut specs)?;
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

fn read_text(file: &Path) -> Result<String, Error> {
    let size = fs::metadata(file).map_err(Error::io(file))?.len();
    ensure_small(size).map_err(|fault| fault.in_file(file))?;
    fs::read_to_string(file).map_err(Error::io(file))
}
