//! Vector code. Each function here is written once for any width and handles one row or one tile;
//! the kernels around them are plain code.
//!
//! Only `x86`, `neon` and `portable` know an instruction set, and only for the few conversions,
//! stores and dot products that `fearless_simd` lacks.

pub(crate) mod attention;
mod block;
pub(crate) mod bytes;
pub(crate) mod convert;
pub(crate) mod dense;
mod fixed_point;
pub(crate) mod gate;
pub(crate) mod int4;
pub(crate) mod int8;
mod isa;
mod level;
pub(crate) mod math;
mod memory;
pub(crate) mod mix;
#[cfg(target_arch = "aarch64")]
mod neon;
pub(crate) mod nibbles;
pub(crate) mod norm;
pub(crate) mod pack;
mod portable;
pub(crate) mod project;
pub(crate) mod quantize;
pub(crate) mod rotate;
pub(crate) mod rows;
pub(crate) mod select;
pub(crate) mod square;
mod tile;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use level::{Level, vectorized};
pub(crate) use memory::{CACHE_LINE, Lookahead, Stores};
pub(crate) use tile::{Panel, Product, Sums, columns_per_job};
