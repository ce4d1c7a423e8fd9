//! One sample call.

use std::fmt;

use super::Arguments;
use super::fill::draw;
use super::invalid::InvalidArgument;
use super::placement::Striding;
use super::sample::Sample;
use crate::op::{Compare, Operator, Owned, OwnedOutputs, SampleInput, Source, Trust, Value};
use crate::{DType, Device, DeviceKind, Result, Tensor};

/// A sample call of an operator, from [`cases`](super::cases). It prints as its arguments.
#[derive(Clone, Debug)]
pub struct Case {
    pub(super) op: Operator,
    /// For a backward operator: the forward that the sample is for.
    pub(super) forward: Option<&'static Operator>,
    pub(super) sample: Sample,
    pub(super) variation: Variation,
    pub(super) refusal: Option<String>,
    pub(super) refused_by_rule: bool,
    pub(super) large: bool,
    pub(super) id: usize,
    pub(super) description: String,
}

/// What a case does to the call that its sample gives.
#[derive(Clone, Copy, Debug)]
pub(super) enum Variation {
    None,
    Inputs(Striding),
    /// The argument at this position is transposed, and no other.
    Transposed(usize),
    StridedOutputs,
    /// The first position along this dimension holds zeros.
    ZeroRow(&'static str),
    /// Floats that may take any value are rounded to whole numbers, so that many are equal.
    Ties,
    Aliased(Alias, Striding),
    Invalid(InvalidArgument),
}

/// An output that is written over an argument, each by its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Alias {
    pub output: usize,
    pub arg: usize,
}

impl Case {
    /// Its number among the operator's cases, from 1. It is the same on every device.
    pub fn id(&self) -> usize {
        self.id
    }

