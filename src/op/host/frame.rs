//! The tensors of a call on the host, as a reference function or a tuned kernel sees them.

use std::iter;

use bytemuck::Pod;

use crate::op::error::Checked;
use crate::op::generated::{FromValue, argument, given};
use crate::op::{Operator, Value};
use crate::tensor::CollectFallibly;
use crate::{DType, Layout, Parallel, Result, Shape};

/// A function that computes an operator on the host. It starts with `ops::<name>::Call::new(frame)`.
///
/// The emulator passes tensors as the C function got them, and attributes that C does not have at
/// their defaults. So take dtypes from the outputs, and count rows from the number of elements.
pub type Kernel = fn(Frame<'_>) -> Result<()>;

/// A checked call that has something to compute.
pub struct Frame<'a> {
    pub(crate) op: &'a Operator,
    pub(crate) args: &'a [Value<'a>],
    /// In the order of the arguments: the position of each, a tensor, and whether it is read transposed.
    pub(crate) inputs: Vec<(usize, Strided<'a>, bool)>,
    /// Each after the position of its output, until the kernel takes it.
    pub(crate) outputs: Vec<(usize, Option<Written<'a>>)>,
    /// By position, where the shape of a bounded output goes, until the kernel takes that.
    pub(crate) reports: Vec<Option<&'a mut Option<Shape>>>,
    pub(crate) parallel: &'a dyn Parallel,
}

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
    pub(super) fn as_read(&self) -> Strided<'_> {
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

    fn new_output(self) -> Option<Output<'a>> {
        match self {
            Self::New(output) => Some(output),
            Self::InPlace(_) => None,
        }
    }

    fn mutated(self) -> Option<Mutated<'a>> {
        match self {
            Self::InPlace(mutated) => Some(mutated),
            Self::New(_) => None,
        }
    }
}

/// The forms in which a kernel gets a tensor to read.
pub trait Readable<'a> {
    fn new(input: Strided<'a>, transposed: bool) -> Self;
}

impl<'a> Readable<'a> for Input<'a> {
    fn new(input: Strided<'a>, transposed: bool) -> Self {
        Self {
            dtype: input.dtype,
            shape: input.shape(),
            bytes: input.bytes,
            transposed,
        }
    }
}

impl<'a> Readable<'a> for Strided<'a> {
    fn new(input: Strided<'a>, _: bool) -> Self {
        input
    }
}

/// For generated code.
#[doc(hidden)]
impl<'a> Frame<'a> {
    pub fn parallel(&self) -> &'a dyn Parallel {
        self.parallel
    }

    pub fn attribute<T: FromValue<'a>>(&self, position: usize) -> Result<T> {
        self.op
            .named(argument(self.args[position], self.op.args[position].name).map_err(Into::into))
    }

    pub(super) fn inputs_of(&self, position: usize) -> &[(usize, Strided<'a>, bool)] {
        let rest = &self.inputs[self.inputs.partition_point(|(arg, ..)| *arg < position)..];
        &rest[..rest.partition_point(|(arg, ..)| *arg == position)]
    }

    fn each_input<T: Readable<'a>>(&self, position: usize) -> impl Iterator<Item = T> {
        let own = self.inputs_of(position).iter();
        own.map(|&(_, input, transposed)| T::new(input, transposed))
    }

    pub fn inputs<T: Readable<'a>>(&self, position: usize) -> Vec<T> {
        self.each_input(position).collect()
    }

    pub fn input<T: Readable<'a>>(&self, position: usize) -> Option<T> {
        self.each_input(position).next()
    }

    pub fn required_input<T: Readable<'a>>(&self, position: usize) -> Result<T> {
        let input = given(self.input(position), self.op.args[position].name);
        self.op.named(input.map_err(Into::into))
    }

    fn take(&mut self, position: usize) -> impl Iterator<Item = Written<'a>> {
        let own = self
            .outputs
            .iter_mut()
            .filter(move |(output, _)| *output == position);
        own.filter_map(|(_, written)| written.take())
    }

    pub fn output_list(&mut self, position: usize) -> Vec<Output<'a>> {
        self.take(position)
            .filter_map(Written::new_output)
            .collect()
    }

    pub fn mutated_list(&mut self, position: usize) -> Vec<Mutated<'a>> {
        self.take(position).filter_map(Written::mutated).collect()
    }

    pub fn output(&mut self, position: usize) -> Option<Output<'a>> {
        self.take(position).next()?.new_output()
    }

    pub fn required_output(&mut self, position: usize) -> Result<Output<'a>> {
        let output = self.output(position);
        self.op.named(self.required(output, position))
    }

    pub fn mutated(&mut self, position: usize) -> Result<Mutated<'a>> {
        let mutated = self.take(position).next().and_then(Written::mutated);
        self.op.named(self.required(mutated, position))
    }

    pub(super) fn required<T>(&self, output: Option<T>, position: usize) -> Checked<T> {
        Ok(given(output, self.op.outputs[position].name)?)
    }
}
