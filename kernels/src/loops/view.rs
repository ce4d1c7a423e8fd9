//! Tensors as the loops take them: a dtype, a shape and strides over bytes.

use std::ops::{Deref, Range};

use bytemuck::cast_slice;

use super::DType;
use crate::Floats;
use crate::error::{Result, invalid};
use crate::simd::dense::Weights;

pub(super) const MAX_RANK: usize = 8;

/// A tensor whose elements all lie within its bytes. Strides count elements, and may be 0.
#[derive(Clone, Copy, Debug)]
pub struct Strided<Bytes> {
    pub(super) dtype: DType,
    pub(super) layout: Layout,
    pub(super) bytes: Bytes,
}

/// A tensor to read.
pub type View<'a> = Strided<&'a [u8]>;

/// A tensor to write. One whose elements may coincide is written by a single thread.
pub type ViewMut<'a> = Strided<&'a mut [u8]>;

/// Where elements lie. Axes past the rank have size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) rank: usize,
    pub(super) sizes: [usize; MAX_RANK],
    pub(super) strides: [usize; MAX_RANK],
    pub(super) offset: usize,
}

/// A permutation of all axes, outermost first.
pub(super) type Order = [usize; MAX_RANK];

/// The axes in the order of `key`; equal ones stay as they are.
pub(super) fn order_by<K: Ord>(key: impl Fn(usize) -> K) -> Order {
    let mut order = std::array::from_fn(|axis| axis);
    order.sort_by_key(|&axis| key(axis));
    order
}

/// Whether each axis is among `axes`. A tensor of rank 0 has an axis 0, as in PyTorch.
pub(super) fn axis_mask(axes: &[usize], rank: usize) -> Result<[bool; MAX_RANK]> {
    let mut mask = [false; MAX_RANK];
    for &axis in axes {
        if axis >= rank.max(1) || std::mem::replace(&mut mask[axis], true) {
            return invalid(
                "axes",
                format!("must be distinct and below {rank}, got {axes:?}"),
            );
        }
    }
    Ok(mask)
}

impl Layout {
    pub(super) fn packed(shape: &[usize]) -> Result<Self> {
        let rank = shape.len();
        if rank > MAX_RANK {
            return invalid(
                "shape",
                format!("has {rank} axes, above the limit of {MAX_RANK}"),
            );
        }
        let mut sizes = [1; MAX_RANK];
        let mut strides = [0; MAX_RANK];
        let mut count = 1_usize;
        for (axis, &size) in shape.iter().enumerate().rev() {
            sizes[axis] = size;
            strides[axis] = count;
            let Some(product) = count.checked_mul(size.max(1)) else {
                return invalid("shape", format!("{shape:?} has too many elements"));
            };
            count = product;
        }
        Ok(Self {
            rank,
            sizes,
            strides,
            offset: 0,
        })
    }

    pub(super) fn shape(&self) -> &[usize] {
        &self.sizes[..self.rank]
    }

    pub(super) fn numel(&self) -> usize {
        self.sizes.iter().product()
    }

    /// The product of the sizes of the axes that pass `test`.
    pub(super) fn count(&self, test: impl Fn(usize) -> bool) -> usize {
        let axes = (0..MAX_RANK).filter(|&axis| test(axis));
        axes.map(|axis| self.sizes[axis]).product()
    }

    /// The offset after the last element, or `usize::MAX` if that overflows.
    pub(super) fn end(&self) -> usize {
        if self.sizes.contains(&0) {
            return 0;
        }
        let reaches = (self.sizes.iter().zip(self.strides))
            .map(|(size, stride)| (size - 1).saturating_mul(stride));
        reaches.fold(self.offset.saturating_add(1), usize::saturating_add)
    }

    /// Whether each axis steps over all that those with smaller strides reach, so that no two
    /// elements coincide.
    pub(super) fn is_non_overlapping(&self) -> bool {
        let mut reach = 0;
        order_by(|axis| self.strides[axis]).into_iter().all(|axis| {
            let steps_over = self.sizes[axis] <= 1 || self.strides[axis] > reach;
            reach += self.sizes[axis].saturating_sub(1) * self.strides[axis];
            steps_over
        })
    }

