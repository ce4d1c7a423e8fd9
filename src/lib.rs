//! A host layer for Huawei Ascend NPUs whose operators are declared once, in YAML.

mod error;
pub mod golden;
pub mod op;
pub mod runtime;
pub mod sys;
mod tensor;

pub use error::{Error, Result};
pub use tensor::*;
