//! The one model of an operator: parses a spec, checks it, and interprets it.
//!
//! This crate serves the project's own. Its types are stable only where `ascend-ops` or
//! `ascend-ops-codegen` exports them.

#[doc(hidden)]
pub mod builtins;
mod check;
mod error;
#[doc(hidden)]
pub mod eval;
mod extends;
mod family;
mod files;
#[doc(hidden)]
pub mod model;
mod syntax;
mod tree;
#[doc(hidden)]
pub mod yaml;

#[doc(hidden)]
pub use check::{link, parse};
pub use error::Error;
#[doc(hidden)]
pub use family::parse_file;
#[doc(hidden)]
pub use files::{read_folder, read_groups, read_paths};
