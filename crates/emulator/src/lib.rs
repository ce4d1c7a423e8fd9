//! CANN's C ABI, computed on the CPU.
//!
//! Work is deferred until something waits for it, fresh memory is poisoned, and what hardware would
//! refuse or silently corrupt is refused and recorded as a [`Misuse`].
//!
//! ```
//! use ascend_ops::Tensor;
//! use ascend_ops_emulator::Emulator;
//!
//! let emulator = Emulator::builder().soc("950").memory(1 << 30).build()?;
//! let device = emulator.device(0)?;
//!
//! emulator.fail_next("aclrtMalloc", 507899);
//! assert!(Tensor::from_slice(&device, &[1.0_f32, 2.0], &[2]).is_err());
//!
//! let tensor = Tensor::from_slice(&device, &[1.0_f32, 2.0], &[2])?;
//! assert_eq!(tensor.to_vec::<f32>()?, [1.0, 2.0]);
//! assert_eq!(emulator.misuses(), []);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// What a program holds.
mod builder;
mod counts;
#[doc(hidden)]
pub mod drop_in;
mod emulator;
mod error;
mod misuse;
mod names;
mod release;

// The C functions, and the ways into them.
mod acl;
mod aclnn;
mod functions;
mod hccl;
mod max_workspace;
mod operator_functions;
mod pointer;
mod stubs;

// Operators: which exist, and how one is checked and computed.
mod argument;
mod built_in;
mod captured_draw;
mod entry_point;
mod format_cast;
mod kernel;
mod loaded;
mod long_tail;
mod shipped;
mod spec;
mod spec_file;
mod variant;

// The emulated machine, and its queues.
mod advance;
mod device;
mod fabric;
mod handle;
mod objects;
mod queue;
mod settings;
mod state;

// Locks and threads.
mod fork;
mod slots;
mod task_queue;
mod thread;
mod thread_exit;
mod watchdog;

// What went wrong, and who hears of it.
mod error_text;
mod inbox;
mod notices;
mod rules;
mod status;
mod trace_file;

pub use builder::Builder;
pub use counts::Counts;
pub use emulator::Emulator;
pub use entry_point::Package;
pub use error::Error;
pub use misuse::{Misuse, Rule, Severity};
pub use names::open_device;
pub use release::Release;

/// What the expansions of this crate's macros name.
#[doc(hidden)]
pub mod abi {
    pub use crate::argument::{CArgument, Raw};
    pub use crate::device::Address;
    pub use crate::entry_point::EntryPoint;
    pub use crate::handle::Handle;
    pub use crate::pointer::Out;
}
