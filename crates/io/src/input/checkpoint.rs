//! Finding the files of a checkpoint.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::index::Index;
use super::{Contents, ReadError, dcp, file_name, read_with, safetensors, torch};

const SAFETENSORS: &str = ".safetensors";
const INDEX: &str = ".safetensors.index.json";
const DCP_METADATA: &str = ".metadata";

/// The most absent files that are named.
const MAX_ABSENT: usize = 16;

/// The files that hold one set of tensors.
pub struct Checkpoint {
    files: Vec<PathBuf>,
    /// What lists the files, if anything does.
    listed_by: Vec<PathBuf>,
    left_out: Vec<PathBuf>,
    source: Source,
}

enum Source {
    File,
    Folder,
    Indexed(Index),
    Distributed(dcp::Metadata),
}

impl Checkpoint {
    /// Takes a file of safetensors or of `torch.save`, an index, a `.metadata`, or a folder.
    ///
    /// Of a folder, it takes the index, or else every safetensors file, or else the `.metadata` of
    /// `torch.distributed.checkpoint`.
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let metadata = fs::metadata(path).map_err(|error| ReadError::new(path, error))?;
        if metadata.is_dir() {
            Self::of_folder(path)
        } else if has_suffix(path, ".json") {
            Self::indexed(path)
        } else if has_suffix(path, DCP_METADATA) {
            Self::distributed(vec![path.to_owned()])
        } else {
            Ok(Self::new(vec![path.to_owned()], vec![], Source::File))
        }
    }

    /// Whether the path is named as an index is, of safetensors or of `torch.save` files.
    pub fn is_index(path: &Path) -> bool {
        has_suffix(path, ".index.json")
    }

    fn of_folder(folder: &Path) -> Result<Self, ReadError> {
        let entries = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<PathBuf> = entries.map_err(|error| ReadError::new(folder, error))?;
        // macOS leaves a hidden `._name` beside each file that it copies.
        entries.retain(|entry| !file_name(entry).starts_with('.'));
        entries.sort();
        let named = |suffix| -> Vec<PathBuf> {
            let matching = entries.iter().filter(|entry| has_suffix(entry, suffix));
            matching.cloned().collect()
        };
        let files = named(SAFETENSORS);
        let shared_metadata = folder.join(DCP_METADATA);
        let mut checkpoint = match &named(INDEX)[..] {
            [index] => Self::indexed(index)?,
            [first, second, ..] => {
                let both = format!("{} and {}", file_name(first), file_name(second));
                let problem = format!("it holds both {both}: give the path of one");
                return Err(ReadError::new(folder, problem));
            }
            [] if !files.is_empty() => Self::new(files.clone(), vec![], Source::Folder),
            [] if shared_metadata.exists() => Self::distributed(vec![shared_metadata])?,
            [] if named(".distcp").is_empty() => {
                let problem = "it holds no .safetensors file, and no distributed checkpoint (name \
                               a .bin or .pt file, or its index, by its own path)";
                return Err(ReadError::new(folder, problem));
            }
            [] if named(DCP_METADATA).is_empty() => {
                let problem = "it holds .distcp files but no .metadata: the save did not finish, \
                               or a copy left out hidden files";
                return Err(ReadError::new(folder, problem));
            }
            [] => Self::distributed(named(DCP_METADATA))?,
        };
        checkpoint.left_out = files;
        if !matches!(checkpoint.source, Source::Distributed(_)) {
            checkpoint.left_out.extend(named(".distcp"));
        }
        checkpoint
            .left_out
            .retain(|file| checkpoint.files.binary_search(file).is_err());
        Ok(checkpoint)
    }

    fn indexed(path: &Path) -> Result<Self, ReadError> {
        let index = Index::read(path)?;
        let files = index.files.keys().cloned().collect();
        Ok(Self::new(
            files,
            vec![path.to_owned()],
            Source::Indexed(index),
        ))
    }

    fn distributed(paths: Vec<PathBuf>) -> Result<Self, ReadError> {
        let metadata = dcp::Metadata::read(&paths)?;
        let files = metadata.files.keys().cloned().collect();
        Ok(Self::new(files, paths, Source::Distributed(metadata)))
    }

    fn new(files: Vec<PathBuf>, listed_by: Vec<PathBuf>, source: Source) -> Self {
        Self {
            files,
            listed_by,
            left_out: Vec::new(),
            source,
        }
    }

    /// The files with tensors, in order of name. One that is only listed may not exist.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The index or the metadata that lists the files, if any does.
    pub fn listed_by(&self) -> &[PathBuf] {
        &self.listed_by
    }

    /// Every file that reading it opens.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter().chain(&self.listed_by)
    }

    /// The folder's files of tensors that are no part of this checkpoint.
    pub fn left_out(&self) -> &[PathBuf] {
        &self.left_out
    }

    /// The tensors of one of the [`files`](Self::files), but for those that an index puts elsewhere.
    pub fn read(&self, path: &Path) -> Result<Contents, ReadError> {
        read_with(path, |file| {
            if let Source::Distributed(metadata) = &self.source {
                return dcp::read(file, metadata.files.get(path).map_or(&[], Vec::as_slice));
            }
            let mut contents = if !has_suffix(path, SAFETENSORS) && torch::is_saved(file)? {
                torch::read(file)?
            } else {
                safetensors::read(file)?
            };
            if let Source::Indexed(index) = &self.source {
                index.apply(path, &mut contents)?;
            }
            Ok(contents)
        })
    }

    /// Each tensor with its global shape. Only a distributed checkpoint states them.
    pub fn shapes(&self) -> impl Iterator<Item = (&str, &[u64])> {
        let all = self.metadata().into_iter().flat_map(|all| &all.shapes);
        all.map(|(name, shape)| (name.as_str(), shape.as_slice()))
    }

    /// The global shape of one of the [`shapes`](Self::shapes).
    pub fn shape(&self, name: &str) -> Option<&[u64]> {
        self.metadata()?.shapes.get(name).map(Vec::as_slice)
    }

    /// The names of a distributed checkpoint's values that are no tensors.
    pub fn other_values(&self) -> impl Iterator<Item = &str> {
        let all = self.metadata().into_iter().flat_map(|all| &all.others);
        all.map(String::as_str)
    }

    fn metadata(&self) -> Option<&dcp::Metadata> {
        match &self.source {
            Source::Distributed(metadata) => Some(metadata),
            _ => None,
        }
    }

    /// A sentence for each file that a folder's series `*-00001-of-00004.*` lacks.
    pub fn absent_parts(&self) -> Vec<String> {
        let mut parts = BTreeSet::new();
        let mut last = 0;
        for name in self.unlisted_names() {
            let words: Vec<&str> = name.split(['-', '.']).collect();
            if let [first, .., part, "of", count, _] = words[..]
                && first != "shard"
                && let (Ok(part), Ok(count)) = (part.parse::<u16>(), count.parse::<u16>())
            {
                parts.insert(part);
                last = last.max(count);
            }
        }
        // Some series count from 0, and end at their count or one short of it.
        let end = u32::from(last) + u32::from(!parts.contains(&0));
        let absent = (1..end).filter(|&part| !parts.contains(&(part as u16)));
        absent
            .map(|part| format!("there is no file *-{part:05}-of-{last:05}.safetensors"))
            .take(MAX_ABSENT)
            .collect()
    }

    /// A sentence for each gap in a folder's series `shard-00001-*`. A rank that had nothing to
    /// save leaves one too.
    pub fn absent_ranks(&self) -> Vec<String> {
        let rank = |name: String| {
            name.strip_prefix("shard-")?
                .split(['-', '.'])
                .next()?
                .parse()
                .ok()
        };
        let ranks: BTreeSet<u16> = self.unlisted_names().filter_map(rank).collect();
        let absent = (1..ranks.last().copied().unwrap_or(0)).filter(|rank| !ranks.contains(rank));
        absent
            .map(|rank| format!("there is no file shard-{rank:05}-*, from rank {}", rank - 1))
            .take(MAX_ABSENT)
            .collect()
    }

    fn unlisted_names(&self) -> impl Iterator<Item = String> {
        let is_folder = matches!(self.source, Source::Folder);
        let files = self.files.iter().filter(move |_| is_folder);
        files.map(|file| file_name(file))
    }
}

fn has_suffix(path: &Path, suffix: &str) -> bool {
    file_name(path).to_ascii_lowercase().ends_with(suffix)
}
