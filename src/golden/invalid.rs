//! Mistakes that every operator must refuse, whatever its rules say.

use ascend_ops_spec::model::Step;

use super::Arguments;
use crate::op::{Axes, Operator, Owned};
use crate::{DType, Device, Result, Tensor};

/// A mistake in the tensor argument at a position. In a list it is the last tensor that is wrong.
#[derive(Clone, Copy, Debug)]
pub(super) enum InvalidArgument {
    Missing(usize),
    DType(usize, DType),
    /// This axis is one longer than another tensor says.
    Longer(usize, usize),
    /// The list has a tensor less than another argument says.
    ShortList(usize),
}

impl InvalidArgument {
    /// The mistakes that can be made in a valid call. `dtypes` are all that the operator's samples use.
    pub fn all(op: &Operator, valid: &Arguments, dtypes: &[DType]) -> Result<Vec<Self>> {
        let axes = op.axes(&valid.values())?;
        let unused = [DType::Complex64, DType::U16]
            .into_iter()
            .find(|dtype| !dtypes.contains(dtype));
        let mut mistakes = Vec::new();
        for (position, param) in op.args.iter().enumerate() {
            let count = valid.tensors[position].tensors().len();
            if count == 0 {
                continue;
            }
            if !param.optional {
                mistakes.push(Self::Missing(position));
            }
            mistakes.extend(unused.map(|dtype| Self::DType(position, dtype)));
            let axis = axis_of_earlier_tensor(&axes, position);
            mistakes.extend(axis.map(|axis| Self::Longer(position, axis)));
            if count > 1 && has_given_length(op, position) {
                mistakes.push(Self::ShortList(position));
            }
        }
        Ok(mistakes)
    }

    fn position(self) -> usize {
        let (Self::Missing(position)
        | Self::DType(position, _)
        | Self::Longer(position, _)
        | Self::ShortList(position)) = self;
        position
    }

    /// What the refusal must say. Sizes that disagree may be blamed on either tensor, or on a rule.
    pub fn says(self, op: &Operator) -> String {
        match self {
            Self::Longer(..) | Self::ShortList(_) => op.name.into(),
            _ => format!("`{}`", op.args[self.position()].name),
        }
    }

    pub fn describe(self, op: &Operator) -> String {
        let name = op.args[self.position()].name;
        match self {
            Self::Missing(_) => format!("without {name}"),
            Self::DType(_, dtype) => format!("with {name} as {dtype}"),
            Self::Longer(_, axis) => format!("with axis {axis} of {name} too long"),
            Self::ShortList(_) => format!("with a tensor too few in {name}"),
        }
    }

    pub fn apply(self, arguments: &mut Arguments, device: &Device) -> Result<()> {
        let argument = &mut arguments.tensors[self.position()];
        let mut tensors = argument.tensors().to_vec();
        match (self, tensors.pop()) {
            (Self::DType(_, dtype), Some(last)) => {
                tensors.push(Tensor::zeros(device, dtype, last.shape())?);
            }
            (Self::Longer(_, axis), Some(last)) => {
                let mut shape = last.shape().to_vec();
                shape[axis] += 1;
                tensors.push(Tensor::zeros(device, last.dtype(), &shape)?);
            }
            _ => {}
        }
        *argument = match (self, &argument) {
            (Self::Missing(_), _) => Owned::None,
            (_, Owned::Tensors(_)) => Owned::Tensors(tensors),
            _ => tensors.pop().map_or(Owned::None, Owned::Tensor),
        };
        Ok(())
    }
}

/// Whether the spec says how long the list at `position` must be, rather than naming its length.
fn has_given_length(op: &Operator, position: usize) -> bool {
    let scope = &op.model().scope;
    let names_it =
        |step: &Step| matches!(step, Step::BindLength { param, .. } if *param == position);
    scope.params[position].pattern.is_some() && !scope.steps.iter().any(names_it)
}

/// The last axis of the argument at `position` that an earlier argument has too.
fn axis_of_earlier_tensor(axes: &Axes, position: usize) -> Option<usize> {
    let earlier = || axes.args[..position].iter().flatten().flatten();
    // A size that is a number, such as a broadcast 1, belongs to no dimension.
    let is_shared = |axis: &crate::op::Axis| {
        axis.name.parse::<i64>().is_err() && earlier().any(|other| other == axis)
    };
    axes.args[position].as_ref()?.iter().rposition(is_shared)
}
