//! Views of a tensor, which share its memory and allocate nothing.

use arrayvec::ArrayVec;

use super::layout::invalid;
use crate::{DType, Layout, Result, Tensor};

/// # Views
///
/// A view shares the tensor's memory. Each method fails with
/// [`Error::InvalidLayout`](crate::Error::InvalidLayout) if an axis, a position or a shape does not
/// fit the tensor.
impl Tensor {
    /// The same elements in another shape. It never copies, so strides may rule a shape out.
    ///
    /// ```
    /// use ascend_ops::{DType, Tensor};
    ///
    /// let x = Tensor::meta(DType::F32, &[2, 6])?;
    /// assert_eq!(x.view(&[2, 3, 2])?.layout().strides(), [6, 2, 1]);
    /// assert!(x.t()?.view(&[12]).is_err()); // `reshape` would copy
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    pub fn view(&self, shape: &[usize]) -> Result<Self> {
        self.with_layout(self.layout.view(shape)?)
    }

    /// A view with two axes swapped.
    pub fn transpose(&self, first: usize, second: usize) -> Result<Self> {
        self.with_layout(self.layout.transpose(first, second)?)
    }

    /// A view with the last two axes swapped.
    pub fn t(&self) -> Result<Self> {
        let shape = self.layout.shape();
        match shape.len() {
            0 | 1 => Err(invalid("t", format!("{shape} has fewer than two axes"))),
            rank => self.transpose(rank - 2, rank - 1),
        }
    }

    /// A view with the axes in the order of `axes`, which names each of them once.
    pub fn permute(&self, axes: &[usize]) -> Result<Self> {
        self.with_layout(self.layout.permute(axes)?)
    }

    /// A view of `length` positions along `axis`, from `start` on.
    pub fn narrow(&self, axis: usize, start: usize, length: usize) -> Result<Self> {
        self.with_layout(self.layout.narrow(axis, start, length)?)
    }

    /// A view of position `index` of `axis`, without that axis.
    pub fn select(&self, axis: usize, index: usize) -> Result<Self> {
        self.with_layout(self.layout.select(axis, index)?)
    }

    /// Views of consecutive parts of `axis`, whose `lengths` add up to its size.
    ///
    /// ```
    /// use ascend_ops::{DType, Tensor};
    ///
    /// let qkv = Tensor::meta(DType::BF16, &[7, 960])?;
    /// let [q, k, v] = qkv.split(1, [576, 192, 192])?;
    /// assert_eq!(v.layout().offset(), 768);
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    pub fn split<const N: usize>(&self, axis: usize, lengths: [usize; N]) -> Result<[Self; N]> {
        let total = lengths.into_iter().try_fold(0, usize::checked_add);
        if total != Some(self.layout.size_of_axis("split", axis)?) {
            let shape = self.layout.shape();
            let reason = format!("{lengths:?} do not add up to axis {axis} of {shape}");
            return Err(invalid("split", reason));
        }
        let mut parts = ArrayVec::new();
        let mut start = 0;
        for length in lengths {
            parts.push(self.narrow(axis, start, length)?);
            start += length;
        }
        Ok(parts.into_inner().expect("there is a part for each length"))
    }

    /// A view without `axis`, whose size must be 1.
    pub fn squeeze(&self, axis: usize) -> Result<Self> {
        self.with_layout(self.layout.squeeze(axis)?)
    }

    /// A view with a new axis of size 1 at `axis`, which is at most the rank.
    pub fn unsqueeze(&self, axis: usize) -> Result<Self> {
        self.with_layout(self.layout.unsqueeze(axis)?)
    }

    /// A view that is broadcast to `shape`. If that repeats an element, it cannot be written.
    pub fn expand(&self, shape: &[usize]) -> Result<Self> {
        self.with_layout(self.layout.expand(shape)?)
    }

    /// Any view that fits the storage. `offset` counts from the storage's start.
    ///
    /// # Errors
    ///
    /// [`Error::OutOfBounds`](crate::Error::OutOfBounds), if the view reaches past the storage.
    pub fn as_strided(&self, shape: &[usize], strides: &[usize], offset: usize) -> Result<Self> {
        self.with_layout(Layout::new(shape, strides, offset)?)
    }

    /// The same bytes as another dtype. If the widths differ, the last dimension takes up the
    /// difference, and its elements must be neighbours.
    pub fn view_dtype(&self, dtype: DType) -> Result<Self> {
        let layout = self
            .layout
            .rescale(self.dtype.bits(), dtype.bits())
            .ok_or_else(|| {
                let reason = format!("{}{} is not made of whole {dtype}", self.dtype, self.layout);
                invalid("view_dtype", reason)
            })?;
        self.viewed(dtype, layout)
    }

    #[inline]
    fn with_layout(&self, layout: Layout) -> Result<Self> {
        self.viewed(self.dtype, layout)
    }

    #[inline]
    fn viewed(&self, dtype: DType, layout: Layout) -> Result<Self> {
        if self.is_nz {
            self.view_of_tiles(dtype, layout)
        } else {
            Self::new(self.storage.clone(), dtype, layout)
        }
    }
}
