//! Sending tokens to their experts, and back.
//!
//! A *choice* is one token's pick of one expert, numbered as in the flat `[tokens, k]` indices.

use ascend_ops_kernels::loops::{DType, Places, View, dot_rows, gather, stable_order, sum_rows};
use ascend_ops_kernels::{Cpu, DynamicQuant, QuantType, Quantized};

use super::views::Viewable;
use super::{cpu, floats, floats_mut, indices};
use crate::op::{Input, Output};
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

fn matrix(shape: &[usize]) -> [usize; 2] {
    [shape[0], shape[1]]
}

/// Starts `out` with the row of `table` that each of `choices` belongs to. A row has `per_row` of them.
fn copy_rows(cpu: Cpu, table: View, choices: &[u32], per_row: usize, out: Output) -> Result<()> {
    let width = table.shape()[1..].iter().product();
    let starts = choices
        .iter()
        .map(|&choice| choice as usize / per_row * width);
    let places = Places::default().then_listed(starts.collect_or_fail()?);
    let places = places.then_strided(&[width], &[1]);
    let bytes = table.dtype().bytes_for(choices.len() * width);
    Ok(gather(cpu, table, &places, &mut out.into_bytes()[..bytes])?)
}

/// Gives each of `choices` its place among them: the inverse of that permutation.
fn number_rows(choices: &[u32], rows: &mut [i32]) {
    for (row, &choice) in choices.iter().enumerate() {
        rows[choice as usize] = row as i32;
    }
}

pub(crate) fn moe_init_routing_v2(call: ops::moe_init_routing_v2::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let per_token = call.expert_idx.shape()[1];
    let experts = call.expert_idx.slice::<i32>();
    let first = call.active_expert_range.first().copied().unwrap_or(0);
    let counts = call.expert_tokens.into_slice::<i64>();
    let local = |choice: &u32| i64::from(experts[*choice as usize]) - first;
    let mut choices = stable_order(indices(call.expert_idx))?;
    choices.retain(|choice| (0..counts.len() as i64).contains(&local(choice)));

    let rows = call.expanded_row_idx.into_slice();
    rows.fill(-1);
    number_rows(&choices, rows);
    counts.fill(0);
    for choice in &choices {
        counts[local(choice) as usize] += 1;
    }
    if call.expert_tokens_num_type == 0 {
        for expert in 1..counts.len() {
            counts[expert] += counts[expert - 1];
        }
    }

    let copy = |table, out| copy_rows(cpu, table, &choices, per_token, out);
    if call.quant_mode != 1 {
        copy(call.x.view()?, call.expanded_x)?;
        return call
            .scale
            .map_or(Ok(()), |scale| copy(scale.view()?, call.expanded_scale));
    }
    // Each token is quantised once, however many experts it has.
    let shape = call.x.shape();
    let mut values = std::iter::repeat_n(0, call.x.numel()).collect_or_fail()?;
    let mut scales = std::iter::repeat_n(0.0, shape[0]).collect_or_fail()?;
    let quantiser = DynamicQuant {
        x: floats(call.x),
        smooth: None,
        group_ends: None,
    };
    let quantized = Quantized {
        kind: QuantType::Int8,
        values: &mut values,
        scales: &mut scales,
    };
    quantiser.run(cpu, quantized)?;
    copy(View::packed(DType::I8, shape, &values)?, call.expanded_x)?;
    let scales = View::packed(DType::F32, &shape[..1], bytemuck::cast_slice(&scales))?;
    copy(scales, call.expanded_scale)
}

pub(crate) fn moe_token_permute(call: ops::moe_token_permute::Call<'_>) -> Result<()> {
    let choices = stable_order(indices(call.indices))?;
    number_rows(&choices, call.sorted_indices.into_slice());
    let kept = &choices[..call.permuted_tokens.shape()[0]];
    let per_token = call.indices.shape()[1..].iter().product();
    let tokens = call.tokens.view()?;
    let out = call.permuted_tokens;
    copy_rows(cpu(call.parallel)?, tokens, kept, per_token, out)
}

fn weight(weights: Option<Input<'_>>, choice: usize) -> f32 {
    weights.map_or(1.0, |weights| weights.get(choice) as f32)
}

