//! Functions of one real number.

use ascend_ops_kernels::loops::floats;

use crate::Result;
use crate::op::generated::Elementwise;

pub(crate) fn acos(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.acos()))
}

pub(crate) fn asin(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.asin()))
}

pub(crate) fn atan(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.atan()))
}

pub(crate) fn cos(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.cos()))
}

pub(crate) fn cosh(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.cosh()))
}

pub(crate) fn erf(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.erf()))
}

pub(crate) fn erfc(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.erfc()))
}

pub(crate) fn exp(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.exp()))
}

pub(crate) fn expm1(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.exp_m1()))
}

pub(crate) fn log(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.ln()))
}

pub(crate) fn log10(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.log10()))
}

pub(crate) fn log1p(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.ln_1p()))
}

pub(crate) fn log2(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.log2()))
}

pub(crate) fn rsqrt(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| T::ONE / x.sqrt()))
}

pub(crate) fn sin(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.sin()))
}

pub(crate) fn sinh(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.sinh()))
}

pub(crate) fn sqrt(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.sqrt()))
}

pub(crate) fn tan(call: Elementwise<'_>) -> Result<()> {
    call.map(&floats!(|x| x.tan()))
}
