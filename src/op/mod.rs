//! Operators as data: what a spec says, and how to check and run a call by name.
//!
//! The modules in [`ops`](crate::ops) are typed wrappers around what is here.
//!
//! ```
//! use ascend_ops::op::{Registry, Value};
//! use ascend_ops::{Device, Tensor};
//!
//! let swiglu = Registry::builtin().get("swiglu").expect("it is built in");
//! let input = Tensor::from_slice(&Device::cpu(), &[0.0f32, 5.0], &[1, 2])?;
//! let mut args = swiglu.defaults();
//! args[0] = Value::Tensor(&input);
//! let outputs = swiglu.call(&Device::cpu(), &args)?;
//! assert_eq!(outputs[0].as_ref().map(Tensor::shape), Some(&[1, 1][..]));
//! # Ok::<(), ascend_ops::Error>(())
//! ```

mod accepted;
mod axes;
mod call;
mod entry;
mod error;
mod frame;
#[doc(hidden)]
pub mod generated;
mod host;
mod launch;
mod operator;
mod outputs;
mod plan;
mod private_values;
mod registry;
mod sample;
mod serve;
mod split;
mod strided;
mod value;

pub use axes::{Axes, Axis};
pub use call::{Golden, Made};
pub use entry::{CType, Entry, EntryParam};
pub use error::{OpError, OpErrorKind};
pub use frame::{Frame, Input, Kernel, Mutated, Output};
pub use operator::{Backward, Compare, Kind, Operator, OutputSpec, Param, Source};
pub use plan::{OutputState, Plan, PlannedOutput};
pub use registry::Registry;
pub use sample::{Fill, Refused, SampleInput, Samples, Settings};
pub use split::{Adjustment, SplitPlan, Spread};
pub use value::Value;

/// The generator refuses a spec with more outputs or C parameters than these.
const MAX_OUTPUTS: usize = 16;
const MAX_PARAMS: usize = 64;
