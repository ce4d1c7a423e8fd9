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

mod acl;
mod aclnn;
mod advance;
mod argument;
mod built_in;
mod captured_draw;
mod counts;
mod device;
#[doc(hidden)]
pub mod drop_in;
mod emulator;
mod entry_point;
mod error;
mod fabric;
mod fork;
mod form;
mod format_cast;
mod functions;
mod handle;
mod hccl;
mod kernel;
mod loaded;
mod long_tail;
mod max_workspace;
mod misuse;
mod names;
mod notices;
mod objects;
mod operator_functions;
mod pointer;
mod queue;
mod release;
mod rules;
mod settings;
mod shipped;
mod slots;
mod spec;
mod spec_file;
mod state;
mod status;
mod stubs;
mod task_queue;
mod thread;
mod thread_exit;
mod trace_file;
mod watchdog;

pub use counts::Counts;
pub use emulator::Emulator;
pub use entry_point::Package;
pub use error::Error;
pub use misuse::{Misuse, Rule, Severity};
pub use names::open_device;
pub use release::Release;
pub use settings::Builder;

/// What the expansions of this crate's macros name.
#[doc(hidden)]
pub mod abi {
    pub use crate::argument::{CArgument, Raw};
    pub use crate::device::Address;
    pub use crate::entry_point::EntryPoint;
    pub use crate::handle::Handle;
    pub use crate::pointer::Out;
}
