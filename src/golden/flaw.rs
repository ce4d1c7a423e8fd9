//! Mistakes that every operator must refuse, whatever its rules say.

use super::Arguments;
use crate::op::{Axes, Operator};
use crate::{DType, Device, Result, Tensor};

/// A mistake in the tensor argument at a position.
#[derive(Clone, Copy, Debug)]
pub(super) enum Flaw {
    Missing(usize),
    DType(usize, DType),
    /// This axis is one longer than another tensor says.
    Longer(usize, usize),
}

impl Flaw {
    /// The flaws that a sound call can be given. `dtypes` are all that the operator's samples use.
    pub fn all(op: &Operator, sound: &Arguments, dtypes: &[DType]) -> Result<Vec<Self>> {
        let axes = op.axes(&sound.values())?;
        let unused = [DType::Complex64, DType::U16]
            .into_iter()
            .find(|dtype| !dtypes.contains(dtype));
        let mut flaws = Vec::new();
        for position in (0..op.args.len()).filter(|&position| sound.tensors[position].is_some()) {
            flaws.extend((!op.args[position].optional).then_some(Self::Missing(position)));
            flaws.extend(unused.map(|dtype| Self::DType(position, dtype)));
            flaws.extend(
                axis_of_earlier_tensor(&axes, position).map(|axis| Self::Longer(position, axis)),
            );
        }
        Ok(flaws)
    }

    fn position(self) -> usize {
        let (Self::Missing(position) | Self::DType(position, _) | Self::Longer(position, _)) = self;
        position
    }

    /// What the refusal must say. Sizes that disagree may be blamed on either tensor, or on a rule.
    pub fn says(self, op: &Operator) -> String {
        match self {
            Self::Longer(..) => op.name.into(),
            _ => format!("`{}`", op.args[self.position()].name),
        }
    }

    pub fn describe(self, op: &Operator) -> String {
        let name = op.args[self.position()].name;
        match self {
            Self::Missing(_) => format!("without {name}"),
            Self::DType(_, dtype) => format!("with {name} as {dtype}"),
            Self::Longer(_, axis) => format!("with axis {axis} of {name} too long"),
        }
    }

    pub fn apply(self, arguments: &mut Arguments, device: &Device) -> Result<()> {
        let tensor = &mut arguments.tensors[self.position()];
        *tensor = match (self, tensor.take()) {
            (Self::DType(_, dtype), Some(sound)) => {
                Some(Tensor::zeros(device, dtype, sound.shape())?)
            }
            (Self::Longer(_, axis), Some(sound)) => {
                let mut shape = sound.shape().to_vec();
                shape[axis] += 1;
                Some(Tensor::zeros(device, sound.dtype(), &shape)?)
            }
            _ => None,
        };
        Ok(())
    }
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
