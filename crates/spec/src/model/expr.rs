//! Expressions and their types.

use std::collections::BTreeSet;
use std::fmt;

use super::DType;
use crate::error::Location;

/// The type of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A tensor.
    Tensor,
    /// A list of tensors.
    Tensors,
    /// An integer.
    Int,
    /// A float.
    Float,
    /// A flag.
    Bool,
    /// An integer, a float or a flag.
    Scalar,
    /// Text.
    Str,
    /// A dtype.
    DType,
    /// A list of integers.
    Ints,
    /// A list of floats.
    Floats,
    /// A list of flags.
    Bools,
    /// A list of integers, of floats or of flags.
    Scalars,
    // Only expressions have the rest.
    #[doc(hidden)]
    DTypes,
    #[doc(hidden)]
    Strs,
    /// A dimension that has a size for each tensor of a list. It can only be indexed.
    #[doc(hidden)]
    Sizes,
    /// Likewise, a group.
    #[doc(hidden)]
    Shapes,
    /// How to fill a sample tensor.
    #[doc(hidden)]
    Fill,
    /// The type of `none`.
    #[doc(hidden)]
    None,
}

#[doc(hidden)]
impl Kind {
    /// The kind of this list's elements.
    pub fn element(self) -> Option<Self> {
        match self {
            Self::Tensors => Some(Self::Tensor),
            Self::Ints => Some(Self::Int),
            Self::Floats => Some(Self::Float),
            Self::Bools => Some(Self::Bool),
            Self::DTypes => Some(Self::DType),
            Self::Strs => Some(Self::Str),
            Self::Sizes => Some(Self::Int),
            Self::Shapes => Some(Self::Ints),
            _ => None,
        }
    }

    pub fn holds_tensors(self) -> bool {
        matches!(self, Self::Tensor | Self::Tensors)
    }

    pub fn is_per_tensor(self) -> bool {
        matches!(self, Self::Sizes | Self::Shapes)
    }

    /// For a message: "must be …".
    pub const fn described(self) -> &'static str {
        match self {
            Self::Tensor => "a tensor",
            Self::Tensors => "a list of tensors",
            Self::Int => "an integer",
            Self::Float | Self::Scalar => "a number",
            Self::Bool => "true or false",
            Self::Str => "text",
            Self::DType => "a dtype",
            Self::Ints => "a list of integers",
            Self::Floats => "a list of floats",
            Self::Bools => "a list of true and false",
            Self::Scalars => "a list of numbers",
            _ => "no argument",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element() {
            Some(element) => write!(f, "{element}[]"),
            None if *self == Self::Scalars => f.write_str("scalar[]"),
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
    DType(DType),
    Ints(Vec<i64>),
    Floats(Vec<f64>),
    Bools(Vec<bool>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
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
    /// Its name in [`builtins`](crate::builtins).
    Builtin(&'static str),
    /// A Rust path.
    Named(String),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub at: Location,
    /// Meaningful once the expression is checked, as all in a `Spec` are.
    pub ty: Type,
    pub form: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Literal),
    Name(String),
    /// The counter of a [`Loop`] around this expression.
    Counter(String),
    /// `all(body for i in n)`, and its like.
    Reduce(Reducer, Box<Loop>, Box<Expr>),
    List(Vec<Expr>),
    /// `*list`, inside a list.
    Splice(Box<Expr>),
    Not(Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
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

/// `for i in n`: the counter runs from 0 up to the count.
#[derive(Clone, Debug)]
pub struct Loop {
    pub counter: String,
    pub count: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reducer {
    All,
    Any,
    Sum,
    /// `[body for i in n]`.
    List,
}

/// One walk over the forms, for shared and for exclusive references.
macro_rules! children {
    ($form:expr, $iter:ident $(, $mut:tt)?) => {
        match $form {
            ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Counter(_) => vec![],
            ExprKind::List(items) | ExprKind::Unresolved(_, items) | ExprKind::Call(_, items) => {
                items.$iter().collect()
            }
            ExprKind::Splice(a)
            | ExprKind::Not(a)
            | ExprKind::Given(a)
            | ExprKind::Unwrap(a)
            | ExprKind::Convert(a) => vec![a],
            ExprKind::Binary(_, a, b) | ExprKind::Index(a, b) => vec![a, b],
            ExprKind::If(a, b, c) => vec![a, b, c],
            ExprKind::Reduce(_, each, body) => vec![&$($mut)? each.count, body],
            ExprKind::Slice(a, from, to) => {
                let parts = std::iter::once(a).chain(from).chain(to);
                parts.map(|part| &$($mut)? **part).collect()
            }
        }
    };
}

impl Expr {
    pub(crate) fn new(at: Location, form: ExprKind) -> Self {
        Self {
            at,
            ty: Kind::None.into(),
            form,
        }
    }

    pub fn name(&self) -> Option<&str> {
        match &self.form {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    /// The items of a list, or the arguments of a call.
    pub fn parts(&self) -> &[Expr] {
        match &self.form {
            ExprKind::List(parts) | ExprKind::Call(_, parts) => parts,
            _ => &[],
        }
    }

    /// What an error calls this value.
    pub fn described(&self) -> &str {
        match &self.form {
            ExprKind::Name(name) => name,
            ExprKind::Unwrap(inner) => inner.described(),
            ExprKind::Call(_, args) => args.first().map_or("a list", Self::described),
            _ => "a list",
        }
    }

    /// The expressions directly inside this one.
    pub fn children(&self) -> Vec<&Expr> {
        children!(&self.form, iter)
    }

    /// Calls `see` on this expression and on everything inside it.
    pub fn walk<'a>(&'a self, see: &mut impl FnMut(&'a Expr)) {
        see(self);
        for child in self.children() {
            child.walk(see);
        }
    }

    /// Makes each mention of `counter` refer to a loop around this expression.
    pub(crate) fn count_with(&mut self, counter: &str) {
        if self.name() == Some(counter) {
            self.form = ExprKind::Counter(counter.to_owned());
        }
        let children: Vec<&mut Expr> = children!(&mut self.form, iter_mut, mut);
        for child in children {
            child.count_with(counter);
        }
    }

    /// The dtype that it spells, if it is a constant.
    pub fn literal_dtype(&self) -> Option<DType> {
        match self.form {
            ExprKind::Literal(Literal::DType(dtype)) => Some(dtype),
            _ => None,
        }
    }

    /// The tensors, and lists of them, whose elements it looks at.
    pub(crate) fn tensors_read(&self) -> Vec<&Expr> {
        let mut tensors = Vec::new();
        self.walk(&mut |expr| {
            if let ExprKind::Call(function, args) = &expr.form
                && function.reads_values
            {
                tensors.extend(args.iter().filter(|arg| arg.ty.kind.holds_tensors()));
            }
        });
        tensors
    }

    pub fn reads_values(&self) -> bool {
        !self.tensors_read().is_empty()
    }
}

/// Every name that `exprs` mention.
pub fn names_in<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<&'a str> {
    let mut names = BTreeSet::new();
    for expr in exprs {
        expr.walk(&mut |expr| names.extend(expr.name()));
    }
    names
}
