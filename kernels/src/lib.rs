//! Tuned CPU kernels: slices in, slices out.

mod parallel;

pub use parallel::{Parallel, Rayon, Serial};
