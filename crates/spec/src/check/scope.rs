//! Reads what the public operator and its entry points have in common: parameters, `types`, `let` and `require`.

use std::collections::{BTreeMap, BTreeSet};

use super::schedule::{Draft, schedule};
use super::types::Names;
use super::{dtypes, platforms};
use crate::error::{Checked, Location, one_of};
use crate::model::{
    CHIPS, Chip, Expr, ExprKind, Kind, MessagePart, Param, Pattern, Requirement, Scope, Type,
};
use crate::syntax::{Declaration, declaration, expression, message};
use crate::tree;
use crate::yaml::{Fields, Key, Node};

/// The most arguments that a launch takes.
const MAX_PARAMS: usize = 64;
/// Ordering the checks takes time that grows with the square of their number.
const MAX_RULES: usize = 256;

/// Chips can be named at the C level only: `reference` and `cpu` have no chip.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Level {
    Public,
    Entry,
}

pub(crate) fn chips(nodes: &[Node]) -> Checked<Vec<Chip>> {
    nodes.iter().map(|node| node.choice(CHIPS)).collect()
}

/// A name that expressions can spell.
pub(crate) fn identifier(name: &str, at: Location) -> Checked<String> {
    let parsed = expression(&tree::text(at, name));
    if parsed.is_ok_and(|expr| expr.name() == Some(name)) {
        return Ok(name.to_owned());
    }
    Err(at.fault(format!(
        "expected a name of letters, digits and `_` that starts with a letter \
     and is no keyword or dtype, found `{name}`"
    )))
}

/// `name: declaration`, or `name: {is: declaration, ..}` with the `known` keys.
pub(crate) fn declared<'a>(node: &'a Node, known: &[&str]) -> Checked<(Declaration, Fields<'a>)> {
    if !node.is_map() {
        return Ok((declaration(node)?, Fields::none(node.at)));
    }
    let fields = node.fields(known)?;
    Ok((declaration(fields.require("is")?)?, fields))
}

pub(crate) fn param(key: &Key, declaration: &Declaration, kind: Kind) -> Checked<Param> {
    Ok(Param {
        name: identifier(&key.name, key.at)?,
        at: key.at,
        declared: declaration.text.clone(),
        doc: String::new(),
        ty: Type {
            kind,
            optional: declaration.optional,
        },
        length: declaration.length,
        pattern: declaration.pattern.clone(),
        default: None,
        keyword_only: false,
        mutated: declaration.mutated,
        lacked: false,
        symbolic: declaration.word.starts_with("size"),
        transposed: false,
        strided: false,
        mixed: false,
        per: None,
        mask: None,
    })
}

/// Looks a declaration's type word up in `table`.
pub(crate) fn type_word<T: Copy>(declaration: &Declaration, table: &[(&str, T)]) -> Checked<T> {
    let word = tree::text(declaration.at, &declaration.word);
    word.choice(table).map_err(|fault| {
        let also_a_pattern = "expected a tensor such as `T[*rows, D]`, or";
        fault
            .at
            .fault(fault.message.replacen("expected", also_a_pattern, 1))
    })
}

/// `types` are the entries under that key which define variables.
pub(crate) fn scope(
    fields: &Fields<'_>,
    types: &[(Key, Node)],
    params: Vec<Param>,
    level: Level,
    names: &mut Names<'_>,
) -> Checked<Scope> {
    if let Some(param) = params.get(MAX_PARAMS) {
        return Err(param
            .at
            .fault(format!("expected at most {MAX_PARAMS} arguments")));
    }
    let lets = fields.map("let")?;
    let requirements = fields.list("require")?;
    if let Some(node) = types
        .iter()
        .chain(lets)
        .map(|(_, node)| node)
        .chain(requirements)
        .nth(MAX_RULES)
    {
        return Err(node.at.fault(format!(
            "expected at most {MAX_RULES} entries under `types`, `let` and `require`"
        )));
    }
    let defined = types.iter().chain(lets).map(|(key, _)| (&key.name, key.at));
    let mut taken = BTreeSet::new();
    for (name, at) in params
        .iter()
        .map(|param| (&param.name, param.at))
        .chain(defined)
    {
        let is_param = params.iter().any(|param| param.at == at);
        if !taken.insert(identifier(name, at)?) || (!is_param && names.types.contains_key(name)) {
            return Err(at.fault(format!("expected a new name, found `{name}` again")));
        }
    }
    let implied: Vec<_> = params.iter().flat_map(broadcast_rules).collect();
    let defines = |name: &str| taken.contains(name) || names.types.contains_key(name);
    let choices = |node| dtypes::choices(node, level, &defines);
    let draft = Draft {
        params,
        types: types
            .iter()
            .map(|(key, node)| Ok((key.name.clone(), (key.at, choices(node)?))))
            .collect::<Checked<BTreeMap<_, _>>>()?,
        lets: lets
            .iter()
            .map(|(key, node)| Ok((key.name.clone(), expression(node)?)))
            .collect::<Checked<_>>()?,
        requirements: implied
            .into_iter()
            .map(Ok)
            .chain(requirements.iter().map(|node| requirement(node, level)))
            .collect::<Checked<_>>()?,
    };
    schedule(draft, names)
}

/// The rule that each `*table to rows` in a parameter's shapes stands for.
fn broadcast_rules(param: &Param) -> impl Iterator<Item = Requirement> {
    let items = param.pattern.iter().flat_map(Pattern::items);
    items.filter_map(|item| {
        let groups = [item.size.clone(), item.broadcasts_to.clone()?];
        let call = ExprKind::Unresolved("broadcasts".into(), groups.to_vec());
        let [own, target] = groups.map(MessagePart::Value);
        let start = MessagePart::Text(format!("`{}` must broadcast to the sizes ", param.name));
        Some(Requirement {
            that: Expr::new(item.size.at, call),
            reads_values: false,
            message: vec![start, target, MessagePart::Text(", got ".into()), own],
            on: vec![],
            unreliable: false,
            lacked: false,
            own_calls_only: false,
            status: None,
        })
    })
}

pub(crate) fn dimension(name: &str, at: Location, scope: &Scope) -> Checked<String> {
    let dimensions = scope.dimensions();
    if dimensions.contains(&name) {
        Ok(name.to_owned())
    } else {
        Err(at.fault(format!(
            "expected the dimension {}, found `{name}`",
            one_of(dimensions)
        )))
    }
}

fn requirement(node: &Node, level: Level) -> Checked<Requirement> {
    let fields = node.fields(if level == Level::Entry {
        &["that", "else", "on", "status", "unreliable", "lacks"]
    } else {
        &["that", "else", "lacks", "own_calls_only"]
    })?;
    Ok(Requirement {
        that: expression(fields.require("that")?)?,
        reads_values: false,
        message: message(fields.require("else")?)?,
        on: platforms::list(fields.list("on")?)?,
        unreliable: fields.flag("unreliable")?,
        lacked: fields.flag("lacks")?,
        own_calls_only: fields.flag("own_calls_only")?,
        status: fields.read("status", |node| node.parsed("an aclnn status code"))?,
    })
}
