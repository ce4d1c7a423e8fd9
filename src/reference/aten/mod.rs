//! The references of the core operators: a module for each group.

pub(crate) mod arithmetic;
mod elements;
pub(crate) mod indexing;
pub(crate) mod reduction;
