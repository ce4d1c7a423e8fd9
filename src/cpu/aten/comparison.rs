//! Comparisons, and tests of one element.

use ascend_ops_kernels::loops::{Function, MIN, Reduction, fill, floats, integers, numbers};
use ascend_ops_spec::builtins::promote;

use super::{Viewable, axes};
use crate::cpu::cpu;
use crate::op::generated::Elementwise;
use crate::{Result, aten};

pub(crate) fn eq(call: Elementwise<'_>) -> Result<()> {
    call.map(&equality())
}

fn equality() -> Function<'static> {
    numbers!(|a, b| a == b)
}

pub(crate) fn ne(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b| a != b))
}

pub(crate) fn lt(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b| a < b))
}

pub(crate) fn le(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b| a <= b))
}

pub(crate) fn gt(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b| a > b))
}

pub(crate) fn ge(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|a, b| a >= b))
}

pub(crate) fn isfinite(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.is_finite()).or(integers!(|_x| true)))
}

pub(crate) fn isinf(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.abs() == T::HIGHEST).or(integers!(|_x| false)))
}

pub(crate) fn isclose(call: Elementwise<'_>, rtol: f64, atol: f64, equal_nan: bool) -> Result<()> {
    call.map(&numbers!(|a, b| {
        let gap = (a.to_f64() - b.to_f64()).abs();
        let is_near = gap.is_finite() & (gap <= atol + rtol * b.to_f64().abs());
        (a == b) | is_near | (equal_nan & a.is_nan() & b.is_nan())
    }))
}

pub(crate) fn equal(call: aten::equal::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let out = call.out.view()?;
    let left = call.self_;
    let right = call.other;
    if left.shape() != right.shape() {
        return Ok(fill(cpu, false.into(), out)?);
    }
    let common = promote(left.dtype().into(), right.dtype().into()).expect("the spec requires one");
    let equality = equality();
    let axes = axes(&[], left.shape().len());
    let all = Reduction {
        before: Some(&equality),
        ..Reduction::new(&MIN, common, &axes)
    };
    Ok(all.run(cpu, left.view()?, &[right.view()?.into()], out)?)
}
