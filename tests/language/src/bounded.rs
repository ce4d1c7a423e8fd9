//! The references of the specs that have `bounded` outputs.

use std::collections::BTreeMap;

use ascend_ops::op::Bounded;
use ascend_ops::{DType, Result};

use crate::ops;

fn fill(output: Bounded<'_>, values: &[f64]) -> Result<()> {
    output.with_size(values.len())?.set_row(0, values);
    Ok(())
}

pub fn nonzero(call: ops::nonzero::Call<'_>) -> Result<()> {
    let found: Vec<_> = (0..call.x.numel())
        .filter(|&at| call.x.get(at) != 0.0)
        .collect();
    let shape = call.x.shape();
    let mut positions = call.positions.with_size(found.len())?;
    for (row, mut rest) in found.into_iter().enumerate() {
        for (axis, size) in shape.iter().enumerate().rev() {
            positions.set(row * shape.len() + axis, (rest % size) as f64);
            rest /= size;
        }
    }
    Ok(())
}

pub fn unique(mut call: ops::unique::Call<'_>) -> Result<()> {
    let mut counts = BTreeMap::new();
    for &value in call.x.slice::<i32>() {
        *counts.entry(value).or_insert(0.0) += 1.0;
    }
    for (at, value) in call.x.slice::<i32>().iter().enumerate() {
        call.inverse.set(at, counts.range(..value).count() as f64);
    }
    let (values, counts): (Vec<f64>, Vec<f64>) = counts
        .into_iter()
        .map(|(value, count)| (f64::from(value), count))
        .unzip();
    fill(call.values, &values)?;
    call.counts.map_or(Ok(()), |output| fill(output, &counts))
}

pub fn partition(call: ops::partition::Call<'_>) -> Result<()> {
    let x = call.x.to_f64();
    let stride = call.total.strides()[0];
    let total = call.total.into_bytes();
    for (at, value) in x.iter().enumerate() {
        DType::F32.encode(
            DType::F32.decode(total, at * stride) + value,
            total,
            at * stride,
        );
    }
    let (negative, others): (Vec<_>, Vec<_>) = x.into_iter().partition(|&value| value < 0.0);
    for (output, values) in [(call.negative, negative), (call.others, others)] {
        output.map_or(Ok(()), |output| fill(output, &values))?;
    }
    Ok(())
}
