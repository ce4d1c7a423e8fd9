//! Finds the parameter that a key or a value names.

use crate::error::{Checked, Location, one_of};
use crate::model::{Param, Scope};

/// The position of the parameter called `name`, among those that `fit`.
pub(super) fn find(
    scope: &Scope,
    name: &str,
    at: Location,
    fit: impl Fn(&Param) -> bool,
) -> Checked<usize> {
    scope
        .position(name)
        .filter(|&position| fit(&scope.params[position]))
        .ok_or_else(|| {
            let choices = scope
                .params
                .iter()
                .filter(|param| fit(param))
                .map(|param| &param.name);
            at.fault(format!("expected {}, found `{name}`", one_of(choices)))
        })
}

/// The position of the C parameter called `name`.
pub(super) fn position_of(name: &str, at: Location, params: &[Param]) -> Checked<usize> {
    let names = params.iter().map(|param| &param.name);
    names
        .clone()
        .position(|known| known == name)
        .ok_or_else(|| {
            at.fault(format!(
                "expected the parameter {}, found `{name}`",
                one_of(names)
            ))
        })
}
