//! The choice of experts.

use ascend_ops_kernels::loops::{DType, Gating, Grouping, ViewMut, Weighting};

use super::cpu;
use super::views::Viewable;
use crate::{Result, ops};

fn weighting(norm_type: i64, renorm: i64, eps: f64, scale: f64) -> Weighting {
    Weighting {
        sigmoid: norm_type == 1,
        epsilon: (norm_type == 1 || renorm == 1).then_some(eps),
        scale,
    }
}

pub(crate) fn moe_gating_top_k(call: ops::moe_gating_top_k::Call<'_>) -> Result<()> {
    let gating = Gating {
        logits: call.x.view()?,
        bias: call.bias.map(Viewable::view).transpose()?,
        grouping: Some(Grouping {
            count: call.group_count as usize,
            kept: call.k_group as usize,
            ranked_by: call.group_select_mode as usize + 1,
        }),
        weighting: weighting(
            call.norm_type,
            call.renorm,
            call.eps,
            call.routed_scaling_factor,
        ),
    };
    let saved = call.out_flag.then_some(call.norm_out.view()?);
    Ok(gating.run(
        cpu(call.parallel)?,
        call.y.view()?,
        call.expert_idx.view()?,
        saved,
    )?)
}

pub(crate) fn moe_gating_top_k_backward(
    call: ops::moe_gating_top_k_backward::Call<'_>,
) -> Result<()> {
    let weighting = weighting(
        call.norm_type,
        call.renorm,
        call.eps,
        call.routed_scaling_factor,
    );
    Ok(weighting.backward(
        cpu(call.parallel)?,
        call.x_norm.view()?,
        call.expertIdx.view()?,
        call.grad_y.view()?,
        call.grad_x.view()?,
    )?)
}

pub(crate) fn moe_gating_top_k_softmax(
    call: ops::moe_gating_top_k_softmax::Call<'_>,
) -> Result<()> {
    let gating = Gating {
        logits: call.x.view()?,
        bias: None,
        grouping: None,
        weighting: weighting(0, 0, 0.0, 1.0),
    };
    let k = call.k as usize;
    let shape = call.y.shape();
    let experts = call.expert_idx.into_slice::<i32>();
    let chosen = ViewMut::packed(DType::I32, shape, bytemuck::cast_slice_mut(experts))?;
    gating.run(cpu(call.parallel)?, call.y.view()?, chosen, None)?;

    let tokens = experts.len() / k;
    let finished = call.finished.map_or(&[][..], |finished| finished.bytes());
    for (experts, _) in experts
        .chunks_mut(k)
        .zip(finished)
        .filter(|(_, flag)| **flag != 0)
    {
        experts.fill((call.x.numel() / tokens) as i32);
    }
    for (at, row) in call.row_idx.into_slice::<i32>().iter_mut().enumerate() {
        *row = (at % k * tokens + at / k) as i32;
    }
    Ok(())
}
