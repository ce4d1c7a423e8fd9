//! The arguments of a call, with their tensors owned.

use crate::op::Value;
use crate::{Result, Tensor};

/// The arguments of a sample call.
#[derive(Clone, Debug)]
pub struct Arguments {
    /// For each argument; [`Value::None`] for a tensor.
    pub(super) attributes: Vec<Value<'static>>,
    /// For each argument.
    pub(super) tensors: Vec<Option<Tensor>>,
}

impl Arguments {
    /// Every argument, in the order of the spec.
    pub fn values(&self) -> Vec<Value<'_>> {
        let both = self.tensors.iter().zip(&self.attributes);
        both.map(|(tensor, attribute)| tensor.as_ref().map_or(*attribute, Value::Tensor))
            .collect()
    }

    pub(super) fn map_tensors(&self, change: impl Fn(&Tensor) -> Result<Tensor>) -> Result<Self> {
        let tensors = self
            .tensors
            .iter()
            .map(|tensor| tensor.as_ref().map(&change).transpose());
        Ok(Self {
            attributes: self.attributes.clone(),
            tensors: tensors.collect::<Result<_>>()?,
        })
    }
}
