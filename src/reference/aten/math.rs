//! Functions of one real number.

use crate::op::Number;

pub(crate) fn acos(x: Number) -> f64 {
    x.float().acos()
}

pub(crate) fn asin(x: Number) -> f64 {
    x.float().asin()
}

pub(crate) fn atan(x: Number) -> f64 {
    x.float().atan()
}

pub(crate) fn cos(x: Number) -> f64 {
    x.float().cos()
}

pub(crate) fn cosh(x: Number) -> f64 {
    x.float().cosh()
}

pub(crate) fn erf(x: Number) -> f64 {
    libm::erf(x.float())
}

pub(crate) fn erfc(x: Number) -> f64 {
    libm::erfc(x.float())
}

pub(crate) fn exp(x: Number) -> f64 {
    x.float().exp()
}

pub(crate) fn expm1(x: Number) -> f64 {
    x.float().exp_m1()
}

pub(crate) fn log(x: Number) -> f64 {
    x.float().ln()
}

pub(crate) fn log10(x: Number) -> f64 {
    x.float().log10()
}

pub(crate) fn log1p(x: Number) -> f64 {
    x.float().ln_1p()
}

pub(crate) fn log2(x: Number) -> f64 {
    x.float().log2()
}

pub(crate) fn rsqrt(x: Number) -> f64 {
    1.0 / x.float().sqrt()
}

pub(crate) fn sin(x: Number) -> f64 {
    x.float().sin()
}

pub(crate) fn sinh(x: Number) -> f64 {
    x.float().sinh()
}

pub(crate) fn sqrt(x: Number) -> f64 {
    x.float().sqrt()
}

pub(crate) fn tan(x: Number) -> f64 {
    x.float().tan()
}
