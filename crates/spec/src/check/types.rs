//! Gives each expression a type, and makes its conversions explicit.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::{Checked, Fault, Location, one_of};
use crate::model::{
    BinaryOp, DType, Expr, ExprKind, Function, Kind, Literal, Loop, Reducer, Spec, Step, Type,
};
use crate::syntax::expression;
use crate::yaml::{Body, Node};

/// The names and functions that an expression may use.
#[derive(Clone)]
pub(crate) struct Names<'a> {
    pub types: BTreeMap<String, Type>,
    pub functions: &'a [Function],
}

fn typed(at: Location, ty: impl Into<Type>, form: ExprKind) -> Expr {
    Expr {
        at,
        ty: ty.into(),
        form,
    }
}

fn converts(from: Kind, to: Kind) -> bool {
    from == to
        || matches!(
            (from, to),
            (Kind::Int, Kind::Float) | (Kind::Int | Kind::Float | Kind::Bool, Kind::Scalar)
        )
}

fn unwrapped(expr: Expr) -> Expr {
    if expr.ty.optional {
        typed(expr.at, expr.ty.kind, ExprKind::Unwrap(expr.into()))
    } else {
        expr
    }
}

/// `expr` as a `kind`. Where a condition is wanted, an optional value means "is given".
pub(crate) fn coerce(expr: Expr, kind: Kind) -> Checked<Expr> {
    if kind == Kind::Bool && expr.ty.optional {
        return Ok(typed(expr.at, kind, ExprKind::Given(expr.into())));
    }
    if !converts(expr.ty.kind, kind) {
        return Err(expr.at.fault(format!("expected {kind}, found {}", expr.ty)));
    }
    let expr = unwrapped(expr);
    Ok(if expr.ty.kind == kind {
        expr
    } else {
        typed(expr.at, kind, ExprKind::Convert(expr.into()))
    })
}

/// Both as the one kind that holds them.
fn unify(left: Expr, right: Expr) -> Checked<(Expr, Expr)> {
    let kind = if converts(left.ty.kind, right.ty.kind) {
        right.ty.kind
    } else {
        left.ty.kind
    };
    Ok((
        coerce(unwrapped(left), kind)?,
        coerce(unwrapped(right), kind)?,
    ))
}

/// Refuses an expression that would read a device's memory on every launch.
pub(super) fn from_metadata(expr: Expr, spec: &Spec) -> Checked<Expr> {
    let reads = |step: &&Step| matches!(step, Step::Let { value, .. } if value.reads_values());
    if expr.reads_values() || spec.scope.steps_for([&expr], false).iter().any(reads) {
        return Err(expr.at.fault(
            "expected an expression that does not depend on a tensor's values; \
             take the size from an output",
        ));
    }
    Ok(expr)
}

