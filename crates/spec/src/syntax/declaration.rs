//! Parses declarations such as `mut T[*rows{1..7}, D]?` and `float = 1e-6`.

use super::expr::{atom, expr, for_clause};
use super::tokens::{TokenKind, Tokens};
use crate::error::{Checked, Location};
use crate::model::{BinaryOp, Expr, ExprKind, Item, Pattern, Rank, ShapePattern};
use crate::yaml::{Body, Node};

pub(crate) struct Declaration {
    pub at: Location,
    /// Everything before `=`.
    pub text: String,
    pub mutated: bool,
    /// The type's word in lower case, with `[]` for a list. `tensor` where there is a pattern.
    pub word: String,
    pub length: Option<usize>,
    pub pattern: Option<Pattern>,
    /// Whether the pattern's last shape is written with no guard.
    pub has_fallback: bool,
    pub optional: bool,
    /// What follows `=`.
    pub value: Option<Expr>,
}

pub(crate) fn declaration(node: &Node) -> Checked<Declaration> {
    let tokens = &mut Tokens::new(node.text()?, node.at)?;
    let (mut declared, text) = tokens.with_text(declared_type)?;
    declared.text = text;
    if tokens.take("=") {
        declared.value = Some(expr(tokens)?);
    }
    tokens.finish()?;
    Ok(declared)
}

fn declared_type(tokens: &mut Tokens<'_>) -> Checked<Declaration> {
    let mutated = tokens.take("mut");
    let at = tokens.at();
    let first = tokens.peek(0);
    let mut word = first.text.to_ascii_lowercase();
    let mut length = None;
    let mut pattern = None;
    let mut has_fallback = false;
    if first.kind == TokenKind::Word && !matches!(tokens.peek(1).text, "[" | "(") {
        tokens.advance();
    } else if is_list(&word, tokens) {
        tokens.advance();
        tokens.expect("[")?;
        if tokens.peek(0).kind == TokenKind::Number {
            length = Some(count(tokens)?);
        }
        tokens.expect("]")?;
        word += "[]";
    } else if first.kind == TokenKind::Word || first.text == "(" {
        let dtype = atom(tokens)?;
        let mut shapes = alternatives(tokens)?;
        has_fallback = shapes.last().is_some_and(|shape| shape.guard.is_none());
        guard_the_rest(&mut shapes);
        pattern = Some(Pattern {
            dtype,
            shapes,
            each: None,
        });
        word = "tensor".into();
    } else {
        return Err(tokens.unexpected("a type, such as `T[*rows, D]` or `float`"));
    }
    let mut optional = tokens.take("?");
    if let Some(pattern) = &mut pattern
        && let Some(each) = for_clause(tokens)?
    {
        for item in pattern.shapes.iter_mut().flat_map(|shape| &mut shape.items) {
            item.size.count_with(&each.counter);
            if let Rank::Exactly(rank) = &mut item.rank {
                rank.count_with(&each.counter);
            }
        }
        pattern.each = Some(each);
        word += "[]";
        optional |= tokens.take("?");
    }
    Ok(Declaration {
        at,
        text: String::new(),
        mutated,
        word,
        length,
        pattern,
        has_fallback,
        optional,
        value: None,
    })
}

/// `bool[2]` is a list; a tensor of that dtype and shape is written `(bool)[2]`.
fn is_list(word: &str, tokens: &Tokens<'_>) -> bool {
    let closes = tokens.peek(2).text == "]"
        || (tokens.peek(2).kind == TokenKind::Number && tokens.peek(3).text == "]");
    matches!(word, "int" | "float" | "tensor")
        || (word == "bool" && closes)
        || (matches!(word, "size" | "scalar") && tokens.peek(2).text == "]")
}

/// Shapes with no dtype, such as `[] | [1]`.
pub(crate) fn shapes(node: &Node) -> Checked<Vec<ShapePattern>> {
    // Unquoted, one shape is a list to YAML.
    let text = match &node.body {
        Body::List(items) => format!(
            "[{}]",
            items
                .iter()
                .map(Node::text)
                .collect::<Checked<Vec<_>>>()?
                .join(", ")
        ),
        _ => node.text()?.to_owned(),
    };
    let tokens = &mut Tokens::new(&text, node.at)?;
    let mut parsed = alternatives(tokens)?;
    guard_the_rest(&mut parsed);
    tokens.finish()?;
    Ok(parsed)
}

fn alternatives(tokens: &mut Tokens<'_>) -> Checked<Vec<ShapePattern>> {
    let mut parsed = Vec::new();
    loop {
        tokens.expect("[")?;
        let items = tokens.separated("]", item)?;
        let written: Vec<_> = items
            .iter()
            .map(|item| format!("{}{}", if item.group { "*" } else { "" }, item.text))
            .collect();
        parsed.push(ShapePattern {
            text: format!("[{}]", written.join(", ")),
            items,
            guard: tokens.take("if").then(|| expr(tokens)).transpose()?,
        });
        if !tokens.take("|") {
            return Ok(parsed);
        }
    }
}

/// Beside shapes that have guards, one that has none counts where no guard holds.
fn guard_the_rest(shapes: &mut [ShapePattern]) {
    let guards = shapes.iter().filter_map(|shape| shape.guard.clone());
    let any_holds = guards.reduce(|left, right| {
        Expr::new(
            left.at,
            ExprKind::Binary(BinaryOp::Or, left.into(), right.into()),
        )
    });
    let Some(any_holds) = any_holds else { return };
    let otherwise = Expr::new(any_holds.at, ExprKind::Not(any_holds.into()));
    for shape in shapes {
        shape.guard.get_or_insert_with(|| otherwise.clone());
    }
}

fn item(tokens: &mut Tokens<'_>) -> Checked<Item> {
    let group = tokens.take("*");
    let (size, text) = tokens.with_text(expr)?;
    let mut rank = Rank::Any;
    if group && tokens.take("{") {
        rank = if tokens.peek(1).text == ".." {
            let least = count(tokens)?;
            tokens.advance();
            let at = tokens.at();
            match count(tokens)? {
                most if most < least => {
                    return Err(at.fault(format!("expected at least {least}, found {most}")));
                }
                most => Rank::Between(least, most),
            }
        } else {
            Rank::Exactly(expr(tokens)?)
        };
        tokens.expect("}")?;
    }
    let broadcasts_to = (group && tokens.take("to")).then(|| expr(tokens));
    let broadcasts_to = broadcasts_to.transpose()?;
    if let Some(target) = &broadcasts_to
        && let Some(unnamed) = [&size, target].iter().find(|side| side.name().is_none())
    {
        let message = "expected the name of a group on either side of `to`";
        return Err(unnamed.at.fault(message));
    }
    Ok(Item {
        broadcasts_to,
        text,
        size,
        group,
        rank,
        binds: None,
    })
}

fn count(tokens: &mut Tokens<'_>) -> Checked<usize> {
    let value: u8 = tokens
        .peek(0)
        .text
        .parse()
        .map_err(|_| tokens.unexpected("a whole number below 256"))?;
    tokens.advance();
    Ok(value.into())
}
