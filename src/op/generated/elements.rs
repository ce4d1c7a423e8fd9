//! The functions that read an index tensor's elements. On an NPU that waits for its stream.

use super::{Checked, add};
use crate::op::OpErrorKind;
use crate::tensor::CollectFallibly;
use crate::{DType, Error, Tensor};

/// The elements of a packed tensor, as integers.
struct Integers<'a> {
    dtype: DType,
    bytes: &'a [u8],
    count: usize,
}

impl Integers<'_> {
    fn iter(&self) -> impl ExactSizeIterator<Item = i64> {
        (0..self.count).map(|index| match self.dtype {
            // An `f64` cannot hold all of these.
            DType::I64 => i64::from_le_bytes(self.bytes.as_chunks().0[index]),
            DType::I32 => i32::from_le_bytes(self.bytes.as_chunks().0[index]).into(),
            other => other.decode(self.bytes, index) as i64,
        })
    }
}

/// Gives `visit` the elements, which are not copied if they lie packed on the host.
fn read<R>(tensor: &Tensor, visit: impl Fn(Integers<'_>) -> R) -> Checked<R> {
    let result = tensor.read_packed(|bytes| {
        visit(Integers {
            dtype: tensor.dtype(),
            bytes,
            count: tensor.numel(),
        })
    });
    result.map_err(|error| match error {
        Error::NoData => OpErrorKind::NeedsValues.into(),
        _ => error.into(),
    })
}

pub fn values(tensor: &Tensor) -> Checked<Vec<i64>> {
    Ok(read(tensor, |values| values.iter().collect_or_fail())??)
}

pub fn sum_of_values(tensor: &Tensor) -> Checked<i64> {
    read(tensor, |values| values.iter().try_fold(0, add))?
}

/// 0 for an empty tensor.
pub fn least_value(tensor: &Tensor) -> Checked<i64> {
    read(tensor, |values| values.iter().min().unwrap_or(0))
}

/// 0 for an empty tensor.
pub fn greatest_value(tensor: &Tensor) -> Checked<i64> {
    read(tensor, |values| values.iter().max().unwrap_or(0))
}

pub fn values_are_sorted(tensor: &Tensor) -> Checked<bool> {
    read(tensor, |values| values.iter().is_sorted())
}

/// Whether each row of `tensor` is a position within `sizes`, which has an entry for each column.
pub fn values_are_within(tensor: &Tensor, sizes: &[i64]) -> Checked<bool> {
    read(tensor, |values| {
        let mut pairs = values.iter().zip(sizes.iter().cycle());
        pairs.all(|(value, &size)| (0..size).contains(&value))
    })
}
