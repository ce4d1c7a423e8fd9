//! The arguments of an operator's first phase, and the memory that they use.

use std::sync::Arc;

use smallvec::SmallVec;

use super::order::Access;
use crate::{Storage, Tensor};

/// A launch with up to this many descriptors makes no heap allocation, strings aside.
pub(super) const INLINE: usize = 24;

/// A number that is passed as an `aclScalar`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scalar {
    /// Passed as `i64`.
    Int(i64),
    /// Passed as `f64`.
    Float(f64),
    /// Passed as `bool`.
    Bool(bool),
}

/// Numbers that are passed as an `aclScalarList`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scalars<'a> {
    /// Each passed as `i64`.
    Ints(&'a [i64]),
    /// Each passed as `f64`.
    Floats(&'a [f64]),
    /// Each passed as `bool`.
    Bools(&'a [bool]),
}

/// One argument of an aclnn operator's first phase.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum AclArg<'a> {
    /// A null pointer, for an optional argument that is absent.
    Null,
    /// An `aclTensor` that is only read.
    Input(&'a Tensor),
    /// An `aclTensor` that is written, and may be read as well.
    Output(&'a Tensor),
    /// An `aclTensorList` whose tensors are only read.
    Inputs(&'a [Tensor]),
    /// An `aclTensorList` whose tensors are written, and may be read as well.
    Outputs(&'a [Tensor]),
    /// An `aclScalar`.
    Scalar(Scalar),
    /// An `aclIntArray`.
    Ints(&'a [i64]),
    /// An `aclFloatArray`, whose values are rounded to `f32`.
    Floats(&'a [f64]),
    /// An `aclBoolArray`.
    Bools(&'a [bool]),
    /// A C string, passed as a writable copy.
    Str(&'a str),
    /// A `double`.
    F64(f64),
    /// A `float`.
    F32(f32),
    /// An `int64_t`.
    I64(i64),
    /// An `int32_t` or a C enum.
    I32(i32),
    /// An `int8_t`.
    I8(i8),
    /// A `uint64_t`.
    U64(u64),
    /// A `bool`.
    Bool(bool),
    /// An `aclScalarList`.
    Scalars(Scalars<'a>),
}

/// The memory that a launch uses.
#[derive(Default)]
pub(super) struct Operands<'a>(pub(super) SmallVec<[Access<'a>; INLINE]>);

impl<'a> Operands<'a> {
    #[inline]
    pub(super) fn of(storages: &'a [(Arc<Storage>, bool)]) -> Self {
        let mut operands = Self::default();
        for (storage, writes) in storages {
            operands.add(storage, *writes);
        }
        operands
    }

    #[inline]
    pub(super) fn add(&mut self, storage: &'a Arc<Storage>, writes: bool) {
        if let Some(memory) = storage.device_memory() {
            self.0.push(Access {
                storage,
                memory,
                writes,
            });
        }
    }
}

/// The storages that a prepared launch holds, each with whether it is written.
pub(super) type Storages = SmallVec<[(Arc<Storage>, bool); INLINE]>;

pub(super) fn hold_storages(args: &[AclArg<'_>], held: &mut Storages) {
    for arg in args {
        let tensors = match *arg {
            AclArg::Input(tensor) | AclArg::Output(tensor) => std::slice::from_ref(tensor),
            AclArg::Inputs(tensors) | AclArg::Outputs(tensors) => tensors,
            _ => continue,
        };
        let writes = matches!(arg, AclArg::Output(_) | AclArg::Outputs(_));
        for storage in tensors.iter().filter_map(Tensor::storage) {
            held.push((storage.clone(), writes));
        }
    }
}
