//! Splits a scalar into tokens, and steps through them.

use crate::error::{Checked, Fault, Location};

/// Far above any real rule, and low enough to bound every recursion over an expression.
const MAX_TOKENS: usize = 400;
const MAX_DEPTH: usize = 32;

/// Longer symbols first.
const SYMBOLS: &[&str] = &[
    "==", "!=", "<=", ">=", "??", "..", "(", ")", "[", "]", "{", "}", ",", ":", "+", "-", "*", "/",
    "%", "<", ">", "=", "?", "|",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    Quoted,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    start: usize,
}

pub(super) struct Tokens<'a> {
    source: &'a str,
    origin: Location,
    tokens: Vec<Token<'a>>,
    next: usize,
    depth: usize,
}

fn number_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let continues = |i: usize| match bytes[i] {
        b'.' => bytes.get(i + 1) != Some(&b'.'),
        b'+' | b'-' => matches!(bytes[i - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric(),
    };
    (1..bytes.len())
        .find(|&i| !continues(i))
        .unwrap_or(bytes.len())
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str, origin: Location) -> Checked<Self> {
        let mut this = Self {
            source,
            origin,
            tokens: Vec::new(),
            next: 0,
            depth: 0,
        };
        let mut rest = source.trim_start();
        while let Some(first) = rest.chars().next() {
            let start = source.len() - rest.len();
            let (kind, length) = if first.is_ascii_alphabetic() {
                (
                    TokenKind::Word,
                    rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                        .unwrap_or(rest.len()),
                )
            } else if first.is_ascii_digit() {
                (TokenKind::Number, number_length(rest))
            } else if matches!(first, '"' | '\'') {
                let end = rest[1..]
                    .find(first)
                    .ok_or_else(|| this.position(start).fault("expected a closing quote"))?;
                (TokenKind::Quoted, end + 2)
            } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol)) {
                (TokenKind::Symbol, symbol.len())
            } else {
                return Err(this.position(start).fault(format!(
                    "expected a name, a number or an operator, found `{first}`"
                )));
            };
            if this.tokens.len() == MAX_TOKENS {
                return Err(origin.fault(format!(
                    "expected at most {MAX_TOKENS} tokens; name parts of it under `let`"
                )));
            }
            this.tokens.push(Token {
                kind,
                text: &rest[..length],
                start,
            });
            rest = rest[length..].trim_start();
        }
        this.tokens.push(Token {
            kind: TokenKind::End,
            text: "",
            start: source.len(),
        });
        Ok(this)
    }

    fn position(&self, offset: usize) -> Location {
        self.origin.plus(self.source[..offset].chars().count())
    }

    pub fn at(&self) -> Location {
        self.position(self.peek(0).start)
    }

    pub fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.next += 1;
        token
    }

    pub fn take(&mut self, text: &str) -> bool {
        let found = self.peek(0).text == text;
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Checked<()> {
        if self.take(text) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("`{text}`")))
        }
    }

    pub fn finish(&self) -> Checked<()> {
        if self.peek(0).kind == TokenKind::End {
            Ok(())
        } else {
            Err(self.unexpected("the end"))
        }
    }

    pub fn unexpected(&self, expected: &str) -> Fault {
        let token = self.peek(0);
        let message = match token.kind {
            TokenKind::End => format!("expected {expected}, found the end"),
            _ => format!("expected {expected}, found `{}`", token.text),
        };
        self.at().fault(message)
    }

    /// Parses something, and also gives the text that it took.
    pub fn with_text<T>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(T, String)> {
        let start = self.peek(0).start;
        let value = parse(self)?;
        Ok((
            value,
            self.source[start..self.peek(0).start].trim_end().to_owned(),
        ))
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        if self.depth == MAX_DEPTH {
            return Err(self
                .at()
                .fault(format!("expected at most {MAX_DEPTH} levels of nesting")));
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    /// Items separated by commas, up to and including `close`.
    pub fn separated<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(item(self)?);
            if !self.take(",") && self.peek(0).text != close {
                return Err(self.unexpected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}
