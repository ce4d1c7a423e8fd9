//! The sample cases and the tolerances.

mod cases;
mod platforms;
mod refusals;
mod tolerances;
