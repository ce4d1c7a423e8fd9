//! One form of a family: what its name says, and what each argument is in it.

use super::Family;
use crate::error::{Checked, Location, one_of};
use crate::model::DType;
use crate::yaml::{Body, Fields, Key, Node};

/// Ends the declaration of an operand: a tensor of any shape, which is broadcast with the others.
const ANY_SHAPE: &str = "[...]";

/// `result_type` takes no more.
const MAX_TENSORS: usize = 3;

/// The names that a form defines. It also has `x_sizes` for an operand `x`.
const OWN_NAMES: &[&str] = &["promoted", "common", "first", "sizes", "count", "i", "out"];

pub(super) struct Form<'a> {
    pub family: &'a Family<'a>,
    /// Where its name stands.
    pub at: Location,
    pub name: &'a str,
    pub overload: Option<&'a str>,
    pub details: Fields<'a>,
    /// The name of its C function, or the keys of an entry point.
    pub aclnn: Option<&'a Node>,
    pub args: Vec<Argument<'a>>,
}

pub(super) struct Argument<'a> {
    pub key: &'a Key,
    pub node: &'a Node,
    /// Its type, which is `node` or stands under `is`.
    pub declared: &'a Node,
    pub role: Role<'a>,
    pub keyword_only: bool,
    pub lacked: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role<'a> {
    /// An operand that is a tensor, or a list of them, of this dtype.
    Tensor(&'a str),
    /// An operand that this form takes as a number, and others with this dtype.
    Scalar(&'a str),
    /// Likewise, with a number for each tensor of the lists.
    Scalars(&'a str),
    Attribute,
}

impl<'a> Form<'a> {
    pub fn read(family: &'a Family<'a>, key: &'a Key, node: &'a Node) -> Checked<Self> {
        let (details, aclnn) = match &node.body {
            Body::Null => (Fields::none(key.at), None),
            Body::Text(_) => (Fields::none(key.at), Some(node)),
            _ => {
                let details =
                    node.fields(&["scalars", "scalar_lists", "lacks", "rust", "aclnn"])?;
                (details, details.get("aclnn"))
            }
        };
        let (name, overload) = match key.name.split_once('.') {
            Some((name, overload)) => (name, Some(overload)),
            None => (key.name.as_str(), None),
        };
        let mut form = Self {
            family,
            at: key.at,
            name,
            overload,
            details,
            aclnn,
            args: arguments(family)?,
        };
        for node in details.list("scalars")? {
            let operand = form.find(node, |role| role != Role::Attribute)?;
            if let Role::Tensor(dtype) = operand.role {
                operand.role = Role::Scalar(dtype);
            }
        }
        for node in details.list("scalar_lists")? {
            if !form.takes_lists() {
                return Err(node
                    .at
                    .fault("expected `scalar_lists` only in a form on lists"));
            }
            let operand = form.find(node, |role| matches!(role, Role::Tensor(_)))?;
            operand.role = operand.dtype().map_or(operand.role, Role::Scalars);
        }
        for node in details.list("lacks")? {
            form.find(node, |role| role == Role::Attribute)?.lacked = true;
        }
        form.ensure_operands()?;
        Ok(form)
    }

    fn find(&mut self, name: &Node, fits: fn(Role<'_>) -> bool) -> Checked<&mut Argument<'a>> {
        let wanted = name.text()?;
        let fitting = || self.args.iter().filter(|arg| fits(arg.role));
        let choices = one_of(fitting().map(Argument::name));
        let mut args = self.args.iter_mut();
        args.find(|arg| fits(arg.role) && arg.name() == wanted)
            .ok_or_else(|| {
                name.at
                    .fault(format!("expected {choices}, found `{wanted}`"))
            })
    }

    fn ensure_operands(&self) -> Checked<()> {
        if !(1..=MAX_TENSORS).contains(&self.tensors().count()) {
            return Err(self.at.fault(format!(
                "expected 1 to {MAX_TENSORS} operands that are tensors, declared as in `T{ANY_SHAPE}`"
            )));
        }
        if self.is_in_place() && !matches!(self.args[0].role, Role::Tensor(_)) {
            return Err(self
                .at
                .fault("expected a tensor as the first argument, to change in place"));
        }
        Ok(())
    }

    /// As in PyTorch, whose `add_` changes its first argument.
    pub fn is_in_place(&self) -> bool {
        self.name.ends_with('_') && !self.name.ends_with("__")
    }

    /// As in PyTorch, whose `_foreach_add` takes a list for each tensor.
    pub fn takes_lists(&self) -> bool {
        self.name.starts_with("_foreach_")
    }

    pub fn tensors(&self) -> impl Iterator<Item = &Argument<'a>> {
        let is_tensor = |arg: &&Argument<'_>| matches!(arg.role, Role::Tensor(_));
        self.args.iter().filter(is_tensor)
    }

    /// Whether it has numbers in place of all the operands whose dtype is `variable`.
    pub fn is_only_of_scalars(&self, variable: &str) -> bool {
        let has = |role| self.args.iter().any(|arg| arg.role == role);
        (has(Role::Scalar(variable)) || has(Role::Scalars(variable)))
            && !has(Role::Tensor(variable))
    }

    /// Whether its tensors may differ in shape.
    pub fn broadcasts(&self) -> bool {
        !self.takes_lists() && self.tensors().count() > 1
    }

    /// The name of what it writes.
    pub fn output(&self) -> &'a str {
        if self.is_in_place() {
            self.args[0].name()
        } else {
            "out"
        }
    }

    /// The declaration of a tensor operand, or with `None` of the result.
    pub fn pattern(&self, dtype: &str, operand: Option<&Argument<'_>>) -> String {
        match operand {
            _ if self.takes_lists() => format!("{dtype}[*sizes[i]] for i in count"),
            Some(operand) if self.broadcasts() => format!("{dtype}[*{}]", operand.sizes()),
            _ => format!("{dtype}[*sizes]"),
        }
    }
}

impl<'a> Argument<'a> {
    pub fn name(&self) -> &'a str {
        &self.key.name
    }

    /// What an operand is declared with.
    pub fn dtype(&self) -> Option<&'a str> {
        match self.role {
            Role::Tensor(dtype) | Role::Scalar(dtype) | Role::Scalars(dtype) => Some(dtype),
            Role::Attribute => None,
        }
    }

    /// Whether it is an operand that is a number here, or a list of them.
    pub fn is_scalar(&self) -> bool {
        matches!(self.role, Role::Scalar(_) | Role::Scalars(_))
    }

    pub fn is_scalar_list(&self) -> bool {
        matches!(self.role, Role::Scalars(_))
    }

    /// The name of its shape, in a form that broadcasts.
    pub fn sizes(&self) -> String {
        format!("{}_sizes", self.name())
    }
}

