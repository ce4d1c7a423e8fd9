//! Sorting, and the choice of the first few.

use super::extreme::Extreme;
use super::lanes::{Lane, Lanes};
use super::number::{Number, Wide};
use super::view::{View, ViewMut};
use super::with_number;
use crate::Cpu;
use crate::error::{Result, invalid};
use crate::scratch::Scratch;

/// Puts each lane along `axis` in order, from its `first` extreme on, and gives as much of it as
/// the outputs hold. NaN is the greatest, and equal elements keep their order.
pub fn sort(
    cpu: Cpu,
    first: Extreme,
    x: View,
    axis: usize,
    values: Option<ViewMut>,
    indices: ViewMut,
) -> Result {
    if indices.shape().get(axis) > x.shape().get(axis) || indices.layout.rank != x.layout.rank {
        let own = indices.shape();
        let whole = x.shape();
        return invalid(
            "indices",
            format!("are {own:?}, which is no part of {whole:?}"),
        );
    }
    let Some(values) = values else {
        return run(cpu, first, x, axis, [], indices);
    };
    values.expect_shape("values", indices.shape())?;
    run(cpu, first, x, axis, [values], indices)
}

fn run<const O: usize>(
    cpu: Cpu,
    first: Extreme,
    x: View,
    axis: usize,
    mut values: [ViewMut; O],
    mut indices: ViewMut,
) -> Result {
    let lanes = Lanes {
        axes: &[axis],
        inputs: [x],
        outputs: values.each_mut().map(ViewMut::reborrow),
        indices: Some(indices.reborrow()),
    };
    with_number!(Wide::of(x.dtype)?, |T| {
        lanes.run(cpu, &|lane: Lane<T, 1, O>| {
            let [x] = lane.inputs;
            find_order(first, x, lane.indices)?;
            for values in lane.outputs {
                for (value, &index) in values.iter_mut().zip(&*lane.indices) {
                    *value = x[index as usize];
                }
            }
            Ok(())
        })
    })
}

/// A key is an element's rank above its index, so one sort of integers is stable, and serves all types.
pub(super) fn find_order<T: Number>(first: Extreme, x: &[T], indices: &mut [i64]) -> Result {
    let flip = if first == Extreme::Max { u64::MAX } else { 0 };
    let mut keys = Scratch::<u128>::new(x.len())?;
    for (index, (key, &value)) in keys.iter_mut().zip(x).enumerate() {
        *key = u128::from(rank(value) ^ flip) << 64 | index as u128;
    }
    if indices.len() < keys.len() {
        keys.select_nth_unstable(indices.len());
    }
    keys[..indices.len()].sort_unstable();
    for (index, &key) in indices.iter_mut().zip(&*keys) {
        *index = key as i64;
    }
    Ok(())
}

/// It rises with the value.
#[inline(always)]
fn rank<T: Number>(value: T) -> u64 {
    const SIGN: u64 = 1 << 63;
    match T::WIDE {
        Wide::U64 => value.to_i64() as u64,
        Wide::I64 => value.to_i64() as u64 ^ SIGN,
        _ if value.is_nan() => u64::MAX,
        _ if value < T::ZERO => !value.to_f64().to_bits(),
        // Both zeros get one rank.
        _ => value.to_f64().to_bits() | SIGN,
    }
}
