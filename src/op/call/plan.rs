//! The outputs of a checked call.

use ascend_ops_spec::builtins::{Context, Evaluated, Violation};
use ascend_ops_spec::model;
use smallvec::SmallVec;

use crate::op::{MAX_OUTPUTS, OutputState, Owned, Value};
use crate::{DType, Device, MAX_RANK, Result, Shape, Tensor};

/// What a call would give, as found by [`Operator::infer`](crate::op::Operator::infer).
#[derive(Clone, Debug)]
pub struct Plan {
    outputs: SmallVec<[PlannedOutput; MAX_OUTPUTS]>,
    pub(crate) idle: bool,
}

/// One tensor that a call gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedOutput {
    /// Its dtype.
    pub dtype: DType,
    /// Its shape; a placeholder's if it is masked, and the largest if the kernel finds its size.
    pub shape: Shape,
    /// Whether the call writes it.
    pub state: OutputState,
    /// Which of the operator's [outputs](crate::op::Operator::outputs) it is, or belongs to.
    pub position: usize,
    /// Its place in that output's list, and 0 if that is no list.
    pub index: usize,
}

impl Plan {
    /// One for each of the operator's outputs, and for a list one for each of its tensors.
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
    pub(crate) fn new() -> Self {
        Self {
            outputs: SmallVec::new(),
            idle: false,
        }
    }

    /// The tensors of the output at `position`.
    #[inline]
    pub(crate) fn of(&self, position: usize) -> &[PlannedOutput] {
        let start = self
            .outputs
            .partition_point(|output| output.position < position);
        let rest = &self.outputs[start..];
        &rest[..rest.partition_point(|output| output.position == position)]
    }

    /// Each planned tensor that is among `slots`, with its plan.
    #[inline]
    pub(crate) fn tensors_in<'a>(
        &self,
        slots: &[Value<'a>],
    ) -> impl Iterator<Item = (&PlannedOutput, &'a Tensor)> {
        self.outputs.iter().filter_map(|planned| {
            let tensor = slots[planned.position].tensors().get(planned.index)?;
            Some((planned, tensor))
        })
    }

    /// What `make` gives for each tensor of the output at `position`.
    #[inline]
    pub(crate) fn make(
        &self,
        position: usize,
        is_list: bool,
        make: impl FnMut(&PlannedOutput) -> Result<Tensor>,
    ) -> Result<Owned> {
        let mut tensors = self
            .of(position)
            .iter()
            .filter(|planned| planned.state != OutputState::Absent)
            .map(make);
        Ok(if is_list {
            Owned::Tensors(tensors.collect::<Result<_>>()?)
        } else {
            tensors
                .next()
                .transpose()?
                .map_or(Owned::None, Owned::Tensor)
        })
    }

    /// Host tensors of zeros for the output at `position`.
    pub(crate) fn host_zeros(&self, position: usize, is_list: bool) -> Result<Owned> {
        self.make(position, is_list, |planned| {
            Tensor::zeros(&Device::cpu(), planned.dtype, &planned.shape)
        })
    }

    #[inline]
    fn push(&mut self, position: usize, dtype: DType, shape: Shape, state: OutputState) {
        let before = self.outputs.last().filter(|last| last.position == position);
        let index = before.map_or(0, |before| before.index + 1);
        self.outputs.push(PlannedOutput {
            dtype,
            shape,
            state,
            position,
            index,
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
        position: usize,
        dtype: model::DType,
        parts: &[&[i64]],
        name: &'static str,
    ) -> Evaluated<()> {
        // Filled where it lies: copying a shape that has just been written stalls the processor.
        self.push(
            position,
            cx.widened(dtype).into(),
            Shape::default(),
            OutputState::Live,
        );
        let output = self.outputs.last_mut();
        if output.is_some_and(|output| output.shape.fill(parts)) {
            Ok(())
        } else {
            Err(impossible_shape(parts, name))
        }
    }

    #[inline]
    pub fn masked(
        &mut self,
        cx: &Context,
        position: usize,
        dtype: model::DType,
        sizes: &[i64],
    ) -> Evaluated<()> {
        let shape = shape_of(&[sizes], "a placeholder")?;
        self.push(
            position,
            cx.widened(dtype).into(),
            shape,
            OutputState::Masked,
        );
        Ok(())
    }

    #[inline]
    pub fn absent(&mut self, cx: &Context, position: usize, dtype: model::DType) {
        self.push(
            position,
            cx.widened(dtype).into(),
            Shape::default(),
            OutputState::Absent,
        );
    }

    #[inline]
    pub fn idle_if(&mut self, is_idle: bool) {
        self.idle = is_idle;
    }

    /// Whether any output that the call writes has an element.
    #[inline]
    pub fn has_elements(&self) -> bool {
        let has_elements =
            |output: &PlannedOutput| output.state.is_written() && !output.shape.contains(&0);
        self.outputs.iter().any(has_elements)
    }

    /// Whether the call writes the output at `position`, and its first axis is not empty.
    pub fn has_slices(&self, position: usize) -> bool {
        let mut own = self.of(position).iter();
        own.any(|output| output.state.is_written() && output.shape.first() > Some(&0))
    }

    #[inline]
    pub fn in_place(&mut self, position: usize, tensors: &[Tensor]) {
        for tensor in tensors {
            self.push(
                position,
                tensor.dtype(),
                *tensor.layout().shape(),
                OutputState::InPlace,
            );
        }
    }
}

/// The shape that `parts` make together, for the tensor called `name`.
#[inline]
pub(crate) fn shape_of(parts: &[&[i64]], name: &str) -> Evaluated<Shape> {
    let mut shape = Shape::default();
    if shape.fill(parts) {
        Ok(shape)
    } else {
        Err(impossible_shape(parts, name))
    }
}

#[cold]
fn impossible_shape(parts: &[&[i64]], name: &str) -> Violation {
    let sizes = parts.concat();
    let reason = match sizes.len() {
        rank if rank > MAX_RANK => format!("whose rank is above the limit of {MAX_RANK}"),
        _ if sizes.iter().any(|&size| size < 0) => "which has a negative size".into(),
        _ => "which overflows".into(),
    };
    Violation::rule(format!("`{name}` would have shape {sizes:?}, {reason}"))
}
