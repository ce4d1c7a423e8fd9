//! The sample cases and the tolerances.

mod cases;
mod tolerances;
