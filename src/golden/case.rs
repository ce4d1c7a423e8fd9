//! One sample call.

use std::fmt;

use super::Arguments;
use super::fill::draw;
use super::flaw::Flaw;
use super::placement::View;
use super::recipe::Recipe;
use crate::op::{Operator, SampleInput, Source, Value};
use crate::{Device, DeviceKind, Result, Tensor};

/// A sample call of an operator, from [`cases`](super::cases). It prints as its arguments.
#[derive(Clone, Debug)]
pub struct Case {
    pub(super) op: Operator,
    /// For a backward operator: the forward that the recipe is for.
    pub(super) forward: Option<&'static Operator>,
    pub(super) recipe: Recipe,
    pub(super) twist: Twist,
    pub(super) refusal: Option<String>,
    pub(super) refused_by_rule: bool,
    pub(super) large: bool,
    pub(super) id: usize,
    pub(super) description: String,
}

/// What a case does to the call that its recipe gives.
#[derive(Clone, Copy, Debug)]
pub(super) enum Twist {
    None,
    Inputs(View),
    StridedOutputs,
    /// The first position along this dimension holds zeros.
    ZeroRow(&'static str),
    Flaw(Flaw),
}

impl Case {
    /// Its number among the operator's cases, from 1. It is the same on every device.
    pub fn id(&self) -> usize {
        self.id
    }

    /// For a call that must be refused, a part of the message.
    pub fn refusal(&self) -> Option<&str> {
        self.refusal.as_deref()
    }

    /// Whether it is a combination of samples that only the operator's own rules call wrong. No one
    /// has said that it should be refused, so it cannot show that a rule is too strict.
    pub fn is_refused_by_rule(&self) -> bool {
        self.refused_by_rule
    }

    /// Whether it has the size of a real model, and so takes the reference a while.
    pub fn is_large(&self) -> bool {
        self.large
    }

    /// Whether its tensors are strided views.
    pub fn is_strided(&self) -> bool {
        matches!(self.twist, Twist::Inputs(_) | Twist::StridedOutputs)
    }

    /// The call's arguments on `device`. For a backward operator, it runs the forward there.
    pub fn arguments(&self, device: &Device, seed: u64) -> Result<Arguments> {
        let drawn = match device.kind() {
            DeviceKind::Meta => self.recipe.without_data(self.sampled())?,
            _ => self.draw(seed)?,
        };
        self.place(&drawn, device, seed)
    }

    /// The operator whose spec has the samples.
    fn sampled(&self) -> &Operator {
        self.forward.unwrap_or(&self.op)
    }

    fn own_seed(&self, seed: u64) -> u64 {
        seed ^ (self.id as u64).rotate_right(16)
    }

    /// The recipe's arguments, on the host.
    pub(super) fn draw(&self, seed: u64) -> Result<Arguments> {
        let mut drawn = self.recipe.draw(self.sampled(), self.own_seed(seed))?;
        if let Twist::ZeroRow(dimension) = self.twist {
            let axes = self.sampled().axes(&drawn.values())?;
            for (tensor, axes) in drawn.tensors.iter_mut().zip(axes.args) {
                let axis =
                    axes.and_then(|axes| axes.iter().position(|axis| axis.name == dimension));
                if let (Some(tensor), Some(axis)) = (
                    tensor.as_ref().filter(|tensor| tensor.dtype().is_float()),
                    axis,
                ) {
                    tensor.narrow(axis, 0, 1)?.fill_zero(&Device::cpu())?;
                }
            }
        }
        Ok(drawn)
    }

    /// Makes the call on `device` from what was [drawn](Self::draw), which it leaves as it is.
    pub(super) fn place(&self, drawn: &Arguments, device: &Device, seed: u64) -> Result<Arguments> {
        // A chip that lacks the forward, or a call that is to be refused, still needs arguments.
        let runs_forward = |forward: &Operator| {
            device.chip().is_none()
                || (self.refusal.is_none()
                    && forward.probe(device).is_ok()
                    && self.op.probe(device).is_ok())
        };
        let arguments = match self.forward {
            Some(forward) if runs_forward(forward) => {
                &backward_arguments(forward, drawn, device, self.own_seed(seed))?
            }
            Some(forward) => {
                &backward_arguments(forward, drawn, &Device::reference(), self.own_seed(seed))?
            }
            None => drawn,
        };
        let view = match self.twist {
            Twist::Inputs(view) if device.kind() != DeviceKind::Meta => view,
            _ => View::Contiguous,
        };
        let mut placed = arguments.map_tensors(|tensor| view.place(tensor, device))?;
        if let Twist::Flaw(flaw) = self.twist {
            flaw.apply(&mut placed, device)?;
        }
        Ok(placed)
    }
}

/// Runs `forward` on `device`, and gives its backward what it saved there and drawn gradients.
pub(super) fn backward_arguments(
    forward: &Operator,
    drawn: &Arguments,
    device: &Device,
    seed: u64,
) -> Result<Arguments> {
    let outputs = forward.call(
        device,
        &drawn.map_tensors(|tensor| tensor.to(device))?.values(),
    )?;
    let gradient = |output: usize, like: &Tensor| {
        if device.kind() == DeviceKind::Meta {
            return Ok(like.clone());
        }
        let (position, shape) = (forward.args.len() + output, *like.layout().shape());
        draw(
            &SampleInput {
                position,
                index: 0,
                dtype: like.dtype(),
                shape,
                fill: None,
            },
            seed,
        )?
        .to(device)
    };
    let mut arguments = Arguments {
        attributes: Vec::new(),
        tensors: Vec::new(),
    };
    for source in forward
        .backward
        .iter()
        .flat_map(|backward| backward.sources)
    {
        let (attribute, tensor) = match *source {
            Source::Arg(arg) => (drawn.attributes[arg], drawn.tensors[arg].clone()),
            Source::Output(output) => (Value::None, outputs[output].clone()),
            Source::Gradient(output) => (
                Value::None,
                outputs[output]
                    .as_ref()
                    .map(|like| gradient(output, like))
                    .transpose()?,
            ),
            _ => unreachable!("no spec of this version has a {source:?}"),
        };
        arguments.attributes.push(attribute);
        arguments.tensors.push(tensor);
    }
    Ok(arguments)
}

impl Twist {
    pub fn describe(self, op: &Operator) -> Option<String> {
        Some(match self {
            Self::None => return None,
            Self::Inputs(view) => format!("{view:?} inputs").to_lowercase(),
            Self::StridedOutputs => "strided outputs".into(),
            Self::ZeroRow(_) => "a row of zeros".into(),
            Self::Flaw(flaw) => flaw.describe(op),
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.description)
    }
}
