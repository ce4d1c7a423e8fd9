//! Logic, bits and masks.

use ascend_ops_kernels::loops::{integers, numbers};

use crate::Result;
use crate::op::generated::Elementwise;

pub(crate) fn bitwise_and(call: Elementwise<'_>) -> Result<()> {
    call.map(&integers!(|a, b| a & b))
}

pub(crate) fn bitwise_or(call: Elementwise<'_>) -> Result<()> {
    call.map(&integers!(|a, b| a | b))
}

pub(crate) fn bitwise_xor(call: Elementwise<'_>) -> Result<()> {
    call.map(&integers!(|a, b| a ^ b))
}

pub(crate) fn bitwise_left_shift(call: Elementwise<'_>) -> Result<()> {
    call.map(&integers!(|x, count| x.shift_left(count)))
}

pub(crate) fn bitwise_right_shift(call: Elementwise<'_>) -> Result<()> {
    call.map(&integers!(|x, count| x.shift_right(count)))
}

pub(crate) fn logical_not(call: Elementwise<'_>) -> Result<()> {
    call.map(&integers!(|x| !x.is_true()))
}

pub(crate) fn select(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|condition, a, b| if condition.is_true() {
        a
    } else {
        b
    }))
}

pub(crate) fn masked_fill(call: Elementwise<'_>) -> Result<()> {
    call.map(&numbers!(|x, mask, value| if mask.is_true() {
        value
    } else {
        x
    }))
}