    pub(super) fn ordered(&self, order: Order) -> Self {
        Self {
            rank: MAX_RANK,
            sizes: order.map(|axis| self.sizes[axis]),
            strides: order.map(|axis| self.strides[axis]),
            offset: self.offset,
        }
    }

    /// With axes of size 1 in front, up to `rank`.
    pub(super) fn padded_to_rank(mut self, rank: usize) -> Self {
        let added = rank.saturating_sub(self.rank);
        self.sizes.rotate_right(added);
        self.strides.rotate_right(added);
        self.rank += added;
        self
    }

    pub(super) fn broadcast(&self, name: &'static str, shape: &[usize]) -> Result<Self> {
        let wanted = Self::packed(shape)?;
        let mut own = self.padded_to_rank(wanted.rank);
        let fits = |axis: usize| own.sizes[axis] == 1 || own.sizes[axis] == wanted.sizes[axis];
        if own.rank != wanted.rank || !(0..own.rank).all(fits) {
            return invalid(
                name,
                format!("must broadcast to {shape:?}, got {:?}", self.shape()),
            );
        }
        for axis in (0..own.rank).filter(|&axis| own.sizes[axis] == 1) {
            own.strides[axis] = 0;
        }
        own.sizes = wanted.sizes;
        Ok(own)
    }

    /// As `shape`, which differs from its own only by axes of size 1.
    pub(super) fn with_unit_axes(&self, name: &'static str, shape: &[usize]) -> Result<Self> {
        let mut wanted = Self {
            offset: self.offset,
            ..Self::packed(shape)?
        };
        let long = |size: &&usize| **size != 1;
        if !shape
            .iter()
            .filter(long)
            .eq(self.shape().iter().filter(long))
        {
            let own = self.shape();
            return invalid(
                name,
                format!("must be {shape:?} but for axes of size 1, got {own:?}"),
            );
        }
        let own = (0..self.rank).filter(|&axis| self.sizes[axis] != 1);
        for (to, from) in (0..shape.len()).filter(|&axis| shape[axis] != 1).zip(own) {
            wanted.strides[to] = self.strides[from];
        }
        Ok(wanted)
    }

    pub(super) fn narrow(mut self, axis: usize, range: Range<usize>) -> Self {
        self.offset = self
            .offset
            .saturating_add(range.start.saturating_mul(self.strides[axis]));
        self.sizes[axis] = range.len();
        self
    }

    pub(super) fn swapped(mut self, first: usize, second: usize) -> Self {
        self.sizes.swap(first, second);
        self.strides.swap(first, second);
        self
    }
}

impl<Bytes: Deref<Target = [u8]>> Strided<Bytes> {
    /// `bytes` start at the first element, and are aligned for the dtype.
    pub fn new(dtype: DType, shape: &[usize], strides: &[usize], bytes: Bytes) -> Result<Self> {
        let mut layout = Layout::packed(shape)?;
        if strides.len() != shape.len() {
            return invalid(
                "strides",
                format!("are {strides:?} for the shape {shape:?}"),
            );
        }
        if layout.numel() > 0 {
            layout.strides[..strides.len()].copy_from_slice(strides);
        }
        Self::checked(dtype, layout, bytes)
    }

    /// In row-major order.
    pub fn packed(dtype: DType, shape: &[usize], bytes: Bytes) -> Result<Self> {
        Self::checked(dtype, Layout::packed(shape)?, bytes)
    }

