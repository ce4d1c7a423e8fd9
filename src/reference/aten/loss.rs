//! The negative log likelihood, and its gradient. They read one element of each row, so `cpu` has no other.

use crate::op::Input;
use crate::{Result, aten};

// The values of `reduction`. The third is the sum.
const NONE: i64 = 0;
const MEAN: i64 = 1;

/// Each row that is not ignored, and its class.
fn classes(target: Input<'_>, ignore_index: i64) -> impl Iterator<Item = (usize, usize)> {
    (0..target.numel())
        .map(move |row| (row, target.number(row).int()))
        .filter(move |&(_, class)| class != ignore_index.into())
        .map(|(row, class)| (row, class as usize))
}

pub(crate) fn nll_loss(mut call: aten::nll_loss::Call<'_>) -> Result<()> {
    let mut total = 0.0;
    let mut total_weight = 0.0;
    call.output.bytes.fill(0);
    for (row, class) in classes(call.target, call.ignore_index) {
        let weight = call.weight.get(class);
        let loss = -weight * call.self_.get(row * call.weight.numel() + class);
        if call.reduction == NONE {
            call.output.set(row, loss);
        }
        total += loss;
        total_weight += weight;
    }
    match call.reduction {
        NONE => {}
        MEAN => call.output.set(0, total / total_weight),
        _ => call.output.set(0, total),
    }
    if let Some(mut out) = call.total_weight {
        out.set(0, total_weight);
    }
    Ok(())
}

pub(crate) fn nll_loss_backward(mut call: aten::nll_loss_backward::Call<'_>) -> Result<()> {
    call.out.bytes.fill(0);
    for (row, class) in classes(call.target, call.ignore_index) {
        let grad = match call.reduction {
            NONE => call.grad_output.get(row),
            MEAN => call.grad_output.get(0) / call.total_weight.get(0),
            _ => call.grad_output.get(0),
        };
        let index = row * call.weight.numel() + class;
        call.out.set(index, -call.weight.get(class) * grad);
    }
    Ok(())
}
