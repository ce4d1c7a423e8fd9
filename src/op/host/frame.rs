//! A call on the host, as a reference function or a tuned kernel is given it.

use super::tensors::{Input, Mutated, Output, Strided, Written};
use crate::op::generated::{FromValue, argument, given};
use crate::op::refusal::Checked;
use crate::op::{Operator, Value};
use crate::{Parallel, Result, Shape};

/// A function that computes an operator on the host. It starts with `ops::<name>::Call::new(frame)`.
///
/// The emulator passes tensors as the C function got them, and attributes that C does not have at
/// their defaults. So take dtypes from the outputs, and count rows from the number of elements.
pub type Kernel = fn(Frame<'_>) -> Result<()>;

/// A checked call that has something to compute.
pub struct Frame<'a> {
    pub(crate) op: &'a Operator,
    pub(crate) args: &'a [Value<'a>],
    /// In the order of the arguments.
    pub(super) inputs: Vec<FrameInput<'a>>,
    /// Each after the position of its output, until the kernel takes it.
    pub(crate) outputs: Vec<(usize, Option<Written<'a>>)>,
    /// By position, where the shape of a bounded output goes, until the kernel takes that.
    pub(crate) reports: Vec<Option<&'a mut Option<Shape>>>,
    pub(crate) parallel: &'a dyn Parallel,
}

/// One tensor of an argument.
pub(super) struct FrameInput<'a> {
    /// The argument's position.
    pub position: usize,
    pub tensor: Strided<'a>,
    pub is_transposed: bool,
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

    pub(super) fn inputs_of(&self, position: usize) -> &[FrameInput<'a>] {
        let start = self
            .inputs
            .partition_point(|input| input.position < position);
        let end = self
            .inputs
            .partition_point(|input| input.position <= position);
        &self.inputs[start..end]
    }

    fn each_input<T: Readable<'a>>(&self, position: usize) -> impl Iterator<Item = T> {
        let own = self.inputs_of(position).iter();
        own.map(|input| T::new(input.tensor, input.is_transposed))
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
