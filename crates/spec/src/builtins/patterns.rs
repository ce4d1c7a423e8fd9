//! Matching a tensor against `T[*rows, D]`.

use super::{Cause, Context, Evaluated, List, MAX_RANK, OF_RANK, Operand, Violation, either};
use crate::model::DType;

/// How many axes an item of a pattern takes. At most one in a pattern is a range.
#[derive(Clone, Copy)]
pub enum Span {
    One,
    Exactly(i64),
    Between(usize, usize),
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
        }
    }
}

/// The tensor's dtype, if it is one of `choices`.
#[inline]
pub fn dtype_among(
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

/// The dtype that all `tensors` share, which is one of `choices`; `otherwise` if there are none.
pub fn shared_dtype<T: Operand>(
    cx: &Context,
    tensors: &[T],
    choices: &[DType],
    otherwise: DType,
    name: &'static str,
) -> Evaluated<DType> {
    let Some((first, others)) = tensors.split_first() else {
        return Ok(otherwise);
    };
    let dtype = dtype_among(cx, first, choices, name)?;
    for tensor in others {
        dtype_among(cx, tensor, &[dtype], name)?;
    }
    Ok(dtype)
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
    tensor: Option<&'a impl Operand>,
    spans: [Span; N],
    name: &'static str,
    pattern: &str,
) -> Evaluated<[List<'a>; N]> {
    let mut items = [List::EMPTY; N];
    if let Some(tensor) = tensor {
        split_into(tensor, &spans, name, pattern, &mut items)?;
    }
    Ok(items)
}

#[inline(always)]
pub fn split_into<'a>(
    tensor: &'a impl Operand,
    spans: &[Span],
    name: &'static str,
    pattern: &str,
    items: &mut [List<'a>],
) -> Evaluated<()> {
    let (least, most) = ranks(spans);
    let mut rest = tensor.sizes();
    if !(least..=most).contains(&rest.len()) {
        return Err(wrong_rank(tensor, &[(pattern, (least, most))], name));
    }
    let spare = rest.len() - least;
    for (item, span) in items.iter_mut().zip(spans) {
        let (least, most) = span.bounds();
        let taken;
        (taken, rest) = rest.split_at(most.min(least + spare));
        *item = List::Borrowed(taken);
    }
    Ok(())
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
pub fn fits(tensor: &impl Operand, parts: &[&[i64]]) -> bool {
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

#[inline(always)]
pub fn shape_among(
    tensor: &impl Operand,
    choices: &[&[&[i64]]],
    name: &'static str,
    written: &str,
) -> Evaluated<()> {
    for parts in choices {
        if fits(tensor, parts) {
            return Ok(());
        }
    }
    Err(fits_none(tensor, choices, name, written))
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
pub(crate) fn wrong_shape(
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
