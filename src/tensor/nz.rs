//! Weights in the format FRACTAL_NZ, which an NPU multiplies as they lie.

use arrayvec::ArrayVec;

use super::layout::invalid;
use super::tiling::Tiling;
use crate::{DType, Error, Layout, MAX_RANK, Result, Tensor};

/// The bytes in a row of a tile.
const ROW_BYTES: usize = 32;

/// Matrices that are stored in the format NZ, as a layout shows them.
#[doc(hidden)]
pub struct Nz {
    /// The contiguous layout of the matrices that were tiled.
    upright: Layout,
    is_transposed: bool,
    tiling: Tiling,
}

impl Nz {
    /// Refuses a layout that is not all of those matrices, or their transposes.
    pub fn of(dtype: DType, layout: &Layout) -> Result<Self> {
        let (&[ref batch @ .., rows, columns], &[.., row_stride, column_stride], 8..=32) =
            (&layout.shape()[..], layout.strides(), dtype.bits())
        else {
            let shape = layout.shape();
            return Err(refusal(format!(
                "needs matrices whose elements have 1 to 4 bytes, got {dtype}{shape}"
            )));
        };
        // CANN's own test, which also decides for a single row or column.
        let is_transposed = row_stride == 1 && column_stride == rows && layout.numel() > 1;
        let (stored, matrix) = if is_transposed {
            (swapped(layout)?, [columns, rows])
        } else {
            (*layout, [rows, columns])
        };
        if !stored.is_contiguous() || stored.offset() != 0 {
            return Err(no_view(layout));
        }
        let width = ROW_BYTES / dtype.bytes_for(1);
        Ok(Self {
            upright: (*stored.shape()).into(),
            is_transposed,
            tiling: Tiling::nz(batch.iter().product(), matrix, width),
        })
    }

    /// The order of the elements.
    pub fn tiling(&self) -> &Tiling {
        &self.tiling
    }

    /// The storage's shape, as a descriptor states it.
    pub fn storage_dims(&self) -> ArrayVec<i64, { MAX_RANK + 2 }> {
        let shape = self.upright.shape();
        let stored = self.tiling.stored();
        let sizes = shape[..shape.len() - 2].iter().chain(&stored[1..]);
        sizes.map(|&size| size as i64).collect()
    }

    /// Whether a storage of this shape was tiled for other matrices, as that of a reshaped view was.
    ///
    /// A shape that shows no tiles, such as a length, says nothing. The tiles are only counted,
    /// since a view as another dtype has another number of elements in their rows.
    pub fn has_other_tiles(&self, storage: &[i64]) -> bool {
        let counts = |dims: &[i64]| match *dims {
            [ref batch @ .., across, down, 16, _] => {
                let matrices = (batch.iter()).fold(1_i64, |all, size| all.saturating_mul(*size));
                Some([matrices, across, down])
            }
            _ => None,
        };
        counts(storage).is_some_and(|given| Some(given) != counts(&self.storage_dims()))
    }
}

impl Tensor {
    /// The same matrices in the format FRACTAL_NZ, on the same device. It cannot be written, and its
    /// only view is [`t`](Self::t). Reading or copying it gives the plain elements.
    ///
    /// On an NPU, only the products take it, as their weight.
    ///
    /// ```
    /// use ascend_ops::{DType, Tensor};
    ///
    /// let npu = ascend_ops_emulator::open_device("emulator")?;
    /// let x = Tensor::from_f64(&npu, DType::F16, &[1, 2], &[1.0, 10.0])?;
    /// let weight = Tensor::from_f64(&npu, DType::F16, &[2, 2], &[1.0, 2.0, 3.0, 4.0])?.to_nz()?;
    /// assert_eq!(x.matmul(&weight.t()?)?.to_f64()?, [21.0, 43.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::InvalidLayout`], unless it has at least two axes and elements of 1 to 4 bytes.
    pub fn to_nz(&self) -> Result<Self> {
        if self.is_nz {
            return Ok(self.clone());
        }
        let layout = Layout::from(*self.layout.shape());
        let Nz { tiling, .. } = Nz::of(self.dtype, &layout)?;
        // Not from the device's allocator, whose tensors may be parts of a larger storage.
        let vector = Layout::contiguous(&[tiling.numel()])?;
        let storage = Self::from_pool(&self.running_device(), self.dtype, vector)?;
        if storage.storage.is_some() {
            tiling.write(&storage, self)?;
        }
        Self::new(storage.storage, self.dtype, layout)?.into_nz()
    }

    /// Whether its storage has [the format NZ](Self::to_nz).
    #[inline]
    pub fn is_nz(&self) -> bool {
        self.is_nz
    }

    /// Takes the whole storage as this tensor's tiles.
    pub(super) fn into_nz(mut self) -> Result<Self> {
        let nz = Nz::of(self.dtype, &self.layout)?;
        if let Some(storage) = &self.storage {
            let needed = self.dtype.bytes_for(1).saturating_mul(nz.tiling.numel());
            if storage.len != needed {
                let dtype = self.dtype;
                let shape = self.layout.shape();
                let len = storage.len;
                return Err(refusal(format!(
                    "of {dtype}{shape} has {needed} bytes, but the storage has {len}"
                )));
            }
            self.addresses = storage.base.addr()..storage.base.addr() + needed;
        }
        // The strides of axes of size 1 must keep telling a transpose from its matrix.
        self.layout = if nz.is_transposed {
            swapped(&nz.upright)?
        } else {
            nz.upright
        };
        self.is_nz = true;
        self.summary = None;
        Ok(self)
    }

    #[cold]
    pub(super) fn view_of_tiles(&self, dtype: DType, layout: Layout) -> Result<Self> {
        if dtype != self.dtype || (layout != self.layout && layout != swapped(&self.layout)?) {
            return Err(no_view(&layout));
        }
        Ok(Self {
            layout,
            ..self.clone()
        })
    }

    /// A copy in the plain format, which is transposed if this is.
    #[cold]
    pub(super) fn untiled(&self) -> Result<Self> {
        let nz = Nz::of(self.dtype, &self.layout)?;
        let vector = Layout::contiguous(&[nz.tiling.numel()])?;
        let storage = Self::new(self.storage.clone(), self.dtype, vector)?;
        let upright = nz.tiling.read(&storage, nz.upright.shape())?;
        if nz.is_transposed {
            upright.t()
        } else {
            Ok(upright)
        }
    }

    #[cold]
    pub(super) fn written_though_tiled(&self) -> Error {
        let dtype = self.dtype;
        let shape = self.layout.shape();
        refusal(format!("cannot be written, got {dtype}{shape}"))
    }
}

fn swapped(layout: &Layout) -> Result<Layout> {
    let rank = layout.shape().len();
    layout.transpose(rank - 2, rank - 1)
}

fn no_view(layout: &Layout) -> Error {
    refusal(format!(
        "has no view but the transpose of its last two axes, got {layout}"
    ))
}

fn refusal(problem: String) -> Error {
    invalid("FRACTAL_NZ", format!("a tensor in this format {problem}"))
}
