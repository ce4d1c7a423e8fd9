//! The filtering of logits.

use ascend_ops_kernels::loops;

use super::cpu;
use super::views::Viewable;
use crate::{Result, ops};

pub(crate) fn top_k_top_p(call: ops::top_k_top_p::Call<'_>) -> Result<()> {
    let k = call.k.map(|k| k.slice());
    let p = call.p.map(|p| p.to_f64());
    let cpu = cpu(call.parallel)?;
    let logits = call.logits.view()?;
    let out = call.out.view()?;
    Ok(loops::top_k_top_p(cpu, logits, k, p.as_deref(), out)?)
}
