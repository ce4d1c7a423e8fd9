//! Layer normalisation, and its gradients. The loops take each tensor as a matrix.

use ascend_ops_kernels::loops::{LayerNorm, LayerNormBackward, View, ViewMut};

use crate::cpu::cpu;
use crate::op::{Input, Output};
use crate::{Result, aten};

fn matrix<'a>(input: Input<'a>, shape: [usize; 2]) -> Result<View<'a>> {
    Ok(View::packed(input.dtype().into(), &shape, input.bytes())?)
}

fn matrix_mut(output: Output<'_>, shape: [usize; 2]) -> Result<ViewMut<'_>> {
    Ok(ViewMut::packed(
        output.dtype().into(),
        &shape,
        output.into_bytes(),
    )?)
}

fn row_width(normalized_shape: &[i64]) -> usize {
    normalized_shape.iter().map(|&size| size as usize).product()
}

pub(crate) fn layer_norm(call: aten::layer_norm::Call<'_>) -> Result<()> {
    let rows = call.mean.numel();
    let width = row_width(call.normalized_shape);
    let row = |input| matrix(input, [1, width]);
    let norm = LayerNorm {
        x: matrix(call.input, [rows, width])?,
        weight: call.weight.map(row).transpose()?,
        bias: call.bias.map(row).transpose()?,
        epsilon: call.eps,
        out: matrix_mut(call.out, [rows, width])?,
        mean: matrix_mut(call.mean, [rows, 1])?,
        rstd: matrix_mut(call.rstd, [rows, 1])?,
    };
    Ok(norm.run(cpu(call.parallel)?)?)
}

pub(crate) fn layer_norm_backward(call: aten::layer_norm_backward::Call<'_>) -> Result<()> {
    let rows = call.mean.numel();
    let width = row_width(call.normalized_shape);
    let wanted =
        |output: Option<_>, rows| output.map(|out| matrix_mut(out, [rows, width])).transpose();
    let backward = LayerNormBackward {
        grad: matrix(call.grad_out, [rows, width])?,
        x: matrix(call.input, [rows, width])?,
        mean: matrix(call.mean, [rows, 1])?,
        rstd: matrix(call.rstd, [rows, 1])?,
        weight: call
            .weight
            .map(|weight| matrix(weight, [1, width]))
            .transpose()?,
        grad_x: wanted(call.grad_input, rows)?,
        grad_weight: wanted(call.grad_weight, 1)?,
        grad_bias: wanted(call.grad_bias, 1)?,
    };
    Ok(backward.run(cpu(call.parallel)?)?)
}
