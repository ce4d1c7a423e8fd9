//! Parses expressions, and messages with expressions in braces.

use super::tokens::{TokenKind, Tokens};
use crate::error::Checked;
use crate::model::{BinaryOp, DType, Expr, ExprKind, Literal, Loop, MessagePart, Reducer};
use crate::yaml::{Body, Node};

/// Binary operators, loosest first. `not` binds between `and` and the comparisons.
const LEVELS: &[&[(&str, BinaryOp)]] = &[
    &[("or", BinaryOp::Or)],
    &[("and", BinaryOp::And)],
    &[
        ("==", BinaryOp::Eq),
        ("!=", BinaryOp::Ne),
        ("<", BinaryOp::Lt),
        ("<=", BinaryOp::Le),
        (">", BinaryOp::Gt),
        (">=", BinaryOp::Ge),
        ("in", BinaryOp::In),
    ],
    &[("??", BinaryOp::OrElse)],
    &[("+", BinaryOp::Add), ("-", BinaryOp::Sub)],
    &[
        ("*", BinaryOp::Mul),
        ("/", BinaryOp::Div),
        ("%", BinaryOp::Rem),
    ],
];
const REDUCERS: &[(&str, Reducer)] = &[
    ("all", Reducer::All),
    ("any", Reducer::Any),
    ("sum", Reducer::Sum),
];
const COMPARISON_LEVEL: usize = 2;
const KEYWORDS: &[&str] = &["if", "then", "else", "and", "or", "not", "in"];

/// The expression that a node holds. A YAML list is a list, and YAML's null is `none`.
pub(crate) fn expression(node: &Node) -> Checked<Expr> {
    match &node.body {
        Body::Null => Ok(Expr::new(node.at, ExprKind::Literal(Literal::None))),
        Body::List(items) => Ok(Expr::new(
            node.at,
            ExprKind::List(items.iter().map(expression).collect::<Checked<_>>()?),
        )),
        Body::Map(_) => Err(node
            .at
            .fault("expected an expression, found a map; quote it if it holds a colon")),
        Body::Text(text) => whole(Tokens::new(text, node.at)?),
    }
}

/// `value`, or `value if condition`, which is `otherwise` where the condition does not hold.
pub(crate) fn guarded(node: &Node, otherwise: Literal) -> Checked<Expr> {
    let tokens = &mut Tokens::new(node.text()?, node.at)?;
    let mut value = expr(tokens)?;
    if tokens.take("if") {
        let otherwise = Expr::new(value.at, ExprKind::Literal(otherwise));
        let condition = expr(tokens)?;
        value = Expr::new(
            value.at,
            ExprKind::If(condition.into(), value.into(), otherwise.into()),
        );
    }
    tokens.finish()?;
    Ok(value)
}

fn whole(mut tokens: Tokens<'_>) -> Checked<Expr> {
    let parsed = expr(&mut tokens)?;
    tokens.finish()?;
    Ok(parsed)
}

pub(crate) fn message(node: &Node) -> Checked<Vec<MessagePart>> {
    let text = node.text()?.trim_end();
    let mut parts = Vec::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once('{') {
        let at = node
            .at
            .plus(text[..text.len() - opened.len()].chars().count());
        let (inside, after) = opened
            .split_once('}')
            .ok_or_else(|| at.fault("expected `}`"))?;
        parts.push(MessagePart::Text(before.to_owned()));
        parts.push(MessagePart::Value(whole(Tokens::new(inside, at)?)?));
        rest = after;
    }
    parts.push(MessagePart::Text(rest.to_owned()));
    Ok(parts)
}

pub(super) fn expr(tokens: &mut Tokens<'_>) -> Checked<Expr> {
    tokens.nested(|tokens| {
        let at = tokens.at();
        if !tokens.take("if") {
            return binary(tokens, 0);
        }
        let condition = expr(tokens)?;
        tokens.expect("then")?;
        let yes = expr(tokens)?;
        tokens.expect("else")?;
        Ok(Expr::new(
            at,
            ExprKind::If(condition.into(), yes.into(), expr(tokens)?.into()),
        ))
    })
}

fn binary(tokens: &mut Tokens<'_>, level: usize) -> Checked<Expr> {
    let at = tokens.at();
    let Some(operators) = LEVELS.get(level) else {
        return signed(tokens);
    };
    if level == COMPARISON_LEVEL && tokens.take("not") {
        return Ok(Expr::new(
            at,
            ExprKind::Not(tokens.nested(|tokens| binary(tokens, level))?.into()),
        ));
    }
    let mut left = binary(tokens, level + 1)?;
    while let Some((_, operator)) = operators.iter().find(|(text, _)| tokens.take(text)) {
        left = Expr::new(
            at,
            ExprKind::Binary(*operator, left.into(), binary(tokens, level + 1)?.into()),
        );
    }
    Ok(left)
}

fn signed(tokens: &mut Tokens<'_>) -> Checked<Expr> {
    let at = tokens.at();
    if !tokens.take("-") {
        return indexed(tokens);
    }
    let operand = indexed(tokens)?;
    let form = match operand.form {
        ExprKind::Literal(Literal::Int(value)) => ExprKind::Literal(Literal::Int(-value)),
        ExprKind::Literal(Literal::Float(value)) => ExprKind::Literal(Literal::Float(-value)),
        _ => ExprKind::Binary(
            BinaryOp::Sub,
            Expr::new(at, ExprKind::Literal(Literal::Int(0))).into(),
            operand.into(),
        ),
    };
    Ok(Expr::new(at, form))
}

