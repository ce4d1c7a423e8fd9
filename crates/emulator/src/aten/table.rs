//! Every ATen operator, with CANN's prototype.

use std::ops::{BitAnd, BitOr, BitXor};

use ascend_ops::op::Number::{self, Int};

use super::elementwise::*;
use super::kind;
use super::reduce::*;
use crate::argument::{Arg, Role, unknown_dtype};
use crate::entry_point::{AtenOperator, EntryPoint};
use crate::release::Release;
use crate::status::{ACLNN_NULLPTR, Refusal};

/// Calls `$callback!` with every ATen operator, as `name(parameter: kind, ...), since release => kernel;`.
/// The release is left out for one that 8.1 has.
#[doc(hidden)]
#[macro_export]
macro_rules! for_each_aten_operator {
    ($callback:ident) => { $crate::with_in_place_forms! { $callback
        // The second name is the form that has no `out`, and writes its first tensor.
        [
            aclnnSub aclnnInplaceSub(a, b: Input, alpha: Scalar) -> out => arithmetic(out, [a.into(), b.into(), alpha.into()], |[a, b, k]| a - k * b);
            aclnnSubs aclnnInplaceSubs(a, b: Scalar, alpha: Scalar) -> out => arithmetic(out, [a.into(), b.into(), alpha.into()], |[a, b, k]| a - k * b);
            aclnnMul aclnnInplaceMul(a, b: Input) -> out => arithmetic(out, [a.into(), b.into()], |[a, b]| a * b);
            aclnnMuls aclnnInplaceMuls(a, b: Scalar) -> out => arithmetic(out, [a.into(), b.into()], |[a, b]| a * b);
            aclnnDiv aclnnInplaceDiv(a, b: Input) -> out => arithmetic(out, [a.into(), b.into()], division(0)?);
            aclnnDivs aclnnInplaceDivs(a, b: Scalar) -> out => arithmetic(out, [a.into(), b.into()], division(0)?);
            aclnnDivMod aclnnInplaceDivMod(a, b: Input, mode: Int32) -> out => arithmetic(out, [a.into(), b.into()], division(mode)?);
            aclnnDivMods aclnnInplaceDivMods(a, b: Scalar, mode: Int32) -> out => arithmetic(out, [a.into(), b.into()], division(mode)?);
            aclnnFloorDivide aclnnInplaceFloorDivide(a, b: Input) -> out => arithmetic(out, [a.into(), b.into()], division(2)?);
            aclnnFloorDivides aclnnInplaceFloorDivides(a, b: Scalar) -> out => arithmetic(out, [a.into(), b.into()], division(2)?);
            aclnnRemainderTensorTensor aclnnInplaceRemainderTensorTensor(a, b: Input) -> out => arithmetic(out, [a.into(), b.into()], remainder);
            aclnnRemainderTensorScalar aclnnInplaceRemainderTensorScalar(a, b: Scalar) -> out => arithmetic(out, [a.into(), b.into()], remainder);
            aclnnPowTensorTensor aclnnInplacePowTensorTensor(a, b: Input) -> out => arithmetic(out, [a.into(), b.into()], power);
            aclnnPowTensorScalar aclnnInplacePowTensorScalar(a, b: Scalar) -> out => arithmetic(out, [a.into(), b.into()], power);
            aclnnClampMax aclnnInplaceClampMax(x, high: Scalar) -> out => clamp(out, x, None, Some(high));

            aclnnNeg aclnnInplaceNeg(x) -> out => arithmetic(out, [x.into()], |[x]| -x);
            aclnnRelu aclnnInplaceRelu(x) -> out => clamp(out, x, Some(Int(0)), None);
            aclnnCeil aclnnInplaceCeil(x) -> out => arithmetic(out, [x.into()], |[x]| x.rounded(f64::ceil));
            aclnnFloor aclnnInplaceFloor(x) -> out => arithmetic(out, [x.into()], |[x]| x.rounded(f64::floor));
            aclnnRound aclnnInplaceRound(x) -> out => arithmetic(out, [x.into()], |[x]| x.rounded(f64::round_ties_even));
            aclnnTrunc aclnnInplaceTrunc(x) -> out => arithmetic(out, [x.into()], |[x]| x.rounded(f64::trunc));
            aclnnReciprocal aclnnInplaceReciprocal(x) -> out => real(out, x, f64::recip);
            aclnnSqrt aclnnInplaceSqrt(x) -> out => real(out, x, f64::sqrt);
            aclnnRsqrt aclnnInplaceRsqrt(x) -> out => real(out, x, |x| x.sqrt().recip());
            aclnnExp aclnnInplaceExp(x) -> out => real(out, x, f64::exp);
            aclnnLog aclnnInplaceLog(x) -> out => real(out, x, f64::ln);
            aclnnSin aclnnInplaceSin(x) -> out => real(out, x, f64::sin);
            aclnnCos aclnnInplaceCos(x) -> out => real(out, x, f64::cos);
            aclnnTanh aclnnInplaceTanh(x) -> out => real(out, x, f64::tanh);
            aclnnSigmoid aclnnInplaceSigmoid(x) -> out => real(out, x, |x| 1.0 / (1.0 + (-x).exp()));

            aclnnEqTensor aclnnInplaceEqTensor(a, b: Input) -> out => compare(out, a, b, Number::eq);
            aclnnEqScalar aclnnInplaceEqScalar(a, b: Scalar) -> out => compare(out, a, b, Number::eq);
            aclnnNeTensor aclnnInplaceNeTensor(a, b: Input) -> out => compare(out, a, b, Number::ne);
            aclnnNeScalar aclnnInplaceNeScalar(a, b: Scalar) -> out => compare(out, a, b, Number::ne);
            aclnnLtTensor aclnnInplaceLtTensor(a, b: Input) -> out => compare(out, a, b, Number::lt);
            aclnnLtScalar aclnnInplaceLtScalar(a, b: Scalar) -> out => compare(out, a, b, Number::lt);
            aclnnLeTensor aclnnInplaceLeTensor(a, b: Input) -> out => compare(out, a, b, Number::le);
            aclnnLeScalar aclnnInplaceLeScalar(a, b: Scalar) -> out => compare(out, a, b, Number::le);
            aclnnGtTensor aclnnInplaceGtTensor(a, b: Input) -> out => compare(out, a, b, Number::gt);
            aclnnGtScalar aclnnInplaceGtScalar(a, b: Scalar) -> out => compare(out, a, b, Number::gt);
            aclnnGeTensor aclnnInplaceGeTensor(a, b: Input) -> out => compare(out, a, b, Number::ge);
            aclnnGeScalar aclnnInplaceGeScalar(a, b: Scalar) -> out => compare(out, a, b, Number::ge);

            aclnnLogicalNot aclnnInplaceLogicalNot(x) -> out => map(out, [x.into()], |[x]| (!x.is_true()).into());
            aclnnLogicalAnd aclnnInplaceLogicalAnd(a, b: Input) -> out => map(out, [a.into(), b.into()], |[a, b]| (a.is_true() && b.is_true()).into());
            aclnnLogicalOr aclnnInplaceLogicalOr(a, b: Input) -> out => map(out, [a.into(), b.into()], |[a, b]| (a.is_true() || b.is_true()).into());
            aclnnBitwiseAndTensor aclnnInplaceBitwiseAndTensor(a, b: Input) -> out => bitwise(out, a, b, i128::bitand);
            aclnnBitwiseAndScalar aclnnInplaceBitwiseAndScalar(a, b: Scalar) -> out => bitwise(out, a, b, i128::bitand);
            aclnnBitwiseOrTensor aclnnInplaceBitwiseOrTensor(a, b: Input) -> out => bitwise(out, a, b, i128::bitor);
            aclnnBitwiseOrScalar aclnnInplaceBitwiseOrScalar(a, b: Scalar) -> out => bitwise(out, a, b, i128::bitor);
            aclnnBitwiseXorTensor aclnnInplaceBitwiseXorTensor(a, b: Input) -> out => bitwise(out, a, b, i128::bitxor);
            aclnnBitwiseXorScalar aclnnInplaceBitwiseXorScalar(a, b: Scalar) -> out => bitwise(out, a, b, i128::bitxor);
        ]

        aclnnRsub(a: Input, b: Input, alpha: Scalar, out: Output) => arithmetic(out, [a.into(), b.into(), alpha.into()], |[a, b, k]| b - k * a);
        aclnnRsubs(a: Input, b: Scalar, alpha: Scalar, out: Output) => arithmetic(out, [a.into(), b.into(), alpha.into()], |[a, b, k]| b - k * a);
        aclnnPowScalarTensor(a: Scalar, b: Input, out: Output) => arithmetic(out, [a.into(), b.into()], power);
        aclnnMaximum(a: Input, b: Input, out: Output) => arithmetic(out, [a.into(), b.into()], |[a, b]| a.max(b));
        aclnnMinimum(a: Input, b: Input, out: Output) => arithmetic(out, [a.into(), b.into()], |[a, b]| a.min(b));
        aclnnClamp(x: Input, low: MaybeScalar, high: MaybeScalar, out: Output) => clamp(out, x, low, high);
        aclnnClampMin(x: Input, low: Scalar, out: Output) => clamp(out, x, Some(low), None);
        aclnnAbs(x: Input, out: Output) => arithmetic(out, [x.into()], |[x]| x.abs());
        aclnnSign(x: Input, out: Output) => arithmetic(out, [x.into()], |[x]| Number::from(x > Int(0)) - (x < Int(0)).into());
        aclnnSilu(x: Input, out: Output) => real(out, x, |x| x / (1.0 + (-x).exp()));
        aclnnSWhere(condition: Input, a: Input, b: Input, out: Output) => map(out, [condition.into(), a.into(), b.into()], |[c, a, b]| if c.is_true() { a } else { b });
        aclnnInplaceMaskedFillScalar(x: Output, mask: Input, value: Scalar) => map(x, [mask.into(), x.into()], move |[c, x]| if c.is_true() { value } else { x });
        aclnnIsFinite(x: Input, out: Output) => map(out, [x.into()], |[x]| x.float().is_finite().into());
        aclnnIsClose(a: Input, b: Input, rtol: Double, atol: Double, equal_nan: Bool, out: Output) => map(out, [a.into(), b.into()], move |pair| is_close(pair, rtol, atol, equal_nan));
        aclnnEqual(a: Input, b: Input, out: Output) => equal(out, a, b);
        aclnnLogicalXor(a: Input, b: Input, out: Output) => map(out, [a.into(), b.into()], |[a, b]| (a.is_true() != b.is_true()).into());
        aclnnLeftShift(a: Input, b: Input, out: Output), since V9_0 => bitwise(out, a, b, |a, b| a << b.clamp(0, 64));
        aclnnLeftShifts(a: Input, b: Scalar, out: Output), since V9_0 => bitwise(out, a, b, |a, b| a << b.clamp(0, 64));
        aclnnRightShift(a: Input, b: Input, out: Output), since V8_5 => bitwise(out, a, b, |a, b| a >> b.clamp(0, 64));
        aclnnBitwiseNot(x: Input, out: Output) => bitwise(out, x, Int(-1).cast(x.dtype), i128::bitxor);
    } };
}

