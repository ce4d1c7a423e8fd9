//! Attention.

use std::iter;

use ascend_ops_kernels::loops::{Attention, NO_KEYS, merge_attention};

use super::cpu;
use super::views::Viewable;
use crate::reference::attention::calls::{Inference, rows};
use crate::tensor::CollectFallibly;
use crate::{Parallel, Result, ops};

/// The place of a batch, a token and a head among the kernel's statistics.
fn row_number(attention: &Attention, [batch, token, head]: [usize; 3]) -> usize {
    let shape = attention.query.shape();
    (batch * shape[1] + token) * shape[2] + head
}

fn no_statistics(attention: &Attention) -> Vec<[f32; 2]> {
    let count = attention.query.shape()[..3].iter().product();
    iter::repeat_n(NO_KEYS, count).collect_or_unwind()
}

fn infer(parallel: &dyn Parallel, call: Inference<'_>) -> Result<()> {
    let attention = &call.attention;
    let mut statistics = no_statistics(attention);
    attention.run(cpu(parallel)?, call.out.into_view()?, &mut statistics)?;
    let Some(mut lse) = call.lse else {
        return Ok(());
    };
    for row in rows(attention) {
        let logarithm = match statistics[row_number(attention, row)].map(f64::from) {
            [_, 0.0] => f64::INFINITY,
            [greatest, total] => greatest + total.ln(),
        };
        lse.set(row, &[logarithm]);
    }
    Ok(())
}

pub(crate) fn fused_infer_attention_score(
    call: ops::fused_infer_attention_score::Call<'_>,
) -> Result<()> {
    infer(call.parallel, Inference::of_v1(call)?)
}

pub(crate) fn fused_infer_attention_score_v2(
    call: ops::fused_infer_attention_score_v2::Call<'_>,
) -> Result<()> {
    infer(call.parallel, Inference::of_v2(call)?)
}

pub(crate) fn attention_update(call: ops::attention_update::Call<'_>) -> Result<()> {
    let mut parts = Vec::new();
    for (out, lse) in call.local_out.iter().zip(&call.lse) {
        parts.push((out.view()?, lse.slice()));
    }
    let (out, lse) = (
        call.out.view()?,
        call.lse_out.map(Viewable::view).transpose()?,
    );
    Ok(merge_attention(cpu(call.parallel)?, &parts, out, lse)?)
}
