//! Reads `bounded`, and refuses what cannot go with a size that only the kernel knows.

use crate::error::{Checked, Location, one_of};
use crate::model::{Bound, Origin, Output, SeenAs, Spec};
use crate::yaml::Fields;

/// Each of these takes the shape of its output to be known before the call.
const EXCLUDED: &[&str] = &[
    "written",
    "unwritten",
    "may_alias",
    "repeats",
    "per",
    "summed",
];

/// The position of the output whose size this one has.
pub(super) fn read(
    fields: &Fields<'_>,
    output: &Output,
    earlier: &[Output],
) -> Checked<Option<usize>> {
    let Some(node) = fields.get("bounded") else {
        return Ok(None);
    };
    let is_reported = |&position: &usize| {
        earlier[position].bounded == Some(position) && earlier[position].mask().is_none()
    };
    let mut reported = (0..earlier.len()).filter(is_reported);
    let names = reported.clone().map(|position| &*earlier[position].name);
    let position = match node.text()? {
        "false" => return Ok(None),
        "true" => earlier.len(),
        name => reported.find(|&position| earlier[position].name == name).ok_or_else(|| {
            node.at.fault(format!(
                "expected {}, found `{name}`; a name is that of an earlier output with `bounded: true` and no `when`",
                one_of(["true", "false"].into_iter().chain(names))
            ))
        })?,
    };
    if let Some(key) = EXCLUDED.iter().find(|key| fields.get(key).is_some()) {
        let message = format!("expected no `{key}` on an output that is `bounded`");
        return Err(node.at.fault(message));
    }
    if let Origin::New { pattern, .. } = &output.origin
        && pattern
            .shapes
            .iter()
            .any(|shape| shape.items.first().is_none_or(|item| item.group))
    {
        let message = "expected a shape that starts with one axis, whose size is the bound";
        return Err(node.at.fault(message));
    }
    Ok(Some(position))
}

/// Checks the keys of the operator against its bounded outputs.
pub(super) fn check_operator(fields: &Fields<'_>, spec: &Spec) -> Checked<()> {
    let Some(output) = spec.outputs.iter().find(|output| output.bounded.is_some()) else {
        return Ok(());
    };
    let refuse = |key: &str, what: &str| {
        let message = format!("expected no {what}, since `{}` is `bounded`", output.name);
        Err(fields.require(key)?.at.fault(message))
    };
    if !spec.split.is_empty() {
        return refuse("split", "`split`");
    }
    if spec.composed.is_some() {
        return refuse("composed", "`composed`");
    }
    if !spec.split_together.is_empty() {
        return refuse("split_together", "`split_together`");
    }
    if spec.elementwise.is_some() {
        return refuse("reference", "elementwise function");
    }
    Ok(())
}

/// A size comes back in the output's own descriptor, so C must get that as it is.
pub(super) fn check_passed<'a>(
    values: impl Iterator<Item = &'a Bound> + Clone,
    spec: &Spec,
    at: Location,
) -> Checked<()> {
    let outputs = spec.outputs.iter().enumerate();
    for (position, output) in outputs.filter(|(_, output)| output.bounded.is_some()) {
        let seen_as = values.clone().find_map(|value| match value {
            Bound::Output(output, seen_as) if *output == position => Some(seen_as),
            _ => None,
        });
        let is_passed_whole = match seen_as {
            Some(seen_as) => matches!(seen_as, SeenAs::Itself),
            // A function may serve only the calls that switch an output off.
            None => output.mask().is_some(),
        };
        if !is_passed_whole {
            return Err(at.fault(format!(
                "expected a parameter that is `{}` itself, which is `bounded`",
                output.name
            )));
        }
    }
    Ok(())
}
