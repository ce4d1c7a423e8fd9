//! Tuned CPU kernels: slices in, slices out.
//!
//! A kernel is a struct of row-major inputs with a `run` method, which takes a [`Cpu`] and the
//! outputs. Slices of the wrong length or format are an [`Error`], and nothing is written then.
//!
//! A result never depends on the number of threads, and a row's result never depends on the other
//! rows' values. Its last bits may depend on the SIMD [`Level`], and on the number of rows.
//!
//! ```
//! use ascend_ops_kernels::{Cpu, Floats, FloatsMut, RmsNorm, Serial};
//!
//! let mut y = [0.0; 2];
//! let mut rstd = [0.0];
//! let norm = RmsNorm { x: Floats::F32(&[4.0, -4.0]), gamma: Floats::F32(&[1.0, 3.0]), epsilon: 0.0 };
//! norm.run(Cpu::new(&Serial)?, FloatsMut::F32(&mut y), &mut rstd)?;
//! assert_eq!((y, rstd), ([1.0, -3.0], [0.25]));
//! # Ok::<(), ascend_ops_kernels::Error>(())
//! ```

mod cpu;
mod error;
#[doc(hidden)]
pub mod loops;
mod matmul;
mod mhc;
mod norm;
mod parallel;
mod quant;
mod rayon_pool;
mod repeat;
mod scatter;
mod scratch;
mod simd;
mod slices;
mod static_quant;
mod swiglu;
mod swiglu_quant;

pub use cpu::Cpu;
pub use error::{Error, Result};
pub use matmul::{Bias, QuantMatmul};
pub use mhc::{
    MhcPost, MhcPostGradients, MhcPre, MhcPreBackward, MhcPreGradients, MhcPreOutputs, MhcPreSaved,
    MhcSinkhorn, MhcSinkhornBackward, MhcWeights,
};
pub use norm::{AddRmsNorm, RmsNorm, RmsNormBackward};
pub use parallel::{Parallel, Serial};
pub use quant::{AddRmsNormDynamicQuant, DynamicQuant, QuantType, Quantized};
pub use rayon_pool::Rayon;
pub use repeat::{RepeatInterleave, Repeats, repeat_indices};
pub use scatter::ScatterNdUpdate;
pub use simd::Level;
pub use slices::{Floats, FloatsMut, Indices};
#[doc(hidden)]
pub use static_quant::{AddRmsNormQuant, QuantParams, StaticQuant};
pub use swiglu::SwiGlu;
#[doc(hidden)]
pub use swiglu_quant::{Activations, DequantSwigluQuant};
