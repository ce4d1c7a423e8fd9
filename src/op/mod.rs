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

mod call;
mod describe;
mod error;
#[doc(hidden)]
pub mod generated;
mod host;
mod memo;
mod npu;
mod refusal;
mod serve;
mod split;
mod value;

pub use ascend_ops_dtype::Number;
pub use ascend_ops_spec::eval::OutputState;
pub use ascend_ops_spec::model::{CType, Compare, Kind, Source};
pub(crate) use call::checked::CheckedCall;
#[doc(hidden)]
pub use call::checks::Trust;
pub use call::golden::Golden;
#[doc(hidden)]
pub use call::owned::{Owned, OwnedOutputs};
pub use call::plan::{Plan, PlannedOutput};
pub use describe::axes::{Axes, Axis};
pub use describe::entry::{Entry, EntryParam};
#[doc(hidden)]
pub use describe::load;
pub use describe::operator::{Backward, Operator, OutputSpec, Param};
pub use describe::registry::Registry;
#[doc(hidden)]
pub use describe::sample::Mode;
pub use describe::sample::{Fill, Refused, SampleInput, Samples, Settings};
pub use error::{OpError, OpErrorKind};
pub use host::bounded::Bounded;
pub(crate) use host::elementwise::Operand;
pub use host::frame::{Frame, Kernel};
#[doc(hidden)]
pub use host::spans::Spans;
pub(crate) use host::tensors::Written;
pub use host::tensors::{Input, Mutated, Output, Strided};
pub use npu::composed::{Composition, Support};
pub(crate) use npu::varying::VaryingCalls;
pub use split::{Adjustment, SplitPlan, Spread};
pub use value::Value;

/// The generator refuses a spec with more outputs or C parameters than these.
const MAX_OUTPUTS: usize = 16;
const MAX_PARAMS: usize = 64;
