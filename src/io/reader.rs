//! Loading tensors, one at a time.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::fs::File;
use std::path::{Path, PathBuf};

use ascend_ops_io::input::{
    Checkpoint, Contents, Format, ReadError, StoredTensor, TensorData, file_name, file_stem,
    printable,
};

use crate::{DType, Device, DeviceKind, Error, Result, Shape, Tensor};

/// The tensors of a file or a Hugging Face folder, by name.
///
/// Opening reads only headers. Each load maps the bytes of one tensor and copies them to its
/// device, so a checkpoint may be larger than memory. Threads may share a reader.
///
/// The files stay open. They may be deleted or replaced, as [`save`](super::save) does it, but must
/// not be rewritten in place: truncating one during a load ends the process with `SIGBUS`.
pub struct Reader {
    path: PathBuf,
    files: Vec<OpenFile>,
    entries: BTreeMap<String, IndexedTensor>,
}

struct OpenFile {
    path: PathBuf,
    file: File,
    /// Whether it has no header, and so no dtype or shape.
    is_raw: bool,
}

struct IndexedTensor {
    /// An index into the reader's files.
    file: usize,
    /// The tensor, or what is stored in place of one.
    tensor: Result<StoredTensor, String>,
}

const SHARDED: &str = "saved in shards, which are not joined";

