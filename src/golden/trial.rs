//! Runs a case on a device and judges what comes back.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::case::{Alias, Variation};
use super::outputs::places;
use super::placement::{PoisonedBuffer, Striding};
use super::{Arguments, Case, Difference, Standard};
use crate::op::{Golden, OutputState, Owned};
use crate::{Device, Error, Result, Tensor};

/// A case with its values drawn and its golden computed, ready to be run on any device.
#[derive(Debug)]
pub struct Trial<'a> {
    case: &'a Case,
    seed: u64,
    drawn: Arguments,
    /// Empty for a call that must be refused.
    goldens: Vec<Golden>,
}

/// How a device did on one case. It prints as its messages.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The result in a word.
    pub verdict: Verdict,
    /// What went wrong, or the words of a refusal.
    pub messages: Vec<String>,
    /// Each output that was compared, by name. A list has an entry for each of its tensors.
    pub outputs: Vec<(&'static str, Difference)>,
    /// Whether the call ran as core operators.
    pub composed: bool,
}

/// The result of one case in a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The results agree with the reference.
    Agreed,
    /// A wrong call was refused, as it must be.
    Refused,
    /// The call is valid but beyond this chip or this CANN, and was refused on the host.
    Unsupported,
    /// Anything else.
    Failed,
}

impl<'a> Trial<'a> {
    /// Draws the case's values from `seed` and runs the reference.
    ///
    /// # Errors
    ///
    /// Whatever the reference gives for a case that should be valid.
    pub fn new(case: &'a Case, seed: u64) -> Result<Self> {
        let drawn = case.draw(seed)?;
        let goldens = match case.refusal {
            Some(_) => Vec::new(),
            None => {
                let arguments = case.place(&drawn, &Device::reference(), seed)?;
                // No device computes these, but a spec that cannot must not pass.
                case.op.int_outputs(&arguments.values())?;
                case.op.golden(&arguments.values())?
            }
        };
        Ok(Self {
            case,
            seed,
            drawn,
            goldens,
        })
    }

