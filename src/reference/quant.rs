//! Per-row dynamic quantisation.

use super::{inverse_rms, sigmoid, size_from_end, zeros, zip_with};
use crate::op::Output;
use crate::tensor::CollectFallibly;
use crate::{DType, Result, ops};

pub(crate) fn add_rms_norm_dynamic_quant(
    mut call: ops::add_rms_norm_dynamic_quant::Call<'_>,
) -> Result<()> {
    let gamma = call.gamma.to_f64();
    let width = gamma.len();
    let beta = call.beta.map_or_else(|| zeros(width), |beta| beta.to_f64());
    let mut branches = [
        (call.smooth_scale1, call.y1.zip(call.scale1)),
        (call.smooth_scale2, call.y2.zip(call.scale2)),
    ];
    for row in 0..call.x1.numel() / width {
        let sum = zip_with(
            &call.x1.row(row, width),
            &call.x2.row(row, width),
            |a, b| a + b,
        );
        call.x_out.set_row(row, &sum);
        let rstd = inverse_rms(&sum, call.epsilon);
        let normed: Vec<_> = (0..width)
            .map(|column| sum[column] * rstd * gamma[column] + beta[column])
            .collect_or_unwind();
        for (smooth, outputs) in &mut branches {
            if let Some((y, scale)) = outputs {
                quantise_row(row, &normed, smooth.map(|smooth| smooth.to_f64()), y, scale);
            }
        }
    }
    Ok(())
}

pub(crate) fn dynamic_quant(mut call: ops::dynamic_quant::Call<'_>) -> Result<()> {
    let width = size_from_end(call.input.shape(), 1);
    let group_ends = call.group_index.map_or_else(Vec::new, |ends| ends.to_f64());
    for row in 0..call.input.numel() / width {
        let group = group_ends.partition_point(|&end| end <= row as f64);
        let smooth = call.smooth_scales.map(|smooth| smooth.row(group, width));
        quantise_row(
            row,
            &call.input.row(row, width),
            smooth,
            &mut call.y,
            &mut call.scale,
        );
    }
    Ok(())
}

pub(crate) fn dequant_swiglu_quant(mut call: ops::dequant_swiglu_quant::Call<'_>) -> Result<()> {
    let width = size_from_end(call.x.shape(), 1);
    let all_rows = vec![call.scale.numel() as f64];
    let counts = call.group_index.map_or(all_rows, |counts| counts.to_f64());
    let groups = counts.iter().enumerate();
    let groups = groups.flat_map(|(group, &count)| std::iter::repeat_n(group, count as usize));
    for (row, group) in groups.enumerate() {
        let mut x = call.x.row(row, width);
        if let Some(weight_scale) = call.weight_scale {
            let token_scale = call.activation_scale.map_or(1.0, |scales| scales.get(row));
            let scales = weight_scale.row(group, width);
            x = zip_with(&x, &scales, |x, scale| x * scale * token_scale);
        }
        let (gates, values) = match x.split_at(width / 2) {
            (left, right) if call.activate_left => (left, right),
            (left, right) => (right, left),
        };
        let gated = zip_with(gates, values, |gate, value| gate * sigmoid(gate) * value);
        let smooth = call.quant_scale.map(|scale| scale.row(group, width / 2));
        quantise_row(row, &gated, smooth, &mut call.y, &mut call.scale);
    }
    Ok(())
}

pub(super) fn quantise_row(
    row: usize,
    values: &[f64],
    smooth: Option<Vec<f64>>,
    y: &mut Output<'_>,
    scales: &mut Output<'_>,
) {
    let (dtype, largest_step) = match y.dtype() {
        DType::I32 | DType::Int4 => (DType::Int4, 7.0),
        DType::F8E4M3 => (DType::F8E4M3, 448.0),
        DType::F8E5M2 => (DType::F8E5M2, 57344.0),
        _ => (DType::I8, 127.0),
    };
    let values = smooth.map_or_else(
        || values.iter().copied().collect_or_unwind(),
        |smooth| zip_with(values, &smooth, |value, smooth| value * smooth),
    );
    let largest = values
        .iter()
        .fold(0.0, |largest: f64, value| largest.max(value.abs()));
    let scale = if values.iter().any(|value| !value.is_finite()) {
        f64::NAN
    } else if largest == 0.0 {
        1.0
    } else {
        largest / largest_step
    };
    scales.set(row, scale);
    for (column, value) in values.iter().enumerate() {
        y.set_as(
            dtype,
            row * values.len() + column,
            if scale.is_nan() { 0.0 } else { value / scale },
        );
    }
}
