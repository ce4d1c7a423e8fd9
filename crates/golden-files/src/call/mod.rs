//! One call of an operator, with its arguments drawn or read from files.

mod attributes;
mod dimensions;
mod inputs;
mod options;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use ascend_ops::golden::{self, Arguments};
use ascend_ops::op::{Kind, Operator, OutputState, Owned, Plan, PlannedOutput, Registry};
use ascend_ops::{Device, DeviceKind, Tensor};

use self::attributes::Setting;
pub use self::attributes::{Assignment, number};
use self::inputs::{Inputs, Types};
pub use self::options::CallOptions;
pub(crate) use self::options::sampled;
use crate::files::{CallInfo, Direction, Record, TensorSet};
use crate::names;

/// A checked call. Its tensors are on the host, or have no data.
pub struct Call {
    pub op: &'static Operator,
    pub arguments: Arguments,
    pub plan: Plan,
}

impl Call {
    pub fn new(op: &'static Operator, arguments: Arguments) -> Result<Self> {
        Ok(Self {
            op,
            plan: op.infer(&arguments.values())?,
            arguments,
        })
    }

    /// The call of the first overload for which `make` gives one.
    pub fn first_that_fits(
        overloads: &[&'static Operator],
        make: impl Fn(&'static Operator) -> Result<Self>,
    ) -> Result<Self> {
        if let [only] = overloads {
            return make(only);
        }
        let mut reasons = String::new();
        for op in overloads {
            match make(op) {
                Ok(call) => return Ok(call),
                Err(error) => reasons += &format!("\n  {}: {error:#}", op.id),
            }
        }
        bail!(
            "the arguments fit no form of {}:{reasons}",
            overloads[0].name
        )
    }

    /// A backward operator gets what its forward saves on `device`.
    pub fn drawn(
        registry: &Registry,
        op: &'static Operator,
        options: &CallOptions,
        device: &Device,
        seed: u64,
    ) -> Result<Self> {
        let settings = options.settings(registry, op)?;
        // Only the values tell which shapes suit an operator that reads them.
        let mut refusal = None;
        for (case, _) in options.calls(registry, op, &[])? {
            let drawn = case.arguments(device, seed)?;
            let drawn = drawn.map_tensors(|tensor| tensor.to(&Device::cpu()))?;
            match Self::new(op, with_settings(op, drawn, &settings)) {
                Ok(call) => return Ok(call),
                Err(error) if op.reads_values => refusal = refusal.or(Some(error)),
                Err(error) => return Err(error),
            }
        }
        Err(refusal.context("the spec gives no call")?)
    }

    /// The attributes are those that `outputs` and then the inputs record, unless the options have others.
    pub fn read(
        registry: &Registry,
        op: &'static Operator,
        options: &CallOptions,
        sets: &[TensorSet],
        outputs: Option<&TensorSet>,
    ) -> Result<Self> {
        let of_outputs = outputs.and_then(|set| Some((set, set.outputs_record()?)));
        let of_inputs = sets
            .iter()
            .filter_map(|set| Some((set, set.inputs_record()?)));
        let mut settings = Vec::new();
        let mut lengths = BTreeMap::new();
        for (set, record) in of_outputs.into_iter().chain(of_inputs) {
            if record.operator == op.id {
                let recorded = attributes::recorded(op, record);
                settings.extend(
                    recorded.with_context(|| format!("cannot read {}", set.path.display()))?,
                );
                // One tensor may be picked from a file, to go with others.
                if !set.is_single {
                    lengths.extend(record.info.lengths.clone());
                }
            }
        }
        let inputs = Inputs::new(op, sets, &lengths)?;
        settings.extend(options.settings(registry, op)?);
        let types = if options.has_dimensions() {
            let calls = options.calls(registry, op, &inputs.present())?;
            inputs.types_in(calls.into_iter().map(|(_, arguments)| arguments))?
        } else {
            Types::new()
        };
        let arguments = Arguments::new(op.defaults(), inputs.load(&types)?);
        Self::new(op, with_settings(op, arguments, &settings))
    }

    /// Its tensors, by their names in files.
    pub fn inputs(&self) -> Vec<(String, &Tensor)> {
        let mut named = Vec::new();
        for (param, argument) in self.op.args.iter().zip(&self.arguments.tensors) {
            let name = |index| names::of_tensor(param.name, param.kind == Kind::Tensors, index);
            named.extend((0..).map(name).zip(argument.tensors()));
        }
        named
    }

    /// The tensors that it gives, by their names in files.
    pub fn outputs(&self) -> impl Iterator<Item = (String, &PlannedOutput)> {
        self.plan.outputs().iter().map(|planned| {
            let output = &self.op.outputs[planned.position];
            (
                names::of_tensor(output.name, output.is_list, planned.index),
                planned,
            )
        })
    }

    pub fn has_attributes_of(&self, record: &Record) -> Result<bool> {
        let recorded = attributes::recorded(self.op, record)?;
        let recorded = with_settings(self.op, self.arguments.clone(), &recorded);
        let mut pairs = recorded.attributes.iter().zip(&self.arguments.attributes);
        Ok(pairs.all(|(recorded, own)| recorded.to_string() == own.to_string()))
    }

    pub fn inputs_record(&self) -> Record {
        let mut record = attributes::record(self.op, &self.arguments.values(), Direction::Inputs);
        for (param, argument) in self.op.args.iter().zip(&self.arguments.tensors) {
            if let Owned::Tensors(list) = argument {
                record.info.lengths.insert(param.name.into(), list.len());
            }
        }
        record
    }

    /// Without data, it lacks how much is written where values decide that.
    pub fn outputs_record(&self) -> Result<Record> {
        let op = self.op;
        let args = self.arguments.values();
        let mut tensors = args.iter().flat_map(|arg| arg.tensors());
        let lacks_data = tensors.any(|tensor| tensor.device().kind() == DeviceKind::Meta);
        let mut info = CallInfo::default();
        for (name, planned) in self.outputs() {
            if planned.state == OutputState::Masked {
                info.placeholders.push(name);
            }
        }
        for (position, output) in op.outputs.iter().enumerate() {
            let written = match golden::written_slices(op, &args, &self.plan, position) {
                Err(_) if lacks_data => Vec::new(),
                written => written?,
            };
            for (planned, slices) in written {
                let name = names::of_tensor(output.name, output.is_list, planned.index);
                info.written.insert(name, slices);
            }
            if output.is_list {
                let own = self
                    .plan
                    .outputs()
                    .iter()
                    .filter(|planned| planned.position == position);
                info.lengths.insert(output.name.into(), own.count());
            }
            let axis = op.tie_axis(&args, &self.plan, position)?;
            if let Some(axis) = axis {
                info.tie_axes.insert(output.name.into(), axis);
            }
        }
        let ints = op
            .model()
            .int_outputs
            .iter()
            .map(|output| output.name.clone());
        info.ints = ints.zip(op.int_outputs(&args)?).collect();
        let mut record = attributes::record(op, &args, Direction::Outputs);
        record.info = info;
        Ok(record)
    }
}

/// Applies the settings that are attributes of `op`.
fn with_settings(op: &Operator, mut arguments: Arguments, settings: &[Setting]) -> Arguments {
    for &(name, value) in settings {
        if let Some(position) = op.position(name)
            && !op.args[position].kind.holds_tensors()
        {
            arguments.attributes[position] = value;
        }
    }
    arguments
}
