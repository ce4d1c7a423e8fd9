//! What checks are made of. Emitted code and the interpreter both call these, so each exists once.
#![allow(missing_docs)]

mod context;
mod dtypes;
mod elements;
mod guarded;
mod list;
mod patterns;
mod sizes;
mod table;
mod value;
mod violation;

pub use context::*;
pub use dtypes::*;
pub use elements::*;
pub use guarded::*;
pub use list::*;
pub use patterns::*;
pub use sizes::*;
pub(crate) use table::call;
pub use table::functions;
pub use value::*;
pub use violation::*;

pub use crate::error::either;

/// The most axes that a tensor can have.
pub const MAX_RANK: usize = 8;
