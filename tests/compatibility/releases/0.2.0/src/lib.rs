//! Written by `ci/record-release`. If this does not compile, neither does some user's program.

#![allow(warnings, clippy::all)]

ascend_ops::include_ops!();
include!("items.rs");
