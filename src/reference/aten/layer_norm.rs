//! Layer normalisation, and its gradients.

use crate::reference::{dot, zeros, zip_with};
use crate::tensor::CollectFallibly;
use crate::{Result, aten};

fn row_width(normalized_shape: &[i64]) -> usize {
    normalized_shape.iter().map(|&size| size as usize).product()
}

pub(crate) fn layer_norm(mut call: aten::layer_norm::Call<'_>) -> Result<()> {
    let width = row_width(call.normalized_shape);
    for row in 0..call.mean.numel() {
        let x = call.input.row(row, width);
        let mean = x.iter().sum::<f64>() / width.max(1) as f64;
        let variance = x.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / width as f64;
        let rstd = 1.0 / (variance + call.eps).sqrt();
        for (column, x) in x.iter().enumerate() {
            let weight = call.weight.map_or(1.0, |weight| weight.get(column));
            let bias = call.bias.map_or(0.0, |bias| bias.get(column));
            call.out
                .set(row * width + column, (x - mean) * rstd * weight + bias);
        }
        call.mean.set(row, mean);
        call.rstd.set(row, rstd);
    }
    Ok(())
}

pub(crate) fn layer_norm_backward(mut call: aten::layer_norm_backward::Call<'_>) -> Result<()> {
    let width = row_width(call.normalized_shape);
    let weight = (0..width)
        .map(|column| call.weight.map_or(1.0, |weight| weight.get(column)))
        .collect_or_unwind();
    let mut grad_weight = zeros(width);
    let mut grad_bias = zeros(width);
    for row in 0..call.mean.numel() {
        let mean = call.mean.get(row);
        let rstd = call.rstd.get(row);
        let grad = call.grad_out.row(row, width);
        let mut normed = call.input.row(row, width);
        normed.iter_mut().for_each(|x| *x = (*x - mean) * rstd);
        for column in 0..width {
            grad_weight[column] += grad[column] * normed[column];
            grad_bias[column] += grad[column];
        }
        if let Some(grad_input) = &mut call.grad_input {
            let grad_normed = zip_with(&grad, &weight, |grad, weight| grad * weight);
            let shift = grad_normed.iter().sum::<f64>() / width as f64;
            let slope = dot(&grad_normed, &normed) / width as f64;
            let grad_x = |grad, normed| rstd * (grad - shift - normed * slope);
            grad_input.set_row(row, &zip_with(&grad_normed, &normed, grad_x));
        }
    }
    for (out, totals) in [(call.grad_weight, grad_weight), (call.grad_bias, grad_bias)] {
        if let Some(mut out) = out {
            out.set_row(0, &totals);
        }
    }
    Ok(())
}
