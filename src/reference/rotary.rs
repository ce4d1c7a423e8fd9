//! Rotary position embedding.

use super::{broadcast_index, size_from_end, zeros};
use crate::{Result, ops};

/// Each pair that turns together: its two positions in the input, then those in the tables.
fn pairs(input: &[usize], table: &[usize], mode: &str) -> impl Iterator<Item = [[usize; 2]; 2]> {
    let width = size_from_end(input, 1);
    let (step, gap) = match mode {
        "half" => (1, width / 2),
        _ => (2, 1),
    };
    let rows = input[..input.len() - 1].iter().product();
    (0..rows).flat_map(move |row| {
        let starts = [row, broadcast_index(row, input, table, 1)].map(|row| row * width);
        (0..width / 2)
            .map(move |pair| starts.map(|start| [start + pair * step, start + pair * step + gap]))
    })
}

pub(crate) fn rotary_mul(mut call: ops::rotary_mul::Call<'_>) -> Result<()> {
    for [at, in_table] in pairs(call.input.shape(), call.r1.shape(), call.rotary_mode) {
        let [a, b] = at.map(|at| call.input.get(at));
        let cos = in_table.map(|at| call.r1.get(at));
        let sin = in_table.map(|at| call.r2.get(at));
        call.out.set(at[0], a * cos[0] - b * sin[0]);
        call.out.set(at[1], b * cos[1] + a * sin[1]);
    }
    Ok(())
}

pub(crate) fn rotary_mul_backward(mut call: ops::rotary_mul_backward::Call<'_>) -> Result<()> {
    let mut grad_cos = zeros(call.r1.numel());
    let mut grad_sin = zeros(call.r2.numel());
    for [at, in_table] in pairs(call.grad.shape(), call.r1.shape(), call.rotary_mode) {
        let grad = at.map(|at| call.grad.get(at));
        let cos = in_table.map(|at| call.r1.get(at));
        let sin = in_table.map(|at| call.r2.get(at));
        let grad_input = &mut call.grad_input;
        grad_input.set(at[0], grad[0] * cos[0] + grad[1] * sin[1]);
        grad_input.set(at[1], grad[1] * cos[1] - grad[0] * sin[0]);
        if let Some(input) = call.input {
            let [a, b] = at.map(|at| input.get(at));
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
