//! Comparing a set of results with its goldens.

mod call;
mod comparison;
mod naming;
mod progress;
mod report;
mod selection;
mod tensors;

pub use comparison::{Comparison, OperatorChoice};
pub use progress::Progress;
pub use report::{Compared, Description, Report, Status, Unreadable};
