//! What a header says of a file's tensors.

use std::ops::Range;

use ascend_ops_dtype::DType;

use super::{Problem, dtype, dtype_bits, npy, npz, printable, require};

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
/// Those of a [`Checkpoint`](super::Checkpoint) are little-endian and uncompressed, so their bytes can be used where
/// they lie. Others are read through [`TensorData`](super::TensorData).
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
    pub(super) swapped_bytes: Option<usize>,
    pub(super) deflated: Option<npz::Deflated>,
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
    pub(super) fn element_bytes(&self) -> usize {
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

/// The number of elements. Refuses a tensor so large that sums of positions in it could overflow.
pub fn element_count(shape: &[u64]) -> Result<u64, Problem> {
    let extent = shape
        .iter()
        .fold(1, |count: u64, &length| count.saturating_mul(length.max(1)));
    require!(
        extent <= 1 << 44,
        "its shape {shape:?} has more than 2^44 elements"
    );
    Ok(shape.iter().product())
}
