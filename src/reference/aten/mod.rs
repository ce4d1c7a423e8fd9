//! The references of the core operators: a module for each group.

pub(crate) mod activation;
pub(crate) mod arithmetic;
pub(crate) mod bounds;
pub(crate) mod comparison;
pub(crate) mod creation;
mod elements;
pub(crate) mod indexing;
mod lanes;
pub(crate) mod layer_norm;
pub(crate) mod logic;
pub(crate) mod loss;
pub(crate) mod math;
pub(crate) mod movement;
pub(crate) mod optimizer;
pub(crate) mod product;
pub(crate) mod random;
pub(crate) mod reduction;
pub(crate) mod softmax;
pub(crate) mod sorting;
pub(crate) mod statistics;
