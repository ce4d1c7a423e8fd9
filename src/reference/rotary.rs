//! Rotary position embedding.

use super::{broadcast_index, inverse_rms, size_from_end, zeros, zip_with};
use crate::op::{Input, Mutated, Number};
use crate::tensor::CollectFallibly;
use crate::{Result, ops};

/// The positions of the two elements of a `pair`, in a row of `width`.
fn pair_positions(mode: &str, width: usize, pair: usize) -> [usize; 2] {
    match mode {
        "half" => [pair, pair + width / 2],
        _ => [2 * pair, 2 * pair + 1],
    }
}

/// Each pair that is rotated: its two positions in the input, then those in the tables.
fn pairs(input: &[usize], table: &[usize], mode: &str) -> impl Iterator<Item = [[usize; 2]; 2]> {
    let width = size_from_end(input, 1);
    let rows = input[..input.len() - 1].iter().product();
    (0..rows).flat_map(move |row| {
        let starts = [row, broadcast_index(row, input, table, 1)].map(|row| row * width);
        (0..width / 2).map(move |pair| {
            starts.map(|start| pair_positions(mode, width, pair).map(|at| start + at))
        })
    })
}

fn rotated_pair([a, b]: [f64; 2], cos: [f64; 2], sin: [f64; 2]) -> [f64; 2] {
    [a * cos[0] - b * sin[0], b * cos[1] + a * sin[1]]
}

/// `x * cos + rotated(x) * sin`.
fn with_rotary(mut x: Vec<f64>, shape: &[usize], tables: [Input<'_>; 2], mode: &str) -> Vec<f64> {
    for [at, in_table] in pairs(shape, tables[0].shape(), mode) {
        let [cos, sin] = tables.map(|table| in_table.map(|at| table.get(at)));
        [x[at[0]], x[at[1]]] = rotated_pair(at.map(|at| x[at]), cos, sin);
    }
    x
}

/// Of each row of `width`, the last `rotary_width` elements: the even ones, then the odd ones.
fn deinterleaved(x: &[f64], width: usize, rotary_width: usize) -> Vec<f64> {
    let source = |at: usize| {
        let row = at / rotary_width;
        let half = at % rotary_width / (rotary_width / 2);
        let pair = at % (rotary_width / 2);
        x[(row + 1) * width - rotary_width + 2 * pair + half]
    };
    (0..x.len() / width * rotary_width)
        .map(source)
        .collect_or_unwind()
}

pub(crate) fn rotary_mul(mut call: ops::rotary_mul::Call<'_>) -> Result<()> {
    let x = call.input;
    let tables = [call.r1, call.r2];
    let y = with_rotary(x.to_f64(), x.shape(), tables, call.rotary_mode);
    call.out.set_row(0, &y);
    Ok(())
}

pub(crate) fn rotary_mul_backward(mut call: ops::rotary_mul_backward::Call<'_>) -> Result<()> {
    let grads = call.grad.to_f64();
    let input = call.input.map(|input| input.to_f64());
    let mut grad_cos = zeros(call.r1.numel());
    let mut grad_sin = zeros(call.r2.numel());
    for [at, in_table] in pairs(call.grad.shape(), call.r1.shape(), call.rotary_mode) {
        let grad = at.map(|at| grads[at]);
        let cos = in_table.map(|at| call.r1.get(at));
        let sin = in_table.map(|at| call.r2.get(at));
        let grad_input = &mut call.grad_input;
        grad_input.set(at[0], grad[0] * cos[0] + grad[1] * sin[1]);
        grad_input.set(at[1], grad[1] * cos[1] - grad[0] * sin[0]);
        if let Some(input) = &input {
            let [a, b] = at.map(|at| input[at]);
            grad_cos[in_table[0]] += grad[0] * a;
            grad_cos[in_table[1]] += grad[1] * b;
            grad_sin[in_table[0]] -= grad[0] * b;
            grad_sin[in_table[1]] += grad[1] * a;
        }
    }
    call.grad_r1.set_row(0, &grad_cos);
    call.grad_r2.set_row(0, &grad_sin);
    Ok(())
}

pub(crate) fn mrope(call: ops::mrope::Call<'_>) -> Result<()> {
    let mode = call.rotary_mode.unwrap_or("half");
    let head_size = call.head_size as usize;
    let width = call.cos_sin_cache.shape()[1];
    for (x, mut out) in [(call.query, call.query_out), (call.key, call.key_out)] {
        let heads = x.shape()[1] / head_size;
        let mut x = x.to_f64();
        for (index, head) in x.chunks_mut(head_size).enumerate() {
            let position = call.positions.get(index / heads) as usize;
            let angles = call.cos_sin_cache.row(position, width);
            let (cos, sin) = angles.split_at(width / 2);
            for pair in 0..width / 2 {
                let [a, b] = pair_positions(mode, width, pair);
                [head[a], head[b]] =
                    rotated_pair([head[a], head[b]], [cos[pair]; 2], [sin[pair]; 2]);
            }
        }
        out.set_row(0, &x);
    }
    Ok(())
}

pub(crate) fn apply_rotary_pos_emb(call: ops::apply_rotary_pos_emb::Call<'_>) -> Result<()> {
    let tables = [call.cos, call.sin];
    for x in [call.query, call.key] {
        let y = with_rotary(x.to_f64(), x.shape(), tables, call.rotary_mode);
        x.update_each(|at, _| Number::Float(y[at]));
    }
    Ok(())
}

pub(crate) fn interleave_rope(mut call: ops::interleave_rope::Call<'_>) -> Result<()> {
    let shape = call.x.shape();
    let x = deinterleaved(&call.x.to_f64(), shape[3], shape[3]);
    let y = with_rotary(x, shape, [call.cos, call.sin], "half");
    call.out.set_row(0, &y);
    Ok(())
}

pub(crate) fn kv_rmsnorm_rope_cache(mut call: ops::kv_rmsnorm_rope_cache::Call<'_>) -> Result<()> {
    let kv = call.kv.to_f64();
    let gamma = call.gamma.to_f64();
    let width = call.kv.shape()[3];
    let mut c_kv = zeros(call.c_kv.numel());
    for (normed, row) in c_kv.chunks_mut(gamma.len()).zip(kv.chunks(width)) {
        let latent = &row[..gamma.len()];
        let rstd = inverse_rms(latent, call.epsilon);
        normed.copy_from_slice(&zip_with(latent, &gamma, |x, gamma| x * rstd * gamma));
    }
    let rope = deinterleaved(&kv, width, width - gamma.len());
    let k_rope = with_rotary(rope, call.k_rope.shape(), [call.cos, call.sin], "half");
    write_slots(call.k_cache, call.index, &k_rope);
    write_slots(call.ckv_cache, call.index, &c_kv);
    call.k_rope.set_row(0, &k_rope);
    call.c_kv.set_row(0, &c_kv);
    Ok(())
}

/// Stores each row at its slot of a `[blocks, block_size, 1, width]` cache, unless that is -1.
fn write_slots(cache: Mutated<'_>, slots: Input<'_>, rows: &[f64]) {
    let dtype = cache.dtype();
    let shape = cache.shape();
    let strides = cache.strides();
    let bytes = cache.into_bytes();
    for (row, &slot) in rows.chunks(shape[3]).zip(slots.slice::<i64>()) {
        let Ok(slot) = usize::try_from(slot) else {
            continue;
        };
        let start = slot / shape[1] * strides[0] + slot % shape[1] * strides[1];
        for (column, &value) in row.iter().enumerate() {
            dtype.encode(value, bytes, start + column * strides[3]);
        }
    }
}