fn unpermute(cpu: Cpu, table: Input, rows: Input, probs: Option<Input>, out: Output) -> Result<()> {
    let shape = matrix(out.shape());
    let rows = rows.slice::<i32>();
    let per_token = rows.len() / shape[0];
    Ok(sum_rows(
        cpu,
        shape,
        per_token,
        floats_mut(out),
        &|token, sum| {
            for (choice, &row) in (token * per_token..).zip(&rows[token * per_token..][..per_token])
            {
                let weight = weight(probs, choice);
                if weight != 0.0 && (row as usize) < table.shape()[0] {
                    sum.add(weight, floats(table), row as usize);
                }
            }
        },
    )?)
}

pub(crate) fn moe_token_unpermute(call: ops::moe_token_unpermute::Call<'_>) -> Result<()> {
    let table = call.permuted_tokens;
    let rows = call.sorted_indices;
    unpermute(cpu(call.parallel)?, table, rows, call.probs, call.out)
}

pub(crate) fn moe_token_permute_grad_v2(
    call: ops::moe_token_permute_grad_v2::Call<'_>,
) -> Result<()> {
    let table = call.grad_permuted_tokens;
    let rows = call.sorted_indices;
    unpermute(cpu(call.parallel)?, table, rows, None, call.grad_tokens)
}

pub(crate) fn moe_token_unpermute_grad_v2(
    call: ops::moe_token_unpermute_grad_v2::Call<'_>,
) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let grad = floats(call.grad_unpermuted_tokens);
    let rows = call.sorted_indices.slice::<i32>();
    let per_token = rows.len() / call.grad_unpermuted_tokens.shape()[0];
    let shape @ [count, width] = matrix(call.grad_permuted_tokens.shape());

    // Several choices may name one row, so each row collects its own.
    let choices = stable_order(indices(call.sorted_indices))?;
    let mut next = 0;
    let starts = (0..count + 1).map(|row| {
        let is_earlier = |choice: &&u32| (rows[**choice as usize] as usize) < row;
        next += choices[next..].iter().take_while(is_earlier).count();
        next
    });
    let starts = starts.collect_or_fail()?;
    sum_rows(
        cpu,
        shape,
        1,
        floats_mut(call.grad_permuted_tokens),
        &|row, sum| {
            for &choice in &choices[starts[row]..starts[row + 1]] {
                let choice = choice as usize;
                sum.add(weight(call.probs, choice), grad, choice / per_token);
            }
        },
    )?;

    let Some((table, out)) = call.permuted_tokens.zip(call.grad_probs) else {
        return Ok(());
    };
    Ok(dot_rows(
        cpu,
        [grad, floats(table)],
        width,
        floats_mut(out),
        &|choice| {
            let row = rows[choice] as usize;
            (row < count).then_some([choice / per_token, row])
        },
    )?)
}

pub(crate) fn moe_finalize_routing(call: ops::moe_finalize_routing::Call<'_>) -> Result<()> {
    let shape @ [tokens, _] = matrix(call.out.shape());
    let rows = call.expanded_src_to_dst_row.slice::<i32>();
    let table = floats(call.expanded_permuted_rows);
    let per_token = rows.len() / tokens;
    let skips = [call.skip1, call.skip2];
    let scales = call.scales;
    let biased = call.bias.zip(call.export_for_source_row);
    let is_by_token = call.drop_pad_mode == Some(2);
    let out = floats_mut(call.out);
    Ok(sum_rows(
        cpu(call.parallel)?,
        shape,
        per_token,
        out,
        &|token, sum| {
            for skip in skips.into_iter().flatten() {
                sum.add(1.0, floats(skip), token);
            }
            for k in 0..per_token {
                let choice = token * per_token + k;
                let by_rank = k * tokens + token;
                let row = rows[if is_by_token { choice } else { by_rank }];
                let weight = weight(scales, choice);
                sum.add(weight, table, row as usize);
                if let Some((bias, experts)) = biased {
                    let expert = experts.slice::<i32>()[choice] as usize;
                    sum.add(weight, floats(bias), expert);
                }
            }
        },
    )?)
}
