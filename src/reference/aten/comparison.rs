//! Comparisons, and tests of one element.

use ascend_ops_spec::builtins::promote;

use crate::op::Number;
use crate::{Result, aten};

pub(crate) fn eq(left: Number, right: Number) -> bool {
    left == right
}

pub(crate) fn ne(left: Number, right: Number) -> bool {
    left != right
}

pub(crate) fn lt(left: Number, right: Number) -> bool {
    left < right
}

pub(crate) fn le(left: Number, right: Number) -> bool {
    left <= right
}

pub(crate) fn gt(left: Number, right: Number) -> bool {
    left > right
}

pub(crate) fn ge(left: Number, right: Number) -> bool {
    left >= right
}

pub(crate) fn isfinite(x: Number) -> bool {
    x.float().is_finite()
}

pub(crate) fn isinf(x: Number) -> bool {
    x.float().is_infinite()
}

pub(crate) fn isclose(left: Number, right: Number, rtol: f64, atol: f64, equal_nan: bool) -> bool {
    let gap = (left.float() - right.float()).abs();
    let is_near = gap.is_finite() && gap <= atol + rtol * right.abs().float();
    left == right || is_near || equal_nan && left.is_nan() && right.is_nan()
}

pub(crate) fn equal(mut call: aten::equal::Call<'_>) -> Result<()> {
    let left = call.self_;
    let right = call.other;
    let common = promote(left.dtype().into(), right.dtype().into()).expect("the spec requires one");
    let agree = |index| left.number(index).cast(common) == right.number(index).cast(common);
    let is_equal = left.shape() == right.shape() && (0..left.numel()).all(agree);
    call.out.set_number(0, is_equal.into());
    Ok(())
}
