//! The arguments of an operator's first phase: as C passes them, and as a launch keeps them.

use std::ffi::c_char;

use ascend_ops::op::Number;
use ascend_ops::{DType, sys};
use smallvec::SmallVec;

use super::descriptor::{DescriptorKind, Dims};
use super::view::View;
use crate::handle::Handle;
use crate::pointer::Text;

/// An argument as C passed it.
#[derive(Clone, Copy)]
pub struct Raw(pub(crate) RawValue);

#[derive(Clone, Copy)]
pub(crate) enum RawValue {
    Descriptor(DescriptorKind, Handle),
    Text(Text),
    Int(i64),
    Float(f64),
    Bool(bool),
}

/// A type in the prototype of a first phase.
pub trait CArgument {
    /// Tags the value with its type.
    fn raw(self) -> Raw;
}

macro_rules! c_arguments {
    ($($type:ty => |$value:ident| $passed:expr;)*) => {$(
        impl CArgument for $type {
            #[inline]
            fn raw(self) -> Raw {
                let $value = self;
                Raw($passed)
            }
        }
    )*};
}

c_arguments! {
    *const sys::aclTensor => |p| RawValue::Descriptor(DescriptorKind::Tensor, Handle(p.addr()));
    *const sys::aclScalar => |p| RawValue::Descriptor(DescriptorKind::Scalar, Handle(p.addr()));
    *const sys::aclIntArray => |p| RawValue::Descriptor(DescriptorKind::IntArray, Handle(p.addr()));
    *const sys::aclFloatArray => |p| RawValue::Descriptor(DescriptorKind::FloatArray, Handle(p.addr()));
    *const sys::aclBoolArray => |p| RawValue::Descriptor(DescriptorKind::BoolArray, Handle(p.addr()));
    *const sys::aclTensorList => |p| RawValue::Descriptor(DescriptorKind::TensorList, Handle(p.addr()));
    *const sys::aclScalarList => |p| RawValue::Descriptor(DescriptorKind::ScalarList, Handle(p.addr()));
    *const c_char => |p| RawValue::Text(Text(p));
    f64 => |value| RawValue::Float(value);
    f32 => |value| RawValue::Float(value.into());
    i64 => |value| RawValue::Int(value);
    i32 => |value| RawValue::Int(value.into());
    i8 => |value| RawValue::Int(value.into());
    u64 => |value| RawValue::Int(value as i64);
    bool => |value| RawValue::Bool(value);
}

impl Raw {
    pub(crate) fn handle(&self) -> Option<Handle> {
        match self.0 {
            RawValue::Descriptor(_, handle) if !handle.is_null() => Some(handle),
            _ => None,
        }
    }
}

/// What an operator does with a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Output,
}

/// A copy of an argument, which outlives the caller's descriptor.
#[derive(Clone)]
pub(crate) enum Arg {
    Null(Option<DescriptorKind>),
    Tensor(View),
    Tensors(Vec<View>),
    Scalar(DType, Number),
    Complex([f64; 2]),
    Ints(Dims),
    Floats(Vec<f64>),
    Bools(SmallVec<[bool; 8]>),
    Text(String),
    Int(i64),
    Float(f64),
    Bool(bool),
}

impl Arg {
    pub fn views(&self) -> &[View] {
        match self {
            Self::Tensor(view) => std::slice::from_ref(view),
            Self::Tensors(views) => views,
            _ => &[],
        }
    }

    pub fn views_mut(&mut self) -> &mut [View] {
        match self {
            Self::Tensor(view) => std::slice::from_mut(view),
            Self::Tensors(views) => views,
            _ => &mut [],
        }
    }
}
