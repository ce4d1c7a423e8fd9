//! Lists of integers that are copied freely and never allocate.

use std::ops::{Deref, Range};

use super::{Evaluated, MAX_RANK, Violation, add, sub};

/// Far above the sequences of a batch, or the parameters of a model.
const MAX_COUNT: i64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub enum List<'a> {
    Borrowed(&'a [i64]),
    Computed(u8, [i64; MAX_RANK]),
}

impl List<'_> {
    pub const EMPTY: Self = Self::Borrowed(&[]);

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
pub(super) fn collect(values: impl IntoIterator<Item = i64>) -> Evaluated<List<'static>> {
    let (mut list, mut length) = ([0; MAX_RANK], 0);
    for value in values {
        let too_long = || {
            Violation::rule(format!(
                "a shape would have a rank above the limit of {MAX_RANK}"
            ))
        };
        *list.get_mut(usize::from(length)).ok_or_else(too_long)? = value;
        length += 1;
    }
    Ok(List::Computed(length, list))
}

#[inline]
pub fn join(parts: &[&[i64]]) -> Evaluated<List<'static>> {
    collect(parts.iter().flat_map(|part| part.iter().copied()))
}

/// Sizes that may be too many for a tensor.
pub fn concat(parts: &[&[i64]]) -> Vec<i64> {
    parts.concat()
}

/// `list[from:to]`, as in Python.
#[inline]
pub fn slice(list: List<'_>, from: i64, to: i64) -> Evaluated<List<'_>> {
    let length = list.len() as i64;
    let [from, to] = [from, to]
        .map(|bound| if bound < 0 { bound + length } else { bound }.clamp(0, length) as usize);
    let range = from..to.max(from);
    match list {
        // It may be longer than a computed list can be.
        List::Borrowed(list) => Ok(List::Borrowed(&list[range])),
        List::Computed(..) => join(&[&list[range]]),
    }
}

/// A negative `position` counts from the end.
#[inline]
pub fn index<'a, T>(list: &'a [T], position: i64, name: &str) -> Evaluated<&'a T> {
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
        Violation::rule(format!(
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
pub fn len<T>(list: &[T]) -> Evaluated<i64> {
    Ok(list.len() as i64)
}

/// The values of a loop's counter.
#[inline]
pub fn count_to(count: i64) -> Evaluated<Range<i64>> {
    if count > MAX_COUNT {
        return Err(Violation::rule(format!(
            "a list would have {count} entries, above the limit of {MAX_COUNT}"
        )));
    }
    Ok(0..count)
}

pub fn all(count: i64, mut holds: impl FnMut(i64) -> Evaluated<bool>) -> Evaluated<bool> {
    any(count, |index| Ok(!holds(index)?)).map(|is_broken| !is_broken)
}

pub fn any(count: i64, mut holds: impl FnMut(i64) -> Evaluated<bool>) -> Evaluated<bool> {
    for index in count_to(count)? {
        if holds(index)? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn sum(count: i64, mut term: impl FnMut(i64) -> Evaluated<i64>) -> Evaluated<i64> {
    count_to(count)?.try_fold(0, |sum, index| add(sum, term(index)?))
}

pub fn sum_of(list: &[i64]) -> Evaluated<i64> {
    list.iter().copied().try_fold(0, add)
}

/// 0 for an empty list.
pub fn least_of(list: &[i64]) -> Evaluated<i64> {
    Ok(list.iter().copied().min().unwrap_or(0))
}

/// 0 for an empty list.
pub fn greatest_of(list: &[i64]) -> Evaluated<i64> {
    Ok(list.iter().copied().max().unwrap_or(0))
}

pub fn is_sorted(list: &[i64]) -> Evaluated<bool> {
    Ok(list.is_sorted())
}

/// The length of a part, from where each part ends.
pub fn span(ends: &[i64], part: i64) -> Evaluated<i64> {
    let end = *index(ends, part, "a list of ends")?;
    let before = (part.rem_euclid(ends.len() as i64) as usize).checked_sub(1);
    sub(end, before.map_or(0, |before| ends[before]))
}
