//! Finding things by the names that users type.

use anyhow::{Error, Result, anyhow};
use ascend_ops::op::{Operator, OutputSpec, Registry};

/// Every overload of the operator called `name`.
pub fn operators(registry: &Registry, name: &str) -> Result<Vec<&'static Operator>> {
    let overloads = registry.overloads(name.trim());
    if !overloads.is_empty() {
        return Ok(overloads);
    }
    let short = |name: &str| name.to_lowercase().trim_start_matches("npu_").to_owned();
    let known: Vec<_> = registry
        .operators()
        .iter()
        .map(|op| short(op.name))
        .collect();
    let hint = closest(&short(name), known.iter().map(String::as_str))
        .map(|close| format!("did you mean `{close}`? "));
    Err(anyhow!(
        "there is no operator `{name}`; {}`ascend-ops list` shows them all",
        hint.unwrap_or_default()
    ))
}

/// Stands for all core operators.
pub const CORE: &str = "aten";

/// The core operators of the group called `name`, or all for [`CORE`]. None if it is no group.
pub fn group(registry: &Registry, name: &str) -> Vec<&'static Operator> {
    let is_named = |group: &str| {
        [CORE, group]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(name.trim()))
    };
    let operators = registry.operators().iter().copied();
    operators
        .filter(|op| op.group().is_some_and(is_named))
        .collect()
}

/// What a file calls a tensor: the name of its argument or output, and in a list `name.index`.
pub fn of_tensor(name: &str, is_list: bool, index: usize) -> String {
    if is_list {
        format!("{name}.{index}")
    } else {
        name.into()
    }
}

/// The inverse of [`of_tensor`]: the index of the tensor called `tensor`, if it belongs to `name`.
pub fn index_in(name: &str, is_list: bool, tensor: &str) -> Option<usize> {
    let index = match tensor.strip_prefix(name)? {
        "" => 0,
        rest => rest.strip_prefix('.')?.parse().ok()?,
    };
    (of_tensor(name, is_list, index) == tensor).then_some(index)
}

/// A name as a hint gives it: a list's with the index of its first tensor.
pub fn of_output(output: &OutputSpec) -> String {
    of_tensor(output.name, output.is_list, 0)
}

/// The one of `owner`'s things that is called `name`, in any letter case unless that is ambiguous.
pub fn find<'a, T>(
    owner: &str,
    kind: &str,
    name: &str,
    known: &'a [T],
    name_of: impl Fn(&T) -> &str,
) -> Result<&'a T> {
    let name = name.trim();
    let exact = known.iter().find(|thing| name_of(thing) == name);
    exact
        .or_else(|| {
            known
                .iter()
                .find(|thing| name_of(thing).eq_ignore_ascii_case(name))
        })
        .ok_or_else(|| unknown(owner, kind, name, known.iter().map(name_of)))
}

/// Says that `owner` has no `kind` of thing called `name`, and which it does have.
pub fn unknown<'a>(
    owner: &str,
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Error {
    let known: Vec<_> = known.into_iter().collect();
    let hint = match closest(name, known.iter().copied()) {
        Some(close) => format!("did you mean `{close}`?"),
        None if known.is_empty() => "it has none".into(),
        None => format!("it has {}", listed(known)),
    };
    anyhow!("{owner} has no {kind} `{name}`; {hint}")
}

/// Quotes and joins names, of which a long list shows only the first.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const SHOWN: usize = 20;
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names
        .by_ref()
        .take(SHOWN)
        .map(|name| format!("`{}`", name.escape_debug()))
        .collect();
    let rest = names.count();
    if rest > 0 {
        shown.push(format!("and {rest} more"));
    }
    shown.join(", ")
}

fn closest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |other: &str| {
        strsim::normalized_damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase())
    };
    let (likeness, close) = known
        .map(|other| (likeness(other), other))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= 0.6).then_some(close)
}
