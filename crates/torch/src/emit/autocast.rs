//! Which tensor arguments must share a dtype, and which dtypes they may have. `_autocast.py` makes
//! an operator's autocast rule of that.

use ascend_ops_spec::model::{Bound, Expr, Param, Scope, Spec, Step};
use pyo3::IntoPyObject;

/// The tensors that are declared with one type variable, or one tensor with a dtype of its own.
#[derive(IntoPyObject)]
pub(super) struct Group {
    variable: Option<String>,
    members: Vec<String>,
    /// Each is a dtype, or a variable: that of an earlier group, or one that is computed.
    cpu: Vec<String>,
    /// Those of them that some entry point takes, on some chip.
    npu: Vec<String>,
}

/// In an order in which a variable is defined before it is used.
pub(super) fn groups(spec: &Spec) -> Vec<Group> {
    let params = &spec.scope.params;
    let group = |variable: Option<&str>, members: Vec<usize>, choices: Vec<&Expr>| {
        let on_npu = |choice: &&&Expr| {
            dtype_name(choice)
                .is_none_or(|dtype| members.iter().all(|&at| npu_takes(spec, at, dtype)))
        };
        Group {
            variable: variable.map(str::to_owned),
            cpu: choices.iter().copied().map(written).collect(),
            npu: choices
                .iter()
                .filter(on_npu)
                .copied()
                .map(written)
                .collect(),
            members: members.iter().map(|&at| params[at].name.clone()).collect(),
        }
    };
    let mut groups = Vec::new();
    for step in &spec.scope.steps {
        if let Step::BindType { name, choices, .. } = step {
            let is_member = |&at: &usize| dtype_of(&params[at]).and_then(Expr::name) == Some(name);
            let members = (0..params.len()).filter(is_member).collect();
            let choices = choices.iter().map(|choice| &choice.dtype).collect();
            groups.push(group(Some(name), members, choices));
        }
    }
    for (at, param) in params.iter().enumerate() {
        if let Some(dtype) = dtype_of(param).filter(|dtype| dtype_name(dtype).is_some()) {
            groups.push(group(None, vec![at], vec![dtype]));
        }
    }
    groups
}

fn dtype_of(param: &Param) -> Option<&Expr> {
    param.pattern.as_ref().map(|pattern| &pattern.dtype)
}

fn dtype_name(dtype: &Expr) -> Option<&'static str> {
    Some(dtype.literal_dtype()?.name())
}

fn written(dtype: &Expr) -> String {
    dtype_name(dtype).or(dtype.name()).unwrap_or("?").to_owned()
}

/// Whether an entry point may take `dtype` for the argument at `position`, or none is passed it.
fn npu_takes(spec: &Spec, position: usize, dtype: &str) -> bool {
    let mut passed = false;
    for entry in &spec.entries {
        for (param, binding) in entry.scope.params.iter().zip(&entry.bindings) {
            if matches!(binding.value, Bound::Arg(at, _) if at == position) {
                if dtype_of(param).is_none_or(|declared| may_be(&entry.scope, declared, dtype)) {
                    return true;
                }
                passed = true;
            }
        }
    }
    !passed
}

fn may_be(scope: &Scope, declared: &Expr, dtype: &str) -> bool {
    if let Some(fixed) = dtype_name(declared) {
        return fixed == dtype;
    }
    let choices = scope.steps.iter().find_map(|step| match step {
        Step::BindType { name, choices, .. } if declared.name() == Some(name) => Some(choices),
        _ => None,
    });
    choices.is_none_or(|choices| choices.iter().any(|c| may_be(scope, &c.dtype, dtype)))
}
