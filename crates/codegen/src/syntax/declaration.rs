//! Parses declarations such as `mut T[*rows{1..7}, D]?` and `float = 1e-6`.

use super::expr::{atom, expr};
use super::tokens::{Class, Tokens};
use crate::error::{At, Checked};
use crate::model::{Expr, Item, Pattern, Rank, ShapePattern};
use crate::yaml::{Body, Node};

pub(crate) struct Declaration {
    pub at: At,
    /// Everything before `=`.
    pub text: String,
    pub mutated: bool,
    /// The type's word in lower case, with `[]` for a list. `tensor` where there is a pattern.
    pub word: String,
    pub length: Option<usize>,
    pub pattern: Option<Pattern>,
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
    let (mut length, mut pattern) = (None, None);
    if first.class == Class::Word && !matches!(tokens.peek(1).text, "[" | "(") {
        tokens.advance();
    } else if is_list(&word, tokens) {
        tokens.advance();
        tokens.expect("[")?;
        if tokens.peek(0).class == Class::Number {
            length = Some(count(tokens)?);
        }
        tokens.expect("]")?;
        word += "[]";
    } else if first.class == Class::Word || first.text == "(" {
        pattern = Some(Pattern {
            dtype: atom(tokens)?,
            shapes: alternatives(tokens)?,
        });
        word = "tensor".into();
    } else {
        return Err(tokens.unexpected("a type, such as `T[*rows, D]` or `float`"));
    }
    let optional = tokens.take("?");
    Ok(Declaration {
        at,
        text: String::new(),
        mutated,
        word,
        length,
        pattern,
        optional,
        value: None,
    })
}

/// `bool[2]` is a list; a tensor of that dtype and shape is written `(bool)[2]`.
fn is_list(word: &str, tokens: &Tokens<'_>) -> bool {
    let closes = tokens.peek(2).text == "]"
        || (tokens.peek(2).class == Class::Number && tokens.peek(3).text == "]");
    matches!(word, "int" | "float" | "tensor") || (word == "bool" && closes)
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
    let parsed = alternatives(tokens)?;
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
        });
        if !tokens.take("|") {
            return Ok(parsed);
        }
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
    Ok(Item {
        text,
        size,
        group,
        rank,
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
