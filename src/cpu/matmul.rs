//! Matrix products over batches.

use ascend_ops_kernels::loops::Matmul;
use ascend_ops_kernels::{Bias, Floats, QuantMatmul};

use super::views::Viewable;
use super::{cpu, floats, floats_mut, matrices};
use crate::op::{Input, Output};
use crate::tensor::CollectFallibly;
use crate::{DType, Result, ops};

pub(crate) fn quant_matmul(call: ops::quant_matmul::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let shape = call.out.shape();
    let [_, m, n] = matrices(shape);
    let [.., k] = matrices(call.x1.shape());
    let dtype = call.out.dtype();
    let is_packed =
        !call.scale.dtype().is_float() || dtype == DType::F16 && call.pertoken_scale.is_none();
    let unpacked = is_packed.then(|| as_packed(call.scale)).transpose()?;
    let outputs = call.out.into_bytes().chunks_mut(dtype.bytes_for(m * n));
    for (batch, bytes) in outputs.enumerate() {
        let [x, weights] = [(call.x1, m * k), (call.x2, k * n)].map(|(operand, len)| {
            &operand.slice::<i8>()[broadcast_source(batch, shape, operand.shape()) * len..][..len]
        });
        let bias = call.bias.map(|bias| {
            let start = if bias.numel() == n { 0 } else { batch * n };
            match bias.dtype() {
                DType::I32 => Bias::Integer(&bias.slice()[start..start + n]),
                _ => Bias::Float(floats(bias).slice(start..start + n)),
            }
        });
        let kernel = QuantMatmul {
            sizes: [m, k, n],
            x,
            weights,
            transposed: call.x2.is_transposed(),
            scale: unpacked
                .as_deref()
                .map_or_else(|| floats(call.scale), Floats::F32),
            token_scale: call.pertoken_scale.map(|scale| scale.slice()),
            bias,
        };
        let out = Output {
            dtype,
            shape: &[m, n],
            bytes,
            unrounded: None,
        };
        match dtype {
            DType::I32 => kernel.sums(cpu, out.into_slice())?,
            _ => kernel.run(cpu, floats_mut(out))?,
        }
    }
    Ok(())
}

/// What a chip reads of scales that are packed, or of f32 ones once they are.
fn as_packed(scales: Input<'_>) -> Result<Vec<f32>> {
    const KEPT_BITS: u32 = 0xffff_e000;
    let words = scales.slice::<u32>().iter();
    let low_words = words.step_by(scales.dtype().bytes_for(1) / 4);
    low_words
        .map(|bits| f32::from_bits(bits & KEPT_BITS))
        .collect_or_fail()
}

pub(crate) fn transpose_batchmatmul(call: ops::transpose_batchmatmul::Call<'_>) -> Result<()> {
    let axes = |order: Option<&[i64]>| {
        std::array::from_fn::<_, 3, _>(|axis| order.map_or(axis, |order| order[axis] as usize))
    };
    let input = call.input.view()?.permute(&axes(call.perm_x1))?;
    let weight = call.weight.view()?.permute(&axes(call.perm_x2))?;
    let out = call.out.view()?.permute(&[1, 0, 2])?;
    Ok(Matmul::new(input, weight).run(cpu(call.parallel)?, out)?)
}

/// Which of an operand's matrices goes into matrix `batch` of the output.
fn broadcast_source(batch: usize, output: &[usize], operand: &[usize]) -> usize {
    let axes = output.iter().rev().zip(operand.iter().rev()).skip(2);
    let (source, ..) = axes.fold((0, batch, 1), |(source, rest, stride), (size, own)| {
        let index = if *own == 1 { 0 } else { rest % size };
        (source + index * stride, rest / size, stride * own)
    });
    source
}
