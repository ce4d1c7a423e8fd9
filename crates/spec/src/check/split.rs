//! Reads what a spec lets be split over devices.

use super::binding::from_metadata;
use super::scope::dimension;
use super::types::{Names, unknown_name};
use crate::error::{At, Checked};
use crate::model::{Expr, Kind, Spec, Together};
use crate::syntax::expression;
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

fn checked(node: &Node, kind: Kind, spec: &Spec, names: &Names<'_>) -> Checked<Expr> {
    from_metadata(names.check_as(&expression(node)?, kind)?, spec)
}

/// `rows`, or `{rows: condition}`.
fn conditional<'a>(
    node: &'a Node,
    spec: &Spec,
    names: &Names<'_>,
) -> Checked<(&'a str, At, Option<Expr>)> {
    if let Ok([(key, condition)]) = node.map() {
        let condition = checked(condition, Kind::Bool, spec, names)?;
        return Ok((&key.name, key.at, Some(condition)));
    }
    Ok((node.text()?, node.at, None))
}

fn together(node: &Node, spec: &Spec, names: &Names<'_>) -> Checked<Together> {
    let fields = node.fields(&["names", "parts", "when"])?;
    let sizes = (names.types.iter()).filter(|(_, ty)| matches!(ty.kind, Kind::Int | Kind::Ints));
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
        parts: checked(fields.require("parts")?, Kind::Int, spec, names)?,
        when: fields.read("when", |node| checked(node, Kind::Bool, spec, names))?,
    })
}
