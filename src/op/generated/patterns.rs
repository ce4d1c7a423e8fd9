//! Matching a tensor against `T[*rows, D]`.

use super::{Checked, Context, List, Platforms, Refusal, sizes_of};
use crate::op::OpErrorKind;
use crate::op::error::{OF_RANK, either};
use crate::{DType, MAX_RANK, Tensor};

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
    tensor: &Tensor,
    choices: &[DType],
    name: &'static str,
) -> Checked<DType> {
    let dtype = cx.narrowed(tensor.dtype());
    if choices.contains(&dtype) {
        Ok(dtype)
    } else {
        Err(wrong_dtype(tensor, choices, name))
    }
}

/// As [`dtype_among`], with the choices of those groups that the call's platform is in.
#[inline]
pub fn dtype_by_platform(
    cx: &Context,
    tensor: &Tensor,
    groups: &[(Platforms, &[DType])],
    name: &'static str,
) -> Checked<DType> {
    let groups = groups.iter().filter(|(on, _)| cx.is_on(&[*on]));
    let choices = groups.flat_map(|(_, dtypes)| dtypes.iter().copied());
    if choices.clone().any(|dtype| dtype == tensor.dtype()) {
        Ok(tensor.dtype())
    } else {
        Err(wrong_dtype(tensor, &choices.collect::<Vec<_>>(), name))
    }
}

#[cold]
fn wrong_dtype(tensor: &Tensor, choices: &[DType], argument: &'static str) -> Refusal {
    let distinct = choices
        .iter()
        .enumerate()
        .filter(|(position, dtype)| !choices[..*position].contains(dtype));
    OpErrorKind::WrongDType {
        argument,
        expected: distinct.map(|(_, dtype)| *dtype).collect(),
        actual: tensor.dtype(),
    }
    .into()
}

/// Cuts a shape into the items of its pattern. Those of an absent tensor are empty.
#[inline(always)]
pub fn split<'a, const N: usize>(
    tensor: Option<&'a Tensor>,
    spans: [Span; N],
    name: &'static str,
    pattern: &str,
) -> Checked<[List<'a>; N]> {
    let Some(tensor) = tensor else {
        return Ok([List::Borrowed(&[]); N]);
    };
    let bounds = spans.map(Span::bounds);
    let (least, most) = bounds
        .iter()
        .fold((0, 0), |sum, bound| (sum.0 + bound.0, sum.1 + bound.1));
    let mut rest = sizes_of(tensor);
    if !(least..=most).contains(&rest.len()) {
        return Err(wrong_rank(tensor, (least, most), name, pattern));
    }
    let spare = rest.len() - least;
    Ok(bounds.map(|(least, most)| {
        let taken;
        (taken, rest) = rest.split_at(most.min(least + spare));
        List::Borrowed(taken)
    }))
}

#[cold]
fn wrong_rank(
    tensor: &Tensor,
    (least, most): (usize, usize),
    argument: &'static str,
    pattern: &str,
) -> Refusal {
    let expected = match most.min(MAX_RANK) {
        most if most <= least => format!("{pattern}, {OF_RANK} {least}"),
        most => format!("{pattern}, {OF_RANK} {least} to {most}"),
    };
    OpErrorKind::WrongShape {
        argument,
        expected,
        actual: *tensor.layout().shape(),
    }
    .into()
}

#[inline(always)]
pub fn fits(tensor: &Tensor, parts: &[&[i64]]) -> bool {
    // Plain loops unroll over a pattern's parts, where iterator adapters stay calls.
    let mut rest = sizes_of(tensor);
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
    tensor: &Tensor,
    choices: &[&[&[i64]]],
    name: &'static str,
    written: &str,
) -> Checked<()> {
    for parts in choices {
        if fits(tensor, parts) {
            return Ok(());
        }
    }
    Err(wrong_shape(tensor, choices, name, written))
}

#[cold]
fn wrong_shape(
    tensor: &Tensor,
    choices: &[&[&[i64]]],
    argument: &'static str,
    written: &str,
) -> Refusal {
    let sizes = either(
        &choices
            .iter()
            .map(|parts| format!("{:?}", parts.concat()))
            .collect::<Vec<_>>(),
    );
    let expected = if sizes == written {
        sizes
    } else {
        format!("{written} = {sizes}")
    };
    OpErrorKind::WrongShape {
        argument,
        expected,
        actual: *tensor.layout().shape(),
    }
    .into()
}
