//! Expressions of the spec language, each with the type that it had in C++.

use std::fmt;

use crate::Converted;

/// The C++ type decides the C type that aclnn is given, so widths are kept apart.
#[derive(Clone, Debug, PartialEq)]
#[expect(
    clippy::enum_variant_names,
    reason = "`DType` is the name of what it stands for"
)]
pub(crate) enum Type {
    Tensor,
    Tensors,
    Int32,
    Int64,
    Float,
    Double,
    Bool,
    /// `has_value()`. A spec writes the bare name, which is a flag only where a condition is due.
    Given,
    Scalar,
    /// A string object, which C cannot take.
    Text,
    /// A pointer to characters.
    Chars,
    Null,
    DType,
    Ints,
    Doubles,
    Bools,
    /// Several shapes from one function.
    Tuple(Vec<Term>),
}

/// How tightly an expression binds in a spec, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Precedence {
    If,
    Or,
    And,
    Not,
    Comparison,
    OrElse,
    Sum,
    Product,
    Sign,
    Atom,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    pub ty: Type,
    pub optional: bool,
    pub text: String,
    pub precedence: Precedence,
    /// An integer that is known not to be negative.
    pub non_negative: bool,
}

impl Type {
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int32 | Self::Int64)
    }

    /// What C++ converts two numbers to.
    pub fn common_number(&self, other: &Self) -> Option<Self> {
        const WIDENING: [Type; 4] = [Type::Int32, Type::Int64, Type::Float, Type::Double];
        let rank = |ty| WIDENING.iter().position(|number| number == ty);
        Some(WIDENING[rank(self)?.max(rank(other)?)].clone())
    }
}

impl Term {
    pub fn new(ty: Type, precedence: Precedence, text: impl Into<String>) -> Self {
        Self {
            ty,
            optional: false,
            text: text.into(),
            precedence,
            non_negative: false,
        }
    }

    pub fn atom(ty: Type, text: impl Into<String>) -> Self {
        Self::new(ty, Precedence::Atom, text)
    }

    pub fn non_negative(self, non_negative: bool) -> Self {
        Self {
            non_negative,
            ..self
        }
    }

    pub fn retyped(self, ty: Type) -> Self {
        Self { ty, ..self }
    }

    /// The text, in parentheses if it is looser than `precedence`.
    pub fn at(&self, precedence: Precedence) -> String {
        if self.precedence < precedence {
            format!("({self})")
        } else {
            self.text.clone()
        }
    }

    pub fn is(&self, ty: &Type) -> bool {
        self.ty == *ty && !self.optional
    }

    pub fn mismatch<T>(&self, wanted: &str) -> Converted<T> {
        let found = if self.optional {
            "optional"
        } else {
            "something else"
        };
        Err(format!("{wanted} is needed, and `{self}` is {found}"))
    }

    pub fn integer(self) -> Converted<Self> {
        if self.ty.is_integer() && !self.optional {
            Ok(self)
        } else {
            self.mismatch("an integer")
        }
    }

    /// As C++ reads it after `if`.
    pub fn condition(self) -> Converted<Self> {
        match self.ty {
            _ if self.optional => Ok(Self::atom(Type::Given, self.text)),
            Type::Bool | Type::Given => Ok(self),
            Type::Int32 | Type::Int64 => {
                let text = format!("{} != 0", self.at(Precedence::OrElse));
                Ok(Self::new(Type::Bool, Precedence::Comparison, text))
            }
            _ => self.mismatch("a condition"),
        }
    }

    /// In a form that means the same wherever it stands.
    pub fn into_value(self) -> Self {
        match self.ty {
            Type::Given => Self::new(
                Type::Bool,
                Precedence::If,
                format!("if {self} then true else false"),
            ),
            _ => self,
        }
    }

    /// A tensor stands for its shape.
    pub fn shape(self) -> Converted<Self> {
        self.or_of_tensor(Type::Ints, "shape")
    }

    /// A tensor stands for its dtype.
    pub fn dtype(self) -> Converted<Self> {
        self.or_of_tensor(Type::DType, "dtype")
    }

    fn or_of_tensor(self, ty: Type, function: &str) -> Converted<Self> {
        if self.is(&Type::Tensor) {
            Ok(Self::atom(ty, format!("{function}({self})")))
        } else if self.is(&ty) {
            Ok(self)
        } else {
            self.mismatch(&format!("a {function}"))
        }
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A string constant. Specs have no escapes.
pub(crate) fn quoted(text: &str) -> Converted<String> {
    if text.contains(|c: char| matches!(c, '"' | '\\') || !(' '..='~').contains(&c)) {
        Err(format!(
            "the string {text:?} needs an escape, which specs lack"
        ))
    } else {
        Ok(format!("\"{text}\""))
    }
}
