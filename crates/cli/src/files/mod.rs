//! Tensors in files: safetensors, NumPy's and PyTorch's formats and raw bytes, alone or in a folder.

mod annotation;
mod folder;
mod listed;
mod npy;
mod npz;
mod record;
mod reorder;
mod safetensors;
mod stored;
mod write;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ascend_ops_io::input::{self, Checkpoint, file_name};

pub(crate) use annotation::Annotation;
pub(crate) use folder::is_record;
pub(crate) use record::{Contents, Record};
pub(crate) use stored::{Located, Stored, TensorType};
pub(crate) use write::{Destination, publish};

/// A format that is written.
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

/// A kind of file that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FileKind {
    Safetensors,
    Index,
    Npy,
    Npz,
    Torch,
    Raw,
}

impl FileKind {
    fn by_name(path: &Path) -> Option<Self> {
        let name = file_name(path).to_ascii_lowercase();
        let kinds = [
            (".safetensors", Self::Safetensors),
            (".index.json", Self::Index),
            (".npy", Self::Npy),
            (".npz", Self::Npz),
            (".pt", Self::Torch),
            (".pth", Self::Torch),
            (".bin", Self::Raw),
        ];
        let found = kinds.iter().find(|(suffix, _)| name.ends_with(suffix));
        found.map(|(_, kind)| *kind)
    }

    /// By its name, but for `.bin`, which other formats go by too.
    fn of(path: &Path) -> Result<Option<Self>> {
        let kind = Self::by_name(path);
        // Opening a pipe would block.
        ensure!(
            kind.is_none() || path.metadata()?.is_file(),
            "it is not a regular file"
        );
        if kind != Some(Self::Raw) {
            return Ok(kind);
        }
        let mut start = Vec::new();
        File::open(path)?.take(32).read_to_end(&mut start)?;
        ensure!(
            !start.starts_with(b"version https://git-lfs"),
            "it is a Git LFS pointer, not the tensor"
        );
        Ok(Some(if start.starts_with(npy::MAGIC) {
            Self::Npy
        } else if input::is_torch_file(path)? {
            Self::Torch
        } else {
            Self::Raw
        }))
    }
}

/// Whether the path leads to a file that exists and is named as one of tensors.
pub(crate) fn is_tensor_file(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| {
        let kind = FileKind::by_name(&real);
        real.is_file() && kind.is_some_and(|kind| kind != FileKind::Index)
    })
}

/// The tensors that one argument of the command names. Only their headers have been read.
#[derive(Default)]
pub(crate) struct TensorSet {
    pub path: PathBuf,
    pub tensors: BTreeMap<String, Located>,
    pub record: Option<Record>,
    /// Whether it is one tensor that has no name but its file's, or was picked by name.
    pub is_single: bool,
    /// Every file that was read, records and indexes too.
    pub files: Vec<PathBuf>,
    /// What lies in its folder and may hold tensors, but was not read.
    pub passed_over: Vec<String>,
    /// The tensors that its record lists, and whose files are gone.
    pub lost: Vec<String>,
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
        let mut set = Self {
            path: path.into(),
            ..Self::default()
        };
        set.read(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        if let Some(name) = name {
            set.pick(name)?;
        }
        for (name, tensor) in &mut set.tensors {
            annotations
                .iter()
                .for_each(|annotation| annotation.apply(name, tensor));
        }
        Ok(set)
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        if path.metadata()?.is_dir() {
            return self.read_folder(path);
        }
        let kind = FileKind::of(path)?.context(
            "expected a .safetensors, .npy, .npz, .pt, .pth or .bin file, or a folder of them",
        )?;
        self.is_single = self.add_file(path, kind)?;
        Ok(())
    }

    /// Adds a file's tensors, and says whether it is one that is named after the file.
    fn add_file(&mut self, path: &Path, kind: FileKind) -> Result<bool> {
        let in_file = |error| listed::problem(error, path);
        self.files.push(path.into());
        let tensors = match kind {
            FileKind::Safetensors | FileKind::Index => {
                self.add_checkpoint(&Checkpoint::open(path).map_err(in_file)?, path)?;
                return Ok(false);
            }
            FileKind::Npz => npz::read(path)?,
            FileKind::Torch => listed::tensors(path, input::read_torch(path).map_err(in_file)?),
            FileKind::Npy => vec![(String::new(), npy::read(path)?)],
            FileKind::Raw => vec![(String::new(), Located::raw_file(path)?)],
        };
        let is_single = matches!(&tensors[..], [(name, _)] if name.is_empty());
        for (name, tensor) in tensors {
            if !is_single {
                self.insert(name, tensor)?;
                continue;
            }
            if let Some(undecodable) = &tensor.undecodable {
                ensure!(
                    undecodable.has_bytes,
                    "it holds {}, not tensors",
                    undecodable.what
                );
            }
            self.insert(stem(path), tensor)?;
        }
        Ok(is_single)
    }

    fn insert(&mut self, name: String, tensor: Located) -> Result<()> {
        if let Some(other) = self.tensors.get(&name) {
            bail!(
                "both {} and {} hold `{}`",
                other.path.display(),
                tensor.path.display(),
                name.escape_debug()
            );
        }
        self.tensors.insert(name, tensor);
        Ok(())
    }

    /// Keeps the tensor of this name, or gives that name to the only one.
    fn pick(&mut self, name: &str) -> Result<()> {
        let tensor = match self.tensors.remove(name) {
            None if self.tensors.len() == 1 => self.tensors.pop_first().map(|(_, only)| only),
            found => found,
        };
        let known = self.tensors.keys().map(String::as_str);
        let tensor = tensor.ok_or_else(|| {
            crate::names::unknown(&self.path.display().to_string(), "tensor", name, known)
        })?;
        self.tensors = BTreeMap::from([(name.into(), tensor)]);
        self.is_single = true;
        self.passed_over.clear();
        self.lost.clear();
        Ok(())
    }

    /// Its record, if that is of a call's outputs.
    pub fn outputs_record(&self) -> Option<&Record> {
        let record = self.record.as_ref();
        record.filter(|record| record.contents == Contents::Outputs)
    }
}

/// The name of a tensor that has a file to itself.
fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}
