//! The two sides of a comparison, and the operator that they are of.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use ascend_ops::golden::Standard;
use ascend_ops::op::{Kind, Operator, OutputSpec, Registry};
use ascend_ops::{Chip, DType};
use serde_json::Value as Json;

use crate::files::{CallInfo, FileTensor, Record, TensorSet, TensorType};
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

pub struct Comparison {
    pub(super) expected: TensorSet,
    pub(super) actual: TensorSet,
    pub(super) op: Option<&'static Operator>,
    /// The types of the call's tensors, where its inputs or its dimensions give them.
    pub(super) types: BTreeMap<String, TensorType>,
    /// The narrowest dtype that each output can have, where the call's dtypes are known.
    pub(super) narrowest: BTreeMap<String, DType>,
    /// From the goldens' record, or else from the inputs or dimensions. Results have no say in it.
    pub(super) info: CallInfo,
    /// The call's inputs, if they were given.
    pub(super) inputs: BTreeMap<String, FileTensor>,
}

impl Comparison {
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
        let info = expected.outputs_record().map(|record| record.info.clone());
        let mut comparison = Self {
            expected,
            actual,
            op,
            types: BTreeMap::new(),
            narrowest: BTreeMap::new(),
            info: info.unwrap_or_default(),
            inputs: BTreeMap::new(),
        };
        comparison.name_by_position();
        comparison.name_single_files()?;
        Ok(comparison)
    }

    /// Narrows `standard` to the device that the results record, so that it leaves out only the
    /// slices that may really be unwritten.
    pub fn on_recorded_device(&self, standard: Standard) -> Standard {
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

    /// The position of the output that a tensor belongs to, and its place in that output's list.
    pub(super) fn place(&self, name: &str) -> Option<(usize, usize)> {
        let mut outputs = self.op?.outputs.iter().enumerate();
        outputs.find_map(|(position, output)| {
            let index = names::index_in(output.name, output.is_list, name)?;
            Some((position, index))
        })
    }

    pub(super) fn output(&self, name: &str) -> Option<&'static OutputSpec> {
        Some(&self.op?.outputs[self.place(name)?.0])
    }

    /// Whether a tensor is one of the operator's arguments, and none of its outputs.
    pub(super) fn is_input(&self, name: &str) -> bool {
        let mut params = self.op.iter().flat_map(|op| op.args);
        self.place(name).is_none()
            && params.any(|param| {
                names::index_in(param.name, param.kind == Kind::Tensors, name).is_some()
            })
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
        let difference = |(name, one): (&String, &Json)| {
            let other = actual.attributes.get(name).filter(|other| *other != one)?;
            Some(format!(
                "`{name}` is {one} for the goldens, but {other} for the results"
            ))
        };
        expected.attributes.iter().filter_map(difference).collect()
    }
}

pub(super) fn is_host(device: &str) -> bool {
    matches!(device, "reference" | "cpu")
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
            "the files are of {recorded}, which this command does not know; give its spec with --spec, use the command that wrote them, or --no-op"
        )
    };
    op.with_context(unknown).map(Some)
}
