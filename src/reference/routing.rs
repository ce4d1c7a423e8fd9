//! Sending tokens to their experts, and back. Choice `t * K + k` is the `k`-th of token `t`.

use super::quant::quantise_row;
use super::{add_scaled, dot, zeros};
use crate::op::{Input, Output};
use crate::tensor::CollectFallibly;
use crate::{DType, Result, ops};

/// Pairs of an expert and a choice of it, sorted.
fn by_expert(experts: Input<'_>) -> Vec<(i64, usize)> {
    let expert = |choice: usize| match experts.dtype() {
        DType::I32 => experts.slice::<i32>()[choice].into(),
        _ => experts.slice::<i64>()[choice],
    };
    let choices = (0..experts.numel()).map(|choice| (expert(choice), choice));
    let mut choices = choices.collect_or_unwind();
    choices.sort_unstable();
    choices
}

fn row_of(table: Input<'_>, index: usize) -> Vec<f64> {
    table.row(index, table.shape()[1])
}

pub(crate) fn moe_init_routing_v2(mut call: ops::moe_init_routing_v2::Call<'_>) -> Result<()> {
    let active = match *call.active_expert_range {
        [first, end] => first..end,
        _ => 0..call.expert_num,
    };
    let mut choices = by_expert(call.expert_idx);
    choices.retain(|(expert, _)| active.contains(expert));

    for choice in 0..call.expert_idx.numel() {
        call.expanded_row_idx.set(choice, -1.0);
    }
    for (row, &(_, choice)) in choices.iter().enumerate() {
        let token = choice / call.expert_idx.shape()[1];
        let values = row_of(call.x, token);
        call.expanded_row_idx.set(choice, row as f64);
        if call.quant_mode == 1 {
            quantise_row(
                row,
                &values,
                None,
                &mut call.expanded_x,
                &mut call.expanded_scale,
            );
        } else {
            call.expanded_x.set_row(row, &values);
        }
        if let Some(scale) = call.scale {
            call.expanded_scale.set(row, scale.get(token));
        }
    }
    let rows_before = |expert| choices.partition_point(|choice| choice.0 < expert);
    for (at, expert) in active.enumerate() {
        let start = if call.expert_tokens_num_type == 1 {
            rows_before(expert)
        } else {
            0
        };
        call.expert_tokens
            .set(at, (rows_before(expert + 1) - start) as f64);
    }
    Ok(())
}

pub(crate) fn moe_token_permute(mut call: ops::moe_token_permute::Call<'_>) -> Result<()> {
    let per_token: usize = call.indices.shape()[1..].iter().product();
    for (row, (_, choice)) in by_expert(call.indices).into_iter().enumerate() {
        call.sorted_indices.set(choice, row as f64);
        if row < call.permuted_tokens.shape()[0] {
            call.permuted_tokens
                .set_row(row, &row_of(call.tokens, choice / per_token));
        }
    }
    Ok(())
}

fn unpermute(table: Input<'_>, rows: Input<'_>, probs: Option<Input<'_>>, mut out: Output<'_>) {
    let per_token = rows.numel() / out.shape()[0];
    for token in 0..out.shape()[0] {
        let mut sum = zeros(out.shape()[1]);
        for choice in token * per_token..(token + 1) * per_token {
            let row = rows.get(choice) as usize;
            let weight = probs.map_or(1.0, |probs| probs.get(choice));
            if weight != 0.0 && row < table.shape()[0] {
                add_scaled(&mut sum, weight, &row_of(table, row));
            }
        }
        out.set_row(token, &sum);
    }
}

pub(crate) fn moe_token_unpermute(call: ops::moe_token_unpermute::Call<'_>) -> Result<()> {
    unpermute(
        call.permuted_tokens,
        call.sorted_indices,
        call.probs,
        call.out,
    );
    Ok(())
}

pub(crate) fn moe_token_permute_grad_v2(
    call: ops::moe_token_permute_grad_v2::Call<'_>,
) -> Result<()> {
    unpermute(
        call.grad_permuted_tokens,
        call.sorted_indices,
        None,
        call.grad_tokens,
    );
    Ok(())
}

pub(crate) fn moe_token_unpermute_grad_v2(
    mut call: ops::moe_token_unpermute_grad_v2::Call<'_>,
) -> Result<()> {
    let [tokens, width] = [0, 1].map(|axis| call.grad_unpermuted_tokens.shape()[axis]);
    let per_token = call.sorted_indices.numel() / tokens;
    let mut sums = zeros(call.grad_permuted_tokens.numel());
    for choice in 0..call.sorted_indices.numel() {
        let row = call.sorted_indices.get(choice) as usize;
        let grad = row_of(call.grad_unpermuted_tokens, choice / per_token);
        let mut grad_weight = 0.0;
        if row < call.grad_permuted_tokens.shape()[0] {
            let weight = call.probs.map_or(1.0, |probs| probs.get(choice));
            add_scaled(&mut sums[row * width..], weight, &grad);
            grad_weight = call
                .permuted_tokens
                .map_or(0.0, |table| dot(&grad, &row_of(table, row)));
        }
        if let Some(grad_probs) = &mut call.grad_probs {
            grad_probs.set(choice, grad_weight);
        }
    }
    call.grad_permuted_tokens.set_row(0, &sums);
    Ok(())
}

pub(crate) fn moe_finalize_routing(mut call: ops::moe_finalize_routing::Call<'_>) -> Result<()> {
    let [tokens, width] = [0, 1].map(|axis| call.out.shape()[axis]);
    let per_token = call.expanded_src_to_dst_row.numel() / tokens;
    for token in 0..tokens {
        let mut sum = zeros(width);
        for skip in [call.skip1, call.skip2].into_iter().flatten() {
            add_scaled(&mut sum, 1.0, &row_of(skip, token));
        }
        for k in 0..per_token {
            let choice = token * per_token + k;
            let entry = match call.drop_pad_mode {
                Some(2) => choice,
                _ => k * tokens + token,
            };
            let index = call.expanded_src_to_dst_row.get(entry) as usize;
            let mut row = row_of(call.expanded_permuted_rows, index);
            if let Some((bias, experts)) = call.bias.zip(call.export_for_source_row) {
                add_scaled(&mut row, 1.0, &row_of(bias, experts.get(choice) as usize));
            }
            add_scaled(
                &mut sum,
                call.scales.map_or(1.0, |scales| scales.get(choice)),
                &row,
            );
        }
        call.out.set_row(token, &sum);
    }
    Ok(())
}
