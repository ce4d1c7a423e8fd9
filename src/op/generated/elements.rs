//! The functions that read an index tensor's elements. On an NPU that waits for its stream.

use super::{Checked, add};
use crate::op::OpErrorKind;
use crate::{DType, Error, Tensor};

pub fn values(tensor: &Tensor) -> Checked<Vec<i64>> {
    let values = match tensor.dtype() {
        DType::I64 => tensor.to_vec(),
        _ => tensor
            .to_f64()
            .map(|values| values.into_iter().map(|value| value as i64).collect()),
    };
    values.map_err(|error| match error {
        Error::NoData => OpErrorKind::NeedsValues.into(),
        _ => error.into(),
    })
}

pub fn sum_of_values(tensor: &Tensor) -> Checked<i64> {
    values(tensor)?.into_iter().try_fold(0, add)
}

/// 0 for an empty tensor.
pub fn least_value(tensor: &Tensor) -> Checked<i64> {
    Ok(values(tensor)?.into_iter().min().unwrap_or(0))
}

/// 0 for an empty tensor.
pub fn greatest_value(tensor: &Tensor) -> Checked<i64> {
    Ok(values(tensor)?.into_iter().max().unwrap_or(0))
}

pub fn values_are_sorted(tensor: &Tensor) -> Checked<bool> {
    Ok(values(tensor)?.is_sorted())
}

/// Whether each row of `tensor` is a position within `sizes`, which has an entry for each column.
pub fn values_are_within(tensor: &Tensor, sizes: &[i64]) -> Checked<bool> {
    Ok(values(tensor)?
        .iter()
        .zip(sizes.iter().cycle())
        .all(|(value, &size)| (0..size).contains(value)))
}
