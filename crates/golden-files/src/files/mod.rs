//! Tensors in files: safetensors, NumPy's and PyTorch's formats and raw bytes, alone or in a folder.

mod annotation;
mod folder;
mod headers;
mod record;
mod tensor;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ascend_ops_io::input::{Checkpoint, Format, file_stem};

use annotation::Annotation;
pub use folder::is_record;
pub use record::{CallInfo, Direction, Record};
pub use tensor::{FileTensor, OpenTensor, TensorType};
pub use write::{Destination, OutputFormat, StagedFiles, publish};

/// Whether the path leads to a file that exists and is named as one of tensors.
pub fn is_tensor_file(path: &Path) -> bool {
    (path.canonicalize()).is_ok_and(|real| real.is_file() && Format::by_name(&real).is_some())
}

/// The tensors that one argument of the command names. Only their headers have been read.
#[derive(Default)]
pub struct TensorSet {
    pub path: PathBuf,
    pub tensors: BTreeMap<String, FileTensor>,
    pub record: Option<Record>,
    /// Whether it is one tensor that has no name but its file's, or was picked by name.
    pub is_single: bool,
    /// Every file that was read, records and indexes too.
    pub files: Vec<PathBuf>,
    /// What lies in its folder and may hold tensors, but was not read.
    pub skipped: Vec<String>,
    /// The tensors that its record lists, and whose files are gone.
    pub missing: Vec<String>,
}

impl TensorSet {
    /// Opens each argument, and refuses an annotation that concerns none.
    pub fn open_all(arguments: &[impl AsRef<Path>], annotations: &[String]) -> Result<Vec<Self>> {
        let annotations = Annotation::parse_all(annotations)?;
        let open = |argument: &_| Self::open(AsRef::as_ref(argument), &annotations);
        let sets = arguments.iter().map(open).collect::<Result<_>>()?;
        Annotation::ensure_used(&annotations)?;
        Ok(sets)
    }

    /// Opens a file, a folder, or `NAME=FILE`, and applies the annotations that concern it.
    fn open(argument: &Path, annotations: &[Annotation]) -> Result<Self> {
        let named = argument
            .to_str()
            .filter(|_| !argument.exists())
            .and_then(|text| text.split_once('='));
        let (name, path) = match named {
            Some((name, path)) => (Some(name.trim()), Path::new(path)),
            None => (None, argument),
        };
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
            for annotation in annotations {
                annotation.apply(name, tensor);
            }
        }
        Ok(set)
    }

    fn read(&mut self, path: &Path) -> Result<()> {
        if path.metadata()?.is_dir() {
            return self.read_folder(path);
        }
        let in_file = |error| headers::problem(error, path);
        if Checkpoint::is_index(path) || Format::by_name(path) == Some(Format::Safetensors) {
            return self.add_checkpoint(&Checkpoint::open(path).map_err(in_file)?, path);
        }
        self.is_single = self.add_file(path, Format::of(path).map_err(in_file)?)?;
        Ok(())
    }

    /// Adds a file's tensors, and says whether it is one that is named after the file.
    fn add_file(&mut self, path: &Path, format: Format) -> Result<bool> {
        self.files.push(path.into());
        let contents = (format.list(path)).map_err(|error| headers::problem(error, path))?;
        let mut tensors = headers::tensors(path, contents);
        if format == Format::Raw {
            tensors.iter_mut().for_each(|(_, raw)| raw.forget_type());
        }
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
            self.insert(file_stem(path), tensor)?;
        }
        Ok(is_single)
    }

    fn insert(&mut self, name: String, tensor: FileTensor) -> Result<()> {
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
            named => named,
        };
        let known = self.tensors.keys().map(String::as_str);
        let tensor = tensor.ok_or_else(|| {
            crate::names::unknown(&self.path.display().to_string(), "tensor", name, known)
        })?;
        self.tensors = BTreeMap::from([(name.into(), tensor)]);
        self.is_single = true;
        self.skipped.clear();
        self.missing.clear();
        Ok(())
    }

    /// Its record, if that is of a call's inputs.
    pub fn inputs_record(&self) -> Option<&Record> {
        let record = self.record.as_ref();
        record.filter(|record| record.contents == Direction::Inputs)
    }

    /// Its record, if that is of a call's outputs.
    pub fn outputs_record(&self) -> Option<&Record> {
        let record = self.record.as_ref();
        record.filter(|record| record.contents == Direction::Outputs)
    }
}
