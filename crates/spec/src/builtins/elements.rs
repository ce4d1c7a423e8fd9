//! The functions that read an index tensor's elements. On an NPU that waits for its stream.

use super::{Evaluated, Operand, Violation, add};
use crate::model::DType;

/// The elements of a packed tensor, as integers.
fn integers(dtype: DType, bytes: &[u8], count: usize) -> impl ExactSizeIterator<Item = i64> {
    (0..count).map(move |index| match dtype {
        // An `f64` cannot hold all of these.
        DType::I64 => i64::from_le_bytes(bytes.as_chunks().0[index]),
        DType::I32 => i32::from_le_bytes(bytes.as_chunks().0[index]).into(),
        other => match other.decode(bytes, index) {
            // No range has it, whatever a device would make of it.
            value if value.is_nan() => i64::MIN,
            value => value as i64,
        },
    })
}

/// Evaluates `$body` with the tensor's elements as the iterator `$values`.
macro_rules! read {
    ($tensor:ident, |$values:ident| $body:expr) => {{
        let count = $tensor.sizes().iter().product::<i64>() as usize;
        $tensor.read_packed(|bytes| {
            #[allow(unused_mut, reason = "some bodies consume it whole")]
            let mut $values = integers($tensor.dtype(), bytes, count);
            $body
        })
    }};
}

pub fn values(tensor: &impl Operand) -> Evaluated<Vec<i64>> {
    read!(tensor, |values| {
        let mut list = Vec::new();
        let reserved = list.try_reserve_exact(values.len());
        reserved.map_err(|_| Violation::out_of_memory(values.len().saturating_mul(8)))?;
        list.extend(values);
        Ok(list)
    })?
}

pub fn sum_of_values(tensor: &impl Operand) -> Evaluated<i64> {
    read!(tensor, |values| values.try_fold(0, add))?
}

/// 0 for an empty tensor.
pub fn least_value(tensor: &impl Operand) -> Evaluated<i64> {
    read!(tensor, |values| values.min().unwrap_or(0))
}

/// 0 for an empty tensor.
pub fn greatest_value(tensor: &impl Operand) -> Evaluated<i64> {
    read!(tensor, |values| values.max().unwrap_or(0))
}

/// How many elements are at least `start` and below `end`.
pub fn count_values(tensor: &impl Operand, start: i64, end: i64) -> Evaluated<i64> {
    let is_counted = |value: &i64| (start..end).contains(value);
    read!(tensor, |values| values.filter(is_counted).count() as i64)
}

pub fn values_are_sorted(tensor: &impl Operand) -> Evaluated<bool> {
    read!(tensor, |values| values.is_sorted())
}

/// Whether each row of `tensor` is a position within `sizes`, which has an entry for each column.
pub fn values_are_within(tensor: &impl Operand, sizes: &[i64]) -> Evaluated<bool> {
    read!(tensor, |values| {
        let mut pairs = values.zip(sizes.iter().cycle());
        pairs.all(|(value, &size)| (0..size).contains(&value))
    })
}

/// Whether each row of `tensor` is a position within `sizes`, or starts with `padding`.
///
/// The rest of a padding row is in range or padding too, so that a kernel which only looks at the
/// flattened position finds that negative.
pub fn within_or_padding(tensor: &impl Operand, sizes: &[i64], padding: i64) -> Evaluated<bool> {
    let is_valid = |row: &[i64]| {
        let is_padding = row[0] == padding;
        let mut indices = row.iter().zip(sizes);
        indices.all(|(index, &size)| (0..size).contains(index) || (is_padding && *index == padding))
    };
    Ok(sizes.is_empty() || values(tensor)?.chunks(sizes.len()).all(is_valid))
}

/// Whether each row of a block table names one of `blocks` wherever it is used. A row has an entry
/// for each `block_size` of its length; what follows may be anything.
pub fn used_blocks_are_within(
    table: &impl Operand,
    blocks: i64,
    lengths: &[i64],
    block_size: i64,
) -> Evaluated<bool> {
    let width = table.sizes().last().map_or(1, |&width| width as usize);
    let entries = values(table)?;
    let row_is_valid = |(row, &length): (usize, &i64)| {
        let used = (length.max(0) as usize).div_ceil(block_size.max(1) as usize);
        let row = entries
            .get(row * width..(row + 1) * width)
            .unwrap_or_default();
        row.get(..used)
            .is_some_and(|used| used.iter().all(|block| (0..blocks).contains(block)))
    };
    Ok(lengths.iter().enumerate().all(row_is_valid))
}

/// Whether each matrix of the last two axes is set above its diagonal, and nowhere else.
pub fn is_set_above_diagonal(mask: &impl Operand) -> Evaluated<bool> {
    let &[.., rows, columns] = mask.sizes() else {
        return Ok(false);
    };
    let rows = rows as usize;
    let columns = columns as usize;
    let width = mask.dtype().bits() / 8;
    if rows * columns * width == 0 {
        return Ok(width > 0);
    }
    mask.read_packed(|bytes| {
        bytes
            .chunks(columns * width)
            .enumerate()
            .all(|(index, row)| {
                let (below, above) = row.split_at(columns.min(index % rows + 1) * width);
                let is_set = |element: &[u8]| element.iter().any(|&byte| byte != 0);
                let all_set = match width {
                    1 => !above.contains(&0),
                    _ => above.chunks(width).all(is_set),
                };
                all_set && below.iter().fold(0, |bits, byte| bits | byte) == 0
            })
    })
}
