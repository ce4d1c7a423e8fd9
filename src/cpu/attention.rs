//! Attention.

use std::iter;

use ascend_ops_kernels::loops::{Attention, NO_KEYS, Saved, merge_attention};

use super::cpu;
use super::views::Viewable;
use crate::reference::attention::inference::Inference;
use crate::reference::attention::sequences::rows;
use crate::reference::attention::training::{Backward, Forward};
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

/// The statistics of a row, unless it saw no key.
fn if_seen(statistics: [f32; 2]) -> Option<[f64; 2]> {
    (statistics[1] != 0.0).then(|| statistics.map(f64::from))
}

fn infer(parallel: &dyn Parallel, call: Inference<'_>) -> Result<()> {
    let attention = &call.attention;
    let mut statistics = no_statistics(attention);
    attention.run(cpu(parallel)?, call.out.into_view()?, &mut statistics)?;
    let Some(mut lse) = call.lse else {
        return Ok(());
    };
    for (_, row) in rows(attention) {
        let found = if_seen(statistics[row_number(attention, row)]);
        let logarithm = found.map(|[greatest, total]| greatest + total.ln());
        lse.set(row, &[logarithm.unwrap_or(f64::INFINITY)]);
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

pub(crate) fn fusion_attention(call: ops::fusion_attention::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let mut call = Forward::new(call)?;
    let attention = &call.attention;
    let mut statistics = no_statistics(attention);
    attention.run(cpu, call.out.into_view()?, &mut statistics)?;
    for (sequence, row) in rows(attention) {
        let found = if_seen(statistics[row_number(attention, row)]);
        call.statistics.set(sequence, row, found);
    }
    Ok(())
}

pub(crate) fn fusion_attention_grad(call: ops::fusion_attention_grad::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let call = Backward::new(call)?;
    let attention = &call.attention;
    let mut statistics = no_statistics(attention);
    for (sequence, row) in rows(attention) {
        let given = call.statistics.get(sequence, row);
        statistics[row_number(attention, row)] = given.map(|value| value as f32);
    }
    let saved = Saved {
        out: call.out,
        grad: call.grad,
        statistics: &statistics,
    };
    let [dq, dk, dv] = call.gradients.map(|gradient| gradient.into_view());
    Ok(attention.backward(cpu, saved, [dq?, dk?, dv?])?)
}

pub(crate) fn attention_update(call: ops::attention_update::Call<'_>) -> Result<()> {
    let mut parts = Vec::new();
    for (out, lse) in call.local_out.iter().zip(&call.lse) {
        parts.push((out.view()?, lse.slice()));
    }
    let out = call.out.view()?;
    let lse = call.lse_out.map(Viewable::view).transpose()?;
    Ok(merge_attention(cpu(call.parallel)?, &parts, out, lse)?)
}
