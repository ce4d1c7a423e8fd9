//! Reads what a spec lets be split over devices.

use super::scope::dimension;
use super::types::{Names, unknown_name};
use crate::error::{Checked, Location};
use crate::model::{Expr, Kind, Spec, Together};
use crate::yaml::{Fields, Node};

pub(super) fn read(fields: &Fields<'_>, spec: &mut Spec, names: &Names<'_>) -> Checked<()> {
    for node in fields.list("split")? {
        let (name, at, condition) = conditional(node, spec, names)?;
        let name = match spec.scope.broadcast_named(name) {
            Some(_) => name.to_owned(),
            None => dimension(name, at, &spec.scope)?,
        };
        spec.split.push((name, condition));
    }
    for node in fields.list("split_together")? {
        spec.split_together.push(together(node, spec, names)?);
    }
    Ok(())
}

/// `rows`, or `{rows: condition}`.
fn conditional<'a>(
    node: &'a Node,
    spec: &Spec,
    names: &Names<'_>,
) -> Checked<(&'a str, Location, Option<Expr>)> {
    if let Ok([(key, condition)]) = node.map() {
        let condition = names.read_metadata(condition, Kind::Bool, spec)?;
        return Ok((&key.name, key.at, Some(condition)));
    }
    Ok((node.text()?, node.at, None))
}

fn together(node: &Node, spec: &Spec, names: &Names<'_>) -> Checked<Together> {
    let fields = node.fields(&["names", "parts", "when"])?;
    let sizes = names
        .types
        .iter()
        .filter(|(_, ty)| matches!(ty.kind, Kind::Int | Kind::Ints));
    let sizes: Vec<_> = sizes.map(|(name, _)| name).collect();
    let member = |node| match conditional(node, spec, names)? {
        (name, _, condition) if sizes.iter().any(|size| *size == name) => {
            Ok((name.to_owned(), condition))
        }
        (name, at, _) => Err(unknown_name(name, at, sizes.iter().copied())),
    };
    let members = fields.require("names")?.list()?.iter().map(member);
    Ok(Together {
        names: members.collect::<Checked<_>>()?,
        parts: names.read_metadata(fields.require("parts")?, Kind::Int, spec)?,
        when: fields.read("when", |node| names.read_metadata(node, Kind::Bool, spec))?,
    })
}
