//! Operators whose specs use every key and expression of the released spec language.
//!
//! This crate stands for a user's, which nobody edits for a new release. Only add to it.

use ascend_ops::Result;
use ascend_ops::sys::PhaseOne;

#[cfg(feature = "inference")]
mod inference;

ascend_ops::include_ops!();

/// The first phase of a function that is bound by hand.
pub const BY_HAND: PhaseOne = ascend_ops::phase_one!(ptr, i64, f64, ptr);

fn weigh(mut call: ops::weigh::Call<'_>) -> Result<()> {
    let weights = call.weight.to_f64();
    for (index, x) in call.x.to_f64().into_iter().enumerate() {
        call.y
            .set(index, x * weights[index % weights.len()] * call.gain);
        if let Some(saved) = &mut call.saved {
            saved.set(index, x);
        }
    }
    Ok(())
}

fn weigh_backward(mut call: ops::weigh_backward::Call<'_>) -> Result<()> {
    let weights = call.weight.to_f64();
    let mut sums = vec![0.0; weights.len()];
    for (index, grad) in call.grad.to_f64().into_iter().enumerate() {
        let column = index % weights.len();
        call.grad_x.set(index, grad * weights[column] * call.gain);
        sums[column] += grad * call.inputs.get(index) * call.gain;
    }
    for (column, sum) in sums.into_iter().enumerate() {
        call.grad_weight.set(column, sum);
    }
    Ok(())
}

fn tally(call: ops::tally::Call<'_>) -> Result<()> {
    let step = call.totals.strides()[0] * size_of::<i32>();
    let totals = call.totals.into_bytes();
    for (&slot, count) in call
        .slots
        .slice::<i64>()
        .iter()
        .zip(call.counts.slice::<i32>())
    {
        totals[slot as usize * step..][..size_of::<i32>()].copy_from_slice(&count.to_ne_bytes());
    }
    Ok(())
}

fn stretch(mut call: ops::stretch_by_int::Call<'_>) -> Result<()> {
    for index in 0..call.out.numel() {
        call.out.set(index, call.x.get(index / call.times as usize));
    }
    Ok(())
}

fn rope(mut call: ops::rope::Call<'_>) -> Result<()> {
    for index in 0..call.y.numel() {
        call.y.set(index, -call.x.get(index));
    }
    Ok(())
}

/// The operators that are only ever inferred have no use for a kernel.
fn not_computed<Call>(_: Call) -> Result<()> {
    unreachable!("this spec has no samples")
}

fn weighted(values: &[i64], factor: i64) -> i64 {
    values.iter().sum::<i64>() * factor
}

fn reversed(sizes: &[i64]) -> Vec<i64> {
    sizes.iter().rev().copied().collect()
}

fn halved(value: f64, really: bool) -> f64 {
    if really { value / 2.0 } else { value }
}

fn is_even(value: i64) -> bool {
    value % 2 == 0
}