impl Names<'_> {
    /// Parses the expression in `node`, and checks it as a `kind`.
    pub fn read(&self, node: &Node, kind: Kind) -> Checked<Expr> {
        self.check_as(&expression(node)?, kind)
    }

    /// As [`read`](Self::read), for an expression that must not depend on a tensor's elements.
    pub fn read_metadata(&self, node: &Node, kind: Kind, spec: &Spec) -> Checked<Expr> {
        from_metadata(self.read(node, kind)?, spec)
    }

    pub fn check_as(&self, expr: &Expr, kind: Kind) -> Checked<Expr> {
        coerce(self.check(expr)?, kind)
    }

    pub fn check(&self, expr: &Expr) -> Checked<Expr> {
        let at = expr.at;
        let boxed = |expr: &Expr, kind| self.check_as(expr, kind).map(Box::new);
        Ok(match &expr.form {
            ExprKind::Literal(literal) => typed(at, kind_of(literal), expr.form.clone()),
            ExprKind::Name(name) => match self.type_of(name, at)? {
                ty if ty.kind.is_per_tensor() => {
                    return Err(at.fault(format!(
                        "expected `{name}[i]`: each tensor of its list has its own `{name}`"
                    )));
                }
                ty => typed(at, ty, expr.form.clone()),
            },
            ExprKind::Counter(_) => typed(at, Kind::Int, expr.form.clone()),
            ExprKind::Reduce(reducer, each, body) => {
                let (term, kind) = match reducer {
                    Reducer::All | Reducer::Any => (Kind::Bool, Kind::Bool),
                    Reducer::Sum => (Kind::Int, Kind::Int),
                    Reducer::List => (Kind::Int, Kind::Ints),
                };
                let each = self.check_loop(each)?.into();
                typed(
                    at,
                    kind,
                    ExprKind::Reduce(*reducer, each, boxed(body, term)?),
                )
            }
            ExprKind::List(items) => self.list(at, items)?,
            ExprKind::Not(inner) => typed(at, Kind::Bool, ExprKind::Not(boxed(inner, Kind::Bool)?)),
            ExprKind::Binary(operator, left, right) => {
                binary(at, *operator, self.check(left)?, self.check(right)?)?
            }
            ExprKind::If(condition, yes, no) => {
                let (yes, no) = unify(self.check(yes)?, self.check(no)?)?;
                typed(
                    at,
                    yes.ty,
                    ExprKind::If(boxed(condition, Kind::Bool)?, yes.into(), no.into()),
                )
            }
            ExprKind::Index(list, index) => {
                let list = unwrapped(match list.name() {
                    Some(name) => typed(list.at, self.type_of(name, list.at)?, list.form.clone()),
                    None => self.check(list)?,
                });
                let element = list
                    .ty
                    .kind
                    .element()
                    .ok_or_else(|| at.fault(format!("expected a list, found {}", list.ty)))?;
                typed(
                    at,
                    element,
                    ExprKind::Index(list.into(), boxed(index, Kind::Int)?),
                )
            }
            ExprKind::Slice(list, from, to) => {
                let bound = |bound: &Option<Box<Expr>>| {
                    bound
                        .as_ref()
                        .map(|bound| boxed(bound, Kind::Int))
                        .transpose()
                };
                typed(
                    at,
                    Kind::Ints,
                    ExprKind::Slice(boxed(list, Kind::Ints)?, bound(from)?, bound(to)?),
                )
            }
            ExprKind::Unresolved(name, args) => self.call(at, name, args)?,
            ExprKind::Splice(inner) => {
                typed(at, Kind::Ints, ExprKind::Splice(boxed(inner, Kind::Ints)?))
            }
            ExprKind::Call(..)
            | ExprKind::Given(_)
            | ExprKind::Unwrap(_)
            | ExprKind::Convert(_) => expr.clone(),
        })
    }

    pub fn check_loop(&self, each: &Loop) -> Checked<Loop> {
        let count = self.check(&each.count)?;
        if count.ty.kind.element().is_some() {
            return Err(count.at.fault(format!(
                "expected a count, as in `for i in n` or `for i in len(list)`, found {}",
                count.ty
            )));
        }
        Ok(Loop {
            counter: each.counter.clone(),
            count: coerce(count, Kind::Int)?,
        })
    }

    pub fn type_of(&self, name: &str, at: Location) -> Checked<Type> {
        let known = self.types.get(name).copied();
        known.ok_or_else(|| unknown_name(name, at, self.types.keys()))
    }

    fn list(&self, at: Location, items: &[Expr]) -> Checked<Expr> {
        let items = items
            .iter()
            .map(|item| self.check(item))
            .collect::<Checked<Vec<_>>>()?;
        let (kind, element) = match items.first().map(|item| item.ty.kind) {
            Some(Kind::DType) => (Kind::DTypes, Kind::DType),
            Some(Kind::Str) => (Kind::Strs, Kind::Str),
            _ => (Kind::Ints, Kind::Int),
        };
        let items = items.into_iter().map(|item| match item.form {
            ExprKind::Splice(_) => coerce(item, kind),
            _ => coerce(item, element),
        });
        Ok(typed(
            at,
            kind,
            ExprKind::List(items.collect::<Checked<_>>()?),
        ))
    }

    fn call(&self, at: Location, name: &str, args: &[Expr]) -> Checked<Expr> {
        let overloads: Vec<_> = self
            .functions
            .iter()
            .filter(|function| function.name == name)
            .collect();
        if overloads.is_empty() {
            let known: BTreeSet<_> = self
                .functions
                .iter()
                .map(|function| &function.name)
                .collect();
            return Err(at.fault(format!(
                "expected the function {}, found `{name}`",
                one_of(known)
            )));
        }
        let args = args
            .iter()
            .map(|arg| self.check(arg))
            .collect::<Checked<Vec<_>>>()?;
        let fits = |function: &&&Function| {
            function.takes.len() == args.len()
                && args
                    .iter()
                    .zip(&function.takes)
                    .all(|(arg, kind)| converts(arg.ty.kind, *kind))
        };
        let Some(&function) = overloads.iter().find(fits) else {
            let written = |kinds: &[Kind]| {
                format!(
                    "{name}({})",
                    kinds
                        .iter()
                        .map(Kind::to_string)
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            };
            let found = written(&args.iter().map(|arg| arg.ty.kind).collect::<Vec<_>>());
            return Err(at.fault(format!(
                "expected {}, found `{found}`",
                one_of(overloads.iter().map(|f| written(&f.takes)))
            )));
        };
        let args = args
            .into_iter()
            .zip(&function.takes)
            .map(|(arg, kind)| coerce(unwrapped(arg), *kind));
        Ok(typed(
            at,
            function.gives,
            ExprKind::Call(function.clone(), args.collect::<Checked<_>>()?),
        ))
    }
}

pub(crate) fn unknown_name<'a>(
    name: &str,
    at: Location,
    known: impl IntoIterator<Item = &'a String>,
) -> Fault {
    match DType::from_any_name(name) {
        Some(dtype) => at.fault(format!(
            "expected `{dtype}`, as specs spell the dtype `{name}`"
        )),
        None => at.fault(format!(
            "expected a dtype or {}, found `{name}`",
            one_of(known)
        )),
    }
}