fn indexed(tokens: &mut Tokens<'_>) -> Checked<Expr> {
    let at = tokens.at();
    let mut list = atom(tokens)?;
    while tokens.take("[") {
        let from = if tokens.peek(0).text == ":" {
            None
        } else {
            Some(Box::new(expr(tokens)?))
        };
        let form = match (from, tokens.take(":")) {
            (Some(index), false) => ExprKind::Index(list.into(), index),
            (from, _) => {
                let to = if tokens.peek(0).text == "]" {
                    None
                } else {
                    Some(Box::new(expr(tokens)?))
                };
                ExprKind::Slice(list.into(), from, to)
            }
        };
        tokens.expect("]")?;
        list = Expr::new(at, form);
    }
    Ok(list)
}

pub(super) fn atom(tokens: &mut Tokens<'_>) -> Checked<Expr> {
    let at = tokens.at();
    if tokens.take("(") {
        let inner = expr(tokens)?;
        tokens.expect(")")?;
        return Ok(inner);
    }
    if tokens.take("[") {
        return Ok(Expr::new(at, list(tokens)?));
    }
    let token = tokens.peek(0);
    let form = match token.kind {
        TokenKind::Number => ExprKind::Literal(
            number(token.text).ok_or_else(|| tokens.unexpected("a number that fits 64 bits"))?,
        ),
        TokenKind::Quoted => {
            ExprKind::Literal(Literal::Str(token.text[1..token.text.len() - 1].to_owned()))
        }
        TokenKind::Word if !KEYWORDS.contains(&token.text) => {
            if tokens.peek(1).text == "(" {
                return call(tokens);
            }
            word(token.text)
                .map_or_else(|| ExprKind::Name(token.text.to_owned()), ExprKind::Literal)
        }
        _ => return Err(tokens.unexpected("a value")),
    };
    tokens.advance();
    Ok(Expr::new(at, form))
}

/// What follows the `[` of `[a, *b]`, or of `[a for i in n]`.
fn list(tokens: &mut Tokens<'_>) -> Checked<ExprKind> {
    let at = tokens.at();
    let mut items =
        tokens.separated("]", |tokens| Ok((list_item(tokens)?, for_clause(tokens)?)))?;
    if items.iter().all(|(_, each)| each.is_none()) {
        let items = items.into_iter().map(|(item, _)| item);
        return Ok(ExprKind::List(items.collect()));
    }
    match (items.pop(), items.len()) {
        (Some((mut body, Some(each))), 0) => {
            body.count_with(&each.counter);
            Ok(ExprKind::Reduce(Reducer::List, each.into(), body.into()))
        }
        _ => Err(at.fault("expected one item in a list with `for`, as in `[2 * i for i in n]`")),
    }
}

/// `name(a, b)`, or `all(a for i in n)`.
fn call(tokens: &mut Tokens<'_>) -> Checked<Expr> {
    let at = tokens.at();
    let name = tokens.advance().text;
    tokens.expect("(")?;
    let mut args = tokens.separated(")", |tokens| Ok((expr(tokens)?, for_clause(tokens)?)))?;
    if args.iter().all(|(_, each)| each.is_none()) {
        let args = args.into_iter().map(|(arg, _)| arg).collect();
        return Ok(Expr::new(at, ExprKind::Unresolved(name.to_owned(), args)));
    }
    let reducer = REDUCERS.iter().find(|(known, _)| *known == name);
    match (reducer, args.pop(), args.len()) {
        (Some((_, reducer)), Some((mut body, Some(each))), 0) => {
            body.count_with(&each.counter);
            Ok(Expr::new(
                at,
                ExprKind::Reduce(*reducer, each.into(), body.into()),
            ))
        }
        _ => Err(at.fault(
            "expected `for` only in `all`, `any` or `sum`, as in `all(x[i] > 0 for i in len(x))`",
        )),
    }
}

/// `for i in n`, if that comes next.
pub(super) fn for_clause(tokens: &mut Tokens<'_>) -> Checked<Option<Loop>> {
    if !tokens.take("for") {
        return Ok(None);
    }
    let at = tokens.at();
    let ExprKind::Name(counter) = tokens.nested(atom)?.form else {
        return Err(at.fault("expected the name of a counter, such as `i`"));
    };
    tokens.expect("in")?;
    let count = expr(tokens)?;
    Ok(Some(Loop { counter, count }))
}

fn list_item(tokens: &mut Tokens<'_>) -> Checked<Expr> {
    let at = tokens.at();
    if tokens.take("*") {
        Ok(Expr::new(at, ExprKind::Splice(expr(tokens)?.into())))
    } else {
        expr(tokens)
    }
}

fn number(text: &str) -> Option<Literal> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.parse().ok().map(Literal::Int);
    }
    text.parse()
        .ok()
        .filter(|value: &f64| value.is_finite())
        .map(Literal::Float)
}

fn word(text: &str) -> Option<Literal> {
    match text.to_ascii_lowercase().as_str() {
        "true" => Some(Literal::Bool(true)),
        "false" => Some(Literal::Bool(false)),
        "none" | "null" => Some(Literal::None),
        lower => DType::from_name(lower).map(Literal::DType),
    }
}
