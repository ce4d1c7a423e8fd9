//! The arguments of the call that `run` makes.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::golden::Arguments;
use ascend_ops::op::{Kind, Operator, OutputState, Registry, Value};
use ascend_ops::{Device, Tensor};

use crate::attributes::{self, Setting};
use crate::files::{Contents, Located, TensorSet, TensorType};
use crate::names;
use crate::sizes::Sizes;

/// A checked call, with its tensors on the device.
pub(super) struct Call {
    pub op: &'static Operator,
    attributes: Vec<Value<'static>>,
    /// For each argument: one tensor, a list of them, or none.
    tensors: Vec<Vec<Tensor>>,
    /// The names of its tensors in files, where those of a list are `name.0`, `name.1` and so on.
    names: Vec<String>,
    /// The outputs that it switches off.
    pub placeholders: Vec<String>,
}

impl Call {
    pub fn drawn(
        registry: &Registry,
        op: &'static Operator,
        sizes: &Sizes,
        device: &Device,
        seed: u64,
    ) -> Result<Self> {
        // Only the values tell which shapes suit an operator that reads them.
        let mut refusal = None;
        for (case, _) in sizes.calls(registry, op, &[])? {
            match Self::of_case(registry, op, sizes, &case.arguments(device, seed)?, device) {
                Ok(call) => return Ok(call),
                Err(error) if op.reads_values => refusal = refusal.or(Some(error)),
                Err(error) => return Err(error),
            }
        }
        Err(refusal.context("the spec gives no call")?)
    }

    fn of_case(
        registry: &Registry,
        op: &'static Operator,
        sizes: &Sizes,
        arguments: &Arguments,
        device: &Device,
    ) -> Result<Self> {
        let (mut settings, mut tensors) = (Vec::new(), Vec::new());
        for (param, value) in op.args.iter().zip(arguments.values()) {
            tensors.push(
                value
                    .tensors()
                    .iter()
                    .map(|tensor| tensor.to(&Device::cpu()))
                    .collect::<Result<_, _>>()?,
            );
            if !attributes::is_tensor(param) {
                settings.push((
                    param.name,
                    attributes::from_json(param.name, param.kind, &attributes::to_json(value))?,
                ));
            }
        }
        settings.extend(sizes.attributes(registry, op)?);
        Self::checked(op, &settings, tensors, device)
    }

    pub fn read(
        registry: &Registry,
        op: &'static Operator,
        sizes: &Sizes,
        device: &Device,
        sets: &[TensorSet],
    ) -> Result<Self> {
        let files = by_argument(op, sets)?;
        let mut settings = Vec::new();
        for set in sets {
            if let Some(record) = set
                .record
                .as_ref()
                .filter(|record| record.operator == op.id && record.contents == Contents::Inputs)
            {
                settings.extend(
                    attributes::recorded(op, record)
                        .with_context(|| format!("cannot read {}", set.path.display()))?,
                );
            }
        }
        settings.extend(sizes.attributes(registry, op)?);
        let from_spec = if sizes.has_dimensions() {
            types_from_spec(registry, op, sizes, &files)?
        } else {
            BTreeMap::new()
        };
        let mut tensors = vec![Vec::new(); op.args.len()];
        for (&(position, _), located) in &files {
            tensors[position].push(
                located
                    .open(from_spec.get(&position).copied())?
                    .load(&Device::cpu())?,
            );
        }
        Self::checked(op, &settings, tensors, device)
    }

    /// Checks a call whose tensors are on the host, and moves them to `device`.
    fn checked(
        op: &'static Operator,
        settings: &[Setting],
        tensors: Vec<Vec<Tensor>>,
        device: &Device,
    ) -> Result<Self> {
        let mut attributes = op.defaults();
        for &(name, value) in settings {
            op.position(name)
                .into_iter()
                .for_each(|position| attributes[position] = value);
        }
        let names = op.args.iter().zip(&tensors).flat_map(|(param, tensors)| {
            (0..tensors.len()).map(|index| {
                if param.kind == Kind::Tensors {
                    format!("{}.{index}", param.name)
                } else {
                    param.name.into()
                }
            })
        });
        let mut call = Self {
            op,
            attributes,
            names: names.collect(),
            tensors,
            placeholders: Vec::new(),
        };
        let plan = op.infer(&call.values())?;
        let masked = op
            .outputs
            .iter()
            .zip(plan.outputs())
            .filter(|(_, planned)| planned.state == OutputState::Masked);
        call.placeholders = masked.map(|(spec, _)| spec.name.into()).collect();
        if device.chip().is_some() {
            for tensor in call.tensors.iter_mut().flatten() {
                *tensor = tensor.to(device)?;
            }
        }
        Ok(call)
    }

