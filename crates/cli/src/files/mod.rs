//! Tensors in files: safetensors, or `.npy` and raw `.bin` files, alone or in a folder.

mod annotation;
mod folder;
mod npy;
mod record;
mod reorder;
mod safetensors;
mod stored;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub(crate) use annotation::Annotation;
pub(crate) use record::{Contents, Record};
pub(crate) use stored::{Located, Stored, TensorType};
pub(crate) use write::Destination;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    Safetensors,
    Npy,
    Bin,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Self::Safetensors => "safetensors",
            Self::Npy => "npy",
            Self::Bin => "bin",
        }
    }

    fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Safetensors, Self::Npy, Self::Bin]
            .into_iter()
            .find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }
}

/// The tensors that one argument of the command names. Only their headers have been read.
pub(crate) struct TensorSet {
    pub path: PathBuf,
    pub tensors: BTreeMap<String, Located>,
    pub record: Option<Record>,
    /// Whether it is one `.npy` or `.bin` file.
    pub is_single: bool,
}

impl TensorSet {
    /// Opens a file, a folder, or `NAME=FILE`, and applies the annotations that concern it.
    pub fn open(argument: &Path, annotations: &[Annotation]) -> Result<Self> {
        let named = argument
            .to_str()
            .filter(|_| !argument.exists())
            .and_then(|text| text.split_once('='));
        let (name, path) = named.map_or((None, argument), |(name, path)| {
            (Some(name.trim()), Path::new(path))
        });
        let mut set =
            Self::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        if let Some(name) = name {
            let tensor = match set.tensors.remove(name) {
                None if set.tensors.len() == 1 => set.tensors.pop_first().map(|(_, only)| only),
                found => found,
            };
            let known = set.tensors.keys().map(String::as_str);
            let tensor = tensor.ok_or_else(|| {
                crate::names::unknown(&path.display().to_string(), "tensor", name, known)
            })?;
            set.tensors = BTreeMap::from([(name.into(), tensor)]);
            set.is_single = true;
        }
        for (name, tensor) in &mut set.tensors {
            annotations
                .iter()
                .for_each(|annotation| annotation.apply(name, tensor));
        }
        Ok(set)
    }

    fn read(path: &Path) -> Result<Self> {
        let metadata = path.metadata()?;
        let (tensors, record) = match Format::of(path) {
            _ if metadata.is_dir() => folder::read(path)?,
            _ if !metadata.is_file() => bail!("it is not a regular file"),
            Some(Format::Safetensors) => safetensors::read(path)?,
            Some(format) => (BTreeMap::from([single(path, format)?]), None),
            None => bail!(
                "expected a .safetensors, .npy or .bin file, or a folder of .npy and .bin files"
            ),
        };
        let is_single = metadata.is_file() && Format::of(path) != Some(Format::Safetensors);
        Ok(Self {
            path: path.into(),
            tensors,
            record,
            is_single,
        })
    }
}

/// A file of one tensor, which is named after it.
fn single(path: &Path, format: Format) -> Result<(String, Located)> {
    let name = path
        .file_stem()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let located = match format {
        Format::Npy => npy::read(path)?,
        _ => Located::raw(path, 0, path.metadata()?.len()),
    };
    Ok((name, located))
}
