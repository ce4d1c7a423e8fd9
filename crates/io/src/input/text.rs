//! Text from files, and the names of files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Problem, ReadError, require};

/// Reads UTF-8, without its byte order mark.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String, ReadError> {
    let read = || -> Result<String, Problem> {
        let mut bytes = Vec::new();
        let mut limited = File::open(path)?.take(max_bytes + 1);
        require!(
            limited.read_to_end(&mut bytes)? as u64 <= max_bytes,
            "it is larger than the limit of {max_bytes} bytes"
        );
        let mut text =
            String::from_utf8(bytes).map_err(|error| format!("save it as UTF-8: {error}"))?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    };
    read().map_err(|problem| ReadError::new(path, problem))
}

/// Text from a file, with control characters spelled out so that a terminal does not obey them.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// The last part of a path, for messages.
pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// The name of a tensor that has a file to itself.
pub fn file_stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

/// The file that an index names, which must not lie outside the index's folder.
pub(super) fn listed_file(index: &Path, name: &str) -> Result<PathBuf, Problem> {
    use std::path::Component::{CurDir, Normal};
    let mut parts = Path::new(name).components();
    require!(
        parts.all(|part| matches!(part, Normal(_) | CurDir)),
        "it lists {name}, which is outside its folder"
    );
    let normalised: PathBuf = Path::new(name)
        .components()
        .filter(|part| *part != CurDir)
        .collect();
    Ok(index.with_file_name(normalised))
}
