//! Matching a tensor against `T[*rows, D]`.

use super::{Cause, Context, Evaluated, MAX_RANK, OF_RANK, Operand, Violation, either, size};
use crate::model::DType;

/// An argument that holds tensors: one or a list, and perhaps optional.
pub trait Tensors<'a>: Copy {
    type Tensor: Operand + 'a;

    /// None if it is absent.
    fn each(self) -> &'a [Self::Tensor];
}

impl<'a, T: Operand> Tensors<'a> for &'a T {
    type Tensor = T;

    #[inline(always)]
    fn each(self) -> &'a [T] {
        std::slice::from_ref(self)
    }
}

impl<'a, T: Operand> Tensors<'a> for &'a [T] {
    type Tensor = T;

    #[inline(always)]
    fn each(self) -> &'a [T] {
        self
    }
}

impl<'a, A: Tensors<'a>> Tensors<'a> for Option<A> {
    type Tensor = A::Tensor;

    #[inline(always)]
    fn each(self) -> &'a [A::Tensor] {
        match self {
            Some(tensors) => tensors.each(),
            None => &[],
        }
    }
}

/// How many axes an item of a pattern takes. At most one in a pattern is a range.
#[derive(Clone, Copy)]
pub enum Span {
    One,
    Exactly(i64),
    Between(usize, usize),
    Any,
}

impl Span {
    #[inline]
    fn bounds(self) -> (usize, usize) {
        match self {
            Self::One => (1, 1),
            Self::Exactly(rank) => {
                let rank =
                    usize::try_from(rank).map_or(MAX_RANK + 1, |rank| rank.min(MAX_RANK + 1));
                (rank, rank)
            }
            Self::Between(least, most) => (least, most),
            Self::Any => (0, MAX_RANK),
        }
    }
}

/// The tensor's dtype, if it is one of `choices`.
#[inline]
fn dtype_among(
    cx: &Context,
    tensor: &impl Operand,
    choices: &[DType],
    name: &'static str,
) -> Evaluated<DType> {
    let dtype = cx.narrowed(tensor.dtype());
    if choices.contains(&dtype) {
        Ok(dtype)
    } else {
        Err(wrong_dtype(tensor, choices, name))
    }
}

/// The dtype that all `tensors` share, which is one of `choices`; `None` if there are no tensors.
#[inline(always)]
pub fn shared_dtype<'a>(
    cx: &Context,
    tensors: impl Tensors<'a>,
    choices: &[DType],
    name: &'static str,
) -> Evaluated<Option<DType>> {
    let Some((first, others)) = tensors.each().split_first() else {
        return Ok(None);
    };
    let dtype = dtype_among(cx, first, choices, name)?;
    expect_dtype(cx, others, dtype, name)?;
    Ok(Some(dtype))
}

/// The value of a dtype variable. Without tensors it is the first choice.
#[inline(always)]
pub fn bind_dtype<'a>(
    cx: &Context,
    tensors: impl Tensors<'a>,
    choices: &[DType],
    name: &'static str,
) -> Evaluated<DType> {
    Ok(shared_dtype(cx, tensors, choices, name)?.unwrap_or(choices[0]))
}

/// As [`bind_dtype`], for tensors that may each have another of the `choices`. The first one counts.
pub fn bind_mixed_dtype<'a>(
    cx: &Context,
    tensors: impl Tensors<'a>,
    choices: &[DType],
    name: &'static str,
) -> Evaluated<DType> {
    let mut first = None;
    for tensor in tensors.each() {
        first = first.or(Some(dtype_among(cx, tensor, choices, name)?));
    }
    Ok(first.unwrap_or(choices[0]))
}

#[inline(always)]
pub fn expect_dtype<'a>(
    cx: &Context,
    tensors: impl Tensors<'a>,
    dtype: DType,
    name: &'static str,
) -> Evaluated<()> {
    for tensor in tensors.each() {
        dtype_among(cx, tensor, &[dtype], name)?;
    }
    Ok(())
}

#[cold]
fn wrong_dtype(tensor: &impl Operand, choices: &[DType], argument: &'static str) -> Violation {
    let distinct = choices
        .iter()
        .enumerate()
        .filter(|(position, dtype)| !choices[..*position].contains(dtype));
    Cause::WrongDType {
        argument,
        expected: distinct.map(|(_, dtype)| *dtype).collect(),
        actual: tensor.dtype(),
    }
    .into()
}