    pub fn values(&self) -> Vec<Value<'_>> {
        let each = self.op.args.iter().zip(&self.tensors).zip(&self.attributes);
        let values =
            each.map(
                |((param, tensors), attribute)| match (param.kind, tensors.as_slice()) {
                    (_, []) => *attribute,
                    (Kind::Tensor, [tensor]) => Value::Tensor(tensor),
                    (_, list) => Value::Tensors(list),
                },
            );
        values.collect()
    }

    pub fn tensors(&self) -> Vec<(&str, &Tensor)> {
        self.names
            .iter()
            .map(String::as_str)
            .zip(self.tensors.iter().flatten())
            .collect()
    }
}

/// The files' tensors by the position of their argument, and their place in a list.
type Files<'a> = BTreeMap<(usize, usize), &'a Located>;

fn by_argument<'a>(op: &Operator, sets: &'a [TensorSet]) -> Result<Files<'a>> {
    let params = || {
        op.args
            .iter()
            .enumerate()
            .filter(|(_, param)| attributes::is_tensor(param))
    };
    let mut files = Files::new();
    for (name, located) in sets.iter().flat_map(|set| &set.tensors) {
        let in_list = name
            .rsplit_once('.')
            .and_then(|(list, index)| Some((Kind::Tensors, list, index.parse().ok()?)));
        let (kind, argument, index) = in_list.unwrap_or((Kind::Tensor, name, 0));
        let Some((position, _)) =
            params().find(|(_, param)| param.kind == kind && param.name == argument)
        else {
            let unknown = names::unknown(
                op.id,
                "tensor argument",
                name,
                params()
                    .filter(|(_, param)| !param.lacked)
                    .map(|(_, param)| param.name),
            );
            return Err(unknown.context(format!("cannot use {}", located.path.display())));
        };
        if let Some(other) = files.insert((position, index), located) {
            bail!(
                "both {} and {} hold `{name}`",
                other.path.display(),
                located.path.display()
            );
        }
    }
    for (position, param) in params() {
        let given: Vec<_> = files
            .keys()
            .filter(|(of, _)| *of == position)
            .map(|(_, index)| *index)
            .collect();
        ensure!(
            param.optional || !given.is_empty(),
            "{} needs the tensor `{}`, which no input holds",
            op.id,
            param.name
        );
        if let Some(gap) = (0..given.len()).find(|&index| given[index] != index) {
            bail!(
                "{} needs the tensor `{}.{gap}`, which no input holds",
                op.id,
                param.name
            );
        }
    }
    Ok(files)
}

/// The dtype and shape of each argument in the one call of these dimensions that the files fit.
fn types_from_spec(
    registry: &Registry,
    op: &'static Operator,
    sizes: &Sizes,
    files: &Files<'_>,
) -> Result<BTreeMap<usize, TensorType>> {
    let present: Vec<_> = files
        .keys()
        .map(|(position, _)| op.args[*position].name)
        .collect();
    let mut readings = Vec::new();
    for (_, arguments) in sizes.calls(registry, op, &present)? {
        let values = arguments.values();
        let types = files.keys().filter_map(|&(position, _)| {
            Some((position, TensorType::of(values[position].tensor()?)))
        });
        readings.push(types.collect::<BTreeMap<_, _>>());
    }
    let misfit = |reading: &BTreeMap<usize, TensorType>| {
        reading
            .iter()
            .find(|(position, wanted)| !files[&(**position, 0)].fits(**wanted))
            .map(|(position, _)| *position)
    };
    let fitting: Vec<_> = readings
        .iter()
        .filter(|reading| misfit(reading).is_none())
        .collect();
    let Some(first) = fitting.first() else {
        // The reading that gets furthest is the likeliest to be meant.
        let (position, reading) = readings
            .iter()
            .rev()
            .filter_map(|reading| Some((misfit(reading)?, reading)))
            .max_by_key(|(position, _)| *position)
            .context("the spec gives no call")?;
        let (located, wanted) = (files[&(position, 0)], reading[&position]);
        let found = located.open(Some(wanted))?.of_type;
        bail!(
            "{} holds {found}, but these dimensions make `{}` {wanted}",
            located.path.display(),
            op.args[position].name
        );
    };
    for other in &fitting[1..] {
        if let Some((position, one)) = first
            .iter()
            .find(|(position, one)| other.get(position) != Some(one))
        {
            let name = op.args[*position].name;
            bail!(
                "`{name}` could be {one} or {}; say which with --dtype or --as",
                other[position]
            );
        }
    }
    Ok((*first).clone())
}
