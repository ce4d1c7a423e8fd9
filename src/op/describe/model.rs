//! The library's tensors and values, as the interpreter of specs sees them.
#![allow(missing_docs)]

use std::sync::OnceLock;

use ascend_ops_spec::builtins::{self, Cause, Context, Evaluated, List, Operand};
use ascend_ops_spec::eval::{Interpreter, NamedFunctions};
use ascend_ops_spec::model::{self, Literal, Scope, Spec};
use ascend_ops_worker::Reference;

use crate::Tensor;
use crate::op::Value;
use crate::runtime::{Scalar, Scalars};

pub type Val<'a> = builtins::Val<'a, Tensor>;

/// An operator's spec, parsed when it is first needed.
pub struct Model {
    pub source: &'static str,
    pub functions: NamedFunctions,
    spec: OnceLock<Spec>,
    pub(crate) python: Option<Reference>,
}

impl Model {
    pub const fn new(source: &'static str, functions: NamedFunctions) -> Self {
        Self {
            source,
            functions,
            spec: OnceLock::new(),
            python: None,
        }
    }

    /// For a spec that was parsed at run time.
    pub(super) fn loaded(mut spec: Spec, python: Option<Reference>) -> Self {
        Self {
            source: std::mem::take(&mut spec.source).leak(),
            functions: &[],
            spec: spec.into(),
            python,
        }
    }

    #[inline]
    pub fn spec(&'static self) -> &'static Spec {
        self.spec.get_or_init(|| {
            ascend_ops_spec::parse("".as_ref(), self.source)
                .expect("the build has checked it, with this version of the language")
        })
    }

    /// A call at the level of `scope`, which is the operator's or an entry point's.
    pub(crate) fn interpret<'a>(
        &self,
        scope: &'static Scope,
        cx: Context,
        args: &[Value<'a>],
    ) -> Evaluated<Interpreter<'a, Tensor>> {
        Interpreter::new(
            scope,
            self.functions,
            cx,
            args.iter().map(|&arg| arg.into()),
        )
    }
}

impl Operand for Tensor {
    #[inline]
    fn dtype(&self) -> model::DType {
        Tensor::dtype(self).into()
    }

    #[inline]
    fn sizes(&self) -> &[i64] {
        // A shape's sizes are far below `i64::MAX`, and CANN is 64-bit only.
        bytemuck::cast_slice(self.shape())
    }

    #[inline]
    fn is_contiguous(&self) -> bool {
        self.layout().is_contiguous()
    }

    fn is_transposed(&self) -> bool {
        self.lies_transposed()
    }

    fn has_dense_rows(&self) -> bool {
        let last = self.shape().iter().zip(self.layout().strides()).next_back();
        self.layout().is_contiguous()
            || last.is_none_or(|(&size, &stride)| size == 1 || stride == 1)
    }

    fn is_tiled(&self) -> bool {
        self.is_nz()
    }

    fn read_packed<R>(&self, visit: impl Fn(&[u8]) -> R) -> Evaluated<R> {
        self.read_to_check(visit)
            .map_err(|error| Cause::Unreadable(error.into()).into())
    }
}

impl<'a> From<Value<'a>> for Val<'a> {
    #[inline]
    fn from(value: Value<'a>) -> Self {
        match value {
            Value::None => Self::None,
            Value::Tensor(tensor) => Self::Tensor(tensor),
            Value::Tensors(tensors) => Self::Tensors(tensors),
            Value::Int(value) => Self::Int(value),
            Value::Float(value) => Self::Float(value),
            Value::Bool(value) => Self::Bool(value),
            Value::Str(text) => Self::Str(text),
            Value::DType(dtype) => Self::DType(dtype.into()),
            Value::Ints(list) => Self::Ints(List::Borrowed(list)),
            Value::Floats(list) => Self::Floats(list),
            Value::Bools(list) => Self::Bools(list),
            Value::Complex(real, imaginary) => Self::Complex(real, imaginary),
        }
    }
}

impl From<Scalar> for Val<'_> {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        Value::from(scalar).into()
    }
}

impl<'a> From<Scalars<'a>> for Val<'a> {
    #[inline]
    fn from(scalars: Scalars<'a>) -> Self {
        Value::from(scalars).into()
    }
}

#[inline]
pub(crate) fn value_of(literal: &Literal) -> Value<'_> {
    match literal {
        Literal::None => Value::None,
        Literal::Int(value) => Value::Int(*value),
        Literal::Float(value) => Value::Float(*value),
        Literal::Bool(value) => Value::Bool(*value),
        Literal::Str(text) => Value::Str(text),
        Literal::DType(dtype) => Value::DType((*dtype).into()),
        Literal::Ints(list) => Value::Ints(list),
        Literal::Floats(list) => Value::Floats(list),
        Literal::Bools(list) => Value::Bools(list),
    }
}
