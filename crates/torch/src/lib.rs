//! Registers operators as native PyTorch ops, through torch's stable C ABI.
//!
//! A crate with operators of its own becomes a Python extension module with one line:
//!
//! ```no_run
//! # use ascend_ops::ops;
//! ascend_ops_torch::extension!(my_ops, ops::ALL);
//! ```
//!
//! `import my_ops` then defines `my_ops.<name>` and `torch.ops.my_ops.<name>`, with fake kernels
//! and autograd. Its wheel depends on the Python package `ascend-ops`, and links no libtorch.

mod abi;
mod arguments;
mod described;
mod dtype;
mod emit;
mod error;
mod failure;
mod gate;
mod kernel;
mod loaded;
mod memory;
mod npu;
mod operator;
mod pages;
mod plugin;
#[doc(hidden)]
pub mod sharding;
mod testing;
mod trampolines;
mod twin;

#[doc(hidden)]
pub use error::is_bad_value;
#[doc(hidden)]
pub use loaded::LoadedSpecs;
#[doc(hidden)]
pub use plugin::Plugin;
#[doc(hidden)]
pub use pyo3;

/// The version of what a native plugin hands to the Python package, which may be a later one.
const PROTOCOL: u32 = 2;

/// Defines the Python extension module `$name`, whose import registers `$operators` in the torch
/// namespace of the same name. Use it once, in a `cdylib`.
#[macro_export]
macro_rules! extension {
    ($name:ident, $operators:expr $(,)?) => {
        #[$crate::pyo3::pymodule(crate = "::ascend_ops_torch::pyo3")]
        fn $name(
            module: &$crate::pyo3::Bound<'_, $crate::pyo3::types::PyModule>,
        ) -> $crate::pyo3::PyResult<()> {
            $crate::Plugin::new(stringify!($name), $operators).load_into(module)
        }
    };
}
