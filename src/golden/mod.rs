//! Checking results against the reference: sample calls drawn from the specs, the two standards of
//! tolerance, and a comparison that streams. Nothing here knows any one operator.
//!
//! ```
//! use ascend_ops::golden::{self, Standard, Trial};
//! use ascend_ops::op::Registry;
//! use ascend_ops::{Device, ops};
//!
//! let cases = golden::cases(&Registry::builtin(), &ops::swiglu::OPERATOR)?;
//! for case in cases.iter().filter(|case| !case.is_large()) {
//!     let outcome = Trial::new(case, 0)?.run(&Device::cpu(), &Standard::cpu());
//!     assert!(outcome.passed(), "{case}: {outcome}");
//! }
//! # Ok::<(), ascend_ops::Error>(())
//! ```

mod accumulator;
mod arguments;
mod builder;
mod case;
mod compare;
mod covering;
mod difference;
mod elements;
mod error_summary;
mod factors;
mod fill;
mod invalid;
mod magnitude;
mod output_dtype;
mod outputs;
mod placement;
mod precision;
mod sample;
mod standard;
mod suite;
mod ties;
mod tolerance;
mod trial;

pub use arguments::Arguments;
#[doc(hidden)]
pub use arguments::grouped;
pub use case::Case;
pub use compare::compare;
pub use difference::{Difference, Mismatch};
pub use elements::Elements;
pub use error_summary::{ErrorMap, Histogram};
pub use outputs::Expected;
#[doc(hidden)]
pub use outputs::{quantised_by, written_slices};
pub use standard::Standard;
pub use suite::{cases, cases_of_size};
pub use tolerance::Tolerance;
pub use trial::{Outcome, Trial, Verdict};
