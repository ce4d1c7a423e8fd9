//! A `*.index.json`, which says in which file each tensor is.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Contents, Problem, ReadError, file_name, listed_file, read_text};

const MAX_BYTES: u64 = 100_000_000;

pub(super) struct Index {
    path: PathBuf,
    /// The names of each file's tensors.
    pub files: BTreeMap<PathBuf, HashSet<String>>,
    names: HashSet<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a weight_map")]
struct Document {
    weight_map: BTreeMap<String, String>,
}

impl Index {
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let text = read_text(path, MAX_BYTES)?;
        let document: Document = serde_json::from_str(&text).map_err(|error| {
            let expected = if error.is_data() {
                "a safetensors index"
            } else {
                "valid JSON"
            };
            ReadError::new(path, format!("it is not {expected}: {error}"))
        })?;
        let mut index = Self {
            path: path.to_owned(),
            files: BTreeMap::new(),
            names: HashSet::new(),
        };
        for (name, file) in document.weight_map {
            let file = listed_file(path, &file).map_err(|problem| ReadError::new(path, problem))?;
            index.files.entry(file).or_default().insert(name.clone());
            index.names.insert(name);
        }
        Ok(index)
    }

    /// Drops the stale copies of tensors that belong to other files, and demands this file's own.
    pub fn apply(&self, file: &Path, contents: &mut Contents) -> Result<(), Problem> {
        let own = self.files.get(file).ok_or("the index does not list it")?;
        let belongs = |name: &String| own.contains(name) || !self.names.contains(name);
        contents.tensors.retain(|tensor| belongs(&tensor.name));
        contents.unreadable.retain(|(name, _)| belongs(name));
        let tensors = contents.tensors.iter().map(|tensor| &tensor.name);
        let present: HashSet<&String> = tensors
            .chain(contents.unreadable.iter().map(|(name, _)| name))
            .collect();
        if let Some(name) = own.iter().filter(|name| !present.contains(name)).min() {
            let index = file_name(&self.path);
            return Err(format!("it lacks {name}, which {index} says it has").into());
        }
        Ok(())
    }
}
