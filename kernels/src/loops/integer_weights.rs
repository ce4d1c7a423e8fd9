//! How int8 and int4 weights lie in memory: packing, unpacking, and the forms that a product takes.

use std::ops::Range;

use super::DType;
use super::block::{Buffer, typed_mut};
use super::copy::{cast, copy};
use super::view::{View, ViewMut};
use crate::error::{Result, check_len, invalid};
use crate::simd::{Panel, nibbles};
use crate::slices::take;
use crate::{Cpu, Level};

/// `b` as int8 or int4. What does not lie as whole words of neighbouring values is copied to `buffer`.
pub(super) fn integer_weights<'a>(
    cpu: Cpu,
    a: View,
    b: View<'a>,
    buffer: &'a mut Buffer,
) -> Result<View<'a>> {
    let (&[_, depth], &[rows, _]) = (a.shape(), b.shape()) else {
        return invalid("a", "and `b` must be matrices");
    };
    let axes = match b.dtype {
        DType::I8 => return Ok(b),
        DType::Int4 if has_lines_of_words(b) => return Ok(b),
        DType::Int4 => {
            let widened = buffer.hold(DType::I8, b.numel())?;
            cast(cpu, b, ViewMut::packed(DType::I8, b.shape(), widened)?)?;
            return View::packed(DType::I8, b.shape(), widened);
        }
        DType::I32 if rows == depth => [0, 1],
        DType::I32 => [1, 0],
        other => return invalid("b", format!("must be i8, int4 or i32, got {other}")),
    };
    let words = b.permute(&axes)?;
    let [lines, len, ..] = words.layout.sizes;
    let [stride, step, ..] = words.layout.strides;
    let (bytes, stride) = if step == 1 && words.numel() > 0 {
        (&words.bytes[4 * words.layout.offset..], stride)
    } else {
        let packed = buffer.hold(DType::I32, words.numel())?;
        copy(
            cpu,
            words,
            ViewMut::packed(DType::I32, words.shape(), packed)?,
        )?;
        (&*packed, len)
    };
    View::new(DType::Int4, &[lines, 8 * len], &[8 * stride, 1], bytes)?.permute(&axes)
}

/// Whether an int4 matrix lies as one that was packed into i32.
fn has_lines_of_words(b: View) -> bool {
    let [rows, columns, ..] = b.layout.sizes;
    let [row_step, column_step, ..] = b.layout.strides;
    let is_words = |len: usize, stride: usize| (len | stride | b.layout.offset).is_multiple_of(8);
    (column_step == 1 && is_words(columns, row_step))
        || (row_step == 1 && is_words(rows, column_step))
}

/// The same matrix as int8, and in the same order in memory.
pub(super) fn as_int8<'a>(
    level: Level,
    matrix: View<'a>,
    buffer: &'a mut Buffer,
) -> Result<View<'a>> {
    if matrix.dtype == DType::I8 {
        return Ok(matrix);
    }
    let axes = if matrix.layout.strides[1] == 1 {
        [0, 1]
    } else {
        [1, 0]
    };
    let stored = matrix.permute(&axes)?;
    let rows = Panel::new(
        &stored.bytes[stored.layout.offset / 2..],
        stored.layout.strides[0] / 2,
    );
    let values = buffer.hold(DType::I8, stored.numel())?;
    nibbles::unpack(level, rows, stored.shape()[1] / 2, typed_mut(values));
    View::packed(DType::I8, stored.shape(), &*values)?.permute(&axes)
}

/// Packs the low four bits of each eight `values` into a word, the first lowest.
pub fn pack_int4(cpu: Cpu, values: &[i32], mut words: &mut [i32]) -> Result {
    check_len("values", values.len(), &[words.len(), 8])?;
    let eights = values.as_chunks::<8>().0;
    let claim = |range: Range<usize>| take(&mut words, range.len());
    cpu.for_rows(eights.len(), 8, claim, |range, words| {
        for (word, eight) in words.iter_mut().zip(&eights[range]) {
            *word = eight.iter().rfold(0, |word, value| word << 4 | value & 15);
        }
    });
    Ok(())
}