impl Reader {
    /// Opens a `.safetensors`, `.npz`, `.npy`, `.pt`, `.pth` or `.bin` file, a `*.index.json`, or a
    /// folder of safetensors. In a folder, the index decides which files count, if there is one.
    ///
    /// A tensor that was saved with no name has that of its file, without the extension. No pickled
    /// code is run.
    ///
    /// # Errors
    ///
    /// [`Error::Read`], if a file is missing or damaged, or two tensors have one name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut reader = Self {
            path: path.into(),
            files: Vec::new(),
            entries: BTreeMap::new(),
        };
        let metadata = path.metadata().map_err(|error| unreadable(path, error))?;
        if metadata.is_dir() || Checkpoint::is_index(path) {
            reader.add_checkpoint(&Checkpoint::open(path).map_err(read_error)?)?;
        } else {
            let format = Format::of(path).map_err(read_error)?;
            let contents = format.list(path).map_err(read_error)?;
            reader.add_file(path, contents, format == Format::Raw)?;
        }
        Ok(reader)
    }

    fn add_checkpoint(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if let Some(gap) = checkpoint.absent_parts().first() {
            return Err(unreadable(&self.path, gap));
        }
        for path in checkpoint.files() {
            self.add_file(path, checkpoint.read(path).map_err(read_error)?, false)?;
        }
        // A tensor of which only one shard was saved must not pass for the whole.
        for (name, entry) in &mut self.entries {
            if let (Ok(tensor), Some(whole)) = (&entry.tensor, checkpoint.shape(name))
                && tensor.shape != whole
            {
                entry.tensor = Err(SHARDED.into());
            }
        }
        Ok(())
    }

    fn add_file(&mut self, path: &Path, contents: Contents, is_raw: bool) -> Result<()> {
        self.files.push(OpenFile {
            path: path.into(),
            file: File::open(path).map_err(|error| unreadable(path, error))?,
            is_raw,
        });
        let file = self.files.len() - 1;
        let is_single = contents.tensors.len() + contents.unreadable.len() == 1;
        let tensors =
            (contents.tensors.into_iter()).map(|tensor| (tensor.name.clone(), Ok(tensor)));
        let objects = (contents.unreadable.into_iter()).map(|(name, what)| (name, Err(what)));
        for (mut name, mut tensor) in tensors.chain(objects) {
            if is_single && name.is_empty() {
                name = file_stem(path);
            }
            let offsets = tensor
                .as_ref()
                .ok()
                .and_then(|found| found.offsets.as_ref());
            match (offsets, self.entries.get(&name)) {
                (None, Some(other)) => {
                    let [first, second] = [&self.files[other.file].path, path].map(file_name);
                    let problem = format!("both {first} and {second} hold `{name}`");
                    return Err(unreadable(&self.path, problem));
                }
                (Some(offsets), other) if other.is_some() || offsets.iter().any(|&at| at > 0) => {
                    tensor = Err(SHARDED.into());
                }
                _ => {}
            }
            self.entries.insert(name, IndexedTensor { file, tensor });
        }
        Ok(())
    }

    /// The names, in sorted order. They include what cannot be loaded, such as a sparse tensor.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// Whether `name` is one of the [`names`](Self::names).
    pub fn contains(&self, name: &str) -> bool {
        self.entries.contains_key(name)
    }

    /// The dtype that [`load`](Self::load) gives. NumPy's untyped items of two bytes are bf16.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchTensor`], or [`Error::Read`] if the file does not name a [`DType`].
    pub fn dtype(&self, name: &str) -> Result<DType> {
        let (file, tensor) = self.find_with_header(name)?;
        tensor.likely_dtype().map(DType::from).ok_or_else(|| {
            let found = tensor.describe();
            let problem = format!(
                "`{name}` is {found}, which is no dtype of ours; `load_as` takes its bytes"
            );
            unreadable(&file.path, problem)
        })
    }

    /// The shape that [`load`](Self::load) gives.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchTensor`], or [`Error::Read`] if the file does not give a [`Shape`].
    pub fn shape(&self, name: &str) -> Result<Shape> {
        let (file, tensor) = self.find_with_header(name)?;
        let sizes: Vec<_> = tensor.shape.iter().map(|&size| size as usize).collect();
        Shape::new(&sizes).map_err(|error| unreadable(&file.path, format!("`{name}`: {error}")))
    }

    /// A contiguous copy of one tensor on `device`. For the meta device, nothing is read.
    ///
    /// # Errors
    ///
    /// Those of [`dtype`](Self::dtype), [`shape`](Self::shape) and [`load_as`](Self::load_as).
    pub fn load(&self, name: &str, device: &Device) -> Result<Tensor> {
        self.load_as(name, device, self.dtype(name)?, &self.shape(name)?)
    }

    /// As [`load`](Self::load), but takes the bytes for this dtype and shape, and converts no value.
    /// It serves raw files, 8-bit floats from NumPy, and types that we lack, such as E8M0 as `u8`.
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchTensor`]; [`Error::Read`] if the size differs or the bytes cannot be read; and
    /// [`Error::OutOfMemory`].
    pub fn load_as(
        &self,
        name: &str,
        device: &Device,
        dtype: DType,
        shape: &[usize],
    ) -> Result<Tensor> {
        let (file, tensor) = self.find(name)?;
        let failed = |problem: &dyn Display| unreadable(&file.path, format!("`{name}`: {problem}"));
        let shape = Shape::new(shape)?;
        let needed = dtype.bytes_for(shape.numel()) as u64;
        let stored = tensor.packed_bytes();
        if needed != stored {
            let problem = format!("{dtype}{shape} takes {needed} bytes, but it has {stored}");
            return Err(failed(&problem));
        }
        if device.kind() == DeviceKind::Meta {
            return Tensor::zeros(device, dtype, &shape);
        }
        let bytes = (file.file.try_clone())
            .and_then(|file| TensorData::new(file, tensor).map())
            .map_err(|error| failed(&error))?;
        Tensor::from_bytes(device, dtype, &shape, &bytes)
    }

    fn find(&self, name: &str) -> Result<(&OpenFile, &StoredTensor)> {
        let entry = self.entries.get(name).ok_or_else(|| Error::NoSuchTensor {
            path: self.path.clone(),
            name: name.into(),
        })?;
        let file = &self.files[entry.file];
        match &entry.tensor {
            Ok(tensor) => Ok((file, tensor)),
            Err(what) => Err(unreadable(&file.path, format!("`{name}` is {what}"))),
        }
    }

    fn find_with_header(&self, name: &str) -> Result<(&OpenFile, &StoredTensor)> {
        let (file, tensor) = self.find(name)?;
        if file.is_raw {
            let problem = "a raw file does not say its dtype and shape; give them to `load_as`";
            return Err(unreadable(&file.path, problem));
        }
        Ok((file, tensor))
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("path", &self.path)
            .field("tensors", &self.entries.len())
            .finish()
    }
}

fn unreadable(path: &Path, problem: impl Display) -> Error {
    Error::Read {
        path: path.into(),
        problem: printable(&problem.to_string()),
    }
}

fn read_error(error: ReadError) -> Error {
    unreadable(&error.path, error.problem)
}