/// Spells out both forms of the bracketed rows.
#[doc(hidden)]
#[macro_export]
macro_rules! with_in_place_forms {
    (
        $callback:ident
        [$($name:ident $in_place:ident($first:ident $(, $param:ident: $kind:ident)*) -> $out:ident => $kernel:expr;)*]
        $($others:tt)*
    ) => { $callback! {
        $(
            $name($first: Input, $($param: $kind,)* $out: Output) => $kernel;
            $in_place($first: Output $(, $param: $kind)*) => { let $out = $first; $kernel };
        )*
        $($others)*
    } };
}

macro_rules! role {
    (Output) => {
        Role::Output
    };
    ($other:ident) => {
        Role::Input
    };
}

macro_rules! define {
    ($($name:ident($($param:ident: $kind:ident),*) $(, since $release:ident)? => $kernel:expr;)*) => {
        pub(crate) static ENTRIES: &[&EntryPoint] = &[$(
            crate::entry_point!($name($($param: kind::$kind),*), of_aten(AtenOperator {
                params: &[$((stringify!($param), role!($kind))),*],
                since: [$(Release::$release,)? Release::V8_1][0],
                prepare: |args| {
                    let mut args = args.iter();
                    $(let $param = required(args.next(), kind::$kind, stringify!($param))?;)*
                    $kernel
                },
            }))
        ),*];
    };
}

for_each_aten_operator!(define);

fn required<'a, T>(
    arg: Option<&'a Arg>,
    read: fn(&'a Arg) -> Option<T>,
    name: &str,
) -> Result<T, Refusal> {
    arg.and_then(read).ok_or_else(|| match arg {
        Some(Arg::Int(code)) => unknown_dtype(*code as i32),
        _ => Refusal::new(ACLNN_NULLPTR, format!("`{name}` is required")),
    })
}
