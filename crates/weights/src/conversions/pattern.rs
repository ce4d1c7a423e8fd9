//! Tensor names with placeholders: `<layer>` stands for a number, and `*` for any text.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use crate::error::require;

const MAX_LENGTH: usize = 1024;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern {
    text: String,
    tokens: Vec<Token>,
}

#[derive(Clone, Debug)]
enum Token {
    Literal(String),
    Placeholder(Placeholder),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Placeholder {
    Number(String),
    /// The nth `*` of its pattern.
    Star(usize),
}

/// The text that each placeholder stands for.
pub(super) type Bindings<'a> = BTreeMap<&'a Placeholder, String>;

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        require!(
            (1..=MAX_LENGTH).contains(&text.len()),
            "a name needs from 1 to {MAX_LENGTH} bytes"
        );
        require!(
            !text.contains(['{', '}']),
            "{text:?}: write a placeholder with angle brackets, as in layers.<layer>.weight"
        );
        let mut tokens = Vec::new();
        let mut rest = text.as_str();
        let mut stars = 0;
        while !rest.is_empty() {
            let literal = rest.find(['<', '*']).unwrap_or(rest.len());
            if literal > 0 {
                tokens.push(Token::Literal(rest[..literal].to_owned()));
                rest = &rest[literal..];
                continue;
            }
            let placeholder = if let Some(after) = rest.strip_prefix('*') {
                rest = after;
                stars += 1;
                Placeholder::Star(stars)
            } else {
                let is_name = |name: &str| {
                    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_')
                };
                let Some((name, after)) =
                    rest[1..].split_once('>').filter(|(name, _)| is_name(name))
                else {
                    return Err(format!(
                        "{text:?}: expected a placeholder such as <layer> after the <"
                    ));
                };
                rest = after;
                Placeholder::Number(name.to_owned())
            };
            require!(
                !matches!(tokens.last(), Some(Token::Placeholder(_))),
                "{text:?}: two placeholders need text between them"
            );
            tokens.push(Token::Placeholder(placeholder));
        }
        Ok(Self { text, tokens })
    }
}

impl Pattern {
    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.tokens.iter().filter_map(|token| match token {
            Token::Placeholder(placeholder) => Some(placeholder),
            Token::Literal(_) => None,
        })
    }

    /// The parts between dots that have no placeholder. A name that matches has them all.
    pub fn fixed_parts(&self) -> impl Iterator<Item = &str> {
        self.text
            .split('.')
            .filter(|part| !part.contains(['<', '*']))
    }

    /// The names in a map that match, with their bindings.
    pub fn matches<'a, T>(
        &'a self,
        names: &BTreeMap<String, T>,
    ) -> impl Iterator<Item = Bindings<'a>> {
        let prefix = match self.tokens.first() {
            Some(Token::Literal(text)) => text.as_str(),
            _ => "",
        };
        let candidates = names.range(prefix.to_owned()..).map(|(name, _)| name);
        candidates
            .take_while(move |name| name.starts_with(prefix))
            .filter_map(|name| self.bind(name))
    }

    /// Matches a whole name. A number takes all the digits it finds, and a `*` as little as it can.
    pub fn bind(&self, name: &str) -> Option<Bindings<'_>> {
        if matches!(self.tokens.last(), Some(Token::Literal(text)) if !name.ends_with(text)) {
            return None;
        }
        // Where each token ends. Only the latest `*` ever needs to grow, so time stays quadratic.
        let mut ends = Vec::<usize>::with_capacity(self.tokens.len());
        let mut star = None;
        loop {
            let at = ends.last().copied().unwrap_or(0);
            let rest = &name[at..];
            let taken = match self.tokens.get(ends.len()) {
                None if rest.is_empty() => break,
                None => None,
                Some(Token::Literal(text)) => rest.starts_with(text).then_some(text.len()),
                Some(Token::Placeholder(Placeholder::Number(_))) => {
                    Some(rest.bytes().take_while(u8::is_ascii_digit).count()).filter(|&n| n > 0)
                }
                Some(Token::Placeholder(Placeholder::Star(_))) => {
                    star = Some(ends.len());
                    Some(0)
                }
            };
            if let Some(length) = taken {
                ends.push(at + length);
            } else {
                let star = star?;
                ends.truncate(star + 1);
                ends[star] += name[ends[star]..].chars().next()?.len_utf8();
            }
        }
        let mut bindings = Bindings::new();
        let mut start = 0;
        for (token, end) in self.tokens.iter().zip(ends) {
            let text = &name[start..end];
            if let Token::Placeholder(placeholder) = token
                && bindings
                    .entry(placeholder)
                    .or_insert_with(|| text.to_owned())
                    != text
            {
                return None;
            }
            start = end;
        }
        Some(bindings)
    }

    /// The name for these bindings, which must cover every placeholder.
    pub fn fill(&self, bindings: &Bindings) -> String {
        let texts = self.tokens.iter().map(|token| match token {
            Token::Literal(text) => text.as_str(),
            Token::Placeholder(placeholder) => &bindings[placeholder],
        });
        texts.collect()
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl fmt::Display for Placeholder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(name) => write!(formatter, "<{name}>"),
            Self::Star(_) => formatter.write_str("*"),
        }
    }
}
