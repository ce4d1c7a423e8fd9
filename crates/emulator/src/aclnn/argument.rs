//! The arguments of an operator's first phase: as C passes them, and as a launch keeps them.

use std::ffi::c_char;

use ascend_ops::{DType, sys};
use smallvec::SmallVec;

use super::descriptor::{Content, Dims};
use super::{Class, View};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::number::Number;
use crate::pointer::Text;
use crate::state::State;
use crate::status::{ACLNN_INVALID, Outcome};

/// An argument as C passed it.
#[derive(Clone, Copy)]
pub struct Raw(pub(super) Passed);

#[derive(Clone, Copy)]
pub(super) enum Passed {
    Descriptor(Class, Handle),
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
    *const sys::aclTensor => |p| Passed::Descriptor(Class::Tensor, Handle(p.addr()));
    *const sys::aclScalar => |p| Passed::Descriptor(Class::Scalar, Handle(p.addr()));
    *const sys::aclIntArray => |p| Passed::Descriptor(Class::IntArray, Handle(p.addr()));
    *const sys::aclFloatArray => |p| Passed::Descriptor(Class::FloatArray, Handle(p.addr()));
    *const sys::aclBoolArray => |p| Passed::Descriptor(Class::BoolArray, Handle(p.addr()));
    *const sys::aclTensorList => |p| Passed::Descriptor(Class::TensorList, Handle(p.addr()));
    *const c_char => |p| Passed::Text(Text(p));
    f64 => |value| Passed::Float(value);
    f32 => |value| Passed::Float(value.into());
    i64 => |value| Passed::Int(value);
    i32 => |value| Passed::Int(value.into());
    i8 => |value| Passed::Int(value.into());
    u64 => |value| Passed::Int(value as i64);
    bool => |value| Passed::Bool(value);
}

impl Raw {
    pub(super) fn handle(&self) -> Option<Handle> {
        match self.0 {
            Passed::Descriptor(_, handle) if !handle.is_null() => Some(handle),
            _ => None,
        }
    }
}

/// A copy of an argument, which outlives the caller's descriptor.
#[derive(Clone)]
pub(crate) enum Arg {
    Null(Option<Class>),
    Tensor(View),
    Tensors(Vec<View>),
    Scalar(DType, Number),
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

impl State {
    pub(super) fn read_argument(&self, raw: Raw, written: bool, device: usize) -> Outcome<Arg> {
        let (class, handle) = match raw.0 {
            Passed::Descriptor(class, Handle::NULL) => return Ok(Arg::Null(Some(class))),
            Passed::Descriptor(class, handle) => (class, handle),
            Passed::Text(text) => {
                return Ok(text
                    .get()
                    .map_or(Arg::Null(None), |text| Arg::Text(text.into())));
            }
            Passed::Int(value) => return Ok(Arg::Int(value)),
            Passed::Float(value) => return Ok(Arg::Float(value)),
            Passed::Bool(value) => return Ok(Arg::Bool(value)),
        };
        let view = |handle| {
            if let Some(operator) = self.descriptor(handle, Class::Tensor)?.rewritten_by {
                let message = format!("{operator} has rewritten this descriptor");
                self.rules
                    .report(Rule::DescriptorRewritten, ACLNN_INVALID, message)?;
            }
            let view = View::new(handle, self.tensor(handle)?, written, &self.rules)?;
            self.check_memory(&view, device).map(|()| view)
        };
        Ok(match &self.descriptor(handle, class)?.content {
            Content::Tensor(_) => Arg::Tensor(view(handle)?),
            Content::List(elements) => {
                Arg::Tensors(elements.iter().copied().map(view).collect::<Outcome<_>>()?)
            }
            Content::Scalar(dtype, value) => Arg::Scalar(*dtype, *value),
            Content::Ints(values) => Arg::Ints(values.clone()),
            Content::Floats(values) => Arg::Floats(values.clone()),
            Content::Bools(values) => Arg::Bools(values.clone()),
        })
    }
}
