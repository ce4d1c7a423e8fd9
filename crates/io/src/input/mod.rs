//! Reading files of tensors. Their headers are listed first, and [`TensorData`] reads the elements.

mod checkpoint;
mod data;
mod dcp;
mod dtype;
mod format;
mod index;
mod npy;
mod npz;
mod pickle;
mod reorder;
mod safetensors;
mod torch;

pub use checkpoint::Checkpoint;
pub use data::{TensorData, map};
pub use dtype::dtype_bits;
pub use format::Format;
pub use memmap2::Mmap;
pub(crate) use npy::MAGIC as NPY_MAGIC;

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use ascend_ops_dtype::DType;

/// The most dimensions of a tensor, as in PyTorch.
const MAX_DIMS: usize = 64;
const MAX_NAME_BYTES: usize = 1024;

/// An input that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
#[non_exhaustive]
pub struct ReadError {
    /// The file or folder.
    pub path: PathBuf,
    /// What is wrong with it, safe to print.
    pub problem: String,
}

impl ReadError {
    fn new(path: &Path, problem: impl Display) -> Self {
        Self {
            path: path.to_owned(),
            problem: printable(&problem.to_string()),
        }
    }
}

/// What is wrong, for a caller that knows in which file.
type Problem = Box<dyn std::error::Error>;

/// Returns a [`Problem`] unless a condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+).into());
        }
    };
}
use require;

/// What one file holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Contents {
    /// Only in a distributed checkpoint can a name occur twice, for two of its shards.
    pub tensors: Vec<StoredTensor>,
    /// The name of each pickled object that is no plain tensor, number or text, and what it is.
    pub unreadable: Vec<(String, String)>,
    /// The `ascend_ops` entry of a safetensors file's metadata.
    pub record: Option<String>,
}

/// A tensor in a file, or one shard of it.
///
/// Those of a [`Checkpoint`] are little-endian and uncompressed, so their bytes can be used where
/// they lie. Others are read through [`TensorData`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StoredTensor {
    /// Keys of nested containers are joined with `.`. A tensor that was saved alone has no name.
    pub name: String,
    /// Safetensors' name, such as `BF16`, or else PyTorch's or NumPy's. See [`dtype_bits`].
    pub dtype: String,
    /// The shape of what is stored.
    pub shape: Vec<u64>,
    /// In elements. A row-major tensor has none.
    pub strides: Option<Vec<u64>>,
    /// Where a shard starts within its tensor.
    pub offsets: Option<Vec<u64>>,
    /// From the first element to the end of the last, within the file or its inflated member.
    pub bytes: Range<u64>,
    /// The item size of a NumPy array of numbers, or of untyped items that may be numbers.
    pub item_bytes: Option<usize>,
    /// If it is big-endian, the bytes of each real number.
    swapped_bytes: Option<usize>,
    deflated: Option<npz::Deflated>,
}

impl StoredTensor {
    /// Its dtype, if a tensor of ours can have that.
    pub fn known_dtype(&self) -> Option<DType> {
        DType::find(|info| dtype::listed_name(info) == Some(&self.dtype))
    }

    /// As [`known_dtype`](Self::known_dtype), and untyped items of two bytes are what NumPy makes
    /// of bf16.
    pub fn likely_dtype(&self) -> Option<DType> {
        let untyped = || (self.item_bytes == Some(2)).then_some(DType::BF16);
        self.known_dtype().or_else(untyped)
    }

    /// The bytes of its elements, once they are packed.
    pub fn packed_bytes(&self) -> u64 {
        match self.strides {
            Some(_) => self.shape.iter().product::<u64>() * self.element_bytes() as u64,
            None => self.bytes.end - self.bytes.start,
        }
    }

    /// Only NumPy and PyTorch store strides, and their elements are whole bytes.
    fn element_bytes(&self) -> usize {
        let of_dtype = || dtype_bits(&self.dtype).map_or(1, |bits| bits as usize / 8);
        self.item_bytes.unwrap_or_else(of_dtype)
    }

    /// Its type as the file gives it, such as `F8_E8M0[4, 2]`.
    pub fn describe(&self) -> String {
        match self.dtype.as_str() {
            npy::STRUCTURED => self.dtype.clone(),
            dtype => format!("{}{:?}", printable(dtype), self.shape),
        }
    }
}

impl From<StoredTensor> for Contents {
    fn from(only: StoredTensor) -> Self {
        Self {
            tensors: vec![only],
            ..Self::default()
        }
    }
}

fn read_with<T>(
    path: &Path,
    read: impl FnOnce(&Section) -> Result<T, Problem>,
) -> Result<T, ReadError> {
    let open_and_read = || {
        // Opening a pipe would block.
        require!(fs::metadata(path)?.is_file(), "it is not a regular file");
        let file = File::open(path)?;
        read(&Section {
            file: &file,
            start: 0,
            length: file.metadata()?.len(),
        })
    };
    open_and_read().map_err(|problem| ReadError::new(path, problem))
}

/// A file, or a part of one that has a format of its own.
#[derive(Clone, Copy)]
struct Section<'a> {
    file: &'a File,
    start: u64,
    length: u64,
}

impl Section<'_> {
    fn part(&self, offset: u64, length: u64) -> Result<Self, Problem> {
        let end = offset.saturating_add(length);
        require!(
            end <= self.length,
            "it is truncated: it has {} bytes, and needs {end}",
            self.length
        );
        Ok(Self {
            file: self.file,
            start: self.start + offset,
            length,
        })
    }

    /// The first `length` bytes, or all that there are.
    fn head(&self, length: u64) -> Result<Vec<u8>, Problem> {
        let mut bytes = vec![0; length.min(self.length) as usize];
        self.file.read_exact_at(&mut bytes, self.start)?;
        Ok(bytes)
    }
}

/// Reading consumes the section, and leaves the file's own position alone.
impl Read for Section<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.min(bytes.len() as u64) as usize;
        let count = self.file.read_at(&mut bytes[..wanted], self.start)?;
        self.start += count as u64;
        self.length -= count as u64;
        Ok(count)
    }
}

/// Refuses a tensor so large that sums of positions in it could overflow.
fn element_count(shape: &[u64]) -> Result<u64, Problem> {
    let extent = shape
        .iter()
        .fold(1, |count: u64, &length| count.saturating_mul(length.max(1)));
    require!(
        extent <= 1 << 44,
        "its shape {shape:?} has more than 2^44 elements"
    );
    Ok(shape.iter().product())
}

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
fn listed_file(index: &Path, name: &str) -> Result<PathBuf, Problem> {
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