fn arguments<'a>(family: &Family<'a>) -> Checked<Vec<Argument<'a>>> {
    let root = family.root;
    let positional = root.require("args")?.map()?.iter().map(|arg| (arg, false));
    let keywords = root.map("keywords")?.iter().map(|arg| (arg, true));
    let args = positional
        .chain(keywords)
        .map(|((key, node), keyword_only)| {
            if OWN_NAMES.contains(&key.name.as_str()) || key.name.ends_with("_sizes") {
                return Err(key.at.fault(format!(
                    "expected another name than `{}`, which the family defines",
                    key.name
                )));
            }
            let declared = if node.is_map() {
                node.any_fields()?.require("is")?
            } else {
                node
            };
            Ok(Argument {
                key,
                node,
                declared,
                role: role(declared, family)?,
                keyword_only,
                lacked: false,
            })
        });
    args.collect()
}

fn role<'a>(declared: &'a Node, family: &Family<'_>) -> Checked<Role<'a>> {
    let variables = family.root.map("types")?;
    let text = declared.text()?.trim_end();
    let is_dtype = |name: &str| {
        variables.iter().any(|(key, _)| key.name == name)
            || DType::from_any_name(name.trim_matches(['(', ')'])).is_some()
    };
    match text.strip_suffix(ANY_SHAPE) {
        Some(dtype) if is_dtype(dtype) => {
            family.ensure_computable(dtype, declared.at)?;
            Ok(Role::Tensor(dtype))
        }
        None if !text.contains("...") && !is_tensor(declared)? => Ok(Role::Attribute),
        _ => Err(declared.at.fault(format!(
            "expected an operand such as `T{ANY_SHAPE}`, with a dtype or a name from `types`, or an attribute, found `{text}`"
        ))),
    }
}

fn is_tensor(declared: &Node) -> Checked<bool> {
    Ok(crate::syntax::declaration(declared)?
        .word
        .starts_with("tensor"))
}
