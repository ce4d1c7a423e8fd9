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
mod section;
mod stored;
mod text;
mod torch;

pub use checkpoint::Checkpoint;
pub use data::{TensorData, map};
pub use dtype::dtype_bits;
pub use format::Format;
pub use memmap2::Mmap;
pub(crate) use npy::MAGIC as NPY_MAGIC;
pub use stored::{Contents, StoredTensor, element_count};
pub use text::{file_name, file_stem, printable, read_text};

use std::fmt::Display;
use std::path::{Path, PathBuf};

use section::{Section, read_with};
use text::listed_file;

/// The most dimensions of a tensor, as in PyTorch.
pub const MAX_DIMS: usize = 64;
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
