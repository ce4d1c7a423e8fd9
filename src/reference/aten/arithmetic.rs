//! Arithmetic on one element of each operand.

use crate::op::Number;

pub(crate) fn add(left: Number, right: Number, alpha: Number) -> Number {
    left + alpha * right
}
