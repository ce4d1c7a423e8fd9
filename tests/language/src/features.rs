//! The references of the specs that each show a few keys of format 2.

use ascend_ops::{DType, Result};

use crate::ops;

pub fn shift(mut call: ops::shift::Call<'_>) -> Result<()> {
    for index in 0..call.x.numel() {
        call.y.set(index, call.x.get(index) + call.by as f64);
    }
    Ok(())
}

pub fn decay(mut call: ops::decay_::Call<'_>) -> Result<()> {
    for (index, part) in call.parts.into_iter().enumerate() {
        let length = part.shape()[0];
        let stride = part.strides()[0];
        let bytes = part.into_bytes();
        let mut sum = 0.0;
        for offset in (0..length).map(|element| element * stride) {
            let value = DType::F32.decode(bytes, offset);
            DType::F32.encode(value * call.rate, bytes, offset);
            sum += value;
        }
        call.sums.set(index, sum);
    }
    Ok(())
}

pub fn least(mut call: ops::least::Call<'_>) -> Result<()> {
    let values = call.x.to_f64().into_iter();
    call.value.set(0, values.fold(f64::INFINITY, f64::min));
    Ok(())
}

pub fn greatest(mut call: ops::greatest::Call<'_>) -> Result<()> {
    let values = call.x.to_f64().into_iter();
    call.value.set(0, values.fold(f64::NEG_INFINITY, f64::max));
    Ok(())
}

pub fn negate(mut call: ops::negate::Call<'_>) -> Result<()> {
    for (index, value) in call.x.to_f64().into_iter().enumerate() {
        call.y.set(index, -value);
        if let Some(was_negative) = &mut call.was_negative {
            was_negative.set(index, (value < 0.0).into());
        }
    }
    Ok(())
}

/// It writes every row, so that a test sees what becomes of those beyond `used`.
pub fn take_rows(mut call: ops::take_rows::Call<'_>) -> Result<()> {
    for (row, &index) in call.indices.slice::<i64>().iter().enumerate() {
        let values = [0, 1].map(|column| match usize::try_from(index) {
            Ok(index) => call.table.at(&[index, column]),
            Err(_) => call.table.strides()[column] as f64,
        });
        call.rows.set_row(row, &values);
    }
    Ok(())
}

pub fn times(mut call: ops::times::Call<'_>) -> Result<()> {
    let other = call.other.unwrap_or(call.x);
    for index in 0..call.x.numel() {
        call.y.set(index, call.x.get(index) * other.get(index));
    }
    Ok(())
}

pub fn squares(call: ops::squares::Call<'_>) -> Result<()> {
    for (x, mut y) in call.xs.iter().zip(call.ys) {
        (0..x.numel()).for_each(|index| y.set(index, x.get(index).powi(2)));
    }
    Ok(())
}

pub fn squares_backward(call: ops::squares_backward::Call<'_>) -> Result<()> {
    for ((x, grad_y), mut grad_x) in call.xs.iter().zip(call.grad_ys).zip(call.grad_xs) {
        (0..x.numel()).for_each(|index| grad_x.set(index, 2.0 * x.get(index) * grad_y.get(index)));
    }
    Ok(())
}

pub fn long_lists(call: ops::long_lists::Call<'_>) -> Result<()> {
    let bounds = call.y.into_slice();
    bounds[0] = 0;
    bounds[1..].copy_from_slice(call.ends);
    Ok(())
}
