//! A call as its spec's mode, attributes and dimensions describe it, to draw inputs or to read raw
//! files.

use anyhow::{Result, ensure};
use ascend_ops::golden::{Arguments, Case};
use ascend_ops::op::{Mode, Operator, Param, Registry, Value};
use ascend_ops::{DType, Device};

use super::attributes::{self, Assignment, Setting};
use super::dimensions::Dimensions;
use crate::names;

/// For a backward operator, the mode, dimensions and optional tensors are its forward's.
#[derive(Default)]
pub struct CallOptions {
    /// A mode of the spec's samples, whose settings count unless others are given here.
    pub mode: Option<String>,
    pub attributes: Vec<Assignment>,
    pub dimensions: Vec<Assignment>,
    /// Each is `[NAME=]DTYPE`.
    pub dtypes: Vec<String>,
    /// The optional tensors to pass.
    pub given: Vec<String>,
}

impl CallOptions {
    pub fn has_dimensions(&self) -> bool {
        !self.dimensions.is_empty()
    }

    fn mode(&self, op: &Operator) -> Result<Option<Mode>> {
        let Some(name) = &self.mode else {
            return Ok(None);
        };
        let modes = op.modes();
        let mode = names::find(op.id, "mode", name, &modes, |mode| mode.name)?;
        Ok(Some(mode.clone()))
    }

    /// The mode's settings, and then the attributes. Those of a forward count with dimensions.
    pub(super) fn settings(
        &self,
        registry: &Registry,
        op: &'static Operator,
    ) -> Result<Vec<Setting>> {
        let sampled = sampled(registry, op);
        let mut owners = vec![op];
        if self.has_dimensions() && sampled.id != op.id {
            owners.push(sampled);
        }
        let mut settings = self.mode(sampled)?.map_or(Vec::new(), |mode| mode.set);
        for assignment in &self.attributes {
            let param = attributes::find(&owners, &assignment.name)?;
            settings.push((param.name, assignment.read(param.kind)?));
        }
        Ok(settings)
    }

    /// Each call of `op` that the options allow, with its tensors' dtypes and shapes. `present` are
    /// tensors that are passed besides those that the options give.
    pub fn calls(
        &self,
        registry: &Registry,
        op: &'static Operator,
        present: &[&'static str],
    ) -> Result<Vec<(Case, Arguments)>> {
        let sampled = sampled(registry, op);
        let dimensions = Dimensions::read(sampled, self.mode(sampled)?.as_ref(), &self.dimensions)?;
        let given = self.given(sampled)?;
        let mut settings = self.settings(registry, op)?;
        let passed = present.iter().chain(&given);
        settings.extend(passed.map(|&name| (name, Value::Bool(true))));

        let mut calls = Vec::new();
        let mut refusal = None;
        for case in dimensions.cases(registry, op, &settings)? {
            let checked = case.arguments(&Device::meta(), 0).and_then(|arguments| {
                // Without data, an operator that reads values cannot say yet.
                if !op.reads_values {
                    op.infer(&arguments.values())?;
                }
                Ok(arguments)
            });
            match checked {
                Ok(arguments) => calls.push((case, arguments)),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        if let Some(refusal) = refusal.filter(|_| calls.is_empty()) {
            return Err(refusal.into());
        }
        for name in given.into_iter().filter(|_| sampled.id == op.id) {
            ensure!(
                calls
                    .iter()
                    .any(|(_, arguments)| dtype_of(op, arguments, name).is_some()),
                "--give names `{name}`, which {} does not take with these attributes and dimensions",
                op.id
            );
        }
        for wanted in &self.dtypes {
            keep_dtype(op, wanted, &mut calls)?;
        }
        Ok(calls)
    }

    fn given(&self, op: &Operator) -> Result<Vec<&'static str>> {
        let optional: Vec<_> = tensors(op)
            .filter(|param| param.optional && !param.lacked)
            .map(|param| param.name)
            .collect();
        let find = |name: &String| {
            names::find(op.id, "optional tensor", name, &optional, |name| name).copied()
        };
        self.given.iter().map(find).collect()
    }
}

/// The operator whose spec has the samples of `op`.
pub(crate) fn sampled(registry: &Registry, op: &'static Operator) -> &'static Operator {
    registry
        .forward_of(op)
        .filter(|_| op.samples.sizes.is_empty())
        .unwrap_or(op)
}

fn tensors(op: &Operator) -> impl Iterator<Item = &'static Param> + use<> {
    op.args.iter().filter(|param| param.kind.holds_tensors())
}

/// The tensors of a list share their dtype.
fn dtype_of(op: &Operator, arguments: &Arguments, name: &str) -> Option<DType> {
    let tensors = arguments.tensors[op.position(name)?].tensors();
    Some(tensors.first()?.dtype())
}

/// Keeps the calls that agree with one `[NAME=]DTYPE`.
fn keep_dtype(op: &Operator, wanted: &str, calls: &mut Vec<(Case, Arguments)>) -> Result<()> {
    let known: Vec<_> = tensors(op).map(|param| param.name).collect();
    let first = known.first().copied().unwrap_or_default();
    let (name, dtype) = wanted.split_once('=').unwrap_or((first, wanted));
    let name = *names::find(op.id, "tensor", name, &known, |name| name)?;
    let dtype: DType = dtype.parse()?;
    let mut offered: Vec<_> = calls
        .iter()
        .filter_map(|(_, arguments)| dtype_of(op, arguments, name))
        .collect();
    ensure!(
        !offered.is_empty(),
        "--dtype names `{name}`, which the call does not pass; add --give {name}"
    );
    offered.sort();
    offered.dedup();
    ensure!(
        offered.contains(&dtype),
        "`{name}` cannot be {dtype}; it can be {}",
        names::listed(offered.iter().map(|dtype| dtype.name()))
    );
    calls.retain(|(_, arguments)| dtype_of(op, arguments, name) == Some(dtype));
    Ok(())
}
