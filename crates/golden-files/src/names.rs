//! Finding things by the names that users type.

use anyhow::{Error, Result, anyhow};
use ascend_ops::op::{Operator, Registry};

/// Every overload of the operator called `name`.
pub fn operators(registry: &Registry, name: &str) -> Result<Vec<&'static Operator>> {
    let found = registry.overloads(name.trim());
    if !found.is_empty() {
        return Ok(found);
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
    shown.extend(
        Some(names.count())
            .filter(|&rest| rest > 0)
            .map(|rest| format!("and {rest} more")),
    );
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
