//! Comparing a set of results with its goldens.

mod judge;
mod pairing;
mod report;
mod scope;

pub use judge::Progress;
pub use pairing::{OperatorChoice, Pairing};
pub use report::{Compared, Described, Report, Unreadable, Verdict};
