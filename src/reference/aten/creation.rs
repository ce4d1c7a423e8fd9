//! Operators that make values: fills and ranges.

use super::movement::convert_element;
use crate::op::Number::{self, Float, Int};
use crate::{DType, Result, aten};

pub(crate) fn zero_in_place(call: aten::zero_in_place::Call<'_>) -> Result<()> {
    call.self_.update_each(|_, _| Int(0));
    Ok(())
}

pub(crate) fn one_in_place(call: aten::one_in_place::Call<'_>) -> Result<()> {
    call.self_.update_each(|_, _| Int(1));
    Ok(())
}

pub(crate) fn fill_in_place(call: aten::fill_in_place::Call<'_>) -> Result<()> {
    call.self_.update_each(|_, _| call.value.into());
    Ok(())
}

pub(crate) fn fill_tensor_in_place(call: aten::fill_tensor_in_place::Call<'_>) -> Result<()> {
    let value = call.value;
    let target = call.self_;
    for at in target.layout.relative_offsets() {
        convert_element(
            (value.dtype, value.bytes, 0),
            (target.dtype, target.bytes, at),
        );
    }
    Ok(())
}

pub(crate) fn arange(mut call: aten::arange::Call<'_>) -> Result<()> {
    // C takes floats for an integer result too. It truncates them first only for i64.
    let [start, step] = [call.start, call.step].map(|given| match call.out.dtype() {
        DType::I64 => Number::from(given).cast(DType::I64),
        _ => given.into(),
    });
    for index in 0..call.out.numel() {
        call.out.set_number(index, start + step * index.into());
    }
    Ok(())
}

pub(crate) fn linspace(mut call: aten::linspace::Call<'_>) -> Result<()> {
    let [start, end] = [call.start, call.end].map(|given| Number::from(given).float());
    let intervals = (call.steps - 1).max(1) as f64;
    for index in 0..call.out.numel() {
        let value = start + (end - start) * index as f64 / intervals;
        call.out.set_number(index, Float(value));
    }
    Ok(())
}

pub(crate) fn eye(mut call: aten::eye::Call<'_>) -> Result<()> {
    let columns = call.m as usize;
    for index in 0..call.out.numel() {
        call.out
            .set_number(index, (index / columns == index % columns).into());
    }
    Ok(())
}
