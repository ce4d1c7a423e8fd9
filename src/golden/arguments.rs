//! The arguments of a call, with their tensors owned.

use crate::op::{Kind, Owned, Param, Value};
use crate::{Result, Tensor};

/// The arguments of a sample call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Arguments {
    /// For each argument; [`Value::None`] for one that holds tensors.
    #[doc(hidden)]
    pub attributes: Vec<Value<'static>>,
    /// For each argument.
    #[doc(hidden)]
    pub tensors: Vec<Owned>,
}

impl Arguments {
    #[doc(hidden)]
    pub fn new(attributes: Vec<Value<'static>>, tensors: Vec<Owned>) -> Self {
        Self {
            attributes,
            tensors,
        }
    }

    /// Every argument, in the order of the spec.
    pub fn values(&self) -> Vec<Value<'_>> {
        let both = self.tensors.iter().zip(&self.attributes);
        both.map(|(tensors, attribute)| match tensors {
            Owned::None => *attribute,
            _ => tensors.value(),
        })
        .collect()
    }

    #[doc(hidden)]
    pub fn map_tensors(&self, change: impl Fn(&Tensor) -> Result<Tensor>) -> Result<Self> {
        let tensors = (self.tensors.iter()).map(|tensors| Owned::like(tensors.value(), &change));
        Ok(Self::new(
            self.attributes.clone(),
            tensors.collect::<Result<_>>()?,
        ))
    }
}

/// The argument that these tensors make. An optional list without any is absent.
#[doc(hidden)]
pub fn grouped(param: &Param, mut tensors: Vec<Tensor>) -> Owned {
    if param.kind == Kind::Tensors && !(param.optional && tensors.is_empty()) {
        Owned::Tensors(tensors)
    } else {
        tensors.pop().map_or(Owned::None, Owned::Tensor)
    }
}
