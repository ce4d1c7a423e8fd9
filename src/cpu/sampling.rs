//! The filtering of logits.

use ascend_ops_kernels::loops;

use super::cpu;
use super::views::Viewable;
use crate::{Result, ops};

pub(crate) fn top_k_top_p(call: ops::top_k_top_p::Call<'_>) -> Result<()> {
    let (k, p) = (call.k.map(|k| k.slice()), call.p.map(|p| p.to_f64()));
    let (cpu, logits, out) = (cpu(call.parallel)?, call.logits.view()?, call.out.view()?);
    Ok(loops::top_k_top_p(cpu, logits, k, p.as_deref(), out)?)
}
