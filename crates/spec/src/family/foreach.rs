//! What all of CANN's `Foreach` functions want, beyond their operators' rules.

use super::form::Form;
use crate::tree::rule;
use crate::yaml::Node;

/// Their tiling looks at no more, and the rest are left as they are.
const MAX_TENSORS: usize = 256;

/// The C parameter for a scalar. Lists of floats take no integer, not even a default `alpha` of 1.
pub(super) fn scalar(name: &str) -> String {
    format!("scalar = if is_float(dtype(first)) then number({name}) else {name}")
}

pub(super) fn rules(form: &Form<'_>, scalars: &[&str]) -> Vec<Node> {
    let mut rules = Vec::new();
    let mut require = |that, message| rules.push(rule(form.at, that, message).into());
    for list in form.tensors().skip(1) {
        let name = list.name();
        require(
            format!("dtype({name}[0]) == dtype(first)"),
            format!("`{name}` must have dtype {{dtype(first)}}, got {{dtype({name}[0])}}"),
        );
    }
    for name in scalars {
        require(
            format!("is_float(dtype({name})) == is_float(dtype(first))"),
            format!(
                "`{name}` must be a float if and only if the tensors are, got {{{name}}} for {{dtype(first)}}"
            ),
        );
    }
    require(
        "common == dtype(first)".into(),
        "the result must have dtype {dtype(first)}, got {common}".into(),
    );
    let mut few = rule(
        form.at,
        format!("count <= {MAX_TENSORS}"),
        format!("a list must have at most {MAX_TENSORS} tensors, got {{count}}"),
    );
    few.set_text("unreliable", "true");
    rules.push(few.into());
    rules
}
