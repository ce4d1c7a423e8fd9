//! The outputs of a checked call.

use arrayvec::ArrayVec;

use super::MAX_OUTPUTS;
use super::error::{Checked, Refusal};
use super::generated::Context;
use crate::{DType, MAX_RANK, Shape, Tensor};

/// What a call would give, as found by [`Operator::infer`](super::Operator::infer).
#[derive(Clone, Debug)]
pub struct Plan {
    outputs: ArrayVec<PlannedOutput, MAX_OUTPUTS>,
    pub(super) idle: bool,
}

/// One output of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedOutput {
    /// Its dtype.
    pub dtype: DType,
    /// Its shape; a placeholder's if it is masked.
    pub shape: Shape,
    /// Whether the call writes it.
    pub state: OutputState,
}

/// What a call does with an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputState {
    /// It writes the whole tensor.
    Live,
    /// It is switched off, and a placeholder stands in: zero on the host, anything on an NPU.
    Masked,
    /// It is switched off, and there is no tensor.
    Absent,
    /// It changes an argument.
    InPlace,
}

impl OutputState {
    /// Whether the output holds results.
    #[inline]
    pub fn is_written(self) -> bool {
        matches!(self, Self::Live | Self::InPlace)
    }
}

impl Plan {
    /// One for each of the operator's outputs.
    #[inline]
    pub fn outputs(&self) -> &[PlannedOutput] {
        &self.outputs
    }

    /// Whether there is nothing to compute. Such a call zeroes its new outputs and launches nothing.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.idle
    }

    #[inline]
    pub(super) fn new() -> Self {
        Self {
            outputs: ArrayVec::new(),
            idle: false,
        }
    }

    #[inline]
    fn push(&mut self, cx: &Context, dtype: DType, shape: Shape, state: OutputState) {
        self.outputs.push(PlannedOutput {
            dtype: cx.widened(dtype),
            shape,
            state,
        });
    }
}

/// For generated code.
#[doc(hidden)]
impl Plan {
    #[inline]
    pub fn live(
        &mut self,
        cx: &Context,
        dtype: DType,
        parts: &[&[i64]],
        name: &'static str,
    ) -> Checked<()> {
        // Filled where it lies: copying a shape that has just been written stalls the processor.
        self.push(cx, dtype, Shape::default(), OutputState::Live);
        match self
            .outputs
            .last_mut()
            .is_some_and(|output| output.shape.fill(parts))
        {
            true => Ok(()),
            false => Err(impossible_shape(parts, name)),
        }
    }

    #[inline]
    pub fn masked(&mut self, cx: &Context, dtype: DType, shape: &[usize]) -> Checked<()> {
        let shape = if shape.is_empty() {
            Shape::default()
        } else {
            Shape::new(shape)?
        };
        self.push(cx, dtype, shape, OutputState::Masked);
        Ok(())
    }

    #[inline]
    pub fn absent(&mut self, cx: &Context, dtype: DType) {
        self.push(cx, dtype, Shape::default(), OutputState::Absent);
    }

    #[inline]
    pub fn in_place(&mut self, tensor: &Tensor) {
        let (dtype, shape) = (tensor.dtype(), *tensor.layout().shape());
        self.outputs.push(PlannedOutput {
            dtype,
            shape,
            state: OutputState::InPlace,
        });
    }
}

/// The shape that `parts` make together, for the tensor called `name`.
#[inline]
pub(super) fn shape_of(parts: &[&[i64]], name: &str) -> Checked<Shape> {
    let mut shape = Shape::default();
    match shape.fill(parts) {
        true => Ok(shape),
        false => Err(impossible_shape(parts, name)),
    }
}

#[cold]
fn impossible_shape(parts: &[&[i64]], name: &str) -> Refusal {
    let sizes = parts.concat();
    let reason = match sizes.len() {
        rank if rank > MAX_RANK => format!("whose rank is above the limit of {MAX_RANK}"),
        _ if sizes.iter().any(|&size| size < 0) => "which has a negative size".into(),
        _ => "which overflows".into(),
    };
    Refusal::rule(format!("`{name}` would have shape {sizes:?}, {reason}"))
}
