//! One tensor in a file.

use std::cell::OnceCell;
use std::fmt;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::golden::Elements;
use ascend_ops::{DType, Device, Shape, Tensor};

use super::reorder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TensorType {
    pub dtype: DType,
    pub shape: Shape,
}

impl TensorType {
    pub fn of(tensor: &Tensor) -> Self {
        Self {
            dtype: tensor.dtype(),
            shape: *tensor.layout().shape(),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.dtype.bytes_for(self.shape.numel()) as u64
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.dtype, self.shape)
    }
}

/// Where a tensor's bytes are, and as much of its type as the file says.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    pub path: PathBuf,
    pub(super) offset: u64,
    pub(super) length: u64,
    pub dtype: Option<DType>,
    pub shape: Option<Shape>,
    /// NumPy stores a type that it lacks as untyped items of this many bytes.
    pub(super) item_bytes: Option<usize>,
    pub(super) big_endian: bool,
    pub(super) column_major: bool,
}

impl Located {
    pub(super) fn raw(path: &Path, offset: u64, length: u64) -> Self {
        Self {
            path: path.into(),
            offset,
            length,
            dtype: None,
            shape: None,
            item_bytes: None,
            big_endian: false,
            column_major: false,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.length
    }

    /// Its type, if the file and the annotations give all of it. Untyped items of two bytes are
    /// what NumPy makes of bf16.
    pub fn known_type(&self) -> Option<TensorType> {
        let dtype = self
            .dtype
            .or((self.item_bytes == Some(2)).then_some(DType::BF16))?;
        Some(TensorType {
            dtype,
            shape: self.shape?,
        })
    }

    /// Its type, with what the file does not say taken from `like`.
    fn type_like(&self, like: Option<TensorType>) -> Result<TensorType> {
        let dtype = self
            .known_type()
            .map(|known| known.dtype)
            .or(self.dtype)
            .or(like.map(|like| like.dtype));
        let Some(dtype) = dtype else {
            let path = self.path.display();
            bail!(
                "it does not say its dtype; give it as in --as '{path}=f16[8,512]', or the spec's dimensions with --dim"
            );
        };
        let vector =
            || Shape::new(&[(self.length.saturating_mul(8) / dtype.bits() as u64) as usize]);
        let found = TensorType {
            dtype,
            shape: self
                .shape
                .or(like.map(|like| like.shape))
                .map_or_else(vector, Ok)?,
        };
        ensure!(
            found.bytes() == self.length,
            "{found} takes {} bytes, but it has {}",
            found.bytes(),
            self.length
        );
        Ok(found)
    }

    /// Whether it can be a tensor of this type.
    pub fn fits(&self, wanted: TensorType) -> bool {
        self.type_like(Some(wanted))
            .is_ok_and(|found| found == wanted)
    }

    /// Opens it, with what the file does not say taken from `like`.
    pub fn open(&self, like: Option<TensorType>) -> Result<Stored> {
        let open = || {
            anyhow::Ok(Stored {
                of_type: self.type_like(like)?,
                file: File::open(&self.path)?,
                place: self.clone(),
                row_major: OnceCell::new(),
            })
        };
        open().with_context(|| format!("cannot read {}", self.path.display()))
    }
}

/// An open tensor, whose elements are read as they are needed.
pub(crate) struct Stored {
    pub of_type: TensorType,
    place: Located,
    file: File,
    /// A column-major tensor is rewritten to a temporary file when it is first read.
    row_major: OnceCell<File>,
}

impl Stored {
    pub fn load(&self, device: &Device) -> Result<Tensor> {
        let TensorType { dtype, shape } = self.of_type;
        let mut bytes = Vec::new();
        let length = self.of_type.bytes() as usize;
        bytes
            .try_reserve_exact(length)
            .with_context(|| format!("{} does not fit in memory", self.place.path.display()))?;
        bytes.resize(length, 0);
        self.read_at(0, &mut bytes)?;
        Ok(Tensor::from_bytes(device, dtype, &shape, &bytes)?)
    }

    fn read_in_file_order(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let TensorType { dtype, shape } = self.of_type;
        if !self.place.column_major || shape.len() < 2 || bytes.is_empty() {
            return self.file.read_exact_at(bytes, self.place.offset + offset);
        }
        let file = match self.row_major.get() {
            Some(file) => file,
            None => {
                let file = reorder::to_row_major(
                    &self.file,
                    self.place.offset,
                    &shape,
                    dtype.bytes_for(1),
                )?;
                self.row_major.get_or_init(|| file)
            }
        };
        file.read_exact_at(bytes, offset)
    }
}

impl Elements for Stored {
    fn dtype(&self) -> DType {
        self.of_type.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.of_type.shape
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> io::Result<()> {
        let named = |error: io::Error| {
            io::Error::new(
                error.kind(),
                format!("cannot read {}: {error}", self.place.path.display()),
            )
        };
        self.read_in_file_order(offset as u64, bytes)
            .map_err(named)?;
        if self.place.big_endian {
            let parts = if matches!(self.dtype(), DType::Complex64 | DType::Complex128) {
                2
            } else {
                1
            };
            bytes
                .chunks_exact_mut(self.dtype().bytes_for(1) / parts)
                .for_each(<[u8]>::reverse);
        }
        Ok(())
    }
}