    /// Runs the case on `device`. Besides wrong values, it finds elements that are not written,
    /// writes beside an output, changed inputs and panics.
    pub fn run(&self, device: &Device, standard: &Standard) -> Outcome {
        let standard = device
            .chip()
            .map_or(*standard, |chip| standard.on_chip(chip));
        let attempt = catch_unwind(AssertUnwindSafe(|| match self.case.refusal() {
            Some(says) => self.expect_refusal(device, says),
            None => self.expect_goldens(device, &standard),
        }));
        match attempt {
            Ok(Ok(outcome)) => outcome,
            Ok(Err(error)) if device.chip().is_some() && self.is_limit_of_device(&error) => {
                Outcome::with_message(Verdict::Unsupported, error)
            }
            Ok(Err(error)) => Outcome::with_message(Verdict::Failed, error),
            Err(panic) => {
                let words = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref().copied());
                Outcome::with_message(
                    Verdict::Failed,
                    format!("it panicked: {}", words.unwrap_or_default()),
                )
            }
        }
    }

    /// Whether an NPU refused, on the host and by its spec, a call that the reference took.
    fn is_limit_of_device(&self, error: &Error) -> bool {
        match error {
            Error::Op(error) => {
                let mut ops = [&self.case.op].into_iter().chain(self.case.forward);
                ops.all(|op| error.is_declared_limit(op))
            }
            _ => matches!(error, Error::MissingSymbol { .. }),
        }
    }

    fn expect_refusal(&self, device: &Device, says: &str) -> Result<Outcome> {
        let arguments = self.case.place(&self.drawn, device, self.seed)?;
        Ok(match self.case.op.call(device, &arguments.values()) {
            Err(Error::Op(error)) if error.to_string().contains(says) => {
                Outcome::with_message(Verdict::Refused, error)
            }
            Err(error) => Outcome::with_message(
                Verdict::Failed,
                format!("expected a refusal that says \"{says}\", got: {error}"),
            ),
            Ok(_) => Outcome::with_message(
                Verdict::Failed,
                format!("expected a refusal that says \"{says}\", but the call ran"),
            ),
        })
    }

    fn expect_goldens(&self, device: &Device, standard: &Standard) -> Result<Outcome> {
        let op = &self.case.op;
        let mut arguments = self.case.place(&self.drawn, device, self.seed)?;
        let buffers = self.poisoned_outputs(device, &arguments)?;
        if let Some(alias) = self.alias() {
            self.move_into_output(&mut arguments, alias, &buffers)?;
        }
        let inputs_before = self.read_only_bytes(&arguments)?;
        let views: Vec<_> = buffers
            .iter()
            .map(|buffer| buffer.as_ref().map(|buffer| &buffer.view))
            .collect();
        let found = if op.code.finds_sizes {
            op.call_into_bounds(device, &arguments.values(), &views)?
        } else {
            op.call_into(device, &arguments.values(), &views)?;
            Vec::new()
        };
        device.synchronize()?;
        let composed = op.composes(device, &arguments.values(), &views)?;

        let mut results = Vec::new();
        for ((position, index), view) in places(&self.goldens).zip(views) {
            let result = match op.outputs[position].in_place {
                Some(arg) => arguments.tensors[arg].tensors().get(index),
                None => view,
            };
            let on_host = |result: &Tensor| match found.iter().find(|(at, _)| *at == position) {
                Some((_, shape)) => result.narrow(0, 0, shape[0])?.to(&Device::cpu()),
                None => result.to(&Device::cpu()),
            };
            results.push(result.map(on_host).transpose()?);
        }
        let outputs = standard.compare_call(op, &self.goldens, &results)?;
        let wrong = outputs
            .iter()
            .filter(|(_, difference)| !difference.passed());
        let mut messages: Vec<_> = wrong
            .map(|(name, difference)| format!("`{name}`: {difference}"))
            .collect();
        for (golden, buffer) in self.goldens.iter().zip(buffers) {
            if buffer.map_or(Ok(false), PoisonedBuffer::was_overrun)? {
                let name = op.outputs[golden.position].name;
                messages.push(format!("memory beside `{name}` was written"));
            }
        }
        for ((name, before), (_, after)) in
            inputs_before.iter().zip(self.read_only_bytes(&arguments)?)
        {
            if *before != after {
                messages.push(format!("the input `{name}` was changed"));
            }
        }
        // The tensors of a list share its name.
        messages.dedup();
        if let Err(missing) = op.probe(device) {
            messages.push(format!("the call ran, though a probe says: {missing}"));
        }
        let verdict = if messages.is_empty() {
            Verdict::Agreed
        } else {
            Verdict::Failed
        };
        Ok(Outcome {
            verdict,
            messages,
            outputs,
            composed,
        })
    }

    fn alias(&self) -> Option<Alias> {
        match self.case.variation {
            Variation::Aliased(alias, _) => Some(alias),
            _ => None,
        }
    }

    /// For each golden that the call does not change in place. A bounded one has room for its bound.
    fn poisoned_outputs(
        &self,
        device: &Device,
        arguments: &Arguments,
    ) -> Result<Vec<Option<PoisonedBuffer>>> {
        let striding = match self.case.variation {
            Variation::StridedOutputs => Striding::Padded,
            Variation::Aliased(_, striding) => striding,
            _ => Striding::Contiguous,
        };
        let op = &self.case.op;
        let plan = op.code.finds_sizes.then(|| op.infer(&arguments.values()));
        let plan = plan.transpose()?;
        let buffers = self.goldens.iter().enumerate().map(|(at, golden)| {
            let planned = plan.as_ref().map(|plan| &*plan.outputs()[at].shape);
            let new = (golden.tensor.as_ref()).filter(|_| golden.state != OutputState::InPlace);
            new.map(|like| {
                PoisonedBuffer::new(
                    device,
                    like.dtype(),
                    planned.unwrap_or(like.shape()),
                    striding,
                )
            })
            .transpose()
        });
        buffers.collect()
    }

    /// Passes the tensors of an output in place of the argument that it aliases, with its values.
    fn move_into_output(
        &self,
        arguments: &mut Arguments,
        alias: Alias,
        buffers: &[Option<PoisonedBuffer>],
    ) -> Result<()> {
        if let Some(changed) = self.case.op.outputs[alias.output].in_place {
            arguments.tensors[alias.arg] = arguments.tensors[changed].clone();
            return Ok(());
        }
        let mut own = (self.goldens.iter().zip(buffers))
            .filter(|(golden, _)| golden.position == alias.output)
            .filter_map(|(_, buffer)| buffer.as_ref());
        let argument = &mut arguments.tensors[alias.arg];
        *argument = Owned::like(argument.value(), |tensor| {
            let buffer = own.next().expect("the output is like the argument");
            let mut view = buffer.view.clone();
            view.copy_from(tensor)?;
            Ok(view)
        })?;
        Ok(())
    }

    /// The bytes of each tensor that the call must leave alone, after the name of its argument.
    fn read_only_bytes(&self, arguments: &Arguments) -> Result<Vec<(&'static str, Vec<u8>)>> {
        let aliased = self.alias().map(|alias| alias.arg);
        let mut inputs = Vec::new();
        for (position, param) in self.case.op.args.iter().enumerate() {
            if !param.mutated && aliased != Some(position) {
                for tensor in arguments.tensors[position].tensors() {
                    inputs.push((param.name, tensor.to_bytes()?));
                }
            }
        }
        Ok(inputs)
    }
}

impl Outcome {
    fn with_message(verdict: Verdict, message: impl ToString) -> Self {
        Self {
            verdict,
            messages: vec![message.to_string()],
            outputs: Vec::new(),
            composed: false,
        }
    }

    /// Whether the verdict is anything but [`Verdict::Failed`].
    pub fn passed(&self) -> bool {
        self.verdict != Verdict::Failed
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.messages.join("\n"))
    }
}
