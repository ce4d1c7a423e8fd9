//! A C entry point, and how it is bound to its operator.

use super::{ANY_CHIP, Chip, Expr, Literal, Platforms, Scope, Step, TypeChoice};
use crate::builtins::Context;

/// A C entry point.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The second phase's symbol, such as `aclnnRmsNorm`.
    pub name: String,
    pub header: Option<String>,
    /// The vendor's page or source file that its rules come from.
    pub source: Option<String>,
    /// The earliest CANN release known to have it.
    pub since: Option<String>,
    /// Which `libopapi_<library>.so` holds it in CANN 9.
    pub library: Option<String>,
    pub custom_package: bool,
    /// Where it can be called.
    pub platforms: Vec<Platforms>,
    pub refuses_empty: Vec<Platforms>,
    /// Conditions over the public names. Each must hold on its platforms.
    pub when: Vec<(Platforms, Expr)>,
    /// The C parameters, before the workspace size and the executor, and their checks.
    pub scope: Scope,
    /// One for each of `scope.params`.
    pub bindings: Vec<Binding>,
    pub workarounds: Vec<Workaround>,
    /// The operator's rules and shapes are this function's too, and its own rules may use their names.
    pub inherits: bool,
    /// The attributes, by position, whose value `when` settles.
    pub pinned: Vec<(usize, Literal)>,
    /// The `dtype` attributes that only an output shows: the position of each, and of that output.
    pub shown_dtypes: Vec<(usize, usize)>,
    /// Likewise the required ints that are the size of an output, and along which axis.
    pub shown_sizes: Vec<(usize, usize, usize)>,
    /// Where the function takes fewer dtypes than the operator that it inherits from.
    pub dtype_limits: Vec<DTypeLimit>,
    /// Each must hold on its platforms.
    pub formats: Vec<(Platforms, Formats)>,
    /// The parameters, by position, that it takes in the format NZ.
    pub tiled: Vec<(usize, Tiled)>,
    /// When true the function writes nothing, and the operator's rules do not apply.
    pub idle: Option<Expr>,
}

/// The dtypes that a tensor, a list of them or a dtype may have.
#[derive(Clone, Debug)]
pub struct DTypeLimit {
    /// A name.
    pub subject: Expr,
    /// If that is a `let`, which no caller knows: the arguments that it comes from.
    pub operands: Vec<String>,
    pub choices: Vec<TypeChoice>,
}

/// The `aclFormat` that a function wants of its tensors. None of these allows a private one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Formats {
    Plain,
    /// One for all tensors.
    Same,
    Nd,
}

/// When a parameter has the format NZ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiled {
    Optional,
    Always,
}

/// The dtypes, besides the result's, that a function takes for an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    /// Those that `can_cast` allows.
    Checked,
    Any,
}

/// The shapes, besides the result's, that a function takes for an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reshape {
    /// A result of one element may have any rank.
    Single,
    /// Any with as many elements.
    Any,
}

impl EntryPoint {
    /// The operator's arguments, by position, that it takes in the format NZ.
    pub fn tiled_args(&self) -> impl Iterator<Item = (usize, Tiled)> {
        let arg_of = |&(param, tiled): &(usize, Tiled)| match self.bindings[param].value {
            Bound::Arg(arg, _) => Some((arg, tiled)),
            _ => None,
        };
        self.tiled.iter().filter_map(arg_of)
    }

    /// Whether it serves no call on plain tensors.
    pub fn needs_tiles(&self) -> bool {
        self.tiled.iter().any(|(_, tiled)| *tiled == Tiled::Always)
    }

    /// Whether some of its rules hold for only some kernels.
    pub fn has_unreliable_rules(&self) -> bool {
        let is_unreliable = |step: &Step| matches!(step, Step::Require(rule) if rule.unreliable);
        self.scope.steps.iter().any(is_unreliable)
    }

    /// Whether a check in `cx` may look at the elements of a tensor.
    pub fn reads_values(&self, cx: &Context) -> bool {
        self.scope.steps.iter().any(|step| match step {
            Step::Let { value, .. } => value.reads_values(),
            Step::Require(rule) if rule.unreliable => cx.checks_unreliable && rule.reads_values,
            Step::Require(rule) => cx.checks_values && rule.reads_values,
            _ => false,
        })
    }

    /// The chips that have it in some release.
    pub fn chips(&self) -> Vec<Chip> {
        let has = |chip: &Chip| {
            let mut named = self.platforms.iter().map(|platforms| platforms.chip);
            named.any(|named| named.is_none_or(|named| named == *chip))
        };
        ANY_CHIP.into_iter().filter(has).collect()
    }
}

/// An equivalent call, for platforms that get the plain one wrong.
#[derive(Clone, Debug)]
pub struct Workaround {
    pub on: Vec<Platforms>,
    /// Over the public names.
    pub when: Expr,
    /// One for each C parameter.
    pub values: Vec<Bound>,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub ctype: CType,
    pub value: Bound,
    /// For an output: where the function honours its strides.
    pub strided: Vec<Platforms>,
    pub cast: Option<Cast>,
    pub reshape: Option<Reshape>,
    /// For a constant: the function takes any other value too, to the same effect.
    pub takes_any: bool,
    /// For a computed value: what it tells about the operator's arguments.
    pub inverse: Inverse,
}

/// What a C parameter is given.
#[derive(Clone, Debug)]
pub enum Bound {
    /// The public argument at this position.
    Arg(usize, SeenAs),
    Output(usize, SeenAs),
    /// The attribute at this position, through pairs of its values and C's. No two share either.
    Mapped(usize, Vec<(Literal, Literal)>),
    Constant(Literal),
    /// An expression over the public names.
    Computed(Expr),
}

/// How C gets an argument or an output.
#[derive(Clone, Debug)]
pub enum SeenAs {
    Itself,
    /// With this shape.
    View(Expr),
    /// As the only tensor of a list.
    List,
}

/// The way back from a computed C value. Each number is an argument's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inverse {
    /// The other parameters tell all that it does.
    NotNeeded,
    /// It means what the argument means.
    Same(usize),
    Negated(usize),
    /// It is the number of a dtype.
    AclCode(usize),
    /// It depends on an argument that cannot be told from it. Only format 1 lets that pass.
    Unknown(usize),
}

/// The C type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CType {
    /// `aclTensor*`.
    Tensor,
    /// `aclTensorList*`.
    TensorList,
    /// `aclScalar*`.
    Scalar,
    /// `aclIntArray*`.
    IntArray,
    /// `aclFloatArray*`.
    FloatArray,
    /// `aclBoolArray*`.
    BoolArray,
    /// `char*`.
    Str,
    /// `aclDataType`.
    DataType,
    /// `double`.
    F64,
    /// `float`.
    F32,
    /// `int64_t`.
    I64,
    /// `int32_t`.
    I32,
    /// `int8_t`.
    I8,
    /// `uint64_t`.
    U64,
    /// `bool`.
    Bool,
    /// `aclScalarList*`.
    ScalarList,
}
