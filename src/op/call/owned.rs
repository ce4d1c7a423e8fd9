//! The tensors of an argument or an output, where someone has to keep them.

use std::{mem, slice};

use arrayvec::ArrayVec;

use crate::op::{MAX_OUTPUTS, Value};
use crate::{Result, Tensor};

/// What a [`Value`] that holds tensors borrows.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub enum Owned {
    #[default]
    None,
    Tensor(Tensor),
    Tensors(Vec<Tensor>),
}

/// One for each output of an operator.
pub type OwnedOutputs = ArrayVec<Owned, MAX_OUTPUTS>;

#[allow(missing_docs)]
impl Owned {
    /// What `make` gives for each tensor of `value`, in the same form.
    #[inline]
    pub fn like(value: Value<'_>, mut make: impl FnMut(&Tensor) -> Result<Tensor>) -> Result<Self> {
        Ok(match value {
            Value::Tensor(tensor) => Self::Tensor(make(tensor)?),
            Value::Tensors(tensors) => {
                Self::Tensors(tensors.iter().map(make).collect::<Result<_>>()?)
            }
            _ => Self::None,
        })
    }

    /// Clones of the tensors of `value`, in the same form.
    #[inline]
    pub(crate) fn cloned(value: Value<'_>) -> Self {
        match value {
            Value::Tensor(tensor) => Self::Tensor(tensor.clone()),
            Value::Tensors(tensors) => Self::Tensors(tensors.to_vec()),
            _ => Self::None,
        }
    }

    #[inline]
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::None => Value::None,
            Self::Tensor(tensor) => Value::Tensor(tensor),
            Self::Tensors(tensors) => Value::Tensors(tensors),
        }
    }

    #[inline]
    pub fn tensors(&self) -> &[Tensor] {
        match self {
            Self::None => &[],
            Self::Tensor(tensor) => slice::from_ref(tensor),
            Self::Tensors(tensors) => tensors,
        }
    }

    /// Moves the tensors out, as the type that the spec gives this output.
    #[inline]
    pub fn take<T: FromOwned>(&mut self) -> T {
        T::from_owned(mem::take(self)).expect("an output has the form that its spec declares")
    }
}

pub trait FromOwned: Sized {
    fn from_owned(owned: Owned) -> Option<Self>;
}

impl FromOwned for Tensor {
    #[inline]
    fn from_owned(owned: Owned) -> Option<Self> {
        match owned {
            Owned::Tensor(tensor) => Some(tensor),
            _ => None,
        }
    }
}

impl FromOwned for Option<Tensor> {
    #[inline]
    fn from_owned(owned: Owned) -> Option<Self> {
        Some(Tensor::from_owned(owned))
    }
}

impl FromOwned for Vec<Tensor> {
    #[inline]
    fn from_owned(owned: Owned) -> Option<Self> {
        match owned {
            Owned::Tensors(tensors) => Some(tensors),
            _ => None,
        }
    }
}

/// Each list gives way to its tensors.
pub(crate) fn flatten(outputs: OwnedOutputs) -> Vec<Option<Tensor>> {
    let mut flat = Vec::with_capacity(outputs.len());
    for output in outputs {
        match output {
            Owned::Tensors(tensors) => flat.extend(tensors.into_iter().map(Some)),
            one => flat.push(Tensor::from_owned(one)),
        }
    }
    flat
}
