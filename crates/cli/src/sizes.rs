//! The flags that describe a call by its spec's dimensions, for drawn inputs and for raw files.

use anyhow::{Context, Result, anyhow, ensure};
use ascend_ops::golden::{self, Arguments, Case};
use ascend_ops::op::{Kind, Operator, Registry, Value};
use ascend_ops::{DType, Device};

use crate::attributes::{self, Assignment, Setting};
use crate::names;

#[derive(clap::Args)]
pub(crate) struct Sizes {
    /// An attribute, with a YAML value: --set 'output_mask=[true,false]'
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
    /// A dimension of the spec, to draw inputs or to read raw files: --dim 'rows=[2,8]' --dim D=512
    #[arg(long, value_name = "NAME=SIZE")]
    dim: Vec<Assignment>,
    /// With --dim: the dtype of the first tensor argument, or of the one that is named
    #[arg(long, value_name = "[NAME=]DTYPE", requires = "dim")]
    dtype: Vec<String>,
    /// With --dim: an optional tensor that the call passes
    #[arg(long, value_name = "NAME", requires = "dim", value_delimiter = ',')]
    give: Vec<String>,
}

impl Sizes {
    pub fn has_dimensions(&self) -> bool {
        !self.dim.is_empty()
    }

    pub fn has_dtypes(&self) -> bool {
        !self.dtype.is_empty()
    }

    pub fn has_attributes(&self) -> bool {
        !self.set.is_empty()
    }

    /// The attributes after `--set`. Those of a backward operator's forward count with `--dim`.
    pub fn attributes(&self, registry: &Registry, op: &'static Operator) -> Result<Vec<Setting>> {
        let owners = [
            op,
            if self.has_dimensions() {
                sampled(registry, op)
            } else {
                op
            },
        ];
        let owners = &owners[..if owners[0].id == owners[1].id { 1 } else { 2 }];
        let setting = |assignment: &Assignment| {
            let param = attributes::find(owners, &assignment.name)?;
            Ok((param.name, assignment.read(param.kind)?))
        };
        self.set.iter().map(setting).collect()
    }

    /// Each call of `op` that the flags allow, with its tensors' dtypes and shapes. `present` are
    /// tensors that are passed whatever `--give` says.
    pub fn calls(
        &self,
        registry: &Registry,
        op: &'static Operator,
        present: &[&str],
    ) -> Result<Vec<(Case, Arguments)>> {
        let sampled = sampled(registry, op);
        let (dimensions, unnamed) = self.dimensions(sampled)?;
        let settings = [dimensions, self.attributes(registry, op)?].concat();
        let optional = || {
            sampled
                .args
                .iter()
                .filter(|param| attributes::is_tensor(param) && param.optional && !param.lacked)
                .map(|param| param.name)
        };
        let mut given = present.to_vec();
        for name in &self.give {
            let found = optional().find(|known| known.eq_ignore_ascii_case(name.trim()));
            given.push(
                found.ok_or_else(|| {
                    names::unknown(sampled.id, "optional tensor", name, optional())
                })?,
            );
        }

        let (mut calls, mut refusal) = (Vec::new(), None);
        for case in cases_without(registry, op, &settings, &unnamed, &given)? {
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
        for wanted in &self.dtype {
            keep_dtype(op, wanted, &mut calls)?;
        }
        Ok(calls)
    }

    /// The dimensions after `--dim`, and the others with the sizes of the spec's first sample.
    fn dimensions(&self, op: &Operator) -> Result<(Vec<Setting>, Vec<Setting>)> {
        let example = op.samples.sizes.first().with_context(|| {
            format!(
                "the spec of {} has no `samples`, so --dim cannot be used",
                op.id
            )
        })?;
        let known: Vec<_> = example
            .iter()
            .filter(|(name, _)| op.position(name).is_none())
            .collect();
        let mut dimensions = Vec::new();
        for assignment in &self.dim {
            let exact = known.iter().find(|(name, _)| *name == assignment.name);
            let found = exact.or_else(|| {
                known
                    .iter()
                    .find(|(name, _)| name.eq_ignore_ascii_case(&assignment.name))
            });
            let (name, like) = found.ok_or_else(|| {
                names::unknown(
                    op.id,
                    "dimension",
                    &assignment.name,
                    known.iter().map(|(name, _)| *name),
                )
            })?;
            dimensions.push((
                *name,
                assignment.read(if matches!(like, Value::Ints(_)) {
                    Kind::Ints
                } else {
                    Kind::Int
                })?,
            ));
        }
        let is_unnamed = |(name, _): &&Setting| dimensions.iter().all(|(given, _)| given != name);
        let unnamed = known.into_iter().filter(is_unnamed).copied().collect();
        Ok((dimensions, unnamed))
    }
}

/// The calls in which no tensor that is passed depends on an `unnamed` dimension.
fn cases_without(
    registry: &Registry,
    op: &'static Operator,
    settings: &[Setting],
    unnamed: &[Setting],
    given: &[&str],
) -> Result<Vec<Case>> {
    let cases_with = |changed: &[Setting]| {
        golden::cases_of_size(registry, op, &[settings, unnamed, changed].concat(), given)
    };
    let needs = |(name, like): Setting| {
        let owner = sampled(registry, op).id;
        anyhow!("{owner} needs the dimension `{name}`, as in --dim '{name}={like}'")
    };
    let mut cases = cases_with(&[]).map_err(|error| match unnamed.first() {
        Some(&dimension) => needs(dimension).context(error),
        None => error.into(),
    })?;
    for &(name, like) in unnamed {
        let another = match like {
            Value::Int(size) => Value::Int(size + 1),
            Value::Ints([]) => Value::Ints(&[2]),
            Value::Ints(sizes) => {
                Value::Ints(Vec::from_iter(sizes.iter().map(|size| size + 1)).leak())
            }
            _ => return Err(needs((name, like))),
        };
        // A case prints as the dtypes and shapes of the tensors that it passes.
        let changed = cases_with(&[(name, another)]).unwrap_or_default();
        let changed: Vec<_> = changed.iter().map(Case::to_string).collect();
        cases.retain(|case| changed.contains(&case.to_string()));
        if cases.is_empty() {
            return Err(needs((name, like)));
        }
    }
    Ok(cases)
}

/// The operator whose spec has the samples of `op`.
fn sampled(registry: &Registry, op: &'static Operator) -> &'static Operator {
    registry
        .forward_of(op)
        .filter(|_| op.samples.sizes.is_empty())
        .unwrap_or(op)
}

/// Keeps the calls that agree with one `--dtype`.
fn keep_dtype(op: &Operator, wanted: &str, calls: &mut Vec<(Case, Arguments)>) -> Result<()> {
    let tensors = || {
        op.args
            .iter()
            .filter(|param| attributes::is_tensor(param))
            .map(|param| param.name)
    };
    let (name, dtype) = wanted
        .split_once('=')
        .unwrap_or((tensors().next().unwrap_or_default(), wanted));
    let position = op
        .position(name.trim())
        .ok_or_else(|| names::unknown(op.id, "tensor", name, tensors()))?;
    let dtype: DType = dtype.parse()?;
    let dtype_in = |arguments: &Arguments| {
        arguments.values()[position]
            .tensor()
            .map(|tensor| tensor.dtype())
    };
    let mut offered: Vec<_> = calls
        .iter()
        .filter_map(|(_, arguments)| dtype_in(arguments))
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
    calls.retain(|(_, arguments)| dtype_in(arguments) == Some(dtype));
    Ok(())
}
