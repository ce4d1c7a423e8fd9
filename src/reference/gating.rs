//! The choice of experts.

use super::{compare_nan_greatest, dot, sigmoid, size_from_end, zeros, zip_with};
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

fn softmax(logits: &[f64]) -> Vec<f64> {
    let peak = logits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let total: f64 = logits.iter().map(|x| (x - peak).exp()).sum();
    let p = logits.iter().map(|x| (x - peak).exp() / total);
    p.collect_or_unwind()
}

/// The positions of `scores`, the greatest first and NaN before all. Equals keep their order.
fn ranking(scores: &[f64]) -> Vec<usize> {
    let mut order = (0..scores.len()).collect_or_unwind();
    order.sort_unstable_by(|&one, &other| {
        compare_nan_greatest(scores[other], scores[one]).then(one.cmp(&other))
    });
    order
}

pub(crate) fn moe_gating_top_k(mut call: ops::moe_gating_top_k::Call<'_>) -> Result<()> {
    let experts = call.x.shape()[1];
    let k = call.k as usize;
    let members = experts / call.group_count as usize;
    let bias = call
        .bias
        .map_or_else(|| zeros(experts), |bias| bias.to_f64());
    for token in 0..call.x.shape()[0] {
        let logits = call.x.row(token, experts);
        let p = match call.norm_type {
            0 => softmax(&logits),
            _ => logits.into_iter().map(sigmoid).collect_or_unwind(),
        };
        call.norm_out.set_row(token, &p);

        let scores = zip_with(&p, &bias, |p, bias| p + bias);
        let group_scores = scores.chunks(members).map(|group| {
            let best = &ranking(group)[..=call.group_select_mode as usize];
            best.iter().map(|&member| group[member]).sum()
        });
        let groups = &ranking(&group_scores.collect_or_unwind())[..call.k_group as usize];
        let mut chosen = ranking(&scores);
        chosen.retain(|expert| groups.contains(&(expert / members)));
        chosen.truncate(k);

        let total = match (call.norm_type, call.renorm) {
            (0, 0) => 1.0,
            _ => chosen.iter().map(|&expert| p[expert]).sum::<f64>() + call.eps,
        };
        for (at, expert) in (token * k..).zip(chosen) {
            call.y
                .set(at, p[expert] / total * call.routed_scaling_factor);
            call.expert_idx.set(at, expert as f64);
        }
    }
    Ok(())
}

pub(crate) fn moe_gating_top_k_backward(
    mut call: ops::moe_gating_top_k_backward::Call<'_>,
) -> Result<()> {
    let experts = call.x_norm.shape()[1];
    let k = call.grad_y.shape()[1];
    for token in 0..call.x_norm.shape()[0] {
        let p = call.x_norm.row(token, experts);
        let chosen = call.expertIdx.row(token, k);
        let mut grad = call.grad_y.row(token, k);
        if (call.norm_type, call.renorm) != (0, 0) {
            let weights = chosen
                .iter()
                .map(|&expert| p[expert as usize])
                .collect_or_unwind();
            let total = weights.iter().sum::<f64>() + call.eps;
            let mean = dot(&grad, &weights) / total;
            grad.iter_mut()
                .for_each(|grad| *grad = (*grad - mean) / total);
        }
        let mut grad_p = zeros(experts);
        for (expert, grad) in chosen.into_iter().zip(grad) {
            grad_p[expert as usize] += grad * call.routed_scaling_factor;
        }
        let mean = dot(&grad_p, &p);
        let grad_x = zip_with(&grad_p, &p, |grad, p| match call.norm_type {
            0 => p * (grad - mean),
            _ => p * (1.0 - p) * grad,
        });
        call.grad_x.set_row(token, &grad_x);
    }
    Ok(())
}

pub(crate) fn moe_gating_top_k_softmax(
    mut call: ops::moe_gating_top_k_softmax::Call<'_>,
) -> Result<()> {
    let experts = size_from_end(call.x.shape(), 1);
    let k = call.k as usize;
    let tokens = call.x.numel() / experts;
    for token in 0..tokens {
        let p = softmax(&call.x.row(token, experts));
        let is_finished = call.finished.is_some_and(|flags| flags.get(token) != 0.0);
        for (choice, &expert) in ranking(&p)[..k].iter().enumerate() {
            let at = token * k + choice;
            call.y.set(at, p[expert]);
            call.expert_idx
                .set(at, if is_finished { experts } else { expert } as f64);
            call.row_idx.set(at, (choice * tokens + token) as f64);
        }
    }
    Ok(())
}
