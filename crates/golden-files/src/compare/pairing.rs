//! Which operator the two sides are of, and what their tensors are called.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::golden::{Arguments, Standard};
use ascend_ops::op::{Operator, OutputSpec, OutputState, Registry};
use ascend_ops::{Chip, DType};

use crate::files::{Record, TensorSet, TensorType};
use crate::names;

/// Whose tolerances apply.
#[derive(Clone, Copy)]
pub enum OperatorChoice<'a> {
    /// The operator that the files record, if they do.
    Recorded,
    /// This one, which a record must not contradict.
    Named(&'a str),
    /// The vendor's standard for each dtype, whatever the files record.
    None,
}

pub struct Pairing {
    pub(super) expected: TensorSet,
    pub(super) actual: TensorSet,
    pub op: Option<&'static Operator>,
    /// The outputs' types, where `--dim` lets the spec give them.
    pub(super) from_spec: BTreeMap<&'static str, TensorType>,
    /// The narrowest dtype that each output can have, where `--dtype` says what the call was.
    pub(super) narrowest: BTreeMap<&'static str, DType>,
    /// The outputs that the goldens' record, or else the flags, say the call switches off.
    pub(super) placeholders: Vec<String>,
}

impl Pairing {
    pub fn new(
        registry: &Registry,
        choice: OperatorChoice<'_>,
        expected: TensorSet,
        actual: TensorSet,
    ) -> Result<Self> {
        ensure!(
            !expected.tensors.is_empty(),
            "{} holds no tensors",
            expected.path.display()
        );
        let record = expected.outputs_record().or(actual.outputs_record());
        let op = match choice {
            OperatorChoice::Recorded => operator(registry, None, record)?,
            OperatorChoice::Named(name) => operator(registry, Some(name), record)?,
            OperatorChoice::None => None,
        };
        let placeholders = expected
            .outputs_record()
            .map(|record| record.placeholders.clone())
            .unwrap_or_default();
        let mut pairing = Self {
            expected,
            actual,
            op,
            from_spec: BTreeMap::new(),
            narrowest: BTreeMap::new(),
            placeholders,
        };
        pairing.name_by_position();
        pairing.name_single_files()?;
        Ok(pairing)
    }

    /// A tuple of outputs is saved as `0`, `1` and so on by PyTorch, and as `arr_0` by NumPy.
    fn name_by_position(&mut self) {
        let Some(op) = self.op else { return };
        for set in [&mut self.expected, &mut self.actual] {
            for prefix in ["", "arr_"] {
                let output = |name: &str| {
                    let position = (0..op.outputs.len()).find(|at| name == format!("{prefix}{at}"));
                    position.map(|position| op.outputs[position].name.to_owned())
                };
                let names: Option<Vec<_>> = set.tensors.keys().map(|name| output(name)).collect();
                if let Some(names) = names.filter(|_| !set.is_single) {
                    let tensors = std::mem::take(&mut set.tensors).into_values();
                    set.tensors = names.into_iter().zip(tensors).collect();
                }
            }
        }
    }

    /// A file's own name, such as `golden.npy`, need not be that of the tensor in it.
    fn name_single_files(&mut self) -> Result<()> {
        let only = |set: &TensorSet| {
            set.tensors
                .keys()
                .next()
                .filter(|_| set.tensors.len() == 1)
                .cloned()
        };
        let (Some(golden), Some(result)) = (only(&self.expected), only(&self.actual)) else {
            return Ok(());
        };
        if !self.expected.is_single && !self.actual.is_single {
            return Ok(());
        }
        let name = match self.op {
            None if self.expected.is_single && !self.actual.is_single => result,
            None => golden,
            Some(op) => match (
                op.outputs,
                op.outputs
                    .iter()
                    .find(|output| [&golden, &result].contains(&&output.name.to_owned())),
            ) {
                (_, Some(output)) | ([output], None) => output.name.into(),
                _ => bail!(
                    "say which output of {} the files hold, as in {}={}",
                    op.id,
                    op.outputs[0].name,
                    self.expected.path.display()
                ),
            },
        };
        for set in [&mut self.expected, &mut self.actual] {
            set.tensors = set
                .tensors
                .pop_first()
                .map(|(_, tensor)| (name.clone(), tensor))
                .into_iter()
                .collect();
        }
        Ok(())
    }