fn binary(at: Location, operator: BinaryOp, left: Expr, right: Expr) -> Checked<Expr> {
    use BinaryOp::*;
    let (kind, left, right) = match operator {
        And | Or => (
            Kind::Bool,
            coerce(left, Kind::Bool)?,
            coerce(right, Kind::Bool)?,
        ),
        OrElse if !left.ty.optional => {
            return Err(at.fault(format!(
                "expected an optional value before `??`, found {}",
                left.ty
            )));
        }
        OrElse => {
            let kind = left.ty.kind;
            (kind, left, coerce(unwrapped(right), kind)?)
        }
        In => {
            let element = right
                .ty
                .kind
                .element()
                .filter(|element| *element != Kind::Tensor);
            let element = element.ok_or_else(|| {
                right
                    .at
                    .fault(format!("expected a list of values, found {}", right.ty))
            })?;
            (
                Kind::Bool,
                coerce(unwrapped(left), element)?,
                unwrapped(right),
            )
        }
        Eq | Ne if left.ty.optional && right.ty.kind == Kind::None => {
            let name = left.described();
            return Err(at.fault(format!(
                "expected `{name}` for \"is given\" or `not {name}`, in place of a comparison with `none`"
            )));
        }
        Lt | Le | Gt | Ge if matches!(left.form, ExprKind::Binary(Lt | Le | Gt | Ge, ..)) => {
            return Err(at.fault("expected `and` between two comparisons, as in `a < b and b < c`"));
        }
        Eq | Ne => {
            if matches!(
                left.ty.kind,
                Kind::Tensor | Kind::Tensors | Kind::Fill | Kind::None
            ) {
                return Err(at.fault(format!(
                    "expected a value that can be compared, found {}",
                    left.ty
                )));
            }
            let (left, right) = unify(left, right)?;
            (Kind::Bool, left, right)
        }
        Add | Sub | Mul | Div | Rem | Lt | Le | Gt | Ge => {
            let any_float = left.ty.kind == Kind::Float || right.ty.kind == Kind::Float;
            let number = if any_float && operator != Rem {
                Kind::Float
            } else {
                Kind::Int
            };
            let kind = if matches!(operator, Lt | Le | Gt | Ge) {
                Kind::Bool
            } else {
                number
            };
            (kind, coerce(left, number)?, coerce(right, number)?)
        }
    };
    Ok(typed(
        at,
        kind,
        ExprKind::Binary(operator, left.into(), right.into()),
    ))
}

fn kind_of(literal: &Literal) -> Kind {
    match literal {
        Literal::None => Kind::None,
        Literal::Int(_) => Kind::Int,
        Literal::Float(_) => Kind::Float,
        Literal::Bool(_) => Kind::Bool,
        Literal::Str(_) => Kind::Str,
        Literal::DType(_) => Kind::DType,
        Literal::Ints(_) => Kind::Ints,
        Literal::Floats(_) => Kind::Floats,
        Literal::Bools(_) => Kind::Bools,
    }
}

/// The constant of type `ty` that an unchecked expression spells.
pub(crate) fn constant(expr: &Expr, ty: Type) -> Checked<Literal> {
    let wrong = || expr.at.fault(format!("expected a constant of type {ty}"));
    match (&expr.form, ty.kind.element()) {
        (ExprKind::Literal(Literal::None), _) if ty.optional => Ok(Literal::None),
        (ExprKind::Literal(Literal::Int(value)), _) if ty.kind == Kind::Float => {
            Ok(Literal::Float(*value as f64))
        }
        (ExprKind::Name(name), _) if ty.kind == Kind::Str => Err(expr
            .at
            .fault(format!("expected text in quotes, as in `\"{name}\"`"))),
        (ExprKind::Literal(literal), _) if converts(kind_of(literal), ty.kind) => {
            Ok(literal.clone())
        }
        (ExprKind::List(_), _) if ty.kind == Kind::Scalars => {
            [Kind::Ints, Kind::Floats, Kind::Bools]
                .into_iter()
                .find_map(|kind| constant(expr, kind.into()).ok())
                .ok_or_else(wrong)
        }
        (ExprKind::List(items), Some(element @ (Kind::Int | Kind::Float | Kind::Bool))) => {
            let mut ints = vec![];
            let mut floats = vec![];
            let mut bools = vec![];
            for item in items {
                match constant(item, element.into())? {
                    Literal::Int(value) => ints.push(value),
                    Literal::Float(value) => floats.push(value),
                    Literal::Bool(value) => bools.push(value),
                    _ => return Err(wrong()),
                }
            }
            Ok(match element {
                Kind::Int => Literal::Ints(ints),
                Kind::Float => Literal::Floats(floats),
                _ => Literal::Bools(bools),
            })
        }
        _ => Err(wrong()),
    }
}

/// The constant of type `ty` in `node`. Text needs no quotes here.
pub(super) fn setting(node: &Node, ty: Type) -> Checked<Literal> {
    match &node.body {
        Body::List(_) if ty.kind.is_per_tensor() => constant(&expression(node)?, Kind::Ints.into()),
        _ if ty.kind == Kind::Sizes => constant(&expression(node)?, Kind::Int.into()),
        Body::Text(text) if ty.kind == Kind::Str => Ok(Literal::Str(text.clone())),
        _ => constant(&expression(node)?, ty),
    }
}
