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

use super::npz::Deflated;
use super::reorder;

/// A view that repeats its elements may be this much larger than its file.
const MAX_EXPANSION: u64 = 1 << 30;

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
    /// Of its elements, once they are packed.
    pub(super) length: u64,
    pub dtype: Option<DType>,
    pub shape: Option<Shape>,
    /// The dtype in which the operator gave it, where a record says so.
    pub computed_as: Option<DType>,
    pub undecodable: Option<Undecodable>,
    /// Whether it is a whole file with no header.
    pub(super) is_raw: bool,
    /// NumPy stores a type that it lacks as untyped items of this many bytes.
    pub(super) item_bytes: Option<usize>,
    pub(super) big_endian: bool,
    /// In elements, unless it is row-major.
    pub(super) strides: Option<Vec<usize>>,
    /// The member of an archive within which `offset` counts.
    pub(super) deflated: Option<Deflated>,
}

/// An entry of a file whose values we cannot read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Undecodable {
    /// Such as `F8_E8M0[4, 2]` or `a sparse tensor`.
    pub what: String,
    /// Whether equal bytes would make it equal to another of its kind.
    pub has_bytes: bool,
}

impl Located {
    pub(super) fn at(path: &Path, offset: u64, length: u64) -> Self {
        Self {
            path: path.into(),
            offset,
            length,
            dtype: None,
            shape: None,
            computed_as: None,
            undecodable: None,
            is_raw: false,
            item_bytes: None,
            big_endian: false,
            strides: None,
            deflated: None,
        }
    }

    pub(super) fn raw_file(path: &Path) -> io::Result<Self> {
        Ok(Self {
            is_raw: true,
            ..Self::at(path, 0, path.metadata()?.len())
        })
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
    pub fn type_like(&self, like: Option<TensorType>) -> Result<TensorType> {
        if let Some(Undecodable { what, .. }) = &self.undecodable {
            bail!("it is {what}, which cannot be decoded");
        }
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
        ensure!(
            self.length > 0 || self.shape.is_some() || like.is_some(),
            "it is empty"
        );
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

    /// Opens its bytes as a vector, whatever they stand for.
    pub fn open_bytes(&self) -> Result<Stored> {
        let bytes = Self {
            dtype: Some(DType::U8),
            shape: Some(Shape::new(&[self.length as usize])?),
            deflated: self.deflated,
            ..Self::at(&self.path, self.offset, self.length)
        };
        bytes.open(None)
    }

    /// Whether it has more than one element, and any that is not zero.
    pub fn has_values(&self) -> Result<bool> {
        // A raw file that does not say its dtype counts as one element up to the width of an `f32`.
        let width = self.dtype.map_or(4, |dtype| dtype.bytes_for(1));
        if self.length <= width as u64 {
            return Ok(false);
        }
        let stored = match self.strides {
            Some(_) => self.open(None)?,
            None => self.open_bytes()?,
        };
        let length = self.length as usize;
        let mut block = vec![0; 1 << 16];
        for start in (0..length).step_by(block.len()) {
            block.truncate(length - start);
            stored.read_at(start, &mut block)?;
            if block.iter().any(|&byte| byte != 0) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// An open tensor, whose elements are read as they are needed.
pub(crate) struct Stored {
    pub of_type: TensorType,
    place: Located,
    file: File,
    /// A compressed or strided tensor is rewritten to a temporary file when it is first read. This
    /// is that file, and where the elements start in it.
    row_major: OnceCell<(File, u64)>,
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

    fn read_row_major(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let place = &self.place;
        if bytes.is_empty() || (place.strides.is_none() && place.deflated.is_none()) {
            return self.file.read_exact_at(bytes, place.offset + offset);
        }
        let (file, start) = match self.row_major.get() {
            Some(rewritten) => rewritten,
            None => {
                let rewritten = self.rewrite()?;
                self.row_major.get_or_init(|| rewritten)
            }
        };
        file.read_exact_at(bytes, start + offset)
    }

    fn rewrite(&self) -> io::Result<(File, u64)> {
        let place = &self.place;
        let source = match place.deflated {
            Some(member) => member.inflate(&self.file)?,
            None => self.file.try_clone()?,
        };
        let Some(strides) = &place.strides else {
            return Ok((source, place.offset));
        };
        if place.length > source.metadata()?.len() + MAX_EXPANSION {
            return Err(io::Error::other(format!(
                "its view {} repeats its elements past the limit of 1 GiB",
                self.of_type
            )));
        }
        let TensorType { dtype, shape } = self.of_type;
        let file =
            reorder::to_row_major(&source, place.offset, &shape, strides, dtype.bytes_for(1))?;
        Ok((file, 0))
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
        self.read_row_major(offset as u64, bytes).map_err(named)?;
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
