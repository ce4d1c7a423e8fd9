//! A call, from its arguments to the device that runs it.

pub(super) mod bounded;
pub(super) mod checked;
pub(super) mod checks;
mod forms;
pub(super) mod golden;
mod interpreted;
pub(super) mod outputs;
pub(super) mod overlap;
pub(super) mod owned;
pub(super) mod plan;
pub(super) mod private_values;
pub(super) mod run;
mod ties;