/// Cuts a shape into the items of its pattern. Those of an absent tensor are empty.
#[inline(always)]
pub fn split<'a, const N: usize>(
    tensor: impl Tensors<'a>,
    spans: [Span; N],
    name: &'static str,
    pattern: &str,
) -> Evaluated<[&'a [i64]; N]> {
    let mut items = [&[][..]; N];
    if let [tensor] = tensor.each()
        && !split_into(tensor.sizes(), &spans, &mut items)
    {
        return Err(wrong_rank(tensor, &[(pattern, ranks(&spans))], name));
    }
    Ok(items)
}

/// [`split`], for a pattern that has no group.
#[inline(always)]
pub fn sizes<'a, const N: usize>(
    tensor: impl Tensors<'a>,
    name: &'static str,
    pattern: &str,
) -> Evaluated<[i64; N]> {
    Ok(split(tensor, [Span::One; N], name, pattern)?.map(size))
}

/// Tells whether the rank fits.
#[inline(always)]
pub(super) fn split_into<'a>(sizes: &'a [i64], spans: &[Span], items: &mut [&'a [i64]]) -> bool {
    let (least, most) = ranks(spans);
    if !(least..=most).contains(&sizes.len()) {
        return false;
    }
    let spare = sizes.len() - least;
    let mut rest = sizes;
    for (item, span) in items.iter_mut().zip(spans) {
        let (least, most) = span.bounds();
        (*item, rest) = rest.split_at(most.min(least + spare));
    }
    true
}

/// The least and the greatest rank that `spans` fit.
#[inline(always)]
pub(super) fn ranks(spans: &[Span]) -> (usize, usize) {
    let bounds = spans.iter().map(|span| span.bounds());
    bounds.fold((0, 0), |sum, bound| (sum.0 + bound.0, sum.1 + bound.1))
}

#[cold]
pub(super) fn wrong_rank(
    tensor: &impl Operand,
    patterns: &[(&str, (usize, usize))],
    argument: &'static str,
) -> Violation {
    let describe = |&(pattern, (least, most)): &(&str, (usize, usize))| match most.min(MAX_RANK) {
        most if most <= least => format!("{pattern}, {OF_RANK} {least}"),
        most => format!("{pattern}, {OF_RANK} {least} to {most}"),
    };
    let expected = patterns
        .iter()
        .map(describe)
        .collect::<Vec<_>>()
        .join(", or ");
    Cause::WrongShape {
        argument,
        expected,
        actual: tensor.sizes().into(),
    }
    .into()
}

#[inline(always)]
pub(super) fn fits(tensor: &impl Operand, parts: &[&[i64]]) -> bool {
    // Plain loops unroll over a pattern's parts, where iterator adapters stay calls.
    let mut rest = tensor.sizes();
    for part in parts {
        let Some((sizes, after)) = rest.split_at_checked(part.len()) else {
            return false;
        };
        for (size, expected) in sizes.iter().zip(*part) {
            if size != expected {
                return false;
            }
        }
        rest = after;
    }
    rest.is_empty()
}

/// The tensor, if it is given, must have one of the shapes, which the spec has `written` so.
#[inline(always)]
pub fn shape_among<'a>(
    tensor: impl Tensors<'a>,
    choices: &[&[&[i64]]],
    name: &'static str,
    written: &str,
) -> Evaluated<()> {
    let [tensor] = tensor.each() else {
        return Ok(());
    };
    for parts in choices {
        if fits(tensor, parts) {
            return Ok(());
        }
    }
    Err(fits_none(tensor, choices, name, written))
}

/// The tensor, if it is given, must have this dtype and shape.
#[inline(always)]
pub fn expect<'a>(
    cx: &Context,
    tensor: impl Tensors<'a>,
    dtype: DType,
    parts: &[&[i64]],
    name: &'static str,
    written: &str,
) -> Evaluated<()> {
    expect_dtype(cx, tensor, dtype, name)?;
    shape_among(tensor, &[parts], name, written)
}

#[cold]
fn fits_none(
    tensor: &impl Operand,
    choices: &[&[&[i64]]],
    name: &'static str,
    written: &str,
) -> Violation {
    let shapes: Vec<_> = choices.iter().map(|parts| parts.concat()).collect();
    wrong_shape(tensor, &shapes, name, written)
}

#[cold]
pub(super) fn wrong_shape(
    tensor: &impl Operand,
    shapes: &[Vec<i64>],
    argument: &'static str,
    written: &str,
) -> Violation {
    let sizes: Vec<_> = shapes.iter().map(|shape| format!("{shape:?}")).collect();
    let sizes = either(&sizes);
    let expected = if sizes == written {
        sizes
    } else {
        format!("{written} = {sizes}")
    };
    Cause::WrongShape {
        argument,
        expected,
        actual: tensor.sizes().into(),
    }
    .into()
}
