//! Logic, bits and masks.

use crate::op::Number::{self, Int};

pub(crate) fn bitwise_and(left: Number, right: Number) -> Number {
    Int(left.int() & right.int())
}

pub(crate) fn bitwise_or(left: Number, right: Number) -> Number {
    Int(left.int() | right.int())
}

pub(crate) fn bitwise_xor(left: Number, right: Number) -> Number {
    Int(left.int() ^ right.int())
}

pub(crate) fn bitwise_left_shift(x: Number, count: Number) -> Number {
    Int(x.int() << places(count))
}

pub(crate) fn bitwise_right_shift(x: Number, count: Number) -> Number {
    Int(x.int() >> places(count))
}

/// 64 places leave no bit of any dtype.
fn places(count: Number) -> i128 {
    match count.int() {
        places @ 0..64 => places,
        _ => 64,
    }
}

pub(crate) fn logical_not(x: Number) -> bool {
    !x.is_true()
}

pub(crate) fn select(condition: Number, chosen: Number, other: Number) -> Number {
    if condition.is_true() { chosen } else { other }
}

pub(crate) fn masked_fill(x: Number, mask: Number, value: Number) -> Number {
    select(mask, value, x)
}
