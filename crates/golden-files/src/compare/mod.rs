//! Comparing a set of results with its goldens.

mod call;
mod comparison;
mod naming;
mod report;
mod selection;
mod tensors;

pub use comparison::{Comparison, OperatorChoice};
pub use report::{Compared, Description, Report, Status, Unreadable};
pub use tensors::Progress;
