//! The sample cases and the tolerances.

mod cases;
mod composed;
mod platforms;
mod refusals;
mod tolerances;
