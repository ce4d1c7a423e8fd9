//! The golden: each operator as plain scalar `f64` code that reads like its formula.
//!
//! It shares no arithmetic with the tuned kernels. Its vectors come from `collect_or_unwind`, so
//! that a lack of memory ends the call with an error.

pub(crate) mod aten;
pub(crate) mod attention;
mod gating;
mod grouped_matmul;
mod matmul;
mod mhc_post;
mod mhc_pre;
mod movement;
mod norm;
mod quant;
mod rotary;
mod routing;
mod sampling;
mod sinkhorn;
mod static_quant;
mod swiglu;
mod weight_quant;

use std::cmp::Ordering;

pub(crate) use self::{
    attention::*, gating::*, grouped_matmul::*, matmul::*, mhc_post::*, mhc_pre::*, movement::*,
    norm::*, quant::*, rotary::*, routing::*, sampling::*, sinkhorn::*, static_quant::*, swiglu::*,
    weight_quant::*,
};
use crate::tensor::CollectFallibly;

fn zeros(len: usize) -> Vec<f64> {
    std::iter::repeat_n(0.0, len).collect_or_unwind()
}

fn sigmoid(value: f64) -> f64 {
    1.0 / (1.0 + (-value).exp())
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

/// `sums += factor * values`.
fn add_scaled(sums: &mut [f64], factor: f64, values: &[f64]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// The order of `torch.sort`, in which NaN is greater than any number.
fn compare_nan_greatest(first: f64, second: f64) -> Ordering {
    first
        .partial_cmp(&second)
        .unwrap_or(first.is_nan().cmp(&second.is_nan()))
}

fn inverse_rms(row: &[f64], epsilon: f64) -> f64 {
    1.0 / (dot(row, row) / row.len() as f64 + epsilon).sqrt()
}

fn zip_with(first: &[f64], second: &[f64], combine: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    first
        .iter()
        .zip(second)
        .map(|(&a, &b)| combine(a, b))
        .collect_or_unwind()
}

/// The size of the axis that is `back` places from the end, the last being 1.
fn size_from_end(shape: &[usize], back: usize) -> usize {
    shape[shape.len() - back]
}

/// The sizes of the last two axes.
fn matrix_shape(shape: &[usize]) -> (usize, usize) {
    (size_from_end(shape, 2), size_from_end(shape, 1))
}

/// The number of elements before `axis`, its size, and the number after it.
fn split_at_axis(shape: &[usize], axis: i64) -> (usize, usize, usize) {
    let axis = axis.rem_euclid(shape.len() as i64) as usize;
    (
        shape[..axis].iter().product(),
        shape[axis],
        shape[axis + 1..].iter().product(),
    )
}

/// Which slice of `operand` is broadcast to slice `index` of `whole`. A slice has the last `rank` axes.
fn broadcast_index(mut index: usize, whole: &[usize], operand: &[usize], rank: usize) -> usize {
    let mut slice = 0;
    let mut stride = 1;
    for (&size, &own_size) in whole.iter().rev().zip(operand.iter().rev()).skip(rank) {
        slice += index % size % own_size * stride;
        index /= size;
        stride *= own_size;
    }
    slice
}
