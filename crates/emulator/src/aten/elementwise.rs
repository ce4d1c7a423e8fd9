//! Operators that compute each element from the same element of their broadcast inputs.

use ascend_ops::DType;
use ascend_ops::op::Number::{self, Float, Int};

use super::accessor::{Accessor, common_float, expanded, require_real};
use super::checks::{broadcast, expect_shape, kernel, require};
use crate::argument::View;
use crate::entry_point::Kernel;
use crate::status::{Outcome, Refusal};

#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Tensor(&'a View),
    Scalar(Number),
}

impl<'a> From<&'a View> for Operand<'a> {
    fn from(view: &'a View) -> Self {
        Self::Tensor(view)
    }
}

impl From<Number> for Operand<'_> {
    fn from(value: Number) -> Self {
        Self::Scalar(value)
    }
}

fn tensors<'a>(operands: &[Operand<'a>]) -> impl Iterator<Item = &'a View> + Clone {
    operands.iter().filter_map(|operand| match operand {
        Operand::Tensor(view) => Some(*view),
        Operand::Scalar(_) => None,
    })
}

/// `out = f(operands)`, converted to the output's dtype.
pub(super) fn map<'a, const N: usize>(
    out: &'a View,
    operands: [Operand<'a>; N],
    f: impl Fn([Number; N]) -> Number + 'a,
) -> Outcome<Kernel<'a>> {
    require_real(tensors(&operands).chain([out]))?;
    let shape = broadcast(tensors(&operands).map(View::shape))?;
    expect_shape(out, &shape)?;
    kernel(move |heap| {
        let target = Accessor::new(out, heap)?;
        let mut values = [Int(0); N];
        let mut sources = Vec::new();
        for (position, operand) in operands.into_iter().enumerate() {
            match operand {
                Operand::Tensor(view) => sources.push((
                    position,
                    Accessor::new(view, heap)?,
                    expanded(view, &shape)?.offsets(),
                )),
                Operand::Scalar(value) => values[position] = value,
            }
        }
        for offset in out.layout.offsets() {
            for (position, accessor, offsets) in &mut sources {
                values[*position] = accessor.get(offsets.next().unwrap_or_default());
            }
            target.set(offset, f(values));
        }
        Ok(())
    })
}

/// As `map`. Float scalars have the precision of the sum, and no float result goes into integers.
pub(super) fn arithmetic<'a, const N: usize>(
    out: &'a View,
    operands: [Operand<'a>; N],
    f: impl Fn([Number; N]) -> Number + 'a,
) -> Outcome<Kernel<'a>> {
    let is_float = common_float(tensors(&operands)).is_some();
    require(out.dtype.is_float() || !is_float, || {
        format!("a float result cannot be stored as {}", out.dtype)
    })?;
    let narrowed = operands.map(|operand| match operand {
        Operand::Scalar(value @ Float(_)) if out.dtype != DType::F64 => {
            Operand::Scalar(value.cast(DType::F32))
        }
        _ => operand,
    });
    map(out, narrowed, f)
}

/// A function of one real number.
pub(super) fn real<'a>(out: &'a View, x: &'a View, f: fn(f64) -> f64) -> Outcome<Kernel<'a>> {
    arithmetic(out, [x.into()], move |[x]| Float(f(x.float())))
}

pub(super) fn bitwise<'a>(
    out: &'a View,
    a: &'a View,
    b: impl Into<Operand<'a>>,
    f: fn(i128, i128) -> i128,
) -> Outcome<Kernel<'a>> {
    let operands = [a.into(), b.into()];
    require(common_float(tensors(&operands)).is_none(), || {
        "a bitwise operator takes no floats".into()
    })?;
    map(out, operands, move |[a, b]| Int(f(a.int(), b.int())))
}

/// Compares in the promoted dtype, so that an f32 of 0.1 equals the scalar 0.1.
pub(super) fn compare<'a>(
    out: &'a View,
    a: &'a View,
    b: impl Into<Operand<'a>>,
    f: fn(&Number, &Number) -> bool,
) -> Outcome<Kernel<'a>> {
    let operands = [a.into(), b.into()];
    let float_scalar = matches!(operands[1], Operand::Scalar(Float(_))).then_some(DType::F32);
    let common = common_float(tensors(&operands)).or(float_scalar);
    let casts = operands.map(|operand| {
        common.filter(|dtype| !matches!(operand, Operand::Tensor(view) if view.dtype == *dtype))
    });
    map(out, operands, move |values| {
        let [a, b] =
            [0, 1].map(|side| casts[side].map_or(values[side], |dtype| values[side].cast(dtype)));
        f(&a, &b).into()
    })
}

/// Copies `source`, broadcast and converted.
pub(super) fn division(mode: i64) -> Outcome<fn([Number; 2]) -> Number> {
    Ok(match mode {
        0 => |[a, b]| Float(a.float() / b.float()),
        1 => |[a, b]| {
            a.combine(
                b,
                |a, b| a.checked_div(b).unwrap_or(-1),
                |a, b| (a / b).trunc(),
            )
        },
        2 => |[a, b]| {
            let ints = |a: i128, b| {
                (a - remainder([Int(a), Int(b)]).int())
                    .checked_div(b)
                    .unwrap_or(-1)
            };
            let floats = |a: f64, b| {
                if b == 0.0 {
                    a / b
                } else {
                    ((a - remainder([Float(a), Float(b)]).float()) / b).round()
                }
            };
            a.combine(b, ints, floats)
        },
        _ => {
            return Err(Refusal::invalid(format!(
                "there is no rounding mode {mode}"
            )));
        }
    })
}

/// The remainder with the divisor's sign.
pub(super) fn remainder([a, b]: [Number; 2]) -> Number {
    let rest = a.combine(b, |a, b| a.checked_rem(b).unwrap_or(a), |a, b| a % b);
    if rest.is_true() && (rest < Int(0)) != (b < Int(0)) {
        rest + b
    } else {
        rest
    }
}

pub(super) fn power([base, exponent]: [Number; 2]) -> Number {
    let ints = |base: i128, exponent: i128| {
        u32::try_from(exponent).map_or_else(
            |_| (base as f64).powf(exponent as f64) as i128,
            |exponent| base.wrapping_pow(exponent),
        )
    };
    base.combine(exponent, ints, f64::powf)
}

pub(super) fn clamp<'a>(
    out: &'a View,
    x: &'a View,
    low: Option<Number>,
    high: Option<Number>,
) -> Outcome<Kernel<'a>> {
    require(low.is_some() || high.is_some(), || {
        "both bounds are null".into()
    })?;
    arithmetic(out, [x.into()], move |[x]| {
        let raised = low.map_or(x, |low| x.max(low));
        high.map_or(raised, |high| raised.min(high))
    })
}

pub(super) fn is_close(
    [a, b]: [Number; 2],
    relative: f64,
    absolute: f64,
    equal_nan: bool,
) -> Number {
    let gap = (a.float() - b.float()).abs();
    let near = gap.is_finite() && gap <= absolute + relative * b.float().abs();
    (a == b || near || equal_nan && a.is_nan() && b.is_nan()).into()
}
