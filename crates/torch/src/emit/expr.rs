//! A spec's expressions as Python.

use std::collections::BTreeSet;
use std::fmt::Write;

use ascend_ops_spec::model::{
    BinaryOp, Expr, ExprKind, FunctionBody, Item, Kind, Literal, Loop, Reducer,
};

/// Translates the expressions of one spec.
#[derive(Default)]
pub(super) struct Translator<'a> {
    /// Names that depend on a tensor's elements. They are functions, called only where needed.
    pub(super) deferred: BTreeSet<&'a str>,
}

/// The prefix keeps a spec's names apart from Python's keywords and from our own.
pub(super) fn variable(name: &str) -> String {
    format!("v_{name}")
}

pub(super) fn counter(name: &str) -> String {
    format!("i_{name}")
}

pub(super) fn joined(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().collect::<Vec<_>>().join(", ")
}

/// The inside of a string literal, with nothing that could end it.
pub(super) fn escaped(text: &str) -> String {
    let mut out = String::new();
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            _ if character.is_control() => _ = write!(out, "\\x{:02x}", u32::from(character)),
            _ => out.push(character),
        }
    }
    out
}

/// A constant that is no dtype, as both Python and a schema write it.
pub(super) fn literal(value: &Literal) -> String {
    let list = |items: Vec<Literal>| format!("[{}]", joined(items.iter().map(literal)));
    match value {
        Literal::None => "None".to_owned(),
        Literal::Int(value) => value.to_string(),
        Literal::Float(value) => format!("{value:?}"),
        Literal::Bool(true) => "True".to_owned(),
        Literal::Bool(false) => "False".to_owned(),
        Literal::Str(text) => format!("\"{}\"", escaped(text)),
        Literal::DType(name) => format!("DTYPES[\"{name}\"]"),
        Literal::Ints(items) => list(items.iter().copied().map(Literal::Int).collect()),
        Literal::Floats(items) => list(items.iter().copied().map(Literal::Float).collect()),
        Literal::Bools(items) => list(items.iter().copied().map(Literal::Bool).collect()),
    }
}

impl Translator<'_> {
    pub(super) fn expr(&self, expr: &Expr) -> String {
        let bound = |end: &Option<Box<Expr>>| end.as_ref().map_or(String::new(), |e| self.expr(e));
        match &expr.form {
            ExprKind::Literal(value) => literal(value),
            ExprKind::Name(name) if self.deferred.contains(name.as_str()) => variable(name) + "()",
            ExprKind::Name(name) => variable(name),
            ExprKind::Counter(name) => counter(name),
            ExprKind::Reduce(reducer, each, body) => {
                let function = match reducer {
                    Reducer::All => "all",
                    Reducer::Any => "any",
                    Reducer::Sum => "sum",
                    Reducer::List => "list",
                };
                format!("{function}({} {})", self.expr(body), self.for_each(each))
            }
            ExprKind::List(items) => format!("[{}]", self.all(items)),
            ExprKind::Splice(list) => format!("*{}", self.expr(list)),
            ExprKind::Not(condition) => format!("(not {})", self.expr(condition)),
            ExprKind::Binary(operator, left, right) => {
                binary(*operator, expr.ty.kind, &self.expr(left), &self.expr(right))
            }
            ExprKind::If(condition, yes, no) => {
                format!(
                    "({} if {} else {})",
                    self.expr(yes),
                    self.expr(condition),
                    self.expr(no)
                )
            }
            ExprKind::Index(list, index) => format!("{}[{}]", self.expr(list), self.expr(index)),
            ExprKind::Slice(list, from, to) => {
                format!("{}[{}:{}]", self.expr(list), bound(from), bound(to))
            }
            ExprKind::Call(function, arguments) => match function.body {
                FunctionBody::Builtin(name) => {
                    format!("builtin(\"{name}\")({})", self.all(arguments))
                }
                FunctionBody::Named(_) => "builtin(None)".to_owned(),
            },
            ExprKind::Given(value) => format!("({} is not None)", self.expr(value)),
            ExprKind::Convert(value) if expr.ty.kind == Kind::Float && !expr.ty.optional => {
                format!("(1.0 * {})", self.expr(value))
            }
            ExprKind::Unwrap(value) | ExprKind::Convert(value) => self.expr(value),
            ExprKind::Unresolved(..) => unreachable!("checking a spec resolves every call"),
        }
    }

    pub(super) fn for_each(&self, each: &Loop) -> String {
        format!(
            "for {} in range({})",
            counter(&each.counter),
            self.expr(&each.count)
        )
    }

    fn all(&self, exprs: &[Expr]) -> String {
        joined(exprs.iter().map(|expr| self.expr(expr)))
    }

    pub(super) fn shape(&self, items: &[Item]) -> String {
        let size = |item: &Item| {
            format!(
                "{}{}",
                if item.group { "*" } else { "" },
                self.expr(&item.size)
            )
        };
        format!("[{}]", joined(items.iter().map(size)))
    }
}

fn binary(operator: BinaryOp, result: Kind, left: &str, right: &str) -> String {
    let symbol = match operator {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div if result == Kind::Int => "//",
        // Python's own raises for a divisor of 0.
        BinaryOp::Div => return format!("float_quotient({left}, {right})"),
        BinaryOp::Rem => "%",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
        BinaryOp::In => "in",
        BinaryOp::And => "and",
        BinaryOp::Or => "or",
        BinaryOp::OrElse => return format!("({left} if {left} is not None else {right})"),
    };
    format!("({left} {symbol} {right})")
}
