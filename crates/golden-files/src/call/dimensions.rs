//! The sizes that a user gives to a spec's dimensions, of which a call needs only some.

use anyhow::{Result, anyhow, ensure};
use ascend_ops::golden::{self, Case};
use ascend_ops::op::{Kind, Mode, Operator, Registry, Value};
use ascend_ops_spec::model::Step;

use super::attributes::{Assignment, Setting};
use crate::names;

pub(super) struct Dimensions {
    /// The operator whose spec has them.
    owner: &'static Operator,
    given: Vec<Setting>,
    /// The others, each with its size in the first sample that has one.
    missing: Vec<Setting>,
}

impl Dimensions {
    pub fn read(
        op: &'static Operator,
        mode: Option<&Mode>,
        assignments: &[Assignment],
    ) -> Result<Self> {
        ensure!(
            !op.samples.sizes.is_empty(),
            "the spec of {} has no `samples`, so --dim cannot be used",
            op.id
        );
        let of_mode = mode.and_then(|mode| op.samples.sizes.get(mode.sizes.clone()));
        let sizes = of_mode.into_iter().flatten().chain(op.samples.sizes);
        let mut examples: Vec<Setting> = Vec::new();
        for &(name, size) in sizes.copied().flatten() {
            if op.position(name).is_none() && examples.iter().all(|(known, _)| *known != name) {
                examples.push((name, size));
            }
        }
        let mut given = Vec::new();
        for assignment in assignments {
            let &(name, _) = names::find(
                op.id,
                "dimension",
                &assignment.name,
                &examples,
                |(name, _)| name,
            )?;
            given.push((name, assignment.read(kind_of(op, name))?));
        }
        let of_mode = mode.iter().flat_map(|mode| &mode.set);
        let known: Vec<_> = given.iter().chain(of_mode).map(|(name, _)| *name).collect();
        // A dtype variable that is not fixed takes each of its choices.
        examples.retain(|(name, like)| !known.contains(name) && !matches!(like, Value::DType(_)));
        Ok(Self {
            owner: op,
            given,
            missing: examples,
        })
    }

    /// The calls in which no tensor that is passed depends on a missing dimension.
    pub fn cases(
        &self,
        registry: &Registry,
        op: &Operator,
        settings: &[Setting],
    ) -> Result<Vec<Case>> {
        let cases_with = |changed: &[Setting]| {
            let all = [settings, &self.given, &self.missing, changed].concat();
            golden::cases_of_size(registry, op, &all, &[])
        };
        let needs = |(name, like): Setting| {
            let owner = self.owner.id;
            anyhow!("{owner} needs the dimension `{name}`, as in --dim '{name}={like}'")
        };
        let mut cases = cases_with(&[]).map_err(|error| match self.missing.first() {
            // Those of other modes are always missing, and not to blame.
            Some(&dimension) if self.owner.modes().is_empty() => needs(dimension).context(error),
            _ => error.into(),
        })?;
        for &(name, like) in &self.missing {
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
}

/// One size; or several for a group, and for a dimension that each tensor of a list has for itself.
/// Samples may also fix a dtype variable.
fn kind_of(op: &Operator, dimension: &str) -> Kind {
    let several = |step: &Step| match step {
        Step::BindDims { dims, .. } => dims
            .iter()
            .any(|(name, kind)| name == dimension && *kind != Kind::Int),
        _ => false,
    };
    let scope = &op.model().scope;
    if matches!(scope.definition(dimension), Some(Step::BindType { .. })) {
        Kind::DType
    } else if scope.steps.iter().any(several) {
        Kind::Ints
    } else {
        Kind::Int
    }
}
