//! The `cpu` device: each function hands a checked call to its kernel in `ascend-ops-kernels`.

pub(crate) mod aten;
mod attention;
mod gating;
mod grouped_matmul;
mod matmul;
mod mhc;
mod movement;
mod quant;
mod rotary;
mod routing;
mod rows;
mod sampling;
mod temporary;
#[cfg(test)]
mod tests;
mod views;
mod weight_quant;

use ascend_ops_kernels::{Cpu, Floats, FloatsMut, Indices, Level};

pub(crate) use self::{
    attention::*, gating::*, grouped_matmul::*, matmul::*, mhc::*, movement::*, quant::*,
    rotary::*, routing::*, rows::*, sampling::*, weight_quant::*,
};
use crate::op::{Input, Output};
use crate::{DType, Parallel, Result};

pub(crate) fn cpu(parallel: &dyn Parallel) -> Result<Cpu<'_>> {
    let level = Level::selected()?;
    #[cfg(test)]
    let level = tests::LEVEL.get().unwrap_or(level);
    Ok(Cpu { parallel, level })
}

fn floats(input: Input<'_>) -> Floats<'_> {
    match input.dtype() {
        DType::F16 => Floats::F16(input.slice()),
        DType::BF16 => Floats::BF16(input.slice()),
        _ => Floats::F32(input.slice()),
    }
}

fn floats_mut(output: Output<'_>) -> FloatsMut<'_> {
    match output.dtype() {
        DType::F16 => FloatsMut::F16(output.into_slice()),
        DType::BF16 => FloatsMut::BF16(output.into_slice()),
        _ => FloatsMut::F32(output.into_slice()),
    }
}

fn indices(input: Input<'_>) -> Indices<'_> {
    match input.dtype() {
        DType::I32 => Indices::I32(input.slice()),
        _ => Indices::I64(input.slice()),
    }
}

/// The number of elements before `axis`, its size, and the number after it.
fn split_at_axis(shape: &[usize], axis: i64) -> [usize; 3] {
    let (before, rest) = shape.split_at(axis.rem_euclid(shape.len() as i64) as usize);
    [before.iter().product(), rest[0], rest[1..].iter().product()]
}

/// The number of matrices, and their rows and columns.
fn matrices(shape: &[usize]) -> [usize; 3] {
    split_at_axis(shape, -2)
}
