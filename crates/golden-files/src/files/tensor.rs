//! One tensor in a file.

use std::fmt;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::golden::Elements;
use ascend_ops::{DType, Device, Shape, Tensor};
use ascend_ops_io::input::{StoredTensor, TensorData};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorType {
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

    /// Fails if another call that also fits the files gives the tensor `name` another type.
    pub(crate) fn ensure_unambiguous(&self, name: &str, other: Option<&Self>) -> Result<()> {
        match other {
            Some(other) if other != self => {
                bail!("`{name}` could be {self} or {other}; say which with --dtype or --as")
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for TensorType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.dtype, self.shape)
    }
}

/// Where a tensor's bytes are, and as much of its type as the file says.
#[derive(Clone, Debug)]
pub struct FileTensor {
    pub path: PathBuf,
    stored: StoredTensor,
    pub dtype: Option<DType>,
    pub shape: Option<Shape>,
    /// The dtype in which the operator gave it, where a record says so.
    pub computed_as: Option<DType>,
    pub undecodable: Option<Undecodable>,
    /// Whether it is a whole file with no header.
    pub(super) is_raw: bool,
}

/// An entry of a file whose values we cannot read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undecodable {
    /// Such as `F8_E8M0[4, 2]` or `a sparse tensor`.
    pub what: String,
    /// Whether equal bytes would make it equal to another of its kind.
    pub has_bytes: bool,
}

impl FileTensor {
    pub(super) fn new(path: &Path, stored: StoredTensor) -> Self {
        let sizes: Vec<_> = stored.shape.iter().map(|&size| size as usize).collect();
        let dtype = stored.known_dtype().map(DType::from);
        // The user or a record may yet say what NumPy's untyped items are.
        let is_numbers = dtype.is_some() || stored.item_bytes.is_some();
        let shape = Shape::new(&sizes).ok().filter(|_| is_numbers);
        Self {
            path: path.into(),
            dtype: shape.and(dtype),
            shape,
            computed_as: None,
            undecodable: shape.is_none().then(|| Undecodable {
                what: stored.describe(),
                has_bytes: stored.strides.is_none(),
            }),
            is_raw: false,
            stored,
        }
    }

    /// A pickled object that is no plain tensor.
    pub(super) fn object(path: &Path, what: String) -> Self {
        Self {
            undecodable: Some(Undecodable {
                what,
                has_bytes: false,
            }),
            ..Self::new(path, StoredTensor::default())
        }
    }

    /// A raw file is listed as bytes, which says nothing of its elements.
    pub(super) fn forget_type(&mut self) {
        self.is_raw = true;
        self.dtype = None;
        self.shape = None;
    }

    /// The bytes of its elements, once they are packed.
    pub fn bytes(&self) -> u64 {
        self.stored.packed_bytes()
    }

    /// The item size of a NumPy array.
    pub(super) fn item_bytes(&self) -> Option<usize> {
        self.stored.item_bytes
    }

    /// Its type, if the file and the annotations give all of it.
    pub fn known_type(&self) -> Option<TensorType> {
        let likely = self.stored.likely_dtype().filter(|_| !self.is_raw);
        Some(TensorType {
            dtype: self.dtype.or(likely.map(DType::from))?,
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
            self.bytes() > 0 || self.shape.is_some() || like.is_some(),
            "it is empty"
        );
        let vector =
            || Shape::new(&[(self.bytes().saturating_mul(8) / dtype.bits() as u64) as usize]);
        let of_type = TensorType {
            dtype,
            shape: self
                .shape
                .or(like.map(|like| like.shape))
                .map_or_else(vector, Ok)?,
        };
        ensure!(
            of_type.bytes() == self.bytes(),
            "{of_type} takes {} bytes, but it has {}",
            of_type.bytes(),
            self.bytes()
        );
        Ok(of_type)
    }

    /// The type `bound`, with no more slices of its first axis than this tensor has.
    pub fn within(&self, bound: TensorType) -> TensorType {
        let mut sizes = bound.shape.to_vec();
        let Some((first, rest)) = sizes.split_first_mut() else {
            return bound;
        };
        let slice_bits = self.dtype.unwrap_or(bound.dtype).bits() * rest.iter().product::<usize>();
        let own = match self.shape {
            Some(shape) => shape.first().copied(),
            None => (self.bytes().saturating_mul(8) as usize).checked_div(slice_bits),
        };
        *first = own.map_or(*first, |own| own.min(*first));
        let shape = Shape::new(&sizes).unwrap_or(bound.shape);
        TensorType { shape, ..bound }
    }

    /// Whether it can be a tensor of this type.
    pub fn fits(&self, wanted: TensorType) -> bool {
        self.type_like(Some(wanted))
            .is_ok_and(|of_type| of_type == wanted)
    }

    /// Opens it, with what the file does not say taken from `like`.
    pub fn open(&self, like: Option<TensorType>) -> Result<OpenTensor> {
        let of_type = self.type_like(like);
        self.open_as(of_type.with_context(|| format!("cannot read {}", self.path.display()))?)
    }

    /// Opens its bytes as a vector, whatever they stand for.
    pub fn open_bytes(&self) -> Result<OpenTensor> {
        self.open_as(TensorType {
            dtype: DType::U8,
            shape: Shape::new(&[self.bytes() as usize])?,
        })
    }

    fn open_as(&self, of_type: TensorType) -> Result<OpenTensor> {
        let file = File::open(&self.path);
        let file = file.with_context(|| format!("cannot read {}", self.path.display()))?;
        Ok(OpenTensor {
            of_type,
            path: self.path.clone(),
            data: TensorData::new(file, &self.stored),
        })
    }

    /// Whether it has more than one element, and any that is not zero.
    pub fn has_values(&self) -> Result<bool> {
        // A raw file that does not say its dtype counts as one element up to the width of an `f32`.
        let width = self.dtype.map_or(4, |dtype| dtype.bytes_for(1));
        if self.bytes() <= width as u64 {
            return Ok(false);
        }
        self.has_nonzero_bytes_from(0)
    }

    pub fn has_nonzero_bytes_from(&self, offset: usize) -> Result<bool> {
        let stored = self.open_bytes()?;
        let length = self.bytes() as usize;
        let mut block = vec![0; 1 << 16];
        for start in (offset..length).step_by(block.len()) {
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
pub struct OpenTensor {
    pub of_type: TensorType,
    path: PathBuf,
    data: TensorData,
}

impl OpenTensor {
    pub fn load(&self, device: &Device) -> Result<Tensor> {
        let TensorType { dtype, shape } = self.of_type;
        let load = || {
            let bytes = self.data.map()?;
            anyhow::Ok(Tensor::from_bytes(device, dtype, &shape, &bytes)?)
        };
        load().with_context(|| format!("cannot read {}", self.path.display()))
    }
}

impl Elements for OpenTensor {
    fn dtype(&self) -> DType {
        self.of_type.dtype
    }

    fn shape(&self) -> &[usize] {
        &self.of_type.shape
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> io::Result<()> {
        self.data.read_at(offset as u64, bytes).map_err(|error| {
            let named = format!("cannot read {}: {error}", self.path.display());
            io::Error::new(error.kind(), named)
        })
    }
}
