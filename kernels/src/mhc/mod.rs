//! Manifold-constrained hyper-connections: `N` residual streams of `C` values for each token.
//!
//! Work on whole streams is vector code in f32. The gates and the Sinkhorn iteration are a few
//! values a token, and run in f64.

mod balance;
mod post;
mod pre;
mod pre_backward;
mod sinkhorn;

pub use post::{MhcPost, MhcPostGradients};
pub use pre::{MhcPre, MhcPreOutputs, MhcPreSaved, MhcWeights};
pub use pre_backward::{MhcPreBackward, MhcPreGradients};
pub use sinkhorn::{MhcSinkhorn, MhcSinkhornBackward};

/// Rounds f64 values into an f32 slice, which may be longer.
#[inline(always)]
fn round_into(values: &[f64], out: &mut [f32]) {
    out.iter_mut()
        .zip(values)
        .for_each(|(out, &value)| *out = value as f32);
}

/// Widens f32 values into an f64 slice, which may be shorter.
#[inline(always)]
fn widen_into(values: &[f32], out: &mut [f64]) {
    out.iter_mut()
        .zip(values)
        .for_each(|(out, &value)| *out = value.into());
}
