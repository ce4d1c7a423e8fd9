//! What a comparison learns from the call's inputs, or from its dimensions.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use ascend_ops::op::{Operator, Registry};

use super::comparison::Comparison;
use crate::call::{Call, CallOptions};
use crate::files::{CallInfo, TensorSet, TensorType};

type Types = BTreeMap<String, TensorType>;

impl Comparison {
    /// Does nothing if there are neither inputs nor dimensions.
    pub fn describe_call(
        &mut self,
        registry: &Registry,
        options: &CallOptions,
        inputs: Vec<TensorSet>,
    ) -> Result<()> {
        if !inputs.is_empty() {
            let op = self
                .op
                .context("--input needs an operator; name it with --op")?;
            self.use_inputs(registry, op, options, inputs)
        } else if options.has_dimensions() {
            let op = self
                .op
                .context("--dim needs an operator; name it with --op")?;
            self.use_dimensions(registry, op, options)
        } else {
            Ok(())
        }
    }

    fn use_inputs(
        &mut self,
        registry: &Registry,
        op: &'static Operator,
        options: &CallOptions,
        inputs: Vec<TensorSet>,
    ) -> Result<()> {
        let overloads = match self.expected.outputs_record() {
            Some(_) => vec![op],
            None => registry.overloads(op.name),
        };
        let call = Call::first_that_fits(&overloads, |op| {
            Call::read(registry, op, options, &inputs, Some(&self.expected))
        })?;
        let record = call.outputs_record()?;
        if let Some(recorded) = self.expected.outputs_record() {
            ensure!(
                recorded.info == record.info && call.has_attributes_of(recorded)?,
                "the inputs are of another call than the one that {} records",
                self.expected.path.display()
            );
        }
        self.op = Some(call.op);
        self.info = record.info;
        self.types = self.output_types(&call);
        self.narrow_to(&self.types.clone());
        let typed = call.inputs().into_iter();
        (self.types).extend(typed.map(|(name, tensor)| (name, TensorType::of(tensor))));
        self.inputs = inputs.into_iter().flat_map(|set| set.tensors).collect();
        Ok(())
    }

    /// Takes the goldens' types from the one call of these dimensions that they fit. If the user
    /// has chosen the dtypes, no result may be narrower.
    fn use_dimensions(
        &mut self,
        registry: &Registry,
        op: &'static Operator,
        options: &CallOptions,
    ) -> Result<()> {
        let mut candidates: Vec<(Types, CallInfo)> = Vec::new();
        for (_, arguments) in options.calls(registry, op, &[])? {
            let call = Call::new(op, arguments)?;
            let types = self.output_types(&call);
            if !options.dtypes.is_empty() {
                self.narrow_to(&types);
            }
            candidates.push((types, call.outputs_record()?.info));
        }
        let mut fitting = candidates.iter().filter(|(types, _)| {
            (types.iter()).all(|(name, wanted)| self.expected.tensors[name].fits(*wanted))
        });
        let chosen = fitting.next().or(candidates.first());
        let (types, info) = chosen.context("the spec gives no call")?;
        for (other, _) in fitting {
            for (name, one) in types {
                one.ensure_unambiguous(name, other.get(name))?;
            }
        }
        self.types = types.clone();
        if self.expected.outputs_record().is_none() {
            self.info = info.clone();
        }
        Ok(())
    }

    /// Of the tensors that the call computes, and that have a golden.
    fn output_types(&self, call: &Call) -> Types {
        let wanted = call.outputs().filter(|(name, planned)| {
            planned.state.is_written() && self.expected.tensors.contains_key(name)
        });
        let typed = wanted.map(|(name, planned)| {
            let planned_type = TensorType {
                dtype: planned.dtype,
                shape: planned.shape,
            };
            let of_type = match call.op.outputs[planned.position].bounded {
                Some(_) => self.expected.tensors[&name].within(planned_type),
                None => planned_type,
            };
            (name, of_type)
        });
        typed.collect()
    }

    fn narrow_to(&mut self, types: &Types) {
        for (name, TensorType { dtype, .. }) in types {
            let narrowest = self.narrowest.entry(name.clone()).or_insert(*dtype);
            if dtype.bits() < narrowest.bits() {
                *narrowest = *dtype;
            }
        }
    }
}