    fn checked(dtype: DType, layout: Layout, bytes: Bytes) -> Result<Self> {
        let needed = dtype.bytes_for(layout.end());
        let len = bytes.len();
        if needed > len {
            return invalid(
                "bytes",
                format!("are {len}, but the elements reach to {needed}"),
            );
        }
        let alignment = dtype.bytes_for(1) / if dtype.is_complex() { 2 } else { 1 };
        if needed > 0 && !bytes.as_ptr().addr().is_multiple_of(alignment) {
            return invalid("bytes", format!("are not aligned for {dtype}"));
        }
        Ok(Self {
            dtype,
            layout,
            bytes,
        })
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    /// The number of elements.
    pub fn numel(&self) -> usize {
        self.layout.numel()
    }

    pub(super) fn expect_shape(&self, name: &'static str, shape: &[usize]) -> Result {
        if self.shape() == shape {
            return Ok(());
        }
        invalid(name, format!("must be {shape:?}, got {:?}", self.shape()))
    }

    pub(super) fn with(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Repeated to `shape`, by PyTorch's rules.
    pub fn broadcast(self, shape: &[usize]) -> Result<Self> {
        let layout = self.layout.broadcast("view", shape)?;
        Ok(self.with(layout))
    }

    /// As `shape`, which may add and drop axes of size 1.
    pub fn with_unit_axes(self, shape: &[usize]) -> Result<Self> {
        let layout = self.layout.with_unit_axes("view", shape)?;
        Ok(self.with(layout))
    }

    /// The part that has an index in `range` along `axis`.
    pub fn narrow(self, axis: usize, range: Range<usize>) -> Result<Self> {
        let shape = self.shape();
        if shape
            .get(axis)
            .is_none_or(|&size| range.start > range.end || range.end > size)
        {
            return invalid(
                "range",
                format!("{range:?} is not within axis {axis} of {shape:?}"),
            );
        }
        let layout = self.layout.narrow(axis, range);
        Ok(self.with(layout))
    }

    /// With two axes of these `sizes` in place of `axis`.
    pub fn split_axis(self, axis: usize, sizes: [usize; 2]) -> Result<Self> {
        let shape = self.shape();
        let mut layout = self.layout;
        let size = shape.get(axis).filter(|_| shape.len() < MAX_RANK);
        if size.is_none_or(|&size| sizes[0].checked_mul(sizes[1]) != Some(size)) {
            return invalid(
                "sizes",
                format!("{sizes:?} cannot replace axis {axis} of {shape:?}"),
            );
        }
        layout.rank += 1;
        layout.sizes.copy_within(axis..MAX_RANK - 1, axis + 1);
        layout.strides.copy_within(axis..MAX_RANK - 1, axis + 1);
        layout.sizes[axis..][..2].copy_from_slice(&sizes);
        layout.strides[axis] = layout.strides[axis].saturating_mul(sizes[1]);
        Ok(self.with(layout))
    }

    /// Axis `i` of the result is `axes[i]`.
    pub fn permute(self, axes: &[usize]) -> Result<Self> {
        let rank = self.layout.rank;
        axis_mask(axes, rank)?;
        if axes.len() != rank {
            return invalid("axes", format!("must name all {rank} axes, got {axes:?}"));
        }
        let order = std::array::from_fn(|axis| axes.get(axis).copied().unwrap_or(axis));
        let layout = Layout {
            rank,
            ..self.layout.ordered(order)
        };
        Ok(self.with(layout))
    }
}

impl<'a> View<'a> {
    /// The element that has an `index` along each axis.
    ///
    /// # Panics
    ///
    /// It may if there is none.
    pub fn at(&self, index: &[usize]) -> f64 {
        let steps = index.iter().zip(self.layout.strides);
        let offset = steps.fold(self.layout.offset, |offset, (index, stride)| {
            offset + index * stride
        });
        self.dtype.decode(self.bytes, offset)
    }

    /// From the first element to the last, for i8, f16, bf16 and f32. It must have some.
    pub(super) fn weights(&self) -> Weights<'a> {
        match self.dtype {
            DType::I8 => Weights::Int8(cast_slice(self.span())),
            _ => Weights::Floats(self.floats()),
        }
    }

    /// Likewise, for f16, bf16 and f32.
    pub(super) fn floats(&self) -> Floats<'a> {
        match self.dtype {
            DType::F16 => Floats::F16(cast_slice(self.span())),
            DType::BF16 => Floats::BF16(cast_slice(self.span())),
            _ => Floats::F32(cast_slice(self.span())),
        }
    }

    fn span(&self) -> &'a [u8] {
        let start = self.dtype.bytes_for(self.layout.offset);
        &self.bytes[start..self.dtype.bytes_for(self.layout.end())]
    }
}

impl ViewMut<'_> {
    /// The same tensor, to read.
    pub fn view(&self) -> View<'_> {
        Strided {
            dtype: self.dtype,
            layout: self.layout,
            bytes: self.bytes,
        }
    }

    /// The same tensor, for a call after which it is needed again.
    pub fn reborrow(&mut self) -> ViewMut<'_> {
        Strided {
            dtype: self.dtype,
            layout: self.layout,
            bytes: self.bytes,
        }
    }
}
