//! A host layer for Huawei Ascend NPUs whose operators are declared once, in YAML.
//!
//! Each operator is a module of [`ops`] or [`aten`], and runs on any [`Device`]: the `f64` reference, the tuned
//! CPU kernels, or an NPU.
//!
//! ```
//! use ascend_ops::ops::add_rms_norm_dynamic_quant as fused;
//! use ascend_ops::{DType, Device, Tensor};
//!
//! let device = Device::cpu(); // or Device::npu(0)?
//! let bf16 = |shape, values| Tensor::from_f64(&device, DType::BF16, shape, values);
//! let x1 = bf16(&[1, 4], &[1.0, -1.0, 2.0, 1.0])?;
//! let x2 = bf16(&[1, 4], &[0.0, -2.0, -2.0, 3.0])?;
//! let gamma = bf16(&[4], &[1.0; 4])?;
//! let outputs = fused::call(&device, &x1, &x2, &gamma, &fused::Options::new().epsilon(1e-5))?;
//! assert_eq!(outputs.y1.to_vec::<i8>()?, [32, -95, 0, 127]);
//! # Ok::<(), ascend_ops::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Make tensors, view them and compute with them | [`Tensor`], [`Device`] |
//! | Call an operator with all its options | [`ops`], [`aten`] |
//! | Call or inspect an operator by name | [`op`] |
//! | Replay a step without a launch for each operator | [`Graph`] |
//! | Use several NPUs | [`Communicator`], [`sharding`] |
//! | Load and save tensors | `io`, a module with a Cargo feature of that name |
//! | Test a device or a kernel against the reference | [`golden`] |
//! | Use streams, events and raw aclnn functions | [`runtime`], [`sys`] |
//!
//! # Errors
//!
//! Bad input is an [`Error`], never a panic. A function's docs name the errors that are its own.
//! Besides those, whatever allocates may give [`Error::OutOfMemory`], and whatever reaches an NPU may
//! give [`Error::Acl`]. The fault of a queued kernel comes from the next call that waits for it.

// Generated code names this crate the same way here as downstream.
extern crate self as ascend_ops;

mod communicator;
mod composed;
mod cpu;
mod error;
pub mod golden;
mod graph;
mod groups;
#[cfg(feature = "io")]
pub mod io;
mod methods;
pub mod op;
mod reference;
pub mod runtime;
pub mod sys;
mod tensor;

#[doc(inline)]
pub use ascend_ops_sharding as sharding;
pub use communicator::Communicator;
pub use error::{Error, Result};
pub use graph::Graph;
pub use methods::{ExpertGroups, Operand};
pub use tensor::{
    Allocator, Chip, DType, Device, DeviceKind, Element, Layout, MAX_RANK, Parallel, RawStorage,
    Shape, Tensor, bf16, empty_host_cache, f16,
};
#[doc(hidden)]
pub use tensor::{Nz, Tiling, host_cache};
pub(crate) use tensor::{Owner, Storage};

/// Declares the module `ops`, with the operators that `ascend-ops-codegen` generated in `build.rs`.
/// It goes at the root of the crate.
#[macro_export]
macro_rules! include_ops {
    () => {
        /// The operators, generated from their specs.
        #[macro_use]
        // Names keep the spec's spelling, and conditions its form.
        #[allow(non_snake_case, unused_imports, unused_variables, unused_mut)]
        #[allow(clippy::complexity, clippy::style, clippy::manual_unwrap_or_default)]
        // Each `unsafe` passes on its caller's promise, or says that its parts come from one spec.
        #[allow(clippy::undocumented_unsafe_blocks)]
        pub mod ops {
            include!(concat!(env!("OUT_DIR"), "/ascend_ops/mod.rs"));
        }
    };
}

include_ops!();

/// The core operators, which PyTorch calls ATen. Each module has the same parts as those of [`ops`].
// The exceptions of `ops`, for the same reasons.
#[allow(non_snake_case, unused_imports, unused_variables, unused_mut)]
#[allow(clippy::complexity, clippy::style, clippy::manual_unwrap_or_default)]
#[allow(clippy::undocumented_unsafe_blocks)]
pub mod aten {
    include!(concat!(env!("OUT_DIR"), "/ascend_ops/aten/mod.rs"));
}

/// The manual's pages that have Rust examples, so that those run as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;

    #[doc = include_str!("../docs/communicator.md")]
    struct Communicator;

    #[doc = include_str!("../docs/composed.md")]
    struct Composed;

    #[doc = include_str!("../docs/core-operators.md")]
    struct CoreOperators;

    #[doc = include_str!("../docs/emulator.md")]
    struct Emulator;

    #[doc = include_str!("../docs/graphs.md")]
    struct Graphs;

    #[doc = include_str!("../docs/host.md")]
    struct Host;

    #[doc = include_str!("../docs/spec-families.md")]
    struct SpecFamilies;

    #[doc = include_str!("../docs/tiles.md")]
    struct Tiles;

    #[cfg(feature = "io")]
    #[doc = include_str!("../docs/tensor-files.md")]
    struct TensorFiles;
}
