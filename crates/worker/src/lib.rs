//! Runs references that are written in Python, in a process of their own.
//!
//! A [`Supervisor`] listens on an abstract socket, and starts the worker when a client connects. A
//! [`Client`] is one thread's connection, and the anonymous memory that its tensors pass through. So
//! nothing has a name in the file system, and nothing outlives the processes that use it.
//!
//! This crate serves the project's own. Nothing here is a stable interface.

mod call;
mod client;
mod connection;
mod error;
mod host;
mod json;
mod own;
mod supervisor;
mod sys;

#[doc(hidden)]
pub use call::{Argument, Call, Code, Module, Output, Reference, Role, Slot};
#[doc(hidden)]
pub use client::Client;
#[doc(hidden)]
pub use connection::ResultShapes;
#[doc(hidden)]
pub use error::Error;
#[doc(hidden)]
pub use host::Host;
#[doc(hidden)]
pub use supervisor::{ADDRESS_VARIABLE, Supervisor};
