//! The functions on dtypes that specs can call. Promotion follows PyTorch.

use super::{Context, Evaluated, Operand, Val, Violation};
use crate::model::DType;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Category {
    Bool,
    Integer,
    Float,
    Complex,
}

fn category(dtype: DType) -> Category {
    match dtype {
        DType::Bool => Category::Bool,
        DType::Complex64 | DType::Complex128 => Category::Complex,
        _ if dtype.is_float() => Category::Float,
        _ => Category::Integer,
    }
}

#[inline]
pub fn dtype(cx: &Context, tensor: &impl Operand) -> Evaluated<DType> {
    Ok(cx.narrowed(tensor.dtype()))
}

/// The dtype that PyTorch gives a number: `bool`, `i64`, `f32` or `c64`.
#[inline]
pub fn dtype_of_scalar<'a, T: Operand + 'a>(
    _: &Context,
    scalar: impl Into<Val<'a, T>>,
) -> Evaluated<DType> {
    Ok(match scalar.into() {
        Val::Bool(_) => DType::Bool,
        Val::Int(_) => DType::I64,
        Val::Complex(..) => DType::Complex64,
        _ => DType::F32,
    })
}

/// The same for the numbers of a list, which are all of one kind.
#[inline]
pub fn dtype_of_scalars<'a, T: Operand + 'a>(
    _: &Context,
    scalars: impl Into<Val<'a, T>>,
) -> Evaluated<DType> {
    Ok(match scalars.into() {
        Val::Bools(_) => DType::Bool,
        Val::Ints(_) => DType::I64,
        _ => DType::F32,
    })
}

#[inline]
pub fn is_complex(dtype: DType) -> Evaluated<bool> {
    Ok(dtype.is_complex())
}

/// Whether a result may be stored as `to`: in its own category or a higher one. PyTorch's
/// `can_cast` and CANN's `CanCast` agree.
#[inline]
pub fn can_cast(from: DType, to: DType) -> Evaluated<bool> {
    Ok(category(from) <= category(to))
}

#[inline]
pub fn is_float(dtype: DType) -> Evaluated<bool> {
    Ok(dtype.is_float())
}

/// `bool` is not one.
#[inline]
pub fn is_integer(dtype: DType) -> Evaluated<bool> {
    Ok(category(dtype) == Category::Integer)
}

#[inline]
pub fn acl_code(dtype: DType) -> Evaluated<i64> {
    Ok(dtype.to_acl().into())
}

#[inline]
pub fn promote(first: DType, second: DType) -> Evaluated<DType> {
    use DType::*;
    let mut pair = [first, second];
    pair.sort_by_key(|&dtype| (category(dtype), dtype.bits(), dtype));
    Ok(match pair {
        [lower, higher] if lower == higher => lower,
        [U16 | U32 | U64, higher @ (F16 | BF16 | F32 | F64)] => higher,
        _ if pair
            .iter()
            .any(|dtype| matches!(dtype, U16 | U32 | U64 | Int4 | F8E4M3 | F8E5M2)) =>
        {
            return Err(no_common_dtype(first, second));
        }
        [U8, I8] => I16,
        [F16, BF16] => F32,
        [F64, Complex64] => Complex128,
        [_, higher] => higher,
    })
}

/// CANN's `PromoteType`, which pairs an unsigned integer of over 8 bits with no other real dtype.
pub fn cann_promote(first: DType, second: DType) -> Evaluated<DType> {
    use DType::*;
    match [first, second] {
        _ if first == second => Ok(first),
        [U64, Complex64] | [Complex64, U64] => Ok(Complex128),
        [U16 | U32 | U64, other] | [other, U16 | U32 | U64] => {
            if other.is_complex() {
                Ok(other)
            } else {
                Err(no_common_dtype(first, second))
            }
        }
        _ => promote(first, second),
    }
}

#[cold]
fn no_common_dtype(first: DType, second: DType) -> Violation {
    Violation::rule(format!("{first} and {second} have no common dtype"))
}

/// A rank-0 tensor or a number counts only if it is of a higher category than the other operand.
fn with_weaker(strong: DType, weak: DType) -> DType {
    match (category(strong), category(weak)) {
        (Category::Float, Category::Complex) if strong == DType::F64 => DType::Complex128,
        (Category::Float, Category::Complex) => DType::Complex64,
        (own, other) if other > own => weak,
        _ => strong,
    }
}

#[inline]
pub fn result_type_of<'a, T: Operand + 'a>(
    cx: &Context,
    tensors: impl IntoIterator<Item = &'a T>,
) -> Evaluated<DType> {
    let mut strong = None;
    let mut weak = None;
    for tensor in tensors {
        let dtype = dtype(cx, tensor)?;
        let common = if tensor.sizes().is_empty() {
            &mut weak
        } else {
            &mut strong
        };
        *common = Some(promote(common.unwrap_or(dtype), dtype)?);
    }
    match (strong, weak) {
        (Some(strong), Some(weak)) => Ok(with_weaker(strong, weak)),
        (Some(only), None) | (None, Some(only)) => Ok(only),
        (None, None) => Err(Violation::rule(
            "an empty list of tensors has no dtype".to_owned(),
        )),
    }
}

#[inline]
pub fn result_type<T: Operand>(cx: &Context, first: &T, second: &T) -> Evaluated<DType> {
    result_type_of(cx, [first, second])
}

#[inline]
pub fn result_type_of_three<T: Operand>(cx: &Context, a: &T, b: &T, c: &T) -> Evaluated<DType> {
    result_type_of(cx, [a, b, c])
}

#[inline]
pub fn result_type_with_scalar<'a, T: Operand + 'a>(
    cx: &Context,
    tensor: &T,
    scalar: impl Into<Val<'a, T>>,
) -> Evaluated<DType> {
    Ok(with_weaker(
        dtype(cx, tensor)?,
        dtype_of_scalar(cx, scalar)?,
    ))
}

#[inline]
pub fn result_type_with_scalars<'a, T: Operand + 'a>(
    cx: &Context,
    tensor: &T,
    scalars: impl Into<Val<'a, T>>,
) -> Evaluated<DType> {
    Ok(with_weaker(
        dtype(cx, tensor)?,
        dtype_of_scalars(cx, scalars)?,
    ))
}
