//! Parses the C++ expressions that op-plugin pastes into its wrappers.

use crate::Converted;

/// Ten times the longest of op-plugin's, and low enough to bound every recursion.
const MAX_TOKENS: usize = 400;
const MAX_DEPTH: usize = 32;

/// Longer symbols first.
const SYMBOLS: &[&str] = &[
    "::", "->", "==", "!=", "<=", ">=", "&&", "||", "(", ")", "[", "]", "{", "}", ",", ".", "?",
    ":", "+", "-", "*", "/", "%", "<", ">", "!",
];
/// Binary operators, loosest first.
const LEVELS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];
const NAMESPACES: &[&str] = &[
    "at",
    "c10",
    "native",
    "op_infer",
    "op_plugin",
    "std",
    "utils",
];
/// The names after which `<` opens template arguments.
const TEMPLATES: &[&str] = &[
    "static_cast",
    "const_cast",
    "get",
    "SmallVector",
    "ArrayRef",
    "vector",
];
const NUMBER_TYPES: &[&str] = &["int64_t", "int32_t", "int", "double", "float", "bool"];
const SHAPE_TYPES: &[&str] = &[
    "SmallVector",
    "ArrayRef",
    "vector",
    "IntArrayRef",
    "DimVector",
];

#[derive(Debug)]
pub(crate) enum Expr<'a> {
    Number(&'a str),
    Text(&'a str),
    /// Without the namespaces that everything here lives in.
    Name(String),
    /// `{a, b}`, perhaps after the name of a list type.
    Braces(Vec<Self>),
    Call(String, Vec<Self>),
    Method(Box<Self>, &'a str, Vec<Self>),
    /// `a[i]`, or `std::get<i>(a)`.
    Index(Box<Self>, Box<Self>),
    Cast(String, Box<Self>),
    Unary(&'a str, Box<Self>),
    Binary(&'a str, Box<Self>, Box<Self>),
    Ternary(Box<Self>, Box<Self>, Box<Self>),
}

pub(crate) fn parse(code: &str) -> Converted<Expr<'_>> {
    let tokens = tokens(code)?;
    let mut parser = Parser {
        rest: &tokens,
        depth: 0,
    };
    let expr = parser.expr()?;
    parser.expect("")?;
    Ok(expr)
}

fn tokens(code: &str) -> Converted<Vec<&str>> {
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let through = |close: &str, from: usize| {
            let end = rest[from..].find(close).map(|end| from + end + close.len());
            end.ok_or_else(|| format!("a closing `{close}` is missing"))
        };
        let length = if rest.starts_with("/*") {
            rest = rest[through("*/", 2)?..].trim_start();
            continue;
        } else if first == '"' {
            through("\"", 1)?
        } else if first.is_ascii_alphanumeric() || first == '_' {
            word_length(rest.as_bytes())
        } else {
            let symbol = SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            symbol
                .ok_or_else(|| format!("the importer does not read `{first}`"))?
                .len()
        };
        if tokens.len() == MAX_TOKENS {
            return Err(format!("it has more than {MAX_TOKENS} tokens"));
        }
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// Of a name, or a number such as `1.5e-6f`.
fn word_length(text: &[u8]) -> usize {
    let continues = |i: usize| match text[i] {
        b'.' => text[0].is_ascii_digit(),
        b'+' | b'-' => text[0].is_ascii_digit() && text[i - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (1..text.len())
        .find(|&i| !continues(i))
        .unwrap_or(text.len())
}

struct Parser<'t, 'a> {
    rest: &'t [&'a str],
    depth: usize,
}

impl<'a> Parser<'_, 'a> {
    /// Empty at the end.
    fn peek(&self) -> &'a str {
        self.rest.first().copied().unwrap_or_default()
    }

    fn advance(&mut self) -> &'a str {
        self.rest.split_off_first().copied().unwrap_or_default()
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Converted<()> {
        if self.take(token) {
            Ok(())
        } else {
            Err(self.unexpected())
        }
    }

    fn unexpected(&self) -> String {
        match self.peek() {
            "" => "it ends too early".into(),
            "," => "it uses C++'s comma operator".into(),
            token => format!("the importer does not read `{token}` here"),
        }
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Converted<Expr<'a>>) -> Converted<Expr<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(format!("it has more than {MAX_DEPTH} levels of nesting"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn expr(&mut self) -> Converted<Expr<'a>> {
        self.nested(|this| {
            let condition = this.binary(0)?;
            if !this.take("?") {
                return Ok(condition);
            }
            let yes = this.expr()?;
            this.expect(":")?;
            Ok(Expr::Ternary(
                condition.into(),
                yes.into(),
                this.expr()?.into(),
            ))
        })
    }

    fn binary(&mut self, level: usize) -> Converted<Expr<'a>> {
        let Some(operators) = LEVELS.get(level) else {
            return self.unary();
        };
        let mut left = self.binary(level + 1)?;
        while operators.contains(&self.peek()) {
            left = Expr::Binary(self.advance(), left.into(), self.binary(level + 1)?.into());
        }
        Ok(left)
    }

    fn unary(&mut self) -> Converted<Expr<'a>> {
        match *self.rest {
            ["!" | "-", ..] => Ok(Expr::Unary(
                self.advance(),
                self.nested(Self::unary)?.into(),
            )),
            ["(", ty, ")", ..] if NUMBER_TYPES.contains(&ty) => {
                self.rest = &self.rest[3..];
                Ok(Expr::Cast(ty.into(), self.nested(Self::unary)?.into()))
            }
            _ => self.postfix(),
        }
    }

    fn postfix(&mut self) -> Converted<Expr<'a>> {
        let mut expr = self.primary()?;
        loop {
            if self.take("[") {
                expr = Expr::Index(expr.into(), self.enclosed("]")?.into());
            } else if matches!(self.peek(), "." | "->") {
                if self.advance() == "->" {
                    expr = Expr::Method(expr.into(), "value", vec![]);
                }
                let method = self.advance();
                self.expect("(")?;
                expr = Expr::Method(expr.into(), method, self.list(")")?);
            } else {
                return Ok(expr);
            }
        }
    }

    fn primary(&mut self) -> Converted<Expr<'a>> {
        match self.peek().as_bytes() {
            [b'(' | b'{'] => match self.advance() {
                "(" => self.enclosed(")"),
                _ => self.list("}").map(Expr::Braces),
            },
            [b'"', ..] => Ok(Expr::Text(self.advance().trim_matches('"'))),
            [b'0'..=b'9', ..] => Ok(Expr::Number(self.advance())),
            [first, ..] if first.is_ascii_alphabetic() || *first == b'_' => self.named(),
            _ => Err(self.unexpected()),
        }
    }

    fn named(&mut self) -> Converted<Expr<'a>> {
        let mut path = Vec::new();
        while self.rest.get(1) == Some(&"::") {
            let namespace = self.advance();
            if !NAMESPACES.contains(&namespace) {
                path.push(namespace);
            }
            self.advance();
        }
        path.push(self.advance());
        let name = path.join("::");
        let mut template = Vec::new();
        if TEMPLATES.contains(&name.as_str()) && self.take("<") {
            while !matches!(self.peek(), ">" | "") {
                template.push(self.advance());
            }
            self.expect(">")?;
        }
        let is_shape = SHAPE_TYPES.contains(&name.as_str())
            && template.first().is_none_or(|ty| *ty == "int64_t");
        if is_shape && self.take("{") {
            return self.list("}").map(Expr::Braces);
        }
        if !self.take("(") {
            return Ok(Expr::Name(name));
        }
        Ok(match (name.as_str(), template.as_slice()) {
            ("static_cast" | "const_cast", _) => {
                Expr::Cast(template.concat(), self.enclosed(")")?.into())
            }
            ("get", [index]) => Expr::Index(self.enclosed(")")?.into(), Expr::Number(index).into()),
            _ if is_shape && self.take(")") => Expr::Braces(vec![]),
            _ => Expr::Call(name, self.list(")")?),
        })
    }

    fn enclosed(&mut self, close: &str) -> Converted<Expr<'a>> {
        let inner = self.expr()?;
        self.expect(close)?;
        Ok(inner)
    }

    fn list(&mut self, close: &str) -> Converted<Vec<Expr<'a>>> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(self.expr()?);
            if self.peek() != close {
                self.expect(",")?;
            }
        }
        Ok(items)
    }
}
