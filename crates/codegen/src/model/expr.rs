//! Expressions and their types.

use std::collections::BTreeSet;
use std::fmt;

use crate::error::At;

/// Each dtype's name in a spec, and its variant of `ascend_ops::DType`.
pub const DTYPES: &[(&str, &str)] = &[
    ("bool", "Bool"),
    ("u8", "U8"),
    ("i8", "I8"),
    ("i16", "I16"),
    ("u16", "U16"),
    ("i32", "I32"),
    ("u32", "U32"),
    ("i64", "I64"),
    ("u64", "U64"),
    ("f16", "F16"),
    ("bf16", "BF16"),
    ("f32", "F32"),
    ("f64", "F64"),
    ("int4", "Int4"),
    ("f8e4m3", "F8E4M3"),
    ("f8e5m2", "F8E5M2"),
    ("c64", "Complex64"),
    ("c128", "Complex128"),
];

/// The type of a value that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tensor,
    Tensors,
    Int,
    Float,
    Bool,
    Scalar,
    Str,
    DType,
    Ints,
    Floats,
    Bools,
    DTypes,
    /// How to fill a sample tensor.
    Fill,
    /// The type of `none`.
    None,
}

impl Kind {
    /// The kind of this list's elements.
    pub fn element(self) -> Option<Self> {
        match self {
            Self::Tensors => Some(Self::Tensor),
            Self::Ints => Some(Self::Int),
            Self::Floats => Some(Self::Float),
            Self::Bools => Some(Self::Bool),
            Self::DTypes => Some(Self::DType),
            _ => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element() {
            Some(element) => write!(f, "{element}[]"),
            None => f.write_str(&format!("{self:?}").to_lowercase()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    pub optional: bool,
}

impl From<Kind> for Type {
    fn from(kind: Kind) -> Self {
        Self {
            kind,
            optional: false,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind, if self.optional { "?" } else { "" })
    }
}

/// A constant.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    None,
    Int(i64),
    Float(f64),
    Bool(bool),
    Str(String),
    /// An entry of [`DTYPES`].
    DType(&'static (&'static str, &'static str)),
    Ints(Vec<i64>),
    Floats(Vec<f64>),
    Bools(Vec<bool>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    /// Rounds integers down.
    Div,
    Rem,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    And,
    Or,
    /// `a ?? b`: `a` where it is given, else `b`.
    OrElse,
}

/// A function that expressions can call: a built-in, or one that the spec names.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub takes: Vec<Kind>,
    pub gives: Kind,
    /// Whether it looks at a tensor's elements.
    pub reads_values: bool,
    pub body: FunctionBody,
}

#[derive(Clone, Debug)]
pub enum FunctionBody {
    /// The function's name in the library's support module; unique among overloads.
    Builtin(&'static str),
    /// A Rust path.
    Named(String),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub at: At,
    /// Meaningful once the expression is checked, as all in a `Spec` are.
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Literal(Literal),
    Name(String),
    List(Vec<Expr>),
    /// `*list`, inside a list.
    Splice(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A negative index counts from the end.
    Index(Box<Expr>, Box<Expr>),
    /// `list[from:to]`, as in Python.
    Slice(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>),
    /// A call as parsed. Checking turns it into `Call`.
    Unresolved(String, Vec<Expr>),
    Call(Function, Vec<Expr>),
    /// Whether an optional value is given.
    Given(Box<Expr>),
    /// An optional value that must be given here.
    Unwrap(Box<Expr>),
    /// The value as this expression's type: an int as a float, a number as a scalar.
    Convert(Box<Expr>),
}

impl Expr {
    pub(crate) fn new(at: At, form: Form) -> Self {
        Self {
            at,
            ty: Kind::None.into(),
            form,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match &self.form {
            Form::Name(name) => Some(name),
            _ => None,
        }
    }

    /// Calls `see` on this expression and on everything inside it.
    pub fn walk<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        see(self);
        let inner: Vec<&Expr> = match &self.form {
            Form::Literal(_) | Form::Name(_) => vec![],
            Form::List(items) | Form::Unresolved(_, items) | Form::Call(_, items) => {
                items.iter().collect()
            }
            Form::Splice(a)
            | Form::Not(a)
            | Form::Given(a)
            | Form::Unwrap(a)
            | Form::Convert(a) => vec![a],
            Form::Binary(_, a, b) | Form::Index(a, b) => vec![a, b],
            Form::If(a, b, c) => vec![a, b, c],
            Form::Slice(a, from, to) => [Some(a), from.as_ref(), to.as_ref()]
                .into_iter()
                .flatten()
                .map(|e| &**e)
                .collect(),
        };
        inner.into_iter().for_each(|expr| expr.walk(see));
    }

    pub fn reads_values(&self) -> bool {
        let mut reads = false;
        self.walk(&mut |expr| {
            reads |= matches!(&expr.form, Form::Call(function, _) if function.reads_values)
        });
        reads
    }
}

/// Every name that `exprs` mention.
pub fn names_in<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::new();
    exprs
        .into_iter()
        .for_each(|expr| expr.walk(&mut |expr| names.extend(expr.name())));
    names
}
