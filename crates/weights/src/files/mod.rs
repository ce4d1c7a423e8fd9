//! Finding the safetensors files of a checkpoint.

mod header;

pub(crate) use header::{Entry, TensorFile};

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

use crate::{Error, Result};

const INDEX_SUFFIX: &str = ".safetensors.index.json";
const MAX_INDEX_BYTES: u64 = 100_000_000;

/// The files of one side.
pub(crate) struct Listing {
    pub files: Vec<PathBuf>,
    pub index: Option<Index>,
}

/// The tensors that an index promises, by file.
pub(crate) struct Index {
    pub path: PathBuf,
    promised: BTreeMap<PathBuf, Vec<String>>,
}

impl Listing {
    /// Takes a safetensors file, an index, or a folder. A folder's index defines its scope.
    pub fn of(path: &Path) -> Result<Self> {
        let failed = |error: io::Error| Error::file(path, error);
        if !fs::metadata(path).map_err(failed)?.is_dir() {
            return if has_suffix(path, ".json") {
                Self::indexed(path)
            } else {
                Ok(Self {
                    files: vec![path.to_owned()],
                    index: None,
                })
            };
        }
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(failed)?;
        // macOS leaves a hidden `._name` beside each file that it copies.
        entries.retain(|entry| !file_name(entry).starts_with('.'));
        entries.sort();
        let indexes: Vec<&PathBuf> = entries
            .iter()
            .filter(|entry| has_suffix(entry, INDEX_SUFFIX))
            .collect();
        match indexes[..] {
            [] => {}
            [index] => return Self::indexed(index),
            [first, second, ..] => {
                let (first, second) = (file_name(first), file_name(second));
                return Err(Error::file(
                    path,
                    format!("it holds both {first} and {second}: give the path of one"),
                ));
            }
        }
        entries.retain(|entry| has_suffix(entry, ".safetensors"));
        if entries.is_empty() {
            return Err(Error::file(
                path,
                "it holds no .safetensors file (.bin, .pt and .distcp files need unpickling, and \
                 are not read)",
            ));
        }
        Ok(Self {
            files: entries,
            index: None,
        })
    }

    fn indexed(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Document {
            weight_map: BTreeMap<String, String>,
        }

        let text = read_text(path, MAX_INDEX_BYTES)?;
        let document: Document = serde_json::from_str(&text).map_err(|error| {
            Error::file(path, format!("it is not a safetensors index: {error}"))
        })?;
        let mut promised = BTreeMap::<String, Vec<String>>::new();
        for (tensor, file) in document.weight_map {
            promised.entry(file).or_default().push(tensor);
        }
        let stays_inside = |file: &str| {
            Path::new(file)
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        if let Some(file) = promised.keys().find(|file| !stays_inside(file)) {
            return Err(Error::file(
                path,
                format!("it lists {file}, which is outside its folder"),
            ));
        }
        let beside = |(file, tensors): (String, _)| (path.with_file_name(file), tensors);
        let promised: BTreeMap<PathBuf, _> = promised.into_iter().map(beside).collect();
        let files = promised.keys().cloned().collect();
        Ok(Self {
            files,
            index: Some(Index {
                path: path.to_owned(),
                promised,
            }),
        })
    }

    /// Refuses a file that lacks a tensor which the index says it has.
    pub fn require_promised(&self, file: &TensorFile, entries: &[Entry]) -> Result<()> {
        let Some(index) = &self.index else {
            return Ok(());
        };
        let promised = index.promised.get(&file.path);
        let present: BTreeSet<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
        match promised
            .into_iter()
            .flatten()
            .find(|name| !present.contains(name.as_str()))
        {
            Some(name) => Err(Error::file(
                &file.path,
                format!(
                    "it lacks {name}, which {} says it has",
                    file_name(&index.path)
                ),
            )),
            None => Ok(()),
        }
    }

    /// Names the files that a numbered series lacks, as far as the others' names tell.
    pub fn gaps_in_numbering(&self) -> Vec<String> {
        let (mut ranks, mut parts, mut last_part) = (BTreeSet::new(), BTreeSet::new(), 0);
        for name in self.files.iter().map(|file| file_name(file)) {
            let words: Vec<&str> = name.split(['-', '.']).collect();
            let number = |word: &str| word.parse::<u16>().ok();
            match words[..] {
                ["shard", rank, ..] => ranks.extend(number(rank)),
                [.., part, "of", count, _] => {
                    parts.extend(number(part));
                    last_part = last_part.max(number(count).unwrap_or(0));
                }
                _ => {}
            }
        }
        let last_rank = ranks.last().copied().unwrap_or(0);
        let absent_ranks = (1..last_rank).filter(|rank| !ranks.contains(rank));
        let absent_parts = (1..=last_part).filter(|part| !parts.contains(part));
        absent_ranks
            .map(|rank| format!("there is no file shard-{rank:05}-*, from rank {}", rank - 1))
            .chain(
                absent_parts.map(|part| {
                    format!("there is no file *-{part:05}-of-{last_part:05}.safetensors")
                }),
            )
            .take(16)
            .collect()
    }
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn has_suffix(path: &Path, suffix: &str) -> bool {
    file_name(path).to_ascii_lowercase().ends_with(suffix)
}

/// Reads UTF-8, without its byte order mark.
pub(crate) fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes));
    if read.map_err(|error| Error::file(path, error))? as u64 > max_bytes {
        return Err(Error::file(
            path,
            format!("it is larger than the limit of {max_bytes} bytes"),
        ));
    }
    let mut text = String::from_utf8(bytes)
        .map_err(|error| Error::file(path, format!("save it as UTF-8: {error}")))?;
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}
