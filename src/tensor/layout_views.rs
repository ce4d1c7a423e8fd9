//! Layouts that reorder, cut, add or drop the axes of another.

use arrayvec::ArrayVec;

use super::layout::invalid;
use super::shape::padded;
use crate::{Error, Layout, MAX_RANK, Result, Shape};

/// # Views
///
/// Each method fails with [`Error::InvalidLayout`] if an axis, a position or a shape does not fit.
impl Layout {
    /// With two axes swapped.
    pub fn transpose(&self, first: usize, second: usize) -> Result<Self> {
        self.size_of_axis("transpose", first.max(second))?;
        let mut axes: [_; MAX_RANK] = std::array::from_fn(|axis| axis);
        axes.swap(first, second);
        self.permuted(&axes[..self.shape().len()])
    }

    /// With the axes in the order of `axes`, which names each of them once.
    pub fn permute(&self, axes: &[usize]) -> Result<Self> {
        let shape = self.shape();
        if axes.len() != shape.len() || !(0..shape.len()).all(|axis| axes.contains(&axis)) {
            let reason = format!("{axes:?} does not name each axis of {shape} once");
            return Err(invalid("permute", reason));
        }
        self.permuted(axes)
    }

    /// Only `length` positions along `axis`, from `start` on.
    pub fn narrow(&self, axis: usize, start: usize, length: usize) -> Result<Self> {
        let shape = self.shape();
        if start.saturating_add(length) > self.size_of_axis("narrow", axis)? {
            let reason = format!("{length} from {start} on do not fit axis {axis} of {shape}");
            return Err(invalid("narrow", reason));
        }
        let mut sizes = padded(shape);
        sizes[axis] = length;
        let offset = self.offset() + start * self.strides()[axis];
        Self::new(&sizes[..shape.len()], self.strides(), offset)
    }

    /// Only position `index` of `axis`, without that axis.
    pub fn select(&self, axis: usize, index: usize) -> Result<Self> {
        if index >= self.size_of_axis("select", axis)? {
            let reason = format!("axis {axis} of {} has no position {index}", self.shape());
            return Err(invalid("select", reason));
        }
        self.narrow(axis, index, 1)?.squeeze(axis)
    }

    /// Without `axis`, whose size must be 1.
    pub fn squeeze(&self, axis: usize) -> Result<Self> {
        let shape = self.shape();
        if self.size_of_axis("squeeze", axis)? != 1 {
            let reason = format!("axis {axis} of {shape} does not have size 1");
            return Err(invalid("squeeze", reason));
        }
        let kept: ArrayVec<_, MAX_RANK> = (0..shape.len()).filter(|&kept| kept != axis).collect();
        self.permuted(&kept)
    }

    /// With a new axis of size 1 at `axis`, which is at most the rank.
    pub fn unsqueeze(&self, axis: usize) -> Result<Self> {
        let shape = self.shape();
        if axis > shape.len() {
            let reason = format!("{shape} has no place for a new axis {axis}");
            return Err(invalid("unsqueeze", reason));
        }
        if shape.len() == MAX_RANK {
            return Err(Error::RankTooHigh { rank: MAX_RANK + 1 });
        }
        let mut sizes: ArrayVec<_, MAX_RANK> = shape.iter().copied().collect();
        let mut strides: ArrayVec<_, MAX_RANK> = self.strides().iter().copied().collect();
        // It never counts, but some kernels look for the strides of a contiguous tensor.
        let stride = sizes
            .get(axis)
            .map_or(1, |&size| size.max(1) * strides[axis]);
        sizes.insert(axis, 1);
        strides.insert(axis, stride);
        Self::new(&sizes, &strides, self.offset())
    }

    /// Broadcast to `shape`: axes of size 1, and new leading ones, repeat with a stride of 0.
    pub fn expand(&self, shape: &[usize]) -> Result<Self> {
        let own = self.shape();
        let shape = Shape::new(shape)?;
        let refusal = || invalid("expand", format!("{own} does not broadcast to {shape}"));
        let added = shape.len().checked_sub(own.len()).ok_or_else(refusal)?;
        let mut strides = [0; MAX_RANK];
        for (axis, (&size, &stride)) in own.iter().zip(self.strides()).enumerate() {
            if size == shape[added + axis] {
                strides[added + axis] = stride;
            } else if size != 1 {
                return Err(refusal());
            }
        }
        Self::new(&shape, &strides[..shape.len()], self.offset())
    }

    pub(super) fn size_of_axis(&self, operation: &'static str, axis: usize) -> Result<usize> {
        let size = self.shape().get(axis).copied();
        size.ok_or_else(|| invalid(operation, format!("{} has no axis {axis}", self.shape())))
    }
}
