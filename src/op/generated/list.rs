//! Lists of integers that are copied freely and never allocate.

use std::ops::Deref;

use super::{Checked, Refusal};
use crate::{MAX_RANK, Tensor};

#[derive(Clone, Copy, Debug)]
pub enum List<'a> {
    Borrowed(&'a [i64]),
    Computed(u8, [i64; MAX_RANK]),
}

impl List<'_> {
    /// The size of a single axis, or 0 if its tensor is absent.
    #[inline]
    pub fn size(&self) -> i64 {
        self.first().copied().unwrap_or(0)
    }
}

impl Deref for List<'_> {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        match self {
            Self::Borrowed(list) => list,
            Self::Computed(length, list) => &list[..usize::from(*length)],
        }
    }
}

impl PartialEq for List<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

#[inline]
pub(super) fn sizes_of(tensor: &Tensor) -> &[i64] {
    // A shape's sizes are far below `i64::MAX`, and CANN is 64-bit only.
    bytemuck::cast_slice(tensor.shape())
}

#[inline]
pub(super) fn collect(values: impl IntoIterator<Item = i64>) -> Checked<List<'static>> {
    let (mut list, mut length) = ([0; MAX_RANK], 0);
    for value in values {
        let too_long = || {
            Refusal::rule(format!(
                "a shape would have a rank above the limit of {MAX_RANK}"
            ))
        };
        *list.get_mut(usize::from(length)).ok_or_else(too_long)? = value;
        length += 1;
    }
    Ok(List::Computed(length, list))
}

#[inline]
pub fn join(parts: &[&[i64]]) -> Checked<List<'static>> {
    collect(parts.iter().flat_map(|part| part.iter().copied()))
}

/// `list[from:to]`, as in Python.
#[inline]
pub fn slice(list: &[i64], from: i64, to: i64) -> Checked<List<'static>> {
    let length = list.len() as i64;
    let [from, to] = [from, to]
        .map(|bound| if bound < 0 { bound + length } else { bound }.clamp(0, length) as usize);
    join(&[&list[from..to.max(from)]])
}

/// A negative `position` counts from the end.
#[inline]
pub fn index<'a, T>(list: &'a [T], position: i64, name: &str) -> Checked<&'a T> {
    let length = list.len();
    let wrapped = if position < 0 {
        position + length as i64
    } else {
        position
    };
    let element = usize::try_from(wrapped)
        .ok()
        .and_then(|wrapped| list.get(wrapped));
    element.ok_or_else(|| {
        Refusal::rule(format!(
            "`{name}` has no entry at index {position}: it has {length}"
        ))
    })
}

#[inline]
pub fn copy<T: Copy>(element: &T) -> T {
    *element
}

#[inline]
pub fn contains<T: PartialEq>(list: &[T], element: T) -> bool {
    list.contains(&element)
}

#[inline]
pub fn len<T>(list: &[T]) -> Checked<i64> {
    Ok(list.len() as i64)
}
