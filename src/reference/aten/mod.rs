//! The references of the core operators: a module for each group.

pub(crate) mod arithmetic;
mod elements;
pub(crate) mod indexing;
mod lanes;
pub(crate) mod layer_norm;
pub(crate) mod loss;
pub(crate) mod product;
pub(crate) mod reduction;
pub(crate) mod softmax;
pub(crate) mod sorting;
pub(crate) mod statistics;