    /// The mode of the size that it was drawn for.
    #[doc(hidden)]
    pub fn mode(&self) -> Option<&'static str> {
        self.sample.mode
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
        match self.variation {
            Variation::Inputs(_) | Variation::Transposed(_) | Variation::StridedOutputs => true,
            Variation::Aliased(_, striding) => striding != Striding::Contiguous,
            _ => false,
        }
    }

    /// The call's arguments on `device`. For a backward operator, it runs the forward there.
    pub fn arguments(&self, device: &Device, seed: u64) -> Result<Arguments> {
        let drawn = match device.kind() {
            DeviceKind::Meta => self.sample.without_data(self.sampled())?,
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

    /// The sample's arguments, on the host.
    pub(super) fn draw(&self, seed: u64) -> Result<Arguments> {
        let drawn = self.sample.draw(self.sampled(), self.own_seed(seed))?;
        match self.variation {
            Variation::ZeroRow(dimension) => self.zero_a_row(&drawn, dimension)?,
            Variation::Ties => self.round_floats(&drawn)?,
            _ => {}
        }
        Ok(drawn)
    }

    fn zero_a_row(&self, drawn: &Arguments, dimension: &str) -> Result<()> {
        let axes = self.sampled().axes(&drawn.values())?;
        for (argument, axes) in drawn.tensors.iter().zip(axes.args) {
            if let (Owned::Tensor(tensor), Some(axes)) = (argument, axes)
                && tensor.dtype().is_float()
                && let Some(axis) = axes.iter().position(|axis| axis.name == dimension)
            {
                tensor.narrow(axis, 0, 1)?.fill_zero(&Device::cpu())?;
            }
        }
        Ok(())
    }

    fn round_floats(&self, drawn: &Arguments) -> Result<()> {
        for input in self.sample.inputs(self.sampled())? {
            if input.fill.is_none() && input.dtype.is_float() {
                let mut tensor = drawn.tensors[input.position].tensors()[input.index].clone();
                let rounded: Vec<_> = tensor.to_f64()?.into_iter().map(f64::round).collect();
                let rounded = Tensor::from_f64(&Device::cpu(), input.dtype, &input.shape, &rounded);
                tensor.copy_from(&rounded?)?;
            }
        }
        Ok(())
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
        let striding = match self.variation {
            _ if device.kind() == DeviceKind::Meta => Striding::Contiguous,
            Variation::Inputs(striding) | Variation::Aliased(_, striding) => striding,
            _ => Striding::Contiguous,
        };
        let mut placed = arguments.map_tensors(|tensor| striding.place(tensor, device))?;
        match self.variation {
            Variation::Invalid(invalid) => invalid.apply(&mut placed, device)?,
            Variation::Transposed(arg) if device.kind() != DeviceKind::Meta => {
                let transpose = |tensor: &Tensor| Striding::Transposed.place(tensor, device);
                placed.tensors[arg] = Owned::like(arguments.tensors[arg].value(), transpose)?;
            }
            Variation::Aliased(alias, _) if device.kind() != DeviceKind::Meta => {
                self.equalise(&placed, alias)?
            }
            _ => {}
        }
        Ok(placed)
    }

    /// An argument and the one changed in place that it aliases must have the same values: those
    /// of the one whose values the spec cares about.
    fn equalise(&self, arguments: &Arguments, alias: Alias) -> Result<()> {
        let Some(changed) = self.op.outputs[alias.output].in_place else {
            return Ok(());
        };
        let mut fills = self.op.model().samples.fills.iter();
        let order = if fills.any(|(arg, _)| *arg == alias.arg) {
            [alias.arg, changed]
        } else {
            [changed, alias.arg]
        };
        let [sources, targets] = order.map(|arg| arguments.tensors[arg].tensors());
        let mut pairs = sources.iter().zip(targets);
        pairs.try_for_each(|(source, target)| target.clone().copy_from(source))
    }
}

/// Runs `forward` on `device`, and gives its backward what it saved there and drawn gradients.
pub(super) fn backward_arguments(
    forward: &Operator,
    drawn: &Arguments,
    device: &Device,
    seed: u64,
) -> Result<Arguments> {
    let inputs = drawn.map_tensors(|tensor| tensor.to(device))?;
    let mut outputs = OwnedOutputs::new();
    forward.run(device, &inputs.values(), Trust::NOTHING, &mut outputs)?;
    if !matches!(device.kind(), DeviceKind::Meta | DeviceKind::Reference) {
        round_as_the_reference(forward, drawn, device, &mut outputs)?;
    }
    let gradients = |output: usize| {
        let mut indices = 0..;
        Owned::like(outputs[output].value(), |like| {
            if device.kind() == DeviceKind::Meta {
                return Ok(like.clone());
            }
            let gradient = SampleInput {
                position: forward.args.len() + output,
                index: indices.next().unwrap_or_default(),
                dtype: like.dtype(),
                shape: *like.layout().shape(),
                fill: None,
            };
            draw(&gradient, seed)?.to(device)
        })
    };
    let mut arguments = Arguments::new(Vec::new(), Vec::new());
    let Some(backward) = &forward.backward else {
        return Ok(arguments);
    };
    for source in backward.sources {
        let (attribute, tensors) = match *source {
            Source::Arg(arg) => (drawn.attributes[arg], drawn.tensors[arg].clone()),
            Source::Output(output) => (Value::None, outputs[output].clone()),
            Source::Gradient(output) => (Value::None, gradients(output)?),
            Source::Default(arg) => (backward.op.defaults()[arg], Owned::None),
            _ => unreachable!("no spec of this version has a {source:?}"),
        };
        arguments.attributes.push(attribute);
        arguments.tensors.push(tensors);
    }
    Ok(arguments)
}

/// Takes saved floats of 16 bits from the reference. A forward may round one the other way, and that
/// step would move the gradients by more than their tolerance.
fn round_as_the_reference(
    forward: &Operator,
    drawn: &Arguments,
    device: &Device,
    outputs: &mut OwnedOutputs,
) -> Result<()> {
    let sources = forward
        .backward
        .iter()
        .flat_map(|backward| backward.sources);
    let is_coarse = |&output: &usize| {
        let is_half = |tensor: &Tensor| matches!(tensor.dtype(), DType::F16 | DType::BF16);
        sources
            .clone()
            .any(|source| *source == Source::Output(output))
            && forward.outputs[output].compare != Compare::Opaque
            && outputs[output].tensors().iter().any(is_half)
    };
    let coarse: Vec<_> = (0..outputs.len()).filter(is_coarse).collect();
    if coarse.is_empty() {
        return Ok(());
    }
    let mut exact = OwnedOutputs::new();
    forward.run(
        &Device::reference(),
        &drawn.values(),
        Trust::NOTHING,
        &mut exact,
    )?;
    for output in coarse {
        outputs[output] = Owned::like(exact[output].value(), |tensor| tensor.to(device))?;
    }
    Ok(())
}

impl Variation {
    pub fn describe(self, op: &Operator) -> Option<String> {
        let inputs = |striding| format!("{striding:?} inputs").to_lowercase();
        Some(match self {
            Self::None => return None,
            Self::Inputs(striding) => inputs(striding),
            Self::Transposed(arg) => format!("transposed {}", op.args[arg].name),
            Self::StridedOutputs => "strided outputs".into(),
            Self::ZeroRow(_) => "a row of zeros".into(),
            Self::Ties => "equal scores".into(),
            Self::Aliased(Alias { output, arg }, striding) => {
                let alias = format!("{} over {}", op.outputs[output].name, op.args[arg].name);
                match striding {
                    Striding::Contiguous => alias,
                    _ => format!("{}, {alias}", inputs(striding)),
                }
            }
            Self::Invalid(argument) => argument.describe(op),
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.description)
    }
}
