//! Operators that fill a tensor with one value.

use ascend_ops_kernels::loops::{cast, fill};

use super::Viewable;
use crate::cpu::cpu;
use crate::op::Number::Int;
use crate::{Result, aten};

pub(crate) fn zero_in_place(call: aten::zero_in_place::Call<'_>) -> Result<()> {
    Ok(fill(cpu(call.parallel)?, Int(0), call.self_.view()?)?)
}

pub(crate) fn one_in_place(call: aten::one_in_place::Call<'_>) -> Result<()> {
    Ok(fill(cpu(call.parallel)?, Int(1), call.self_.view()?)?)
}

pub(crate) fn fill_in_place(call: aten::fill_in_place::Call<'_>) -> Result<()> {
    Ok(fill(
        cpu(call.parallel)?,
        call.value.into(),
        call.self_.view()?,
    )?)
}

pub(crate) fn fill_tensor_in_place(call: aten::fill_tensor_in_place::Call<'_>) -> Result<()> {
    let value = call.value.view()?.with_unit_axes(&[])?;
    Ok(cast(cpu(call.parallel)?, value, call.self_.view()?)?)
}
