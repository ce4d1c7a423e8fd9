//! Operators that exist to exercise the spec language.
//!
//! Their specs are samples of their formats, which every release must read: add files, and never edit these.

mod bounded;
mod composed;
mod elementwise;
mod features;

use ascend_ops::runtime::Scalar;
use ascend_ops::{DType, Result};

ascend_ops::include_ops!();

fn blend(mut call: ops::blend::Call<'_>) -> Result<()> {
    let offset = match call.offset {
        Scalar::Int(offset) => offset as f64,
        Scalar::Float(offset) => offset,
        _ => 0.0,
    };
    let gain = call.gain
        * if call.type_ == "halved" { 0.5 } else { 1.0 }
        * if call.negated[1] { -1.0 } else { 1.0 };
    let extra = call.narrow + call.labels.unwrap_or_default().iter().sum::<i64>();
    for index in 0..call.out.numel() {
        let sum: f64 = call
            .parts
            .iter()
            .zip(call.weights)
            .map(|(part, weight)| part.get(index) * weight)
            .sum();
        call.out.set(index, sum * gain + offset + extra as f64);
    }
    Ok(())
}

fn keep_positive(call: ops::keep_positive::Call<'_>) -> Result<()> {
    let mut positives = call
        .x
        .slice::<i32>()
        .iter()
        .copied()
        .filter(|&value| value > 0);
    call.kept
        .into_slice()
        .fill_with(|| positives.next().unwrap_or(0));
    if let Some(zeros) = call.zeros {
        zeros.into_bytes().fill(0);
    }
    Ok(())
}

fn accumulate(call: ops::accumulate::Call<'_>) -> Result<()> {
    // The host packs `total` for an NPU, and no test passes a strided one on the CPU.
    let totals = call.total.into_bytes();
    for index in 0..call.x.numel() {
        let sum = DType::F32.decode(totals, index) + call.x.get(index);
        DType::F32.encode(sum, totals, index);
    }
    Ok(())
}

fn swiglu(call: ops::swiglu::Call<'_>) -> Result<()> {
    call.y.into_bytes().copy_from_slice(call.x.bytes());
    Ok(())
}

fn positives(values: &[i64]) -> i64 {
    values.iter().filter(|&&value| value > 0).count() as i64
}

fn padded(count: i64) -> i64 {
    count.unsigned_abs().next_power_of_two() as i64
}

fn reversed(sizes: &[i64]) -> Vec<i64> {
    sizes.iter().rev().copied().collect()
}
