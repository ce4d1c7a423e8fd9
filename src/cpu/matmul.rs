//! Matrix products over batches.

use ascend_ops_kernels::loops::Matmul;
use ascend_ops_kernels::{Bias, QuantMatmul};

use super::views::Viewable;
use super::{cpu, floats, floats_mut, matrices};
use crate::{DType, Result, ops};

pub(crate) fn quant_matmul(call: ops::quant_matmul::Call<'_>) -> Result<()> {
    let cpu = cpu(call.parallel)?;
    let shape = call.out.shape();
    let ([batches, m, n], [.., k]) = (matrices(shape), matrices(call.x1.shape()));
    let mut out = floats_mut(call.out);
    for batch in 0..batches {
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
            scale: floats(call.scale),
            token_scale: call.pertoken_scale.map(|scale| scale.slice()),
            bias,
        };
        kernel.run(cpu, out.take(m * n))?;
    }
    Ok(())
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
