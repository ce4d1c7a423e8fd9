//! Lists of integers. A computed one allocates only if it is longer than a shape can be.

use std::ops::{Deref, Range};
use std::sync::Arc;

use super::{Evaluated, MAX_RANK, Violation, add, sub};

/// Far above the sequences of a batch, or the parameters of a model.
const MAX_COUNT: i64 = 1 << 20;

#[derive(Clone, Debug)]
pub enum List<'a> {
    Borrowed(&'a [i64]),
    Short(u8, [i64; MAX_RANK]),
    /// Shared, since the interpreter clones a list wherever it is named.
    Long(Arc<[i64]>),
}

impl List<'_> {
    pub const EMPTY: Self = Self::Borrowed(&[]);
}

impl Deref for List<'_> {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        match self {
            Self::Borrowed(list) => list,
            Self::Short(length, list) => &list[..usize::from(*length)],
            Self::Long(list) => list,
        }
    }
}

impl PartialEq for List<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        equal(self, other)
    }
}

#[inline]
pub(super) fn collect(values: impl IntoIterator<Item = i64>) -> Evaluated<List<'static>> {
    let mut list = [0; MAX_RANK];
    let mut length = 0;
    let mut values = values.into_iter();
    while let Some(value) = values.next() {
        let Some(free) = list.get_mut(usize::from(length)) else {
            return collect_long(&mut list.into_iter().chain([value]).chain(values));
        };
        *free = value;
        length += 1;
    }
    Ok(List::Short(length, list))
}

#[cold]
fn collect_long(values: &mut dyn Iterator<Item = i64>) -> Evaluated<List<'static>> {
    let list = values.take(MAX_COUNT as usize).collect();
    match values.next() {
        None => Ok(List::Long(list)),
        Some(_) => Err(Violation::rule(format!(
            "a list would have more entries than the limit of {MAX_COUNT}"
        ))),
    }
}

/// The size of a single axis, or 0 if its tensor is absent.
#[inline]
pub fn size(axis: &[i64]) -> i64 {
    axis.first().copied().unwrap_or(0)
}

#[inline]
pub fn join(parts: &[&[i64]]) -> Evaluated<List<'static>> {
    collect(parts.iter().flat_map(|part| part.iter().copied()))
}

/// `list[from:to]`, as in Python.
#[inline]
pub fn slice(list: &[i64], from: i64, to: i64) -> &[i64] {
    let length = list.len() as i64;
    let position = |bound: i64| {
        let from_start = if bound < 0 { bound + length } else { bound };
        from_start.clamp(0, length) as usize
    };
    let from = position(from);
    &list[from..position(to).max(from)]
}

#[inline]
pub fn equal(first: &[i64], second: &[i64]) -> bool {
    first.iter().eq(second)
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
pub fn contains<T: PartialEq>(list: &[T], element: T) -> bool {
    list.contains(&element)
}

#[inline]
pub fn len<T>(list: &[T]) -> Evaluated<i64> {
    Ok(list.len() as i64)
}

#[inline]
pub fn count_scalars<'a, T: super::Operand + 'a>(
    scalars: impl Into<super::Val<'a, T>>,
) -> Evaluated<i64> {
    Ok(scalars.into().list_length().unwrap_or(0) as i64)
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

pub fn list(count: i64, mut term: impl FnMut(i64) -> Evaluated<i64>) -> Evaluated<List<'static>> {
    // The terms go straight into the list, so that a short one allocates nothing.
    let mut failure = None;
    let terms = count_to(count)?.map_while(|index| match term(index) {
        Ok(term) => Some(term),
        Err(violation) => {
            failure = Some(violation);
            None
        }
    });
    let list = collect(terms);
    failure.map_or(list, Err)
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
