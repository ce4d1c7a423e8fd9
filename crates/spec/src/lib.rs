//! The one model of an operator: parses a spec, checks it, and interprets it.
//!
//! Text becomes a YAML tree (`yaml`), whose short forms are expanded (`family`, `extends`). `check`
//! reads that into the `model`, with `syntax` for the text inside scalars. `eval` applies a model to
//! a call, and `builtins` are the functions that it shares with generated code.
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
mod parse;
mod syntax;
mod tree;
#[doc(hidden)]
pub mod yaml;

#[doc(hidden)]
pub use check::link;
pub use error::Error;
#[doc(hidden)]
pub use files::{read_folder, read_groups, read_paths};
#[doc(hidden)]
pub use parse::{parse, parse_file};