    /// Takes the goldens' types from the one of these calls of `op` that they fit.
    /// If the user has chosen the dtypes, no result may be narrower.
    pub fn take_types_from_calls(
        &mut self,
        op: &Operator,
        calls: impl IntoIterator<Item = Arguments>,
        dtypes_are_chosen: bool,
    ) -> Result<()> {
        let mut readings = Vec::new();
        for arguments in calls {
            let plan = op.infer(&arguments.values())?;
            let outputs = op
                .outputs
                .iter()
                .zip(plan.outputs())
                .filter(|(spec, _)| self.expected.tensors.contains_key(spec.name));
            let (masked, live): (Vec<_>, Vec<_>) =
                outputs.partition(|(_, planned)| planned.state == OutputState::Masked);
            if self.expected.outputs_record().is_none() {
                self.placeholders = masked.iter().map(|(spec, _)| spec.name.into()).collect();
            }
            for (spec, planned) in live.iter().filter(|_| dtypes_are_chosen) {
                let narrowest = self.narrowest.entry(spec.name).or_insert(planned.dtype);
                if planned.dtype.bits() < narrowest.bits() {
                    *narrowest = planned.dtype;
                }
            }
            let types = live.iter().map(|(spec, planned)| {
                (
                    spec.name,
                    TensorType {
                        dtype: planned.dtype,
                        shape: planned.shape,
                    },
                )
            });
            readings.push(types.collect::<BTreeMap<_, _>>());
        }
        let fits = |reading: &&BTreeMap<&str, TensorType>| {
            reading
                .iter()
                .all(|(name, wanted)| self.expected.tensors[*name].fits(*wanted))
        };
        let mut fitting = readings.iter().filter(fits);
        let chosen = fitting
            .next()
            .or(readings.first())
            .context("the spec gives no call")?;
        let differs = |other: &BTreeMap<&str, TensorType>| {
            chosen.iter().find_map(|(name, one)| {
                Some((*name, *one, *other.get(name).filter(|other| *other != one)?))
            })
        };
        if let Some((name, one, other)) = fitting.find_map(differs) {
            bail!("`{name}` could be {one} or {other}; say which with --dtype or --as");
        }
        self.from_spec = chosen.clone();
        Ok(())
    }

    /// Narrows `standard` to the device that the results record, so that it leaves out only the
    /// slices that may really be unwritten.
    pub fn on_recorded_device(&self, standard: Standard) -> Standard {
        let is_host = |device: &str| matches!(device, "reference" | "cpu");
        match [&self.expected, &self.actual].map(|set| set.outputs_record()?.device.as_deref()) {
            [Some(golden), Some(result)] if is_host(golden) && is_host(result) => {
                standard.on_host()
            }
            [Some(golden), Some(result)] if is_host(golden) => {
                let emulated = result
                    .strip_prefix("emulator:")
                    .and_then(Chip::from_soc_name);
                emulated.map_or(standard, |chip| standard.on_chip(chip))
            }
            _ => standard,
        }
    }

    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.op?
            .outputs
            .iter()
            .position(|output| output.name == name)
    }

    pub(super) fn output(&self, name: &str) -> Option<&'static OutputSpec> {
        Some(&self.op?.outputs[self.position(name)?])
    }

    /// What the two sides record differently about their calls.
    pub(super) fn differing_calls(&self) -> Vec<String> {
        let (Some(expected), Some(actual)) = (&self.expected.record, &self.actual.record) else {
            return Vec::new();
        };
        if expected.operator != actual.operator {
            return vec![format!(
                "the goldens are of {}, but the results of {}",
                expected.operator, actual.operator
            )];
        }
        let differing = expected.attributes.iter().filter_map(|(name, one)| {
            Some((
                name,
                one,
                actual.attributes.get(name).filter(|other| *other != one)?,
            ))
        });
        differing
            .map(|(name, one, other)| {
                format!("`{name}` is {one} for the goldens, but {other} for the results")
            })
            .collect()
    }
}

fn operator(
    registry: &Registry,
    named: Option<&str>,
    record: Option<&Record>,
) -> Result<Option<&'static Operator>> {
    let named = named
        .map(|name| names::operators(registry, name))
        .transpose()?;
    let Some(Record {
        operator: recorded, ..
    }) = record
    else {
        return Ok(named.map(|overloads| overloads[0]));
    };
    let op = registry.get(recorded);
    if let Some(overloads) = named {
        ensure!(
            op.is_some_and(|op| op.name == overloads[0].name),
            "--op names {}, but the files are of {recorded}",
            overloads[0].name
        );
    }
    let unknown = || {
        format!(
            "the files are of {recorded}, which this command does not know; use the command that wrote them, or --no-op"
        )
    };
    op.with_context(unknown).map(Some)
}
