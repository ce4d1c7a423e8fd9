//! The tensors that a reference function or a tuned kernel reads and writes.

use std::iter;

use bytemuck::Pod;

use crate::tensor::CollectFallibly;
use crate::{DType, Layout};

pub(crate) enum Written<'a> {
    New(Output<'a>),
    InPlace(Mutated<'a>),
}

/// A tensor to read, packed in row-major order.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(crate) dtype: DType,
    pub(crate) shape: &'a [usize],
    pub(crate) bytes: &'a [u8],
    pub(crate) transposed: bool,
}

/// A tensor to read where it lies, for an argument that its spec marks `strided`.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub(crate) dtype: DType,
    pub(crate) layout: &'a Layout,
    pub(crate) bytes: &'a [u8],
}

/// A tensor to fill, packed in row-major order. It starts with any values.
pub struct Output<'a> {
    pub(crate) dtype: DType,
    pub(crate) shape: &'a [usize],
    pub(crate) bytes: &'a mut [u8],
    pub(crate) unrounded: Option<&'a mut Vec<f64>>,
}

/// An argument to change where it lies, which may be strided.
pub struct Mutated<'a> {
    pub(crate) dtype: DType,
    pub(crate) layout: &'a Layout,
    pub(crate) bytes: &'a mut [u8],
}

impl<'a> Input<'a> {
    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &'a [usize] {
        self.shape
    }

    /// The number of elements.
    pub fn numel(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether the last two axes are swapped in memory, though not in [`shape`](Self::shape). Only
    /// for a tuned kernel whose spec lists this argument as `transposed`.
    pub fn is_transposed(&self) -> bool {
        self.transposed
    }

    /// The elements' bytes.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The elements as `T`.
    ///
    /// # Panics
    ///
    /// It may if `T` is wider than the dtype.
    pub fn slice<T: Pod>(&self) -> &'a [T] {
        if self.bytes.is_empty() {
            &[]
        } else {
            bytemuck::cast_slice(self.bytes)
        }
    }

    /// The element at a row-major `index`.
    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        self.dtype.decode(self.bytes, index)
    }

    /// Every element. If memory runs out, this unwinds, and the call fails with
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory).
    pub fn to_f64(&self) -> Vec<f64> {
        (0..self.numel())
            .map(|index| self.get(index))
            .collect_or_unwind()
    }

    /// The elements of row `index`, where a row has `width` of them. It fails as
    /// [`to_f64`](Self::to_f64) does.
    pub fn row(&self, index: usize, width: usize) -> Vec<f64> {
        (index * width..(index + 1) * width)
            .map(|index| self.get(index))
            .collect_or_unwind()
    }
}

impl<'a> Strided<'a> {
    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &'a [usize] {
        self.layout.shape()
    }

    /// The distance between neighbours along each dimension, in elements.
    pub fn strides(&self) -> &'a [usize] {
        self.layout.strides()
    }

    /// The bytes from the first element to the last, with whatever lies between elements.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The element that has an `index` along each dimension.
    #[inline]
    pub fn at(&self, index: &[usize]) -> f64 {
        let offset = index
            .iter()
            .zip(self.strides())
            .map(|(index, stride)| index * stride);
        self.dtype.decode(self.bytes, offset.sum())
    }
}

impl<'a> Output<'a> {
    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &'a [usize] {
        self.shape
    }

    /// The number of elements.
    pub fn numel(&self) -> usize {
        self.shape.iter().product()
    }

    /// The same tensor, to read what has been written.
    pub(crate) fn as_input(&self) -> Input<'_> {
        Input {
            dtype: self.dtype,
            shape: self.shape,
            bytes: self.bytes,
            transposed: false,
        }
    }

    /// The same tensor, for a call after which it is needed again.
    pub(crate) fn reborrow(&mut self) -> Output<'_> {
        Output {
            dtype: self.dtype,
            shape: self.shape,
            bytes: self.bytes,
            unrounded: self.unrounded.as_deref_mut(),
        }
    }

    /// The elements' bytes.
    pub fn into_bytes(self) -> &'a mut [u8] {
        self.bytes
    }

    /// The elements as `T`.
    ///
    /// # Panics
    ///
    /// It may if `T` is wider than the dtype.
    pub fn into_slice<T: Pod>(self) -> &'a mut [T] {
        if self.bytes.is_empty() {
            &mut []
        } else {
            bytemuck::cast_slice_mut(self.bytes)
        }
    }

    /// Stores the element at a row-major `index`, rounded as by [`DType::encode`].
    #[inline]
    pub fn set(&mut self, index: usize, value: f64) {
        self.set_as(self.dtype, index, value);
    }

    /// Stores `values` as row `index`, where a row has as many elements as they are.
    pub fn set_row(&mut self, index: usize, values: &[f64]) {
        for (column, &value) in values.iter().enumerate() {
            self.set(index * values.len() + column, value);
        }
    }

    /// [`set`](Self::set), with the memory read as `dtype`: an `i32` holds eight [`DType::Int4`].
    #[inline]
    pub fn set_as(&mut self, dtype: DType, index: usize, value: f64) {
        dtype.encode(value, self.bytes, index);
        if let Some(unrounded) = &mut self.unrounded {
            let count = dtype.count_in(self.bytes.len());
            if unrounded.len() != count {
                **unrounded = iter::repeat_n(0.0, count).collect_or_unwind();
            }
            unrounded[index] = value;
        }
    }
}

impl<'a> Mutated<'a> {
    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each dimension.
    pub fn shape(&self) -> &'a [usize] {
        self.layout.shape()
    }

    /// The distance between neighbours along each dimension, in elements.
    pub fn strides(&self) -> &'a [usize] {
        self.layout.strides()
    }

    /// What it holds now.
    pub(crate) fn as_read(&self) -> Strided<'_> {
        Strided {
            dtype: self.dtype,
            layout: self.layout,
            bytes: self.bytes,
        }
    }

    /// The bytes from the first element to the last. Those between elements must not change.
    pub fn into_bytes(self) -> &'a mut [u8] {
        self.bytes
    }
}

impl<'a> Written<'a> {
    pub(super) fn dtype(&self) -> DType {
        match self {
            Self::New(output) => output.dtype,
            Self::InPlace(mutated) => mutated.dtype,
        }
    }

    pub(super) fn shape(&self) -> &'a [usize] {
        match self {
            Self::New(output) => output.shape(),
            Self::InPlace(mutated) => mutated.shape(),
        }
    }

    pub(super) fn new_output(self) -> Option<Output<'a>> {
        match self {
            Self::New(output) => Some(output),
            Self::InPlace(_) => None,
        }
    }

    pub(super) fn mutated(self) -> Option<Mutated<'a>> {
        match self {
            Self::InPlace(mutated) => Some(mutated),
            Self::New(_) => None,
        }
    }
}
