//! A call of a reference, as the worker is told of it. `python/references.py` is the other side.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

use ascend_ops_dtype::DType;

use crate::json::{Json, array, object};

/// Tensors start at multiples of this. The bytes before the first are the client's own.
const ALIGNMENT: usize = 64;

/// Python that computes an operator.
#[derive(Debug)]
pub struct Reference {
    /// What tracebacks call an expression.
    pub origin: String,
    /// The file whose names the code uses.
    pub module: Option<Module>,
    /// What to call.
    pub code: Code,
    /// The names of the arguments.
    pub parameters: Vec<String>,
}

/// A Python file, as it was when its spec was loaded.
#[derive(Debug)]
pub struct Module {
    /// Its imports are looked for beside it, if this is a full path.
    pub file: PathBuf,
    /// Its bytes, which Python decodes by its own rules.
    pub source: Vec<u8>,
}

/// The two ways to write a reference.
#[derive(Debug)]
pub enum Code {
    /// The name of a function in the module. It gets floats as f64.
    Function(String),
    /// An expression over the arguments. It gets floats as at least f32.
    Expression(String),
}

/// The place of a packed tensor in a client's memory.
#[derive(Clone, Debug)]
pub struct Slot<'a> {
    /// One that torch has.
    pub dtype: DType,
    /// The size of each dimension.
    pub shape: &'a [usize],
    /// Where it lies.
    pub bytes: Range<usize>,
}

/// One argument.
#[expect(missing_docs, reason = "each is the Python value of that name")]
pub enum Argument<'a> {
    None,
    Int(i64),
    Float(f64),
    Complex(f64, f64),
    Bool(bool),
    Str(&'a str),
    DType(DType),
    Ints(&'a [i64]),
    Floats(&'a [f64]),
    Bools(&'a [bool]),
    Tensor(Slot<'a>),
    Tensors(Vec<Slot<'a>>),
    /// The tensors of the output at this position, which hold anything.
    Output(usize),
}

/// One output.
pub struct Output<'a> {
    /// For messages.
    pub name: &'a str,
    /// What the reference owes.
    pub role: Role,
    /// Whether it is a list of tensors.
    pub is_list: bool,
    /// Whether the result may have any shape that fits the slot.
    pub is_bounded: bool,
    /// None if the call does not want it.
    pub slots: Option<Vec<Slot<'a>>>,
}

/// What a reference owes for an output.
#[derive(Clone, Copy)]
pub enum Role {
    /// A result of the same class as this dtype.
    Declared(DType),
    /// A result of any dtype, which is cast. One of several may be `None`, to leave it as it is.
    Cast,
    /// Likewise, or else what the reference leaves in the argument at this position.
    Changed(usize),
}

/// A call in the making.
pub struct Call<'a> {
    pub(crate) reference: &'static Reference,
    /// One for each of the reference's parameters.
    pub arguments: Vec<Argument<'a>>,
    /// In the order in which the reference returns them.
    pub outputs: Vec<Output<'a>>,
    /// For an elementwise reference, what its tensors are converted to. It gets those of lists one by one.
    pub common: Option<DType>,
    /// Whether only to check the shapes, with no memory.
    pub is_dry_run: bool,
    end: usize,
}

impl<'a> Call<'a> {
    /// One with no arguments yet.
    pub fn new(reference: &'static Reference) -> Self {
        Self {
            reference,
            arguments: Vec::new(),
            outputs: Vec::new(),
            common: None,
            is_dry_run: false,
            end: ALIGNMENT,
        }
    }

    /// Makes room for a tensor.
    pub fn slot(&mut self, dtype: DType, shape: &'a [usize]) -> Slot<'a> {
        let count = (shape.iter()).fold(1_usize, |all, size| all.saturating_mul(*size));
        let size = count.saturating_mul(dtype.bytes_for(1));
        let bytes = self.end..self.end.saturating_add(size);
        self.end = (bytes.end.checked_next_multiple_of(ALIGNMENT)).unwrap_or(usize::MAX);
        Slot {
            dtype,
            shape,
            bytes,
        }
    }

    /// The bytes of memory that it needs.
    pub(crate) fn size(&self) -> usize {
        if self.is_dry_run { ALIGNMENT } else { self.end }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.code, &self.module) {
            (Code::Function(name), Some(module)) => write!(f, "{}:{name}", module.file.display()),
            _ => f.write_str(&self.origin),
        }
    }
}

impl Json for Reference {
    fn write(&self, out: &mut String) {
        let file = self.module.as_ref().map(|it| it.file.to_string_lossy());
        let as_latin_1 = |it: &Module| String::from_iter(it.source.iter().copied().map(char::from));
        let source = self.module.as_ref().map(as_latin_1);
        let (is_function, code) = match &self.code {
            Code::Function(name) => (true, &**name),
            Code::Expression(text) => (false, &**text),
        };
        let parameters: Vec<_> = self.parameters.iter().map(String::as_str).collect();
        let origin = &*self.origin;
        let file = file.as_deref();
        let source = source.as_deref();
        array(
            out,
            &[&origin, &file, &source, &is_function, &code, &parameters],
        );
    }
}

impl Json for Call<'_> {
    fn write(&self, out: &mut String) {
        let Self {
            arguments,
            outputs,
            common,
            is_dry_run,
            ..
        } = self;
        array(out, &[arguments, outputs, common, is_dry_run]);
    }
}

impl Json for DType {
    fn write(&self, out: &mut String) {
        self.torch().name.write(out);
    }
}

impl Json for Slot<'_> {
    fn write(&self, out: &mut String) {
        array(out, &[&self.dtype, &self.shape, &self.bytes.start]);
    }
}

impl Json for Argument<'_> {
    fn write(&self, out: &mut String) {
        match self {
            Self::None => None::<bool>.write(out),
            Self::Int(value) => value.write(out),
            Self::Float(value) => value.write(out),
            Self::Bool(value) => value.write(out),
            Self::Str(text) => text.write(out),
            Self::Ints(list) => list.write(out),
            Self::Floats(list) => list.write(out),
            Self::Bools(list) => list.write(out),
            Self::Complex(real, imaginary) => object(out, "complex", &&[*real, *imaginary][..]),
            Self::DType(dtype) => object(out, "dtype", dtype),
            Self::Tensor(slot) => object(out, "tensor", slot),
            Self::Tensors(slots) => object(out, "tensors", slots),
            Self::Output(position) => object(out, "output", position),
        }
    }
}

impl Json for Output<'_> {
    fn write(&self, out: &mut String) {
        let (declared, changed) = match self.role {
            Role::Declared(dtype) => (Some(dtype), None),
            Role::Cast => (None, None),
            Role::Changed(argument) => (None, Some(argument)),
        };
        let Self {
            name,
            is_list,
            is_bounded,
            slots,
            ..
        } = self;
        array(
            out,
            &[name, &declared, &changed, is_list, is_bounded, slots],
        );
    }
}
